//! The releases of a repository. web/js/releases lists them, and hands over the one to show.

use std::cell::RefCell;

use chartroom_model::{Content, Discussion};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::js_sys::Promise;
use yew::prelude::*;

use super::uploads::Upload;
use super::{drafts, receive};
use crate::bridge::{self, from_js, settled, to_js};
use crate::state::{Action, Workspace};
use crate::store::Store;

#[wasm_bindgen(js_namespace = chartroomBridge)]
extern "C" {
    #[wasm_bindgen(js_name = startReleases)]
    fn start_releases(engine: &bridge::Engine, take: JsValue, store_comments: JsValue) -> Promise;
    #[wasm_bindgen(js_name = openReleases)]
    fn open_releases(uploads: JsValue) -> Promise;
    #[wasm_bindgen(js_name = noteWork)]
    fn note_work(discussion: JsValue, differs: bool, opened: u32);
}

thread_local! {
    /// Each release that was opened, as its files last had it.
    static AS_READ: RefCell<Vec<Workspace>> = const { RefCell::new(Vec::new()) };
}

/// Lists the releases that `chartroom serve` or this tab has. Gives whether they are all that the page opens on.
pub async fn start(store: &Store) -> bool {
    let own = store.clone();
    let take = Closure::<dyn Fn(JsValue, u8)>::new(move |shared, purpose| {
        from_js(shared)
            .into_iter()
            .for_each(|shared| take(&own.clone(), Workspace::received(shared, Vec::new()), purpose));
    });
    let store_comments = Closure::<dyn Fn(JsValue) -> Promise>::new(|discussion| {
        future_to_promise(async move {
            let discussion = from_js::<Discussion>(discussion).unwrap_or_default();
            Ok(to_js(&*receive::store_comments(discussion.into()).await))
        })
    });
    let starting = start_releases(&store.explainer.bridge, take.into_js_value(), store_comments.into_js_value());
    let Some(place) = settled(starting).await.ok().and_then(|place| place.as_string()) else { return false };
    if let Some((id, work)) = drafts::latest_at(store, &place).await {
        store.send(Action::Resume(id, work));
    }
    true
}

/// Lists the releases of a repository's review or folder, and gives whether that is what `uploads` are.
pub async fn open(uploads: &[Upload]) -> Result<bool, String> {
    let is_file = |content: &Content| content.bytes().windows(19).take(200).any(|it| it == b"\"chartroomReleases\"");
    let is_wanted = match uploads {
        [(name, content)] if !name.contains('/') => is_file(content),
        _ => uploads.iter().all(|(path, _)| path.split_once('/').is_some_and(|(_, within)| within != "Chart.yaml")),
    };
    Ok(is_wanted && settled(open_releases(to_js(&uploads))).await?.is_truthy())
}

// What a release is handed over for. web/js/releases/page.ts has the same numbers.
const SHOW: u8 = 0;
const RESET: u8 = 2;
const RESUME_EDITED: u8 = 3;

/// Shows a release as it was just `read`, unless the user has edited it here.
fn take(store: &Store, read: Workspace, purpose: u8) {
    let id = &read.discussion.id;
    let earlier = AS_READ.with_borrow_mut(|all| {
        let earlier = all.iter().position(|it| it.discussion.id == *id).map(|index| all.remove(index));
        all.push(read.clone());
        earlier
    });
    let message = format!("Opened {}.", read.inputs.settings.release_name);
    let mut work = store.work.clone();
    let is_other = work.discussion.id != *id;
    if is_other && purpose != SHOW {
        return;
    }
    let left = store.edits.left_with(id).filter(|_| is_other && earlier.is_some());
    let is_edited = match (left, earlier) {
        (Some((key, left)), Some(earlier)) => {
            work = left;
            store.send(Action::Reopen(key, work.clone(), message));
            !work.has_inputs_of(&earlier)
        }
        (_, Some(earlier)) if !is_other => !work.has_inputs_of(&earlier),
        _ if !is_other && (purpose == RESUME_EDITED || work.has_inputs_of(&read)) => true,
        // What an earlier visit left stays among the saved work.
        _ => {
            store.send(Action::Open(read, message));
            return store.send(Action::Notify(None));
        }
    };
    let heard = Action::MergeComments(read.discussion.clone());
    let fresh = Workspace { reviewing: work.reviewing, ..work.with_inputs_of(read) };
    if purpose == RESET {
        store.send(Action::Replace(fresh, "Dropped your edits to this release.".into()));
    } else if !is_edited && !fresh.has_inputs_of(&work) {
        store.send(Action::Refresh(fresh));
    }
    if is_other {
        store.send(Action::Notify(None));
    }
    store.send(heard);
}

/// Tells the list which release is on show, with its comments, and whether it differs from its files.
#[hook]
pub fn use_release_list(store: &Store) {
    let work = &store.work;
    let differs = AS_READ
        .with_borrow(|all| all.iter().any(|it| it.discussion.id == work.discussion.id && !it.has_inputs_of(work)));
    let opened = if store.edits.has_begun() { store.generation } else { 0 };
    use_effect_with((work.discussion.clone(), differs, opened), |(discussion, differs, opened)| {
        note_work(to_js(&**discussion), *differs, *opened);
    });
}
