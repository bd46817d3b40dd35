//! The worker that the page starts with.

use chartroom_chart::Options;
use chartroom_protocol::Request;
use chartroom_wasm::{Core, Session};
use serde::de::IgnoredAny;
use wasm_bindgen::prelude::*;

/// Starts a session.
#[wasm_bindgen]
pub fn start(surroundings: JsValue) -> Result<Core, JsValue> {
    let mut session = Session::new(serde_wasm_bindgen::from_value(surroundings)?, Options::lean);
    Ok(Core::new(move |request: Request<IgnoredAny>| session.answer(request)))
}

fn main() {}
