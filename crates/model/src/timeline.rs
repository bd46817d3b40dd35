//! A simulated history of a release, and the four strategies compared.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ChartName, Finding, Strategy, ValueChange};

/// One revision. The last of a history is the deployed one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    /// From 1.
    pub number: u32,
    /// As `helm history` has it.
    pub description: String,
    /// Its chart.
    pub chart: ChartName,
    /// The strategy of an upgrade.
    pub strategy: Option<Strategy>,
    /// What `helm get values` prints.
    pub user_values: Value,
    /// What the templates saw.
    pub computed_values: Value,
    /// Where each user-supplied value came from, and each computed one that is not simply this chart's default.
    pub provenance: Vec<Provenance>,
}

/// The revision that a value came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// As `--set` would name it.
    pub path: String,
    /// The revision that brought it in.
    pub revision: u32,
    /// Whether the user supplied it then. Otherwise it is a default of that revision's chart.
    pub supplied: bool,
}

/// One upgrade under each strategy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// In the order of [`Strategy::ALL`].
    pub outcomes: Vec<Outcome>,
    /// The computed values on which those that succeed disagree.
    pub differences: Vec<ComparedValue>,
}

/// What one strategy gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// Which.
    pub strategy: Strategy,
    /// What `helm get values` would print. `None` if the upgrade fails.
    pub user_values: Option<Value>,
    /// How that differs from the installed revision's.
    pub value_changes: Vec<ValueChange>,
    /// Dropped values and stale defaults, or why the upgrade fails.
    pub findings: Vec<Finding>,
}

/// One computed value under each strategy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ComparedValue {
    /// As `--set` would name it.
    pub path: String,
    /// As JSON text, in the order of [`Strategy::ALL`]. `None` where it is absent or the upgrade fails.
    pub values: Vec<Option<String>>,
}
