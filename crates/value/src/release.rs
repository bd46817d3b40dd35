//! Frees nested containers without overflowing the stack: a template loop can nest a list a million deep.

use std::cell::{Cell, RefCell};

use crate::Value;

const MAX_NESTED_DROPS: usize = 64;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static ANY_DEFERRED: Cell<bool> = const { Cell::new(false) };
    static DEFERRED: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

/// Drops a container's children, leaving those too far down for the outermost call.
pub(crate) fn release(children: impl Iterator<Item = Value>) {
    let depth = DEPTH.get();
    if depth == MAX_NESTED_DROPS {
        DEFERRED.with_borrow_mut(|deferred| deferred.extend(children));
        ANY_DEFERRED.set(true);
        return;
    }
    DEPTH.set(depth + 1);
    children.for_each(drop);
    while depth == 0 && ANY_DEFERRED.replace(false) {
        drop(DEFERRED.take());
    }
    DEPTH.set(depth);
}
