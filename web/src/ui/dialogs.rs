//! Opening a chart, the gallery, and the settings.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::modal::{DialogProps, Modal, close};
use super::repository::Repository;
use super::text_field::TextField;
use crate::bridge;
use crate::effects::{command, open};
use crate::form::{Settings, TypedLimits};
use crate::state::{Action, Example, Release, Side, ViewAction, WorkAction};
use crate::store::use_store;

#[derive(Properties, PartialEq)]
pub struct OpenProps {
    pub side: Side,
    pub on_close: Callback<()>,
}

#[component]
pub fn OpenDialog(OpenProps { side, on_close }: &OpenProps) -> Html {
    let side = *side;
    let store = use_store();
    let (title, takes) = match side {
        Side::Installed => {
            ("Open what is installed", "A packaged chart (.tgz), values, a release Secret or a manifest.")
        }
        _ => (
            if store.work.reviewing { "Open what to upgrade to" } else { "Open" },
            "A packaged chart (.tgz), values (.yaml), both, a review or a draft.",
        ),
    };
    let address = use_node_ref();
    let picked = store.starts(move |store, event: Event| {
        open::files(store, side, bridge::read_picked(&event.target_unchecked_into()));
        close(&event);
    });
    let field = address.clone();
    let onsubmit = store.starts(move |store, event: SubmitEvent| {
        event.prevent_default();
        if let Some(field) = field.cast::<HtmlInputElement>() {
            let text = field.value().trim().to_owned();
            if text.contains("helm ") { command::open(store, side, text) } else { open::address(store, side, text) }
        }
        close(&event);
    });
    html! {
        <Modal {title} class="open" {on_close}>
            <div class="cards">
                <label class="choice">
                    <strong>{"Archive or values files"}</strong>
                    <span>{takes}</span>
                    <input type="file" multiple=true onchange={&picked} />
                </label>
                <label class="choice">
                    <strong>{"Chart folder"}</strong>
                    <span>{"The folder that holds Chart.yaml."}</span>
                    <input type="file" webkitdirectory=true onchange={picked} />
                </label>
            </div>
            <form {onsubmit}>
                <label class="field">
                    {"Address of an archive or a values file, or a helm command"}
                    <input
                        ref={address} required=true inputmode="url" autocomplete="off" spellcheck="false"
                        placeholder="https://example.com/app-1.0.0.tgz, or helm install …"
                    />
                </label>
                <button class="primary">{"Fetch"}</button>
            </form>
            <Repository {side} />
            <p class="hint">{"You can also drop files anywhere on the page. Nothing is uploaded."}</p>
        </Modal>
    }
}

#[derive(Properties, PartialEq)]
pub struct ExampleCardsProps {
    /// Whether to offer the upgrades, or else the rest.
    pub upgrades: bool,
}

#[component]
pub fn ExampleCards(ExampleCardsProps { upgrades }: &ExampleCardsProps) -> Html {
    let store = use_store();
    let examples = use_memo((), |()| Example::all());
    let offered = examples.iter().enumerate().filter(|(_, example)| example.is_upgrade() == *upgrades);
    let cards = offered.map(|(index, example)| {
        let onclick = store.starts(move |store, event: MouseEvent| {
            close(&event);
            let example = Example::all().swap_remove(index);
            let message = format!("Opened the example “{}”.", example.title);
            store.send(ViewAction::ShowTab(example.tab));
            store.send(Action::Open(example.workspace(), message));
        });
        html! {
            <button class="choice" {onclick}><strong>{&example.title}</strong><span>{&example.summary}</span></button>
        }
    });
    html!(<div class="cards">{for cards}</div>)
}

#[component]
pub fn Gallery(DialogProps { on_close }: &DialogProps) -> Html {
    html! {
        <Modal title="Examples" class="gallery" {on_close}>
            <ExampleCards upgrades=false />
            <h3>{"Upgrades"}</h3>
            <ExampleCards upgrades=true />
        </Modal>
    }
}

#[component]
pub fn SettingsDialog(DialogProps { on_close }: &DialogProps) -> Html {
    let store = use_store();
    let setter = |part: fn(&mut Settings) -> &mut String| {
        let settings = store.work.inputs.settings.clone();
        store.on(move |text| {
            let mut settings = settings.clone();
            *part(&mut settings) = text;
            WorkAction::Configure(settings)
        })
    };
    let mut settings = store.work.inputs.settings.clone();
    let starts_open = use_state(|| *settings.limits != TypedLimits::default());
    let is_helm_3 = settings.helm_version == "3";
    let mut field = |label: &'static str, placeholder: &'static str, part: fn(&mut Settings) -> &mut String| {
        let value = part(&mut settings).clone();
        html!(<label class="field">{label}<TextField {value} {placeholder} on_change={setter(part)} /></label>)
    };
    let chosen = |event: Event| event.target_unchecked_into::<HtmlSelectElement>().value();
    html! {
        <Modal title="Settings" class="settings" {on_close}>
            if let Some(Release { target, .. }) = store.release.as_ref().filter(|_| store.work.reviewing) {
                <p class="hint">
                    {"Plans are for "}{&target.name}{" in "}{&target.namespace}
                    {", with the cluster's Kubernetes version and APIs. Choose another release under Cluster."}
                </p>
            } else {
                {field("Release name", "release-name", |settings| &mut settings.release_name)}
                {field("Namespace", "default", |settings| &mut settings.namespace)}
                {field("Kubernetes version", "Helm's default", |settings| &mut settings.kube_version)}
                {field("Extra API versions", "such as monitoring.coreos.com/v1", |settings| &mut settings.api_versions)}
                <label class="field">
                    {"CRDs to check custom resources against"}
                    <TextField
                        value={store.work.inputs.settings.crds.clone()} rows={Some(3)}
                        placeholder="what kubectl get crd -o yaml prints" on_change={setter(|settings| &mut settings.crds)}
                    />
                </label>
            }
            <label class="field">
                {"Helm version"}
                <select onchange={setter(|settings| &mut settings.helm_version).reform(chosen)}>
                    <option value="4" selected={!is_helm_3}>{"Helm 4"}</option>
                    <option value="3" selected={is_helm_3}>{"Helm 3"}</option>
                </select>
            </label>
            <details class="limits" open={*starts_open}>
                <summary>{"Limits on a render"}</summary>
                <div>
                    {field("Steps", "100,000,000", |settings| &mut settings.limits.steps)}
                    {field("Bytes produced", "536,870,912", |settings| &mut settings.limits.bytes)}
                    {field("Nested calls", "100,000", |settings| &mut settings.limits.calls)}
                    {field("Seconds", "30", |settings| &mut settings.limits.seconds)}
                </div>
            </details>
        </Modal>
    }
}
