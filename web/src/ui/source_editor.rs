//! An editor on one of the user's files, with its markers and jumps.

use std::collections::BTreeSet;
use std::sync::Arc;

use chartroom_model::{Finding, Severity};
use chartroom_protocol::{Location, Source};
use wasm_bindgen::closure::Closure;
use yew::prelude::*;

use super::code::{Code, Marker, MarkerFix, Reveal, Syntax};
use crate::effects::fixes::{Choice, propose};
use crate::state::{State, WorkAction};
use crate::store::{Store, use_store};

#[derive(Properties, PartialEq)]
pub struct SourceEditorProps {
    pub source: Source,
    pub label: AttrValue,
    pub text: Arc<String>,
    pub syntax: Syntax,
    /// Whether values and functions complete.
    pub assisted: bool,
    #[prop_or_default]
    pub placeholder: &'static str,
}

/// Whether the render failed in this text.
pub fn is_at_fault(state: &State, source: &Source) -> bool {
    let findings = state.outcome.problem.iter().flat_map(|problem| &problem.findings);
    findings.flat_map(|finding| &finding.at).any(|at| Location::from(at).source == *source)
}

fn fix_button(store: &Store, finding: &Finding) -> Option<MarkerFix> {
    let title = store.fix_of(finding)?.title.clone();
    let store = store.clone();
    let choice = Choice::fix_of(finding);
    Some(MarkerFix { title, open: Closure::<dyn Fn()>::new(move || propose(&store, choice.clone())).into_js_value() })
}

/// A warning's later places only explain it, so each of those is marked once, and quietly.
fn markers(store: &Store, findings: &[Finding], source: &Source) -> Vec<Marker> {
    let mut markers = Vec::new();
    let mut explained = BTreeSet::new();
    for finding in findings {
        for (index, at) in finding.at.iter().enumerate().filter(|(_, at)| Location::from(*at).source == *source) {
            let is_fault = index == 0 || finding.severity == Severity::Error;
            if is_fault || explained.insert(at.line) {
                let severity = if is_fault { finding.severity } else { Severity::Info };
                let is_users_line = is_fault && matches!(source, Source::Values(_));
                let fix = is_users_line.then(|| fix_button(store, finding)).flatten();
                markers.push(Marker {
                    line: at.line,
                    column: at.column,
                    severity,
                    message: finding.message.clone(),
                    fix,
                });
            }
        }
    }
    markers
}

#[component]
pub fn SourceEditor(props: &SourceEditorProps) -> Html {
    let store = use_store();
    let source = props.source.clone();
    let findings = if store.work.reviewing { &store.outcome.reviewed } else { &store.outcome.findings };
    let causes = (store.outcome.revision, store.work.reviewing, store.outcome.fixable.clone(), source.clone());
    let markers = use_memo(causes, |(.., source)| markers(&store, findings, source));
    let jump = store.view.jump.as_ref().filter(|(place, _)| place.source == source);
    let reveal = jump.map(|(place, count)| Reveal { line: place.line.unwrap_or(1), at_top: false, count: *count });
    html! {
        <Code
            label={&props.label} text={props.text.clone()} syntax={props.syntax} placeholder={props.placeholder}
            source={props.assisted.then(|| source.clone())} {markers} {reveal}
            disk_revision={store.disk.served.as_ref().map(|served| served.revision.clone()).unwrap_or_default()}
            on_change={store.on(move |text| WorkAction::Write(source.clone(), text))}
        />
    }
}
