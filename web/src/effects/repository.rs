//! Charts from a repository: through `chartroom serve` if it is there, and else as far as the host lets a browser.

use std::sync::Arc;

use chartroom_model::Files;
use chartroom_protocol::{FullRequest, Listed, RemoteChart};

use super::task::opening;
use super::{open, uploads};
use crate::agent;
use crate::bridge::{self, from_js, settled};
use crate::state::Side;
use crate::store::Store;

/// A chart's versions, or with no name the repository's charts.
pub async fn list(store: &Store, wanted: &RemoteChart) -> Result<Vec<Listed>, String> {
    if agent::is_present() {
        return agent::post("remote/list", wanted).await;
    }
    let (_, index) = download(wanted, "index.yaml").await?;
    let listed = store.explainer.ask(FullRequest::Index(index, wanted.name.clone()).into()).await;
    listed.map_err(|problem| format!("That is not a chart repository: {}", problem.message))
}

pub fn open(store: &Store, side: Side, wanted: RemoteChart, listed: Listed) {
    opening(store, "Downloading", side, async move |store| {
        let wanted = RemoteChart { version: listed.label.clone(), ..wanted };
        let files = match agent::is_present() {
            true => open::through_agent(&wanted).await?,
            false => fetch(store, &wanted, &listed).await?,
        };
        open::chart(store, side, (format!("{} {}", wanted.name, wanted.version), files));
        Ok(())
    });
}

/// The chart that Helm would choose for the version that is wanted, which may be a range or empty.
pub(super) async fn chosen_version(store: &Store, wanted: &RemoteChart) -> Result<Arc<Files>, String> {
    let (_, index) = download(wanted, "index.yaml").await?;
    let listed = store.explainer.ask::<Vec<Listed>>(FullRequest::ChooseVersion(index, wanted.clone()).into()).await;
    let listed = listed.map_err(|problem| format!("Could not choose a version: {}", problem.message))?;
    let lack = || format!("The repository has no {}.", [&*wanted.name, &wanted.version].join(" ").trim_end());
    fetch(store, wanted, listed.first().ok_or_else(lack)?).await
}

async fn fetch(store: &Store, wanted: &RemoteChart, listed: &Listed) -> Result<Arc<Files>, String> {
    let archive = download(wanted, &listed.url).await?;
    check(store, &archive, &listed.digest).await?;
    uploads::unpack(store, archive).await
}

/// The worker hashes the archive, since a browser does that only for https pages and loopback.
async fn check(store: &Store, (name, archive): &uploads::Upload, digest: &str) -> Result<(), String> {
    if digest.is_empty() {
        return Ok(());
    }
    let actual = store.explainer.ask::<String>(FullRequest::Digest(archive.clone()).into()).await;
    if !actual.map_err(|problem| problem.message)?.eq_ignore_ascii_case(digest.trim_start_matches("sha256:")) {
        return Err(format!(
            "{name} does not have the digest that the repository's index gives, so it was not opened."
        ));
    }
    Ok(())
}

async fn download(wanted: &RemoteChart, location: &str) -> Result<uploads::Upload, String> {
    from_js(settled(bridge::fetch_listed(&wanted.repository, location)).await?)
}
