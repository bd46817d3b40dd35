//! What became of the last action, and the conditions that last.

use yew::prelude::*;

use super::controls::IconButton;
use super::icon::Icon;
use crate::effects::drafts;
use crate::state::{Action, WorkAction, source_name};
use crate::store::use_store;

type Choice = (&'static str, Callback<MouseEvent>);

/// The buttons keep their places from one notice to the next, so the focus stays on Undo as that becomes Redo.
fn bar(message: &str, is_error: bool, choices: Vec<Choice>, on_dismiss: Option<Callback<MouseEvent>>) -> Html {
    html! {
        <div class={classes!("notice", is_error.then_some("error"))} role={if is_error { "alert" } else { "status" }}>
            <p title={(!is_error).then(|| message.to_owned())}>{message}</p>
            <span class="choices">
                for (label, onclick) in choices {
                    <button class="link" {onclick}>{label}</button>
                }
            </span>
            if let Some(onclick) = on_dismiss {
                <IconButton icon={Icon::CLOSE} label="Dismiss" {onclick} />
            }
        </div>
    }
}

#[component]
pub fn NoticeBar() -> Html {
    let store = use_store();
    let Some(notice) = &store.notice else { return Html::default() };
    let choices = notice.offers.iter().map(|(label, action)| (*label, store.sends(action.clone())));
    bar(&notice.message, notice.is_error, choices.collect(), Some(store.sends(Action::Notify(None))))
}

/// Each is drawn from the state, so it stays exactly as long as its cause.
#[component]
pub fn Conditions() -> Html {
    let store = use_store();
    let work = &store.work;
    let mut bars = Vec::new();
    let mut add = |message: &str, choices| bars.push(bar(message, true, choices, None));
    if let Some(fault) = &store.storage_fault {
        add(fault, vec![("Download my work", store.starts(|store, _| drafts::download(store)))]);
    }
    if let Some(fault) = store.disk.fault.as_ref().filter(|_| work.followed.is_some() || store.generation == 0) {
        add(&format!("The page is not following the files: {fault}"), Vec::new());
    }
    if !work.clashes.is_empty() {
        let names = work.clashes.iter().map(source_name).collect::<Vec<_>>().join(", ");
        let choices = vec![
            ("Use the saved one", store.sends(Action::Revert(work.clashes.clone()))),
            ("Keep mine", store.sends(WorkAction::KeepMine)),
        ];
        add(&format!("{names} was edited here, and changed or deleted on disk. Your version still counts."), choices);
    }
    let missing = work.missing.iter().map(|(name, cause)| format!("This is without {name}. {cause}"));
    let withheld = work.withheld.iter().map(|(name, _)| {
        format!("This is without the {name}, since Secrets are not kept past their tab. Paste that text again.")
    });
    let lacks: Vec<_> = missing.chain(withheld).collect();
    if !lacks.is_empty() && !work.files.is_empty() {
        add(&lacks.join("\n"), vec![("Do without", store.sends(WorkAction::DoWithout))]);
    }
    html!({ for bars })
}
