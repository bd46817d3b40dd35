//! Slow work in the background, which the user can stop and a later choice can overtake.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use crate::state::{Action, Notice, Side, Task, ViewAction};
use crate::store::Store;

type Job = Pin<Box<dyn Future<Output = Result<(), String>>>>;

thread_local! {
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
}

/// Runs what the user has asked for, showing `label` meanwhile and its error afterwards.
pub fn task(store: &Store, label: &'static str, work: impl AsyncFnOnce(&Store) -> Result<(), String> + 'static) {
    store.send(Action::Attempt);
    background(store, label, None, work);
}

/// The same for work that brings a chart for `side`. The last such choice wins, however slow the earlier ones are.
pub fn opening(
    store: &Store,
    label: &'static str,
    side: Side,
    work: impl AsyncFnOnce(&Store) -> Result<(), String> + 'static,
) {
    store.send(Action::Attempt);
    store.send(ViewAction::Overtake(side));
    background(store, label, Some(side), work);
}

/// Runs work that ends neither a notice nor another task.
pub fn background(
    store: &Store,
    label: &'static str,
    side: Option<Side>,
    work: impl AsyncFnOnce(&Store) -> Result<(), String> + 'static,
) {
    let own = store.clone();
    run(store.clone(), label, side, Box::pin(async move { work(&own).await }));
}

fn run(store: Store, label: &'static str, side: Option<Side>, mut job: Job) {
    let id = LAST_ID.get() + 1;
    LAST_ID.set(id);
    store.send(ViewAction::Begin(Task { id, label, side }));
    wasm_bindgen_futures::spawn_local(async move {
        let is_wanted = || store.view.tasks.iter().any(|task| task.id == id);
        let outcome = poll_fn(|context| if is_wanted() { job.as_mut().poll(context) } else { Poll::Ready(Ok(())) });
        if let Err(message) = outcome.await {
            store.send(Notice::error(message));
        }
        store.send(ViewAction::End(id));
    });
}
