//! The worker that is fetched once a chart shows. It explains, and has keys, time zones and Jinja.

use chartroom_wasm::{Core, FullWorker};
use wasm_bindgen::prelude::*;

/// Starts a worker.
#[wasm_bindgen]
pub fn start(env: JsValue) -> Result<Core, JsValue> {
    let mut worker = FullWorker::new(serde_wasm_bindgen::from_value(env)?);
    Ok(Core::new(move |request| worker.answer(request)))
}

fn main() {}
