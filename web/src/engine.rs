//! Typed requests to the worker.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Edit, Files, Problem};
use chartroom_protocol::{FullRequest, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use yew::Callback;

use crate::bridge::{self, from_js, settled, to_js};
use crate::form::{Past, TypedLimits};
use crate::state::Download;

pub struct Engine {
    pub bridge: bridge::Engine,
    /// The files as the worker last heard of them.
    sent: RefCell<Arc<Files>>,
    recalled: RefCell<Rc<Past>>,
}

impl Engine {
    pub fn new(on_download: Callback<Option<Download>>) -> Self {
        let on_progress = Closure::<dyn Fn(JsValue)>::new(move |progress| on_download.emit(from_js(progress).ok()));
        Self::of(bridge::Engine::new(&on_progress.into_js_value()))
    }

    fn of(bridge: bridge::Engine) -> Self {
        Self { bridge, sent: RefCell::default(), recalled: RefCell::default() }
    }

    /// Sets the time limit. The worker refuses a render if it is no number.
    pub fn allow(&self, seconds: &str) {
        let seconds = TypedLimits::read(seconds).unwrap_or_default();
        self.bridge.allow(seconds.map(|seconds| seconds.try_into().unwrap_or(u32::MAX)));
    }

    /// Sees to it that the worker knows what is installed.
    pub fn recall(&self, past: &Rc<Past>) {
        if self.recalled.replace(past.clone()) != *past {
            self.bridge.hold(to_js(&Request::from(FullRequest::Recall(past.spec()))));
        }
    }

    /// A second worker in the same surroundings, which answers inquiries.
    pub fn explainer(&self) -> Self {
        Self::of(self.bridge.explainer())
    }

    /// Another worker like that one, for work that nothing else may wait behind.
    pub fn fork(&self) -> Self {
        Self::of(self.bridge.fork())
    }

    /// `T` is what the request's `Reply` holds.
    pub async fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T, Problem> {
        from_js(self.exchange(&request).await?).map_err(Problem::new)
    }

    /// The part of asking that is the same for every `T`, and so is compiled once.
    async fn exchange(&self, request: &Request) -> Result<JsValue, Problem> {
        #[derive(Deserialize)]
        struct Reply(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);
        let answer = settled(self.bridge.ask(to_js(request))).await.and_then(from_js::<Result<Reply, Problem>>);
        Ok(answer.map_err(Problem::new)??.0)
    }

    /// Asks about the chart made of `files`, of which the worker is sent only what it lacks.
    pub async fn ask_about<T: DeserializeOwned>(&self, files: &Arc<Files>, request: Request) -> Result<T, Problem> {
        self.send_files(files);
        self.ask(request).await
    }

    /// Makes later requests be about the chart made of `files`.
    pub fn send_files(&self, files: &Arc<Files>) {
        let sent = self.sent.replace(files.clone());
        self.bridge.edit(to_js(&Edit::between(&sent, files)));
    }
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
