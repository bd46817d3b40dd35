//! Where a line of a manifest comes from.

use serde::{Deserialize, Serialize};

use crate::At;

/// The history of one rendered line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineExplanation {
    /// The template line that wrote it, then each `include` or `template` that led there.
    pub chain: Vec<At>,
    /// The values that its text was computed from, the user's first.
    pub values: Vec<ValueUse>,
    /// The tests that it was written under, innermost first.
    pub conditions: Vec<Condition>,
    /// The functions behind it that read randomness or the clock.
    pub unstable: Vec<String>,
}

/// A value that a template read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueUse {
    /// As `--set` would name it.
    pub path: String,
    /// Its keys, down to the first list.
    pub keys: Vec<String>,
    /// Where it was set. A key that the template asked for and did not find has no place.
    pub at: Option<At>,
}

/// An `if`, `with` or `range`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    /// Where it is.
    pub at: At,
    /// The values that it tested.
    pub values: Vec<ValueUse>,
    /// The APIs that it asked the cluster for.
    pub apis: Vec<String>,
}

/// How a value bears on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The line's text is computed from it.
    Text,
    /// It decides whether the line is written, or which text is chosen.
    Condition,
}
