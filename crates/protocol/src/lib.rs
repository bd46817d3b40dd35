//! The messages between the playground and its worker. The page links these and none of the core.
//!
//! A [`Request`] is what it takes to show a chart, and both workers answer it. All else is an [`Inquiry`], whose code is
//! in the full worker alone, to keep the first download small.

mod assist;
mod call;
mod cluster;
mod explain;
mod files;
mod kept;
mod problem;
mod render;
mod repository;
mod served;
mod share;
mod upgrade;

use std::rc::Rc;

pub use assist::{FunctionDoc, ValueDoc, ValueKey};
pub use call::{Call, Job};
pub use chartroom_model::RenderEnv as Surroundings;
use chartroom_model::{Comment, Comparison, Finding, LineExplanation, Review};
pub use cluster::{
    Applying, ClusterPlan, Confirmation, ObjectProgress, Opened, Opening, Planning, Releases, StoredRevision, Target,
};
pub use explain::{Fate, Hover, Question, Row, Say, Story, ValueEdit};
pub use files::{Content, Edit, Files};
pub use kept::Kept;
pub use problem::{Location, Problem, Source};
pub use render::{ChartName, Inputs, Object, Rendered, Settings, TypedLimits, ValuesFile};
pub use repository::{Listed, RemoteChart};
use serde::{Deserialize, Serialize};
pub use served::Served;
pub use share::{Download, Parcel, Received, Sending, Shared, Suspect};
pub use upgrade::{
    Aspect, History, Installed, MergeChoice, Past, PastText, Proposal, RevisionLine, RevisionValue, Step, UpgradeFlags,
};

/// A question to a session. The lean worker leaves `I` unread.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request<I = Inquiry> {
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
    /// The same, for one who still has the manifest of the last answer to this request.
    Rerender(Inputs),
    /// The functions that templates can call.
    Functions,
    /// A computed value of the last render that got that far.
    Value {
        /// The file that asks, since a subchart's `.Values` is a part of its parent's.
        from: Source,
        /// The keys that lead to the value.
        path: Vec<String>,
    },
    /// Anything else.
    Inquire(I),
}

/// A question to the full worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Inquiry {
    /// Renders the session's chart with a trace, which is slower, and keeps that for [`Inquiry::Ask`].
    Explain(Inputs),
    /// Asks where something comes from.
    Ask(Question),
    /// Changes a value in a text, and keeps the comments.
    EditValue(ValueEdit),
    /// A function of the npm package, answered with [`Insight::Text`]. The page has no need to write one.
    #[serde(skip_serializing)]
    Call(Box<Call>),
    /// Changes what the session takes to be installed.
    Recall(Rc<Past>),
    /// Works out an upgrade from that to the session's chart.
    Upgrade(Proposal, Aspect),
    /// Changes the comments that reports include.
    Quote(Vec<Comment>),
    /// Makes a link and a file. The session stays as it is.
    Send(Box<Sending>),
    /// Reads a link or a file, with the charts that it names. The message of an error follows its name.
    Receive(Content, Vec<Download>),
    /// The versions of a chart in an `index.yaml`, or with no name its charts.
    Index(Content, String),
}

impl From<Inquiry> for Request {
    fn from(inquiry: Inquiry) -> Self {
        Self::Inquire(inquiry)
    }
}

/// An answer. It travels without a tag, since whoever asked knows what to expect.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    /// To [`Request::Edit`], and to a [`Question`] that has no answer.
    Done,
    /// To [`Request::Unpack`] and [`Request::Sift`].
    Files(Files),
    /// To [`Request::Pack`]: a file name and the archive.
    Archive(String, Content),
    /// To [`Request::Render`].
    Rendered(Rendered),
    /// To [`Request::Rerender`]. The manifest lacks the ends that were kept.
    Rerendered(Rendered, Kept),
    /// To [`Request::Functions`].
    Functions(Vec<FunctionDoc>),
    /// To [`Request::Value`].
    Value(Option<ValueDoc>),
}

/// An answer of the full worker.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Insight {
    /// To any other [`Request`].
    Reply(Reply),
    /// To [`Inquiry::Explain`].
    Findings(Vec<Finding>),
    /// To [`Question::Rows`].
    Rows(Vec<Row>),
    /// To [`Question::Story`].
    Story(Story),
    /// To [`Question::Line`].
    Line(LineExplanation),
    /// To [`Question::Hover`].
    Hover(Hover),
    /// To [`Inquiry::EditValue`], and for a report.
    Text(String),
    /// For [`Aspect::Review`].
    Review(Box<Review>),
    /// For [`Aspect::Comparison`].
    Comparison(Comparison),
    /// For [`Aspect::History`].
    History(History),
    /// For [`Aspect::Fingerprints`].
    Fingerprints(Vec<(String, String)>),
    /// To [`Inquiry::Send`].
    Parcel(Parcel),
    /// To [`Inquiry::Receive`].
    Received(Box<Received>),
    /// To [`Inquiry::Index`].
    Listed(Vec<Listed>),
}
