//! Places in a project's files, and findings about them.

use std::fmt::{self, Display};

use chartroom_model::{At, Finding, FindingKind, Severity, SourceKind};

/// A result whose error is a finding. Its first place is the fault's, and any others led there.
pub type Result<T> = std::result::Result<T, Box<Finding>>;

/// A key in a project's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its file and line. For a key that is missing, the line is that of the map around it.
    pub at: At,
    /// Such as `deploy.helm.releases[0].name`, or empty for a whole document.
    pub key: String,
}

impl Place {
    pub(crate) fn line(file: &str, line: u32) -> Self {
        Self { at: At::line(SourceKind::Project, file, line), key: String::new() }
    }

    pub(crate) fn error(&self, cause: impl Display) -> Box<Finding> {
        Box::new(self.finding(Severity::Error, cause))
    }

    pub(crate) fn finding(&self, severity: Severity, cause: impl Display) -> Finding {
        let message = if self.key.is_empty() { cause.to_string() } else { format!("{}: {cause}", self.key) };
        unplaced(severity, message).at([self.at.clone()])
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.key.is_empty() { write!(f, "{}", self.at) } else { write!(f, "{}: {}", self.at, self.key) }
    }
}

/// A finding that no single line causes.
pub(crate) fn unplaced(severity: Severity, message: String) -> Finding {
    Finding::new(FindingKind::ProjectFile, severity, message)
}

/// An error that no single line causes.
pub(crate) fn error(message: String) -> Box<Finding> {
    Box::new(unplaced(Severity::Error, message))
}
