//! A review in one screen. It is worked out once, and every report and page draws it.

use serde::{Deserialize, Serialize};

use crate::finding::{Finding, FindingKind, Severity};
use crate::words::count;

const FOLDED: &str = "version labels or checksums";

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
    /// What the errors and warnings come to, in a few sentences. Empty if there are none.
    #[serde(default)]
    pub caution: String,
    /// What the upgrade can be decided from, in the order to read it.
    #[serde(default)]
    pub topics: Vec<Topic>,
    /// The positions of the review's objects, in the order to read them: refused ones, short diffs, long ones, CRDs.
    #[serde(default)]
    pub order: Vec<usize>,
}

/// One part of a review's first screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Topic {
    /// `versions`, `images`, `restarts`, `reaching-defaults`, `overridden-defaults`, `switched-off-defaults` or
    /// `changelog`.
    pub kind: String,
    /// Its heading.
    pub title: String,
    /// How many of the facts the first screen has room for.
    pub shown: usize,
    /// The weightiest first.
    pub facts: Vec<Fact>,
}

/// One line of a [`Topic`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    /// The chart, image or value that changes. With neither `old` nor `new`, it is a few words that introduce the note.
    pub name: String,
    /// What it was, on one short line.
    pub old: Option<String>,
    /// What it will be.
    pub new: Option<String>,
    /// What else there is to say, with names and values between backticks.
    pub note: String,
    /// The objects that it is about, as `Kind/name`.
    pub objects: Vec<String>,
}

impl Fact {
    /// Something that comes, goes or changes.
    pub fn change(name: impl Into<String>, old: Option<String>, new: Option<String>) -> Self {
        Self { name: name.into(), old, new, ..Self::default() }
    }

    /// A note, after a few words.
    pub fn words(name: &str, note: String) -> Self {
        Self { name: name.into(), note, ..Self::default() }
    }

    /// The same with this note.
    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Whether it has an old or a new value.
    pub fn is_change(&self) -> bool {
        self.old.is_some() || self.new.is_some()
    }
}

/// What `findings` come to, the gravest first.
pub(crate) fn caution(findings: &[Finding]) -> String {
    let number = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let of_kind = |kind| findings.iter().filter(|it| it.kind == kind && it.severity != Severity::Info).count();
    let dropped = of_kind(FindingKind::DroppedValue);
    let tallies = [Severity::Error, Severity::Warning].into_iter().filter(|&severity| number(severity) > 0);
    let tallies: Vec<_> = tallies.map(|severity| count(number(severity), severity.name())).collect();
    let sentences = [
        (of_kind(FindingKind::DataLoss) > 0).then(|| "It may lose data.".into()),
        (of_kind(FindingKind::Outage) > 0).then(|| "It may cause an outage.".into()),
        (dropped > 0)
            .then(|| format!("{} {} working.", count(dropped, "value"), if dropped == 1 { "stops" } else { "stop" })),
        (number(Severity::Error) + number(Severity::Warning) > dropped)
            .then(|| format!("{} in all.", tallies.join(" and "))),
    ];
    match sentences.into_iter().flatten().collect::<Vec<String>>()[..] {
        [ref only] => only.replace(" in all", ""),
        ref all => all.join(" "),
    }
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
            (true, written) if written == self.folded => {
                format!("This {noun} changes only {FOLDED}, in {}", count(written, "object"))
            }
            (true, written) if self.folded > 0 => {
                let real = count(written - self.folded, "object");
                format!("This {noun} changes {real}, and only {FOLDED} in {} more", self.folded)
            }
            (true, written) => format!("This {noun} changes {}", count(written, "object")),
        }
    }

    pub(crate) fn sentences(&self, changed: bool, fails: bool) -> String {
        let verbs = [
            (self.create, "to create"),
            (self.update.saturating_sub(self.folded), "to update"),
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
            (true, []) if self.folded > 0 => {}
            (true, []) => sentences.push("The chart or its values change, but no object does.".into()),
            (true, _) => sentences.push(format!("Objects: {}.", tallies.join(", "))),
        }
        if self.folded > 0 {
            let others =
                if tallies.is_empty() { count(self.folded, "object") } else { format!("{} more", self.folded) };
            sentences.push(format!("In {others}, only {FOLDED} differ."));
        }
        if self.unstable > 0 {
            sentences.push(format!("Unstable fields alone would rewrite {}.", count(self.unstable, "object")));
        }
        sentences.join(" ")
    }
}
