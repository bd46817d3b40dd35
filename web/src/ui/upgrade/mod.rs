//! The Upgrade view: the forms for what is installed, and the tabs that show what an upgrade of it would do.

mod flags;
mod history;
mod panel;
mod reports;
mod sides;
mod strategies;

use chartroom_model::Review;
use chartroom_protocol::Aspect;
use yew::prelude::*;

pub use self::flags::Flags;
use self::history::History;
use self::panel::panel;
pub use self::reports::report_buttons;
pub use self::sides::{InstalledSide, LiveSide};
use self::strategies::Strategies;
use super::comments::{AllComments, Commenting, tab_label, use_commenting};
use super::controls::{TabButton, tab_list};
use super::dialogs::ExampleCards;
use super::fixes::use_review_fixes;
use super::icon::Icon;
use super::review::ReviewView;
use crate::effects::upgrade::use_aspect;
use crate::state::{OutcomeAction, Pane, UpgradeAction, ViewAction};
use crate::store::use_store;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Review,
    Strategies,
    History,
    Comments,
}

const TABS: [(Tab, &str); 4] =
    [(Tab::Review, "Review"), (Tab::Strategies, "Strategies"), (Tab::History, "History"), (Tab::Comments, "Comments")];

#[component]
fn Welcome() -> Html {
    let store = use_store();
    html! {
        <div class="scroller">
            <div class="welcome">
                <h2>{"See what an upgrade will do, before it does it"}</h2>
                <p>
                    {"Which values stop working, which objects change, which pods restart, and what becomes of \
                      changes made by hand. Start by saying what is installed now."}
                </p>
                <p>
                    <button class="primary" onclick={store.sends(UpgradeAction::InstallCurrent)}>
                        {"Use the current chart and values"}
                    </button>
                    <button class="link narrow-only" onclick={store.sends(ViewAction::ShowPane(Pane::Installed))}>
                        {"Choose something else"}
                    </button>
                </p>
                <h3>{"Or start from an example"}</h3>
                <ExampleCards upgrades=true />
            </div>
        </div>
    }
}

#[component]
pub fn UpgradeOutput() -> Html {
    let has_past = use_store().work.upgrade.has_past();
    html!(if has_past { <Tabs /> } else { <Welcome /> })
}

#[component]
fn Tabs() -> Html {
    let store = use_store();
    let shown = use_state_eq(|| Tab::Review);
    let answer = use_aspect::<Review>(Some(Aspect::Review));
    let fixes = use_review_fixes(&store, &answer);
    let marked = store.clone();
    use_effect_with((answer.last_good.clone(), answer.problem.clone()), move |(review, problem)| {
        let findings = problem.as_ref().map(|it| &it.findings).or(review.as_ref().map(|it| &it.findings));
        marked.send(OutcomeAction::Reviewed(findings.cloned().unwrap_or_default().into()));
    });

    let review = answer.last_good.as_ref().filter(|_| answer.problem.is_none());
    let commenting = use_commenting(answer.last_good.as_ref(), store.view.show_secrets);
    let tabs = TABS.map(|(tab, label)| {
        let show = shown.setter();
        let label = if tab == Tab::Comments { tab_label(&commenting.discussion) } else { label.into() };
        html!(<TabButton selected={tab == *shown} onclick={move |_| show.set(tab)}>{label}</TabButton>)
    });
    let show = shown.setter();
    let on_run = store.starts(move |store, _| {
        store.send(UpgradeAction::Run);
        show.set(Tab::History);
    });
    let can_run = !answer.busy
        && store.work.upgrade.can_have_history()
        && review.is_some_and(|review| !review.partial && review.objects.iter().all(|object| !object.refused));
    let show_secrets = store.view.show_secrets;
    let content = |tab| match tab {
        Tab::Review => html!(<>{fixes.clone()}{panel(&store, &answer, |review| html!(<ReviewView {review} />))}</>),
        Tab::Comments => html!(if *shown == tab { <AllComments /> }),
        Tab::Strategies => html!(<Strategies in_view={*shown == tab} />),
        Tab::History => html!(<History in_view={*shown == tab} />),
    };
    html! {
        <ContextProvider<Commenting> context={commenting.clone()}>
            <Flags>
                <button
                    class="outlined" title="Adds this upgrade to the history, so that you can try the next. No cluster is touched."
                    disabled={!can_run} onclick={on_run}
                >
                    {Icon::PLAY.draw()}{"Simulate"}
                </button>
            </Flags>
            <div class="bar plain upgrade-tabs">
                {tab_list("Upgrade", tabs)}
                <span class="spacer" />
                <label>
                    <input
                        type="checkbox" checked={show_secrets}
                        onchange={store.sends(ViewAction::ShowSecrets(!show_secrets))}
                    />
                    {"Show secrets"}
                </label>
                {report_buttons(&store, review)}
            </div>
            for (tab, label) in TABS {
                <div role="tabpanel" aria-label={label} class="column" hidden={tab != *shown}>{content(tab)}</div>
            }
        </ContextProvider<Commenting>>
    }
}
