//! Fields that change on every upgrade, and the pods that restart.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_chart::ValuePath;
use chartroom_kube_model::{Action, Catalog, Change, Path};
use chartroom_model::{Finding, FindingKind, Severity};

use super::about;
use crate::fate::Fate;
use crate::fold::{Checksums, checksum, is_folded};
use crate::installed::Old;
use crate::mask::Mask;
use crate::object::Object;
use crate::unstable::{self, Pins};
use crate::words::{list, names};
use crate::{Failure, describe};

/// The kinds whose controllers replace pods when the template changes.
const WORKLOADS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "Rollout", "DeploymentConfig"];

/// Of the objects behind one checksum, this many are asked for their pins.
const MAX_FOLLOWED: usize = 16;

/// The values that pin the fields of each object, by its label.
type Pinned = BTreeMap<String, BTreeSet<ValuePath>>;

pub(crate) fn of_churn(checksums: &Checksums, pins: &mut Pins, mask: &Mask) -> Vec<Finding> {
    let (mut findings, mut pinned) = (Vec::new(), Pinned::new());
    let mut following = Vec::new();
    for fate in checksums.fates {
        let (Some(object), Some(twin)) = (fate.new, fate.twin) else { continue };
        for field in &fate.unstable {
            let change = fate.writes().find(|change| change.path.starts_with(field) || field.starts_with(&change.path));
            match change.and_then(checksum) {
                Some(key) => following.push((fate, object, twin, field, key)),
                None if change.is_some() || fate.prediction.action == Action::Create => {
                    let pin = pins.find(object, twin, field);
                    pinned.entry(fate.label()).or_default().extend(pin.clone());
                    findings.push(unstable_field(object, &mask.path(field), "", pin.iter().collect()));
                }
                None => {}
            }
        }
    }
    for (fate, object, twin, field, key) in following {
        let hashed = checksums.hashed(fate, key);
        let through = if hashed.is_empty() { String::new() } else { format!(", as a checksum of {}", names(&*hashed)) };
        let known = hashed.iter().take(MAX_FOLLOWED).filter_map(|label| pinned.get(label));
        let mut values: BTreeSet<_> = known.flatten().cloned().collect();
        if values.is_empty() {
            values.extend(pins.find(object, twin, field));
        }
        findings.push(unstable_field(object, &mask.path(field), &through, values.iter().collect()));
    }
    findings.extend(checksums.fates.iter().filter_map(|fate| restart(fate, checksums, mask)));
    findings
}

/// A hook that is a Secret or a ConfigMap is made anew on each run, and outlives it.
pub(crate) fn of_hooks(
    old: &Old,
    hooks: &[Object],
    twins: &[Object],
    pins: &mut Pins,
    mask: &Mask,
) -> Result<Vec<Finding>, Failure> {
    let mut findings = Vec::new();
    for (hook, twin) in hooks.iter().zip(unstable::pair(hooks, twins)) {
        let runs = describe::events(old).into_iter().any(|event| describe::runs_on(hook, event));
        if let Some(twin) = twin.filter(|_| runs && matches!(&*hook.head.kind, "Secret" | "ConfigMap")) {
            for field in unstable::fields(&Catalog::default(), hook, Some(twin))? {
                let pin = pins.find(hook, twin, &field);
                findings.push(unstable_field(hook, &mask.path(&field), "", pin.iter().collect()));
            }
        }
    }
    Ok(findings)
}

fn unstable_field(object: &Object, field: &str, through: &str, pins: Vec<&ValuePath>) -> Finding {
    let label = object.label();
    let advice = if pins.is_empty() { String::new() } else { format!("; set {} to pin it", names(&pins)) };
    let message = format!("`{field}` of `{label}` changes on every upgrade{through}{advice}");
    let finding = about(&label, FindingKind::UnstableField, Severity::Warning, message);
    Finding { path: pins.first().map(ToString::to_string), ..finding }
}

fn restart(fate: &Fate, checksums: &Checksums, mask: &Mask) -> Option<Finding> {
    let spec = &fate.prediction.after.as_ref()?["spec"];
    let is_held = spec["updateStrategy"]["type"] == "OnDelete" || spec["paused"] == true || spec["replicas"] == 0;
    if !WORKLOADS.contains(&fate.kind()) || is_held || !fate.prediction.refusals.is_empty() {
        return None;
    }
    let template = Path::dotted("spec.template");
    let mut causes: Vec<_> = fate.writes().filter(|change| change.path.starts_with(&template)).collect();
    causes.sort_by_key(|change| (is_folded(change), checksum(change).is_none()));
    let describe = |change: &&Change| {
        let last_item = change.path.0.iter().rposition(|step| !matches!(step, chartroom_kube_model::Step::Field(_)));
        let start = last_item.map_or(change.path.0.len().saturating_sub(2), |item| item - 1).max(2);
        let Some(key) = checksum(change) else {
            return format!("`{}`", mask.path(&Path(change.path.0.get(start..).unwrap_or_default().to_vec())));
        };
        match &checksums.hashed(fate, key)[..] {
            [] => format!("`{key}`"),
            hashed => format!("`{key}` (of {})", names(hashed)),
        }
    };
    let label = fate.label();
    let (severity, when) = match &causes[..] {
        [] => return None,
        all if all.iter().any(|change| fate.is_unstable(&change.path)) => (Severity::Warning, " on every upgrade"),
        _ => (Severity::Info, ""),
    };
    if severity == Severity::Warning {
        causes.sort_by_key(|change| !fate.is_unstable(&change.path));
    }
    let message = format!("`{label}` replaces its pods{when}, because of {}", list(causes.iter().map(describe)));
    Some(about(&label, FindingKind::Restart, severity, message))
}
