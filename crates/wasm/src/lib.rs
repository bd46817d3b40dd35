//! The core behind the requests of `chartroom_protocol`. A [`Session`] answers them, and [`Core`] is one for
//! JavaScript. The `lean` and `full` programs differ only in the [`Extras`] that they name.

mod assist;
mod inputs;
mod objects;
mod problem;
mod session;

use chartroom_template::Extras;
pub use session::Session;
use wasm_bindgen::prelude::*;

/// A session that takes and gives JavaScript values.
#[wasm_bindgen]
pub struct Core(Session);

impl Core {
    /// `surroundings` is a [`chartroom_protocol::Surroundings`].
    pub fn new(surroundings: JsValue, extras: Extras) -> Result<Self, JsValue> {
        // Otherwise all that JavaScript hears of a panic is "unreachable".
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        Ok(Self(Session::new(serde_wasm_bindgen::from_value(surroundings)?, extras)))
    }
}

#[wasm_bindgen]
impl Core {
    /// Gives `{ Ok: reply }` or `{ Err: problem }`.
    pub fn answer(&mut self, request: JsValue) -> Result<JsValue, JsValue> {
        Ok(serde_wasm_bindgen::to_value(&self.0.answer(serde_wasm_bindgen::from_value(request)?))?)
    }
}
