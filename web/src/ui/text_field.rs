//! A field that follows the state.

use web_sys::js_sys::Reflect;
use yew::prelude::*;

use super::controls::typed;

#[derive(Properties, PartialEq)]
pub struct TextFieldProps {
    pub value: AttrValue,
    pub on_change: Callback<String>,
    #[prop_or_default]
    pub placeholder: &'static str,
    /// Names it, unless a `label` element does.
    #[prop_or_default]
    pub label: Option<AttrValue>,
    /// Makes it a text area, this many lines high.
    #[prop_or_default]
    pub rows: Option<usize>,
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
    let field = props.field.clone();
    let echoes = under_way.clone();
    use_effect_with(props.value.clone(), move |value| {
        let mut echoes = echoes.borrow_mut();
        if let Some(index) = echoes.iter().position(|text| text == value.as_str()) {
            echoes.drain(..=index);
        } else if let Some(field) = field.get() {
            echoes.clear();
            _ = Reflect::set(&field, &"value".into(), &value.as_str().into());
        }
    });
    let oninput = props.on_change.reform(move |event| {
        under_way.borrow_mut().push(typed(&event));
        typed(&event)
    });
    let label = props.label.clone().or(props.search.then(|| props.placeholder.into()));
    if let Some(rows) = props.rows {
        return html! {
            <textarea
                ref={&props.field} rows={rows.to_string()} placeholder={props.placeholder} aria-label={label}
                aria-invalid={props.invalid.to_string()} autocapitalize="off" {oninput} onkeydown={&props.onkeydown}
            />
        };
    }
    html! {
        <input
            ref={&props.field} type={if props.search { "search" } else { "text" }} placeholder={props.placeholder}
            aria-label={label} aria-invalid={props.invalid.to_string()}
            spellcheck="false" autocapitalize="off" {oninput} onkeydown={&props.onkeydown}
        />
    }
}
