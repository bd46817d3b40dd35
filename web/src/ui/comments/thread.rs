//! The comments on one thing.

use chartroom_model::{Anchor, Comment};
use yew::prelude::*;

use super::form::Form;
use crate::bridge;
use crate::effects::share::talk;
use crate::state::TalkAction;
use crate::store::use_store;
use crate::ui::controls::count;

#[derive(Properties, PartialEq)]
pub struct ThreadProps {
    pub on: Anchor,
    /// Whether to say what it is about.
    #[prop_or_default]
    pub titled: bool,
    /// Whether the form for a new comment is open, until `on_done`.
    #[prop_or_default]
    pub writing: bool,
    #[prop_or_default]
    pub on_done: Callback<Anchor>,
}

#[derive(Clone, PartialEq)]
enum Doing {
    Nothing,
    /// Reading what is resolved.
    Looking,
    Replying,
    Editing(String),
}

#[component]
pub fn Thread(ThreadProps { on, titled, writing, on_done }: &ThreadProps) -> Html {
    let store = use_store();
    let doing = use_state_eq(|| Doing::Nothing);
    let comments: Vec<_> =
        store.work.discussion.comments.iter().filter(|it| it.on == *on && !it.text.is_empty()).collect();
    if comments.is_empty() && !writing {
        return Html::default();
    }
    let link = |label: &str, next: Doing, action: Option<TalkAction>| {
        let doing = doing.setter();
        let onclick = store.starts(move |store, _| {
            action.iter().for_each(|action| talk(store, action.clone()));
            doing.set(next.clone());
        });
        html!(<button class="link" {onclick}>{label}</button>)
    };
    let form = |earlier: Option<&Comment>| {
        let (doing, on, on_done, id) = (doing.setter(), on.clone(), on_done.clone(), earlier.map(|it| it.id.clone()));
        let on_end = store.starts(move |store, written: Option<(String, String)>| {
            if let Some((author, text)) = written {
                let new = Comment {
                    id: bridge::fresh_id(),
                    on: on.clone(),
                    author,
                    text: text.clone(),
                    ..Comment::default()
                };
                talk(store, id.clone().map_or(TalkAction::Add(new), |id| TalkAction::Reword(id, text)));
            }
            doing.set(Doing::Nothing);
            on_done.emit(on.clone());
        });
        html!(<Form text={earlier.map(|it| it.text.clone()).unwrap_or_default()} {on_end} />)
    };
    let comment = |comment: &&Comment| {
        let editing = Doing::Editing(comment.id.clone());
        html! {
            <div key={comment.id.clone()} class="remark">
                <b>{if comment.author.is_empty() { "Anonymous" } else { &comment.author }}</b>
                if *doing == editing {
                    {form(Some(comment))}
                } else {
                    {link("Edit", editing.clone(), None)}
                    {link("Delete", Doing::Nothing, Some(TalkAction::Reword(comment.id.clone(), String::new())))}
                    <p>{&comment.text}</p>
                }
            </div>
        }
    };
    let is_writing = *writing || *doing == Doing::Replying;
    let is_resolved = !comments.is_empty() && comments.iter().all(|comment| comment.resolved);
    let is_folded = is_resolved && !is_writing && *doing == Doing::Nothing;
    let resolve = Some(TalkAction::Resolve(on.clone(), !is_resolved));
    html! {
        <div class={classes!("thread", is_resolved.then_some("resolved"))} role="group" aria-label={format!("Comments on {on}")}>
            if *titled {
                <code class="subject">{on.to_string()}</code>
            }
            if !is_folded {
                <div>{for comments.iter().map(comment)}</div>
            }
            if is_writing {
                {form(None)}
            } else {
                <div class="actions">
                    if is_resolved {
                        <span class="hint">{"Resolved"}</span>
                    }
                    if is_folded {
                        {link(&format!("Show {}", count(comments.len(), "comment")), Doing::Looking, None)}
                    } else {
                        {link("Reply", Doing::Replying, None)}
                    }
                    {link(if is_resolved { "Reopen" } else { "Resolve" }, Doing::Nothing, resolve)}
                </div>
            }
        </div>
    }
}
