//! Writing a comment. Its text is in the workspace from the first key on, so it outlasts the form.

use std::cell::RefCell;

use chartroom_model::Anchor;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::effects::preferences;
use crate::effects::share::AUTHOR;
use crate::state::{WorkAction, Workspace};
use crate::store::{Store, use_store};
use crate::ui::text_field::TextField;

thread_local! {
    /// The key of the form that the user has just opened. One that is only drawn again must not take the focus.
    static OPENED: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The key under which a new comment is kept while it is typed.
pub fn key_of(Anchor { object, path, line, removed }: &Anchor) -> String {
    ["comment", if *removed { "-" } else { "+" }, object, line, path].join("\n")
}

/// What new comments are being typed on.
pub fn being_written(work: &Workspace) -> Vec<Anchor> {
    let anchor = |(key, _): &(String, String)| {
        let mut parts = key.strip_prefix("comment\n")?.splitn(4, '\n').map(String::from);
        Some(Anchor { removed: parts.next()? == "-", object: parts.next()?, line: parts.next()?, path: parts.next()? })
    };
    work.unsent.iter().filter_map(anchor).collect()
}

/// Opens a form with `text`, unless it is open.
pub fn open(store: &Store, key: String, text: &str) {
    if store.work.unsent(&key).is_none() {
        OPENED.set(key.clone());
        store.send(WorkAction::Type(key, text.into()));
    }
}

#[derive(Properties, PartialEq)]
pub struct FormProps {
    /// The key of its text.
    pub name: String,
    /// The text of the comment that is reworded. A new one has none.
    #[prop_or_default]
    pub earlier: String,
    /// With the author and the text.
    pub on_send: Callback<(String, String)>,
}

#[component]
pub fn Form(FormProps { name, earlier, on_send }: &FormProps) -> Html {
    let store = use_store();
    let field = use_node_ref();
    let author = use_state(|| preferences::get(AUTHOR).unwrap_or_default());
    let area = field.clone();
    use_effect_with(name.clone(), move |name| {
        let is_shown = |area: &HtmlElement| area.offset_height() > 0;
        if let Some(area) = area.cast().filter(is_shown).filter(|_| OPENED.with_borrow(|key| key == name)) {
            OPENED.take();
            _ = area.focus();
        }
    });
    let text = store.work.unsent(name).unwrap_or_default().to_owned();
    let is_new = earlier.is_empty();
    let is_untouched = text.trim() == earlier;
    let cancel = store.sends(if is_untouched { WorkAction::Sent } else { WorkAction::Discard }(name.clone()));
    let key = name.clone();
    let signature = author.trim().to_owned();
    let on_send = on_send.clone();
    let submit = store.starts(move |store, ()| {
        if let Some(text) = store.work.unsent(&key).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()) {
            preferences::set(AUTHOR, &signature);
            store.send(WorkAction::Sent(key.clone()));
            on_send.emit((signature.clone(), text));
        }
    });
    let send = submit.clone();
    let leave = cancel.clone();
    let onkeydown = move |event: KeyboardEvent| match &*event.key() {
        "Enter" if event.ctrl_key() || event.meta_key() => send.emit(()),
        "Escape" if is_untouched => leave.emit(()),
        _ => {}
    };
    let key = name.clone();
    let on_change = store.on(move |text| WorkAction::Type(key.clone(), text));
    let sign = author.setter();
    html! {
        <form class="comment-form" onsubmit={submit.reform(|event: SubmitEvent| event.prevent_default())}>
            <TextField {field} label="Comment" rows={2} value={text} {on_change} {onkeydown} />
            if is_new {
                <TextField
                    label="Your name" placeholder="Your name" value={(*author).clone()}
                    on_change={move |name| sign.set(name)}
                />
            }
            <button type="button" onclick={cancel.reform(drop)}>{"Cancel"}</button>
            <button class="primary">{if is_new { "Add comment" } else { "Save" }}</button>
        </form>
    }
}
