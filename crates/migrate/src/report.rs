//! What a migration gives.

use chartroom_model::{At, NamedFile, Problem};
use serde::Serialize;

/// The user's files for the new chart, and what became of each value.
#[derive(Clone, Debug, Serialize)]
pub struct Migration {
    /// In the order that they are written.
    pub values: Vec<MigratedValue>,
    /// All the files, in their order, changed or not.
    pub files: Vec<NamedFile>,
    /// Why the new chart still does not render with them.
    pub problem: Option<Problem>,
}

/// What became of one value. A list counts as one.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MigratedValue {
    /// Its old key.
    pub path: String,
    /// What became of it.
    pub outcome: Outcome,
    /// The keys that were written for it.
    pub to: Vec<String>,
    /// A sentence about it, with names between backticks. It quotes no value.
    pub message: String,
    /// Where it was written.
    pub at: Option<At>,
    /// Whether it leaves the user something to decide or to do.
    pub is_open: bool,
}

/// What can become of a value, from the least to the most worth knowing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The new chart reads it from the same key.
    Kept,
    /// The new chart renders the same without it, or it never had an effect.
    Unneeded,
    /// Other keys put it where it was.
    Moved,
    /// No key was found that does what it did.
    NoHome,
}

impl Outcome {
    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Unneeded => "not needed",
            Self::Moved => "moved",
            Self::NoHome => "no home",
        }
    }
}

/// How far a migration has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Progress {
    /// How many renders it has begun.
    pub renders: usize,
    /// How many values are decided.
    pub settled: usize,
    /// How many values there are.
    pub total: usize,
}

impl Migration {
    /// Whether nothing is left for the user to decide.
    pub fn is_complete(&self) -> bool {
        self.problem.is_none() && self.values.iter().all(|value| !value.is_open)
    }

    /// How many values had each outcome, in words.
    pub fn tally(&self) -> String {
        let words = [
            (Outcome::Moved, "moved"),
            (Outcome::Kept, "kept"),
            (Outcome::Unneeded, "not needed"),
            (Outcome::NoHome, "with no home"),
        ];
        let counts =
            words.map(|(outcome, words)| (self.values.iter().filter(|it| it.outcome == outcome).count(), words));
        let parts: Vec<_> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")).collect();
        match self.values.len() {
            0 => "No values to migrate".into(),
            1 => format!("1 value: {}", parts.join(", ")),
            count => format!("{count} values: {}", parts.join(", ")),
        }
    }
}
