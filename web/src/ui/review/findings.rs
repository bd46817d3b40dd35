//! A review's findings, under a heading for each kind.

use chartroom_model::{Finding, FindingKind, Severity};
use yew::prelude::*;

use crate::ui::controls::use_paged;
use crate::ui::findings::{linked_prose, prose, severity_icon, worded_finding};

const PAGE: usize = 25;
/// More mere notes than this start out closed.
const FEW_NOTES: usize = 3;

fn heading(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::DroppedValue => "Values that stop working",
        FindingKind::StaleDefault => "Defaults that stay old",
        FindingKind::Conflict => "Fields that someone else manages",
        FindingKind::ImmutableField => "Fields that cannot change",
        FindingKind::Ownership => "Objects that are not this release's",
        FindingKind::DataLoss => "Data that will be lost",
        FindingKind::UnstableField => "Fields that change on every upgrade",
        FindingKind::Restart => "Why pods restart",
        FindingKind::RevertedDrift => "Changes by hand that are undone",
        FindingKind::KeptDrift => "Changes by hand that stay",
        FindingKind::NotApplied => "Changes that do not reach the cluster",
        FindingKind::DeletedObject => "Objects that are deleted",
        FindingKind::KeptObject => "Objects that are left behind",
        FindingKind::UnusedValue => "Values that have no effect",
        FindingKind::RetypedValue | FindingKind::DuplicateKey => "YAML that is not read as it was typed",
        FindingKind::HelmVersion => "Values on which Helm 3 and 4 differ",
        FindingKind::RemovedApi => "APIs that are removed or deprecated",
        FindingKind::UncheckedKind => "Kinds that are not checked",
        FindingKind::Outage => "What stops working",
        FindingKind::Refused => "Writes that the cluster refuses",
        FindingKind::ProjectFile => "Project files",
        FindingKind::RenderError | FindingKind::InvalidManifest | FindingKind::Schema => "Errors",
    }
}

#[derive(Properties, PartialEq)]
pub struct FindingsProps {
    pub findings: Vec<Finding>,
    /// With this, an object's name leads to it.
    #[prop_or_default]
    pub on_object: Option<Callback<String>>,
}

/// Every finding is named, and a cause that several share is told once, above them.
#[component]
pub fn FindingList(FindingsProps { findings, on_object }: &FindingsProps) -> Html {
    let mut rows = Vec::new();
    for group in Finding::by_cause(findings) {
        let shared = group[0].cause.as_deref().filter(|_| group.len() > 1);
        rows.extend(group.iter().enumerate().map(|(index, finding)| (*finding, shared, index == 0)));
    }
    let row = |&(finding, shared, is_first): &(&Finding, Option<&str>, bool)| {
        let own = shared.and_then(|cause| finding.message.strip_suffix(cause));
        let link = |_: &str, text: &str| {
            let objects = finding.object_ref.iter().chain(&finding.related);
            let name = objects.map(ToString::to_string).find(|name| name == text)?;
            let onclick = on_object.as_ref()?.reform(move |_| name.clone());
            Some(html!(<button class="link value-link" title="Show its changes" {onclick}>{text}</button>))
        };
        let message = own.map_or(&*finding.message, |own| own.trim_end_matches([':', ' ']));
        html! {
            <>
                if let Some(cause) = shared.filter(|_| is_first && own.is_some()) {
                    <p class="cause">{prose(cause)}{":"}</p>
                }
                <div class={own.map(|_| "caused")}>{worded_finding(finding, linked_prose(message, &link))}</div>
            </>
        }
    };
    use_paged(rows.iter().map(row), PAGE)
}

#[component]
pub fn Groups(FindingsProps { findings, on_object }: &FindingsProps) -> Html {
    let mut groups = Vec::<(&str, Vec<Finding>)>::new();
    for finding in findings {
        match groups.iter_mut().find(|(title, _)| *title == heading(finding.kind)) {
            Some((_, group)) => group.push(finding.clone()),
            None => groups.push((heading(finding.kind), vec![finding.clone()])),
        }
    }
    let group = |(title, findings): (&str, Vec<Finding>)| {
        let worst = findings.iter().map(|finding| finding.severity).min().unwrap_or(Severity::Info);
        let kind = findings[0].kind.name();
        let open = worst != Severity::Info || findings.len() <= FEW_NOTES;
        html! {
            <details key={title} class={classes!("group", worst.name())} data-kind={kind} {open}>
                <summary>
                    {severity_icon(worst)}<h3>{title}</h3><span class="badge">{findings.len()}</span>
                    <code class="hint">{kind}</code>
                </summary>
                <FindingList {findings} on_object={on_object.clone()} />
            </details>
        }
    };
    html!(<section aria-label="Findings of the upgrade" hidden={groups.is_empty()}>{for groups.into_iter().map(group)}</section>)
}
