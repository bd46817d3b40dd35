//! Why the render failed, with a way to each place involved.

use chartroom_protocol::{Content, Location, Source};
use yew::prelude::*;

use super::icon::Icon;
use crate::state::{OutcomeAction, ViewAction, Workspace};
use crate::store::use_store;

/// The text at a place, unless it is out of the editor's reach, as within a packed subchart.
fn text_at<'a>(work: &'a Workspace, source: &Source) -> Option<&'a str> {
    match source {
        Source::Chart(path) => match work.files.get(path)? {
            Content::Text(text) => Some(text),
            Content::Binary(_) => None,
        },
        Source::Values(name) => Some(&work.inputs.values[work.values_position(name)?].text),
        Source::Set => Some(&work.inputs.set),
    }
}

#[derive(Properties, PartialEq)]
pub struct PlaceProps {
    pub at: Location,
}

/// A file and line that lead there when clicked, and what the line says.
#[component]
pub fn Place(PlaceProps { at }: &PlaceProps) -> Html {
    let store = use_store();
    let name = match &at.source {
        Source::Chart(name) | Source::Values(name) => name,
        Source::Set => "--set",
    };
    let label = at.line.map_or_else(|| name.to_owned(), |line| format!("{name}:{line}"));
    let text = text_at(&store.work, &at.source);
    let excerpt = text.zip(at.line).and_then(|(text, line)| text.lines().nth((line as usize).checked_sub(1)?));
    html! {
        <div class="place">
            <button class="link" disabled={text.is_none()} onclick={store.sends(ViewAction::Jump(at.clone()))}>
                {label}
            </button>
            <code>{excerpt.map(str::trim)}</code>
        </div>
    }
}

#[component]
pub fn ProblemPanel() -> Html {
    let store = use_store();
    let Some(problem) = &store.outcome.problem else { return Html::default() };
    html! {
        <div class="problem" role="alert">
            {Icon::ALERT.draw()}
            <div>
                <p>{&problem.message}</p>
                {for problem.at.iter().map(|at| html!(<Place at={at.clone()} />))}
                if problem.at.is_empty() {
                    <button class="link" onclick={store.sends(OutcomeAction::Retry)}>{"Try again"}</button>
                }
            </div>
        </div>
    }
}
