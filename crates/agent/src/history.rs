//! What a release's revisions allow next.

use chartroom_release::{NextUpgrade, Status};
use chartroom_value::HelmVersion;

use crate::{Error, ErrorKind, Intent, Result, Revision};

/// A release's revisions.
#[derive(Clone, Debug)]
pub struct History {
    /// The release's name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// The kubeconfig's context, if one was named. Advice names it too, so that it is not run in another cluster.
    pub(crate) context: Option<String>,
    /// Oldest first.
    pub revisions: Vec<Revision>,
}

impl History {
    /// The newest revision, whatever its state.
    pub fn latest(&self) -> Option<&Revision> {
        self.revisions.last()
    }

    /// Whether `upgrade --install` would install.
    pub fn is_vacant(&self) -> bool {
        self.latest().is_none_or(|latest| latest.status() == Status::Uninstalled)
    }

    pub(crate) fn next_number(&self) -> u32 {
        self.latest().map_or(1, |latest| latest.number().saturating_add(1))
    }

    pub(crate) fn deployed(&self) -> impl DoubleEndedIterator<Item = &Revision> {
        self.revisions.iter().filter(|revision| revision.status() == Status::Deployed)
    }

    /// The newest revision that was once deployed.
    pub(crate) fn last_good(&self) -> Option<&Revision> {
        self.revisions.iter().rfind(|revision| matches!(revision.status(), Status::Deployed | Status::Superseded))
    }

    /// The revision that an upgrade starts from, or `None` for an install.
    pub(crate) fn base(&self, intent: Intent, helm: HelmVersion) -> Result<Option<&Revision>> {
        let statuses: Vec<_> = self.revisions.iter().map(Revision::status).collect();
        let base = match (intent, NextUpgrade::after(&statuses)) {
            (Intent::Install, _) if statuses.is_empty() => Ok(None),
            (Intent::Replace, _) if statuses.last() == Some(&Status::Failed) => Ok(None),
            (Intent::Replace | Intent::InstallOrUpgrade, NextUpgrade::Install) => Ok(None),
            (Intent::Install | Intent::Replace, _) => Err(Error::other(helm.name_in_use())),
            (_, NextUpgrade::From(index)) => Ok(Some(&self.revisions[index])),
            (_, NextUpgrade::Busy(_)) => {
                Err(Error::new(ErrorKind::Busy, "another operation (install/upgrade/rollback) is in progress"))
            }
            (_, NextUpgrade::Install | NextUpgrade::NotDeployed) => {
                Err(Error::new(ErrorKind::NoRelease, format!("{:?} has no deployed releases", self.name)))
            }
        };
        base.map_err(|error| error.advising(self.advice()))
    }

    /// What became of the last operation and how to go on, unless it went well.
    pub fn advice(&self) -> Option<String> {
        let latest = self.latest()?;
        let number = latest.number();
        let status = latest.status();
        let info = &latest.release.info;
        let since = info.last_deployed.as_deref().and_then(|time| time.parse::<jiff::Timestamp>().ok());
        let since = since.map(|time| format!(" since {time:.0}")).unwrap_or_default();
        Some(match status {
            _ if status.is_pending() => format!(
                "Revision {number} has been {status}{since}. If that operation is still running, wait for it. If it \
                 was killed or lost its connection, it may have changed only some objects: {}, and then try again.",
                self.way_back()
            ),
            Status::Uninstalling => {
                format!("An uninstall began and has not ended. To finish it, run {}.", self.command("uninstall", ""))
            }
            Status::Uninstalled => {
                "It was uninstalled, and its history kept. `upgrade --install` brings it back.".into()
            }
            Status::Failed => format!(
                "Revision {number} failed ({}). Upgrade it again, or {}.",
                info.description.lines().next().unwrap_or_default(),
                self.way_back()
            ),
            _ => return None,
        })
    }

    /// As a clause: `run ...`.
    pub(crate) fn way_back(&self) -> String {
        match self.last_good().map(Revision::number) {
            Some(good) => format!("run {} to return to revision {good}", self.command("rollback", &format!(" {good}"))),
            None => format!("run {} to remove what is there", self.command("uninstall", "")),
        }
    }

    pub(crate) fn command(&self, verb: &str, argument: &str) -> String {
        let context = self.context.as_ref().map(|name| format!(" --kube-context {}", shell_words::quote(name)));
        format!("`chartroom {verb} {}{argument} -n {}{}`", self.name, self.namespace, context.unwrap_or_default())
    }

    /// The revisions that must go for one more to fit under `limit`: the oldest, but never the last deployed.
    pub(crate) fn excess(&self, limit: usize) -> impl Iterator<Item = &Revision> {
        let spared = self.deployed().next_back().map(Revision::number);
        let count = if limit == 0 { 0 } else { (self.revisions.len() + 1).saturating_sub(limit) };
        self.revisions.iter().filter(move |revision| Some(revision.number()) != spared).take(count)
    }
}
