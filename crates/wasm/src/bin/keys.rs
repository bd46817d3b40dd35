//! The key code, which the lean worker calls once a chart has asked for it.

use serde_wasm_bindgen::{from_value, to_value};
use wasm_bindgen::prelude::*;

/// [`chartroom_keys::generate`]
#[wasm_bindgen]
pub fn generate(kind_and_seed: JsValue) -> Result<JsValue, JsValue> {
    let (kind, seed) = from_value(kind_and_seed)?;
    Ok(chartroom_keys::generate(kind, seed).into())
}

/// [`chartroom_keys::issue`]
#[wasm_bindgen]
pub fn issue(request: JsValue) -> Result<JsValue, JsValue> {
    Ok(to_value(&chartroom_keys::issue(&from_value(request)?))?)
}

/// [`chartroom_keys::check`]
#[wasm_bindgen]
pub fn check(pair: JsValue) -> Result<JsValue, JsValue> {
    Ok(to_value(&chartroom_keys::check(&from_value(pair)?))?)
}

fn main() {}
