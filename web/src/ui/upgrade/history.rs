//! The simulated revisions, and where each of their values came from.

use std::rc::Rc;

use chartroom_protocol::{self as protocol, Aspect, RevisionLine, RevisionValue};
use yew::prelude::*;

use super::flags::wording;
use super::panel::panel;
use crate::effects::upgrade::use_aspect;
use crate::state::UpgradeAction;
use crate::store::use_store;
use crate::ui::controls::{arrow_keys, tab_stop, use_kept_in_view, use_paged};
use crate::ui::findings::path_code;
use crate::ui::text_field::TextField;

const PAGE: usize = 100;

#[derive(Properties, PartialEq)]
pub struct HistoryProps {
    pub in_view: bool,
}

#[component]
pub fn History(HistoryProps { in_view }: &HistoryProps) -> Html {
    let store = use_store();
    let steps = store.work.upgrade.past.steps.len();
    let chosen = use_state_eq(|| None::<u32>);
    let forget = chosen.setter();
    // A choice lasts until a revision is written or taken back.
    use_effect_with(steps, move |_| forget.set(None));
    let answer = use_aspect::<protocol::History>(in_view.then_some(Aspect::History(*chosen)));
    let on_show = use_callback(chosen.setter(), |number, chosen| chosen.set(Some(number)));
    html! {
        <>
            {panel(&store, &answer, |history| html!(<Revisions {history} {on_show} />))}
            <div class="bar history-bar">
                <span class="hint">{"Simulate adds the upgrade as the next revision. No cluster is touched."}</span>
                <span class="spacer" />
                <button disabled={steps == 0} onclick={store.sends(UpgradeAction::TakeBack)}>
                    {"Take back the last revision"}
                </button>
            </div>
        </>
    }
}

#[derive(Properties, PartialEq)]
struct RevisionsProps {
    history: Rc<protocol::History>,
    on_show: Callback<u32>,
}

#[component]
fn Revisions(RevisionsProps { history, on_show }: &RevisionsProps) -> Html {
    let store = use_store();
    let list = use_kept_in_view(history.shown);
    let query = use_state_eq(String::new);
    let [first, deployed] =
        [history.revisions.first(), history.revisions.last()].map(|it| it.map_or(0, |it| it.number));
    let revision = |RevisionLine { number, description, chart, strategy }: &RevisionLine| {
        let number = *number;
        let selected = number == history.shown;
        html! {
            <button
                role="option" aria-selected={selected.to_string()} tabindex={tab_stop(selected)}
                onclick={on_show.reform(move |_| number)}
            >
                <span class="step">{number}</span>
                <strong>{description}</strong>
                <span>{chart.to_string()}</span>
                <code>{strategy.map(|strategy| wording(strategy).0)}</code>
                if number == deployed {
                    <span class="action create">{"deployed"}</span>
                }
            </button>
        }
    };
    let value = |value: &&RevisionValue| {
        // A release Secret does not say in which of its earlier revisions a value came.
        let earlier = |number| if number == first && first > 1 { " or earlier" } else { "" };
        let (class, origin) = match value.revision {
            Some(number) if value.supplied => (
                if number == history.shown { "create" } else { "update" },
                format!("set in revision {number}{}", earlier(number)),
            ),
            Some(number) => ("keep", format!("default of revision {number}{}", earlier(number))),
            None => ("none", "chart default".into()),
        };
        html! {
            <div class="revision-value" data-value={value.path.clone()}>
                {path_code(&value.path)}<code>{&value.value}</code>
                <span class={classes!("action", class)}>{origin}</span>
            </div>
        }
    };
    let wanted = query.trim().to_lowercase();
    let is_wanted =
        |it: &&RevisionValue| [&it.path, &it.value].iter().any(|text| text.to_lowercase().contains(&wanted));
    let [user, mut computed] =
        [&history.user, &history.computed].map(|all| all.iter().filter(is_wanted).collect::<Vec<_>>());
    computed.sort_by_key(|value| value.revision.is_none());
    let user_rows = use_paged(user.iter().map(value), PAGE);
    let computed_rows = use_paged(computed.iter().map(value), PAGE);
    let values = |title: &'static str, is_empty, rows| {
        html! {
            <section aria-label={title}>
                <h3>{title}</h3>
                if is_empty {
                    <p class="absent">{if wanted.is_empty() { "none" } else { "none match" }}</p>
                } else {
                    <div class="card">{rows}</div>
                }
            </section>
        }
    };
    let search = query.setter();
    html! {
        <div class="review history">
            <div class="revisions" role="listbox" aria-label="Revisions" ref={list} onkeydown={arrow_keys()}>
                {for history.revisions.iter().map(revision)}
            </div>
            <div class="heading">
                <h2>{format!("Revision {}", history.shown)}</h2>
                if history.shown != deployed {
                    <button class="outlined" onclick={store.sends(UpgradeAction::RollBack(history.shown))}>
                        {format!("Roll back to {}", history.shown)}
                    </button>
                }
                <TextField
                    search=true placeholder="Search this revision" value={(*query).clone()}
                    on_change={move |text| search.set(text)}
                />
            </div>
            {values("User-supplied values", user.is_empty(), user_rows)}
            {values("Computed values", computed.is_empty(), computed_rows)}
        </div>
    }
}
