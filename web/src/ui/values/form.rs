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
async fn edit(store: &Store, story: &Story, value: Option<String>) -> Result<(), String> {
    let name = &store.work.shown_values;
    let Some(position) = store.work.values_position(name) else { return Ok(()) };
    let (text, is_reset) = (store.work.inputs.values[position].text.clone(), value.is_none());
    let request = FullRequest::EditValue(ValueEdit {
        name: name.clone(),
        text: text.clone(),
        keys: story.keys.clone(),
        value,
        is_text: story.text.is_some(),
    });
    let edited: Arc<String> = store.explainer.ask(request.into()).await.map_err(|problem| problem.message)?;
    if is_reset && edited == text {
        return Err(format!("{name} does not set it"));
    }
    store.send(WorkAction::Write(Source::Values(name.clone()), edited));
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
    let (filled, forget) = (field.clone(), refusal.setter());
    use_effect_with((story.path.clone(), story.text.clone().or(story.yaml.clone())), move |(_, yaml)| {
        forget.set(None);
        filled.cast::<HtmlTextAreaElement>().zip(yaml.as_ref()).inspect(|(field, yaml)| field.set_value(yaml));
    });
    let (focused, on_focused) = (field.clone(), on_focused.clone());
    use_effect_with(*editing, move |&editing| {
        if editing {
            focused.cast::<HtmlTextAreaElement>().filter(|field| field.focus().is_ok()).inspect(|field| field.select());
            on_focused.emit(());
        }
    });

    let (edited, refuse, leave) = (story.clone(), refusal.setter(), on_leave.clone());
    let change = store.starts(move |store, value| {
        let (store, story, refuse, leave) = (store.clone(), edited.clone(), refuse.clone(), leave.clone());
        wasm_bindgen_futures::spawn_local(async move {
            refuse.set(edit(&store, &story, value).await.inspect(|()| leave.emit(())).err());
        });
    });
    let typed = field.clone();
    let set =
        change.reform(move |()| Some(typed.cast::<HtmlTextAreaElement>().map(|it| it.value()).unwrap_or_default()));
    let (enter, leave) = (set.clone(), on_leave.clone());
    let onkeydown = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" if !event.shift_key() && !event.is_composing() => {
            event.prevent_default();
            enter.emit(());
        }
        "Escape" => leave.emit(()),
        _ => {}
    };
    let file = &store.work.shown_values;
    html! {
        <>
            <div class="value-form">
                if let Some(yaml) = &story.yaml {
                    <textarea
                        ref={field} aria-label={format!("Value of {}", story.path)} spellcheck="false"
                        autocapitalize="off" rows={yaml.lines().count().clamp(1, MAX_ROWS).to_string()}
                        aria-invalid={refusal.is_some().to_string()} {onkeydown}
                    />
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
