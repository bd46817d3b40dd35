//! What a reviewer does to the comments and ticks.

use chartroom_model::{Anchor, Comment, Discussion, Tick};

#[derive(Clone, PartialEq)]
pub enum TalkAction {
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

/// `fresh_id` becomes the review's if that has none.
pub fn apply(discussion: &mut Discussion, action: TalkAction, fresh_id: String) {
    if discussion.id.is_empty() {
        discussion.id = fresh_id;
    }
    let mut news = Discussion::default();
    let next = |comment: &Comment| Comment { edition: comment.edition.saturating_add(1), ..comment.clone() };
    let comments = discussion.comments.iter();
    match action {
        TalkAction::Begin => {}
        TalkAction::Add(comment) => news.comments.push(comment),
        TalkAction::Reword(id, text) => {
            news.comments
                .extend(comments.filter(|it| it.id == id).map(|it| Comment { text: text.clone(), ..next(it) }));
        }
        TalkAction::Resolve(on, resolved) => {
            news.comments.extend(comments.filter(|it| it.on == on).map(|it| Comment { resolved, ..next(it) }));
        }
        TalkAction::Toggle(tick) => {
            let earlier = discussion.tick(&tick.object, &tick.fingerprint).map_or(0, |tick| tick.edition);
            news.ticks.push(Tick { edition: earlier.saturating_add(1), ..tick });
        }
        TalkAction::StartAfresh => *discussion = Discussion::default(),
    }
    discussion.merge(&news);
}
