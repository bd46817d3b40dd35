//! Asks which values give a field a value, and writes the answer into the user's file.

use chartroom_model::At;
use chartroom_protocol::{Location, Object, Source};
use web_sys::js_sys::Array;

use crate::bridge::{self, from_js, settled, to_js};
use crate::state::{Action, Notice, ViewAction, WorkAction};
use crate::store::Store;

/// The `---` and the `# Source` above each document.
const HEADING_LINES: u32 = 2;

/// Opens the dialog on the field at `line` of the manifests, or if it `is_new` on one to add beside that.
pub fn ask_how(store: &Store, objects: &[Object], line: u32, is_new: bool) {
    let Some(position) = objects.iter().rposition(|object| object.first_line <= line) else { return };
    let Object { kind, name, first_line, .. } = &objects[position];
    let skip = objects[..position].iter().filter(|other| other.kind == *kind && other.name == *name).count();
    let Ok(spec) = store.work.inputs.spec() else { return };
    let asked = store.work.clone();
    store.explainer.send_files(&asked.files);
    let index = line.saturating_sub(first_line + HEADING_LINES);
    let outcome =
        bridge::ask_how(&store.explainer.bridge, to_js(&spec), &asked.shown_values, kind, name, skip, index, is_new);
    let store = store.clone();
    wasm_bindgen_futures::spawn_local(async move {
        let outcome = match settled(outcome).await {
            Ok(outcome) => outcome,
            Err(message) => return store.send(Notice::error(message)),
        };
        if !Array::is_array(&outcome) {
            return from_js::<At>(outcome).iter().for_each(|at| store.send(ViewAction::Jump(Location::from(at))));
        }
        // Files that are followed on disk may change while the dialog is open.
        if store.work.inputs != asked.inputs || store.work.files != asked.files {
            return store.send(Notice::error("Nothing was written, since the chart or the values changed meanwhile."));
        }
        let part = |index| Array::from(&outcome).get(index).as_string().unwrap_or_default();
        let mut work = store.work.clone();
        work.apply(WorkAction::Write(Source::Values(part(0)), part(1).into()));
        work.apply(WorkAction::Show(Source::Values(part(0))));
        store.send(Action::Replace(work, part(2)));
    });
}
