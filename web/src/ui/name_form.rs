//! Naming, renaming and deleting a file.

use chartroom_protocol::Source;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::IconButton;
use super::icon::Icon;
use crate::state::WorkAction;
use crate::store::use_store;

#[derive(Properties, PartialEq)]
pub struct NameFormProps {
    pub label: AttrValue,
    pub initial: AttrValue,
    /// The file to be named. A new one has an empty name.
    pub file: Source,
    pub on_name: Callback<String>,
    pub on_close: Callback<()>,
}

/// A field that covers the bar that it is in. Enter accepts a free name, and Escape or leaving gives up.
#[component]
pub fn NameForm(props: &NameFormProps) -> Html {
    let store = use_store();
    let field = use_node_ref();
    let (focused, initial) = (field.clone(), props.initial.clone());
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
    let (file, on_name, on_close) = (props.file.clone(), props.on_name.clone(), props.on_close.clone());
    let onkeydown = move |event: KeyboardEvent| {
        let field = event.target_unchecked_into::<HtmlInputElement>();
        let name = field.value().trim().to_owned();
        field.set_custom_validity("");
        match (event.key().as_str(), store.work.check_name(&file, &name)) {
            ("Enter", Err(reason)) => {
                field.set_custom_validity(&reason);
                field.report_validity();
            }
            ("Enter", Ok(())) => {
                // Or the key would press the button that focus returns to.
                event.prevent_default();
                on_close.emit(());
                on_name.emit(name);
            }
            ("Escape", _) => on_close.emit(()),
            _ => {}
        }
    };
    html! {
        <div class="name-form">
            <input
                ref={field} aria-label={&props.label} spellcheck="false" {onkeydown}
                onblur={props.on_close.reform(|_| ())}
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
    let renaming = use_state(|| false);
    let (start, stop, renamed) = (renaming.setter(), renaming.setter(), file.clone());
    html! {
        <>
            <IconButton icon={Icon::RENAME} label={format!("Rename {name}")} onclick={move |_| start.set(true)} />
            <IconButton
                icon={Icon::DELETE} label={format!("Delete {name}")}
                onclick={store.sends(WorkAction::Delete(file.clone()))}
            />
            if *renaming {
                <NameForm
                    label="New name" initial={name} file={file.clone()} on_close={move |()| stop.set(false)}
                    on_name={store.on(move |name| WorkAction::Rename(renamed.clone(), name))}
                />
            }
        </>
    }
}
