//! Around the manifests: where a line comes from, and which lines a value affects.

use std::rc::Rc;

use chartroom_model::{Condition, LineExplanation, ValueUse};
use chartroom_protocol::{Question, Rendered, Story};
use yew::prelude::*;

use super::controls::{IconButton, count};
use super::icon::Icon;
use super::place::{Place, ValueLink, line_of};
use super::search;
use crate::effects::explain::use_answer;
use crate::effects::how::ask_how;
use crate::state::ViewAction;
use crate::store::use_store;

/// A checksum can rest on hundreds of values.
const MAX_VALUES: usize = 30;

fn values(values: &[ValueUse]) -> Html {
    let value = |value: &ValueUse| {
        let place = value.at.clone().map_or(html!(<span class="hint">{"not set"}</span>), |at| html!(<Place {at} />));
        html!(<div class="use"><ValueLink path={value.path.clone()} />{place}</div>)
    };
    html! {
        <>
            {for values.iter().take(MAX_VALUES).map(value)}
            if values.len() > MAX_VALUES {
                <div class="hint">{format!("and {} more", values.len() - MAX_VALUES)}</div>
            }
        </>
    }
}

fn condition(condition: &Condition) -> Html {
    html! {
        <>
            <Place at={condition.at.clone()} quoted=true />
            <div class="tested">
                {values(&condition.values)}
                {for condition.apis.iter().map(|api| html!(<div>{"the API "}<code>{api}</code></div>))}
            </div>
        </>
    }
}

fn explanation(LineExplanation { chain, values: used, conditions, unstable }: &LineExplanation) -> Html {
    let Some((writer, callers)) = chain.split_first() else {
        return html!(<p class="hint">{"No template wrote this line. Helm adds the headings, and copies crds/."}</p>);
    };
    let part =
        |title: &str, is_empty: bool, body: Html| (!is_empty).then(|| html!(<><dt>{title}</dt><dd>{body}</dd></>));
    let place = |at| html!(<Place at={Clone::clone(at)} quoted=true />);
    html! {
        <dl>
            {part("Written by", false, place(writer))}
            {part("Included from", callers.is_empty(), callers.iter().map(place).collect())}
            {part("Values", used.is_empty(), values(used))}
            {part("Conditions", conditions.is_empty(), conditions.iter().map(condition).collect())}
            {part("Differs each time", unstable.is_empty(), html!(<code>{unstable.join(", ")}</code>))}
        </dl>
    }
}

#[derive(Properties, PartialEq)]
pub struct LineOriginProps {
    pub rendered: Rc<Rendered>,
    /// Where the reader is.
    pub line: u32,
    pub is_open: bool,
    pub on_close: Callback<()>,
}

#[component]
pub fn LineOrigin(LineOriginProps { rendered, line, is_open, on_close }: &LineOriginProps) -> Html {
    let store = use_store();
    let has_failed = store.outcome.problem.is_some();
    let cursor = *line;
    // Helm copies crds/ as it is, so no value bears on that.
    let object = rendered.objects.iter().rfind(|object| object.first_line <= cursor);
    let is_templated = object.is_some_and(|object| !object.kind.is_empty() && object.file.contains("templates/"));
    let ask = |label: &'static str, is_new| {
        let rendered = rendered.clone();
        let onclick = store.starts(move |store, _| ask_how(store, &rendered.objects, cursor, is_new));
        html!(<button class="link" hidden={!is_templated} {onclick}>{label}</button>)
    };
    let line = is_open.then_some(cursor);
    let answer = use_answer::<LineExplanation>(line.map(Question::Line));
    let text = use_memo((rendered.manifest.clone(), line), |(text, line)| line.map(|line| line_of(text, line)));
    let Some(line) = line.filter(|_| !has_failed) else {
        return html! {
            <p class="hint invitation" hidden={has_failed}>
                {"Click a line to see where it comes from, or to change it."}{ask("Add a field…", true)}
            </p>
        };
    };
    html! {
        <section class="column line-origin" aria-label="Where the line comes from">
            <div class="bar">
                <h3>{"Line "}{line}</h3>
                <code>{(*text).clone()}</code>
                {ask("Change this…", false)}
                {ask("Add a field…", true)}
                <IconButton icon={Icon::CLOSE} label="Close the explanation" onclick={on_close.reform(|_| ())} />
            </div>
            <div class="details">
                {answer.as_deref().map_or(html!(<progress class="late" aria-label="Explaining" />), explanation)}
            </div>
        </section>
    }
}

#[derive(Properties, PartialEq)]
pub struct AffectedBarProps {
    pub story: Rc<Story>,
    /// Where the reader is.
    pub line: u32,
    pub on_step: Callback<u32>,
}

/// Says what the marks in the manifests mean, and steps through them.
#[component]
pub fn AffectedBar(AffectedBarProps { story, line, on_step }: &AffectedBarProps) -> Html {
    let store = use_store();
    let lines: Vec<_> = story.lines.iter().map(|(line, _)| *line).collect();
    let step = |icon, label: &'static str, forward| {
        let to = search::step(&lines, *line, forward);
        let onclick = to.map(|to| on_step.reform(move |_| to)).unwrap_or_default();
        html!(<IconButton {icon} {label} {onclick} disabled={to.is_none()} repeats=true />)
    };
    html! {
        <div class="bar affected-bar">
            <ValueLink path={story.path.clone()} />
            <output>{"affects "}{count(lines.len(), "line")}</output>
            {step(Icon::UP, "Previous affected line", false)}
            {step(Icon::DOWN, "Next affected line", true)}
            <span class="spacer" />
            <span class="affected text wide-only">{"its text"}</span>
            <span class="affected condition wide-only">{"a condition"}</span>
            <IconButton icon={Icon::CLOSE} label="Clear the marks" onclick={store.sends(ViewAction::SelectValue(None))} />
        </div>
    }
}
