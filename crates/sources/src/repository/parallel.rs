//! Work on several threads, and answers that are worked out once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{panic, thread};

/// As much as a main thread has, since a render recurses as deeply on any thread.
const STACK_BYTES: usize = 8 << 20;

/// Answers by their questions. A second thread that asks the same waits for the first.
pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// The answer for `key`, which `work` gives if there is none yet.
    pub fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(work).clone()
    }

    /// The answer for `key`, if there is one.
    pub fn settled(&self, key: &K) -> Option<V> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key)?.get().cloned()
    }

    /// A memo that starts with those of these answers that still hold.
    pub fn keeping(&self, holds: impl Fn(&K, &V) -> bool) -> Self
    where
        K: Clone,
    {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        answers.retain(|key, cell| cell.get().is_some_and(|answer| holds(key, answer)));
        Self(answers.into())
    }
}

/// The result of `work` for each item, in order.
pub(crate) fn map<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_with(threads, items, |(), item| work(item))
}

/// The same, where each thread keeps a state of its own.
pub(crate) fn map_with<S: Default, T: Sync, R: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&mut S, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let run = || {
        let mut state = S::default();
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return results };
            results.push((index, work(&mut state, item)));
        }
    };
    let mut results = thread::scope(|scope| {
        // Where no thread can be started, this one does all the work.
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).ok();
        let others: Vec<_> = (1..threads.min(items.len())).filter_map(start).collect();
        let mut results = run();
        results.extend(others.into_iter().flat_map(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it))));
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
