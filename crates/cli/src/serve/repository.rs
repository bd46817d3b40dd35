//! The releases of a repository, which the page lists and follows. web/js/releases has the other end.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{fs, thread};

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::DefaultBodyLimit;
use chartroom_model::{Discussion, Shared};
use chartroom_share::{MAX_FILE_BYTES, ReleaseList, digest};
use chartroom_sources::repository::Releases;
use serde_json::{Value, json};

use super::handler::action;
use super::stamp::Stamp;
use crate::repository::Checkout;

/// Where the page's releases come from.
pub enum Listed {
    Nothing,
    /// The text of a file from `review --review-out`.
    File(String),
    Checkout(Box<Watched>),
}

pub struct Watched {
    checkout: Checkout,
    latest: Mutex<Option<Arc<Reading>>>,
}

/// The releases at one state of the files.
struct Reading {
    revision: String,
    /// Comments are about one branch against one base, and last from one run to the next.
    id: String,
    releases: Releases,
    /// One release can be opened before all are reviewed.
    list: OnceLock<ReleaseList>,
}

impl Listed {
    pub fn following(checkout: Checkout) -> Self {
        Self::Checkout(Watched { checkout, latest: Mutex::default() }.into())
    }

    fn watched(&self) -> Result<&Watched> {
        let watched = if let Self::Checkout(watched) = self { Some(&**watched) } else { None };
        watched.context("chartroom serve was started without --base.")
    }
}

impl Watched {
    fn place(&self) -> String {
        let Checkout { repository, options, flags, .. } = &self.checkout;
        let folder = repository.root.join(&options.path);
        format!("serve {} --base {}", folder.display(), flags.base.as_deref().unwrap_or_default())
    }

    /// Changes whenever a file or the base may have. It waits for a file that is being written.
    fn revision(&self) -> Result<String> {
        let Checkout { repository, flags, .. } = &self.checkout;
        let base = flags.base.as_deref().map(|name| repository.commit(name)).transpose()?;
        let on_disk = |path: String| fs::symlink_metadata(repository.root.join(&path)).ok().map(|it| (path, it));
        let Stamp { revision, settles_in } = Stamp::of(repository.paths()?.into_iter().filter_map(on_disk))?;
        thread::sleep(settles_in);
        Ok(revision + &base.unwrap_or_default())
    }

    fn reading(&self) -> Result<Arc<Reading>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let revision = self.revision()?;
        if let Some(reading) = latest.as_ref().filter(|reading| reading.revision == revision) {
            return Ok(reading.clone());
        }
        let id = digest(format!("{}\n{}", self.place(), self.checkout.repository.branch()).as_bytes())[..24].into();
        let releases = self.checkout.releases(latest.as_ref().map(|earlier| &earlier.releases))?;
        Ok(latest.insert(Arc::new(Reading { revision, id, releases, list: OnceLock::new() })).clone())
    }

    fn list(&self, reading: &Reading) -> ReleaseList {
        reading.list.get_or_init(|| reading.releases.list(reading.id.clone(), self.checkout.title())).clone()
    }
}

fn source(listed: &Listed, _: Value) -> Result<Value> {
    Ok(match listed {
        Listed::Nothing => Value::Null,
        Listed::File(text) => json!({"place": format!("review {}", digest(text.as_bytes())), "file": text}),
        Listed::Checkout(watched) => json!({"place": watched.place()}),
    })
}

fn list(listed: &Listed, _: Value) -> Result<ReleaseList> {
    let watched = listed.watched()?;
    Ok(watched.list(&*watched.reading()?))
}

fn open(listed: &Listed, key: String) -> Result<Shared> {
    let reading = listed.watched()?.reading()?;
    let mut shared = reading.releases.open(&key)?;
    shared.discussion.id = ReleaseList { id: reading.id.clone(), ..ReleaseList::default() }.discussion_id(&key);
    Ok(shared)
}

fn file(listed: &Listed, discussions: Vec<Discussion>) -> Result<String> {
    let watched = listed.watched()?;
    let reading = watched.reading()?;
    Ok(reading.releases.file(watched.list(&reading), &discussions, false)?.0)
}

pub(super) fn routes(listed: Listed) -> Router {
    let listed = Arc::new(listed);
    Router::new()
        .route("/repository/source", action(&listed, source))
        .route("/repository/revision", action(&listed, |listed, _: Value| listed.watched()?.revision()))
        .route("/repository/list", action(&listed, list))
        .route("/repository/open", action(&listed, open))
        .route("/repository/file", action(&listed, file).layer(DefaultBodyLimit::max(MAX_FILE_BYTES)))
}
