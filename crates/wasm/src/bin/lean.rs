//! The worker that the page starts with.

use chartroom_protocol::Request;
use chartroom_wasm::{Core, Worker};
use serde::de::IgnoredAny;
use wasm_bindgen::prelude::*;

/// Starts a worker.
#[wasm_bindgen]
pub fn start(env: JsValue) -> Result<Core, JsValue> {
    let mut worker = Worker::new(serde_wasm_bindgen::from_value(env)?);
    Ok(Core::new(move |request: Request<IgnoredAny>| worker.answer(request)))
}

fn main() {}
