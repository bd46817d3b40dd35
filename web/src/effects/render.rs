//! Rendering that follows typing.

use chartroom_protocol::Request;
use web_sys::js_sys::Date;
use yew::prelude::*;

use super::latest::Latest;
use crate::state::OutcomeAction;
use crate::store::Store;

#[hook]
pub fn use_live_render(store: &Store) {
    let queue = use_memo((), |()| Latest::impatient(store.engine.clone()));
    let store = store.clone();
    use_effect_with(store.outcome.edit, move |&edit| {
        if store.work.files.is_empty() {
            return;
        }
        queue.run(async move {
            let started = Date::now();
            let answer = store.engine.ask_about(&store.work.files, Request::Render(store.work.inputs.clone())).await;
            let milliseconds = (Date::now() - started) as u32;
            store.send(OutcomeAction::Rendered { edit, answer: answer.map_err(Into::into), milliseconds });
        });
    });
}
