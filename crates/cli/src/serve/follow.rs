//! The chart and values files that the page follows.
//!
//! The page asks a few times a second, and is answered from the files' sizes and times. Unlike the system's
//! notifications, that sees through symbolic links, network folders and a folder that was replaced.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use anyhow::{Context, Result};
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use chartroom_chart::{File, SizeLimits, flatten, unpack};
use chartroom_protocol::{Files, Inputs, Served, Settings, ValuesFile};
use serde::Deserialize;

use super::{Failure, blocking};
use crate::local;

/// An editor may empty a file and then fill it, so one that is younger than this is left to settle.
const SETTLING: Duration = Duration::from_millis(60);
/// The coarsest clock of a file system. Within one tick, a file can change and keep its size and time.
const TICK: Duration = Duration::from_secs(2);

/// Something that the command names.
pub struct Input {
    name: String,
    /// What was downloaded or piped in. Without it, `name` is a path.
    fixed: Option<Vec<u8>>,
}

impl Input {
    pub fn on_disk(path: &str) -> Self {
        Self { name: path.into(), fixed: None }
    }

    /// Keeps only the file's name, since the rest of an address may hold a password, which the page must not know.
    pub fn fixed(address: &str, data: Vec<u8>) -> Self {
        Self { name: local::file_name(address).into(), fixed: Some(data) }
    }
}

pub struct Followed {
    pub chart: Input,
    pub values: Vec<Input>,
    /// The `--set` flags, as typed in a shell.
    pub set: String,
    pub settings: Settings,
    pub sizes: SizeLimits,
}

/// The state of the files, as far as it shows without reading them.
struct Look {
    revision: String,
    is_settled: bool,
}

impl Followed {
    pub fn read(&self) -> Result<Served> {
        let files = match &self.chart.fixed {
            Some(archive) => unpack(archive, self.sizes)?,
            None => local::chart_files(&self.chart.name, self.sizes)?,
        };
        let values_names: Vec<_> = self.values.iter().map(|input| &input.name).collect();
        let command = (env::current_dir()?, &self.chart.name, values_names, &self.set, &self.settings);
        Ok(Served {
            revision: String::new(),
            draft_key: format!("serve {}", serde_json::to_string(&command)?),
            name: self.chart.name.clone(),
            files: Rc::new(editable(files, self.sizes)),
            inputs: Inputs { values: self.values_files()?, set: self.set.clone(), settings: self.settings.clone() },
        })
    }

    fn values_files(&self) -> Result<Vec<ValuesFile>> {
        let mut taken = HashSet::new();
        let read = |Input { name, fixed }: &Input| {
            let data = fixed.clone().map_or_else(|| local::input(name), Ok)?;
            let text = String::from_utf8(data).ok().with_context(|| format!("{name} is not UTF-8 text"))?;
            let mut name = name.clone();
            while !taken.insert(name.clone()) {
                name.push('\'');
            }
            Ok(ValuesFile { name, text: text.into() })
        };
        self.values.iter().map(read).collect()
    }

    fn look(&self) -> Result<Look> {
        let mut files = Vec::new();
        for input in self.values.iter().chain([&self.chart]).filter(|input| input.fixed.is_none()) {
            let path = Path::new(input.name.trim());
            let metadata = fs::metadata(path).with_context(|| format!("open {}", path.display()))?;
            if metadata.is_dir() {
                files.extend(local::listing(path)?.into_iter().map(|file| (file.path, file.metadata)));
            } else {
                files.push((input.name.clone(), metadata));
            }
        }
        let (now, mut hasher, mut youngest) = (SystemTime::now(), DefaultHasher::new(), Duration::MAX);
        for (path, metadata) in files {
            let modified = metadata.modified()?;
            (path, metadata.len(), modified).hash(&mut hasher);
            youngest = youngest.min(now.duration_since(modified).unwrap_or_else(|ahead| ahead.duration()));
        }
        // So that the files are read once more, when their time can be trusted.
        (youngest < TICK).hash(&mut hasher);
        Ok(Look { revision: format!("{:x}", hasher.finish()), is_settled: youngest >= SETTLING })
    }

    /// The files, unless the page has them or they are being written.
    fn news(&self, known: Option<&str>) -> Result<Option<Served>> {
        let Look { revision, is_settled } = self.look()?;
        if known.is_some_and(|known| known == revision || !is_settled) {
            return Ok(None);
        }
        let served = self.read()?;
        let is_whole = known.is_none() || self.look()?.revision == revision;
        Ok(is_whole.then_some(Served { revision, ..served }))
    }
}

/// With packed subcharts unpacked.
pub(super) fn editable(files: Vec<File>, sizes: SizeLimits) -> Files {
    flatten(files, sizes).into_iter().map(|file| (file.path, file.data.to_vec().into())).collect()
}

pub(super) fn routes(followed: Option<Followed>) -> Router {
    Router::new().route("/chart", get(chart)).with_state(Arc::new(followed))
}

#[derive(Deserialize)]
struct Known {
    revision: Option<String>,
}

/// Answers `null` where there is no chart, or nothing new.
async fn chart(State(followed): State<Arc<Option<Followed>>>, Query(known): Query<Known>) -> Result<Response, Failure> {
    blocking(move || {
        let news = Option::as_ref(&followed).map(|followed| followed.news(known.revision.as_deref()));
        Ok(Json(news.transpose()?.flatten()).into_response())
    })
    .await
}
