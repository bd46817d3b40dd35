//! What an upgrade will do. Sentences put names and values between backticks.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::IntoStaticStr;

use crate::summary::caution;
use crate::value::present;
use crate::{Comment, Counts, Finding, FindingKind, Hunk, LineChange, ObjectRef, Severity, Summary, Weight};

/// What an upgrade does with the installed values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Strategy {
    /// No flag: they are carried over only if no new values are given.
    #[default]
    Default,
    /// New values are laid over them, and the old chart's defaults stay.
    ReuseValues,
    /// They are forgotten.
    ResetValues,
    /// New values are laid over them, and the new chart's defaults apply.
    ResetThenReuseValues,
}

impl Strategy {
    /// The name in JSON and in reports.
    pub fn name(self) -> &'static str {
        self.into()
    }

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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// Whether the chart, the user-supplied values or an object differs in more than unstable fields.
    pub changed: bool,
    /// Whether the new side did not render, so that nothing is known of the objects.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The answer, from [`Review::summarise`].
    pub summary: Summary,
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

impl Review {
    /// Works out the summary and each object's weight. Whatever changes the objects or the findings calls this again.
    pub fn summarise(&mut self) {
        let number_of = |kind| self.findings.iter().filter(|finding| finding.kind == kind).count();
        let mut counts = Counts {
            restarts: number_of(FindingKind::Restart),
            dropped_values: number_of(FindingKind::DroppedValue),
            ..Counts::default()
        };
        for object in &mut self.objects {
            object.weight = object.weigh();
            let is_summarised = object.is_crd() && self.crds.iter().any(|crd| crd.name == object.object_ref.name);
            counts.folded += usize::from(object.weight == Weight::Folded && !is_summarised);
            *match object.action {
                _ if object.refused => &mut counts.refused,
                Action::Update if object.weight == Weight::Unstable => &mut counts.unstable,
                Action::Create => &mut counts.create,
                Action::Update => &mut counts.update,
                Action::Delete => &mut counts.delete,
                Action::Keep => &mut counts.keep,
                Action::None => &mut counts.unchanged,
            } += 1;
        }
        let severity = self.findings.iter().map(|finding| finding.severity).min();
        let fails = severity == Some(Severity::Error);
        let noun = if self.old_chart.is_some() { "upgrade" } else { "install" };
        let merge = if self.server_side { "server-side apply" } else { "client-side patches" };
        let flag = match self.strategy {
            Strategy::Default => String::new(),
            other => format!(" and `--{}`", other.name()),
        };
        let outcome = counts.sentences(self.changed, fails);
        let mut order = Vec::from_iter(0..self.objects.len());
        order.sort_by_cached_key(|&index| self.objects[index].reading_order());
        self.summary = Summary {
            title: self.title(),
            headline: counts.headline(noun, self.changed, fails),
            verdict: format!("{outcome} Revision {} in `{}`, with {merge}{flag}.", self.revision, self.namespace),
            severity,
            counts,
            caution: caution(&self.findings),
            topics: std::mem::take(&mut self.summary.topics),
            order,
        };
    }

    /// The objects in the order to read them.
    pub fn in_order(&self) -> impl Iterator<Item = &ObjectReview> {
        self.summary.order.iter().filter_map(|&index| self.objects.get(index))
    }

    /// Those of this weight.
    pub fn weighing(&self, weight: Weight) -> impl Iterator<Item = &ObjectReview> {
        self.in_order().filter(move |object| object.weight == weight)
    }

    fn title(&self) -> String {
        let Self { release, new_chart, .. } = self;
        match &self.old_chart {
            None => format!("Install {release} from {new_chart}"),
            Some(old) if old == new_chart => format!("Upgrade {release} with {new_chart}"),
            Some(old) if old.name == new_chart.name && !old.version.is_empty() => {
                format!("Upgrade {release} from {old} to {}", new_chart.version)
            }
            Some(old) => format!("Upgrade {release} from {} to {new_chart}", old.to_string().trim_end()),
        }
    }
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// What Helm does to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    /// It is created.
    Create,
    /// It changes.
    Update,
    /// It is deleted, provided that no other object is refused.
    Delete,
    /// It leaves the release but stays in the cluster.
    Keep,
    /// It stays as it is.
    None,
}

impl Action {
    /// The name in JSON and in reports.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What will happen to one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectReview {
    /// As `Kind/name`.
    pub object: String,
    /// The same with its group and namespace.
    pub object_ref: ObjectRef,
    /// Its namespace, if its kind has one.
    pub namespace: Option<String>,
    /// The name of the template that writes it, or that wrote it.
    pub template: String,
    /// What Helm does, or tries to do.
    pub action: Action,
    /// How much that matters, from [`Review::summarise`].
    pub weight: Weight,
    /// The names of the reviewers who ticked it off as it now is, if ticks were given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen_by: Vec<String>,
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

impl ObjectReview {
    /// `Kind/name`, and then its namespace unless that is the release's.
    pub fn anchor(&self, release_namespace: &str) -> String {
        match self.namespace.as_deref().filter(|own| *own != release_namespace) {
            Some(namespace) => format!("{} in {namespace}", self.object),
            None => self.object.clone(),
        }
    }

    /// The fields of which the line diff does not tell the whole story.
    pub fn notable_fields(&self) -> impl Iterator<Item = &FieldChange> {
        let is_plain = |fate| matches!(fate, FieldFate::Added | FieldFate::Changed | FieldFate::Removed);
        let is_compared = self.has_live && self.action == Action::Update;
        self.fields.iter().filter(move |field| !field.folded && (is_compared || !is_plain(field.fate)))
    }

    fn is_crd(&self) -> bool {
        self.object_ref.kind == "CustomResourceDefinition"
    }

    fn reading_order(&self) -> (bool, bool, usize) {
        let lines = self.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.change != LineChange::Same);
        (!self.refused, self.is_crd(), lines.count())
    }

    fn weigh(&self) -> Weight {
        match self.action {
            _ if self.refused => Weight::Real,
            Action::Create | Action::Delete | Action::Keep => Weight::Real,
            Action::Update if self.is_crd() && self.notable_fields().next().is_none() => Weight::Folded,
            _ if self.fields.iter().any(|field| !field.folded && !field.unstable) => Weight::Real,
            _ if self.fields.iter().any(|field| field.unstable) => Weight::Unstable,
            Action::Update if !self.fields.is_empty() => Weight::Folded,
            Action::None if self.hunks.is_empty() => Weight::Unchanged,
            Action::Update | Action::None => Weight::Real,
        }
    }
}

/// What happens to a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FieldFate {
    /// The chart adds it.
    Added,
    /// The chart changes it.
    Changed,
    /// The chart removes it.
    Removed,
    /// The chart stops setting it, and the server's default takes over.
    Defaulted,
    /// The items of a list change places. The values are lists of the items' names.
    Reordered,
    /// The chart stops setting it, and yet it stays.
    Lingers,
    /// The chart sets it, and yet it is not applied.
    NotApplied,
    /// A change made outside Helm is just what the new chart asks for.
    AlreadyApplied,
    /// A change made outside Helm stays.
    KeptDrift,
    /// A change made outside Helm is undone or overwritten.
    RevertedDrift,
    /// Another manager owns it, so server-side apply is refused.
    Conflict,
    /// It was changed outside Helm, and only `managedFields` can tell whether that is a conflict.
    PossibleConflict,
}

impl FieldFate {
    /// The name in JSON and in reports.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One field's story. A Secret's `stringData` appears under `data`, in base64.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Whether the new chart has it in `crds/`, so that the user must apply it.
    pub skipped: bool,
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
    /// The same with its group and namespace.
    pub object_ref: ObjectRef,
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
