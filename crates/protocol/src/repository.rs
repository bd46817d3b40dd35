//! Charts in a repository.

use serde::{Deserialize, Serialize};

/// A repository, a chart in it, or a version of that, as far as the fields are filled in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteChart {
    /// An address. `chartroom serve` also takes a name from `helm repo add`, or an `oci://` prefix.
    pub repository: String,
    /// With no repository, anything remote that a command takes for a chart.
    pub name: String,
    /// As it is listed.
    pub version: String,
}

/// A chart of a repository, or a version of a chart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    /// The chart's name, or the version.
    pub label: String,
    /// The version of what it installs, if the index says.
    pub app_version: String,
    /// Where the archive is. `chartroom serve` keeps that to itself, since it may hold a token.
    pub url: String,
    /// The archive's SHA-256, likewise.
    pub digest: String,
}
