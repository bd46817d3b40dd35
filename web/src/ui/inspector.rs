//! The page's side of the template inspector, which web/js/inspector draws.

use std::rc::Rc;

use chartroom_protocol::{Location, Rendered, Source};
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::bridge::{self, to_js};
use crate::state::{Tab, ViewAction};
use crate::store::{Store, use_store};

/// A render that took longer than this to fail is not repeated at each hover.
const SLOW_MS: u32 = 10_000;

/// Tells the inspector of each render.
#[hook]
pub fn use_inspector(store: &Store) {
    let store = store.clone();
    use_effect_with((store.outcome.edit, store.outcome.busy, store.work.reviewing), move |&(_, busy, reviewing)| {
        let outcome = &store.outcome;
        // A render that was stopped has no findings.
        let is_unfit =
            outcome.problem.as_ref().is_some_and(|it| it.findings.is_empty() || outcome.milliseconds > SLOW_MS);
        let state = if busy {
            "busy"
        } else if is_unfit {
            "unfit"
        } else {
            "done"
        };
        let explainer = store.explainer.clone();
        let jump = store.on(ViewAction::Jump);
        let open = Closure::<dyn Fn(String, u32)>::new(move |file, line| {
            jump.emit(Location { source: Source::Chart(file), line: Some(line) });
        });
        let prepare = Closure::<dyn Fn() -> JsValue>::new(move || {
            store.explainer.send_files(&store.work.files);
            store.work.inputs.spec().map_or(JsValue::UNDEFINED, |spec| to_js(&spec))
        });
        bridge::inspect(&explainer.bridge, prepare.into_js_value(), open.into_js_value(), state, reviewing);
    });
}

/// When another template is opened, brings what it writes into view. The reader is at `line` of the manifests.
#[hook]
pub fn use_output_of_open_file(rendered: &Rc<Rendered>, line: u32, is_explaining: bool, show_line: Callback<u32>) {
    let store = use_store();
    let last = use_mut_ref(|| store.view.jump.as_ref().map(|(_, count)| *count));
    let is_first = use_mut_ref(|| true).replace(false);
    let jumps = store.view.jump.as_ref().map(|(_, count)| *count);
    // A link in the explanation of a line must not take that line away.
    let stays = is_first || last.replace(jumps) != jumps && is_explaining;
    let rendered = rendered.clone();
    use_effect_with(store.work.shown_file.clone(), move |file| {
        let own = || rendered.objects.iter().filter(|object| object.file == *file);
        match (own().next(), store.view.tab) {
            _ if stays => {}
            (Some(first), tab) => {
                if !own().any(|object| (object.first_line..=object.last_line).contains(&line)) {
                    show_line.emit(first.first_line);
                }
                if tab == Tab::Notes {
                    store.send(ViewAction::ShowTab(Tab::Manifests));
                }
            }
            (None, Tab::Manifests) if file == "templates/NOTES.txt" => store.send(ViewAction::ShowTab(Tab::Notes)),
            (None, _) => {}
        }
    });
}
