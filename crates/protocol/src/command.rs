//! A pasted `helm install` or `helm upgrade` line.

use chartroom_model::{RenderSpec, UpgradeFlags};
use serde::{Deserialize, Serialize};

use crate::RemoteChart;

/// What the page can take from a command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HelmCommand {
    /// The chart as the command names it, with its repository's address if that is given or was added before it.
    pub chart: RemoteChart,
    /// Whether the chart is a path on the user's disk for certain.
    pub is_local: bool,
    /// The arguments of `-f`, in order: paths and addresses.
    pub values: Vec<String>,
    /// The `--set*` flags, the release and the cluster. It has no files.
    pub spec: RenderSpec,
    /// How to upgrade.
    pub flags: UpgradeFlags,
    /// Whether it needs a release to be there, as `helm upgrade` does without `--install`.
    pub is_upgrade: bool,
    /// A sentence on each part that was not followed. They quote no value.
    pub remarks: Vec<String>,
}
