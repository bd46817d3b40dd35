//! How the page stands to the files that `chartroom serve` follows.

use yew::prelude::*;

use super::controls::count;
use crate::state::{Workspace, source_name};
use crate::store::use_store;

#[component]
pub fn Following() -> Html {
    let store = use_store();
    let Some(served) = &store.disk.served else { return Html::default() };
    let edited = store.work.edited_here();
    if store.work.followed.is_none() {
        let onclick = store.sends(Workspace::opening(served));
        return html!(<span class="following"><button class="link" {onclick}>{"Back to "}{&served.name}</button></span>);
    }
    let names = edited.iter().map(source_name).collect::<Vec<_>>().join("\n");
    let revert = store.starts(|store, _| store.send(store.work.reverting(&store.work.edited_here())));
    html! {
        <span class="following">
            if store.disk.fault.is_none() {
                <span class="wide-only">{"Following "}{&served.name}</span>
            }
            if !edited.is_empty() {
                <span class="wide-only edited" title={names}>{count(edited.len(), "file")}{" edited here only"}</span>
                <button class="link" onclick={revert}>{"Drop edits"}</button>
            }
        </span>
    }
}

/// Stays for as long as the page may be showing old files.
#[component]
pub fn FollowingFault() -> Html {
    let store = use_store();
    let Some(fault) = store.disk.fault.as_ref().filter(|_| store.work.followed.is_some()) else {
        return Html::default();
    };
    html!(<div class="notice error" role="alert"><p>{"The page is not following the files: "}{fault}</p></div>)
}
