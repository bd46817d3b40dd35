//! The shell that turns the requests of `chartroom_protocol` into calls of the driver. The `lean` program holds a
//! [`Worker`], which renders, and `full` a [`FullWorker`], which does the rest too. [`Core`] is either for JavaScript.
//! The `keys` program adds key generation to a lean worker.

mod assist;
mod call;
mod command;
mod explained;
mod fixes;
mod full;
mod history;
mod inspecting;
mod markdown;
mod objects;
mod releases;
mod schemas;
mod worker;

use chartroom_model::Problem;
pub use full::FullWorker;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
pub use worker::Worker;

/// A worker that takes and gives JavaScript values.
#[wasm_bindgen]
pub struct Core(Box<dyn FnMut(JsValue) -> Result<JsValue, JsValue>>);

impl Core {
    /// Wraps a worker's `answer`.
    pub fn new<Q: DeserializeOwned, A: Serialize>(mut answer: impl FnMut(Q) -> Result<A, Problem> + 'static) -> Self {
        // Otherwise all that JavaScript hears of a panic is "unreachable".
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        // Values may hold integers that a JavaScript number cannot.
        let serializer = serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true);
        Self(Box::new(move |request| Ok(answer(serde_wasm_bindgen::from_value(request)?).serialize(&serializer)?)))
    }
}

#[wasm_bindgen]
impl Core {
    /// Gives `{ Ok: reply }` or `{ Err: problem }`.
    pub fn answer(&mut self, request: JsValue) -> Result<JsValue, JsValue> {
        self.0(request)
    }
}
