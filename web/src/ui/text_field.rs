//! A one-line field that follows the state.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::controls::typed;

#[derive(Properties, PartialEq)]
pub struct TextFieldProps {
    pub value: AttrValue,
    pub on_change: Callback<String>,
    pub placeholder: &'static str,
    /// Makes it a search field, which its placeholder names.
    #[prop_or_default]
    pub search: bool,
    #[prop_or_default]
    pub invalid: bool,
    #[prop_or_default]
    pub field: NodeRef,
    #[prop_or_default]
    pub onkeydown: Callback<KeyboardEvent>,
}

/// Yew may draw a keystroke late, and binding `value` would then undo the next one. So only a value that the user did
/// not type is written to the field.
#[component]
pub fn TextField(props: &TextFieldProps) -> Html {
    let under_way = use_mut_ref(Vec::<String>::new);
    let (field, echoes) = (props.field.clone(), under_way.clone());
    use_effect_with(props.value.clone(), move |value| {
        let mut echoes = echoes.borrow_mut();
        if let Some(index) = echoes.iter().position(|text| text == value.as_str()) {
            echoes.drain(..=index);
        } else if let Some(field) = field.cast::<HtmlInputElement>() {
            echoes.clear();
            field.set_value(value);
        }
    });
    let oninput = props.on_change.reform(move |event| {
        under_way.borrow_mut().push(typed(&event));
        typed(&event)
    });
    html! {
        <input
            ref={&props.field} type={if props.search { "search" } else { "text" }} placeholder={props.placeholder}
            aria-label={props.search.then_some(props.placeholder)} aria-invalid={props.invalid.to_string()}
            spellcheck="false" autocapitalize="off" {oninput} onkeydown={&props.onkeydown}
        />
    }
}
