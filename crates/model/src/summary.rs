//! A review in a sentence and a few numbers. It is worked out once, and every report and page draws it.

use serde::{Deserialize, Serialize};

use crate::finding::Severity;
use crate::words::count;

/// How much the change to an object matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weight {
    /// It is worth a reader's time.
    Real,
    /// It would be there on any upgrade.
    Unstable,
    /// A fold or the summary of a CRD stands for it.
    Folded,
    /// There is none.
    #[default]
    Unchanged,
}

/// The answer of a review.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// What is reviewed.
    pub title: String,
    /// The answer in a few words.
    pub headline: String,
    /// The answer with its numbers, in a few sentences.
    pub verdict: String,
    /// That of the worst finding.
    pub severity: Option<Severity>,
    /// The numbers.
    pub counts: Counts,
}

/// How many objects an upgrade does what to. Each object is in one of the first seven.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    /// Those that are created.
    pub create: usize,
    /// Those that change in more than unstable fields.
    pub update: usize,
    /// Those that are deleted.
    pub delete: usize,
    /// Those that leave the release and stay in the cluster.
    pub keep: usize,
    /// Those that change only in fields that differ on every upgrade.
    pub unstable: usize,
    /// Those that Helm or the API server refuses to write.
    pub refused: usize,
    /// Those that are not written.
    pub unchanged: usize,
    /// Of those that change, the ones in which only version labels or checksums do.
    pub folded: usize,
    /// The workloads whose pods are replaced.
    pub restarts: usize,
    /// The values that stop working.
    pub dropped_values: usize,
}

impl Counts {
    fn written(&self) -> usize {
        self.create + self.update + self.delete + self.keep + self.unstable + self.refused
    }

    /// `noun` is `install` or `upgrade`.
    pub(crate) fn headline(&self, noun: &str, changed: bool, fails: bool) -> String {
        match (changed, self.written()) {
            _ if fails => format!("This {noun} will fail"),
            (false, 0) => "Nothing changes".into(),
            (false, written) => format!("You changed nothing, and yet {} will be rewritten", count(written, "object")),
            (true, 0) => "The chart or the values change, but no object does".into(),
            (true, written) => format!("This {noun} changes {}", count(written, "object")),
        }
    }

    pub(crate) fn sentences(&self, changed: bool, fails: bool) -> String {
        let verbs = [
            (self.create, "to create"),
            (self.update, "to update"),
            (self.delete, "to delete"),
            (self.keep, "to leave behind"),
            (self.refused, "refused"),
        ];
        let tallies: Vec<_> =
            verbs.iter().filter(|it| it.0 > 0).map(|(number, verb)| format!("{number} {verb}")).collect();
        let mut sentences = Vec::from_iter(fails.then(|| "It will fail.".to_owned()));
        match (changed, &tallies[..]) {
            (_, []) if fails => {}
            (false, _) => sentences.push("No changes.".into()),
            (true, []) => sentences.push("The chart or its values change, but no object does.".into()),
            (true, _) => sentences.push(format!("Objects: {}.", tallies.join(", "))),
        }
        if self.folded > 0 {
            sentences.push(format!("In {}, only version labels or checksums differ.", self.folded));
        }
        if self.unstable > 0 {
            sentences.push(format!("Unstable fields alone would rewrite {}.", count(self.unstable, "object")));
        }
        sentences.join(" ")
    }
}
