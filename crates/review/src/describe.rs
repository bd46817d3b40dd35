//! Turns predictions into the masked data of a review.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_chart::HookEvent;
use chartroom_kube_model::{self as merge, AssumptionKind, ChangeKind};
use chartroom_model::{Action, Assumption, FieldChange, FieldFate, HookRun, ObjectRef, ObjectReview};
use serde_json::Value;

use crate::fate::Fate;
use crate::installed::Old;
use crate::mask::Mask;
use crate::object::{CRD, Object};
use crate::{Failure, fold, hunks};

/// With `is_repeat`, the chart and values are those installed, so what was drawn then is no real change either.
pub(crate) fn object(fate: &Fate, is_repeat: bool, names_fields: bool, mask: &Mask) -> Result<ObjectReview, Failure> {
    let prediction = &fate.prediction;
    let is_schema = |change: &&merge::Change| fate.kind() == CRD && change.path.fields().next() == Some("spec");
    let field = |change: &merge::Change| {
        let masked = |value: &Option<Value>| value.as_ref().map(|value| mask.field(fate.kind(), &change.path, value));
        let unstable = fate.is_unstable(&change.path) || is_repeat && fate.was_drawn(&change.path);
        let is_redrawn = unstable && change.kind == ChangeKind::Changed;
        FieldChange {
            path: mask.path(&change.path),
            fate: field_fate(change.kind),
            old: masked(&change.old),
            live: masked(&change.live),
            new: masked(&change.new),
            result: masked(&change.result),
            why: if is_redrawn {
                "The chart renders it afresh, and it comes out different.".into()
            } else {
                mask.sentence(&change.why)
            },
            unstable,
            folded: fold::is_folded(change),
        }
    };
    let mut hunks = Vec::new();
    if fate.kind() != CRD && (fate.old.is_none() || fate.old_json.is_some()) {
        let mut old = fate.old_json.as_deref().cloned();
        old.iter_mut().for_each(|old| fold::hide(old, &prediction.changes));
        hunks = hunks::of_objects(old.as_ref(), fate.new.map(Object::json).transpose()?, mask, names_fields);
    }
    Ok(ObjectReview {
        object: fate.label(),
        namespace: prediction.identity.namespace.clone(),
        template: fate.object().template.clone(),
        action: action(prediction.action),
        why: fate.held_back.as_ref().map_or_else(|| mask.sentence(&prediction.why), |held| held.why.into()),
        refused: !prediction.refusals.is_empty() || fate.held_back.is_some(),
        has_live: fate.live.is_some(),
        after: fate
            .held_back
            .as_ref()
            .map_or(&prediction.after, |held| &held.current)
            .as_ref()
            .map(|after| mask.object(after)),
        fields: prediction.changes.iter().filter(|change| !is_schema(change)).map(field).collect(),
        hunks,
    })
}

fn action(action: merge::Action) -> Action {
    match action {
        merge::Action::Create => Action::Create,
        merge::Action::Update => Action::Update,
        merge::Action::Delete => Action::Delete,
        merge::Action::Keep => Action::Keep,
        merge::Action::None => Action::None,
    }
}

fn field_fate(kind: ChangeKind) -> FieldFate {
    match kind {
        ChangeKind::Added => FieldFate::Added,
        ChangeKind::Changed => FieldFate::Changed,
        ChangeKind::Removed => FieldFate::Removed,
        ChangeKind::Defaulted => FieldFate::Defaulted,
        ChangeKind::Reordered => FieldFate::Reordered,
        ChangeKind::Lingers => FieldFate::Lingers,
        ChangeKind::NotApplied => FieldFate::NotApplied,
        ChangeKind::AlreadyApplied => FieldFate::AlreadyApplied,
        ChangeKind::KeptDrift => FieldFate::KeptDrift,
        ChangeKind::RevertedDrift => FieldFate::RevertedDrift,
        ChangeKind::Conflict => FieldFate::Conflict,
        ChangeKind::PossibleConflict => FieldFate::PossibleConflict,
    }
}

/// The events of an install, or of an upgrade of `old`.
pub(crate) fn events(old: &Old) -> [HookEvent; 2] {
    match old.chart {
        None => [HookEvent::PreInstall, HookEvent::PostInstall],
        Some(_) => [HookEvent::PreUpgrade, HookEvent::PostUpgrade],
    }
}

pub(crate) fn runs_on(hook: &Object, event: HookEvent) -> bool {
    hook.document().and_then(|document| document.hook.as_ref()).is_some_and(|hook| hook.events.contains(&event))
}

pub(crate) fn hooks(old: &Old, new: &[Object], mask: &Mask) -> Result<Vec<HookRun>, Failure> {
    let installed: BTreeMap<_, _> = old.hooks.iter().map(|hook| (hook.label(), hook)).collect();
    let (mut runs, mut compared) = (Vec::new(), BTreeSet::new());
    for event in events(old) {
        let due = new.iter().filter(|object| runs_on(object, event));
        let mut due: Vec<_> = due.filter_map(|object| Some((object, object.document()?.hook.as_ref()?))).collect();
        due.sort_by_key(|(object, hook)| (hook.weight, &object.head.name));
        for (object, hook) in due {
            let label = object.label();
            let earlier = installed.get(&label).copied();
            let mut hunks = Vec::new();
            if !old.is_manifest_only
                && compared.insert(label.clone())
                && !earlier.is_some_and(|it| it.reads_like(object))
            {
                hunks = hunks::of_objects(earlier.map(Object::json).transpose()?, Some(object.json()?), mask, false);
            }
            let (event, delete_policies) = (event.name().into(), hook.delete_policies.clone());
            runs.push(HookRun { object: label, event, weight: hook.weight, delete_policies, hunks });
        }
    }
    Ok(runs)
}

/// `strays` are the given objects that are in neither manifest.
pub(crate) fn assumptions(old: &Old, fates: &[Fate], strays: &[ObjectRef], is_offline: bool) -> Vec<Assumption> {
    let mut all = Vec::new();
    let mut assume = |why: &str, objects: Vec<String>| all.push(Assumption { why: why.into(), objects });
    if old.is_manifest_only {
        let why = "The installed chart was not given. With it, `dropped-value` is certain and covers every key, and \
                   hooks, notes and `crds/` are compared.";
        assume(why, Vec::new());
    } else if old.chart.is_some() && old.unused.is_none() {
        let why = "A release record holds no subcharts, so the installed chart could not be rendered. With that chart, \
                   `dropped-value` is certain and covers every key, and the subcharts' `crds/` are compared.";
        assume(why, Vec::new());
    }
    let unseen: Vec<_> = fates.iter().filter(|fate| is_offline && fate.live.is_none()).map(Fate::label).collect();
    if unseen.len() == fates.len() && !unseen.is_empty() {
        assume("No live object was given, so the cluster is taken to be as the old manifest left it.", Vec::new());
    } else if !unseen.is_empty() {
        assume("These were not among the live objects, so they are taken to be as the old manifest left them.", unseen);
    }
    let is_stray = |it: &&ObjectRef| it.kind != CRD && !it.name.starts_with("sh.helm.release.");
    let strays: Vec<_> = strays.iter().filter(is_stray).map(ObjectRef::to_string).collect();
    if !strays.is_empty() {
        let why = "These live objects are in neither manifest, so only `lookup` sees them. If they are the release's, \
                   check its name and namespace.";
        assume(why, strays);
    }
    let mut shared = BTreeMap::<&str, Vec<String>>::new();
    for fate in fates {
        for assumption in fate.prediction.assumptions.iter().filter(|it| it.kind != AssumptionKind::LiveObject) {
            shared.entry(&assumption.why).or_default().push(fate.label());
        }
    }
    for (why, mut objects) in shared {
        objects.dedup();
        assume(why, objects);
    }
    all
}
