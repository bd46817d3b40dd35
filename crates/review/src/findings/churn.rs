//! Fields that change on every upgrade, and the pods that restart.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_chart::ValuePath;
use chartroom_kube_model::{Catalog, Change, Path};
use chartroom_model::words::{list, names};
use chartroom_model::{Action, Finding, FindingKind, ObjectRef, Severity};

use super::pins::Pins;
use crate::change::ObjectChange;
use crate::fold::{Checksums, checksum, is_folded};
use crate::predict::Predicted;
use crate::randomness;
use crate::request::Failure;
use crate::sides::{InstalledSide, ManifestSource};

/// The kinds whose controllers replace pods when the template changes.
pub(crate) const WORKLOADS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "Rollout", "DeploymentConfig"];

/// Said of a restart that only what the install drew at random brings about.
pub(crate) const ON_FIRST_UPGRADE: &str = " only if this is the first upgrade since the install";

/// The most objects per checksum that are searched for a value that makes them stable.
const MAX_FOLLOWED: usize = 16;

pub(super) fn of_objects(installed: &InstalledSide, checksums: &Checksums, pins: &mut Pins) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut pinned = BTreeMap::<&ObjectRef, BTreeSet<ValuePath>>::new();
    let mut following = Vec::new();
    for object in checksums.objects {
        let (Some(first), Some(second)) = (object.new, object.second_render) else { continue };
        for field in object.unstable.iter().map(|field| &field.path) {
            let change = object.writes().find(|it| it.path.starts_with(field) || field.starts_with(&it.path));
            match change.and_then(checksum) {
                Some(key) => following.push((object, first, second, field, key)),
                None if change.is_some() || object.prediction.action == Action::Create => {
                    let pin = pins.find(first, second, field);
                    pinned.entry(object.identity()).or_default().extend(pin.clone());
                    findings.push(unstable_field(object.identity(), field, &[], pin.iter().collect()));
                }
                None => {}
            }
        }
    }
    for (object, first, second, field, key) in following {
        let hashed = checksums.hashed(object, key);
        let known = hashed.iter().take(MAX_FOLLOWED).filter_map(|other| pinned.get(other));
        let mut values: BTreeSet<_> = known.flatten().cloned().collect();
        if values.is_empty() {
            values.extend(pins.find(first, second, field));
        }
        findings.push(unstable_field(object.identity(), field, &hashed, values.iter().collect()));
    }
    findings.extend(checksums.objects.iter().filter_map(|object| restart(object, installed, checksums)));
    findings
}

/// A hook that is a Secret or a ConfigMap is made anew on each run, and outlives it.
pub(super) fn of_hooks(
    installed: &InstalledSide,
    predicted: &Predicted,
    pins: &mut Pins,
) -> Result<Vec<Finding>, Failure> {
    let mut findings = Vec::new();
    let seconds = randomness::pair(&predicted.new.objects.hooks, &predicted.new.second_render.hooks);
    for ((identity, hook), second) in predicted.hooks.iter().zip(seconds) {
        let runs = installed.events().into_iter().any(|event| hook.runs_on(event));
        if let Some(second) = second.filter(|_| runs && matches!(&*identity.kind, "Secret" | "ConfigMap")) {
            for field in randomness::fields(&Catalog::default(), hook, Some(second))? {
                let pin = pins.find(hook, second, &field.path);
                findings.push(unstable_field(identity, &field.path, &[], pin.iter().collect()));
            }
        }
    }
    Ok(findings)
}

/// If the field is a checksum, `hashed` are the objects that it follows.
fn unstable_field(object: &ObjectRef, field: &Path, hashed: &[ObjectRef], pins: Vec<&ValuePath>) -> Finding {
    let through = if hashed.is_empty() { String::new() } else { format!(", as a checksum of {}", names(hashed)) };
    let advice = if pins.is_empty() { String::new() } else { format!("; set {} to pin it", names(&pins)) };
    let message = format!("`{field}` of `{object}` changes on every upgrade{through}{advice}");
    let finding = Finding::new(FindingKind::UnstableField, Severity::Warning, message).of(object);
    Finding { path: pins.first().map(ToString::to_string), ..finding }
}

fn restart(object: &ObjectChange, installed: &InstalledSide, checksums: &Checksums) -> Option<Finding> {
    let spec = &object.prediction.after.as_ref()?["spec"];
    let is_held = spec["updateStrategy"]["type"] == "OnDelete" || spec["paused"] == true || spec["replicas"] == 0;
    if !WORKLOADS.contains(&object.kind()) || is_held || !object.prediction.refusals.is_empty() {
        return None;
    }
    let template = Path::dotted("spec.template");
    let mut causes: Vec<_> = object.writes().filter(|change| change.path.starts_with(&template)).collect();
    causes.sort_by_key(|change| (is_folded(change), checksum(change).is_none()));
    let describe = |change: &&Change| {
        let last_item = change.path.0.iter().rposition(|step| !matches!(step, chartroom_kube_model::Step::Field(_)));
        let start = last_item.map_or(change.path.0.len().saturating_sub(2), |item| item - 1).max(2);
        let Some(key) = checksum(change) else {
            return format!("`{}`", Path(change.path.0.get(start..).unwrap_or_default().to_vec()));
        };
        match &checksums.hashed(object, key)[..] {
            [] => format!("`{key}`"),
            hashed => format!("`{key}` (of {})", names(hashed)),
        }
    };
    let label = object.identity();
    let (severity, when) = match &causes[..] {
        [] => return None,
        all if all.iter().any(|change| object.is_unstable(&change.path)) => (Severity::Warning, " on every upgrade"),
        // The installed side was rendered here as an install, and the real release may be past its first upgrade.
        all if installed.source == ManifestSource::Rendered && all.iter().all(|change| object.was_drawn(change)) => {
            (Severity::Info, ON_FIRST_UPGRADE)
        }
        _ => (Severity::Info, ""),
    };
    if severity == Severity::Warning {
        causes.sort_by_key(|change| !object.is_unstable(&change.path));
    }
    let message = format!("`{label}` replaces its pods{when}, because of {}", list(causes.iter().map(describe)));
    Some(Finding::new(FindingKind::Restart, severity, message).of(label))
}
