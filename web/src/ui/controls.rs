//! Small parts that many panes use.

use std::sync::Arc;

use chartroom_model::Content;
use gloo::timers::callback::Timeout;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::icon::Icon;
use crate::bridge;
use crate::state::Notice;
use crate::store::use_store;

const CONFIRMATION_MS: u32 = 1500;

/// The text of the field that an event came from.
pub fn typed(event: &InputEvent) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// Such as "1 object" and "2 objects".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A group of items is one stop for Tab: its current one.
pub fn tab_stop(current: bool) -> &'static str {
    if current { "0" } else { "-1" }
}

/// Lets the arrow keys move within a group.
pub fn arrow_keys() -> Callback<KeyboardEvent> {
    Callback::from(|event| bridge::move_focus(&event))
}

/// Keeps the element given this reference in view whenever `current` changes.
#[hook]
pub fn use_kept_in_view<T: PartialEq + 'static>(current: T) -> NodeRef {
    let group = use_node_ref();
    let within = group.clone();
    use_effect_with(current, move |_| {
        let group = within.cast::<web_sys::Element>();
        if let Some(item) = group.and_then(|group| group.query_selector("[aria-selected=true]").ok()?) {
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Nearest);
            item.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    group
}

/// The first of `items`, and a button for more.
#[hook]
pub fn use_paged<I: ExactSizeIterator<Item = Html>>(items: I, page: usize) -> Html {
    let shown = use_state(|| page);
    let limit = *shown;
    let rest = items.len().saturating_sub(*shown);
    html! {
        <>
            {for items.take(limit)}
            if rest > 0 {
                <button class="link more" onclick={move |_| shown.set(limit + page)}>{format!("{rest} more…")}</button>
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct IconButtonProps {
    pub icon: Icon,
    pub label: AttrValue,
    pub onclick: Callback<MouseEvent>,
    #[prop_or_default]
    pub disabled: bool,
    /// Whether each click of a double click counts, as on a button that steps to the next match.
    #[prop_or_default]
    pub repeats: bool,
}

#[component]
pub fn IconButton(IconButtonProps { icon, label, onclick, disabled, repeats }: &IconButtonProps) -> Html {
    html! {
        <button type="button" class="square" aria-label={label} title={label} disabled={*disabled} data-repeats={repeats.then_some("")} {onclick}>
            {icon.draw()}
        </button>
    }
}

#[derive(Properties, PartialEq)]
pub struct TabButtonProps {
    pub selected: bool,
    pub onclick: Callback<MouseEvent>,
    pub children: Html,
}

#[component]
pub fn TabButton(TabButtonProps { selected, onclick, children }: &TabButtonProps) -> Html {
    html! {
        <button role="tab" aria-selected={selected.to_string()} tabindex={tab_stop(*selected)} {onclick}>
            {children.clone()}
        </button>
    }
}

pub fn tab_list(label: &'static str, tabs: impl IntoIterator<Item = Html>) -> Html {
    html!(<div role="tablist" aria-label={label} onkeydown={arrow_keys()}>{for tabs}</div>)
}

/// Buttons of which one is pressed.
pub fn toggle<T: Copy + PartialEq + 'static>(
    label: &'static str,
    choices: &[(T, &'static str)],
    chosen: T,
    on_choose: &Callback<T>,
) -> Html {
    let button = |&(choice, text): &(T, &str)| html!(<button aria-pressed={(choice == chosen).to_string()} onclick={on_choose.reform(move |_| choice)}>{text}</button>);
    html!(<div class="toggle" role="group" aria-label={label}>{for choices.iter().map(button)}</div>)
}

#[derive(Properties, PartialEq)]
pub struct EmptyProps {
    pub title: AttrValue,
    #[prop_or_default]
    pub children: Html,
}

/// Fills a pane that has nothing to show, and says why.
#[component]
pub fn Empty(EmptyProps { title, children }: &EmptyProps) -> Html {
    html!(<div class="empty"><p>{title}</p><div class="hint">{children.clone()}</div></div>)
}

#[derive(Properties, PartialEq)]
pub struct ExportProps {
    /// Completes "Copy ..." and "Download ...".
    pub what: &'static str,
    pub file_name: AttrValue,
    pub text: Arc<String>,
    /// What to download instead, where the text is not UTF-8.
    pub raw: Option<Content>,
}

/// Buttons to copy and to download a text of the render. They are off while that is not of the inputs on show.
#[component]
pub fn Export(ExportProps { what, file_name, text, raw }: &ExportProps) -> Html {
    let store = use_store();
    let copied = use_state(|| false);
    let reset = copied.setter();
    use_effect_with(*copied, |&copied| {
        let timer = copied.then(|| Timeout::new(CONFIRMATION_MS, move || reset.set(false)));
        move || drop(timer)
    });
    let copied_text = text.clone();
    let done = copied.setter();
    let copy = store.starts(move |store, _| {
        let copying = bridge::copy_text(&copied_text);
        let store = store.clone();
        let done = done.clone();
        wasm_bindgen_futures::spawn_local(async move {
            match bridge::settled(copying).await {
                Ok(_) => done.set(true),
                Err(message) => store.send(Notice::error(message)),
            }
        });
    });
    let file_name = file_name.clone();
    let content = raw.clone().unwrap_or_else(|| Content::Text(text.clone()));
    let download = move |_| bridge::save_file(&file_name, content.bytes().to_vec());
    let has_failed = store.outcome.problem.is_some();
    let disabled = has_failed || store.outcome.busy;
    let label = |verb: &str| {
        let reason = if has_failed { ": off until the render succeeds" } else { "" };
        format!("{verb} {}{reason}", what.to_lowercase())
    };
    let (icon, copy_label) = if *copied { (Icon::CHECK, "Copied".into()) } else { (Icon::COPY, label("Copy")) };
    html! {
        <span class="export">
            <IconButton {icon} label={copy_label} {disabled} onclick={copy} />
            <IconButton icon={Icon::DOWNLOAD} label={label("Download")} {disabled} onclick={download} />
        </span>
    }
}
