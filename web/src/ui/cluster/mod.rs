//! The Upgrade view on a release of the cluster, under `chartroom serve`: its plan, and applying that.

mod applying;
mod releases;
mod sides;

use yew::prelude::*;

use self::applying::{Confirm, progress};
pub use self::releases::ClusterButton;
pub use self::sides::{ReleaseSide, live_side};
use super::controls::Empty;
use super::icon::Icon;
use super::review::{FindingList, ReviewView};
use super::upgrade::Flags;
use crate::effects::cluster;
use crate::state::{ClusterAction, OutcomeAction, Pane, Release, ViewAction};
use crate::store::{Store, use_store};

#[derive(Properties, PartialEq)]
pub struct ReleaseProps {
    pub release: Release,
}

/// A callback that starts an effect on the release.
fn acts<E>(store: &Store, effect: impl Fn(&Store, &Release) + 'static) -> Callback<E> {
    store.starts(move |store, _| store.release.iter().for_each(|release| effect(store, release)))
}

fn checkbox(label: &'static str, checked: bool, disabled: bool, onchange: Callback<Event>) -> Html {
    html!(<label class="check"><input type="checkbox" {checked} {disabled} {onchange} />{label}</label>)
}

#[component]
pub fn PlanOutput(ReleaseProps { release }: &ReleaseProps) -> Html {
    let store = use_store();
    let confirming = use_state(|| None);
    let answer = release.plan.as_ref().map(|(_, answer)| answer);
    let plan = answer.and_then(|answer| answer.as_ref().ok());
    let is_outdated = release.plan.as_ref().is_some_and(|(asked, _)| **asked != release.planning(&store.work));
    let marked = store.clone();
    use_effect_with(answer.filter(|_| !is_outdated).cloned(), move |answer| {
        let findings = answer.as_ref().map(|it| it.as_ref().map_or_else(|it| &it.findings, |it| &it.review.findings));
        marked.send(OutcomeAction::Reviewed(findings.cloned().unwrap_or_default().into()));
    });

    let (is_planning, is_applying) = (release.awaited.is_some(), release.is_applying());
    let ready = plan.filter(|plan| plan.id.is_some() && !plan.is_refused && !is_outdated && !is_planning);
    let (id, open, close) = (ready.and_then(|plan| plan.id), confirming.setter(), confirming.setter());
    // The dialog is within this pane, so a window that narrows must not hide that.
    let confirm = store.on(move |_| {
        open.set(id);
        ViewAction::ShowPane(Pane::Output)
    });
    let Release { target, show_secrets, create_namespace, .. } = release.clone();
    let toggle_secrets = acts(&store, move |store, release| cluster::show_secrets(store, release, !show_secrets));
    let toggle_creating = store.sends(ClusterAction::CreateNamespace(!create_namespace));
    let content = match (&release.applying, answer) {
        (Some((_, applying)), _) => progress(&target, applying),
        (_, Some(Ok(plan))) => html!(<div class="scroller"><ReviewView review={&plan.review} /></div>),
        (_, Some(Err(problem))) => html! {
            <div class="findings problem" role="alert">
                if problem.findings.is_empty() {
                    <p class="refusal">{&problem.message}</p>
                } else {
                    <FindingList findings={problem.findings.clone()} />
                }
            </div>
        },
        _ if is_planning => html!(<Empty title="Asking the cluster…"><progress aria-label="Planning" /></Empty>),
        _ => html! {
            <Empty title="No plan yet">
                {"Plan works out what the chart and the values under “Upgrade to” would do to this release, and has \
                  the API server try each write. It changes nothing."}
            </Empty>
        },
    };
    html! {
        <>
            <Flags>
                <button
                    class={if ready.is_some() { "outlined" } else { "primary" }} disabled={is_planning || is_applying}
                    onclick={acts(&store, cluster::plan)}
                >
                    {"Plan"}
                </button>
                if plan.is_some_and(|plan| plan.id.is_some()) {
                    <button class="primary" disabled={ready.is_none()} onclick={confirm}>{"Apply…"}</button>
                }
            </Flags>
            <div class="bar plain target">
                {Icon::CLUSTER.draw()}
                <p>
                    <strong>{&target.name}</strong>{" in "}<strong>{&target.namespace}</strong>{" on "}
                    {plan.map_or(&release.opened.cluster, |plan| &plan.cluster)}
                </p>
                if release.opened.is_vacant {
                    {checkbox("Create the namespace", create_namespace, is_applying, toggle_creating)}
                }
                {checkbox("Show secrets", show_secrets, is_applying, toggle_secrets)}
            </div>
            if is_outdated && !is_planning {
                <p class="caution">{"The chart, the values or the flags have changed since this plan. Plan again."}</p>
            } else if plan.is_some_and(|plan| plan.id.is_none()) {
                <p class="read-only">{"To apply a plan from here, start chartroom serve with "}<code>{"--allow-apply"}</code>{"."}</p>
            }
            <div class={classes!("column", "answer", is_outdated.then_some("outdated"))} aria-busy={is_planning.to_string()}>
                {content}
            </div>
            if let Some(plan) = ready.filter(|plan| plan.id == *confirming) {
                <Confirm {plan} {create_namespace} on_close={move |()| close.set(None)} />
            }
        </>
    }
}
