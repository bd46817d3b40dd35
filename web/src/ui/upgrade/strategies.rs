//! The same upgrade under each of the four strategies.

use std::rc::Rc;

use chartroom_model::{ComparedValue, Comparison, FindingKind, Outcome};
use chartroom_protocol::Aspect;
use yew::prelude::*;

use super::flags::wording;
use super::panel::panel;
use crate::effects::upgrade::use_aspect;
use crate::form::UpgradeFlags;
use crate::state::UpgradeAction;
use crate::store::use_store;
use crate::ui::controls::{count, use_paged};
use crate::ui::review::{FindingList, value_changes};

const PAGE: usize = 60;

#[derive(Properties, PartialEq)]
pub struct StrategiesProps {
    pub in_view: bool,
}

#[component]
pub fn Strategies(StrategiesProps { in_view }: &StrategiesProps) -> Html {
    let answer = use_aspect::<Comparison>(in_view.then_some(Aspect::Comparison));
    let store = use_store();
    panel(&store, &answer, |comparison| html!(<Table {comparison} />))
}

fn verdict(outcome: &Outcome) -> Html {
    let tally = |kind| outcome.findings.iter().filter(|finding| finding.kind == kind).count();
    let harms = [(FindingKind::DroppedValue, "dropped value"), (FindingKind::StaleDefault, "stale default")];
    let harms = harms.into_iter().filter(|(kind, _)| tally(*kind) > 0).map(|(kind, noun)| count(tally(kind), noun));
    let (class, words) = match harms.collect::<Vec<_>>().join(", ") {
        _ if outcome.user_values.is_none() => ("refused", "fails".into()),
        harms if harms.is_empty() => ("create", "no value is lost".into()),
        harms => ("keep", harms),
    };
    html!(<span class={classes!("action", class)}>{words}</span>)
}

#[derive(Properties, PartialEq)]
struct TableProps {
    comparison: Rc<Comparison>,
}

#[component]
fn Table(TableProps { comparison }: &TableProps) -> Html {
    let store = use_store();
    let flags = store.work.upgrade.flags;
    let outcomes = &comparison.outcomes;
    let cells = |role: &'static str, draw: &dyn Fn(usize, &Outcome) -> Html| {
        let cell = |(index, outcome): (usize, &Outcome)| html!(<div {role} class={(outcome.strategy == flags.strategy).then_some("chosen")}>{draw(index, outcome)}</div>);
        outcomes.iter().enumerate().map(cell).collect::<Html>()
    };
    let row = |title: Html, draw: &dyn Fn(usize, &Outcome) -> Html| html!(<div role="row"><div role="rowheader">{title}</div>{cells("cell", draw)}</div>);
    let heading = |_, outcome: &Outcome| {
        let strategy = outcome.strategy;
        let (flag, meaning) = wording(strategy);
        let onclick = store.sends(UpgradeAction::Choose(UpgradeFlags { strategy, ..flags }));
        html! {
            <button class="choice" aria-pressed={(strategy == flags.strategy).to_string()} {onclick}>
                <strong>{flag}</strong><span>{meaning}</span>{verdict(outcome)}
            </button>
        }
    };
    let changes = |_, outcome: &Outcome| match &outcome.value_changes[..] {
        [] => html!(<span class="absent">{outcome.user_values.as_ref().map(|_| "no change")}</span>),
        changes => value_changes(changes),
    };
    let difference = |value: &ComparedValue| {
        row(html!(<code>{&value.path}</code>), &|index, outcome| match value.values.get(index) {
            Some(Some(text)) => html!(<pre>{text}</pre>),
            _ => html!(<span class="absent">{outcome.user_values.as_ref().map(|_| "not set")}</span>),
        })
    };
    let differences = use_paged(comparison.differences.iter().map(difference), PAGE);
    let differing = match (comparison.differences.is_empty(), outcomes.iter().all(|it| it.user_values.is_some())) {
        (false, _) => "Computed values that differ",
        (true, true) => "The computed values do not differ",
        (true, false) => "Where it succeeds, the computed values do not differ",
    };
    let title = |text: &str| html!(<h3>{text}</h3>);
    html! {
        <div class="review strategies" role="table" aria-label="The four strategies">
            <div role="row">{cells("columnheader", &heading)}</div>
            {row(title("Changes to the user-supplied values"), &changes)}
            <div role="rowgroup" class="differences">
                <div role="row">
                    <div role="rowheader">
                        {title(differing)}
                    </div>
                </div>
                {differences}
            </div>
            if outcomes.iter().any(|outcome| !outcome.findings.is_empty()) {
                {row(title("Findings"), &|_, outcome| html!(<FindingList findings={outcome.findings.clone()} />))}
            }
        </div>
    }
}
