//! What lets a review be commented on and ticked off.

use std::rc::Rc;

use chartroom_model::{Anchor, Discussion, Review, Tick};
use chartroom_protocol::Aspect;
use yew::prelude::*;

use super::form;
use super::placing::has_line;
use crate::effects::share::{self, Fingerprints};
use crate::effects::upgrade::use_aspect;
use crate::store::use_store;

/// It changes far more seldom than the store.
#[derive(Clone, PartialEq)]
pub struct Commenting {
    pub discussion: Rc<Discussion>,
    /// What new comments are being typed on.
    pub writing: Vec<Anchor>,
    review: Option<Rc<Review>>,
    shows_secrets: bool,
    fingerprints: Option<Rc<Fingerprints>>,
    pub on_write: Callback<Anchor>,
    pub on_tick: Callback<String>,
}

impl Commenting {
    /// The release's.
    pub fn namespace(&self) -> &str {
        self.review.as_ref().map_or("", |review| &review.namespace)
    }

    /// The ticks of an object as it now is.
    pub fn ticks(&self, object: &str) -> Vec<&Tick> {
        let mut all = self.fingerprints.iter().flat_map(|all| all.iter());
        let Some((_, fingerprint)) = all.find(|(name, _)| name == object) else { return Vec::new() };
        let mut ticks = self.discussion.ticks_of(object, fingerprint);
        ticks.retain(|tick| tick.is_given());
        ticks
    }

    /// What a thread is about. Its quoted line may date from when secrets were shown, so that must be on show too.
    pub fn subject(&self, on: &Anchor) -> String {
        let mut objects = self.review.iter().flat_map(|review| &review.objects);
        if on.line.is_empty() || self.shows_secrets || objects.any(|object| has_line(object, &on.line)) {
            return on.to_string();
        }
        Anchor { line: String::new(), ..on.clone() }.to_string()
    }
}

#[hook]
pub fn use_commenting(review: Option<&Rc<Review>>, shows_secrets: bool) -> Commenting {
    let store = use_store();
    let discussion = store.work.discussion.clone();
    let writing = form::being_written(&store.work);
    // They take a second plan, so they wait for the first tick.
    let has_ticks = !discussion.ticks.is_empty() && review.is_some();
    let answer = use_aspect::<Fingerprints>(has_ticks.then_some(Aspect::Fingerprints));
    let fingerprints = answer.last_good.filter(|_| answer.problem.is_none() && has_ticks);
    let now = use_mut_ref(|| None);
    now.replace(Some((store, fingerprints.clone().filter(|_| !answer.busy))));
    let latest = now.clone();
    let on_tick = use_callback((), move |object, ()| {
        let now = latest.borrow().clone();
        now.into_iter().for_each(|(store, known)| share::toggle_tick(&store, String::clone(&object), known));
    });
    let on_write = use_callback((), move |on, ()| {
        let now = now.borrow().clone();
        now.into_iter().for_each(|(store, _)| form::open(&store, form::key_of(&on), ""));
    });
    Commenting { discussion, writing, review: review.cloned(), shows_secrets, fingerprints, on_write, on_tick }
}
