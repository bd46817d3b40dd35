//! Keeping the user's work, and going back to it. web/js/saved has the storage and the list.

use std::cell::Cell;
use std::sync::Arc;

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::js_sys::{Array, Promise, Reflect};
use yew::prelude::*;

use crate::bridge::{self, from_js, settled, to_js};
use crate::state::{Action, Draft, Notice, PieceOfWork, Workspace};
use crate::store::Store;

const SAVE_DELAY_MS: u32 = 250;

thread_local! {
    /// The edit history's clock at the last save.
    static SAVED: Cell<u32> = const { Cell::new(0) };
}

/// The error completes "Your saved work ...".
pub(super) fn read(stored: JsValue, secrets: &[Arc<String>]) -> Result<Workspace, &'static str> {
    let version = Reflect::get(&stored, &"version".into()).ok().and_then(|version| version.as_f64());
    if version > Some(Draft::VERSION.into()) {
        return Err("is from a newer chartroom");
    }
    from_js(stored).map(|draft: Draft| draft.open(secrets)).map_err(|_| "is damaged")
}

/// The id and the work of a `Loaded` of web/js/saved/work.ts, if there is one.
pub(super) fn unload(loaded: JsValue) -> Result<Option<(String, Workspace)>, &'static str> {
    let Ok(loaded) = loaded.dyn_into::<Array>() else { return Ok(None) };
    let secrets = Array::from(&loaded.get(2)).into_iter().filter_map(|text| text.as_string()).map(Arc::new);
    let mut work = read(loaded.get(1), &secrets.collect::<Vec<_>>())?;
    // Work from elsewhere must not take up the changes of the files that are followed here.
    if loaded.get(3).is_falsy() {
        work.followed = None;
        work.clashes.clear();
    }
    Ok(Some((loaded.get(0).as_string().unwrap_or_default(), work)))
}

/// The same, with a notice for work that cannot be read.
fn found(store: &Store, loaded: JsValue) -> Option<(String, Workspace)> {
    let complain = |reason: &&str| {
        store
            .send(Notice::error(format!("Your saved work {reason}, so it was not opened. It stays under Saved work.")));
    };
    unload(loaded).inspect_err(complain).ok()?
}

/// Where the browser denies storage there is nothing to find, and the first save says so.
async fn find(store: &Store, search: Promise) -> Option<(String, Workspace)> {
    found(store, settled(search).await.ok()?)
}

/// The work to go on with at `place`, which is where this page saves from now on.
pub(super) async fn latest_at(store: &Store, place: &str) -> Option<(String, Workspace)> {
    find(store, bridge::resume_work(place)).await
}

/// The last work on the files that `chartroom serve` follows.
pub(super) async fn latest_following(store: &Store) -> Option<(String, Workspace)> {
    flush(store);
    find(store, bridge::following_work()).await
}

/// Shows the list of saved work, and opens the user's choice.
pub fn choose(store: &Store) {
    flush(store);
    let store = store.clone();
    spawn_local(async move {
        let chosen = match settled(bridge::choose_work(&store.edits.id)).await {
            Ok(chosen) => chosen,
            Err(message) => return store.send(Notice::error(message)),
        };
        // Deleting other work may have made room.
        if store.storage_fault.is_some() {
            SAVED.set(SAVED.get().saturating_sub(1));
            flush(&store);
        }
        if let Some((id, work)) = found(&store, chosen) {
            store.send(Action::Reopen(id, work, "Opened saved work.".into()));
        }
    });
}

/// The work on show, as a file that opens again.
pub fn download(store: &Store) {
    bridge::download_draft(to_js(&Draft::new(&store.work).0));
}

fn save(store: &Store, piece: &PieceOfWork) {
    let (draft, secrets) = Draft::new(&piece.work);
    let draft = to_js(&draft);
    if let Some(step) = &piece.before {
        return bridge::save_version(&piece.id, draft, step);
    }
    let secrets = secrets.iter().map(|text| JsValue::from_str(text)).collect();
    let saving = bridge::save_work(&piece.id, draft, secrets, piece.is_own);
    let store = store.clone();
    spawn_local(async move {
        let fault = settled(saving).await.map_or_else(Some, |fault| fault.as_string());
        if fault != store.storage_fault {
            store.send(Action::Saved(fault));
        }
    });
}

/// Reads the state itself, since the last keystroke before a reload may not have been drawn.
fn flush(store: &Store) {
    // A handle keeps each state that it has shown alive, so one that lasts is not read itself.
    let store = store.clone();
    for piece in store.edits.unsaved(SAVED.replace(store.edits.clock), &store.work) {
        save(&store, &piece);
    }
}

/// Saves soon after each change, and at once when the page goes out of sight.
#[hook]
pub fn use_autosave(store: &Store) {
    let leaving = store.clone();
    use_effect_with((), move |()| {
        let listeners = ["beforeunload", "visibilitychange"].map(|event| {
            let store = leaving.clone();
            EventListener::new(&gloo::utils::window(), event, move |_| flush(&store))
        });
        move || drop(listeners)
    });
    let store = store.clone();
    use_effect_with(store.edits.clock, move |_| {
        let timer = Timeout::new(SAVE_DELAY_MS, move || flush(&store));
        move || drop(timer)
    });
}
