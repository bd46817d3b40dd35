//! Switching values files and environments, and the table that compares those. web/js/environments has the rest.

use chartroom_model::At;
use chartroom_protocol::{FullRequest, Location};
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::controls::IconButton;
use super::icon::Icon;
use crate::bridge::{self, from_js, settled, to_js};
use crate::effects::latest::Latest;
use crate::state::{EnvironmentAction, Notice, Tab, ViewAction};
use crate::store::{Store, use_store};

fn edit(store: &Store) -> Callback<MouseEvent> {
    store.starts(|store, _| {
        let inputs = &store.work.inputs;
        let names: Vec<_> = inputs.values.iter().map(|file| file.name.clone()).collect();
        let answer = settled(bridge::edit_environments(to_js(&names), to_js(&inputs.environments)));
        let store = store.clone();
        wasm_bindgen_futures::spawn_local(async move {
            match answer.await {
                Ok(defined) => _ = from_js(defined).map(|defined| store.send(EnvironmentAction::Define(defined))),
                Err(message) => store.send(Notice::error(message)),
            }
        });
    })
}

/// A row under the tabs of the values files, once there is more than one.
#[component]
pub fn EnvironmentBar() -> Html {
    let store = use_store();
    let inputs = &store.work.inputs;
    let environments = &inputs.environments;
    if inputs.values.len() < 2 && environments.named.is_empty() && environments.off.is_empty() {
        return Html::default();
    }
    let shown = &store.work.shown_values;
    let is_on = inputs.is_on(shown);
    let choices = environments.named.iter().map(|(name, _)| {
        let onclick = store.sends(EnvironmentAction::Choose(name.clone()));
        html!(<button aria-pressed={(*name == environments.current).to_string()} {onclick}>{name}</button>)
    });
    html! {
        <div class={classes!("bar", "environments", (!is_on).then_some("off"))}>
            <label>
                <input type="checkbox" checked={is_on} onchange={store.sends(EnvironmentAction::Toggle(shown.clone()))} />
                {"Apply this file"}
            </label>
            <span class="spacer" />
            if environments.named.is_empty() {
                <button class="link" onclick={edit(&store)}>{"Environments…"}</button>
            } else {
                <div class="toggle" role="group" aria-label="Environment">{for choices}</div>
                <IconButton icon={Icon::SETTINGS} label="Edit the environments" onclick={edit(&store)} />
            }
        </div>
    }
}

/// The table is worked out only while it is on show.
#[component]
pub fn Compare() -> Html {
    let store = use_store();
    let parent = use_node_ref();
    let queue = use_memo((), |()| Latest::default());
    let jump = store.on(|at: At| ViewAction::Jump(Location::from(&at)));
    let on_jump = use_memo((), |()| {
        Closure::<dyn Fn(JsValue)>::new(move |at| _ = from_js(at).map(|at| jump.emit(at))).into_js_value()
    });
    let inputs = &store.work.inputs;
    let spec = inputs.spec().map(|mut spec| {
        spec.values = inputs.all_values();
        spec
    });
    let is_shown = store.view.tab == Tab::Compare && !store.work.reviewing;
    let causes = is_shown.then(|| (store.work.files.clone(), spec, inputs.environments.named.clone()));
    let target = parent.clone();
    use_effect_with(causes, move |causes| {
        let Some(((files, spec, environments), parent)) = causes.clone().zip(target.cast::<HtmlElement>()) else {
            return;
        };
        _ = parent.set_attribute("aria-busy", "true");
        queue.run(async move {
            let answer = match spec {
                Ok(spec) => store.explainer.ask_about(&files, FullRequest::Compare(spec, environments).into()).await,
                Err(problem) => Err(problem),
            };
            let (table, problem) = answer.map_or_else(|it| (String::new(), it.message), |table| (table, String::new()));
            bridge::draw_comparison(&parent, &table, &problem, &on_jump);
        });
    });
    html!(<div class="comparison" ref={parent} />)
}
