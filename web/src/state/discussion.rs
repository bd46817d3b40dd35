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

/// Gives each comment whose text differs between `after` and `before` its text of `before` again.
pub fn undo(now: &mut Discussion, after: &Discussion, before: &Discussion) {
    if after.id != before.id {
        return now.clone_from(before);
    }
    // A deletion wins every merge, so a comment comes back as a new one, with a `+` on its id to keep its place.
    let first_id = |comment: &Comment| comment.id.trim_end_matches('+').to_owned();
    let latest = |all: &Discussion, id: &str| all.comments.iter().rfind(|it| first_id(it) == id).cloned();
    for id in after.comments.iter().map(first_id) {
        let [Some(current), Some(then), Some(wanted)] = [&*now, after, before].map(|all| latest(all, &id)) else {
            continue;
        };
        let action = match &*current.text {
            _ if then.text == wanted.text || current.text == wanted.text => continue,
            "" => TalkAction::Add(Comment { id: current.id + "+", ..wanted }),
            _ => TalkAction::Reword(current.id, wanted.text),
        };
        apply(now, action, String::new());
    }
}
