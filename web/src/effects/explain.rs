//! Explanations, which follow a render. They have a worker of their own, so that typing never waits for them.

use std::rc::Rc;

use chartroom_protocol::{FullRequest, Question};
use gloo::timers::callback::Timeout;
use serde::de::DeserializeOwned;
use yew::prelude::*;

use super::latest::Latest;
use crate::state::OutcomeAction;
use crate::store::{Store, use_store};

/// Lets slow manifests paint, and the next keystroke arrive, before both cores are busy.
const PAUSE_MS: u32 = 150;

/// A chart that renders within `QUICK_MS` waits only for its manifests to be drawn.
const QUICK_MS: u32 = 100;
const QUICK_PAUSE_MS: u32 = 10;

#[hook]
pub fn use_live_findings(store: &Store) {
    let queue = use_memo((), |()| Latest::impatient(store.explainer.clone()));
    let outcome = &store.outcome;
    let is_quick = outcome.problem.is_none() && outcome.milliseconds < QUICK_MS;
    let pause = if is_quick { QUICK_PAUSE_MS } else { PAUSE_MS };
    let is_due = outcome.explaining && !outcome.busy && !store.work.reviewing;
    let store = store.clone();
    use_effect_with(is_due.then_some(outcome.edit), move |&edit| {
        let job = |edit| async move {
            let answer = match store.work.inputs.spec() {
                Ok(spec) => store.explainer.ask_about(&store.work.files, FullRequest::Explain(spec).into()).await,
                Err(problem) => Err(problem),
            };
            store.send(OutcomeAction::Explained { edit, answer });
        };
        let timer = edit.map(|edit| Timeout::new(pause, move || queue.run(job(edit))));
        move || drop(timer)
    });
}

/// The answer to `question` about the render on show. The last answer stays while the next one is on its way. While
/// nothing can be asked, as after a failed render, it stays only if it is to the same question.
#[hook]
pub fn use_answer<T: DeserializeOwned + 'static>(question: Option<Question>) -> Option<Rc<T>> {
    let store = use_store();
    let queue = use_memo((), |()| Latest::default());
    let answer = use_state(|| None);
    let setter = answer.setter();
    let can_ask = store.outcome.is_explained();
    let is_fitting = |(asked, _): &&(Question, _)| can_ask || question.as_ref().is_none_or(|it| it == asked);
    let last = answer.as_ref().filter(is_fitting).and_then(|(_, answer)| Option::clone(answer));
    let question = question.filter(|_| can_ask);
    use_effect_with((question, store.outcome.revision), move |(question, _)| {
        let wanted = Rc::new(());
        let is_wanted = Rc::downgrade(&wanted);
        if let Some(question) = question.clone() {
            queue.run(async move {
                let answer = store.explainer.ask::<Option<Rc<T>>>(FullRequest::Ask(question.clone()).into()).await;
                if is_wanted.strong_count() > 0 {
                    setter.set(Some((question, answer.ok().flatten())));
                }
            });
        }
        move || drop(wanted)
    });
    last
}
