//! The texts that the page can edit, and which of them a place is in.

use chartroom_model::{At, Side, SourceKind};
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
    /// A text about what is installed.
    Past(PastText),
}

/// A text of the installed side.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PastText {
    /// One of its values files, by its name.
    Values(String),
    /// The release Secrets.
    Release,
    /// What `helm get manifest` printed.
    Manifest,
    /// The live objects.
    Live,
}

impl PastText {
    /// What the page calls it.
    pub fn name(&self) -> String {
        match self {
            Self::Values(name) => format!("installed {name}"),
            Self::Release => "release Secret".into(),
            Self::Manifest => "stored manifest".into(),
            Self::Live => "live objects".into(),
        }
    }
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
        let source = match at.source {
            SourceKind::Chart => Source::Chart(at.file.clone()),
            SourceKind::Values if at.side == Side::Installed => Source::Past(PastText::Values(at.file.clone())),
            SourceKind::Values => Source::Values(at.file.clone()),
            SourceKind::Set => return Self { source: Source::Set, line: None },
            SourceKind::Release => Source::Past(PastText::Release),
            SourceKind::Manifest => Source::Past(PastText::Manifest),
            SourceKind::Live => Source::Past(PastText::Live),
            SourceKind::Project => Source::Values(at.file.clone()),
        };
        Self { source, line: Some(at.line) }
    }
}
