//! An upgrade to review. Drafts store these, so a new field needs a default, and none may change its name or meaning.

use std::rc::Rc;

use chartroom_model::{ChartName, Strategy};
use serde::{Deserialize, Serialize};

use crate::{Files, Inputs, ValuesFile};

/// All that comes before the upgrade. The session's chart is the new one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Past {
    /// Each once, however many revisions have it.
    pub charts: Vec<Rc<Files>>,
    /// The first revision.
    pub installed: Installed,
    /// The simulated revisions after it.
    pub steps: Vec<Step>,
    /// What `kubectl get` printed.
    pub live: Rc<String>,
    /// How many steps there were when `live` was given. A later step puts it out of date.
    pub live_after: usize,
}

/// A revision, as far as the user has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Installed {
    /// Among [`Past::charts`].
    pub chart: Option<usize>,
    /// Values files, or what `helm get values` printed.
    pub values: Vec<ValuesFile>,
    /// As for [`Inputs::set`].
    pub set: String,
    /// A release Secret, which stands in for the values and the manifest.
    pub release: Rc<String>,
    /// What `helm get manifest` printed, which stands in for the chart's output.
    pub manifest: Rc<String>,
}

/// A command that writes a revision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    /// `helm upgrade`.
    Upgrade {
        /// Among [`Past::charts`].
        chart: usize,
        /// As for [`Inputs::values`].
        values: Vec<ValuesFile>,
        /// As for [`Inputs::set`].
        set: String,
        /// The other flags.
        flags: UpgradeFlags,
    },
    /// `helm rollback`, to this revision.
    RollBack(u32),
}

/// How to upgrade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UpgradeFlags {
    /// What becomes of the installed values.
    pub strategy: Strategy,
    /// How objects are written.
    pub merge: MergeChoice,
}

impl Default for UpgradeFlags {
    fn default() -> Self {
        Self { strategy: Strategy::Default, merge: MergeChoice::Auto }
    }
}

/// `--server-side` and `--force-conflicts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MergeChoice {
    /// As the release was applied before.
    Auto,
    /// A three-way patch.
    ClientSide,
    /// Server-side apply.
    ServerSide,
    /// Server-side apply that takes fields from their other managers.
    ForceConflicts,
}

/// A text of the [`Past`] that the user can edit. A finding names it as it would a values file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PastText {
    /// One of [`Installed::values`], by its name.
    Values(String),
    /// [`Installed::release`].
    Release,
    /// [`Installed::manifest`].
    Manifest,
    /// [`Past::live`].
    Live,
}

const INSTALLED: &str = "installed ";

impl PastText {
    /// What findings call it.
    pub fn name(&self) -> String {
        match self {
            Self::Values(name) => format!("{INSTALLED}{name}"),
            Self::Release => "release Secret".into(),
            Self::Manifest => "stored manifest".into(),
            Self::Live => "live objects".into(),
        }
    }

    /// The text that findings call `name`.
    pub fn named(name: &str) -> Option<Self> {
        let fixed = [Self::Release, Self::Manifest, Self::Live].into_iter().find(|text| text.name() == name);
        fixed.or_else(|| Some(Self::Values(name.strip_prefix(INSTALLED)?.into())))
    }
}

/// The upgrade itself, but for its chart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    /// The new values, and the settings of every revision.
    pub inputs: Inputs,
    /// The other flags.
    pub flags: UpgradeFlags,
    /// Whether to leave Secret data unmasked.
    pub show_secrets: bool,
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
