//! Charts from a repository: through `chartroom serve` if it is there, and else as far as the host lets a browser.

use std::sync::Arc;

use chartroom_model::Files;
use chartroom_protocol::{FullRequest, Listed, RemoteChart};

use super::{open, task};
use crate::agent;
use crate::bridge::{self, from_js, settled};
use crate::state::Side;
use crate::store::Store;

/// A chart's versions, or with no name the repository's charts.
pub async fn list(store: &Store, wanted: &RemoteChart) -> Result<Vec<Listed>, String> {
    if agent::is_present() {
        return agent::post("remote/list", wanted).await;
    }
    let (_, index) = download(wanted, "index.yaml", "").await?;
    let listed = store.explainer.ask(FullRequest::Index(index, wanted.name.clone()).into()).await;
    listed.map_err(|problem| format!("That is not a chart repository: {}", problem.message))
}

pub fn open(store: &Store, side: Side, wanted: RemoteChart, listed: Listed) {
    task(store, "Downloading", async move |store| {
        let wanted = RemoteChart { version: listed.label, ..wanted };
        let files = match agent::is_present() {
            true => through_agent(&wanted).await?,
            false => open::unpack(store, download(&wanted, &listed.url, &listed.digest).await?).await?,
        };
        open::chart(store, side, (format!("{} {}", wanted.name, wanted.version), files));
        Ok(())
    });
}

pub(super) async fn through_agent(wanted: &RemoteChart) -> Result<Arc<Files>, String> {
    agent::post("remote/chart", wanted).await
}

async fn download(wanted: &RemoteChart, location: &str, digest: &str) -> Result<open::Upload, String> {
    from_js(settled(bridge::fetch_listed(&wanted.repository, location, digest)).await?)
}
