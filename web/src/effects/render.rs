//! Rendering that follows typing.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_protocol::{Kept, Rendered, Request};
use web_sys::js_sys::Date;
use yew::prelude::*;

use super::latest::Latest;
use crate::state::OutcomeAction;
use crate::store::Store;

#[hook]
pub fn use_live_render(store: &Store) {
    let queue = use_memo((), |()| Latest::impatient(store.engine.clone()));
    let last_manifest = use_mut_ref(Arc::<String>::default);
    let store = store.clone();
    use_effect_with(store.outcome.edit, move |&edit| {
        if store.work.files.is_empty() {
            return;
        }
        queue.run(async move {
            let started = Date::now();
            let answer = match store.work.inputs.spec() {
                Ok(spec) => store.engine.ask_about(&store.work.files, Request::Rerender(spec)).await,
                Err(problem) => Err(problem),
            };
            let answer = answer.map(|(rendered, kept): (Rendered, Kept)| {
                let manifest = Arc::new(kept.restore(&last_manifest.borrow(), &rendered.manifest));
                last_manifest.replace(manifest.clone());
                Rc::new(Rendered { manifest, ..rendered })
            });
            let milliseconds = (Date::now() - started) as u32;
            store.send(OutcomeAction::Rendered { edit, answer: answer.map_err(Into::into), milliseconds });
        });
    });
}
