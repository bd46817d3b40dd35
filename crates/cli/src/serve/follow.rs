//! The chart and values files that the page follows.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result};
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use chartroom_chart::{SizeLimits, unpack};
use chartroom_model::{Helm, NamedFile, RenderOptions, RenderSpec, Setting, ValuesSpec, file_name};
use chartroom_protocol::ServedChart;
use chartroom_session::editable;
use serde::Deserialize;
use serde_json::json;

use super::handler::{Failure, blocking};
use super::stamp::Stamp;
use crate::local;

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
        Self { name: file_name(address).into(), fixed: Some(data) }
    }
}

pub struct Followed {
    pub chart: Input,
    pub values: Vec<Input>,
    pub settings: Vec<Setting>,
    pub options: RenderOptions,
    pub sizes: SizeLimits,
}

impl Followed {
    pub fn read(&self) -> Result<ServedChart> {
        let files = match &self.chart.fixed {
            Some(archive) => unpack(archive, self.sizes)?,
            None => local::chart_files(&self.chart.name, self.sizes)?,
        };
        let values = ValuesSpec { files: self.values_files()?, settings: self.settings.clone(), set_files: Vec::new() };
        Ok(ServedChart {
            revision: String::new(),
            name: self.chart.name.clone(),
            files: editable(files, self.sizes)?.into(),
            spec: RenderSpec { values, options: self.options.clone() },
        })
    }

    /// Browsers find saved work by this text, which `placeOf` in web/js/saved/entries.ts reads.
    fn command(&self) -> Result<String> {
        let options = &self.options;
        let release = options.release.or(&options.fallback);
        let names: Vec<_> = self.values.iter().map(|input| &input.name).collect();
        let set = shell_words::join(self.settings.iter().flat_map(|setting| [setting.kind.flag(), &setting.text]));
        let settings = json!({
            "releaseName": release.name,
            "namespace": release.namespace,
            "kubeVersion": options.kube_version,
            "apiVersions": options.api_versions.join(","),
            "helmVersion": (options.helm == Helm::V3).then_some("3"),
        });
        Ok(format!("serve {}", json!([env::current_dir()?.to_string_lossy(), self.chart.name, names, set, settings])))
    }

    fn values_files(&self) -> Result<Vec<NamedFile>> {
        let mut taken = HashSet::new();
        let read = |Input { name, fixed }: &Input| {
            let data = fixed.clone().map_or_else(|| local::input(name), Ok)?;
            let text = String::from_utf8(data).ok().with_context(|| format!("{name} is not UTF-8 text"))?;
            let mut name = name.clone();
            while !taken.insert(name.clone()) {
                name.push('\'');
            }
            Ok(NamedFile::text(name, text))
        };
        self.values.iter().map(read).collect()
    }

    fn stamp(&self) -> Result<Stamp> {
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
        Ok(Stamp::of(files)?)
    }

    /// The files, unless the page has them or they are being written.
    fn news(&self, known: Option<&str>) -> Result<Option<ServedChart>> {
        let Stamp { revision, settles_in } = self.stamp()?;
        if known.is_some_and(|known| known == revision || !settles_in.is_zero()) {
            return Ok(None);
        }
        let served = self.read()?;
        let is_whole = known.is_none() || self.stamp()?.revision == revision;
        Ok(is_whole.then_some(ServedChart { revision, ..served }))
    }
}

pub(super) fn routes(followed: Option<Followed>) -> Router {
    Router::new().route("/command", get(command)).route("/chart", get(chart)).with_state(Arc::new(followed))
}

/// Answers also while a file is missing, and with `null` where there is no chart.
async fn command(State(followed): State<Arc<Option<Followed>>>) -> Result<Response, Failure> {
    blocking(move || Ok(Json(Option::as_ref(&followed).map(Followed::command).transpose()?).into_response())).await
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
