//! The bar across the bottom.

use yew::prelude::*;

use super::controls::count;
use super::findings::FindingsTally;
use super::following::Following;
use super::icon::Icon;
use super::share::LeftOut;
use crate::bridge;
use crate::state::{Action, ViewAction};
use crate::store::use_store;

/// With no step left a button is not `disabled`, which would take the focus from it. Ctrl+Z finds it by its id.
#[component]
fn Steps() -> Html {
    let store = use_store();
    let [back, forward] = store.edits.next_steps();
    let button = |id: &'static str, verb: &str, icon: Icon, step: Option<&str>, action: Action| {
        let label = step.map_or_else(|| format!("Nothing to {id}"), |step| format!("{verb}: {step}"));
        html! {
            <button
                {id} class="square" aria-label={label.clone()} title={label} aria-disabled={step.is_none().to_string()}
                onclick={store.sends(action)}
            >
                {icon.draw()}
            </button>
        }
    };
    html! {
        <span class="steps-taken">
            {button("undo", "Undo", Icon::UNDO, back, Action::Undo)}
            {button("redo", "Redo", Icon::REDO, forward, Action::Redo)}
        </span>
    }
}

#[component]
pub fn StatusBar() -> Html {
    let store = use_store();
    let outcome = &store.outcome;
    let summary = match (&outcome.problem, &outcome.rendered) {
        (Some(_), _) => html!(<span class="failed">{Icon::ALERT.draw()}{"The render failed"}</span>),
        (None, Some(rendered)) => html! {
            <span>
                {Icon::CHECK.draw()}
                {count(rendered.objects.len(), "object")}{format!(" in {} ms", outcome.milliseconds)}
            </span>
        },
        (None, None) => Html::default(),
    };
    let stop = store.starts(|store, _| store.engine.bridge.stop("You stopped the render."));
    let stop_tasks = store.starts(|store, _| {
        store.send(ViewAction::StopTasks);
        bridge::stop_downloads();
    });
    let activity = match (&store.view.download, store.view.tasks.last()) {
        (Some(download), _) => {
            let label = format!("Loading {}", download.what);
            html! {
                <span><progress aria-label={label.clone()} value={format!("{:.2}", download.fraction)} />{label}</span>
            }
        }
        (None, Some(task)) => html! {
            <span class="late">
                <progress aria-label={task.label} />{task.label}
                <button class="link" onclick={stop_tasks}>{"Stop"}</button>
            </span>
        },
        (None, None) if outcome.busy => html! {
            <span class="late">
                <progress aria-label="Rendering" />{"Rendering"}<button class="link" onclick={stop}>{"Stop"}</button>
            </span>
        },
        (None, None) => Html::default(),
    };
    let settings = &store.work.inputs.settings;
    let helm = if settings.helm_version.is_empty() { "4" } else { &settings.helm_version };
    // A plan takes these from the chosen release and its cluster.
    let target = store.release.as_ref().filter(|_| store.work.reviewing).map(|release| &release.target);
    let named = [
        ("Release", target.map_or(&*settings.release_name, |target| &target.name)),
        ("Namespace", target.map_or(&*settings.namespace, |target| &target.namespace)),
        ("Kubernetes", target.map_or(&*settings.kube_version, |_| "")),
    ];
    let named = named.into_iter().filter(|(_, value)| !value.is_empty());
    html! {
        <footer aria-busy={(outcome.busy || !store.view.tasks.is_empty()).to_string()}>
            <Steps />
            if !store.work.reviewing {
                {summary}
                <FindingsTally />
            }
            {activity}
            <span class="spacer" />
            <LeftOut />
            <Following />
            {for named.map(|(name, value)| html!(<span class="wide-only">{name}{" "}{value}</span>))}
            <span>{"Helm "}{helm}</span>
        </footer>
    }
}
