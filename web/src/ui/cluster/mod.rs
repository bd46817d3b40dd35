//! The Upgrade view on a release of the cluster, under `chartroom serve`: its plan, and applying that.

mod applying;
mod controls;
mod releases;
mod sides;

use yew::prelude::*;

use self::applying::{Confirm, progress};
use self::controls::{ReleaseProps, acts, checkbox};
pub use self::releases::ClusterButton;
pub use self::sides::{ReleaseSide, live_side};
use super::comments::{AllComments, Commenting, tab_label, use_commenting};
use super::controls::{Empty, TabButton, tab_list};
use super::icon::Icon;
use super::review::{FindingList, ReviewView};
use super::upgrade::{Flags, report_buttons};
use crate::effects::cluster;
use crate::state::{ClusterAction, OutcomeAction, Pane, Release, ViewAction};
use crate::store::use_store;

#[component]
pub fn PlanOutput(ReleaseProps { release }: &ReleaseProps) -> Html {
    let store = use_store();
    let confirming = use_state(|| None);
    let answer = release.plan.as_ref().map(|(_, answer)| answer);
    let plan = release.shown_plan();
    let is_outdated = release.is_outdated(&store.work);
    let shows_comments = use_state_eq(|| false);
    let review = plan.map(|plan| &plan.review);
    let commenting = use_commenting(review, release.show_secrets);
    let marked = store.clone();
    use_effect_with(answer.filter(|_| !is_outdated).cloned(), move |answer| {
        let findings = answer.as_ref().map(|it| it.as_ref().map_or_else(|it| &it.findings, |it| &it.review.findings));
        marked.send(OutcomeAction::Reviewed(findings.cloned().unwrap_or_default().into()));
    });

    let is_planning = release.awaited.is_some();
    let is_applying = release.is_applying();
    let ready = plan.filter(|plan| plan.id.is_some() && !plan.is_refused && !is_outdated && !is_planning);
    let id = ready.and_then(|plan| plan.id);
    let open = confirming.setter();
    let close = confirming.setter();
    // A confirmation ends when its plan is outdated, even if the inputs then change back.
    let forget = confirming.setter();
    use_effect_with(id, move |_| forget.set(None));
    // The dialog is within this pane, so a window that narrows must not hide that.
    let confirm = store.on(move |_| {
        open.set(id);
        ViewAction::ShowPane(Pane::Output)
    });
    let Release { target, show_secrets, create_namespace, .. } = release.clone();
    let toggle_secrets = acts(&store, move |store, release| cluster::show_secrets(store, release, !show_secrets));
    let toggle_creating = store.sends(ClusterAction::CreateNamespace(!create_namespace));
    let tabs = [(false, html!("Review")), (true, tab_label(&commenting.discussion))].map(|(is_comments, label)| {
        let show = shows_comments.setter();
        html!(<TabButton selected={is_comments == *shows_comments} onclick={move |_| show.set(is_comments)}>{label}</TabButton>)
    });
    let foreign = store.work.inputs.values.iter().filter(|file| release.is_foreign(file));
    let content = match (&release.applying, answer) {
        (Some((_, applying)), _) => progress(&target, applying),
        (_, Some(Ok(_))) if *shows_comments => html!(<AllComments />),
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
            if plan.is_some() {
                <div class="bar plain upgrade-tabs">
                    {tab_list("Plan", tabs)}
                    <span class="spacer" />
                    {report_buttons(&store, review.filter(|_| !is_outdated))}
                </div>
            }
            for file in foreign {
                <p class="caution">
                    {&file.name}{" holds the values of another release, so plans leave it out. To use it here, delete its first line."}
                </p>
            }
            if is_outdated && !is_planning {
                <p class="caution">{"The chart, the values or the flags have changed since this plan. Plan again."}</p>
            } else if plan.is_some_and(|plan| plan.id.is_none()) {
                <p class="read-only">{"To apply a plan from here, start chartroom serve with "}<code>{"--allow-apply"}</code>{"."}</p>
            }
            <div class={classes!("column", "answer", is_outdated.then_some("outdated"))} aria-busy={is_planning.to_string()}>
                <ContextProvider<Commenting> context={commenting}>{content}</ContextProvider<Commenting>>
            </div>
            if let Some(plan) = ready.filter(|plan| plan.id == *confirming) {
                <Confirm {plan} {create_namespace} on_close={move |()| close.set(None)} />
            }
        </>
    }
}
