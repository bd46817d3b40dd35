//! Something that the user should know.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{At, ObjectRef};

macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $type {
            $($(#[$variant_doc])* #[serde(rename = $name)] $variant,)*
        }

        impl $type {
            /// The name in JSON and in reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}
pub(crate) use named;

named! {
    /// What a finding is about.
    FindingKind {
        /// The chart or the values did not load, or a template failed.
        RenderError = "render-error",
        /// A template wrote something that is not a Kubernetes document.
        InvalidManifest = "invalid-manifest",
        /// A file that declares releases, such as `skaffold.yaml`, cannot be followed as it is written.
        ProjectFile = "project-file",
        /// A value breaks the chart's schema.
        Schema = "schema",
        /// A user-supplied value has no effect.
        UnusedValue = "unused-value",
        /// YAML read something other than what was typed.
        RetypedValue = "retyped-value",
        /// A key is written twice, and only the last counts.
        DuplicateKey = "duplicate-key",
        /// Helm 3 and Helm 4 compute a value differently.
        HelmVersion = "helm-version",
        /// A value that had an effect before the upgrade is lost or no longer read.
        DroppedValue = "dropped-value",
        /// `--reuse-values` keeps an old default or hides a new one.
        StaleDefault = "stale-default",
        /// Another manager owns a field that the upgrade would change.
        Conflict = "conflict",
        /// The upgrade would change a field that cannot change.
        ImmutableField = "immutable-field",
        /// An object that is new in the chart exists, and is not the release's.
        Ownership = "ownership",
        /// In a dry run, the API server refuses a write for another reason, such as a permission or a policy.
        Refused = "refused",
        /// Secret or ConfigMap data, or a claim, will go.
        DataLoss = "data-loss",
        /// A field differs on every render, directly or through a checksum.
        UnstableField = "unstable-field",
        /// A workload's pods will be replaced.
        Restart = "restart",
        /// A change made outside Helm is undone.
        RevertedDrift = "reverted-drift",
        /// A change made outside Helm stays.
        KeptDrift = "kept-drift",
        /// The chart changes something, and the cluster does not follow.
        NotApplied = "not-applied",
        /// An object leaves the chart and is deleted.
        DeletedObject = "deleted-object",
        /// An object leaves the chart and stays in the cluster.
        KeptObject = "kept-object",
    }
}

named! {
    /// How much a finding matters, worst first.
    Severity {
        /// Helm or the cluster will refuse.
        Error = "error",
        /// It works, but probably not as meant.
        Warning = "warning",
        /// Worth knowing.
        Info = "info",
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
}

/// A change to the user's own files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    /// What it does, as the label of a button.
    pub title: String,
    /// The edits. There are none where their text would show a secret.
    pub edits: Vec<TextEdit>,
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
    /// A finding with no place yet.
    pub fn new(kind: FindingKind, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            kind,
            severity,
            message: message.into(),
            path: None,
            object: None,
            object_ref: None,
            at: Vec::new(),
            cause: None,
            excerpts: Vec::new(),
            fix: None,
        }
    }

    /// Names the object.
    pub fn of(self, object: &ObjectRef) -> Self {
        Self { object: Some(object.to_string()), object_ref: Some(object.clone()), ..self }
    }

    /// `findings` in their order, with those that share a kind and a cause gathered at the first of them.
    pub fn by_cause(findings: &[Self]) -> Vec<Vec<&Self>> {
        let (mut groups, mut indexes) = (Vec::<Vec<&Self>>::new(), BTreeMap::new());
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

    /// Names the value.
    pub fn about(self, path: impl ToString) -> Self {
        Self { path: Some(path.to_string()), ..self }
    }

    /// Adds the places that it does not have yet.
    pub fn at(mut self, places: impl IntoIterator<Item = At>) -> Self {
        for place in places {
            if !self.at.iter().any(|known| (&known.file, known.line) == (&place.file, place.line)) {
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
    /// The lines. Long ones are cut.
    pub lines: Vec<String>,
    /// The number of the marked line.
    pub line: u32,
    /// The marked character within `lines`, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}
