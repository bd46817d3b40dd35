//! Typed requests to `chartroom serve`. web/js/agent.ts holds the token.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Promise;

use crate::bridge::{from_js, settled, to_js};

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

/// The same for a request with a `body`.
pub async fn post<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> Result<T, String> {
    from_js(post_js(path, to_js(body)).await?)
}

/// The same without types, which keeps a generic caller small.
pub async fn post_js(path: &str, body: JsValue) -> Result<JsValue, String> {
    settled(ask_agent(path, body)).await
}
