//! How the page stands to the files that `chartroom serve` follows.

use yew::prelude::*;

use super::controls::count;
use super::icon::Icon;
use crate::effects::follow;
use crate::state::{Action, source_name};
use crate::store::use_store;

#[component]
pub fn Following() -> Html {
    let store = use_store();
    let Some(served) = &store.disk.served else { return Html::default() };
    let work = &store.work;
    if work.followed.is_none() {
        let onclick = store.starts(|store, _| follow::go_back(store));
        return html!(<span class="following"><button class="link" {onclick}>{"Back to "}{&served.name}</button></span>);
    }
    let edited = work.edited_here();
    let names = edited.iter().map(source_name).collect::<Vec<_>>().join("\n");
    let winner = work.only_here().into_iter().rev().find_map(|file| Some((&file.name, work.overridden_by(file)?)));
    let difference = match winner {
        Some((own, followed)) => format!("{own} is only here, and wins over {followed}"),
        None => format!("{} edited here only", count(edited.len(), "file")),
    };
    html! {
        <span class="following">
            if store.disk.fault.is_none() {
                <span class="wide-only">{"Following "}{&served.name}</span>
            }
            if !edited.is_empty() {
                {Icon::WARNING.draw()}
                <span class="edited" title={names}>{difference}</span>
                <button class="link" onclick={store.sends(Action::Revert(edited))}>{"Drop edits"}</button>
            }
        </span>
    }
}
