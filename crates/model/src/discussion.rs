//! What reviewers have said. Drafts store this, so a new field needs a default, and none may change its meaning.
//!
//! Copies merge to the same result in any order, and no wording is lost. A comment's text never changes: rewording
//! deletes it and adds another, so two people who reword at once get both wordings.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The id of a rewording is that of the first wording, this, and a fresh id.
const REWORDED: char = '.';

/// How a stand-in for a text begins. Version 1 of the formats has no other sign of one.
const STAND_IN: &str = "LeftOut0";

/// The comments and ticks of one review.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Discussion {
    /// The same in every copy of a review. Empty until there is something to tell it apart by.
    pub id: String,
    /// Deleted ones stay, without their text, so that an older copy cannot bring them back.
    pub comments: Vec<Comment>,
    /// Ticks that were taken back stay for the same reason.
    pub ticks: Vec<Tick>,
    /// Pairs of fingerprints of one object: with its secrets, and as it was shared without them. They are never
    /// shared, since a secret could be guessed from the first.
    pub aliases: Vec<(String, String)>,
}

/// One wording of a comment. Those with the same anchor make a thread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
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
    pub resolved: bool,
    /// How often version 1 of the formats changed its text or its state.
    pub edition: u32,
    /// Rises when it is resolved or reopened, and is odd while it is resolved.
    pub toggles: u32,
    /// Whether this copy has stand-ins for secrets, and so gives way to the real one.
    pub left_out: bool,
}

/// A value, an object, or a field of an object. None of it is a position, so it outlasts changes to the inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    /// As `ObjectReview::anchor` gives it. Empty for a value.
    pub object: String,
    /// The path of the value or the field. Empty for a whole object.
    pub path: String,
    /// The line's text, where the field has several lines.
    pub line: String,
    /// Whether that line is one that goes.
    pub removed: bool,
}

/// Says that a reviewer saw an object as it then was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tick {
    /// As `ObjectReview::anchor` gives it.
    pub object: String,
    /// The tick holds while the object has this fingerprint.
    pub fingerprint: String,
    /// The reviewer's name.
    pub author: String,
    /// Counts the times that it was given or taken back, so it is given while this is odd.
    pub edition: u32,
    /// Tells reviewers apart, named or not. A tick from version 1 of the formats has none, and is everyone's.
    pub reviewer: String,
}

impl Discussion {
    /// Takes in another copy.
    pub fn merge(&mut self, other: &Self) {
        self.comments.extend_from_slice(&other.comments);
        self.ticks.extend_from_slice(&other.ticks);
        for alias in &other.aliases {
            if let Err(index) = self.aliases.binary_search(alias) {
                self.aliases.insert(index, alias.clone());
            }
        }
        self.settle();
    }

    /// Puts the comments and ticks in order, and keeps one copy of each.
    pub fn settle(&mut self) {
        self.comments.sort_by(|a, b| a.key().cmp(&b.key()).then_with(|| b.rank().cmp(&a.rank())));
        for wordings in self.comments.chunk_by_mut(|a, b| a.first_id() == b.first_id()) {
            let toggles = wordings.iter().map(Comment::state).max().unwrap_or(0);
            for comment in wordings {
                comment.set_state(toggles);
                if comment.text.is_empty() {
                    comment.on.line.clear();
                }
            }
        }
        // Replies to a copy whose quoted line was left out belong to the thread on the real line.
        let mut lines = Vec::new();
        self.comments.dedup_by(|later, first| {
            if later.id == first.id && later.on != first.on && later.is_left_out() && !first.text.is_empty() {
                lines.push((later.on.clone(), first.on.line.clone()));
            }
            later.id == first.id
        });
        for (shared, real) in lines {
            let replies = self.comments.iter_mut().filter(|it| it.on == shared && !it.text.is_empty());
            replies.for_each(|reply| reply.on.line.clone_from(&real));
        }
        self.ticks.sort_by(|a, b| a.key().cmp(&b.key()).then((b.edition, &b.author).cmp(&(a.edition, &a.author))));
        self.ticks.dedup_by(|later, first| later.key() == first.key());
    }

    /// Adds a comment, whose id is fresh.
    pub fn add(&mut self, comment: Comment) {
        self.comments.push(comment);
        self.settle();
    }

    /// Deletes a comment in every copy that it is merged with.
    pub fn delete(&mut self, id: &str) {
        for comment in self.comments.iter_mut().filter(|comment| comment.id == id) {
            comment.text.clear();
            comment.left_out = false;
        }
        self.settle();
    }

    /// Gives a comment another text. Whoever has the real text of one that is left out here keeps that too.
    pub fn reword(&mut self, id: &str, text: String, fresh_id: &str) {
        let Some(old) = self.comments.iter_mut().find(|it| it.id == id && it.text != text) else { return };
        let id = format!("{}{REWORDED}{fresh_id}", old.first_id());
        let new = Comment { id, text, left_out: false, ..old.clone() };
        old.left_out = old.is_left_out();
        old.text.clear();
        self.add(new);
    }

    /// Resolves or reopens a thread.
    pub fn resolve(&mut self, on: &Anchor, resolved: bool) {
        for comment in self.comments.iter_mut().filter(|it| it.on == *on && it.resolved != resolved) {
            comment.set_state(comment.state().saturating_add(1));
        }
        self.settle();
    }

    /// Undoes the step that led from `before` to `after`, in a way that copies made since will follow.
    pub fn revert(&mut self, before: &Self, after: &Self) {
        let lacks = |discussion: &Self, comment: &Comment| discussion.written().all(|it| it.id != comment.id);
        for added in after.written().filter(|comment| lacks(before, comment)) {
            // An earlier undo may have brought the wording back under another id.
            let same = self.written().find(|it| it.first_id() == added.first_id() && it.text == added.text);
            same.map(|comment| comment.id.clone()).inspect(|id| self.delete(id));
        }
        // A deletion wins every merge, so what was deleted comes back as a new wording.
        for gone in before.written().filter(|comment| lacks(after, comment)) {
            let id = format!("{}{REWORDED}{}", gone.id, self.comments.len());
            self.comments.push(Comment { id, ..gone.clone() });
        }
        self.settle();
    }

    /// The comments that are not deleted.
    pub fn written(&self) -> impl Iterator<Item = &Comment> + Clone {
        self.comments.iter().filter(|comment| !comment.text.is_empty())
    }

    /// Those comments by what they are about. Threads and comments are in the order of writing.
    pub fn threads(&self) -> Vec<Vec<&Comment>> {
        let mut places = BTreeMap::new();
        let mut threads = Vec::<Vec<_>>::new();
        for comment in self.written() {
            let place = *places.entry(&comment.on).or_insert(threads.len());
            threads.resize_with(places.len(), Vec::new);
            threads[place].push(comment);
        }
        threads
    }

    /// Each reviewer's last word on an object with this fingerprint, even if that took the tick back.
    pub fn ticks_of(&self, object: &str, fingerprint: &str) -> Vec<&Tick> {
        let is_same = |other: &str| {
            let is_pair = |(real, shared): &(String, String)| {
                (real == fingerprint && shared == other) || (real == other && shared == fingerprint)
            };
            other == fingerprint || self.aliases.iter().any(is_pair)
        };
        let mut found: Vec<&Tick> = Vec::new();
        for tick in self.ticks.iter().filter(|tick| tick.object == object && is_same(&tick.fingerprint)) {
            match found.iter_mut().find(|known| known.reviewer == tick.reviewer) {
                Some(known) if known.edition < tick.edition => *known = tick,
                Some(_) => {}
                None => found.push(tick),
            }
        }
        found
    }

    /// Takes back the tick that the reviewer of `tick` has on that object, or else gives it.
    pub fn toggle(&mut self, tick: Tick) {
        let known = self.ticks_of(&tick.object, &tick.fingerprint);
        let own = known.iter().find(|it| it.reviewer == tick.reviewer).map_or(0, |it| it.edition);
        let given = known.into_iter().filter(|it| it.is_given() && it.is_by(&tick.reviewer));
        let mut news: Vec<_> = given.map(|it| Tick { edition: it.edition.saturating_add(1), ..it.clone() }).collect();
        if news.is_empty() {
            news.push(Tick { edition: own.saturating_add(1), ..tick });
        }
        self.ticks.append(&mut news);
        self.settle();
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
    /// The id of the comment's first wording, which all its wordings share.
    pub fn first_id(&self) -> &str {
        self.id.split(REWORDED).next().unwrap_or_default()
    }

    fn is_left_out(&self) -> bool {
        self.left_out || self.text.contains(STAND_IN) || self.on.line.contains(STAND_IN)
    }

    fn key(&self) -> (&str, &str) {
        (self.first_id(), &self.id)
    }

    /// Of two copies the higher stays. The texts only see to it that the order of merging does not matter.
    fn rank(&self) -> ((bool, bool, u32), [&str; 3]) {
        ((!self.is_left_out(), self.text.is_empty(), self.edition), [&self.text, &self.on.line, &self.author])
    }

    /// Version 1 has no `toggles`. There the higher edition wins, and of two equal ones the one that is open.
    fn state(&self) -> u32 {
        match (self.toggles, self.edition) {
            (0, 0) => self.resolved.into(),
            (0, edition) => edition.min(u32::MAX / 4) * 2 - u32::from(self.resolved),
            (toggles, _) => toggles,
        }
    }

    fn set_state(&mut self, toggles: u32) {
        self.toggles = toggles;
        self.resolved = toggles % 2 == 1;
    }
}

impl Tick {
    /// Whether it was not taken back.
    pub fn is_given(&self) -> bool {
        self.edition % 2 == 1
    }

    /// What to call its reviewer.
    pub fn name(&self) -> &str {
        if self.author.trim().is_empty() { "Anonymous" } else { &self.author }
    }

    /// Whether `reviewer` may take it back.
    pub fn is_by(&self, reviewer: &str) -> bool {
        self.reviewer == reviewer || self.reviewer.is_empty()
    }

    fn key(&self) -> [&str; 3] {
        [&self.object, &self.fingerprint, &self.reviewer]
    }
}
