//! Writing a comment.

use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::effects::preferences;
use crate::effects::share::AUTHOR;

#[derive(Properties, PartialEq)]
pub struct FormProps {
    /// What there is to begin with.
    #[prop_or_default]
    pub text: String,
    /// With the author and the text, unless it was cancelled.
    pub on_end: Callback<Option<(String, String)>>,
}

#[component]
pub fn Form(FormProps { text, on_end }: &FormProps) -> Html {
    let (area, name) = (use_node_ref(), use_node_ref());
    let (fields, is_new) = ((area.clone(), name.clone()), text.is_empty());
    let read = move || fields.0.cast::<HtmlTextAreaElement>().zip(fields.1.cast::<HtmlInputElement>());
    let (shown, text) = (read.clone(), text.clone());
    use_effect_with((), move |()| {
        if let Some((area, name)) = shown() {
            name.set_value(&preferences::get(AUTHOR).unwrap_or_default());
            area.set_value(&text);
            _ = area.focus();
        }
    });
    let (end, typed) = (on_end.clone(), read.clone());
    let submit = Callback::from(move |()| {
        if let Some((area, name)) = read().filter(|(area, _)| !area.value().trim().is_empty()) {
            preferences::set(AUTHOR, name.value().trim());
            end.emit(Some((name.value().trim().into(), area.value().trim().into())));
        }
    });
    let (end, send) = (on_end.clone(), submit.clone());
    let onkeydown = move |event: KeyboardEvent| match &*event.key() {
        "Enter" if event.ctrl_key() || event.meta_key() => send.emit(()),
        "Escape" if typed().is_some_and(|(area, _)| area.value().is_empty()) => end.emit(None),
        _ => {}
    };
    html! {
        <form class="comment-form" onsubmit={submit.reform(|event: SubmitEvent| event.prevent_default())}>
            <textarea ref={area} aria-label="Comment" rows="2" maxlength="10000" {onkeydown} />
            <input ref={name} aria-label="Your name" placeholder="Your name" maxlength="80" hidden={!is_new} />
            <button type="button" onclick={on_end.reform(|_| None)}>{"Cancel"}</button>
            <button class="primary">{if is_new { "Add comment" } else { "Save" }}</button>
        </form>
    }
}
