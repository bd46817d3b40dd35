//! What is installed.

use anyhow::{Context, Result};
use chartroom_agent::{ErrorKind, Revision};
use chartroom_protocol::{Opened, Opening, Releases, StoredRevision, Target};
use chartroom_release::Status;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::de::IgnoredAny;

use super::Agent;
use super::agent::inspect;
use crate::serve::handler::problem;

pub(super) fn list(agent: &Agent, _: IgnoredAny) -> Result<Releases> {
    let cluster = agent.connect(agent.helm)?;
    let namespace = agent.namespace(&cluster, "");
    let (latest, is_partial) = match cluster.releases(None) {
        Err(error) if error.kind == ErrorKind::Api(403) => (cluster.releases(Some(&namespace))?, true),
        all => (all?, false),
    };
    let latest = latest.iter().map(line).collect();
    Ok(Releases { cluster: cluster.identity()?.to_string(), namespace, is_partial, latest })
}

pub(super) fn open(agent: &Agent, Opening { target, revision, show_secrets }: Opening) -> Result<Opened> {
    let cluster = agent.connect(agent.helm)?;
    let namespace = agent.namespace(&cluster, &target.namespace);
    let history = cluster.history(&namespace, target.name.trim())?;
    let name = cluster.identity()?.to_string();
    let is_vacant = history.is_vacant();
    let opened = Opened { cluster: name, namespace, is_vacant, ..Opened::default() };
    let Some(latest) = history.latest() else { return Ok(opened) };
    let inspect =
        |revision: &Revision, live| inspect(&revision.release, &history.revisions, live, agent.helm, show_secrets);

    // A user who may not read some kind still gets the history.
    let live = cluster.live_objects(&latest.release);
    let current = inspect(latest, live.clone().unwrap_or_default())?;
    let live = match live {
        Ok(_) => current.live(),
        Err(error) => problem(&error.into()).message.lines().map(|line| format!("# {line}\n")).collect(),
    };
    let shown = history.revisions.iter().rfind(|it| revision.is_none_or(|number| it.number() == number));
    let shown = shown.context("that revision is no longer in the history")?;
    let earlier = (shown.number() != latest.number()).then(|| inspect(shown, Vec::new())).transpose()?;
    let inspection = earlier.as_ref().unwrap_or(&current);
    let (values, hides_values) = inspection.values();

    // A failure is recorded in the API server's words, which may quote what it was sent.
    let described = |revision: &Revision| {
        let words = &revision.release.info.description;
        let has_failed = revision.status() == Status::Failed || words.contains("failed");
        let description = if has_failed { inspect(revision, Vec::new())?.masked(words) } else { words.clone() };
        Ok(StoredRevision { description, ..line(revision) })
    };
    Ok(Opened {
        history: history.revisions.iter().rev().map(described).collect::<Result<_>>()?,
        advice: history.advice().map(|advice| current.masked(&advice)),
        shown: shown.number(),
        values: values.into(),
        hides_values,
        manifest: inspection.manifest()?.into(),
        live: live.into(),
        ..opened
    })
}

fn line(Revision { release, .. }: &Revision) -> StoredRevision {
    let time = release.info.last_deployed.as_deref().and_then(|time| time.parse::<Timestamp>().ok());
    StoredRevision {
        target: Target { name: release.name.clone(), namespace: release.namespace.clone() },
        number: release.version,
        status: release.info.status.to_string(),
        chart: format!("{} {}", release.chart.field("name"), release.chart.field("version")),
        updated: time
            .map(|it| it.to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string())
            .unwrap_or_default(),
        description: String::new(),
    }
}
