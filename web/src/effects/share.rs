//! The workspace as a link or a file, and ticks.

use std::rc::Rc;

use chartroom_model::{Download, Parcel, Sending, Shared, Tick};
use chartroom_protocol::{Aspect, FullRequest};
use yew::prelude::*;

use super::latest::Latest;
use super::task::task;
use super::{preferences, receive, upgrade};
use crate::bridge;
use crate::state::{TalkAction, WorkAction};
use crate::store::{Store, use_store};

pub const AUTHOR: &str = "author";

/// Each object's anchor and fingerprint.
pub type Fingerprints = Vec<(String, String)>;

pub fn talk(store: &Store, action: TalkAction) {
    store.send(WorkAction::Talk(action, bridge::fresh_id()));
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
            talk(store, TalkAction::Toggle(Tick { object, fingerprint, author, edition: 0 }));
        }
        Ok(())
    });
}

type Packed = Result<Rc<Parcel>, String>;

/// The workspace, packed with the secrets whose numbers are `kept`, and whether that is still for earlier wishes.
#[hook]
pub fn use_parcel(kept: Vec<u32>) -> (Option<Packed>, bool) {
    let store = use_store();
    let queue = use_memo((), |()| Latest::default());
    let downloads = use_mut_ref(|| None::<Vec<Download>>);
    let last = use_state(|| None::<((Shared, Vec<u32>), Packed)>);
    let (due, set_last) = ((store.work.shared(), kept), last.setter());
    let busy = last.as_ref().is_none_or(|(asked, _)| *asked != due);
    use_effect_with(due, move |due| {
        let (shared, kept) = due.clone();
        // Without one, the copies that come back could not be told to be of this review.
        if shared.discussion.id.is_empty() {
            return talk(&store, TalkAction::Begin);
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
            let sending = Sending { shared: shared.clone(), downloads, kept: kept.clone() };
            let packed = store.explainer.ask(FullRequest::Send(sending.into()).into()).await;
            set_last.set(Some(((shared, kept), packed.map_err(|problem| problem.message))));
        });
    });
    (last.as_ref().map(|(_, packed)| packed.clone()), busy)
}
