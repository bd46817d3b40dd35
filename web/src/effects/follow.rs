//! Following the files that `chartroom serve` was started on.

use std::rc::Rc;

use chartroom_protocol::ServedChart;
use gloo::timers::callback::Timeout;

use super::drafts;
use super::task::opening;
use crate::agent;
use crate::form::Served;
use crate::state::{Action, Notice, Side, Workspace};
use crate::store::Store;

const PAUSE_MS: u32 = 200;
const PAUSE_AFTER_FAULT_MS: u32 = 1000;

async fn served(path: &str) -> Result<Option<Rc<Served>>, String> {
    Ok(agent::get::<Option<ServedChart>>(path).await?.map(|chart| Rc::new(chart.into())))
}

/// Shows the saved work on the chart that is served, or else its files, and follows them. Gives whether one is served.
pub async fn start(store: &Store) -> bool {
    if !agent::is_present() {
        return false;
    }
    let command = agent::get::<Option<String>>("command").await;
    let Ok(Some(command)) = command.inspect_err(|fault| store.send(Notice::error(fault))) else { return false };
    let draft = drafts::latest_at(store, &command).await;
    let first = served("chart").await;
    if let Some((id, work)) = draft {
        store.send(Action::Resume(id, work));
    }
    take_answer(store.clone(), first, None);
    if let Some(served) = store.disk.served.as_ref().filter(|_| store.work.followed.is_none()) {
        let message = format!("This is the work that you left here, not {}.", served.name);
        store.send(Notice::info(message));
    }
    true
}

/// Turns from other work to the followed files, with the edits that they had.
pub fn go_back(store: &Store) {
    opening(store, "Opening the chart", Side::New, async |store| {
        let saved = drafts::latest_following(store).await;
        if let Some(served) = &store.disk.served {
            let message = format!("Opened {}.", served.name);
            store.send(match saved {
                Some((id, work)) => Action::Reopen(id, work, message),
                None => Action::Open(Workspace::following(served), message),
            });
        }
        Ok(())
    });
}

/// Takes in an answer, and asks again. `revision` is missing after a fault, so that the next answer is a whole one.
fn take_answer(store: Store, answer: Result<Option<Rc<Served>>, String>, mut revision: Option<String>) {
    if let Some(news) = answer.transpose() {
        revision = news.as_ref().ok().map(|served| served.revision.clone());
        if let Some(served) = news.as_ref().ok().filter(|_| store.generation == 0) {
            store.send(Action::Start(Workspace::following(served)));
        }
        store.send(Action::Served(news));
    }
    let pause = if revision.is_some() { PAUSE_MS } else { PAUSE_AFTER_FAULT_MS };
    let ask = async move {
        let path = format!("chart?revision={}", revision.as_deref().unwrap_or_default());
        let answer = served(&path).await;
        take_answer(store.clone(), answer, revision);
    };
    Timeout::new(pause, || wasm_bindgen_futures::spawn_local(ask)).forget();
}
