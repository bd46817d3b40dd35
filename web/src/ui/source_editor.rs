//! An editor on one of the user's files, with its markers and jumps.

use std::rc::Rc;

use chartroom_protocol::Source;
use yew::prelude::*;

use super::code::{Code, Marker, Reveal, Syntax};
use crate::state::{State, WorkAction};
use crate::store::use_store;

#[derive(Properties, PartialEq)]
pub struct SourceEditorProps {
    pub source: Source,
    pub label: AttrValue,
    pub text: Rc<String>,
    pub syntax: Syntax,
    /// Whether values and functions complete.
    pub assisted: bool,
    #[prop_or_default]
    pub placeholder: &'static str,
}

/// Whether the render failed in this text.
pub fn is_at_fault(state: &State, source: &Source) -> bool {
    state.outcome.problem.iter().flat_map(|problem| &problem.at).any(|place| place.source == *source)
}

fn markers(state: &State, source: &Source) -> Vec<Marker> {
    let Some(problem) = &state.outcome.problem else { return Vec::new() };
    let lines = problem.at.iter().filter(|place| place.source == *source).filter_map(|place| place.line);
    lines.map(|line| Marker { line, severity: "error", message: problem.message.clone() }).collect()
}

#[component]
pub fn SourceEditor(props: &SourceEditorProps) -> Html {
    let store = use_store();
    let source = props.source.clone();
    let jump = store.view.jump.as_ref().filter(|(place, _)| place.source == source);
    let reveal = jump.map(|(place, count)| Reveal { line: place.line.unwrap_or(1), at_top: false, count: *count });
    html! {
        <Code
            label={&props.label} text={props.text.clone()} syntax={props.syntax} placeholder={props.placeholder}
            source={props.assisted.then(|| source.clone())} markers={markers(&store, &source)} {reveal}
            on_change={store.on(move |text| WorkAction::Write(source.clone(), text))}
        />
    }
}
