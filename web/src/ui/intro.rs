//! What the page is for, above the example that it starts on.

use yew::prelude::*;

use super::controls::IconButton;
use super::icon::Icon;
use crate::effects::preferences;
use crate::state::Example;
use crate::store::use_store;

/// The page that web/build/bundle.js makes of web/help.html.
pub const HELP: &str = "help.html";
const DISMISSED: &str = "intro";

/// It goes when other work is opened, and for good once it is dismissed.
#[component]
pub fn Intro() -> Html {
    let store = use_store();
    let first = use_memo((), |()| {
        let first = Example::all().swap_remove(0);
        (first.intro.clone(), first.workspace().example)
    });
    let is_dismissed = use_state(|| preferences::get(DISMISSED).is_some());
    let (Some(intro), inputs) = &*first else { return Html::default() };
    if *is_dismissed || store.work.example != *inputs {
        return Html::default();
    }
    let onclick = move |_| {
        preferences::set(DISMISSED, "dismissed");
        is_dismissed.set(true);
    };
    html! {
        <aside class="purpose" aria-label="About chartroom">
            <p>
                <strong>{"See what a Helm chart or an upgrade will do, and why."}</strong>
                {" "}<span class="wide-only">{intro}</span>{" "}
                <a href={HELP} target="_blank">{"How it works"}</a>
            </p>
            <IconButton icon={Icon::CLOSE} label="Hide the introduction" {onclick} />
        </aside>
    }
}
