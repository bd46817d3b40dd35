//! What an upgrade will do. Sentences put names and values between backticks.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::finding::named;
use crate::value::present;
use crate::{Comment, Finding, Hunk};

named! {
    /// What an upgrade does with the installed values.
    #[derive(Default)]
    Strategy {
        /// No flag: they are carried over only if no new values are given.
        #[default]
        Default = "default",
        /// New values are laid over them, and the old chart's defaults stay.
        ReuseValues = "reuse-values",
        /// They are forgotten.
        ResetValues = "reset-values",
        /// New values are laid over them, and the new chart's defaults apply.
        ResetThenReuseValues = "reset-then-reuse-values",
    }
}

impl Strategy {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Default, Self::ReuseValues, Self::ResetValues, Self::ResetThenReuseValues];

    /// The strategy that Helm follows for these flags.
    pub fn of_flags(reset: bool, reuse: bool, reset_then_reuse: bool) -> Self {
        match (reset, reuse, reset_then_reuse) {
            (true, ..) => Self::ResetValues,
            (_, true, _) => Self::ReuseValues,
            (.., true) => Self::ResetThenReuseValues,
            _ => Self::Default,
        }
    }
}

/// The review of one upgrade. Secret data is masked in every part, unless it was asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// Whether the chart, the user-supplied values or an object differs in more than unstable fields.
    pub changed: bool,
    /// The release's name.
    pub release: String,
    /// The release's namespace.
    pub namespace: String,
    /// The revision that the upgrade will write.
    pub revision: u32,
    /// The installed chart. An install has none.
    pub old_chart: Option<ChartName>,
    /// The new chart.
    pub new_chart: ChartName,
    /// What is done with the installed values.
    pub strategy: Strategy,
    /// Whether objects are applied server-side.
    pub server_side: bool,
    /// Dropped values first, then the worst.
    pub findings: Vec<Finding>,
    /// What `helm get values` will print.
    pub user_values: Value,
    /// What the templates see.
    pub computed_values: Value,
    /// How the user-supplied values change.
    pub value_changes: Vec<ValueChange>,
    /// The new manifest's objects in Helm's order, then those that leave it.
    pub objects: Vec<ObjectReview>,
    /// Changes that only follow from others, and that the line diffs leave out.
    pub folded: Vec<Fold>,
    /// The CustomResourceDefinitions that differ.
    pub crds: Vec<CrdChange>,
    /// The hooks that will run, in their order.
    pub hooks: Vec<HookRun>,
    /// How the rendered `NOTES.txt` changes.
    pub notes: Vec<Hunk>,
    /// What the review needed and was not given.
    pub assumptions: Vec<Assumption>,
    /// What reviewers have said, if that was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<Comment>,
}

/// A chart and its version. Printed as `shop 1.2.0`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChartName {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The version of what it installs, or nothing.
    pub app_version: String,
}

impl fmt::Display for ChartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

/// A value that comes, goes or changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueChange {
    /// As `--set` would name it.
    pub path: String,
    /// What it was.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub old: Option<Value>,
    /// What it will be.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub new: Option<Value>,
}

named! {
    /// What Helm does to an object.
    Action {
        /// It is created.
        Create = "create",
        /// It changes.
        Update = "update",
        /// It is deleted.
        Delete = "delete",
        /// It leaves the release but stays in the cluster.
        Keep = "keep",
        /// It stays as it is.
        None = "none",
    }
}

/// What will happen to one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectReview {
    /// As `Kind/name`.
    pub object: String,
    /// Its namespace, if its kind has one.
    pub namespace: Option<String>,
    /// The name of the template that writes it, or that wrote it.
    pub template: String,
    /// What Helm does, or tries to do.
    pub action: Action,
    /// One sentence on the action.
    pub why: String,
    /// Whether Helm or the API server will refuse, which leaves the object as it is.
    pub refused: bool,
    /// Whether the live object was given.
    pub has_live: bool,
    /// The object as it will be, less its status and the server's bookkeeping.
    pub after: Option<Value>,
    /// The fields that change or have drifted.
    pub fields: Vec<FieldChange>,
    /// The old manifest against the new, both as YAML with sorted keys. A CRD is summarised instead.
    pub hunks: Vec<Hunk>,
}

named! {
    /// What happens to a field.
    FieldFate {
        /// The chart adds it.
        Added = "added",
        /// The chart changes it.
        Changed = "changed",
        /// The chart removes it.
        Removed = "removed",
        /// The chart stops setting it, and the server's default takes over.
        Defaulted = "defaulted",
        /// The items of a list change places. The values are lists of the items' names.
        Reordered = "reordered",
        /// The chart stops setting it, and yet it stays.
        Lingers = "lingers",
        /// The chart sets it, and yet it is not applied.
        NotApplied = "not-applied",
        /// A change made outside Helm is just what the new chart asks for.
        AlreadyApplied = "already-applied",
        /// A change made outside Helm stays.
        KeptDrift = "kept-drift",
        /// A change made outside Helm is undone or overwritten.
        RevertedDrift = "reverted-drift",
        /// Another manager owns it, so server-side apply is refused.
        Conflict = "conflict",
        /// It was changed outside Helm, and only `managedFields` can tell whether that is a conflict.
        PossibleConflict = "possible-conflict",
    }
}

/// One field's story. A Secret's `stringData` appears under `data`, in base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldChange {
    /// Such as `spec.containers[name=web].image`; empty for the whole object.
    pub path: String,
    /// What happens to it.
    pub fate: FieldFate,
    /// Its value in the old manifest.
    pub old: Option<Value>,
    /// Its value in the live object, or with none given in the one assumed.
    pub live: Option<Value>,
    /// Its value in the new manifest.
    pub new: Option<Value>,
    /// Its value afterwards, if nothing is refused.
    pub result: Option<Value>,
    /// One sentence on why.
    pub why: String,
    /// Whether it differs only through randomness, the time or the revision's number.
    pub unstable: bool,
    /// Whether one of [`Review::folded`] stands for it.
    pub folded: bool,
}

/// Many changes told as one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fold {
    /// What changes, and what it follows from.
    pub summary: String,
    /// Where, as `Kind/name`.
    pub objects: Vec<String>,
}

/// How a CustomResourceDefinition differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CrdChange {
    /// Its name.
    pub name: String,
    /// Whether Helm makes the change. An upgrade skips what is in `crds/`.
    pub applied: bool,
    /// What changes, and whether it is applied.
    pub summary: String,
    /// The fields that its schema gains, each after its version: `v1 spec.size`.
    pub added_fields: Vec<String>,
    /// Those that it loses.
    pub removed_fields: Vec<String>,
}

/// One run of a hook.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HookRun {
    /// As `Kind/name`.
    pub object: String,
    /// Such as `pre-upgrade`.
    pub event: String,
    /// Lighter hooks run first.
    pub weight: i64,
    /// When it is deleted, such as `hook-succeeded`.
    pub delete_policies: Vec<String>,
    /// How it differs from the installed revision's. A hook with two events has this once.
    pub hunks: Vec<Hunk>,
}

/// Something that the review rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assumption {
    /// What was missing, and what was assumed instead.
    pub why: String,
    /// The objects that it bears on, as `Kind/name`.
    pub objects: Vec<String>,
}
