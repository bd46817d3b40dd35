//! What can go wrong.

use std::fmt::Display;

use chartroom_model::{Finding, Problem};
use serde_json::Value;

/// The result of anything that the agent does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, in Helm's words where Helm has any.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Which sort.
    pub kind: ErrorKind,
    /// What happened.
    pub message: String,
    /// The state that the release is in, and how to go on from there.
    pub advice: Option<String>,
    /// The causes of a failed render.
    pub findings: Vec<Finding>,
    /// The `Status` that the API server answered with.
    pub(crate) status: Option<Box<Value>>,
}

/// The sorts of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The API server cannot be reached, or no longer.
    Connection,
    /// The API server answered with this HTTP status.
    Api(u16),
    /// The user asked to stop.
    Interrupted,
    /// There is no such release or revision.
    NoRelease,
    /// Another operation on the release is under way, or was cut short.
    Busy,
    /// Something that a plan relied on has changed. Nothing was done.
    Stale,
    /// A plan loses data, and that was not allowed. Nothing was done.
    DataLoss,
    /// Anything else.
    Other,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), advice: None, findings: Vec::new(), status: None }
    }

    pub(crate) fn other(message: impl Display) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    pub(crate) fn connection(message: impl Display) -> Self {
        Self::new(ErrorKind::Connection, message)
    }

    /// Puts `context` and a colon before the message.
    pub fn after(self, context: impl Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    pub(crate) fn advising(self, advice: impl Into<Option<String>>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    pub(crate) fn is_not_found(&self) -> bool {
        self.kind == ErrorKind::Api(404)
    }

    /// Whether the server gave this reason, such as `AlreadyExists`.
    pub(crate) fn has_reason(&self, reason: &str) -> bool {
        self.status.as_ref().is_some_and(|status| status["reason"] == reason)
    }

    /// Whether the server was away or unwell, so that nobody knows what became of the request.
    pub(crate) fn is_outage(&self) -> bool {
        matches!(self.kind, ErrorKind::Connection | ErrorKind::Api(429 | 500..))
    }

    /// Whether there is no point in going on to the next object.
    pub(crate) fn ends_everything(&self) -> bool {
        matches!(self.kind, ErrorKind::Connection | ErrorKind::Interrupted)
    }

    /// Success if there are no `errors`, else all of them as one, of the kind of the last.
    pub(crate) fn join(errors: Vec<Self>, separator: &str) -> Result<()> {
        let message = errors.iter().map(|error| &*error.message).collect::<Vec<_>>().join(separator);
        errors.into_iter().next_back().map_or(Ok(()), |last| Err(Self { message, ..last }))
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { findings: problem.findings, ..Self::other(problem.message) }
    }
}

/// [`Error::after`] for results.
pub(crate) trait Context<T> {
    fn context(self, context: impl Display) -> Result<T>;
}

impl<T> Context<T> for Result<T> {
    fn context(self, context: impl Display) -> Self {
        self.map_err(|error| error.after(context))
    }
}

pub(crate) fn absent_if_not_found<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.is_not_found() => Ok(None),
        answer => answer.map(Some),
    }
}
