//! Typed requests to the worker.

use std::cell::RefCell;
use std::rc::Rc;

use chartroom_protocol::{Edit, Files, Problem, Request};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use yew::Callback;

use crate::bridge::{self, from_js, settled, to_js};
use crate::state::Download;

pub struct Engine {
    pub bridge: bridge::Engine,
    /// The files as the worker last heard of them.
    sent: RefCell<Rc<Files>>,
}

impl Engine {
    pub fn new(on_download: Callback<Option<Download>>) -> Self {
        let on_progress = Closure::<dyn Fn(JsValue)>::new(move |progress| on_download.emit(from_js(progress).ok()));
        Self { bridge: bridge::Engine::new(&on_progress.into_js_value()), sent: RefCell::default() }
    }

    /// `T` is what the request's `Reply` holds.
    pub async fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T, Problem> {
        settled(self.bridge.ask(to_js(&request))).await.and_then(from_js).map_err(Problem::new)?
    }

    /// Asks about the chart made of `files`, of which the worker is sent only what it lacks.
    pub async fn ask_about<T: DeserializeOwned>(&self, files: &Rc<Files>, request: Request) -> Result<T, Problem> {
        let sent = self.sent.replace(files.clone());
        self.bridge.edit(to_js(&Edit::between(&sent, files)));
        self.ask(request).await
    }
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
