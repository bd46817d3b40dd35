//! The selected value: the layers that had a say on it, and the lines that it affects.

use std::rc::Rc;

use chartroom_model::Effect;
use chartroom_protocol::{LayerFate, Object, Rendered, Story, ValueLayer};
use yew::prelude::*;

use super::origin;
use crate::state::ViewAction;
use crate::store::use_store;
use crate::ui::controls::{count, use_paged};
use crate::ui::place::{Place, ValueLink};

const OBJECTS_PER_PAGE: usize = 20;
const LINES_PER_OBJECT: usize = 12;
const LINE_WIDTH: usize = 200;

pub fn layers(layers: &[ValueLayer]) -> Html {
    let layer = |say: &ValueLayer| {
        let fate = match say.fate {
            LayerFate::Won => "Set by",
            LayerFate::Deleted => "Deleted by",
            LayerFate::Unset => "Left unset by",
            LayerFate::Lost => "Overrides",
        };
        html! {
            <>
                <dt>{fate}</dt>
                <dd class={classes!("layer", (say.fate == LayerFate::Lost).then_some("lost"))}>
                    {origin::badge(Some(say.kind))}
                    <Place at={say.at.clone()} />
                    if let Some(from) = &say.from {
                        <span>{"from "}<ValueLink path={from.clone()} /></span>
                    }
                    <code>{if matches!(say.fate, LayerFate::Deleted | LayerFate::Unset) { Some("null") } else { say.value.as_deref() }}</code>
                </dd>
            </>
        }
    };
    html!(<dl>{for layers.iter().map(layer)}</dl>)
}

#[derive(Properties, PartialEq)]
pub struct AffectedProps {
    pub rendered: Rc<Rendered>,
    pub story: Rc<Story>,
}

/// Where each line of `text` starts.
fn line_starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect()
}

#[component]
pub fn Affected(AffectedProps { rendered, story }: &AffectedProps) -> Html {
    let lines = &story.lines;
    let store = use_store();
    let starts = use_memo(rendered.manifest.clone(), |text| line_starts(text));
    let text_of = |line: u32| {
        let rest = starts.get(line as usize - 1).map_or("", |&start| &rendered.manifest[start..]);
        rest.chars().take_while(|&character| character != '\n').take(LINE_WIDTH).collect::<String>()
    };
    let within = |object: &Object| {
        let before = |end: u32| lines.partition_point(|&(line, _)| line < end);
        &lines[before(object.first_line)..before(object.last_line + 1)]
    };
    let objects: Vec<_> = rendered.objects.iter().filter(|object| !within(object).is_empty()).collect();
    let object = |object: &&Object| {
        let all = within(object);
        // The lines that hold the value say more than those that it only lets through.
        let mut shown = all.to_vec();
        shown.sort_by_key(|&(_, effect)| effect != Effect::Text);
        shown.retain(|&(line, _)| !text_of(line).trim().is_empty());
        shown.truncate(LINES_PER_OBJECT);
        shown.sort_by_key(|&(line, _)| line);
        let indent = |&(line, _): &(u32, Effect)| text_of(line).bytes().take_while(|&byte| byte == b' ').count();
        let margin = shown.iter().map(indent).min().unwrap_or(0);
        let line = |&(line, effect): &(u32, Effect)| {
            let class = classes!("affected", if effect == Effect::Text { "text" } else { "condition" });
            html! {
                <button {class} tabindex="-1" onclick={store.sends(ViewAction::ShowLine(line))}>
                    <span class="number">{line}</span><span>{&text_of(line)[margin..]}</span>
                </button>
            }
        };
        html! {
            <div class="affected-object">
                <div class="use">
                    <button class="link" onclick={store.sends(ViewAction::ShowLine(all[0].0))}>
                        {format!("{}/{}", object.kind, object.name)}
                    </button>
                    <span class="hint">{count(all.len(), "line")}</span>
                </div>
                {for shown.iter().map(line)}
            </div>
        }
    };
    let list = use_paged(objects.iter().map(object), OBJECTS_PER_PAGE);
    html! {
        <section class="details" aria-label="Affected lines">
            if lines.is_empty() {
                <p class="hint">{&story.without_lines}</p>
            } else {
                <h3>{format!("Affects {} in {}", count(lines.len(), "line"), count(objects.len(), "object"))}</h3>
                {list}
            }
        </section>
    }
}
