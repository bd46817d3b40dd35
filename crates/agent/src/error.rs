//! What can go wrong.

use std::fmt::Display;

use chartroom_model::{Finding, Problem};
use kube::client::AuthError;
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

/// An error with its causes, each once: the HTTP libraries repeat some and hide others.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = || std::iter::successors(error.source(), |cause| cause.source());
    let add = |all: String, cause: String| if all.contains(&cause) { all } else { format!("{all}: {cause}") };
    let of_plugin = causes().find_map(|cause| plugin_failure(cause.downcast_ref()?));
    of_plugin.unwrap_or_else(|| causes().map(ToString::to_string).fold(error.to_string(), add))
}

/// The library's own words quote a credential plugin's output, which may hold the credentials.
fn plugin_failure(error: &AuthError) -> Option<String> {
    Some(match error {
        AuthError::AuthExecRun { cmd, out } => {
            let said = String::from_utf8_lossy(&out.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
            format!("the credential plugin {cmd} failed ({}): {said}", out.status).trim_end_matches([':', ' ']).into()
        }
        AuthError::AuthExecParse(_) => "the credential plugin did not print an ExecCredential".into(),
        _ => return None,
    })
}
