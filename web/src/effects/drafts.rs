//! Starting the page, and keeping the user's work across reloads.
//!
//! Each link has a draft of its own, so following one never touches the work done at another address.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use serde::Deserialize;
use yew::prelude::*;

use super::{follow, open, receive, task};
use crate::bridge::{self, from_js, settled};
use crate::state::{Action, Draft, Example, Notice, WorkAction, Workspace};
use crate::store::Store;

const SAVE_DELAY_MS: u32 = 250;

/// The page's `?chart=` and `&values=`.
#[derive(Deserialize)]
struct Link {
    chart: Option<String>,
    values: Vec<String>,
}

impl Link {
    fn of_page() -> Self {
        from_js(bridge::read_link()).expect("readLink gives a Link")
    }

    /// Empty where there is no link.
    fn draft_key(&self) -> String {
        self.chart.iter().chain(&self.values).map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    /// As much of the workspace as can be had, and what kept the rest away.
    async fn follow(&self, store: &Store) -> (Workspace, Option<String>) {
        let (mut work, mut error) = (Workspace::default(), None);
        match &self.chart {
            None => work = Example::first(),
            Some(address) => match open::chart_at(store, address).await {
                Ok(chart) => work = Workspace { addresses: vec![bridge::absolute(address)], ..work.with_chart(chart) },
                Err(message) => error = Some(message),
            },
        }
        for address in &self.values {
            match open::values_at(address).await {
                Ok(file) => work.apply(WorkAction::AddValues(file)),
                Err(message) => error = error.or(Some(message)),
            }
        }
        (work, error)
    }
}

/// Opens this address's draft, or else its link, or else the first example.
pub fn start(store: &Store) {
    task(store, "Opening the chart", async |store| {
        if let Some(review) = receive::linked().await {
            return receive::start(store, review).await;
        }
        let link = Link::of_page();
        let key = link.draft_key();
        if key.is_empty()
            && let Some(served) = follow::begin(store).await
        {
            follow::open(store, &served, restore(store, &served.draft_key).await);
            return Ok(());
        }
        let draft = restore(store, &key).await;
        if let Some(draft) = &draft {
            store.send(Action::Start(draft.clone()));
            if key.is_empty() {
                return Ok(());
            }
        }
        let (linked, error) = link.follow(store).await;
        match draft {
            None => store.send(Action::Start(linked)),
            Some(draft) if error.is_some() || (&draft.files, &draft.inputs) == (&linked.files, &linked.inputs) => {
                return Ok(());
            }
            Some(_) => {
                let reset = Action::Open(linked, "Opened the link afresh.".into());
                store.send(
                    Notice::info("These are your saved edits to this link.").offering("Open the original", reset),
                );
            }
        }
        error.map_or(Ok(()), Err)
    });
}

pub(super) async fn restore(store: &Store, key: &str) -> Option<Workspace> {
    // Where the browser denies storage, the first save says so.
    let stored = settled(bridge::load_draft(key)).await.ok().filter(|stored| !stored.is_undefined())?;
    let reason = match Draft::read(&stored) {
        Ok(work) => return Some(work),
        Err(reason) => reason,
    };
    let kept = settled(bridge::save_draft(&format!("unread {key}"), stored)).await.is_ok();
    let fate = if kept { " A copy stays in this browser's storage." } else { "" };
    store.send(Notice::error(format!("Your saved work {reason}, so it was not opened.{fate}")));
    None
}

/// Reads the state itself, since the last keystroke before a reload may not have been drawn.
fn save(store: Store, saved: &RefCell<Option<Workspace>>) {
    let work = store.work.clone();
    if !store.touched || saved.replace(Some(work.clone())).is_some_and(|saved| saved == work) {
        return;
    }
    let key = follow::draft_key().unwrap_or_else(|| Link::of_page().draft_key());
    let saving = bridge::save_draft(&key, Draft::write(work));
    wasm_bindgen_futures::spawn_local(async move {
        if let Err(cause) = settled(saving).await {
            store
                .send(Notice::error(format!("This browser did not save your work, so a reload will lose it: {cause}")));
        }
    });
}

/// Saves the workspace soon after each change, and at once when the page goes out of sight.
#[hook]
pub fn use_autosave(store: &Store) {
    let saved = use_mut_ref(|| None);
    let flush = {
        let store = store.clone();
        Rc::new(move || save(store.clone(), &saved))
    };
    let on_leaving = flush.clone();
    use_effect_with((), move |()| {
        let listeners = ["beforeunload", "visibilitychange"].map(|event| {
            let flush = on_leaving.clone();
            EventListener::new(&gloo::utils::window(), event, move |_| flush())
        });
        move || drop(listeners)
    });
    use_effect_with(store.touched.then(|| store.work.clone()), move |_| {
        let timer = Timeout::new(SAVE_DELAY_MS, move || flush());
        move || drop(timer)
    });
}
