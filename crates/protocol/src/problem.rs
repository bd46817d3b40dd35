//! What went wrong, and where.

use serde::{Deserialize, Serialize};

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
}

/// A place in the user's input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The text.
    pub source: Source,
    /// Counted from 1.
    pub line: Option<u32>,
}

/// Why a request has no answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Problem {
    /// The cause.
    pub message: String,
    /// Where it happened, then what led there.
    pub at: Vec<Location>,
    /// What the lean worker lacks, when the full one could answer.
    pub needs: Option<String>,
}

impl Problem {
    /// A problem with no place.
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    /// Adds a place.
    pub fn at(mut self, source: Source, line: Option<u32>) -> Self {
        self.at.push(Location { source, line });
        self
    }
}
