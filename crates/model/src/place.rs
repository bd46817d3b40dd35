//! Places in what the user gave.

use std::fmt;
use std::ops::Range;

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
    /// Release Secrets.
    Release,
    /// What `helm get manifest` printed.
    Manifest,
    /// Live objects.
    Live,
    /// A file that declares releases, such as `skaffold.yaml`.
    Project,
}

/// Which side of an upgrade a text is on. Both sides often have a file of the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// The chart and values to render or to upgrade to.
    #[default]
    New,
    /// What is installed, and the live objects.
    Installed,
}

impl Side {
    fn is_new(&self) -> bool {
        *self == Self::New
    }
}

/// A place in a text.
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
    /// Whose text it is. JSON names only the installed side.
    #[serde(default, skip_serializing_if = "Side::is_new")]
    pub side: Side,
    /// The bytes of the text that are meant, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<Range<usize>>,
}

impl At {
    /// A whole line on the new side.
    pub fn line(source: SourceKind, file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line, column: None, source, side: Side::New, range: None }
    }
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
