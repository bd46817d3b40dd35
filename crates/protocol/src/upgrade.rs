//! Questions about an upgrade, and the npm package's calls.

use chartroom_model::{ChartName, RenderEnv, RenderSpec, Strategy, UpgradeFlags, UpgradeSpec};
use serde::{Deserialize, Serialize};

/// An upgrade from what the worker has been told is installed, to the chart that it holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    /// The new values, and the options of every revision.
    pub render: RenderSpec,
    /// The other flags.
    pub flags: UpgradeFlags,
    /// Whether to leave Secret data unmasked.
    pub show_secrets: bool,
}

/// A function of the npm package, for the chart that the worker holds. Its answer is JSON, as a command prints it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// The clock and the randomness of this call alone.
    pub env: RenderEnv,
    /// Whether to leave Secret data unmasked in findings and reviews.
    pub show_secrets: bool,
    /// The function and its arguments.
    pub function: Function,
}

/// What a [`Call`] does.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Function {
    /// `template`, `values` and `check` at once.
    Render {
        /// What to render.
        spec: RenderSpec,
        /// `--include-crds`.
        include_crds: bool,
    },
    /// `diff`.
    Diff(UpgradeSpec),
}

/// What to tell of a [`Proposal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Aspect {
    /// The review, less each object's `after`.
    Review,
    /// The four strategies.
    Comparison,
    /// The revisions before it, with the values of one of them, or else of the last.
    History(Option<u32>),
    /// Each object's anchor, and a text that changes when what happens to the object does.
    Fingerprints,
    /// The report for a pull request.
    Markdown,
    /// The report as one page.
    Html,
}

/// The revisions so far, and the values of one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// Oldest first. The last is the deployed one.
    pub revisions: Vec<RevisionLine>,
    /// The revision whose values these are.
    pub shown: u32,
    /// What `helm get values` prints.
    pub user: Vec<RevisionValue>,
    /// What its templates saw.
    pub computed: Vec<RevisionValue>,
}

/// A line of `helm history`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RevisionLine {
    /// From 1.
    pub number: u32,
    /// Such as `Rollback to 2`.
    pub description: String,
    /// Its chart.
    pub chart: ChartName,
    /// The strategy of an upgrade.
    pub strategy: Option<Strategy>,
}

/// One value of a revision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RevisionValue {
    /// As `--set` would name it.
    pub path: String,
    /// Its start, as JSON.
    pub value: String,
    /// The revision that brought it in, unless it is simply this chart's default.
    pub revision: Option<u32>,
    /// Whether the user supplied it then.
    pub supplied: bool,
}
