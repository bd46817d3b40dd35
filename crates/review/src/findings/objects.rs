//! Refusals, drift, deletions and lost data.

use chartroom_kube_model::{Action, Change, ChangeKind, RefusalKind};
use chartroom_model::words::names;
use chartroom_model::{CrdChange, Finding, FindingKind, ObjectRef, Severity};

use crate::object::{CRD, entries};
use crate::predict::ObjectChange;

const DATA_FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];

pub(super) fn of_object(object: &ObjectChange) -> Vec<Finding> {
    let label = object.identity();
    let prediction = &object.prediction;
    let mut findings = Vec::<Finding>::new();
    let mut add = |kind, severity, field: String, why: &str| {
        let subject = if field.is_empty() { format!("`{label}`") } else { format!("`{field}` of `{label}`") };
        let finding = Finding::new(kind, severity, format!("{subject}: {}", clause(why))).of(label);
        findings.push(Finding { path: Some(field).filter(|field| !field.is_empty()), ..finding });
    };
    if object.is_repeated {
        let why = "The chart renders it more than once. Helm writes each in turn, and only the last is reviewed.";
        add(FindingKind::InvalidManifest, Severity::Warning, String::new(), why);
    }
    let mut is_foreign = false;
    for refusal in &prediction.refusals {
        let kind = match refusal.kind {
            RefusalKind::Ownership if std::mem::replace(&mut is_foreign, true) => continue,
            RefusalKind::Ownership => FindingKind::Ownership,
            RefusalKind::Conflict => FindingKind::Conflict,
            RefusalKind::ImmutableField => FindingKind::ImmutableField,
            _ => FindingKind::InvalidManifest,
        };
        add(kind, Severity::Error, refusal.path.to_string(), &refusal.why);
    }
    let goes_ahead = prediction.refusals.is_empty();
    for change in &prediction.changes {
        let (kind, severity) = match change.kind {
            ChangeKind::PossibleConflict => (FindingKind::Conflict, Severity::Warning),
            ChangeKind::RevertedDrift if goes_ahead => (FindingKind::RevertedDrift, Severity::Warning),
            // A field that the chart sets and does not get is a surprise. One that it never set is not.
            ChangeKind::KeptDrift if change.new.is_some() => (FindingKind::KeptDrift, Severity::Warning),
            ChangeKind::KeptDrift => (FindingKind::KeptDrift, Severity::Info),
            ChangeKind::Lingers | ChangeKind::NotApplied => (FindingKind::NotApplied, Severity::Warning),
            _ => continue,
        };
        add(kind, severity, change.path.to_string(), &change.why);
    }
    match prediction.action {
        Action::Delete => add(FindingKind::DeletedObject, Severity::Info, String::new(), &prediction.why),
        Action::Keep => add(FindingKind::KeptObject, Severity::Info, String::new(), &prediction.why),
        _ => {}
    }
    findings.extend(data_loss(object).filter(|_| goes_ahead));
    findings
}

fn data_loss(object: &ObjectChange) -> Option<Finding> {
    let label = object.identity();
    let is_deleted = object.prediction.action == Action::Delete;
    let is_core = object.prediction.identity.group.is_empty();
    let lost = |severity, message: String| Some(Finding::new(FindingKind::DataLoss, severity, message).of(label));
    let contents = match object.kind() {
        "Secret" | "ConfigMap" if is_core => {
            return lost_keys(object).and_then(|(severity, message)| lost(severity, message));
        }
        "PersistentVolumeClaim" if is_core => "its volume, unless that is set to be retained",
        "Namespace" if is_core => "everything in it",
        CRD => "every object of its kind",
        _ => return None,
    };
    lost(Severity::Warning, format!("`{label}` is deleted, and with it {contents}")).filter(|_| is_deleted)
}

fn lost_keys(object: &ObjectChange) -> Option<(Severity, String)> {
    let label = object.identity();
    let (keys, is_by_hand): (Vec<_>, _) = if object.prediction.action == Action::Delete {
        let keys_of = |json: Option<&'_ serde_json::Value>| -> Vec<String> {
            let fields = json.into_iter().flat_map(|json| DATA_FIELDS.map(|field| &json[field]));
            fields.flat_map(entries).map(|(key, _)| key.clone()).collect()
        };
        let rendered = keys_of(object.old_json.as_deref());
        let live = keys_of(object.live.as_deref());
        let is_by_hand = live.iter().any(|key| !rendered.contains(key));
        (if object.live.is_some() { live } else { rendered }, is_by_hand)
    } else {
        let is_lost = |change: &&Change| {
            let is_data = change.path.fields().next().is_some_and(|field| DATA_FIELDS.contains(&field));
            is_data && change.live.is_some() && change.result.is_none()
        };
        let lost: Vec<_> = object.writes().filter(is_lost).collect();
        let keys = lost.iter().filter_map(|change| change.path.fields().nth(1)).map(str::to_owned);
        (keys.collect(), lost.iter().any(|change| change.kind == ChangeKind::RevertedDrift))
    };
    let how = match (object.prediction.action, is_by_hand) {
        (Action::Delete, _) => "it is deleted",
        (_, true) => "the chart drops or replaces data that was written outside Helm",
        (_, false) => "the chart no longer renders it",
    };
    // What a chart wrote into a ConfigMap, it can write again.
    let severity = if is_by_hand || object.kind() == "Secret" { Severity::Warning } else { Severity::Info };
    (!keys.is_empty()).then(|| (severity, format!("`{label}` loses {}: {how}", names(&keys))))
}

/// A CRD that differs in the new chart's `crds/`, and that the cluster will not get.
pub(super) fn of_skipped_crd(crd: &CrdChange) -> Finding {
    let object =
        ObjectRef { group: "apiextensions.k8s.io".into(), kind: CRD.into(), namespace: None, name: crd.name.clone() };
    Finding::new(FindingKind::NotApplied, Severity::Warning, format!("`{object}`: {}", clause(&crd.summary)))
        .of(&object)
}

/// A sentence as the end of another. One that starts with a name keeps its capital.
fn clause(sentence: &str) -> String {
    let sentence = sentence.trim_end_matches('.');
    match ["It ", "The ", "A ", "Two ", "Only ", "Neither "].iter().any(|word| sentence.starts_with(word)) {
        true => sentence[..1].to_lowercase() + &sentence[1..],
        false => sentence.to_owned(),
    }
}
