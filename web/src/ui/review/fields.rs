//! Each field in the old manifest, live, in the new manifest and afterwards, with the reason.

use chartroom_model::{FieldChange, FieldFate};
use yew::prelude::*;

use super::value;
use crate::ui::controls::{IconButton, use_paged};
use crate::ui::findings::prose;
use crate::ui::icon::Icon;

const PAGE: usize = 40;

#[derive(Properties, PartialEq)]
pub struct FieldsProps {
    pub fields: Vec<FieldChange>,
    pub has_live: bool,
    /// With a field's path.
    pub on_comment: Option<Callback<String>>,
}

fn fate(fate: FieldFate) -> Html {
    let (class, words) = match fate {
        FieldFate::Added => ("create", "added"),
        FieldFate::Changed => ("update", "changed"),
        FieldFate::Removed => ("delete", "removed"),
        FieldFate::Defaulted => ("update", "back to its default"),
        FieldFate::Reordered => ("update", "reordered"),
        FieldFate::Lingers => ("keep", "lingers"),
        FieldFate::NotApplied => ("keep", "not applied"),
        FieldFate::AlreadyApplied => ("none", "already so"),
        FieldFate::KeptDrift => ("none", "change by hand stays"),
        FieldFate::RevertedDrift => ("keep", "change by hand is undone"),
        FieldFate::Conflict => ("refused", "conflict"),
        FieldFate::PossibleConflict => ("keep", "possible conflict"),
    };
    html!(<span class={classes!("action", class)}>{words}</span>)
}

#[component]
pub fn Fields(FieldsProps { fields, has_live, on_comment }: &FieldsProps) -> Html {
    let field = |field: &FieldChange| {
        let states = [
            ("old", "Old manifest", &field.old),
            ("live", if *has_live { "Live" } else { "Live (assumed)" }, &field.live),
            ("new", "New manifest", &field.new),
            ("result", if field.fate == FieldFate::Conflict { "Result, if forced" } else { "Result" }, &field.result),
        ];
        let state = |(class, title, state): (&'static str, &str, &Option<_>)| html!(<div {class}><dt>{title}</dt><dd>{value::draw(state.as_ref())}</dd></div>);
        let path = field.path.clone();
        let on_comment = on_comment.as_ref().filter(|_| !path.is_empty()).map(|it| it.reform(move |_| path.clone()));
        html! {
            <div class="field-change" data-field={field.path.clone()}>
                <p>
                    <code>{if field.path.is_empty() { "the whole object" } else { &field.path }}</code>
                    {fate(field.fate)}
                    if field.unstable {
                        <span class="action keep">{"on every upgrade"}</span>
                    }
                    if let Some(onclick) = on_comment {
                        <IconButton icon={Icon::COMMENT} label={format!("Comment on {}", field.path)} {onclick} />
                    }
                </p>
                <dl>{for states.map(state)}</dl>
                <p class="why">{prose(&field.why)}</p>
            </div>
        }
    };
    use_paged(fields.iter().map(field), PAGE)
}
