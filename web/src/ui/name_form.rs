//! Naming, renaming and deleting a file or a folder.

use chartroom_protocol::Source;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::IconButton;
use super::icon::Icon;
use crate::state::{WorkAction, source_name};
use crate::store::use_store;

#[derive(Clone, Properties, PartialEq)]
pub struct NameFormProps {
    pub label: AttrValue,
    pub initial: AttrValue,
    /// The file to be named. A new one has an empty name.
    pub file: Source,
    pub on_name: Callback<String>,
    pub on_close: Callback<()>,
}

/// A field that covers the bar that it is in. Enter or leaving accepts a free name, and Escape gives up.
#[component]
pub fn NameForm(props: &NameFormProps) -> Html {
    let store = use_store();
    let field = use_node_ref();
    let focused = field.clone();
    let initial = props.initial.clone();
    use_effect_with((), move |()| {
        let opener = gloo::utils::document().active_element();
        if let Some(field) = focused.cast::<HtmlInputElement>() {
            field.set_value(&initial);
            _ = field.focus();
        }
        move || {
            let document = gloo::utils::document();
            let adrift =
                document.active_element().is_none_or(|active| active.matches("body, .name-form *") == Ok(true));
            if let Some(opener) = opener.filter(|_| adrift) {
                _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(opener).focus();
            }
        }
    });
    // Closing takes the field away, and the browser reports that as leaving it.
    let is_over = use_mut_ref(|| false);
    let NameFormProps { initial, file, on_name, on_close, .. } = props.clone();
    let end = Callback::from(move |field: Option<HtmlInputElement>| {
        if *is_over.borrow() {
            return;
        }
        let field = field.filter(|field| field.value().trim() != initial.as_str());
        let name = field.as_ref().map(|field| field.value().trim().to_owned());
        // A folder's name may be typed with its slash.
        let name =
            name.map(|name| if source_name(&file).ends_with('/') { name.trim_end_matches('/').into() } else { name });
        if let (Some(field), Some(Err(reason))) = (field, name.as_ref().map(|name| store.work.check_name(&file, name)))
        {
            field.set_custom_validity(&reason);
            field.report_validity();
            return;
        }
        is_over.replace(true);
        on_close.emit(());
        name.into_iter().for_each(|name| on_name.emit(name));
    });
    let leave = end.clone();
    let onblur = move |event: FocusEvent| {
        // A look at another window is no end to the typing.
        if gloo::utils::document().has_focus().unwrap_or(true) {
            leave.emit(Some(event.target_unchecked_into()));
        }
    };
    let onkeydown = move |event: KeyboardEvent| {
        let field = event.target_unchecked_into::<HtmlInputElement>();
        field.set_custom_validity("");
        match event.key().as_str() {
            "Enter" => {
                // Or the key would press the button that focus returns to.
                event.prevent_default();
                end.emit(Some(field));
            }
            "Escape" => end.emit(None),
            _ => {}
        }
    };
    html! {
        <div class="name-form">
            <input
                ref={field} aria-label={&props.label} spellcheck="false" {onkeydown} {onblur}
            />
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct FileActionsProps {
    pub file: Source,
    pub name: AttrValue,
}

#[component]
pub fn FileActions(FileActionsProps { file, name }: &FileActionsProps) -> Html {
    let store = use_store();
    let renaming = use_state(|| None);
    let start = renaming.setter();
    let stop = renaming.setter();
    let chosen = file.clone();
    let renamed = file.clone();
    html! {
        <>
            <IconButton icon={Icon::RENAME} label={format!("Rename {name}")} onclick={move |_| start.set(Some(chosen.clone()))} />
            <IconButton
                icon={Icon::DELETE} label={format!("Delete {name}")}
                onclick={store.sends(WorkAction::Delete(file.clone()))}
            />
            if renaming.as_ref() == Some(file) {
                <NameForm
                    label="New name" initial={name} file={file.clone()} on_close={move |()| stop.set(None)}
                    on_name={store.on(move |name| WorkAction::Rename(renamed.clone(), name))}
                />
            }
        </>
    }
}
