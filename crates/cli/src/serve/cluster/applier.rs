//! The plans that the page was shown, held until one is applied.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use chartroom_agent::SavedPlan;
use chartroom_model::Review;
use chartroom_protocol::{Applying, ObjectProgress, Target};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Enough for several tabs.
const MAX_PLANS: usize = 16;

pub(super) struct Applier {
    pub(super) held: Arc<Mutex<BTreeMap<u32, Held>>>,
    pub(super) is_idle: Arc<AtomicBool>,
    pub(super) is_interrupted: Arc<AtomicBool>,
}

pub(super) struct Held {
    /// Applying takes it, so that it happens once.
    pub(super) plan: Option<SavedPlan>,
    pub(super) target: Target,
    pub(super) applying: Applying,
}

impl Held {
    pub(super) fn is_under_way(&self) -> bool {
        self.plan.is_none() && self.applying.outcome.is_none()
    }
}

pub(super) fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Applier {
    /// While a plan is being applied, one interrupt lets it mark its revision failed, and a second ends it at once.
    pub fn new() -> Result<Self> {
        let [is_idle, is_interrupted] = [true, false].map(|value| Arc::new(AtomicBool::new(value)));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, is_idle.clone())?;
            flag::register_conditional_shutdown(signal, 1, is_interrupted.clone())?;
            flag::register(signal, is_interrupted.clone())?;
        }
        Ok(Self { held: Arc::default(), is_idle, is_interrupted })
    }

    /// Gives the plan's number.
    pub fn hold(&self, plan: SavedPlan, review: &Review) -> u32 {
        let objects = review.objects.iter().map(|it| ObjectProgress {
            object: it.object.clone(),
            namespace: it.namespace.clone(),
            progress: None,
            detail: String::new(),
        });
        let applying = Applying { objects: objects.collect(), ..Applying::default() };
        let mut held = locked(&self.held);
        let id = held.last_key_value().map_or(1, |(last, _)| last + 1);
        held.retain(|other, it| ((id - other) as usize) < MAX_PLANS || it.is_under_way());
        let target = Target { name: plan.release.name.clone(), namespace: plan.release.namespace.clone() };
        held.insert(id, Held { plan: Some(plan), target, applying });
        id
    }
}
