//! Turns the results of a review's steps into the `Review` that is shown. This is where its secrets are masked.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_chart::ValuePath;
use chartroom_explain::keys;
use chartroom_kube_model::{AssumptionKind, Change, Key, Merge, Step};
use chartroom_model::{
    Action, Assumption, Comment, CrdChange, FieldChange, FieldFate, Finding, Fold, HookRun, ObjectRef, ObjectReview,
    Review, Summary, ValueChange, Weight,
};
use chartroom_secrets::{Mask, Place};
use serde_json::{Value, json};

use crate::change::ObjectChange;
use crate::fold::Checksums;
use crate::object::{CRD, Object};
use crate::predict::{Predicted, merge_of};
use crate::record::{name_of, notes_of};
use crate::request::{Failure, Settings, shown};
use crate::sides::{InstalledSide, ManifestSource};
use crate::values::{Difference, ValueComparison};
use crate::{diff, fold, overview};

/// What is at `path` in a chart's values.
pub(crate) fn value(mask: &Mask, path: &ValuePath, value: &chartroom_value::Value) -> Value {
    mask.value(keys(path).map(String::as_str), &json!(value))
}

/// A review of the values alone.
pub(crate) fn values(values: &ValueComparison, findings: Vec<Finding>, mask: &Mask) -> Review {
    let mut review = Review { partial: true, ..without_objects(values, findings, mask) };
    review.summary.topics = overview::topics(&review, values, None, mask);
    review.summarise();
    review
}

fn without_objects(values: &ValueComparison, findings: Vec<Finding>, mask: &Mask) -> Review {
    let ValueComparison { request, installed, new, .. } = values;
    let release = &new.renderer.options.release;
    let change = |Difference { path, old, new }: &Difference| {
        let [old, new] = [old, new].map(|side| side.as_ref().map(|side| value(mask, path, side)));
        ValueChange { path: mask.name(&path.to_string()), old, new }
    };
    Review {
        changed: true,
        partial: false,
        summary: Summary::default(),
        release: release.name.clone(),
        namespace: release.namespace.clone(),
        revision: release.revision,
        old_chart: installed.chart.clone(),
        new_chart: name_of(request.chart),
        strategy: request.strategy,
        server_side: merge_of(request, installed) == Merge::ServerSide,
        findings: shown(findings, mask),
        user_values: mask.value([], &json!(new.render.user_values)),
        computed_values: match request.settings.is_brief {
            true => Value::Null,
            false => mask.value([], &json!(new.render.computed_values.clone().unwrap_or_default())),
        },
        value_changes: values.changes.iter().map(change).collect(),
        objects: Vec::new(),
        folded: Vec::new(),
        crds: Vec::new(),
        hooks: Vec::new(),
        notes: Vec::new(),
        assumptions: Vec::new(),
        comments: Vec::new(),
    }
}

/// The whole review.
pub(crate) fn upgrade(
    comparison: &ValueComparison,
    predicted: &Predicted,
    crds: Vec<CrdChange>,
    checksums: &Checksums,
    findings: Vec<Finding>,
    mask: &Mask,
) -> Result<Review, Failure> {
    let ValueComparison { request, installed, .. } = comparison;
    let is_repeat = comparison.is_repeat();
    let names = |objects: Vec<String>| objects.iter().map(|name| mask.name(name)).collect();
    let objects = predicted.changes.iter().map(|it| object(it, is_repeat, request.settings, mask));
    let folds = checksums.folds().into_iter();
    let assumptions = assumptions(
        installed,
        predicted,
        &request.settings.options.release.namespace,
        request.cluster.is_none() && !request.settings.is_live_complete,
    )
    .into_iter();
    let mut review = Review {
        changed: !is_repeat || predicted.has_new_hooks || predicted.has_real_change(),
        objects: objects.collect::<Result<_, _>>()?,
        folded: folds.map(|it| Fold { summary: mask.sentence(&it.summary), objects: names(it.objects) }).collect(),
        crds,
        hooks: hooks(installed, predicted, mask)?,
        assumptions: assumptions.map(|it| Assumption { why: it.why, objects: names(it.objects) }).collect(),
        ..without_objects(comparison, findings, mask)
    };
    if installed.source != ManifestSource::StoredAlone {
        review.notes = diff::of_texts(&installed.notes, &notes_of(&predicted.new.manifest), mask);
    }
    review.summary.topics = overview::topics(&review, comparison, Some(predicted), mask);
    review.summarise();
    Ok(review)
}

/// `comments` as they may be shown beside `review`.
pub(crate) fn comments(review: &Review, comments: &[Comment], mask: &Mask) -> Vec<Comment> {
    let hunks = review.objects.iter().filter(|_| !comments.is_empty()).flat_map(|object| &object.hunks);
    let lines: BTreeSet<_> = hunks.flat_map(|hunk| &hunk.lines).map(|line| line.text.trim()).collect();
    comments.iter().map(|comment| mask.comment(comment, |line| lines.contains(line.trim()))).collect()
}

fn object_ref(identity: &ObjectRef, mask: &Mask) -> ObjectRef {
    ObjectRef { name: mask.name(&identity.name), ..identity.clone() }
}

/// With `is_repeat`, the chart and values are those installed, so what was drawn then is no real change either.
fn object(object: &ObjectChange, is_repeat: bool, settings: &Settings, mask: &Mask) -> Result<ObjectReview, Failure> {
    let prediction = &object.prediction;
    let is_schema = |change: &&Change| object.kind() == CRD && change.path.fields().next() == Some("spec");
    let field = |change: &Change| {
        let variable = match &change.path.0[..] {
            [.., Step::Item(keys), Step::Field(field)] if field == "value" => match keys.get("name") {
                Some(Key::Text(name)) => Some(&**name),
                _ => None,
            },
            _ => None,
        };
        let place = Place { variable, object: Some((object.kind(), 0)), ..Place::at(change.path.fields()) };
        let masked = |value: &Option<Value>| value.as_ref().map(|value| mask.field(place.clone(), value));
        let unstable = object.is_redrawn(change) || is_repeat && object.was_drawn(change);
        FieldChange {
            path: mask.name(&change.path.to_string()),
            fate: change.kind,
            old: masked(&change.old),
            live: masked(&change.live),
            new: masked(&change.new),
            result: masked(&change.result),
            why: match change.kind {
                FieldFate::Changed if unstable => "The chart renders it afresh, and it comes out different.".into(),
                _ => mask.sentence(&change.why),
            },
            unstable,
            folded: fold::is_folded(change),
        }
    };
    let mut hunks = Vec::new();
    if object.kind() != CRD && (object.old.is_none() || object.old_json.is_some()) {
        let mut old = object.old_json.as_deref().cloned();
        old.iter_mut().for_each(|old| fold::hide(old, &prediction.changes));
        hunks = diff::of_objects(old.as_ref(), object.new.map(Object::json).transpose()?, mask, settings.names_fields);
    }
    let held_back = object.held_back.as_ref();
    let after = held_back.map_or(&prediction.after, |held| &held.current);
    let object_ref = object_ref(object.identity(), mask);
    Ok(ObjectReview {
        seen_by: Vec::new(),
        object: object_ref.to_string(),
        namespace: object_ref.namespace.clone(),
        object_ref,
        template: object.object().template.clone(),
        action: prediction.action,
        weight: Weight::default(),
        why: held_back.map_or_else(|| mask.sentence(&prediction.why), |held| held.why.into()),
        refused: !prediction.refusals.is_empty() || held_back.is_some(),
        has_live: object.live.is_some(),
        after: after.as_ref().filter(|_| !settings.is_brief).map(|after| mask.object(after)),
        fields: prediction.changes.iter().filter(|change| !is_schema(change)).map(field).collect(),
        hunks,
    })
}

fn hooks(installed: &InstalledSide, predicted: &Predicted, mask: &Mask) -> Result<Vec<HookRun>, Failure> {
    let earlier: BTreeMap<_, _> =
        installed.objects.hooks.iter().map(|it| ((&it.head.kind, &it.head.name), it)).collect();
    let mut runs = Vec::new();
    let mut compared = BTreeSet::new();
    for event in installed.events() {
        let due = predicted.hooks.iter().filter(|(_, object)| object.runs_on(event));
        let due = due.filter_map(|(identity, object)| Some((identity, *object, object.document()?.hook.as_ref()?)));
        let mut due: Vec<_> = due.collect();
        due.sort_by_key(|(_, object, hook)| (hook.weight, &object.head.name));
        for (identity, object, hook) in due {
            let earlier = earlier.get(&(&object.head.kind, &object.head.name)).copied();
            let mut hunks = Vec::new();
            if installed.source != ManifestSource::StoredAlone
                && compared.insert(identity)
                && !earlier.is_some_and(|it| it.reads_like(object))
            {
                let new = object.json()?;
                let mut old = earlier.map(Object::json).transpose()?.cloned();
                old.iter_mut().for_each(|old| fold::hide_version_labels(old, new));
                hunks = diff::of_objects(old.as_ref(), Some(new), mask, false);
            }
            let object_ref = object_ref(identity, mask);
            runs.push(HookRun {
                object: object_ref.to_string(),
                object_ref,
                event: event.name().into(),
                weight: hook.weight,
                delete_policies: hook.delete_policies.clone(),
                hunks,
            });
        }
    }
    Ok(runs)
}

fn assumptions(installed: &InstalledSide, predicted: &Predicted, namespace: &str, is_offline: bool) -> Vec<Assumption> {
    let Predicted { changes, strays, .. } = predicted;
    let label = |object: &ObjectChange| object.identity().to_string();
    let mut all = Vec::new();
    let mut assume = |why: &str, objects: Vec<String>| all.push(Assumption { why: why.into(), objects });
    if installed.source == ManifestSource::StoredAlone {
        let why = "The installed chart was not given. With it, `dropped-value` is certain and covers every key, and \
                   hooks, notes and `crds/` are compared.";
        assume(why, Vec::new());
    } else if installed.chart.is_some() && installed.unused.is_none() {
        let why = "A release record holds no subcharts, so the installed chart could not be rendered. With that chart, \
                   `dropped-value` is certain and covers every key, and the subcharts' `crds/` are compared.";
        assume(why, Vec::new());
    }
    let unseen: Vec<_> = changes.iter().filter(|it| is_offline && it.live.is_none()).map(label).collect();
    if unseen.len() == changes.len() && !unseen.is_empty() {
        assume("No live object was given, so the cluster is taken to be as the old manifest left it.", Vec::new());
    } else if !unseen.is_empty() {
        assume("These were not among the live objects, so they are taken to be as the old manifest left them.", unseen);
    }
    let own = changes.iter().filter(|it| it.kind() == "Namespace").map(|it| &*it.identity().name);
    let known: BTreeSet<_> = own.chain([namespace, "default", "kube-system"]).collect();
    let is_elsewhere = |it: &&ObjectChange| it.identity().namespace.as_deref().is_some_and(|own| !known.contains(own));
    let created = changes.iter().filter(|it| is_offline && it.prediction.action == Action::Create);
    let elsewhere: Vec<_> = created.filter(is_elsewhere).map(label).collect();
    if !elsewhere.is_empty() {
        assume("These go into another namespace, which is taken to exist. Helm does not create it.", elsewhere);
    }
    let is_stray = |it: &&ObjectRef| it.kind != CRD && !it.name.starts_with("sh.helm.release.");
    let strays: Vec<_> = strays.iter().filter(is_stray).map(ObjectRef::to_string).collect();
    if !strays.is_empty() {
        let why = "These live objects are in neither manifest, so only `lookup` sees them. If they are the release's, \
                   check its name and namespace.";
        assume(why, strays);
    }
    let mut shared = BTreeMap::<&str, Vec<String>>::new();
    for object in changes {
        for assumption in object.prediction.assumptions.iter().filter(|it| it.kind != AssumptionKind::LiveObject) {
            shared.entry(&assumption.why).or_default().push(label(object));
        }
    }
    for (why, mut objects) in shared {
        objects.dedup();
        assume(why, objects);
    }
    all
}
