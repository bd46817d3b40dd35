//! What the agent tells while it works.

use std::fmt;

use serde::Serialize;

/// One step of an operation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// Something happened to an object.
    Object {
        /// As `Kind/name`.
        object: String,
        /// Its namespace, if its kind has one.
        namespace: Option<String>,
        /// What happened.
        progress: Progress,
        /// Why it failed or is not ready, or a hook's event. Often empty.
        detail: String,
    },
    /// Something that the user should know, and that stops nothing.
    Warning {
        /// The text.
        message: String,
    },
    /// What a hook's container wrote, if the hook asks for that to be shown.
    Log {
        /// The pod's name.
        pod: String,
        /// The container's name.
        container: String,
        /// Its output.
        text: String,
    },
}

/// What happened to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    /// It was created.
    Created,
    /// It was changed.
    Updated,
    /// It was already as the chart has it.
    Unchanged,
    /// It was deleted.
    Deleted,
    /// It left the release, and its resource policy keeps it.
    Kept,
    /// It is being waited for.
    Waiting,
    /// The wait for it is over.
    Ready,
    /// The API server refused it, or it did not become ready.
    Failed,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
