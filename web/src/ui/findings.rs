//! Errors and warnings, with a way to each place involved.

use std::rc::Rc;

use chartroom_model::{At, Excerpt, Finding, Problem, Severity};
use yew::prelude::*;

use super::controls::{count, use_paged};
use super::fixes::{FixButton, fix_all};
use super::icon::Icon;
use super::place::{ApiLink, Place, ValueLink};
use crate::effects::fixes::use_fixes;
use crate::state::{Dialog, OutcomeAction, ViewAction};
use crate::store::{Store, use_store};

/// How many findings a list draws at first, and adds on request.
const PAGE: usize = 50;
/// Fewer findings with one cause are each named.
const FOLDED_FROM: usize = 4;
/// The most places that a chain of includes is shown with.
const MAX_PLACES: usize = 8;

pub fn severity_icon(severity: Severity) -> Html {
    let icon = match severity {
        Severity::Error => Icon::ALERT,
        Severity::Warning => Icon::WARNING,
        Severity::Info => Icon::INFO,
    };
    html!(<span class={classes!("severity", severity.name())} role="img" aria-label={severity.name()}>{icon.draw()}</span>)
}

/// Code that a narrow column breaks after a dot, and not within a key.
pub fn path_code(text: &str) -> Html {
    html!(<code>{for text.split_inclusive('.').map(|part| html!(<>{part}<wbr /></>))}</code>)
}

/// A message, with what is between backticks as code.
pub fn prose(message: &str) -> Html {
    linked_prose(message, &|_, _| None)
}

/// The same, with links in place of some such parts. `link` is given the words before a part, and the part.
pub fn linked_prose(message: &str, link: &dyn Fn(&str, &str) -> Option<Html>) -> Html {
    let parts: Vec<_> = message.split('`').collect();
    if parts.len().is_multiple_of(2) {
        return message.into();
    }
    let pair = |pair: &[&str]| {
        let code = pair.get(1).map(|text| link(pair[0], text).unwrap_or_else(|| path_code(text)));
        html!(<>{pair[0]}{code}</>)
    };
    parts.chunks(2).map(pair).collect()
}

/// A finding's message, in which the values that would put it right lead to their rows. So may its own.
pub fn explained(finding: &Finding, links_itself: bool) -> Html {
    linked_prose(&finding.message, &|before, text| {
        let is_value = links_itself && finding.path.as_deref() == Some(text)
            || ["did you mean ", "switched off by "].iter().any(|words| before.ends_with(words));
        match () {
            // A failed render has no rows to lead to.
            () if finding.severity == Severity::Error => None,
            () if before.ends_with("needs the API ") => Some(html!(<ApiLink api={text.to_owned()} />)),
            () => is_value.then(|| html!(<ValueLink path={text.to_owned()} />)),
        }
    })
}

fn is_of(excerpt: &Excerpt, at: &At) -> bool {
    (&excerpt.title, excerpt.line) == (&at.file, at.line)
}

fn excerpt(excerpt: &Excerpt, finding: &Finding) -> Html {
    let line = |(number, text): (u32, &String)| {
        let column = excerpt.column.filter(|_| number == excerpt.line);
        let marked = column.and_then(|column| text.char_indices().nth(column.saturating_sub(1) as usize));
        let text = marked.map_or(text.into(), |(start, character)| {
            html!(<>{&text[..start]}<mark>{character}</mark>{&text[start + character.len_utf8()..]}</>)
        });
        html!(<div class={(number == excerpt.line).then_some("marked")}><span class="number">{number}</span>{text}</div>)
    };
    let place = finding.at.iter().find(|at| is_of(excerpt, at));
    html! {
        <figure>
            <figcaption>{place.map_or((&excerpt.title).into(), |at| html!(<Place at={at.clone()} />))}</figcaption>
            <pre>{for (excerpt.first_line..).zip(&excerpt.lines).map(line)}</pre>
        </figure>
    }
}

fn finding(finding: &Finding) -> Html {
    let message = explained(finding, true);
    worded_finding(finding, html!(<>{message}{" "}<span class="badge">{finding.kind.name()}</span></>))
}

/// A finding with its excerpts and places, under the caller's form of its message.
pub fn worded_finding(finding: &Finding, message: Html) -> Html {
    let is_error = finding.severity == Severity::Error;
    let places = finding.at.iter().filter(|at| !finding.excerpts.iter().any(|excerpt| is_of(excerpt, at)));
    html! {
        <div class="finding">
            {severity_icon(finding.severity)}
            <div>
                <p>{message}</p>
                if !finding.excerpts.is_empty() {
                    <div class="excerpts">{for finding.excerpts.iter().map(|it| excerpt(it, finding))}</div>
                }
                <div class={classes!("places", is_error.then_some("stack"))}>
                    {for places.take(MAX_PLACES).map(|at| html!(<Place at={at.clone()} quoted={is_error} />))}
                    <FixButton finding={finding.clone()} />
                </div>
            </div>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct ListProps {
    findings: Rc<Vec<Finding>>,
}

/// Findings with one cause, folded into a line.
#[component]
fn SameCause(ListProps { findings }: &ListProps) -> Html {
    let open = use_state(|| false);
    let members = use_paged(findings.iter().take(if *open { usize::MAX } else { 0 }).map(finding), PAGE);
    let first = &findings[0];
    let is_open = *open;
    html! {
        <div class="finding">
            {severity_icon(first.severity)}
            <div>
                <p>
                    <button class="link" aria-expanded={is_open.to_string()} onclick={move |_| open.set(!is_open)}>
                        {count(findings.len(), "value")}{if is_open { Icon::DOWN } else { Icon::RIGHT }.draw()}
                    </button>
                    {prose(first.cause.as_deref().unwrap_or_default())}
                    {" "}<span class="badge">{first.kind.name()}</span>
                </p>
                {members}
            </div>
        </div>
    }
}

#[component]
fn List(ListProps { findings }: &ListProps) -> Html {
    let group = |group: Vec<&Finding>| match group.len() {
        ..FOLDED_FROM => group.into_iter().map(finding).collect(),
        _ => html!(<SameCause findings={Rc::new(group.into_iter().cloned().collect::<Vec<_>>())} />),
    };
    use_paged(Finding::by_cause(findings).into_iter().map(group), PAGE)
}

/// A failure with no place. Unless it is the settings' fault, it may pass.
pub fn failure(store: &Store, problem: &Problem) -> Html {
    let (label, onclick) = match problem.is_in_options {
        true => ("Open the settings", store.sends(ViewAction::ShowDialog(Some(Dialog::Settings)))),
        false => ("Try again", store.sends(OutcomeAction::Retry)),
    };
    html! {
        <div class="finding">
            {severity_icon(Severity::Error)}
            <p>{&problem.message}{" "}<button class="link" {onclick}>{label}</button></p>
        </div>
    }
}

#[component]
pub fn Findings() -> Html {
    let store = use_store();
    let outcome = &store.outcome;
    let folded = store.view.findings_folded;
    let is_current = !outcome.busy && !outcome.explaining && !store.work.reviewing;
    use_fixes(&store, is_current.then_some(&outcome.findings[..]));
    let fix_all = fix_all(&store, &outcome.findings);
    let warnings = outcome.warnings().iter().take(PAGE).map(
        |warning| html!(<div class="finding">{severity_icon(Severity::Warning)}<p>{"Helm warns: "}{warning}</p></div>),
    );
    let list = html!(<><List findings={outcome.findings.clone()} />{for warnings}</>);
    let total = outcome.findings.len() + outcome.warnings().len();
    if let Some(problem) = &outcome.problem {
        let body = if problem.findings.is_empty() { failure(&store, problem) } else { list };
        return html!(<div class="findings problem" role="alert">{fix_all}{body}</div>);
    }
    if let Some(cause) = &outcome.unexplained {
        let problem = Problem::new(format!("The render could not be explained. {cause}"));
        return html!(<div class="findings">{failure(&store, &problem)}</div>);
    }
    if total == 0 {
        return Html::default();
    }
    html! {
        <>
            <div class="findings-heading">
                <button
                    class="bar findings-bar" aria-expanded={(!folded).to_string()}
                    onclick={store.sends(ViewAction::ShowFindings(folded))}
                >
                    {if folded { Icon::RIGHT } else { Icon::DOWN }.draw()}{"Findings"}
                    <span class="badge">{total}</span>
                </button>
                {fix_all}
            </div>
            if !folded {
                <div class="findings" role="region" aria-label="Findings">{list}</div>
            }
        </>
    }
}

/// How many findings there are of each severity.
#[component]
pub fn FindingsTally() -> Html {
    let store = use_store();
    let outcome = &store.outcome;
    let kinds = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "note")];
    let counts = kinds.into_iter().filter_map(|(severity, noun)| {
        let number = outcome.findings.iter().filter(|finding| finding.severity == severity).count();
        let number = number + if severity == Severity::Warning { outcome.warnings().len() } else { 0 };
        (number > 0).then(|| html!(<><span aria-hidden="true">{severity_icon(severity)}</span>{count(number, noun)}</>))
    });
    html! {
        <span class="tally" aria-busy={(outcome.busy || outcome.explaining).to_string()}>
            if outcome.findings.len() + outcome.warnings().len() > 0 {
                <button onclick={store.sends(ViewAction::ShowFindings(true))}>{for counts}</button>
            } else if outcome.explaining {
                <span class="late">{"Checking…"}</span>
            } else if outcome.is_explained() && outcome.unexplained.is_none() {
                {"No findings"}
            }
        </span>
    }
}
