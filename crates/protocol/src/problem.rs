//! What went wrong, and where.

use chartroom_model::{At, Finding, SourceKind};
use serde::{Deserialize, Serialize};

use crate::PastText;

/// A text that the user can edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    /// A file of the chart, by its path.
    Chart(String),
    /// One of the user's values files, by its name.
    Values(String),
    /// The `--set` field.
    Set,
    /// A text about what is installed.
    Past(PastText),
}

/// A place in the user's input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The text.
    pub source: Source,
    /// Counted from 1.
    pub line: Option<u32>,
}

impl From<&At> for Location {
    fn from(at: &At) -> Self {
        match at.source {
            SourceKind::Chart => Self { source: Source::Chart(at.file.clone()), line: Some(at.line) },
            SourceKind::Values | SourceKind::Release | SourceKind::Manifest | SourceKind::Live => {
                let source = PastText::named(&at.file).map_or_else(|| Source::Values(at.file.clone()), Source::Past);
                Self { source, line: Some(at.line) }
            }
            SourceKind::Set => Self { source: Source::Set, line: None },
        }
    }
}

/// Why a request has no answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Problem {
    /// The cause.
    pub message: String,
    /// The errors behind it, if the fault is in the chart or the values.
    pub findings: Vec<Finding>,
    /// What Helm warned of before it stopped.
    pub warnings: Vec<String>,
    /// What the lean worker lacks, when the full one could answer.
    pub needs: Option<String>,
}

impl Problem {
    /// A problem with no place.
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }
}

impl From<Finding> for Problem {
    fn from(finding: Finding) -> Self {
        Self { message: finding.message.clone(), findings: vec![finding], ..Self::default() }
    }
}
