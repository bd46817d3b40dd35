//! What a reviewer does to the comments and ticks.

use chartroom_model::{Anchor, Comment, Discussion, Tick};

#[derive(Clone, PartialEq)]
pub enum DiscussionAction {
    /// Does nothing but see to it that the review has an id.
    Begin,
    Add(Comment),
    /// By the comment's id. An empty text deletes it.
    Reword(String, String),
    Resolve(Anchor, bool),
    /// Gives a tick, or takes it back.
    Toggle(Tick),
    /// Leaves this review's comments behind.
    StartAfresh,
}

/// `fresh_id` becomes the review's if that has none, and a new wording's.
pub fn apply(discussion: &mut Discussion, action: DiscussionAction, fresh_id: String) {
    if discussion.id.is_empty() {
        discussion.id.clone_from(&fresh_id);
    }
    match action {
        DiscussionAction::Begin => {}
        DiscussionAction::Add(comment) => discussion.add(comment),
        DiscussionAction::Reword(id, text) if text.is_empty() => discussion.delete(&id),
        DiscussionAction::Reword(id, text) => discussion.reword(&id, text, &fresh_id),
        DiscussionAction::Resolve(on, resolved) => discussion.resolve(&on, resolved),
        DiscussionAction::Toggle(tick) => discussion.toggle(tick),
        DiscussionAction::StartAfresh => *discussion = Discussion::default(),
    }
}

/// Takes back the step that led from `before` to `after`.
pub fn undo(now: &mut Discussion, after: &Discussion, before: &Discussion) {
    if after.id == before.id {
        return now.revert(before, after);
    }
    // What was written since the step joins the review that comes back.
    let mut since = std::mem::replace(now, before.clone());
    since.comments.retain(|comment| after.comments.iter().all(|known| known.first_id() != comment.first_id()));
    now.comments.append(&mut since.comments);
    now.settle();
}
