//! What the page asks `chartroom serve` about the disk and the cluster. Nothing here is stored, and nothing holds a credential.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Files, RenderSpec, Review};
use serde::{Deserialize, Serialize};

use crate::Proposal;

/// The chart and values that `chartroom serve` names, as they are on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServedChart {
    /// Changes whenever a file may have.
    pub revision: String,
    /// The chart, as the command names it.
    pub name: String,
    /// Its files, with packed subcharts unpacked.
    pub files: Arc<Files>,
    /// The values files and the flags.
    pub spec: RenderSpec,
}

/// A release, which need not exist. An empty namespace is the usual one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
}

/// A line of `helm list` or `helm history`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredRevision {
    /// Whose it is.
    pub target: Target,
    /// From 1.
    pub number: u32,
    /// Such as `deployed`.
    pub status: String,
    /// Its chart's name and version.
    pub chart: String,
    /// When it was made, in the local time.
    pub updated: String,
    /// Such as `Upgrade complete`. A list of releases has none.
    pub description: String,
}

/// The cluster's releases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Releases {
    /// The context and the server's address.
    pub cluster: String,
    /// The usual namespace.
    pub namespace: String,
    /// Whether the user may list that one only.
    pub is_partial: bool,
    /// The latest revision of each.
    pub latest: Vec<StoredRevision>,
}

/// Asks for an [`Opened`] release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    /// Which.
    pub target: Target,
    /// By default the latest.
    pub revision: Option<u32>,
    /// Whether to leave Secret data unmasked.
    #[serde(default)]
    pub show_secrets: bool,
}

/// A release as the cluster has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    /// The context and the server's address.
    pub cluster: String,
    /// The namespace that was looked in.
    pub namespace: String,
    /// Newest first. There are none if it was never installed.
    pub history: Vec<StoredRevision>,
    /// Whether the next revision is an install.
    pub is_vacant: bool,
    /// How to go on, if the last operation did not end well.
    pub advice: Option<String>,
    /// The revision that `values` and `manifest` are of.
    pub shown: u32,
    /// The user-supplied values, as YAML.
    pub values: Arc<String>,
    /// Whether any of those is masked.
    pub hides_values: bool,
    /// The stored objects, as YAML.
    pub manifest: Arc<String>,
    /// The latest revision's objects as they are in the cluster, as YAML.
    pub live: Arc<String>,
}

/// Asks for a [`ClusterPlan`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Planning {
    /// It overrules the proposal's settings, as the cluster's capabilities do.
    pub target: Target,
    /// The new chart.
    pub files: Arc<Files>,
    /// The values and the flags.
    pub proposal: Proposal,
    /// Whether an install creates the namespace.
    pub create_namespace: bool,
}

/// What is shown of a plan. The manifests to send stay with the program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterPlan {
    /// Names it in a [`Confirmation`]. There is none without `--allow-apply`.
    pub id: Option<u32>,
    /// Names it when it is shared, ticked off or exported.
    pub review_id: u32,
    /// The context and the server's address.
    pub cluster: String,
    /// The review, less the values and each object's `after`.
    pub review: Rc<Review>,
    /// Whether Helm or the API server will refuse it.
    pub is_refused: bool,
    /// The messages of its `data-loss` findings.
    pub data_loss: Vec<String>,
}

/// Asks to carry out a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Confirmation {
    /// Which.
    pub id: u32,
    /// Whether the user agreed to [`ClusterPlan::data_loss`].
    #[serde(default)]
    pub allow_data_loss: bool,
}

/// How far a plan has been carried out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Applying {
    /// The plan's objects, and then the hooks and CRDs as they come.
    pub objects: Vec<ObjectProgress>,
    /// Warnings, and the logs of hooks.
    pub messages: Vec<String>,
    /// Once it has ended, the deployed revision or why there is none.
    pub outcome: Option<Result<u32, String>>,
}

/// The last that happened to an object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObjectProgress {
    /// As `Kind/name`.
    pub object: String,
    /// Its namespace, if its kind has one.
    pub namespace: Option<String>,
    /// Such as `updated`, `waiting` or `failed`. Nothing, until its turn comes.
    pub progress: Option<String>,
    /// Why it failed or is not ready, or a hook's event.
    pub detail: String,
}
