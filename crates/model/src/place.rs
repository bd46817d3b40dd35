//! Places in what the user gave.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What kind of text a place is in. A chart and its user may each have a `values.yaml`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    /// One of the chart's files.
    Chart,
    /// One of the user's values files.
    Values,
    /// A `--set*` argument.
    Set,
}

/// A line of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct At {
    /// A path within the chart, a values file's name, or a flag such as `--set`.
    pub file: String,
    /// Counted from 1. For a flag it is the argument's position among the settings.
    pub line: u32,
    /// In characters, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// What `file` names.
    pub source: SourceKind,
}

impl fmt::Display for At {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            SourceKind::Set if self.line == 1 => f.write_str(&self.file),
            SourceKind::Set => write!(f, "{} (setting {})", self.file, self.line),
            _ => write!(f, "{}:{}", self.file, self.line),
        }
    }
}
