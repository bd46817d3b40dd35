//! The worker that is fetched once a chart shows. It explains, and has keys, time zones and Jinja.

use chartroom_session::Progress;
use chartroom_wasm::{Core, FullWorker};
use serde::Serialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(message: JsValue);
}

/// A message that is sent while an answer is still being worked out.
#[derive(Serialize)]
struct Step {
    progress: Progress,
}

/// Starts a worker.
#[wasm_bindgen]
pub fn start(env: JsValue) -> Result<Core, JsValue> {
    let mut worker = FullWorker::new(serde_wasm_bindgen::from_value(env)?);
    worker.on_progress = |progress| _ = serde_wasm_bindgen::to_value(&Step { progress }).map(post_message);
    Ok(Core::new(move |request| worker.answer(request)))
}

fn main() {}
