//! The release's history, and its live objects.

use chartroom_protocol::StoredRevision;
use yew::prelude::*;

use super::controls::{ReleaseProps, acts};
use super::releases::status;
use crate::effects::cluster;
use crate::state::{ClusterAction, Pane, Release, ViewAction, WorkAction};
use crate::store::{Store, use_store};
use crate::ui::code::Code;
use crate::ui::controls::{Empty, TabButton, arrow_keys, tab_list, tab_stop};
use crate::ui::findings::prose;

fn refresh(store: &Store) -> Html {
    let onclick = acts(store, |store, release| cluster::read(store, release, None));
    html!(<button class="outlined" {onclick}>{"Refresh"}</button>)
}

#[component]
pub fn ReleaseSide(ReleaseProps { release }: &ReleaseProps) -> Html {
    let store = use_store();
    let shows_manifest = use_state_eq(|| false);
    let Release { target, opened, .. } = release;
    let row = |revision: &StoredRevision| {
        let number = revision.number;
        let selected = revision.number == opened.shown;
        html! {
            <button
                role="option" aria-selected={selected.to_string()} tabindex={tab_stop(selected)}
                title={revision.description.clone()}
                onclick={acts(&store, move |store, release| cluster::read(store, release, Some(number)))}
            >
                <span class="step">{number}</span><strong>{&revision.chart}</strong>
                <span class="hint">{&revision.updated}{" · "}{&revision.description}</span>
                {status(revision)}
            </button>
        }
    };
    let tabs = [(false, "Installed values"), (true, "Manifest")].map(|(is_manifest, label)| {
        let show = shows_manifest.setter();
        html!(<TabButton selected={is_manifest == *shows_manifest} onclick={move |_| show.set(is_manifest)}>{label}</TabButton>)
    });
    let file = release.copy_of_values();
    let copy = store.starts(move |store, _| {
        store.send(WorkAction::AddValues(file.clone()));
        store.send(ViewAction::ShowPane(Pane::Values));
    });
    html! {
        <>
            <div class="intro">
                <p><strong>{&target.name}</strong><span class="hint">{" in "}{&target.namespace}</span></p>
                <p class="buttons">
                    {refresh(&store)}
                    <button disabled={release.is_applying()} onclick={store.sends(ClusterAction::Leave)}>
                        {"Review without the cluster"}
                    </button>
                </p>
            </div>
            {opened.advice.as_ref().filter(|_| !release.is_applying()).map(|advice| html!(<p class="caution">{prose(advice)}</p>))}
            if opened.history.is_empty() {
                <Empty title="Not installed">{"The plan will be an install."}</Empty>
            } else {
                <div class="picks stored" role="listbox" aria-label="History" onkeydown={arrow_keys()}>
                    {for opened.history.iter().map(row)}
                </div>
                <div class="bar">
                    {tab_list("What is installed", tabs)}
                    <span class="spacer" />
                    // A mask that was copied would be deployed in the secret's place.
                    <button
                        disabled={opened.hides_values || opened.values.is_empty()} onclick={copy}
                        title={opened.hides_values.then_some("Some of them are masked. Turn on Show secrets first.")}
                    >
                        {"Edit these values"}
                    </button>
                </div>
                if *shows_manifest {
                    <Code label="Stored manifest" text={&opened.manifest} />
                } else {
                    <Code label="Stored values" text={&opened.values} placeholder="# No values were supplied." />
                }
            }
        </>
    }
}

pub fn live_side(store: &Store, release: &Release) -> Html {
    html! {
        <>
            <div class="intro">
                <p><strong>{"What is in the cluster"}</strong></p>
                <p class="hint">{"The objects of the latest revision, as they were last read. Each plan reads them afresh."}</p>
                <p class="buttons">{refresh(store)}</p>
            </div>
            <Code label="Objects in the cluster" text={&release.opened.live} placeholder="# There are none." />
        </>
    }
}
