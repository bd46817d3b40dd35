//! Requests about the cluster. Each goes back to a click, and none to an edit or an address.

use std::rc::Rc;

use chartroom_model::Problem;
use chartroom_protocol::{Applying, ClusterPlan, Confirmation, Opened, Opening, Target};
use gloo::timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;

use super::task::task;
use crate::agent;
use crate::state::{ClusterAction, Notice, Release};
use crate::store::Store;

const PAUSE_MS: u32 = 200;
const READING: &str = "Reading the release";

async fn opened(opening: &Opening) -> Result<Rc<Opened>, String> {
    agent::post("cluster/release", opening).await
}

/// Makes a release, installed or not, the one that the Upgrade view is about.
pub fn enter(store: &Store, target: Target) {
    task(store, READING, async move |store| {
        let opening = Opening { target, revision: None, show_secrets: false };
        let under_way = under_way().await;
        let opened = opened(&opening).await?;
        let target = Target { namespace: opened.namespace.clone(), ..opening.target };
        store.send(ClusterAction::Enter(target.clone(), opened.clone()));
        if let Some((id, _)) = under_way.filter(|(_, applied)| *applied == target) {
            store.send(ClusterAction::Confirmed(id));
            follow(store.clone(), Release::new(target, opened), id, Applying::default());
        }
        Ok(())
    });
}

/// The plan that `chartroom serve` is applying. Asking does not contact the cluster.
async fn under_way() -> Option<(u32, Target)> {
    agent::post("applying", &0).await.ok()?
}

/// Shows the progress of a plan that was confirmed before the page was loaded.
pub fn resume(store: Store) {
    spawn_local(async move { under_way().await.into_iter().for_each(|(_, target)| enter(&store, target)) });
}

/// Reads the release again, with the values and the manifest of one revision, or else of the latest.
pub fn read(store: &Store, release: &Release, revision: Option<u32>) {
    let opening = Opening { target: release.target.clone(), revision, show_secrets: release.show_secrets };
    task(store, READING, async move |store| {
        let opened = opened(&opening).await?;
        store.send(ClusterAction::Read(opening, opened));
        Ok(())
    });
}

pub fn plan(store: &Store, release: &Release) {
    let store = store.clone();
    let release = release.clone();
    let planning = Rc::new(release.planning(&store.work));
    store.send(ClusterAction::Asked(planning.clone()));
    spawn_local(async move {
        let answer = agent::post::<Result<Rc<ClusterPlan>, Problem>>("cluster/plan", &planning).await;
        let answer = answer.unwrap_or_else(|message| Err(Problem::new(message)));
        let next = release.opened.history.first().map_or(1, |latest| latest.number + 1);
        if answer.as_ref().is_ok_and(|plan| (plan.review.revision, &plan.cluster) != (next, &release.opened.cluster)) {
            read(&store, &release, None);
        }
        store.send(ClusterAction::Planned(planning, answer.map_err(Rc::new)));
    });
}

/// Masking is the program's work, so what is on show is asked for again.
pub fn show_secrets(store: &Store, release: &Release, show_secrets: bool) {
    store.send(ClusterAction::ShowSecrets(show_secrets));
    let release = Release { show_secrets, ..release.clone() };
    read(store, &release, Some(release.opened.shown));
    if release.plan.is_some() || release.awaited.is_some() {
        plan(store, &release);
    }
}

pub fn apply(store: &Store, release: &Release, confirmation: Confirmation) {
    let store = store.clone();
    let release = release.clone();
    store.send(ClusterAction::Confirmed(confirmation.id));
    spawn_local(async move {
        let answer = agent::post("cluster/apply", &confirmation).await;
        follow(store, release, confirmation.id, answer.unwrap_or_else(|message| ended(Applying::default(), message)));
    });
}

fn ended(last: Applying, message: String) -> Applying {
    Applying { outcome: Some(Err(message)), ..last }
}

fn follow(store: Store, release: Release, id: u32, applying: Applying) {
    store.send(ClusterAction::Progressed(id, applying.clone().into()));
    let Some(outcome) = &applying.outcome else {
        let ask = async move {
            let news = agent::post("cluster/progress", &id).await;
            let lost = |cause| ended(applying, format!("{cause} The release's history tells how far it came."));
            follow(store, release, id, news.unwrap_or_else(lost));
        };
        Timeout::new(PAUSE_MS, || spawn_local(ask)).forget();
        return;
    };
    read(&store, &release, None);
    // The user may be looking at something else by now.
    if outcome.is_err() {
        store.send(Notice::error(format!("The plan for {} was not completed.", release.target.name)));
    }
}
