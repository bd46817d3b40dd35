//! The worker that is fetched once a chart shows. It explains, and has keys, time zones and Jinja.

use chartroom_wasm::{Core, FullSession};
use wasm_bindgen::prelude::*;

/// Starts a session.
#[wasm_bindgen]
pub fn start(surroundings: JsValue) -> Result<Core, JsValue> {
    let mut session = FullSession::new(serde_wasm_bindgen::from_value(surroundings)?);
    Ok(Core::new(move |request| session.answer(request)))
}

fn main() {}
