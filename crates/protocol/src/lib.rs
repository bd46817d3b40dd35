//! The messages between the playground and its worker. The page links these and none of the core.
//!
//! To add a request: give [`Request`] a variant and [`Reply`] its answer, and handle it in the worker's `Session`.

mod assist;
mod files;
mod problem;
mod render;
mod served;

pub use assist::{FunctionDoc, ValueDoc, ValueKey};
pub use files::{Content, Edit, Files};
pub use problem::{Location, Problem, Source};
pub use render::{ChartName, Inputs, Object, Rendered, Settings, ValuesFile};
use serde::{Deserialize, Serialize};
pub use served::Served;

/// All that a session knows of the world. It holds still, so that only an edit changes the output.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surroundings {
    /// Secret, and never stored or shared.
    #[serde(with = "serde_bytes")]
    pub seed: [u8; 32],
    /// Seconds since 1970.
    pub now: i64,
    /// An IANA name.
    pub time_zone: String,
}

/// A question to a session.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// Changes the session's chart.
    Edit(Edit),
    /// The files of a chart archive, with packed subcharts unpacked. The session's chart stays as it is.
    Unpack(Content),
    /// The same for the files of a folder, less those that `.helmignore` names.
    Sift(Files),
    /// The session's chart as an archive.
    Pack,
    /// Renders the session's chart.
    Render(Inputs),
    /// The functions that templates can call.
    Functions,
    /// A computed value of the last render that got that far.
    Value {
        /// The file that asks, since a subchart's `.Values` is a part of its parent's.
        from: Source,
        /// The keys that lead to the value.
        path: Vec<String>,
    },
}

/// An answer. It travels without a tag, since whoever asked knows what to expect.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    /// To [`Request::Edit`].
    Done,
    /// To [`Request::Unpack`] and [`Request::Sift`].
    Files(Files),
    /// To [`Request::Pack`]: a file name and the archive.
    Archive(String, Content),
    /// To [`Request::Render`].
    Rendered(Rendered),
    /// To [`Request::Functions`].
    Functions(Vec<FunctionDoc>),
    /// To [`Request::Value`].
    Value(Option<ValueDoc>),
}
