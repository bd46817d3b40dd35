//! The buttons that lead to a fix, to all of them, and to a migration.

use chartroom_model::{Finding, FindingKind, Review, SourceKind};
use yew::prelude::*;

use super::icon::Icon;
use crate::effects::fixes::{Choice, propose, use_fixes};
use crate::effects::upgrade::Answer;
use crate::store::Store;

fn opens<E>(store: &Store, choice: Choice) -> Callback<E> {
    store.starts(move |store, _| propose(store, choice.clone()))
}

#[derive(Properties, PartialEq)]
pub struct FixProps {
    pub finding: Finding,
}

/// It appears once a render has proven a fix for the finding, on a page that has editors.
#[component]
pub fn FixButton(FixProps { finding }: &FixProps) -> Html {
    let Some(store) = use_context::<Store>() else { return Html::default() };
    let Some(fix) = store.fix_of(finding) else { return Html::default() };
    html! {
        <button class="link fix" title="Show the edit" onclick={opens(&store, Choice::fix_of(finding))}>
            {Icon::FIX.draw()}<span>{fix.title.replace('`', "")}</span>
        </button>
    }
}

/// It appears beside several fixes, unless all of them switch something on.
pub fn fix_all(store: &Store, findings: &[Finding]) -> Option<Html> {
    let fixes: Vec<_> = findings.iter().filter_map(|finding| store.fix_of(finding)).collect();
    (fixes.len() > 1 && fixes.iter().any(|fix| !fix.switches_on)).then(|| {
        html!(<button class="outlined fix-all" onclick={opens(store, Choice::FixAll)}>{Icon::FIX.draw()}{"Fix all"}</button>)
    })
}

/// Why the values may need a migration.
fn reason_to_migrate(store: &Store, findings: &[Finding], has_failed: bool) -> Option<&'static str> {
    let files = &store.work.files;
    let installed = store.work.upgrade.past.charts.last().filter(|installed| *installed != files)?;
    let is_refusal = |finding: &Finding| match finding.kind {
        FindingKind::RenderError => finding.at.first().is_some_and(|at| at.source == SourceKind::Chart),
        kind => kind == FindingKind::Schema,
    };
    // A template that fails in the same version is being edited, and the values are not to blame.
    if has_failed && installed.get("Chart.yaml") != files.get("Chart.yaml") && findings.iter().any(is_refusal) {
        return Some("The new chart does not render with your values.");
    }
    let is_dropped = |finding: &Finding| finding.kind == FindingKind::DroppedValue;
    findings.iter().any(is_dropped).then_some("Some of your values stop working with the new chart.")
}

/// The bar above a review that has something to mend. It also keeps the review's fixes up to date.
#[hook]
pub fn use_review_fixes(store: &Store, answer: &Answer<Review>) -> Html {
    let of_problem = answer.problem.as_ref().map(|problem| &problem.findings[..]);
    let findings = of_problem.or(answer.last_good.as_ref().map(|review| &review.findings[..])).unwrap_or_default();
    use_fixes(store, (!answer.busy).then_some(findings));
    let reason = reason_to_migrate(store, findings, of_problem.is_some());
    let fix_all = fix_all(store, findings);
    html! {
        if reason.is_some() || fix_all.is_some() {
            <div class="mend-bar">
                <p>{reason.unwrap_or("Some findings have a fix.")}</p>
                {fix_all}
                if reason.is_some() {
                    <button class="primary" onclick={opens(store, Choice::Migrate)}>{"Migrate values"}</button>
                }
            </div>
        }
    }
}
