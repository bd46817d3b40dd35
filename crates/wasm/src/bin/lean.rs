//! The worker that the page starts with.

use chartroom_protocol::Request;
use chartroom_template::Keys;
use chartroom_wasm::{Core, Worker};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_wasm_bindgen::{from_value, to_value};
use wasm_bindgen::prelude::*;

// These are the functions of the `keys` program, which `web/js/worker.ts` provides.
#[wasm_bindgen(js_namespace = chartroomKeys)]
extern "C" {
    fn generate(kind_and_seed: JsValue) -> JsValue;
    fn issue(request: JsValue) -> JsValue;
    fn check(pair: JsValue) -> JsValue;
}

const KEYS: Keys = Keys {
    generate: |kind, seed| call(generate, &(kind, seed)),
    stand_in: |kind, seed| call(generate, &(kind, seed)),
    issue: |request| call(issue, request),
    check: |pair| call(check, pair),
};

fn call<T: DeserializeOwned>(function: fn(JsValue) -> JsValue, argument: &impl Serialize) -> T {
    to_value(argument).map(function).and_then(from_value).expect("both programs have the same types")
}

/// Starts a worker. `has_keys` is whether the key code has been loaded.
#[wasm_bindgen]
pub fn start(env: JsValue, has_keys: bool) -> Result<Core, JsValue> {
    let mut worker = Worker::new(from_value(env)?);
    worker.keys = has_keys.then_some(KEYS);
    Ok(Core::new(move |request: Request<IgnoredAny>| worker.answer(request)))
}

fn main() {}
