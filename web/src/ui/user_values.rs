//! The user's values files, in the order of their `-f` flags, and the `--set` field.

use std::sync::Arc;

use chartroom_protocol::Source;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::code::Syntax;
use super::controls::{IconButton, TabButton, tab_list, use_kept_in_view};
use super::environments::EnvironmentBar;
use super::icon::Icon;
use super::name_form::FileActions;
use super::source_editor::{SourceEditor, is_at_fault};
use super::text_field::TextField;
use crate::bridge;
use crate::state::{WorkAction, Workspace};
use crate::store::use_store;

#[component]
pub fn UserValues() -> Html {
    let store = use_store();
    let files = &store.work.inputs.values;
    let position = store.work.values_position(&store.work.shown_values).unwrap_or(0);
    let bar = use_kept_in_view(position);
    let Some(shown) = files.get(position) else { return Html::default() };
    let source = Source::Values(shown.name.clone());
    let tabs = files.iter().map(|file| {
        let source = Source::Values(file.name.clone());
        let off = (!store.work.inputs.is_on(&file.name)).then_some("switched-off");
        let class = classes!(off, is_at_fault(&store, &source).then_some("at-fault"));
        html! {
            <TabButton selected={file.name == shown.name} onclick={store.sends(WorkAction::Show(source))}>
                <span {class}>{&file.name}</span>
            </TabButton>
        }
    });
    let mover = |icon, label: &'static str, to: Option<usize>| {
        let onclick = to.map(|to| store.sends(WorkAction::SwapValues(position, to))).unwrap_or_default();
        html!(<IconButton {icon} {label} {onclick} disabled={to.is_none()} />)
    };
    let file = shown.clone();
    let download = move |_| {
        bridge::save_file(file.name.rsplit(['/', '\\']).next().unwrap_or_default(), file.text.as_bytes().to_vec());
    };
    html! {
        <>
            <div class="bar" ref={bar}>
                <h2 class="wide-only">{"Your values"}</h2>
                {tab_list("Values files, of which later ones win", tabs)}
                <IconButton
                    icon={Icon::ADD} label="Add a values file"
                    onclick={store.sends(WorkAction::AddValues(Workspace::blank_values()))}
                />
                <span class="spacer" />
                if files.len() > 1 {
                    {mover(Icon::LEFT, "Apply this file earlier", position.checked_sub(1))}
                    {mover(Icon::RIGHT, "Apply this file later", Some(position + 1).filter(|&next| next < files.len()))}
                }
                <IconButton icon={Icon::DOWNLOAD} label={format!("Download {}", shown.name)} onclick={download} />
                <FileActions file={source.clone()} name={shown.name.clone()} />
            </div>
            <EnvironmentBar />
            <SourceEditor
                {source} label={format!("Your values: {}", shown.name)} text={shown.text.clone()} syntax={Syntax::YAML}
                assisted=true placeholder="# Override the chart's values here. Ctrl+Space lists the keys."
            />
            <SetField />
        </>
    }
}

#[component]
fn SetField() -> Html {
    let store = use_store();
    let field = use_node_ref();
    let focused = field.clone();
    use_effect_with(store.view.jump.clone().filter(|(place, _)| place.source == Source::Set), move |jump| {
        _ = jump.as_ref().and(focused.cast::<HtmlElement>()).map(|field| field.focus());
    });
    html! {
        <label class="bar set-field">
            <code>{"--set"}</code>
            <TextField
                {field} value={store.work.inputs.set.clone()} placeholder="key=value,other.key=value"
                invalid={is_at_fault(&store, &Source::Set)}
                on_change={store.on(|text| WorkAction::Write(Source::Set, Arc::new(text)))}
            />
        </label>
    }
}
