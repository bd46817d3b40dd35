//! Changes the selected value in the values file that is on show.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{LayerKind, SourceKind};
use chartroom_protocol::{FullRequest, LayerFate, Source, Story, ValueEdit, ValueLayer};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::state::{WorkAction, Workspace};
use crate::store::{Store, use_store};
use crate::ui::place::Place;
use crate::ui::text_field::TextField;

const MAX_ROWS: usize = 8;

/// The layer that an edit to the file on show would lose to.
fn stronger<'a>(story: &'a Story, work: &Workspace) -> Option<&'a ValueLayer> {
    let say = story.layers.first().filter(|say| say.fate != LayerFate::Lost)?;
    let is_later = match say.at.source {
        SourceKind::Set => true,
        SourceKind::Values => work.values_position(&say.at.file) > work.values_position(&work.shown_values),
        _ => false,
    };
    (is_later || say.kind == LayerKind::Global && say.from.is_some()).then_some(say)
}

/// Sets the value, or with none takes it out.
async fn edit(store: &Store, story: &Story, value: Option<String>, is_text: bool) -> Result<(), String> {
    let name = store.work.shown_values.clone();
    let current = || store.work.values_position(&name).map(|position| store.work.inputs.values[position].text.clone());
    let Some(text) = current() else { return Ok(()) };
    let is_reset = value.is_none();
    let edit = ValueEdit { name: name.clone(), text: text.clone(), keys: story.keys.clone(), value, is_text };
    let edited = store.explainer.ask::<Arc<String>>(FullRequest::EditValue(edit).into()).await;
    let edited = edited.map_err(|problem| problem.message)?;
    if current().as_ref() != Some(&text) {
        return Err(format!("{name} was edited meanwhile"));
    }
    if is_reset && edited == text {
        return Err(format!("{name} does not set it"));
    }
    store.send(WorkAction::Write(Source::Values(name), edited));
    Ok(())
}

#[derive(Properties, PartialEq)]
pub struct FormProps {
    pub story: Rc<Story>,
    /// Whether the user supplied the value, or anything within it.
    pub is_supplied: bool,
    /// Whether the field is to take the focus.
    pub editing: bool,
    /// Hears that it has.
    pub on_focused: Callback<()>,
    /// Hears that the user is done with the field.
    pub on_leave: Callback<()>,
}

#[component]
pub fn Form(FormProps { story, is_supplied, editing, on_focused, on_leave }: &FormProps) -> Html {
    let store = use_store();
    let field = use_node_ref();
    let refusal = use_state_eq(|| None::<String>);
    let forget = refusal.setter();
    use_effect_with(story.path.clone(), move |_| forget.set(None));
    // What was set stays in the field until its story arrives, which it never does if the render fails.
    let written = use_state(|| None::<(Rc<Story>, bool, String)>);
    let just_set = written.as_ref().filter(|(then, ..)| Rc::ptr_eq(then, story));
    let [text_key, yaml_key] = ["text ", "yaml "].map(|form| [form, &story.path].concat());
    let is_text = story.text.is_some()
        && store.work.unsent(&yaml_key).is_none()
        && (store.work.unsent(&text_key).is_some() || just_set.is_none_or(|(_, is_text, _)| *is_text));
    let (key, other_key) = if is_text { (text_key, yaml_key) } else { (yaml_key, text_key) };
    let (own, other) = if is_text { (&story.text, &story.yaml) } else { (&story.yaml, &story.text) };
    let typed = store.work.unsent(&key).or(just_set.map(|(.., text)| &**text)).or(own.as_deref());
    let typed = typed.unwrap_or_default().to_owned();
    let is_untouched = own.as_ref() == Some(&typed);
    let focused = field.clone();
    let on_focused = on_focused.clone();
    use_effect_with(*editing, move |&editing| {
        if editing {
            focused.cast::<HtmlTextAreaElement>().filter(|field| field.focus().is_ok()).inspect(|field| field.select());
            on_focused.emit(());
        }
    });

    let outcome = (refusal.setter(), written.setter(), on_leave.clone());
    let subject = (story.clone(), key.clone());
    let change = store.starts(move |store, value: Option<String>| {
        let store = store.clone();
        let (refusal, written, on_leave) = outcome.clone();
        let (story, key) = subject.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let result = edit(&store, &story, value.clone(), is_text).await;
            if result.is_ok() {
                written.set(value.map(|text| (story, is_text, text)));
                store.send(WorkAction::Sent(key));
                on_leave.emit(());
            }
            refusal.set(result.err());
        });
    });
    let value = typed.clone();
    let set = change.reform(move |()| Some(value.clone()));
    let forget: Callback<()> =
        store.sends(if is_untouched { WorkAction::Sent } else { WorkAction::Discard }(key.clone()));
    let enter = change.clone();
    let leave = on_leave.clone();
    let onkeydown = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" if !event.shift_key() && !event.is_composing() => {
            event.prevent_default();
            // The last key may not have been drawn yet.
            enter.emit(Some(event.target_unchecked_into::<HtmlTextAreaElement>().value()));
        }
        "Escape" => {
            forget.emit(());
            leave.emit(());
        }
        _ => {}
    };
    let carried = other.clone().filter(|_| is_untouched).unwrap_or(typed.clone());
    let turn = [WorkAction::Sent(key.clone()), WorkAction::Type(other_key, carried)];
    let turn = store.starts(move |store, _| turn.iter().for_each(|action| store.send(action.clone())));
    let on_change = store.on(move |text| WorkAction::Type(key.clone(), text));
    let file = &store.work.shown_values;
    html! {
        <>
            <div class="value-form" spellcheck="false">
                if story.yaml.is_some() {
                    <TextField
                        {field} label={format!("Value of {}", story.path)} rows={typed.lines().count().clamp(1, MAX_ROWS)}
                        value={typed.clone()} invalid={refusal.is_some()} {on_change} {onkeydown}
                    />
                    if story.text.is_some() {
                        <button aria-pressed={(!is_text).to_string()} title="Read it as YAML, to set a null, a number or a list" onclick={turn}>
                            {"As YAML"}
                        </button>
                    }
                    <button title={format!("Write it in {file} (Enter)")} onclick={set.reform(|_| ())}>{"Set"}</button>
                }
                if *is_supplied {
                    <button title={format!("Take it out of {file}")} onclick={change.reform(|_| None)}>{"Reset"}</button>
                }
            </div>
            if let Some(cause) = &*refusal {
                <p class="at-fault" role="alert">{format!("Nothing was changed: {cause}.")}</p>
            }
            if let Some(say) = stronger(story, &store.work).filter(|_| story.yaml.is_some()) {
                <p class="outranked" role="status">
                    <Place at={say.at.clone()} />{format!(" would still win over an edit here, which goes to {file}.")}
                </p>
            }
        </>
    }
}
