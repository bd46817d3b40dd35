//! Fetches charts from Helm repositories, OCI registries and URLs.
//!
//! Every call blocks, and needs no runtime. A [`Client`] is `Send` and `Sync`, so async code calls it from
//! `spawn_blocking`. Making one reads no file and opens no connection.

mod cache;
mod client;
mod config;
mod dependencies;
mod http;
mod lock;
mod oci;
mod repository;
mod save;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chartroom_chart::IndexEntry;
pub use client::{Archive, Client, Progress};
pub use config::{Access, Paths, Tls};
pub use dependencies::Versions;
pub use save::{Destination, save};

use crate::client::OCI_SCHEME;
use crate::http::{Get, Http};
use crate::repository::Repository;

/// A chart as the command line names it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reference<'a> {
    /// `repo/name`, a URL, an `oci://` reference, or a name in `repo`.
    pub chart: &'a str,
    /// A repository's URL, or nothing.
    pub repo: &'a str,
    /// A version or a constraint, or nothing for the newest that is no prerelease.
    pub version: &'a str,
}

impl Reference<'_> {
    /// Whether Helm takes this for a path on this machine.
    pub fn is_local(&self) -> bool {
        let name = self.chart.trim();
        let path = Path::new(name);
        self.repo.is_empty() && (path.exists() || path.is_absolute() || name.starts_with('.'))
    }

    /// Whether it means whichever version is the newest.
    pub fn floats(&self) -> bool {
        let is_pinned = match self.chart.trim().strip_prefix(OCI_SCHEME) {
            Some(name) => name.rsplit('/').next().is_some_and(|last| last.contains(':')),
            None => self.chart.contains("://") || self.is_local(),
        };
        self.version.is_empty() && !is_pinned
    }
}

impl Client {
    /// Finds and downloads a chart. This never reads a chart from a path, whatever the reference says.
    pub fn chart(&self, reference: Reference<'_>) -> Result<Archive> {
        let chart = reference.chart.trim();
        let version = reference.version.trim();
        if reference.repo.is_empty() {
            if chart.starts_with(OCI_SCHEME) {
                return oci::pull(self, chart, version, &self.access);
            }
            if chart.contains("://") {
                return repository::archive_at(self, chart);
            }
        }
        let (repository, name) = self.repository(chart, reference.repo)?;
        repository.download(&repository.choose(name, version)?)
    }

    /// The index of the repository at `url`, for any number of calls to [`Client::chart_in`].
    pub fn index(&self, url: &str) -> Result<Vec<u8>> {
        Repository::by_address(self, url)?.read_index()
    }

    /// Downloads a chart from the repository at `url`, whose `index` is at hand.
    pub fn chart_in(&self, url: &str, index: &[u8], name: &str, version: &str) -> Result<Archive> {
        let repository = Repository::by_address(self, url)?.with_index(index);
        repository.download(&repository.choose(name, version)?)
    }

    /// The versions of a chart in a repository or a registry, newest first.
    pub fn versions(&self, chart: &str, repo: &str) -> Result<Vec<IndexEntry>> {
        if repo.is_empty() && chart.starts_with(OCI_SCHEME) {
            let entry = |version| IndexEntry { version, ..IndexEntry::default() };
            return Ok(oci::versions(self, chart, &self.access)?.into_iter().map(entry).collect());
        }
        let (repository, name) = self.repository(chart, repo)?;
        repository.entries(name)
    }

    /// The names of the charts in the repository at `repo`, or else in the one that `prefix` names as `name/`.
    pub fn charts(&self, prefix: &str, repo: &str) -> Result<Vec<String>> {
        ensure!(!prefix.starts_with(OCI_SCHEME), "a registry does not list its charts, so name one");
        self.repository(prefix, repo)?.0.charts()
    }

    /// Downloads a values file. As in Helm, credentials and certificates that are meant for the chart are not used.
    pub fn file(&self, url: &str) -> Result<Vec<u8>> {
        let (url, login) = http::parse_url(url)?;
        let authorization = login.map(|login| login.header());
        let get = Get { authorization: authorization.as_deref(), ..Get::new(&url, self.sizes.chart) };
        Http::new(self, &Tls::default())?.body(&get)
    }

    fn repository<'a>(&self, chart: &'a str, repo: &str) -> Result<(Repository<'_>, &'a str)> {
        if repo.starts_with(OCI_SCHEME) {
            bail!("--repo takes a chart repository; for a registry, name the chart as {OCI_SCHEME}HOST/PATH/{chart}");
        }
        if !repo.is_empty() {
            return Ok((Repository::at(self, repo, self.access.clone())?, chart));
        }
        let (alias, name) = chart.split_once('/').with_context(|| {
            format!("path {chart:?} not found, and non-absolute URLs should be in form of repo_name/path_to_chart")
        })?;
        let added = self.paths.repositories()?.into_iter().find(|added| added.name == alias);
        let added = added.with_context(|| format!("repo {alias} not found, and neither is the path {chart:?}"))?;
        Ok((Repository::added(self, &added)?.with_cached_index(alias), name))
    }
}
