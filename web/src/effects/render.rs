//! Rendering that follows typing.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use chartroom_protocol::Request;
use gloo::timers::callback::Timeout;
use web_sys::js_sys::Date;
use yew::prelude::*;

use crate::state::OutcomeAction;
use crate::store::Store;

/// Lets a burst of keystrokes become one render.
const TYPING_PAUSE_MS: u32 = 40;

/// How long a new edit waits for an outdated render, before the worker is replaced.
const PATIENCE_MS: u32 = 1500;

/// Runs one render at a time, and skips those that a later edit has overtaken.
#[derive(Default)]
struct Renderer {
    /// Counts edits. Only the answer to the last one is shown.
    edit: Cell<u32>,
    next: RefCell<Option<(Store, u32)>>,
    running: Cell<bool>,
    impatience: RefCell<Option<Timeout>>,
}

impl Renderer {
    fn request(self: Rc<Self>, store: Store) {
        let engine = store.engine.clone();
        self.next.replace(Some((store, self.edit.get())));
        if self.running.replace(true) {
            let replace_worker = || Timeout::new(PATIENCE_MS, move || engine.bridge.stop("A later edit took over."));
            self.impatience.borrow_mut().get_or_insert_with(replace_worker);
        } else {
            wasm_bindgen_futures::spawn_local(self.run());
        }
    }

    async fn run(self: Rc<Self>) {
        while let Some((store, edit)) = self.next.take() {
            let started = Date::now();
            let answer = store.engine.ask_about(&store.work.files, Request::Render(store.work.inputs.clone())).await;
            self.impatience.take();
            if edit == self.edit.get() {
                store.send(match answer {
                    Ok(rendered) => OutcomeAction::Succeeded(rendered, (Date::now() - started) as u32),
                    Err(problem) => OutcomeAction::Failed(problem.into()),
                });
            }
        }
        self.running.set(false);
    }
}

#[hook]
pub fn use_live_render(store: &Store) {
    let renderer = use_memo((), |()| Renderer::default());
    let causes = (store.work.files.clone(), store.work.inputs.clone(), store.generation, store.outcome.attempt);
    let store = store.clone();
    use_effect_with(causes, move |(files, ..)| {
        renderer.edit.update(|edit| edit + 1);
        let timer = (!files.is_empty()).then(|| Timeout::new(TYPING_PAUSE_MS, move || renderer.request(store)));
        move || drop(timer)
    });
}
