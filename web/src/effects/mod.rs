//! What happens over time: reading, rendering and saving.

pub mod cluster;
pub mod drafts;
pub mod explain;
pub mod follow;
mod latest;
pub mod open;
pub mod preferences;
pub mod receive;
pub mod render;
pub mod repository;
pub mod save;
pub mod share;
pub mod upgrade;

use crate::state::{Notice, ViewAction};
use crate::store::Store;

/// Runs `work` in the background, showing `label` meanwhile and its error afterwards.
fn task(store: &Store, label: &'static str, work: impl AsyncFnOnce(&Store) -> Result<(), String> + 'static) {
    let store = store.clone();
    store.send(ViewAction::Task(Some(label)));
    wasm_bindgen_futures::spawn_local(async move {
        if let Err(message) = work(&store).await {
            store.send(Notice::error(message));
        }
        store.send(ViewAction::Task(None));
    });
}
