//! Comments and ticks as they are stored. Version 1 has the same, without `toggles`, `leftOut` and `reviewer`.

use chartroom_model as model;
use serde::{Deserialize, Serialize};

use crate::stored::is_default;

/// It has no place for [`model::Discussion::aliases`], which must stay with the sender.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Discussion {
    id: String,
    pub comments: Vec<Comment>,
    pub ticks: Vec<Tick>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Comment {
    id: String,
    on: Anchor,
    author: String,
    text: String,
    #[serde(default)]
    resolved: bool,
    #[serde(default)]
    edition: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    toggles: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    left_out: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Anchor {
    object: String,
    path: String,
    line: String,
    removed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tick {
    object: String,
    fingerprint: String,
    author: String,
    edition: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    reviewer: String,
}

impl Discussion {
    pub fn new(discussion: &model::Discussion) -> Self {
        let comment = |comment: &model::Comment| {
            let model::Comment { id, on, author, text, resolved, edition, toggles, left_out } = comment.clone();
            let on = Anchor { object: on.object, path: on.path, line: on.line, removed: on.removed };
            Comment { id, on, author, text, resolved, edition, toggles, left_out }
        };
        let tick = |tick: &model::Tick| {
            let model::Tick { object, fingerprint, author, edition, reviewer } = tick.clone();
            Tick { object, fingerprint, author, edition, reviewer }
        };
        Self {
            id: discussion.id.clone(),
            comments: discussion.comments.iter().map(comment).collect(),
            ticks: discussion.ticks.iter().map(tick).collect(),
        }
    }

    /// The comments and ticks, in order and each once.
    pub fn open(&self) -> model::Discussion {
        let comment = |Comment { id, on, author, text, resolved, edition, toggles, left_out }| {
            let on = model::Anchor { object: on.object, path: on.path, line: on.line, removed: on.removed };
            model::Comment { id, on, author, text, resolved, edition, toggles, left_out }
        };
        let tick = |Tick { object, fingerprint, author, edition, reviewer }| model::Tick {
            object,
            fingerprint,
            author,
            edition,
            reviewer,
        };
        let mut discussion = model::Discussion {
            id: self.id.clone(),
            comments: self.comments.iter().cloned().map(comment).collect(),
            ticks: self.ticks.iter().cloned().map(tick).collect(),
            aliases: Vec::new(),
        };
        discussion.settle();
        discussion
    }
}
