//! Questions about one template file of a render, and their answers, ready to show.
//!
//! An offset counts as a browser's editor does: in UTF-16 units, with a CRLF as one and without a byte order mark.

use serde::{Deserialize, Serialize};

/// A question about one of a chart's files.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    /// Its path in the chart.
    pub file: String,
    /// What is asked.
    pub topic: InspectionTopic,
    /// The first run to give the value of, counted from 0.
    #[serde(default)]
    pub first_run: u32,
    /// Whether values are left unmasked.
    #[serde(default)]
    pub show_secrets: bool,
}

/// What an [`Inspection`] asks.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum InspectionTopic {
    /// What never ran, and what is misspelt.
    File,
    /// What is at this offset.
    Part(u32),
    /// The value of this pipeline in the scope of this offset. With no pipeline, only the scope.
    Expression(u32, String),
}

/// The answer to an [`Inspection`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Inspected {
    /// For [`InspectionTopic::File`].
    File(FileMarks),
    /// For [`InspectionTopic::Part`]. Plain text has no answer.
    Part(Option<PartValue>),
    /// For [`InspectionTopic::Expression`].
    Expression(Evaluation),
}

/// A line of one of the chart's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FileLine {
    /// Its path in the chart.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// What the line says, cut to a width for lists.
    pub text: String,
}

/// A sentence, with code between backticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Remark {
    /// The sentence.
    pub text: String,
    /// Where to look.
    pub at: Option<FileLine>,
}

/// What an editor marks in a template.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FileMarks {
    /// What holds for the whole file, such as that its subchart is switched off.
    pub remark: Option<Remark>,
    /// In the order of the text.
    pub unreached: Vec<UnreachedText>,
    /// Likewise.
    pub misspelt: Vec<MisspeltKey>,
}

/// A stretch of a template that never ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct UnreachedText {
    /// Its first offset.
    pub from: u32,
    /// The offset after it.
    pub to: u32,
    /// What kept it out.
    pub reason: Remark,
    /// The same in a few words, for the end of the line where it starts.
    pub hint: String,
}

/// A key that a template reads, that nothing declares, and that is nearly a declared one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MisspeltKey {
    /// Its first offset.
    pub from: u32,
    /// The offset after it.
    pub to: u32,
    /// A sentence that says so.
    pub message: String,
    /// The key that is probably meant.
    pub meant: String,
}

/// A part of an action: something that has a value, or the name of a template.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PartValue {
    /// Its first offset.
    pub from: u32,
    /// The offset after it.
    pub to: u32,
    /// Its text, on one short line.
    pub label: String,
    /// Its values.
    pub runs: Option<Runs>,
    /// The template that it names.
    pub template: Option<NamedTemplate>,
}

/// What an expression gives at one place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Evaluation {
    /// The line whose scope it has.
    pub line: u32,
    /// The variables there.
    pub variables: Vec<String>,
    /// Why it cannot be read.
    pub error: Option<String>,
    /// Its values.
    pub runs: Option<Runs>,
}

/// The values of an expression, for some of the times that it ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Runs {
    /// How often it ran in all.
    pub total: u32,
    /// Runs that follow each other with the same value are one item.
    pub values: Vec<RunValue>,
    /// Whether a secret is hidden in any.
    pub is_masked: bool,
    /// Why there are none.
    pub remark: Option<Remark>,
}

/// The value of one or more runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunValue {
    /// The first of them, counted from 1.
    pub first: u32,
    /// The last.
    pub last: u32,
    /// The lines that led there, in the files that were being rendered.
    pub callers: Vec<FileLine>,
    /// Go's name for the value's type. A failure has none.
    pub go_type: Option<&'static str>,
    /// The value much as YAML, cut if it is large, or else the failure.
    pub text: String,
}

/// Where a named template is defined and used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct NamedTemplate {
    /// The one that counts is first, if the render tells.
    pub definitions: Vec<FileLine>,
    /// In the order of the files.
    pub uses: Vec<FileLine>,
}

/// The lines of a chart that have some text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Matches {
    /// The first of them. Templates come before other files.
    pub lines: Vec<FileLine>,
    /// How many there are in all.
    pub total: u32,
}
