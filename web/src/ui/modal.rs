//! The frame of a dialog.

use web_sys::{Element, HtmlDialogElement};
use yew::prelude::*;

use super::controls::IconButton;
use super::icon::Icon;

#[derive(Properties, PartialEq)]
pub struct DialogProps {
    pub on_close: Callback<()>,
}

/// Closes the dialog that an event happened in, which gives focus back to the button that opened it.
pub fn close(event: &Event) {
    if let Ok(Some(dialog)) = event.target_unchecked_into::<Element>().closest("dialog") {
        wasm_bindgen::JsCast::unchecked_into::<HtmlDialogElement>(dialog).close();
    }
}

#[derive(Properties, PartialEq)]
pub struct ModalProps {
    pub title: &'static str,
    pub class: &'static str,
    pub on_close: Callback<()>,
    pub children: Html,
}

#[component]
pub fn Modal(ModalProps { title, class, on_close, children }: &ModalProps) -> Html {
    let dialog = use_node_ref();
    let shown = dialog.clone();
    use_effect_with((), move |()| _ = shown.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal()));
    let on_backdrop = |event: MouseEvent| {
        // The second press of a double click on the button that opened it is no wish to close it.
        if event.target_unchecked_into::<Element>().tag_name() == "DIALOG" && event.detail() < 2 {
            close(&event);
        }
    };
    html! {
        <dialog
            ref={dialog} class={*class} aria-label={*title} onclose={on_close.reform(|_| ())} onmousedown={on_backdrop}
        >
            <div class="bar">
                <h2>{*title}</h2>
                <span class="spacer" />
                <IconButton icon={Icon::CLOSE} label="Close" onclick={|event: MouseEvent| close(&event)} />
            </div>
            <div class="content">{children.clone()}</div>
        </dialog>
    }
}
