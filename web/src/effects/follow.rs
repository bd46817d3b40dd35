//! Following the files that `chartroom serve` was started on.

use std::cell::OnceCell;
use std::rc::Rc;

use chartroom_protocol::ServedChart;
use gloo::timers::callback::Timeout;

use crate::agent;
use crate::form::Served;
use crate::state::{Action, Notice, Workspace};
use crate::store::Store;

const PAUSE_MS: u32 = 200;
const PAUSE_AFTER_FAULT_MS: u32 = 1000;

thread_local! {
    static DRAFT_KEY: OnceCell<String> = const { OnceCell::new() };
}

/// Each served chart and each shared review has a draft of its own.
pub fn draft_key() -> Option<String> {
    DRAFT_KEY.with(|key| key.get().cloned())
}

pub fn set_draft_key(key: &str) {
    DRAFT_KEY.with(|own| _ = own.set(key.into()));
}

async fn served(path: &str) -> Result<Option<Rc<Served>>, String> {
    Ok(agent::get::<Option<ServedChart>>(path).await?.map(|chart| Rc::new(chart.into())))
}

/// The chart that is served, if one is. The state hears of it, and from then on of each change.
pub async fn begin(store: &Store) -> Option<Rc<Served>> {
    if !agent::is_present() {
        return None;
    }
    let first = served("chart").await;
    let served = first.inspect_err(|fault| store.send(Notice::error(fault))).ok()??;
    set_draft_key(&served.draft_key);
    store.send(Action::Served(Ok(served.clone())));
    ask_later(store.clone(), Some(served.revision.clone()));
    Some(served)
}

/// Shows the draft, which catches up with the files, or else the files as they are.
pub fn open(store: &Store, served: &Rc<Served>, draft: Option<Workspace>) {
    let is_elsewhere = draft.as_ref().is_some_and(|draft| draft.followed.is_none());
    store.send(Action::Start(draft.unwrap_or_else(|| Workspace::following(served))));
    if is_elsewhere {
        let notice = Notice::info(format!("This is the work that you left here, not {}.", served.name));
        store.send(notice.offering("Open that", Workspace::opening(served)));
    }
}

/// `revision` is missing after a fault, so that the next answer is a whole one.
fn ask_later(store: Store, revision: Option<String>) {
    let pause = if revision.is_some() { PAUSE_MS } else { PAUSE_AFTER_FAULT_MS };
    let ask = async move {
        let path = format!("chart?revision={}", revision.as_deref().unwrap_or_default());
        let Some(news) = served(&path).await.transpose() else {
            return ask_later(store, revision);
        };
        let revision = news.as_ref().ok().map(|served| served.revision.clone());
        store.send(Action::Served(news));
        ask_later(store, revision);
    };
    Timeout::new(pause, || wasm_bindgen_futures::spawn_local(ask)).forget();
}
