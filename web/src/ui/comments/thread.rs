//! The comments on one thing.

use chartroom_model::{Anchor, Comment};
use yew::prelude::*;

use super::context::Commenting;
use super::form::{self, Form};
use crate::bridge;
use crate::effects::share::discuss;
use crate::state::DiscussionAction;
use crate::store::use_store;
use crate::ui::controls::count;

#[derive(Properties, PartialEq)]
pub struct ThreadProps {
    pub on: Anchor,
    /// Whether to say what it is about.
    #[prop_or_default]
    pub titled: bool,
}

/// The key under which a rewording is kept while it is typed.
fn rewording(comment: &Comment) -> String {
    format!("reword {}", comment.id)
}

fn link(label: &str, onclick: Callback<MouseEvent>) -> Html {
    html!(<button class="link" {onclick}>{label}</button>)
}

#[component]
pub fn Thread(ThreadProps { on, titled }: &ThreadProps) -> Html {
    let store = use_store();
    let subject = use_context::<Commenting>().map_or_else(|| on.to_string(), |it| it.subject(on));
    let is_unfolded = use_state_eq(|| false);
    let name = form::key_of(on);
    let is_writing = store.work.unsent(&name).is_some();
    // A colleague's copy may delete a comment while it is being reworded here.
    let is_reworded = |comment: &Comment| store.work.unsent(&rewording(comment)).is_some();
    let all = store.work.discussion.comments.iter();
    let comments: Vec<_> = all.filter(|it| it.on == *on && (!it.text.is_empty() || is_reworded(it))).collect();
    if comments.is_empty() && !is_writing {
        return Html::default();
    }
    let opens = |key: String, text: String| store.starts(move |store, _| form::open(store, key.clone(), &text));
    let comment = |comment: &&Comment| {
        let id = comment.id.clone();
        let reword = store.starts(move |store, (_, text)| discuss(store, DiscussionAction::Reword(id.clone(), text)));
        html! {
            <div key={comment.id.clone()} class="remark">
                <b>{if comment.author.is_empty() { "Anonymous" } else { &comment.author }}</b>
                if is_reworded(comment) {
                    <Form name={rewording(comment)} earlier={comment.text.clone()} on_send={reword} />
                } else {
                    {link("Edit", opens(rewording(comment), comment.text.clone()))}
                    {link("Delete", reword.reform(|_| Default::default()))}
                    <p>{&comment.text}</p>
                }
            </div>
        }
    };
    let is_resolved = !comments.is_empty() && comments.iter().all(|comment| comment.resolved);
    let is_folded = is_resolved && !is_writing && !*is_unfolded && !comments.iter().any(|it| is_reworded(it));
    let anchor = on.clone();
    let add = store.starts(move |store, (author, text)| {
        let comment = Comment { id: bridge::fresh_id(), on: anchor.clone(), author, text, ..Comment::default() };
        discuss(store, DiscussionAction::Add(comment));
    });
    let anchor = on.clone();
    let fold = is_unfolded.setter();
    let resolve = store.starts(move |store, _| {
        discuss(store, DiscussionAction::Resolve(anchor.clone(), !is_resolved));
        fold.set(false);
    });
    let unfold = Callback::from(move |_| is_unfolded.set(true));
    html! {
        <div class={classes!("thread", is_resolved.then_some("resolved"))} role="group" aria-label={format!("Comments on {subject}")}>
            if *titled {
                <code class="subject">{&subject}</code>
            }
            if !is_folded {
                <div>{for comments.iter().map(comment)}</div>
            }
            if is_writing {
                <Form name={name.clone()} on_send={add} />
            } else {
                <div class="actions">
                    if is_resolved {
                        <span class="hint">{"Resolved"}</span>
                    }
                    if is_folded {
                        {link(&format!("Show {}", count(comments.len(), "comment")), unfold)}
                    } else {
                        {link("Reply", opens(name.clone(), String::new()))}
                    }
                    {link(if is_resolved { "Reopen" } else { "Resolve" }, resolve)}
                </div>
            }
        </div>
    }
}
