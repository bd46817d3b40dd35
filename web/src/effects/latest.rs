//! A queue that keeps up with typing.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

/// Runs one job at a time. Of those that arrive meanwhile, only the last is kept.
#[derive(Default)]
pub struct Latest {
    next: RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>>,
    running: Cell<bool>,
}

impl Latest {
    pub fn run(self: Rc<Self>, job: impl Future<Output = ()> + 'static) {
        self.next.replace(Some(Box::pin(job)));
        if !self.running.replace(true) {
            wasm_bindgen_futures::spawn_local(async move {
                while let Some(job) = self.next.take() {
                    job.await;
                }
                self.running.set(false);
            });
        }
    }
}
