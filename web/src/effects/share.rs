//! The workspace as a link or a file, and ticks.

use std::rc::Rc;

use chartroom_model::{Discussion, Download, Parcel, Sending, Shared, Tick};
use chartroom_protocol::{Aspect, FullRequest};
use yew::prelude::*;

use super::latest::Latest;
use super::task::task;
use super::{preferences, receive, upgrade};
use crate::state::{Action, DiscussionAction, WorkAction};
use crate::store::{Store, use_store};
use crate::{agent, bridge};

pub const AUTHOR: &str = "author";

/// Each object's anchor and fingerprint.
pub type Fingerprints = Vec<(String, String)>;

/// Tells this browser's ticks from those of other reviewers, who may have the same name or none.
pub fn reviewer() -> String {
    thread_local! {
        static ID: String = preferences::get("reviewer").unwrap_or_else(|| {
            let id = bridge::fresh_id();
            preferences::set("reviewer", &id);
            id
        });
    }
    ID.with(String::clone)
}

pub fn discuss(store: &Store, action: DiscussionAction) {
    store.send(WorkAction::Discuss(action, bridge::fresh_id()));
}

/// Gives or takes back the tick of an object as it now is. The worker is asked for that unless it is `known`.
pub fn toggle_tick(store: &Store, object: String, known: Option<Rc<Fingerprints>>) {
    task(store, "Ticking", async move |store| {
        let all = match known {
            Some(known) => known,
            None => upgrade::ask(store, Aspect::Fingerprints).await.map_err(|problem| problem.message)?,
        };
        if let Some((object, fingerprint)) = all.iter().find(|(name, _)| *name == object).cloned() {
            let author = preferences::get(AUTHOR).unwrap_or_default();
            discuss(
                store,
                DiscussionAction::Toggle(Tick { object, fingerprint, author, edition: 0, reviewer: reviewer() }),
            );
        }
        Ok(())
    });
}

type Packed = Result<Rc<Parcel>, String>;

/// What is on show, and so is to be shared.
#[derive(Clone, PartialEq)]
struct Subject {
    shared: Shared,
    /// The cluster's plan, which takes the place of all but the comments.
    plan: Option<u32>,
    kept: Vec<u32>,
}

/// The number of the cluster's plan, if that is on show and is of the present inputs.
pub fn current_plan(store: &Store) -> Option<u32> {
    let release = store.release.as_ref().filter(|release| store.work.reviewing && !release.is_outdated(&store.work))?;
    Some(release.shown_plan()?.review_id)
}

impl Subject {
    fn new(store: &Store, kept: Vec<u32>) -> Self {
        let work = &store.work;
        let plan = current_plan(store);
        let is_review = plan.is_some() || work.reviewing && store.release.is_none() && work.upgrade.has_past();
        let mut shared = if is_review { work.shared() } else { work.preview() };
        // Packing adds to these, which must not start it again.
        shared.discussion.aliases.clear();
        Self { shared, plan, kept }
    }

    async fn pack(self, store: &Store, downloads: Vec<Download>) -> Packed {
        let mut sending = Box::new(Sending { shared: self.shared, downloads, kept: self.kept });
        sending.shared.discussion.aliases.clone_from(&store.work.discussion.aliases);
        let id = sending.shared.discussion.id.clone();
        let parcel: Rc<Parcel> = match self.plan {
            Some(plan) => agent::post("cluster/share", &(plan, sending)).await?,
            None => store.explainer.ask(FullRequest::Send(sending).into()).await.map_err(|problem| problem.message)?,
        };
        store.send(Action::MergeComments(
            Discussion { id, aliases: parcel.aliases.clone(), ..Discussion::default() }.into(),
        ));
        Ok(parcel)
    }
}

/// What is on show, packed with the secrets whose numbers are `kept`, and whether that is still for earlier wishes.
#[hook]
pub fn use_parcel(kept: Vec<u32>) -> (Option<Packed>, bool) {
    let store = use_store();
    let queue = use_memo((), |()| Latest::default());
    let downloads = use_mut_ref(|| None::<Vec<Download>>);
    let last = use_state(|| None::<(Subject, Packed)>);
    let set_last = last.setter();
    let due = Subject::new(&store, kept);
    let busy = last.as_ref().is_none_or(|(asked, _)| *asked != due);
    use_effect_with(due, move |due| {
        let due = due.clone();
        // Without one, the copies that come back could not be told to be of this review.
        if due.shared.discussion.id.is_empty() {
            return discuss(&store, DiscussionAction::Begin);
        }
        queue.run(async move {
            if downloads.borrow().is_none() {
                let mut found = Vec::new();
                for address in store.work.addresses.iter().filter(|address| !address.contains('?')) {
                    // A chart that is no longer there goes into the link.
                    found.extend(receive::download(address).await);
                }
                downloads.replace(Some(found));
            }
            let downloads = downloads.borrow().clone().unwrap_or_default();
            let packed = due.clone().pack(&store, downloads).await;
            set_last.set(Some((due, packed)));
        });
    });
    (last.as_ref().map(|(_, packed)| packed.clone()), busy)
}
