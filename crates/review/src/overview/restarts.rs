//! The workloads that replace their pods, by the weightiest cause. Their findings have the fields.

use std::collections::BTreeMap;

use chartroom_model::{
    Action, Fact, FieldChange, FieldFate, Finding, FindingKind, ObjectRef, ObjectReview, Review, Severity,
};

use crate::findings::{ON_FIRST_UPGRADE, WORKLOADS};

/// More workloads than this end in a count.
const MAX_NAMED: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Deleted,
    Image,
    Operator,
    Pod,
    Always,
    Checksum,
    FirstUpgrade,
    Labels,
}

impl Cause {
    fn of(finding: &Finding, object: &ObjectReview) -> Self {
        use FieldFate::{AlreadyApplied, KeptDrift, Lingers, NotApplied};
        let is_written =
            |field: &&FieldChange| !matches!(field.fate, AlreadyApplied | KeptDrift | Lingers | NotApplied);
        let fields = object.fields.iter().filter(|field| field.path.starts_with("spec.template")).filter(is_written);
        let cause = |field: &FieldChange| match field.folded {
            _ if finding.message.contains(ON_FIRST_UPGRADE) => Self::FirstUpgrade,
            _ if field.unstable && finding.severity == Severity::Warning => Self::Always,
            true if field.path.starts_with("spec.template.metadata.labels") => Self::Labels,
            true => Self::Checksum,
            false if field.path.ends_with("].image") => Self::Image,
            false => Self::Pod,
        };
        fields.map(cause).min().unwrap_or(Self::Pod)
    }

    fn words(self) -> &'static str {
        match self {
            Self::Deleted => "deleted outright",
            Self::Image => "for a new image",
            Self::Operator => "likely, by an operator",
            Self::Pod => "for a change to the pod",
            Self::Always => "on every upgrade",
            Self::Checksum => "for a checksum",
            Self::FirstUpgrade => "if never upgraded before",
            Self::Labels => "only for version labels",
        }
    }
}

/// Whether it is a custom resource whose image changes. Only its operator knows what follows from that.
fn has_operated_pods(object: &ObjectReview) -> bool {
    let ObjectRef { group, kind, .. } = &object.object_ref;
    let is_new_image = |field: &FieldChange| field.fate == FieldFate::Changed && field.path.ends_with(".image");
    group.contains('.') && !WORKLOADS.contains(&&**kind) && object.fields.iter().any(is_new_image)
}

pub(super) fn facts(review: &Review) -> Vec<Fact> {
    let objects: BTreeMap<_, _> = review.objects.iter().map(|object| (&object.object_ref, object)).collect();
    let mut groups = BTreeMap::<Cause, Vec<String>>::new();
    for finding in review.findings.iter().filter(|finding| finding.kind == FindingKind::Restart) {
        if let Some(object) = finding.object_ref.as_ref().and_then(|identity| objects.get(identity)) {
            groups.entry(Cause::of(finding, object)).or_default().push(object.anchor(&review.namespace));
        }
    }
    let is_deleted = |it: &&ObjectReview| it.action == Action::Delete && WORKLOADS.contains(&&*it.object_ref.kind);
    for object in review.objects.iter().filter(is_deleted) {
        groups.entry(Cause::Deleted).or_default().push(object.anchor(&review.namespace));
    }
    for object in review.objects.iter().filter(|object| has_operated_pods(object)) {
        groups.entry(Cause::Operator).or_default().push(object.anchor(&review.namespace));
    }
    let fact = |(cause, mut objects): (Cause, Vec<String>)| {
        // Those that hold data are the ones not to miss.
        objects.sort_by_key(|object| !object.starts_with("StatefulSet/"));
        let named = if objects.len() > MAX_NAMED + 1 { MAX_NAMED } else { objects.len() };
        let mut note = objects[..named].iter().map(|object| format!("`{object}`")).collect::<Vec<_>>().join(", ");
        if named < objects.len() {
            note += &format!(" and {} more", objects.len() - named);
        }
        Fact { objects, ..Fact::words(cause.words(), note) }
    };
    groups.into_iter().map(fact).collect()
}
