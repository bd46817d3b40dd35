//! The messages between the playground and its worker. The page links these and none of the core.
//!
//! A [`Request`] is what it takes to show a chart, and both workers answer it. All else is a [`FullRequest`], whose code is
//! in the full worker alone, to keep the first download small.

mod assist;
mod cluster;
mod command;
mod explain;
mod fixes;
mod kept;
mod location;
mod releases;
mod render;
mod repository;
mod upgrade;

use std::sync::Arc;

pub use assist::{FunctionDoc, SchemaDoc, ValueDoc, ValueKey};
use chartroom_model::{
    Comparison, Content, Discussion, Download, Edit, FieldAnswer, FieldOnLine, FieldQuestion, Files, Finding,
    InstalledSpec, LineExplanation, ObjectName, Parcel, Received, RenderSpec, Review, Sending, Setting, Shared,
};
pub use cluster::{
    Applying, ClusterPlan, Confirmation, ObjectProgress, Opened, Opening, Planning, Releases, ServedChart,
    StoredRevision, Target,
};
pub use command::HelmCommand;
pub use explain::{Hover, LayerFate, Question, Row, Story, ValueEdit, ValueLayer};
pub use fixes::{AccountGroup, EditPreview, EditedFile, FixRequest, FixTask, OfferedFix};
pub use kept::Kept;
pub use location::{Location, PastText, Source};
pub use releases::{ReleasesRequest, ReleasesTask};
pub use render::{Object, Rendered};
pub use repository::{Listed, RemoteChart};
use serde::{Deserialize, Serialize};
pub use upgrade::{Aspect, Call, Function, History, Proposal, RevisionLine, RevisionValue};

/// A question to a worker. The lean worker leaves `I` unread.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request<I = FullRequest> {
    /// Changes the worker's chart.
    Edit(Edit),
    /// The files of a chart archive, with packed subcharts unpacked. The worker's chart stays as it is.
    Unpack(Content),
    /// The same for the files of a folder, less those that `.helmignore` names.
    Sift(Files),
    /// The worker's chart as an archive.
    Pack,
    /// Renders the worker's chart.
    Render(Box<RenderSpec>),
    /// The same, for one who still has the manifest of the last answer to this request.
    Rerender(Box<RenderSpec>),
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
    Full(I),
}

/// A question to the full worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FullRequest {
    /// Renders the worker's chart with a trace, which is slower, and keeps that for [`FullRequest::Ask`].
    Explain(Box<RenderSpec>),
    /// Asks where something comes from.
    Ask(Question),
    /// Changes a value in a text, and keeps the comments.
    EditValue(ValueEdit),
    /// A function of the npm package, answered with [`FullReply::Text`]. The page has no need to write one.
    #[serde(skip_serializing)]
    Call(Box<Call>),
    /// Splits the `set` attribute of an embedded example into flags. The page does that itself.
    #[serde(skip_serializing)]
    ReadSettings(String),
    /// Asks about a template of the worker's chart in this render. The page's scripts write it.
    #[serde(skip_serializing)]
    Inspect(Box<RenderSpec>, Box<chartroom_model::Inspection>),
    /// Finds a text in all the files of the worker's chart. Likewise.
    #[serde(skip_serializing)]
    Search(String),
    /// The field on a line of an object's text, counted from 0. A script of the page asks this.
    #[serde(skip_serializing)]
    FieldOnLine(Box<(RenderSpec, ObjectName, usize)>),
    /// Finds the values that give a field a value. A script of the page asks this.
    #[serde(skip_serializing)]
    How(Box<(RenderSpec, FieldQuestion)>),
    /// Changes what the worker takes to be installed.
    Recall(Arc<InstalledSpec>),
    /// Works out an upgrade from that to the worker's chart.
    Upgrade(Box<Proposal>, Aspect),
    /// Looks for fixes, or migrates the values. The page's scripts write this one.
    #[serde(skip_serializing)]
    Fixes(Box<FixRequest>),
    /// Changes the comments and ticks that reports include.
    Quote(Discussion),
    /// What the schemas of the last explained render say of a value. Only the editor asks.
    #[serde(skip_serializing)]
    Schema {
        /// The file that asks.
        from: Source,
        /// The keys that lead to the value.
        path: Vec<String>,
    },
    /// Markdown as harmless elements, in JSON. Only web/js/markdown.ts asks.
    #[serde(skip_serializing, rename_all = "camelCase")]
    Markdown {
        /// A README, or the comment on a value.
        text: String,
        /// Whether it is the latter, whose lines stay as they are.
        is_comment: bool,
    },
    /// Compares environments, whose files are among the spec's. The answer is JSON, as [`FullReply::Text`].
    Compare(Box<RenderSpec>, Vec<chartroom_model::Environment>),
    /// Makes a link and a file. The worker stays as it is.
    Send(Box<Sending>),
    /// Reads a link or a file, with the charts that it names. The message of an error follows its name.
    Receive(Content, Vec<Download>),
    /// Puts the secrets of the first review back into the second, which is a copy of it.
    Restore(Box<Shared>, Box<Shared>),
    /// Lists, opens or packs the releases of a repository. The page has no need to write one.
    #[serde(skip_serializing)]
    Releases(Box<ReleasesRequest>),
    /// The versions of a chart in an `index.yaml`, or with no name its charts.
    Index(Content, String),
    /// The version of a chart in an `index.yaml` that `--version` would choose, if any.
    ChooseVersion(Content, RemoteChart),
    /// Reads a pasted `helm install` or `helm upgrade` line.
    ReadCommand(String),
    /// The SHA-256 of a download, in hexadecimal, as [`FullReply::Text`].
    Digest(Content),
}

impl From<FullRequest> for Request {
    fn from(inquiry: FullRequest) -> Self {
        Self::Full(inquiry)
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
    /// To [`Request::Rerender`]. The manifest lacks the stretches that were kept.
    Rerendered(Rendered, Kept),
    /// To [`Request::Functions`].
    Functions(Vec<FunctionDoc>),
    /// To [`Request::Value`].
    Value(Option<ValueDoc>),
}

/// An answer of the full worker.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum FullReply {
    /// To any other [`Request`].
    Reply(Reply),
    /// To [`FullRequest::Explain`].
    Findings(Vec<Finding>),
    /// To [`FullRequest::Restore`].
    Shared(Box<Shared>),
    /// To [`Question::Rows`].
    Rows(Vec<Row>),
    /// To [`Question::Story`].
    Story(Story),
    /// To [`Question::Line`].
    Line(LineExplanation),
    /// To [`Question::Hover`].
    Hover(Hover),
    /// To [`FullRequest::EditValue`], and for a report.
    Text(String),
    /// To [`FullRequest::FieldOnLine`].
    FieldOnLine(Option<FieldOnLine>),
    /// To [`FullRequest::How`].
    How(FieldAnswer),
    /// For [`Aspect::Review`].
    Review(Box<Review>),
    /// For [`Aspect::Comparison`].
    Comparison(Comparison),
    /// For [`Aspect::History`].
    History(History),
    /// For [`Aspect::Fingerprints`].
    Fingerprints(Vec<(String, String)>),
    /// For [`FixTask::Offer`].
    Offers(Vec<OfferedFix>),
    /// For the other kinds of [`FixTask`].
    Preview(EditPreview),
    /// To [`FullRequest::Inspect`].
    Inspected(Box<chartroom_model::Inspected>),
    /// To [`FullRequest::Search`].
    Matches(chartroom_model::Matches),
    /// To [`FullRequest::Schema`].
    Schema(SchemaDoc),
    /// To [`FullRequest::Send`].
    Parcel(Parcel),
    /// To [`FullRequest::Receive`].
    Received(Box<Received>),
    /// To [`FullRequest::ReadSettings`].
    Settings(Vec<Setting>),
    /// To [`FullRequest::Index`] and [`FullRequest::ChooseVersion`].
    Listed(Vec<Listed>),
    /// To [`FullRequest::ReadCommand`].
    Command(Box<HelmCommand>),
}
