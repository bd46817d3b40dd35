//! What a release's records say about its next upgrade.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Error, Info, Release, SECRET_TYPE, Status, decode, encode};

/// Why some objects do not give the records of one release. The caller names the file.
#[derive(Debug, thiserror::Error)]
pub enum RecordsError {
    /// No Secret among them is a release record.
    #[error("there is no Helm release Secret (type {SECRET_TYPE}) in it")]
    NoRelease,
    /// None is a record of the release that was named.
    #[error("there is no Secret of a Helm release named {0} in it")]
    NoSuchRelease(String),
    /// They have the records of several releases.
    #[error("it has several releases, so name one: {0}")]
    SeveralReleases(String),
    /// A record cannot be decoded.
    #[error(transparent)]
    Record(#[from] Error),
}

/// Whether `object` is one of Helm's release Secrets.
pub fn is_record(object: &Value) -> bool {
    object["kind"] == "Secret" && object["type"] == SECRET_TYPE
}

/// The records among `objects`, oldest first. There is at least one. Without a `name`, they must be of one release.
pub fn records(objects: &[Value], name: Option<&str>) -> Result<Vec<Release>, RecordsError> {
    let mut records = Vec::new();
    for secret in objects.iter().filter(|object| is_record(object)) {
        let release = decode(secret["data"]["release"].as_str().unwrap_or_default())?;
        if name.is_none_or(|name| name == release.name) {
            records.push(release);
        }
    }
    records.sort_by_key(|release| release.version);
    let names: BTreeSet<_> = records.iter().map(|it| format!("{} in {}", it.name, it.namespace)).collect();
    match names.len() {
        0 => Err(name.map_or(RecordsError::NoRelease, |name| RecordsError::NoSuchRelease(name.into()))),
        1 => Ok(records),
        _ => Err(RecordsError::SeveralReleases(Vec::from_iter(names).join(", "))),
    }
}

/// What `helm upgrade --install` does, given a release's revisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextUpgrade {
    /// It installs, since the release was never installed or has been uninstalled.
    Install,
    /// It upgrades from the revision with this index.
    From(usize),
    /// It is refused while another operation is under way. Once that ends, it starts from this index.
    Busy(usize),
    /// It is refused, since the release has no deployed revision.
    NotDeployed,
}

impl NextUpgrade {
    /// `statuses` are those of the revisions, oldest first.
    pub fn after(statuses: &[Status]) -> Self {
        let deployed = statuses.iter().rposition(|status| *status == Status::Deployed);
        let latest = statuses.len().saturating_sub(1);
        match statuses.last() {
            None | Some(Status::Uninstalled) => Self::Install,
            Some(status) if status.is_pending() => Self::Busy(deployed.unwrap_or(latest)),
            Some(Status::Failed | Status::Superseded) => Self::From(deployed.unwrap_or(latest)),
            Some(_) => deployed.map_or(Self::NotDeployed, Self::From),
        }
    }

    /// The index of the revision that the upgrade starts from.
    pub fn base(self) -> Option<usize> {
        match self {
            Self::From(index) | Self::Busy(index) => Some(index),
            Self::Install | Self::NotDeployed => None,
        }
    }
}

impl Release {
    /// The revision's number, state and merge, without its chart, values and manifest.
    pub fn header(&self) -> Self {
        Self {
            name: self.name.clone(),
            namespace: self.namespace.clone(),
            version: self.version,
            apply_method: self.apply_method,
            info: Info { status: self.info.status, ..Info::default() },
            ..Self::default()
        }
    }

    /// The Secret that holds this record, without Helm's labels.
    pub fn secret(&self) -> Result<Value, Error> {
        Ok(json!({
            "apiVersion": "v1", "kind": "Secret", "type": SECRET_TYPE,
            "metadata": {"name": self.secret_name(), "namespace": self.namespace},
            "data": {"release": encode(self)?},
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Status::{Deployed, Failed, PendingUpgrade, Superseded, Uninstalled, Uninstalling};

    #[test]
    fn an_upgrade_starts_from_the_last_deployed_revision() {
        let cases: [(&[Status], _); 7] = [
            (&[], NextUpgrade::Install),
            (&[Superseded, Deployed], NextUpgrade::From(1)),
            (&[Superseded, Deployed, Failed], NextUpgrade::From(1)),
            (&[Failed, Failed], NextUpgrade::From(1)),
            (&[Deployed, PendingUpgrade], NextUpgrade::Busy(0)),
            (&[Superseded, Uninstalled], NextUpgrade::Install),
            (&[Superseded, Uninstalling], NextUpgrade::NotDeployed),
        ];
        for (statuses, expected) in cases {
            assert_eq!(NextUpgrade::after(statuses), expected, "{statuses:?}");
        }
    }
}
