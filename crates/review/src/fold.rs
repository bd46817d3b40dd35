//! Changes that only follow from others: labels that name the chart's version, and checksums.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use chartroom_chart::{Chart, Resolved};
use chartroom_merge::{Action, Change, ChangeKind, Path};
use chartroom_model::Fold;
use serde_json::Value;

use crate::fate::Fate;
use crate::mask::Mask;
use crate::words::{count, list, names, quote};

const VERSION_LABELS: [&str; 3] = ["helm.sh/chart", "chart", "app.kubernetes.io/version"];

/// The key of the label or annotation at `path`.
fn key_in<'p>(path: &'p Path, section: &str) -> Option<&'p str> {
    match path.fields().collect::<Vec<_>>()[..] {
        [.., "metadata", own, key] if own == section => Some(key),
        _ => None,
    }
}

fn version_label(change: &Change) -> Option<&str> {
    key_in(&change.path, "labels").filter(|key| change.kind == ChangeKind::Changed && VERSION_LABELS.contains(key))
}

/// The key of an annotation that holds a hash.
pub(crate) fn checksum(change: &Change) -> Option<&str> {
    let is_hash = |text: &str| text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_changed_hash = change.kind == ChangeKind::Changed && change.new.as_ref()?.as_str().is_some_and(is_hash);
    key_in(&change.path, "annotations").filter(|_| is_changed_hash)
}

pub(crate) fn is_folded(change: &Change) -> bool {
    version_label(change).or_else(|| checksum(change)).is_some()
}

/// Gives `old` the new value of each folded field, so that a line diff passes over them.
pub(crate) fn hide(old: &mut Value, changes: &[Change]) {
    for change in changes.iter().filter(|change| is_folded(change)) {
        // A folded field is in no keyed list, except in kinds that are too rare to matter.
        let slot = change.path.0.iter().try_fold(&mut *old, |value, step| match step {
            chartroom_merge::Step::Field(name) => value.get_mut(name),
            chartroom_merge::Step::Index(index) => value.get_mut(index),
            _ => None,
        });
        if let Some((slot, new)) = slot.zip(change.new.clone()) {
            *slot = new;
        }
    }
}

/// Tells what checksums follow.
pub(crate) struct Checksums<'a> {
    pub chart: &'a Chart,
    pub resolved: Option<&'a Resolved>,
    pub fates: &'a [Fate<'a>],
}

impl<'a> Checksums<'a> {
    /// The changing objects whose templates are named on the line that writes the annotation `key` of `fate`.
    pub fn hashed(&self, fate: &Fate, key: &str) -> Vec<&'a Fate<'a>> {
        let template = &fate.object().template;
        let file = self.resolved.and_then(|chart| chart.file_of(template));
        let folder = file.as_deref().and_then(|file| file.rsplit_once("templates/")).map_or("", |(folder, _)| folder);
        let is_helper = |path: &str| {
            path.strip_prefix(folder).is_some_and(|it| it.starts_with("templates/") && it.ends_with(".tpl"))
        };
        let own = self.chart.files().iter().filter(|it| Some(&it.path) == file.as_ref());
        let texts = own.chain(self.chart.files().iter().filter(|it| is_helper(&it.path)));
        let wanted = format!("{key}:");
        let Some(line) = texts.flat_map(|file| file.data.lines()).find(|line| line.contains_str(&wanted)) else {
            return Vec::new();
        };
        let base = template.rsplit_once("/templates/").map_or("", |(base, _)| base);
        let is_named = |other: &&Fate| {
            let name = other.object().template.strip_prefix(base).and_then(|it| it.strip_prefix("/templates"));
            other.prediction.action != Action::None && name.is_some_and(|name| line.contains_str(format!("{name}\"")))
        };
        self.fates.iter().filter(is_named).collect()
    }

    /// One line for the version labels and one for the checksums, where there are any.
    pub fn folds(&self, mask: &Mask) -> Vec<Fold> {
        let (mut labels, mut labelled) = (BTreeSet::new(), Vec::new());
        let (mut keys, mut hashed, mut annotated) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for fate in self.fates {
            for change in &fate.prediction.changes {
                if let Some(key) = version_label(change) {
                    let [old, new] =
                        [&change.old, &change.new].map(|it| quote(&mask.data(it.as_ref().unwrap_or(&Value::Null))));
                    labels.insert(format!("`{key}` from {old} to {new}"));
                    labelled.push(fate.label());
                } else if let Some(key) = checksum(change) {
                    keys.insert(key);
                    hashed.extend(self.hashed(fate, key).iter().map(|it| it.label()));
                    annotated.push(fate.label());
                }
            }
        }
        labelled.dedup();
        annotated.dedup();
        let hashed = if hashed.is_empty() { "the text that they hash".into() } else { names(hashed) };
        let [on_labelled, on_annotated] = [&labelled, &annotated].map(|objects| count(objects.len(), "object"));
        let folds = [
            Fold {
                summary: format!("Labels on {on_labelled} follow the version: {}.", list(labels)),
                objects: labelled,
            },
            Fold {
                summary: format!("Checksums on {on_annotated} ({}) follow {hashed}.", names(keys)),
                objects: annotated,
            },
        ];
        folds.into_iter().filter(|fold| !fold.objects.is_empty()).collect()
    }
}
