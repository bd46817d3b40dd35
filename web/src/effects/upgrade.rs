//! A review that follows typing, and its reports.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Files, Problem};
use chartroom_protocol::{Aspect, FullRequest, Proposal};
use gloo::timers::callback::Timeout;
use serde::de::DeserializeOwned;
use yew::prelude::*;

use super::latest::Latest;
use super::task::task;
use crate::agent;
use crate::bridge::{self, from_js, to_js};
use crate::form::Past;
use crate::state::Release;
use crate::store::{Store, use_store};

/// A review is several renders, so it waits a little longer than one does for the next keystroke.
const TYPING_PAUSE_MS: u32 = 80;

/// All that an answer depends on.
#[derive(Clone, PartialEq)]
struct Asked {
    past: Rc<Past>,
    files: Arc<Files>,
    proposal: Result<Box<Proposal>, Problem>,
    show_secrets: bool,
    /// The cluster's plan on show, which `chartroom serve` answers for.
    plan: Option<u32>,
    aspect: Aspect,
    attempt: u32,
}

impl Asked {
    fn new(store: &Store, aspect: Aspect) -> Self {
        let work = &store.work;
        let show_secrets = store.view.show_secrets;
        let proposal = work.inputs.proposal(work.upgrade.flags, show_secrets);
        let past = work.upgrade.past.clone();
        let files = work.files.clone();
        let plan = store.release.as_ref().and_then(Release::shown_plan).map(|plan| plan.review_id);
        Self { past, files, proposal, show_secrets, plan, aspect, attempt: store.outcome.attempt }
    }

    async fn answer<T: DeserializeOwned>(&self, store: &Store) -> Result<T, Problem> {
        if let Some(plan) = self.plan {
            let question = to_js(&(plan, self.aspect, &*store.work.discussion));
            return agent::post_js("cluster/review", question).await.and_then(from_js).map_err(Problem::new);
        }
        store.explainer.recall(&self.past);
        store.explainer.ask_about(&self.files, FullRequest::Upgrade(self.proposal.clone()?, self.aspect).into()).await
    }
}

/// What is known of one aspect of the upgrade.
pub struct Answer<T> {
    /// The last answer that was no failure.
    pub last_good: Option<Rc<T>>,
    pub problem: Option<Rc<Problem>>,
    /// Whether these are about earlier inputs.
    pub busy: bool,
}

/// Keeps an aspect of the workspace's upgrade up to date, unless there is none to ask for.
#[hook]
pub fn use_aspect<T: DeserializeOwned + 'static>(aspect: Option<Aspect>) -> Answer<T> {
    let store = use_store();
    let queue = use_memo((), |()| Latest::default());
    let last = use_state(|| None::<(Asked, Option<Rc<Problem>>)>);
    let last_good = use_state(|| None::<(bool, Rc<T>)>);
    let due = aspect.map(|aspect| Asked::new(&store, aspect));
    let busy = due.as_ref().is_some_and(|due| last.as_ref().is_none_or(|(asked, _)| asked != due));
    let set_last = last.setter();
    let set_good = last_good.setter();
    let show_secrets = store.view.show_secrets;
    use_effect_with(due.filter(|_| busy), move |due| {
        let wanted = Rc::new(());
        let is_wanted = Rc::downgrade(&wanted);
        let job = move |asked: Asked| async move {
            if is_wanted.strong_count() == 0 {
                return;
            }
            let answer = asked.answer::<Rc<T>>(&store).await;
            if is_wanted.strong_count() > 0 {
                let problem = answer.map(|answer| set_good.set(Some((show_secrets, answer)))).err();
                set_last.set(Some((asked, problem.map(Rc::new))));
            }
        };
        let timer = due.clone().map(|asked| Timeout::new(TYPING_PAUSE_MS, move || queue.run(job(asked))));
        move || drop((timer, wanted))
    });
    // Secrets go out of sight at once, and not only when the masked answer arrives.
    let may_show = |has_secrets: bool| show_secrets || !has_secrets;
    let last = last.as_ref().filter(|(asked, _)| may_show(asked.show_secrets));
    Answer {
        last_good: last_good.as_ref().filter(|(has_secrets, _)| may_show(*has_secrets)).map(|(_, it)| it.clone()),
        problem: last.and_then(|(_, problem)| problem.clone()),
        busy,
    }
}

pub(super) async fn ask<T: DeserializeOwned>(store: &Store, aspect: Aspect) -> Result<T, Problem> {
    Asked::new(store, aspect).answer(store).await
}

/// Downloads a report as `file_name`.
pub fn export(store: &Store, report: Aspect, file_name: String) {
    task(store, "Writing the report", async move |store| {
        let quoted = store.explainer.ask::<()>(FullRequest::Quote((*store.work.discussion).clone()).into()).await;
        let text = quoted.and(ask::<String>(store, report).await);
        let text = text.map_err(|problem| format!("Could not write the report: {}", problem.message))?;
        bridge::save_file(&file_name, text.into_bytes());
        Ok(())
    });
}
