//! What went wrong, as data. `Display` gives Helm's wording.

use chartroom_template::Limit;
use chartroom_value::{Origin, SyntaxError, Value, go};

use crate::ValuePath;

/// What this crate's functions return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a chart did not load or render.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{preamble}{cause}")]
pub struct Error {
    /// What kind of thing failed.
    pub kind: ErrorKind,
    /// Where to look.
    pub place: Option<Box<Place>>,
    /// The reason alone.
    pub cause: String,
    /// What Helm says before the reason.
    preamble: String,
}

/// What kind of thing failed.
#[derive(Clone, Debug)]
pub enum ErrorKind {
    /// An archive cannot be read.
    Archive,
    /// The chart's layout or metadata is wrong, or it cannot be installed.
    Chart,
    /// `Chart.yaml` declares dependencies that are not in `charts/`.
    MissingDependencies,
    /// A values file or a `--set` argument is wrong.
    Values,
    /// The release's name or the Kubernetes version does not suit.
    Release,
    /// A size limit or a budget was passed.
    Limit,
    /// The values break a schema, or a schema is itself broken.
    Schema(Vec<Violation>),
    /// A template did not parse or run.
    Template(Box<chartroom_template::Error>),
    /// A template's output is not a Kubernetes document.
    Manifest {
        /// The template's name.
        template: String,
        /// The line of its rendered text, from 1.
        line: usize,
        /// The column, from 1, or 0 if it is not known.
        column: usize,
    },
}

/// A position in a chart's file, or in a values source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// A path among [`crate::Chart::files`], or the name of a user's source.
    pub file: String,
    /// From 1, or 0 for the file as a whole.
    pub line: usize,
    /// From 1, or 0 for the line as a whole.
    pub column: usize,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl ToString) -> Self {
        Self { kind, place: None, cause: cause.to_string(), preamble: String::new() }
    }

    pub(crate) fn syntax(kind: ErrorKind, file: &str, error: &SyntaxError) -> Self {
        // Go's words do not say which limit was passed.
        let cause = if error.limit.is_some() { error.message.clone() } else { error.to_string() };
        Self::new(kind, cause).at(file, error.line as usize, error.column as usize)
    }

    pub(crate) fn at(self, file: &str, line: usize, column: usize) -> Self {
        Self { place: Some(Box::new(Place { file: file.into(), line, column })), ..self }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        self.at(file, 0, 0)
    }

    /// Puts `words` in front, as Go wraps an error.
    pub(crate) fn after(mut self, words: impl AsRef<str>) -> Self {
        self.preamble.insert_str(0, words.as_ref());
        self
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::new(ErrorKind::Limit, limit)
    }
}

/// One way in which values break a schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// The value at fault, from the top chart's values.
    pub path: ValuePath,
    /// Where its key was written, or else the nearest key above it.
    pub origin: Origin,
    /// What is wrong, in Helm's words.
    pub message: String,
    /// The path of the schema among the chart's files.
    pub schema: String,
    /// Why each branch of an `anyOf` or the like failed.
    pub causes: Vec<Violation>,
}

/// Go's `%v`.
pub(crate) fn show(value: &Value) -> String {
    go::display(value).to_string()
}
