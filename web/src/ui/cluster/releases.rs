//! The list of the cluster's releases.

use chartroom_protocol::{Releases, StoredRevision, Target};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::agent;
use crate::bridge;
use crate::effects::cluster;
use crate::store::use_store;
use crate::ui::controls::use_paged;
use crate::ui::icon::Icon;
use crate::ui::modal::{DialogProps, Modal, close};
use crate::ui::text_field::TextField;

const PAGE: usize = 200;

pub fn status(revision: &StoredRevision) -> Html {
    let class = match &*revision.status {
        "deployed" => "create",
        "failed" => "delete",
        "superseded" | "uninstalled" => "none",
        _ => "keep",
    };
    html!(<span class={classes!("action", class)}>{&revision.status}</span>)
}

/// There is none without `chartroom serve`.
#[component]
pub fn ClusterButton() -> Html {
    let store = use_store();
    // The work that the page opens on must be there first. A shared link never leads to a release.
    use_effect_with(store.generation > 0, move |&has_started| {
        if has_started && agent::is_present() && bridge::read_fragment().is_none() {
            cluster::resume(store);
        }
    });
    let is_open = use_state(|| false);
    let open = is_open.setter();
    let close = is_open.setter();
    html! {
        <>
            if agent::is_present() {
                <button aria-label="Cluster" onclick={move |_| open.set(true)}>
                    {Icon::CLUSTER.draw()}<span class="wide-only">{"Cluster"}</span>
                </button>
            }
            if *is_open {
                <ReleasesDialog on_close={move |()| close.set(false)} />
            }
        </>
    }
}

#[component]
fn ReleasesDialog(DialogProps { on_close }: &DialogProps) -> Html {
    let store = use_store();
    let answer = use_state(|| None::<Result<Releases, String>>);
    let heard = answer.setter();
    use_effect_with((), move |()| {
        spawn_local(async move { heard.set(Some(agent::post("cluster/releases", &0).await)) })
    });
    let settings = &store.work.inputs.settings;
    let name = use_state(|| settings.release_name.clone());
    let namespace = use_state(|| settings.namespace.clone());
    let query = use_state(String::new);

    let releases = answer.as_ref().and_then(|answer| answer.as_ref().ok());
    let wanted = query.trim().to_lowercase();
    let is_wanted = |it: &&StoredRevision| {
        [&it.target.name, &it.target.namespace, &it.chart, &it.status].iter().any(|text| text.contains(&wanted))
    };
    let listed: Vec<_> = releases.iter().flat_map(|releases| &releases.latest).filter(is_wanted).collect();
    let row = |latest: &&StoredRevision| {
        let target = latest.target.clone();
        let onclick = store.starts(move |store, event: MouseEvent| {
            cluster::enter(store, target.clone());
            close(&event);
        });
        html! {
            <button {onclick}>
                <strong>{&latest.target.name}</strong><span>{&latest.target.namespace}</span>
                <span class="hint">{&latest.chart}</span>
                <span class="hint wide-only">{"revision "}{latest.number}{", "}{&latest.updated}</span>
                {status(latest)}
            </button>
        }
    };
    let rows = use_paged(listed.iter().map(row), PAGE);
    let target = Target { name: name.trim().into(), namespace: namespace.trim().into() };
    let is_unnamed = target.name.is_empty();
    let onsubmit = store.starts(move |store, event: SubmitEvent| {
        event.prevent_default();
        cluster::enter(store, target.clone());
        close(&event);
    });
    let field = |placeholder, search, text: &UseStateHandle<String>| {
        let typed = text.setter();
        html!(<TextField {placeholder} {search} value={(**text).clone()} on_change={move |text| typed.set(text)} />)
    };
    html! {
        <Modal title="Releases" class="releases" {on_close}>
            if let Some(releases) = releases {
                <div class="target">{Icon::CLUSTER.draw()}<p>{&releases.cluster}</p>{field("Search the releases", true, &query)}</div>
                if releases.is_partial {
                    <p class="hint">{"You may not list every namespace, so these are the releases in "}{&releases.namespace}{"."}</p>
                }
                if listed.is_empty() {
                    <p>{if wanted.is_empty() { "There are no releases." } else { "No release matches." }}</p>
                } else {
                    <div class="picks" role="group" aria-label="Releases">{rows}</div>
                }
            } else if let Some(Err(message)) = &*answer {
                <p class="refusal" role="alert">{message}</p>
            } else {
                <progress aria-label="Listing the releases" />
            }
            <form {onsubmit} hidden={answer.is_none()}>
                <label class="field">{"New release"}{field("its name", false, &name)}</label>
                <label class="field">{"Namespace"}{field("the usual one", false, &namespace)}</label>
                <button class="primary" disabled={is_unnamed}>{"Choose"}</button>
            </form>
        </Modal>
    }
}
