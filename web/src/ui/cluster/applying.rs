//! The confirmation of a plan, and its progress.

use std::rc::Rc;

use chartroom_model::Action;
use chartroom_protocol::{Applying, ClusterPlan, Confirmation, ObjectProgress, Target};
use yew::prelude::*;

use super::controls::{acts, checkbox};
use crate::effects::cluster;
use crate::store::use_store;
use crate::ui::controls::count;
use crate::ui::findings::prose;
use crate::ui::icon::Icon;
use crate::ui::modal::{Modal, close};

const ACTIONS: [(Action, &str); 3] =
    [(Action::Create, "creates"), (Action::Update, "updates"), (Action::Delete, "deletes")];

#[derive(Properties, PartialEq)]
pub struct ConfirmProps {
    pub plan: Rc<ClusterPlan>,
    pub create_namespace: bool,
    pub on_close: Callback<()>,
}

/// All that it names comes from the plan itself, and nothing from the page's fields.
#[component]
pub fn Confirm(ConfirmProps { plan, create_namespace, on_close }: &ConfirmProps) -> Html {
    let store = use_store();
    let agreed = use_state(|| false);
    let review = &plan.review;
    let allow_data_loss = *agreed;
    let loses_data = !plan.data_loss.is_empty();
    let confirmation = Confirmation { id: plan.id.unwrap_or_default(), allow_data_loss };
    let tally = |(action, verb)| (verb, review.objects.iter().filter(|it| it.action == action).count(), "object");
    let tallies = ACTIONS.map(tally).into_iter().chain([("runs", review.hooks.len(), "hook")]);
    let changes: Vec<_> =
        tallies.filter(|it| it.1 > 0).map(|(verb, number, noun)| format!("{verb} {}", count(number, noun))).collect();
    let if_missing = (*create_namespace && review.old_chart.is_none()).then_some(", created if it is missing");
    let facts = [
        ("Cluster", plan.cluster.clone()),
        ("Namespace", format!("{}{}", review.namespace, if_missing.unwrap_or_default())),
        ("Release", format!("{}, revision {}", review.release, review.revision)),
        ("Chart", review.new_chart.to_string()),
        ("Changes", if changes.is_empty() { "to no object".into() } else { changes.join(", ") }),
    ];
    html! {
        <Modal title="Apply this plan?" class="confirm" {on_close}>
            <dl>{for facts.map(|(name, fact)| html!(<><dt>{name}</dt><dd>{fact}</dd></>))}</dl>
            if store.work.left_out > 0 {
                <p class="caution">
                    {"This came from a shared review that left its secrets out. Any stand-in that is still in the \
                      values will be deployed as it is."}
                </p>
            }
            if loses_data {
                <div class="refusal">
                    <strong>{"This loses data"}</strong>
                    {for plan.data_loss.iter().map(|message| html!(<p>{prose(message)}</p>))}
                    {checkbox("I accept the loss of this data", allow_data_loss, false, (move |_| agreed.set(!*agreed)).into())}
                </div>
            }
            <p class="buttons">
                <button onclick={|event: MouseEvent| close(&event)}>{"Cancel"}</button>
                <button
                    class="primary" disabled={loses_data && !allow_data_loss}
                    onclick={acts(&store, move |store, release| cluster::apply(store, release, confirmation))}
                >
                    {"Apply"}
                </button>
            </p>
        </Modal>
    }
}

pub fn progress(target: &Target, Applying { objects, messages, outcome }: &Applying) -> Html {
    let (tone, icon, verdict) = match outcome {
        None => ("running", Icon::PLAY, "Applying the plan…".into()),
        Some(Ok(revision)) => ("fine", Icon::CHECK, format!("Revision {revision} of {} is deployed", target.name)),
        Some(Err(_)) => ("error", Icon::ALERT, "The plan was not completed".into()),
    };
    let row = |ObjectProgress { object, namespace, progress, detail }: &ObjectProgress| {
        let word = progress.as_deref().unwrap_or(if outcome.is_some() { "not reached" } else { "queued" });
        let class = match word {
            "created" | "ready" => "create",
            "updated" => "update",
            "deleted" | "failed" => "delete",
            "kept" | "waiting" => "keep",
            _ => "none",
        };
        let elsewhere = namespace.as_ref().filter(|it| **it != target.namespace).map(|it| format!("in {it} "));
        html! {
            <li>
                <code>{object}</code><span class="hint">{elsewhere}{detail}</span>
                <span class={classes!("action", class)}>{word}</span>
            </li>
        }
    };
    html! {
        <div class="scroller">
            <section class="review applying" aria-label="Progress">
                <div class={classes!("verdict", tone)} role="status">{icon.draw()}<h2>{verdict}</h2></div>
                if let Some(Err(message)) = outcome {
                    <p class="refusal">{prose(message)}</p>
                }
                <ul class="card" hidden={objects.is_empty()}>{for objects.iter().map(row)}</ul>
                {for messages.iter().map(|message| html!(<pre>{message}</pre>))}
            </section>
        </div>
    }
}
