//! The tabs that show a render.

use std::rc::Rc;

use chartroom_protocol::Rendered;
use yew::prelude::*;

use super::code::Syntax;
use super::controls::{Empty, TabButton, tab_list};
use super::environments::Compare;
use super::findings::Findings;
use super::manifests::Manifests;
use super::text_pane::text_pane;
use super::values::Values;
use crate::state::{Tab, ViewAction};
use crate::store::use_store;

const TABS: [(Tab, &str); 3] = [(Tab::Manifests, "Manifests"), (Tab::Values, "Values"), (Tab::Notes, "Notes")];

fn content(tab: Tab, rendered: &Rc<Rendered>) -> Html {
    match tab {
        Tab::Manifests => html!(<Manifests rendered={rendered.clone()} />),
        Tab::Compare => Html::default(),
        Tab::Values => html!(<Values rendered={rendered.clone()} />),
        Tab::Notes if rendered.notes.trim().is_empty() => html! {
            <Empty title="No notes">
                {"What templates/NOTES.txt renders appears here, as Helm prints it after an install."}
            </Empty>
        },
        Tab::Notes => text_pane("Notes", "NOTES.txt", &rendered.notes, rendered.raw_notes.clone(), Syntax::TEXT),
    }
}

#[component]
pub fn Output() -> Html {
    let store = use_store();
    let outcome = &store.outcome;
    let compares = store.work.inputs.environments.named.len() > 1;
    let shown = if store.view.tab == Tab::Compare && !compares { Tab::Manifests } else { store.view.tab };
    let tabs = TABS.into_iter().chain(compares.then_some((Tab::Compare, "Compare"))).map(|(tab, label)| {
        html!(<TabButton selected={tab == shown} onclick={store.sends(ViewAction::ShowTab(tab))}>{label}</TabButton>)
    });
    let stale = outcome.problem.is_some() && outcome.rendered.is_some();
    // Every tab stays mounted, to keep its position and to know which lines changed.
    let panels = |rendered| {
        TABS.map(|(tab, label)| {
            let class = classes!("column", stale.then_some("stale"));
            html!(<div role="tabpanel" aria-label={label} {class} hidden={tab != shown}>{content(tab, rendered)}</div>)
        })
    };
    html! {
        <>
            <div class="bar">
                {tab_list("Output", tabs)}
                <span class="spacer" />
                if stale && shown != Tab::Compare {
                    <span class="badge">{"Last good render"}</span>
                }
            </div>
            if compares {
                <div role="tabpanel" aria-label="Compare" class="column" hidden={shown != Tab::Compare}><Compare /></div>
            }
            if let Some(rendered) = &outcome.rendered {
                {for panels(rendered)}
            } else if shown == Tab::Compare {
            } else if outcome.problem.is_some() {
                <Empty title="Nothing has rendered yet">
                    {"The output appears once the error below is put right."}
                </Empty>
            } else {
                <Empty title="Rendering…"><progress aria-label="Rendering the chart" /></Empty>
            }
            <Findings />
        </>
    }
}
