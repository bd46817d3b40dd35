//! Messages at the top and the bottom of the page.

use yew::prelude::*;

use super::controls::{IconButton, count};
use super::findings::FindingsTally;
use super::following::Following;
use super::icon::Icon;
use super::share::LeftOut;
use crate::state::ViewAction;
use crate::store::use_store;

#[component]
pub fn NoticeBar() -> Html {
    let store = use_store();
    let Some(notice) = &store.view.notice else { return Html::default() };
    html! {
        <div
            class={classes!("notice", notice.is_error.then_some("error"))}
            role={if notice.is_error { "alert" } else { "status" }}
        >
            <p>{&notice.message}</p>
            if let Some((label, action)) = &notice.offer {
                <button class="link" onclick={store.sends((**action).clone())}>{*label}</button>
            }
            <IconButton icon={Icon::CLOSE} label="Dismiss" onclick={store.sends(ViewAction::Notify(None))} />
        </div>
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
    let activity = match (&store.view.download, store.view.task) {
        (Some(download), _) => {
            let label = format!("Loading {}", download.what);
            html! {
                <span><progress aria-label={label.clone()} value={format!("{:.2}", download.fraction)} />{label}</span>
            }
        }
        (None, Some(task)) => html!(<span class="late"><progress aria-label={task} />{task}</span>),
        (None, None) if outcome.busy => html! {
            <span class="late">
                <progress aria-label="Rendering" />{"Rendering"}<button class="link" onclick={stop}>{"Stop"}</button>
            </span>
        },
        (None, None) => Html::default(),
    };
    let settings = &store.work.inputs.settings;
    let helm = if settings.helm_version.is_empty() { "4" } else { &settings.helm_version };
    let named = [
        ("Release", &settings.release_name),
        ("Namespace", &settings.namespace),
        ("Kubernetes", &settings.kube_version),
    ];
    let named = named.into_iter().filter(|(_, value)| !value.is_empty());
    html! {
        <footer aria-busy={(outcome.busy || store.view.task.is_some()).to_string()}>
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
