//! Typed requests to `chartroom serve`. web/js/agent.ts holds the token.

use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Promise;

use crate::bridge::{from_js, settled};

#[wasm_bindgen(js_namespace = chartroomBridge)]
extern "C" {
    /// Whether the page was opened from the address that `chartroom serve` prints.
    #[wasm_bindgen(js_name = hasAgent)]
    pub fn is_present() -> bool;
    /// Posts `body` as JSON, unless it is undefined.
    #[wasm_bindgen(js_name = askAgent)]
    fn ask_agent(path: &str, body: JsValue) -> Promise;
}

/// The answer from `/api/PATH`, or a message for the user.
pub async fn get<T: DeserializeOwned>(path: &str) -> Result<T, String> {
    from_js(settled(ask_agent(path, JsValue::UNDEFINED)).await?)
}
