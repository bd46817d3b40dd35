//! The ways in which an upgrade destroys stored data, or leaves it behind.
//!
//! What a chart wrote into a ConfigMap is no such data, since a rollback brings it back.

use chartroom_kube_model::json::{at, entries, items, text};
use chartroom_kube_model::{Catalog, Change};
use chartroom_model::words::{count, names};
use chartroom_model::{Action, FieldFate, Finding, FindingKind, ObjectRef, Severity};
use serde_json::Value;

use super::pods::{DATA_FIELDS, containers, pod_template};
use crate::change::ObjectChange;
use crate::hooks::DueHook;
use crate::object::CRD;
use crate::randomness;

pub(super) fn all(changes: &[ObjectChange], hooks: &[DueHook]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for object in changes.iter().filter(|object| object.prediction.refusals.is_empty()) {
        let messages = match object.prediction.action {
            Action::Delete => vec![of_deletion(object, changes)],
            Action::Update => {
                vec![dropped_keys(object), redrawn_keys(object), scaled_down(object), left_claims(object, changes)]
            }
            _ => Vec::new(),
        };
        findings.extend(messages.into_iter().flatten().map(|message| loss(object.identity(), &message)));
    }
    for hook in hooks {
        let is_told = findings.iter().any(|finding| finding.object_ref.as_ref() == Some(&hook.identity));
        findings.extend(of_hook(hook).filter(|_| !is_told).map(|message| loss(&hook.identity, &message)));
    }
    findings
}

/// `message` follows the object's name.
fn loss(object: &ObjectRef, message: &str) -> Finding {
    Finding::new(FindingKind::DataLoss, Severity::Warning, format!("`{object}` {message}")).of(object)
}

/// What goes with an object that is deleted.
fn contents(identity: &ObjectRef, object: &Value) -> Option<String> {
    Some(match (&*identity.group, &*identity.kind) {
        ("", "PersistentVolumeClaim") => "its volume, unless that is set to be retained".into(),
        ("", "PersistentVolume") if at(object, "spec.persistentVolumeReclaimPolicy") == "Delete" => {
            "its storage, since its reclaim policy is `Delete`".into()
        }
        ("", "Namespace") => "everything in it".into(),
        ("apps", "StatefulSet") if at(object, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted") == "Delete" => {
            format!("{}, since its retention policy is `Delete`", claims(object, 0)?)
        }
        ("apiextensions.k8s.io", CRD) => "every object of its kind".into(),
        _ => return None,
    })
}

fn replicas(set: &Value) -> u64 {
    at(set, "spec.replicas").as_u64().unwrap_or(1)
}

/// Names the claims of a StatefulSet's pods from the pod `first` on, if it has claim templates.
fn claims(set: &Value, first: u64) -> Option<String> {
    let templates = items(at(set, "spec.volumeClaimTemplates"));
    let start = at(set, "spec.ordinals.start").as_u64().unwrap_or(0).saturating_add(first);
    let example =
        format!("{}-{}-{start}", text(at(templates.first()?, "metadata.name")), text(at(set, "metadata.name")));
    Some(match replicas(set).saturating_sub(first).saturating_mul(templates.len() as u64) {
        0 => format!("any claim that it still has, such as `{example}`"),
        1 => format!("the claim `{example}`"),
        number => format!("{}, from `{example}` on", count(number as usize, "claim")),
    })
}

fn of_deletion(object: &ObjectChange, changes: &[ObjectChange]) -> Option<String> {
    let before = object.before()?;
    if let Some(contents) = contents(object.identity(), before) {
        return Some(format!("is deleted, and with it {contents}"));
    }
    if object.is("apps", "StatefulSet") {
        let left = claims(before, 0)?;
        let heir = changes.iter().find(|other| succeeds(other, object))?.identity();
        return Some(format!("is deleted and leaves behind {left}; `{heir}` starts without that data"));
    }
    let rendered = data_keys(object.old_json.as_deref());
    let mut keys = data_keys(Some(before));
    if !object.is("", "Secret") {
        keys.retain(|key| object.is("", "ConfigMap") && !rendered.contains(key));
    }
    (!keys.is_empty()).then(|| format!("loses {}: it is deleted", names(&keys)))
}

fn data_keys(object: Option<&Value>) -> Vec<&String> {
    let fields = object.into_iter().flat_map(|json| DATA_FIELDS.map(|field| &json[field]));
    fields.flat_map(entries).map(|(key, _)| key).collect()
}

/// Whether `heir` is a new workload that takes the place of `set`, and mounts none of its claims.
fn succeeds(heir: &ObjectChange, set: &ObjectChange) -> bool {
    let is_new = heir.prediction.action == Action::Create && !matches!(heir.kind(), "Job" | "CronJob" | "Pod");
    let Some((new, old)) = heir.prediction.after.as_ref().filter(|_| is_new).zip(set.before()) else { return false };
    let Some((new_pod, old_pod)) = pod_template(new).zip(pod_template(old)) else { return false };
    let program = |pod| {
        let image = containers(pod).next().map_or("", |container| text(&container["image"]));
        image.rsplit('/').next().and_then(|last| last.split([':', '@']).next())
    };
    let prefixes = |set: &Value| -> Vec<String> {
        let prefix = |claim| format!("{}-{}-", text(at(claim, "metadata.name")), text(at(set, "metadata.name")));
        items(at(set, "spec.volumeClaimTemplates")).iter().map(prefix).collect()
    };
    let old_prefixes = prefixes(old);
    let mounted =
        items(at(new_pod, "spec.volumes")).iter().map(|it| text(at(it, "persistentVolumeClaim.claimName")).to_owned());
    let keeps_claims = heir.identity().namespace == set.identity().namespace
        && mounted.chain(prefixes(new)).any(|claim| old_prefixes.iter().any(|prefix| claim.starts_with(prefix)));
    !keeps_claims && (heir.object().template == set.object().template || program(new_pod) == program(old_pod))
}

fn scaled_down(object: &ObjectChange) -> Option<String> {
    let after = object.prediction.after.as_ref().filter(|_| object.is("apps", "StatefulSet"))?;
    let before = object.before().filter(|before| replicas(before) > replicas(after))?;
    let lost = claims(before, replicas(after))?;
    (at(after, "spec.persistentVolumeClaimRetentionPolicy.whenScaled") == "Delete")
        .then(|| format!("is scaled down, which deletes {lost}, since its retention policy is `Delete`"))
}

/// A volume that moves from a claim which stays to one that is new, or to none. A deleted claim is told of itself.
fn left_claims(object: &ObjectChange, changes: &[ObjectChange]) -> Option<String> {
    let volumes = |json| Some(items(at(pod_template(json)?, "spec.volumes")));
    let after = volumes(object.prediction.after.as_ref()?)?;
    let claim_of = |volume| at(volume, "persistentVolumeClaim.claimName").as_str();
    let becomes = |name: &str, action| {
        let is_it = |it: &ObjectChange| it.is("", "PersistentVolumeClaim") && it.identity().name == name;
        changes.iter().any(|it| is_it(it) && it.prediction.action == action)
    };
    let is_empty =
        |volume| claim_of(volume).map_or(volume["emptyDir"].is_object(), |name| becomes(name, Action::Create));
    let left = |old| {
        let name = claim_of(old)
            .filter(|name| !becomes(name, Action::Delete) && !after.iter().any(|it| claim_of(it) == Some(name)))?;
        after.iter().any(|new| new["name"] == old["name"] && is_empty(new)).then_some(name)
    };
    let left: Vec<_> = volumes(object.before()?)?.iter().filter_map(left).collect();
    (!left.is_empty()).then(|| format!("leaves behind the claim {}, and starts on an empty volume", names(&left)))
}

fn is_data(change: &Change) -> bool {
    change.path.fields().next().is_some_and(|field| DATA_FIELDS.contains(&field)) && change.live.is_some()
}

fn key_names<'a>(changes: impl Iterator<Item = &'a Change>) -> Option<String> {
    let keys: Vec<_> = changes.filter_map(|change| change.path.fields().nth(1)).collect();
    (!keys.is_empty()).then(|| names(&keys))
}

fn dropped_keys(object: &ObjectChange) -> Option<String> {
    let is_by_hand = |change: &Change| change.kind == FieldFate::RevertedDrift;
    let counts = |change: &Change| object.is("", "Secret") || (object.is("", "ConfigMap") && is_by_hand(change));
    let lost = || object.writes().filter(|change| is_data(change) && change.result.is_none() && counts(change));
    let how = match lost().any(is_by_hand) {
        true => "the chart drops or replaces data that was written outside Helm",
        false => "the chart no longer renders it",
    };
    Some(format!("loses {}: {how}", key_names(lost())?))
}

fn redrawn_keys(object: &ObjectChange) -> Option<String> {
    let is_redrawn = |change: &&Change| is_data(change) && change.result.is_some() && object.is_unstable(&change.path);
    let keys = key_names(object.writes().filter(|_| object.is("", "Secret")).filter(is_redrawn))?;
    Some(format!("loses {keys}: the chart generates a new value, which replaces the one in use"))
}

fn of_hook(hook: &DueHook) -> Option<String> {
    const DELETED: &str = "is a hook, so Helm deletes it on every upgrade";
    let existing = hook.replaces.as_ref()?;
    if hook.identity.kind != "Secret" {
        return Some(format!("{DELETED}, and with it {}", contents(&hook.identity, existing)?));
    }
    let random = randomness::fields(&Catalog::default(), hook.object, hook.second_render).ok()?;
    let written = data_keys(hook.object.json().ok());
    let is_random = |key: &str| random.iter().any(|field| field.path.fields().eq(["data", key]));
    let mut lost = data_keys(Some(existing));
    lost.retain(|key| is_random(key) || !written.contains(key));
    (!lost.is_empty()).then(|| format!("{DELETED}, and does not write {} back as it was", names(&lost)))
}
