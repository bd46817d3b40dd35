//! Explanations, which follow a render. They have a worker of their own, so that typing never waits for them.

use std::rc::Rc;

use chartroom_protocol::{Inquiry, Question};
use gloo::timers::callback::Timeout;
use serde::de::DeserializeOwned;
use yew::prelude::*;

use super::latest::Latest;
use crate::state::OutcomeAction;
use crate::store::{Store, use_store};

/// Lets the manifests paint, and the next keystroke arrive, before both cores are busy.
const PAUSE_MS: u32 = 150;

#[hook]
pub fn use_live_findings(store: &Store) {
    let queue = use_memo((), |()| Latest::default());
    let outcome = &store.outcome;
    let due = outcome.rendered.clone().filter(|_| outcome.explaining && !outcome.busy && !store.work.reviewing);
    let store = store.clone();
    use_effect_with((due.is_some(), outcome.revision), move |_| {
        let job = |rendered| async move {
            let request = Inquiry::Explain(store.work.inputs.clone()).into();
            let findings = store.explainer.ask_about(&store.work.files, request).await;
            store.send(OutcomeAction::Explained(rendered, findings));
        };
        let timer = due.map(|rendered| Timeout::new(PAUSE_MS, move || queue.run(job(rendered))));
        move || drop(timer)
    });
}

/// The answer to `question` about the render on show. The last answer stays until the next one arrives.
#[hook]
pub fn use_answer<T: DeserializeOwned + 'static>(question: Option<Question>) -> Option<Rc<T>> {
    let store = use_store();
    let queue = use_memo((), |()| Latest::default());
    let answer = use_state(|| None);
    let setter = answer.setter();
    let question = question.filter(|_| store.outcome.is_explained());
    use_effect_with((question, store.outcome.revision), move |(question, _)| {
        let wanted = Rc::new(());
        let is_wanted = Rc::downgrade(&wanted);
        if let Some(question) = question.clone() {
            queue.run(async move {
                let answer = store.explainer.ask::<Option<Rc<T>>>(Inquiry::Ask(question).into()).await;
                if is_wanted.strong_count() > 0 {
                    setter.set(answer.ok().flatten());
                }
            });
        }
        move || drop(wanted)
    });
    (*answer).clone()
}
