//! What happens to one object.

use std::rc::Rc;

use chartroom_model::{Action, FieldChange, FieldFate, LineChange, ObjectReview};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::diff::{Diff, Style};
use super::fields::Fields;
use super::remarks::{Remarks, use_remarks};
use crate::ui::findings::prose;
use crate::ui::icon::Icon;

#[derive(Properties, PartialEq)]
pub struct ObjectCardProps {
    pub object: Rc<ObjectReview>,
    pub style: Style,
    pub starts_open: bool,
    /// Changes each time that a link leads here.
    pub visit: Option<u32>,
}

fn action(object: &ObjectReview) -> Html {
    let (class, word) = match object.action {
        _ if object.refused => ("refused", "refused"),
        Action::Keep => ("keep", "left behind"),
        Action::None => ("none", "stays"),
        action => (action.name(), action.name()),
    };
    html!(<span class={classes!("action", class)}>{word}</span>)
}

/// Whether a diff of the two manifests does not tell the field's story.
fn is_beyond_lines(field: &FieldChange, has_live: bool) -> bool {
    let is_plain =
        matches!(field.fate, FieldFate::Added | FieldFate::Changed | FieldFate::Removed | FieldFate::Reordered);
    let loses_live_data = has_live && field.fate == FieldFate::Removed;
    !is_plain || field.unstable || loses_live_data
}

#[component]
pub fn ObjectCard(ObjectCardProps { object, style, starts_open, visit }: &ObjectCardProps) -> Html {
    let chosen = use_state_eq(|| None);
    let heading = use_node_ref();
    let open = chosen.setter();
    let target = heading.clone();
    use_effect_with(*visit, move |visit| {
        if let Some(heading) = visit.and(target.cast::<HtmlElement>()) {
            open.set(Some(true));
            _ = heading.focus();
            heading.scroll_into_view();
        }
    });
    let lines = |change| object.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.change == change).count();
    let added = lines(LineChange::Added);
    let removed = lines(LineChange::Removed);
    let shows_lines = !object.hunks.is_empty() && (*style != Style::Fields || object.fields.is_empty());
    let Remarks { tools, is_seen, above, on_lines, below, on_line, on_field } =
        use_remarks(object, shows_lines, chosen.setter());
    let is_open = chosen.unwrap_or(*starts_open && !is_seen);
    let has_unfolded = object.fields.iter().any(|field| !field.folded);
    let is_listed = |field: &&FieldChange| match shows_lines {
        true => is_beyond_lines(field, object.has_live),
        false => !field.folded || field.unstable || !has_unfolded,
    };
    let fields: Vec<_> = object.fields.iter().filter(|_| is_open).filter(is_listed).cloned().collect();
    let (kind, name) = object.object.split_once('/').unwrap_or(("", &object.object));
    html! {
        <section class="card" aria-label={object.object.clone()} data-object={object.object.clone()}>
            <div class="card-top">
                <button
                    ref={heading} class="card-heading" aria-expanded={is_open.to_string()} title={object.template.clone()}
                    onclick={move |_| chosen.set(Some(!is_open))}
                >
                    {if is_open { Icon::DOWN } else { Icon::RIGHT }.draw()}
                    {action(object)}
                    <span class="name"><span>{kind}{"/"}</span>{name}</span>
                    if added > 0 {
                        <span class="added">{format!("+{added}")}</span>
                    }
                    if removed > 0 {
                        <span class="removed">{format!("−{removed}")}</span>
                    }
                </button>
                {tools}
            </div>
            if is_open {
                {above}
                if object.refused || object.action != Action::Update || !shows_lines {
                    <p class="why">{prose(&object.why)}</p>
                }
                if shows_lines {
                    <Diff hunks={object.hunks.clone()} style={*style} threads={on_lines} on_comment={on_line} />
                }
                if !fields.is_empty() {
                    <Fields {fields} has_live={object.has_live} on_comment={on_field} />
                }
                {below}
            }
        </section>
    }
}
