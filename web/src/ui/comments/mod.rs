//! Comments and ticks.

mod context;
mod form;
mod placing;
mod thread;

use chartroom_model::{Anchor, Discussion};
use yew::prelude::*;

pub use self::context::{Commenting, use_commenting};
pub use self::placing::{anchor_at, line_of};
pub use self::thread::Thread;
use super::controls::{Empty, IconButton, count, use_paged};
use super::icon::Icon;
use crate::effects::share;
use crate::state::DiscussionAction;
use crate::store::use_store;

const THREADS_PER_PAGE: usize = 100;

#[derive(Properties, PartialEq)]
pub struct OnValueProps {
    pub path: String,
}

/// A button to comment on a value, and its thread.
#[component]
pub fn OnValue(OnValueProps { path }: &OnValueProps) -> Html {
    let on = Anchor { path: path.clone(), ..Anchor::default() };
    let key = form::key_of(&on);
    let onclick = use_store().starts(move |store, _| form::open(store, key.clone(), ""));
    html!(<><IconButton icon={Icon::COMMENT} label={format!("Comment on {path}")} {onclick} /><Thread {on} /></>)
}

fn unresolved(discussion: &Discussion) -> usize {
    discussion.threads().iter().filter(|thread| thread.iter().any(|comment| !comment.resolved)).count()
}

/// The label of the tab that has [`AllComments`].
pub fn tab_label(discussion: &Discussion) -> Html {
    let open = unresolved(discussion);
    html!(<>{"Comments"} if open > 0 { <span class="badge">{open}</span> }</>)
}

/// Every thread and every half-typed comment, also those whose subject is no longer among the changes.
#[component]
pub fn AllComments() -> Html {
    let store = use_store();
    let discussion = &store.work.discussion;
    let mut threads = discussion.threads();
    threads.sort_by_key(|thread| thread.iter().all(|comment| comment.resolved));
    let mut anchors = form::being_written(&store.work);
    anchors.retain(|on| threads.iter().all(|thread| thread[0].on != *on));
    anchors.extend(threads.iter().map(|thread| thread[0].on.clone()));
    let thread = |on: &Anchor| html!(<Thread key={form::key_of(on)} on={on.clone()} titled=true />);
    let list = use_paged(anchors.iter().map(thread), THREADS_PER_PAGE);
    if anchors.is_empty() && discussion.ticks.is_empty() {
        return html!(<Empty title="No comments yet">{"Comment on a value, an object or a line of the review."}</Empty>);
    }
    html! {
        <div class="scroller">
            <div class="all-comments">
                <p>
                    <span>{format!("{}, {} unresolved", count(threads.len(), "thread"), unresolved(discussion))}</span>
                    <button class="link" onclick={store.starts(|store, _| share::discuss(store, DiscussionAction::StartAfresh))}>
                        {"Start a new review"}
                    </button>
                </p>
                {list}
            </div>
        </div>
    }
}
