//! The worker that the page starts with.

use chartroom_template::Extras;
use chartroom_wasm::Core;
use wasm_bindgen::prelude::*;

/// Starts a session.
#[wasm_bindgen]
pub fn start(surroundings: JsValue) -> Result<Core, JsValue> {
    Core::new(surroundings, Extras::NONE)
}

fn main() {}
