//! Refusals, drift and deletions.

use chartroom_explain::{FieldFinder, clause, refusal_finding};
use chartroom_kube_model::{Refusal, RefusalKind};
use chartroom_model::{Action, CrdChange, FieldFate, Finding, FindingKind, ObjectRef, Severity};

use crate::change::ObjectChange;
use crate::hooks::DueHook;
use crate::object::{CRD, Object};

/// The most refusals that are told of one object.
const MAX_REFUSALS: usize = 50;

/// An error for each refusal and a warning for each fault that is `ignored`, placed in the template of `new`.
fn refused(
    identity: &ObjectRef,
    new: Option<&Object>,
    [refusals, ignored]: [&[Refusal]; 2],
    fields: &mut FieldFinder,
) -> Vec<Finding> {
    let mut all: Vec<_> = refusals.iter().map(|it| (it, Severity::Error)).collect();
    // Each mark of ownership can be missing, and the dry run tells of its own refusal in the server's words.
    all.dedup_by(|(a, _), (b, _)| a.kind == RefusalKind::Ownership && b.kind == a.kind);
    all.retain(|(refusal, _)| refusal.kind != RefusalKind::Server);
    all.extend(ignored.iter().map(|it| (it, Severity::Warning)));
    let finding = |(refusal, severity): (&Refusal, Severity)| {
        let path = Some(refusal.path.to_string()).filter(|path| !path.is_empty());
        let finding = Finding { path, ..refusal_finding(refusal, severity, Some(identity)) };
        match new.and_then(Object::document).filter(|_| refusal.kind != RefusalKind::Ownership) {
            Some(document) => fields.place(finding, document, &refusal.path.0),
            None => finding,
        }
    };
    all.into_iter().take(MAX_REFUSALS).map(finding).collect()
}

pub(super) fn of_hook(hook: &DueHook, fields: &mut FieldFinder) -> Vec<Finding> {
    refused(&hook.identity, Some(hook.object), [&hook.validation.refusals, &hook.validation.ignored], fields)
}

pub(super) fn of_object(object: &ObjectChange, fields: &mut FieldFinder) -> Vec<Finding> {
    let label = object.identity();
    let prediction = &object.prediction;
    let refusals = [object.unknown_kind.as_slice(), &prediction.refusals].concat();
    let mut findings = refused(label, object.new, [&refusals, &prediction.ignored], fields);
    let mut add = |kind, severity, field: String, why: &str| {
        let subject = if field.is_empty() { format!("`{label}`") } else { format!("`{field}` of `{label}`") };
        let finding = Finding::new(kind, severity, format!("{subject}: {}", clause(why))).of(label);
        findings.push(Finding { path: Some(field).filter(|field| !field.is_empty()), ..finding });
    };
    if object.is_repeated {
        let why = "The chart renders it more than once. Helm writes each in turn, and only the last is reviewed.";
        add(FindingKind::InvalidManifest, Severity::Warning, String::new(), why);
    }
    let goes_ahead = prediction.refusals.is_empty();
    for change in &prediction.changes {
        let (kind, severity) = match change.kind {
            FieldFate::PossibleConflict => (FindingKind::Conflict, Severity::Warning),
            FieldFate::RevertedDrift if goes_ahead => (FindingKind::RevertedDrift, Severity::Warning),
            // A field that the chart sets and does not get is a surprise. One that it never set is not.
            FieldFate::KeptDrift if change.new.is_some() => (FindingKind::KeptDrift, Severity::Warning),
            FieldFate::KeptDrift => (FindingKind::KeptDrift, Severity::Info),
            FieldFate::Lingers | FieldFate::NotApplied => (FindingKind::NotApplied, Severity::Warning),
            _ => continue,
        };
        add(kind, severity, change.path.to_string(), &change.why);
    }
    match prediction.action {
        Action::Delete => add(FindingKind::DeletedObject, Severity::Info, String::new(), &prediction.why),
        Action::Keep => add(FindingKind::KeptObject, Severity::Info, String::new(), &prediction.why),
        _ => {}
    }
    findings
}

/// A CRD that differs in the new chart's `crds/`, and that the cluster will not get.
pub(super) fn of_skipped_crd(crd: &CrdChange) -> Finding {
    let object =
        ObjectRef { group: "apiextensions.k8s.io".into(), kind: CRD.into(), namespace: None, name: crd.name.clone() };
    Finding::new(FindingKind::NotApplied, Severity::Warning, format!("`{object}`: {}", clause(&crd.summary)))
        .of(&object)
}
