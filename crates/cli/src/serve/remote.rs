//! Remote charts for the page, fetched with logins that it never sees.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use chartroom_chart::{IndexEntry, SizeLimits, unpack};
use chartroom_model::Files;
use chartroom_protocol::{Listed, RemoteChart};
use chartroom_remote::{Client, Reference};
use chartroom_session::editable;
use chartroom_value::HelmVersion;

use super::handler::action;
use crate::flags::SourceFlags;

pub struct Fetcher {
    pub flags: SourceFlags,
    /// The chart that the command names.
    pub chart: Option<String>,
    pub helm: HelmVersion,
}

/// As a command takes them: the chart, and `--repo`.
fn arguments(RemoteChart { repository, name, .. }: &RemoteChart) -> (String, &str) {
    match (repository.trim(), name.trim()) {
        (repo, name) if repo.is_empty() || repo.contains("://") && !repo.starts_with("oci://") => (name.into(), repo),
        (prefix, name) => (format!("{}/{name}", prefix.trim_end_matches('/')), ""),
    }
}

impl Fetcher {
    /// The login on the command line is for the source that it names, and not for whatever is typed in the page.
    fn client(&self, chart: &str, repo: &str) -> Client {
        let mut client = self.flags.access.client(self.helm, SizeLimits::default());
        let is_named = match self.flags.repo.as_deref().filter(|named| !named.is_empty()) {
            Some(named) => named.trim_end_matches('/') == repo.trim_end_matches('/'),
            None => repo.is_empty() && self.chart.as_deref() == Some(chart),
        };
        // The page would not see a warning, and may go on to apply the chart.
        client.requires_digest_match = true;
        if !is_named {
            client.access = client.access.anonymous();
        }
        client
    }

    /// A chart's versions, or with no name the repository's charts.
    fn list(&self, wanted: RemoteChart) -> Result<Vec<Listed>> {
        let (chart, repo) = arguments(&wanted);
        let client = self.client(&chart, repo);
        if wanted.name.trim().is_empty() {
            let listed = |label| Listed { label, ..Listed::default() };
            return Ok(client.charts(&chart, repo)?.into_iter().map(listed).collect());
        }
        let listed = |it: IndexEntry| Listed { label: it.version, app_version: it.app_version, ..Listed::default() };
        Ok(client.versions(&chart, repo)?.into_iter().map(listed).collect())
    }

    fn fetch(&self, wanted: RemoteChart) -> Result<Files> {
        let (chart, repo) = arguments(&wanted);
        let client = self.client(&chart, repo);
        let archive = client.chart(Reference { chart: &chart, repo, version: &wanted.version })?;
        let files = unpack(&archive.data, client.sizes).with_context(|| format!("file '{}'", archive.file_name))?;
        Ok(editable(files, client.sizes)?)
    }
}

pub(super) fn routes(fetcher: Fetcher) -> Router {
    let fetcher = Arc::new(fetcher);
    Router::new()
        .route("/remote/list", action(&fetcher, Fetcher::list))
        .route("/remote/chart", action(&fetcher, Fetcher::fetch))
}
