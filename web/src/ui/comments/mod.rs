//! Comments and ticks.

mod form;
mod placing;
mod thread;

use std::rc::Rc;

use chartroom_model::{Anchor, Discussion, Review, Tick};
use chartroom_protocol::Aspect;
use yew::prelude::*;

pub use self::placing::{anchor_at, line_of};
pub use self::thread::Thread;
use super::controls::{Empty, IconButton, count, use_paged};
use super::icon::Icon;
use crate::effects::share::{self, Fingerprints};
use crate::effects::upgrade::use_aspect;
use crate::state::TalkAction;
use crate::store::use_store;

const THREADS_PER_PAGE: usize = 100;

/// What lets a review be commented on. It changes far more seldom than the store.
#[derive(Clone, PartialEq)]
pub struct Talk {
    pub discussion: Rc<Discussion>,
    /// The release's.
    pub namespace: String,
    fingerprints: Option<Rc<Fingerprints>>,
    pub on_tick: Callback<String>,
}

impl Talk {
    /// The tick of an object as it now is.
    pub fn tick(&self, object: &str) -> Option<&Tick> {
        let (_, fingerprint) = self.fingerprints.as_ref()?.iter().find(|(name, _)| name == object)?;
        self.discussion.tick(object, fingerprint).filter(|tick| tick.is_given())
    }
}

#[hook]
pub fn use_talk(review: Option<&Rc<Review>>) -> Talk {
    let store = use_store();
    let discussion = store.work.discussion.clone();
    // They take a second plan, so they wait for the first tick.
    let answer = use_aspect::<Fingerprints>((!discussion.ticks.is_empty()).then_some(Aspect::Fingerprints));
    let fingerprints = answer.last_good.filter(|_| answer.problem.is_none() && !discussion.ticks.is_empty());
    let now = use_mut_ref(|| None);
    now.replace(Some((store, fingerprints.clone().filter(|_| !answer.busy))));
    let on_tick = use_callback((), move |object, ()| {
        let now = now.borrow().clone();
        now.into_iter().for_each(|(store, known)| share::toggle_tick(&store, String::clone(&object), known));
    });
    Talk { discussion, namespace: review.map(|it| it.namespace.clone()).unwrap_or_default(), fingerprints, on_tick }
}

#[derive(Properties, PartialEq)]
pub struct OnValueProps {
    pub path: String,
}

/// A button to comment on a value, and its thread.
#[component]
pub fn OnValue(OnValueProps { path }: &OnValueProps) -> Html {
    let writing = use_state_eq(|| false);
    let (start, stop) = (writing.setter(), writing.setter());
    html! {
        <>
            <IconButton icon={Icon::COMMENT} label={format!("Comment on {path}")} onclick={move |_| start.set(true)} />
            <Thread on={Anchor { path: path.clone(), ..Anchor::default() }} writing={*writing} on_done={move |_| stop.set(false)} />
        </>
    }
}

pub fn unresolved(discussion: &Discussion) -> usize {
    discussion.threads().iter().filter(|thread| thread.iter().any(|comment| !comment.resolved)).count()
}

/// Every thread, also those whose subject is no longer among the changes.
#[component]
pub fn AllComments() -> Html {
    let store = use_store();
    let discussion = &store.work.discussion;
    let mut threads = discussion.threads();
    threads.sort_by_key(|thread| thread.iter().all(|comment| comment.resolved));
    let thread = |thread: &Vec<&chartroom_model::Comment>| html!(<Thread key={thread[0].id.clone()} on={thread[0].on.clone()} titled=true />);
    let list = use_paged(threads.iter().map(thread), THREADS_PER_PAGE);
    if threads.is_empty() && discussion.ticks.is_empty() {
        return html!(<Empty title="No comments yet">{"Comment on a value, an object or a line of the review."}</Empty>);
    }
    html! {
        <div class="scroller">
            <div class="all-comments">
                <p>
                    <span>{format!("{}, {} unresolved", count(threads.len(), "thread"), unresolved(discussion))}</span>
                    <button class="link" onclick={store.starts(|store, _| share::talk(store, TalkAction::StartAfresh))}>
                        {"Start a new review"}
                    </button>
                </p>
                {list}
            </div>
        </div>
    }
}
