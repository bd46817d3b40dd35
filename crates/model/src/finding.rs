//! Something that the user should know.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::IntoStaticStr;

use crate::{At, ObjectRef, words};

/// What a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingKind {
    /// The chart or the values did not load, or a template failed.
    RenderError,
    /// A template wrote something that Helm or the API server refuses.
    InvalidManifest,
    /// The Kubernetes version does not serve an object's API, or deprecates it.
    RemovedApi,
    /// A kind has no known schema, so its objects are taken to be valid.
    UncheckedKind,
    /// A file that declares releases, such as `skaffold.yaml`, or a page that embeds one, cannot be followed as it is written.
    ProjectFile,
    /// A value breaks the chart's schema.
    Schema,
    /// A user-supplied value has no effect.
    UnusedValue,
    /// YAML read something other than what was typed.
    RetypedValue,
    /// A key is written twice, and only the last counts.
    DuplicateKey,
    /// Helm 3 and Helm 4 compute a value differently.
    HelmVersion,
    /// A value that had an effect before the upgrade is lost or no longer read.
    DroppedValue,
    /// `--reuse-values` keeps an old default or hides a new one.
    StaleDefault,
    /// Another manager owns a field that the upgrade would change.
    Conflict,
    /// The upgrade would change a field that cannot change.
    ImmutableField,
    /// An object that is new in the chart exists, and is not the release's.
    Ownership,
    /// In a dry run, the API server refuses a write for another reason, such as a permission or a policy.
    Refused,
    /// Stored data will go, or be left behind.
    DataLoss,
    /// A Service is left with no pods, or a workload without something that it needs.
    Outage,
    /// A field differs on every render, directly or through a checksum.
    UnstableField,
    /// A workload's pods will be replaced.
    Restart,
    /// A change made outside Helm is undone.
    RevertedDrift,
    /// A change made outside Helm stays.
    KeptDrift,
    /// The chart changes something, and the cluster does not follow.
    NotApplied,
    /// An object leaves the chart and is deleted.
    DeletedObject,
    /// An object leaves the chart and stays in the cluster.
    KeptObject,
}

impl FindingKind {
    /// The name in JSON and in reports.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How much a finding matters, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Severity {
    /// Helm or the cluster will refuse.
    Error,
    /// It works, but probably not as meant.
    Warning,
    /// Worth knowing.
    Info,
}

impl Severity {
    /// The name in JSON and in reports.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Something that the user should know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// What it is about.
    pub kind: FindingKind,
    /// How much it matters.
    pub severity: Severity,
    /// What is the matter, with names and values between backticks.
    pub message: String,
    /// The value, as `--set` would name it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The object, as `Kind/name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The same object with its group and namespace, for programs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object_ref: Option<ObjectRef>,
    /// The other objects that the message names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<ObjectRef>,
    /// The known value that `path` is probably meant to be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// Where to look, most telling first.
    pub at: Vec<At>,
    /// The part of the message that it shares with findings that have the same cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The text around an error.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<Excerpt>,
    /// The change that mends it, if a render proves one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// The values that the message quotes. Masking uses them up.
    #[serde(skip)]
    pub quotes: Vec<Quote>,
    /// Whether it is known that neither adding nor removing quotes mends it, which saves the renders to try that.
    #[serde(skip)]
    pub is_beyond_quoting: bool,
}

/// A value that a message quotes, so that it can be masked even where it is too short to be searched for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    /// Where it is in the chart's values.
    pub keys: Vec<String>,
    /// The value.
    pub value: Value,
    /// How the message writes it.
    pub text: String,
}

/// A change to the user's own files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    /// What it does, as the label of a button.
    pub title: String,
    /// The edits. There are none where their text would show a secret.
    pub edits: Vec<TextEdit>,
    /// Whether it switches a feature on. That is the user's decision, so `--fix` leaves it.
    #[serde(default, rename = "switchesOn", skip_serializing_if = "std::ops::Not::not")]
    pub switches_on: bool,
}

/// New text for a range of bytes in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextEdit {
    /// The file's name.
    pub file: String,
    /// The file's digest, which tells whether the offsets still hold.
    pub sha256: String,
    /// The first byte that is replaced.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
    /// What takes their place.
    pub text: String,
}

impl Finding {
    /// Whether it only gives the fields behind a restart that a review's summary has named.
    pub fn is_usual_restart(&self) -> bool {
        self.kind == FindingKind::Restart && self.severity == Severity::Info
    }

    /// A finding with no place yet.
    pub fn new(kind: FindingKind, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            kind,
            severity,
            message: message.into(),
            path: None,
            object: None,
            object_ref: None,
            related: Vec::new(),
            suggestion: None,
            at: Vec::new(),
            cause: None,
            excerpts: Vec::new(),
            fix: None,
            quotes: Vec::new(),
            is_beyond_quoting: false,
        }
    }

    /// Names the object.
    pub fn of(self, object: &ObjectRef) -> Self {
        Self { object: Some(object.to_string()), object_ref: Some(object.clone()), ..self }
    }

    /// `findings` in their order, with those that share a kind and a cause gathered at the first of them.
    pub fn by_cause(findings: &[Self]) -> Vec<Vec<&Self>> {
        let mut groups = Vec::<Vec<&Self>>::new();
        let mut indexes = BTreeMap::new();
        for finding in findings {
            let shared =
                finding.cause.as_ref().map(|cause| *indexes.entry((finding.kind, cause)).or_insert(groups.len()));
            match shared.and_then(|index| groups.get_mut(index)) {
                Some(group) => group.push(finding),
                None => groups.push(vec![finding]),
            }
        }
        groups
    }

    /// Its first place in the files of a project as they are now.
    pub fn place_in_project(&self) -> Option<&At> {
        self.at.iter().find(|at| at.source == crate::SourceKind::Project && at.side == crate::Side::New)
    }

    /// Names the value.
    pub fn about(self, path: impl ToString) -> Self {
        Self { path: Some(path.to_string()), ..self }
    }

    /// Notes that the message has [`words::quote`] of `value`, which is at `keys` in the chart's values.
    pub fn quoting(mut self, keys: impl IntoIterator<Item = impl Into<String>>, value: Value) -> Self {
        self.quotes.push(Quote { keys: keys.into_iter().map(Into::into).collect(), text: words::brief(&value), value });
        self
    }

    /// Adds the places that it does not have yet.
    pub fn at(mut self, places: impl IntoIterator<Item = At>) -> Self {
        for place in places {
            if !self
                .at
                .iter()
                .any(|known| (known.side, &known.file, known.line) == (place.side, &place.file, place.line))
            {
                self.at.push(place);
            }
        }
        self
    }
}

/// A few lines of a text, one of them marked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    /// What the text is.
    pub title: String,
    /// The number of the first line.
    pub first_line: u32,
    /// The lines. Masking cuts the long ones.
    pub lines: Vec<String>,
    /// The number of the marked line.
    pub line: u32,
    /// The marked character within `lines`, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// How much of it may be secret. Masking uses this up.
    #[serde(skip)]
    pub privacy: Privacy,
}

/// What kind of text an excerpt is from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Privacy {
    /// One of the chart's files.
    #[default]
    Chart,
    /// What a template wrote.
    Output {
        /// The numbers of the lines that hold Secret data.
        secret_lines: Vec<u32>,
    },
    /// One of the user's files, whose secrets are known.
    Values,
    /// One of the user's files that does not parse, so that any value in it may be secret.
    Unreadable,
}
