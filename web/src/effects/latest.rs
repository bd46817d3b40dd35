//! A queue that keeps up with typing.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use gloo::timers::callback::Timeout;

use crate::engine::Engine;

/// How long a new job waits for an outdated one, before the worker is replaced.
const PATIENCE_MS: u32 = 1500;

/// Runs one job at a time. Of those that arrive meanwhile, only the last is kept.
#[derive(Default)]
pub struct Latest {
    next: RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>>,
    running: Cell<bool>,
    to_stop: Option<Rc<Engine>>,
    impatience: RefCell<Option<Timeout>>,
}

impl Latest {
    /// A queue that stops `engine` rather than wait long for an outdated job.
    pub fn impatient(engine: Rc<Engine>) -> Self {
        Self { to_stop: Some(engine), ..Self::default() }
    }

    pub fn run(self: Rc<Self>, job: impl Future<Output = ()> + 'static) {
        self.next.replace(Some(Box::pin(job)));
        if !self.running.replace(true) {
            wasm_bindgen_futures::spawn_local(self.drain());
        } else if let Some(engine) = self.to_stop.clone() {
            let replace_worker = || Timeout::new(PATIENCE_MS, move || engine.bridge.stop("A later edit took over."));
            self.impatience.borrow_mut().get_or_insert_with(replace_worker);
        }
    }

    async fn drain(self: Rc<Self>) {
        while let Some(job) = self.next.take() {
            job.await;
            self.impatience.take();
        }
        self.running.set(false);
    }
}
