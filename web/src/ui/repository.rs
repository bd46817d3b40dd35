//! The part of the Open dialog that lists a repository's charts and a chart's versions.

use std::cell::RefCell;

use chartroom_protocol::{Listed, RemoteChart};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::controls::use_paged;
use super::modal::close;
use super::text_field::TextField;
use crate::agent;
use crate::effects::repository;
use crate::state::Side;
use crate::store::use_store;

const PAGE: usize = 200;

thread_local! {
    /// The two sides of an upgrade usually come from one place. An address may hold a password, so it is not stored.
    static LAST: RefCell<RemoteChart> = RefCell::default();
}

#[derive(Properties, PartialEq)]
pub struct RepositoryProps {
    pub side: Side,
}

#[component]
pub fn Repository(&RepositoryProps { side }: &RepositoryProps) -> Html {
    let store = use_store();
    let typed = use_mut_ref(|| LAST.with_borrow(Clone::clone));
    let asked = use_state(|| None::<RemoteChart>);
    let answer = use_state(|| None::<(RemoteChart, Result<Vec<Listed>, String>)>);
    let list = {
        let typed = typed.clone();
        let asked = asked.setter();
        let answer = answer.setter();
        store.starts(move |store, name: Option<String>| {
            let RemoteChart { repository, name: typed_name, .. } = typed.take();
            let [repository, name] = [repository, name.unwrap_or(typed_name)].map(|text| text.trim().to_owned());
            let wanted = RemoteChart { repository, name, version: String::new() };
            typed.replace(wanted.clone());
            LAST.set(wanted.clone());
            asked.set(Some(wanted.clone()));
            answer.set(None);
            let store = store.clone();
            let answer = answer.clone();
            spawn_local(async move {
                let listed = repository::list(&store, &wanted).await;
                if LAST.with_borrow(|last| *last == wanted) {
                    answer.set(Some((wanted, listed)));
                }
            });
        })
    };
    let redraw = use_force_update();
    let field = |label: &'static str, placeholder: &'static str, part: fn(&mut RemoteChart) -> &mut String| {
        let value = part(&mut typed.borrow_mut()).clone();
        let typed = typed.clone();
        let redraw = redraw.clone();
        let on_change = move |text| {
            *part(&mut typed.borrow_mut()) = text;
            redraw.force_update();
        };
        html!(<label class="field">{label}<TextField {value} {placeholder} {on_change} /></label>)
    };

    let wanted = (*asked).clone().unwrap_or_default();
    let row = |listed: &Listed| {
        let wanted = wanted.clone();
        let chosen = listed.clone();
        let list = list.clone();
        let onclick = store.starts(move |store, event: MouseEvent| {
            if wanted.name.is_empty() {
                return list.emit(Some(chosen.label.clone()));
            }
            repository::open(store, side, wanted.clone(), chosen.clone());
            close(&event);
        });
        let app = Some(&listed.app_version).filter(|it| !it.is_empty()).map(|it| format!("app {it}"));
        html!(<button {onclick}><strong>{&listed.label}</strong><span class="hint">{app}</span></button>)
    };
    let listed = answer.as_ref().and_then(|(_, listed)| listed.as_deref().ok()).unwrap_or_default();
    let rows = use_paged(listed.iter().map(row), PAGE);
    let onsubmit = list.reform(|event: SubmitEvent| {
        event.prevent_default();
        None
    });
    let place = if agent::is_present() { "https://…, oci://… or its name" } else { "https://example.com/charts" };
    let what = if wanted.name.is_empty() { "Charts" } else { "Versions" };
    html! {
        <>
            <form class="repository" {onsubmit}>
                {field("Repository", place, |it| &mut it.repository)}
                {field("Chart name", "empty to list all", |it| &mut it.name)}
                <button class="primary">{"List"}</button>
            </form>
            {match &*answer {
                None => html!(if asked.is_some() { <progress aria-label="Reading the repository" /> }),
                Some((_, Err(message))) => html!(<p class="refusal" role="alert">{message}</p>),
                Some(_) if !listed.is_empty() => html!(<div class="picks" role="group" aria-label={what}>{rows}</div>),
                Some(_) if wanted.name.is_empty() => html!(<p role="alert">{"The repository has no charts."}</p>),
                Some(_) => html!(<p role="alert">{"The repository has no chart called "}{&wanted.name}{"."}</p>),
            }}
        </>
    }
}
