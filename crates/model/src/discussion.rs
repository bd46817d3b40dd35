//! What reviewers have said. Drafts and shared reviews store this, so no field may change its name or meaning.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ObjectReview;

/// The comments and ticks of one review. Copies merge to the same result in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Discussion {
    /// The same in every copy of a review. Empty until there is something to tell it apart by.
    pub id: String,
    /// Deleted ones stay, without their text, so that an older copy cannot bring them back.
    pub comments: Vec<Comment>,
    /// Likewise those that were taken back.
    pub ticks: Vec<Tick>,
}

/// One comment. Those with the same anchor make a thread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comment {
    /// Unique, and in the order of writing.
    pub id: String,
    /// What it is about.
    pub on: Anchor,
    /// As its author typed it. Nothing vouches for it.
    pub author: String,
    /// Empty once it is deleted.
    pub text: String,
    /// Whether it is dealt with.
    #[serde(default)]
    pub resolved: bool,
    /// Counts its changes. In a merge the highest wins.
    #[serde(default)]
    pub edition: u32,
}

/// A value, an object, or a field of an object. None of it is a position, so it outlasts changes to the inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    /// As [`ObjectReview::anchor`] gives it. Empty for a value.
    pub object: String,
    /// The path of the value or the field. Empty for a whole object.
    pub path: String,
    /// The line's text, where the field has several lines.
    pub line: String,
    /// Whether that line is one that goes.
    pub removed: bool,
}

/// Says that an object was seen as it then was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tick {
    /// As [`ObjectReview::anchor`] gives it.
    pub object: String,
    /// The tick holds while the object has this fingerprint.
    pub fingerprint: String,
    /// Who saw it.
    pub author: String,
    /// Counts the times that it was given or taken back, so it is given while this is odd.
    pub edition: u32,
}

impl ObjectReview {
    /// `Kind/name`, and then its namespace unless that is the release's.
    pub fn anchor(&self, release_namespace: &str) -> String {
        match self.namespace.as_deref().filter(|own| *own != release_namespace) {
            Some(namespace) => format!("{} in {namespace}", self.object),
            None => self.object.clone(),
        }
    }
}

impl Discussion {
    /// Takes in another copy.
    pub fn merge(&mut self, other: &Self) {
        self.comments.extend_from_slice(&other.comments);
        // The sort is stable, so of two equal editions the wording here stays, even if the other lacks a secret.
        self.comments.sort_by(|a, b| a.id.cmp(&b.id).then(b.rank().cmp(&a.rank())));
        self.comments.dedup_by(|later, first| later.id == first.id);
        self.ticks.extend_from_slice(&other.ticks);
        self.ticks.sort_by(|a, b| a.key().cmp(&b.key()).then((b.edition, &b.author).cmp(&(a.edition, &a.author))));
        self.ticks.dedup_by(|later, first| later.key() == first.key());
    }

    /// The comments that are not deleted, by what they are about. Threads and comments are in the order of writing.
    pub fn threads(&self) -> Vec<Vec<&Comment>> {
        let mut places = std::collections::BTreeMap::new();
        let mut threads = Vec::<Vec<_>>::new();
        for comment in self.comments.iter().filter(|comment| !comment.text.is_empty()) {
            let place = *places.entry(&comment.on).or_insert(threads.len());
            threads.resize_with(places.len(), Vec::new);
            threads[place].push(comment);
        }
        threads
    }

    /// The tick for an object with this fingerprint, even if it was taken back.
    pub fn tick(&self, object: &str, fingerprint: &str) -> Option<&Tick> {
        self.ticks.iter().find(|tick| tick.key() == (object, fingerprint))
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&*self.object, &*self.path, &*self.line) {
            ("", only, _) | (only, "", _) => f.write_str(only),
            (object, path, "") => write!(f, "{object} {path}"),
            (object, path, line) => write!(f, "{object} {path}: {line}"),
        }
    }
}

impl Comment {
    fn rank(&self) -> (bool, u32, bool) {
        (self.text.is_empty(), self.edition, !self.resolved)
    }
}

impl Tick {
    /// Whether it was not taken back.
    pub fn is_given(&self) -> bool {
        self.edition % 2 == 1
    }

    fn key(&self) -> (&str, &str) {
        (&self.object, &self.fingerprint)
    }
}
