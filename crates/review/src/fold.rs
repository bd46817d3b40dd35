//! Changes that only follow from others: labels that name the chart's version, and checksums.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_chart::{Chart, File, Resolved};
use chartroom_kube_model::{Change, Path};
use chartroom_model::words::{count, list, names, quote};
use chartroom_model::{Action, FieldFate, Fold, ObjectRef};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::change::ObjectChange;

const VERSION_LABELS: [&str; 3] = ["helm.sh/chart", "chart", "app.kubernetes.io/version"];

/// The key of the label or annotation at `path`.
fn key_in<'p>(path: &'p Path, section: &str) -> Option<&'p str> {
    match path.fields().collect::<Vec<_>>()[..] {
        [.., "metadata", own, key] if own == section => Some(key),
        _ => None,
    }
}

fn version_label(change: &Change) -> Option<&str> {
    key_in(&change.path, "labels").filter(|key| change.kind == FieldFate::Changed && VERSION_LABELS.contains(key))
}

/// The key of an annotation that holds a hash.
pub(crate) fn checksum(change: &Change) -> Option<&str> {
    let is_hash = |text: &str| text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_changed_hash = change.kind == FieldFate::Changed && change.new.as_ref()?.as_str().is_some_and(is_hash);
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
            chartroom_kube_model::Step::Field(name) => value.get_mut(name),
            chartroom_kube_model::Step::Index(index) => value.get_mut(index),
            _ => None,
        });
        if let Some((slot, new)) = slot.zip(change.new.clone()) {
            *slot = new;
        }
    }
}

/// The same for the version labels of a hook, whose fields are not predicted.
pub(crate) fn hide_version_labels(old: &mut Value, new: &Value) {
    for holder in ["", "/spec/template"] {
        for key in VERSION_LABELS {
            let labels = format!("{holder}/metadata/labels");
            let slot = old.pointer_mut(&labels).and_then(|labels| labels.get_mut(key));
            if let Some((slot, label)) = slot.zip(new.pointer(&labels).and_then(|labels| labels.get(key))) {
                slot.clone_from(label);
            }
        }
    }
}

/// Tells what checksums follow.
pub(crate) struct Checksums<'a> {
    pub objects: &'a [ObjectChange<'a>],
    resolved: Option<&'a Resolved>,
    files: FxHashMap<&'a str, &'a [u8]>,
    helpers: Vec<&'a File>,
    /// The objects that change, by their template.
    changing: FxHashMap<&'a str, Vec<ObjectRef>>,
    /// By template and annotation.
    known: RefCell<FxHashMap<[String; 2], Rc<[ObjectRef]>>>,
}

impl<'a> Checksums<'a> {
    pub fn new(chart: &'a Chart, resolved: Option<&'a Resolved>, objects: &'a [ObjectChange<'a>]) -> Self {
        let mut changing = FxHashMap::<_, Vec<_>>::default();
        for object in objects.iter().filter(|object| object.prediction.action != Action::None) {
            changing.entry(&*object.object().template).or_default().push(object.identity().clone());
        }
        let files = chart.files().iter().map(|file| (&*file.path, &file.data[..])).collect();
        let helpers = chart.files().iter().filter(|file| file.path.ends_with(".tpl")).collect();
        Self { objects, resolved, files, helpers, changing, known: RefCell::default() }
    }

    /// The changing objects whose templates are named on the line that writes the annotation `key`.
    pub fn hashed(&self, object: &ObjectChange, key: &str) -> Rc<[ObjectRef]> {
        let template = &object.object().template;
        let base = template.rsplit_once("/templates/").map_or("", |(base, _)| base);
        let find = || {
            let line = self.line_of(template, key).unwrap_or_default().to_str_lossy();
            let paths = line.split('"').flat_map(|text| text.match_indices('/').map(|(start, _)| &text[start..]));
            let named = paths.filter_map(|path| self.changing.get(&*format!("{base}/templates{path}")));
            named.flatten().cloned().collect()
        };
        self.known.borrow_mut().entry([template.clone(), key.into()]).or_insert_with(find).clone()
    }

    fn line_of(&self, template: &str, key: &str) -> Option<&'a [u8]> {
        let file = self.resolved?.file_of(template)?;
        let folder = format!("{}templates/", file.rsplit_once("templates/")?.0);
        let helpers = self.helpers.iter().filter(|helper| helper.path.starts_with(&folder)).map(|it| &it.data[..]);
        let wanted = format!("{key}:");
        let texts = self.files.get(&*file).copied().into_iter().chain(helpers);
        texts.flat_map(ByteSlice::lines).find(|line| line.contains_str(&wanted))
    }

    /// One line for the version labels and one for the checksums, where there are any.
    pub fn folds(&self) -> Vec<Fold> {
        let mut labels = BTreeSet::new();
        let mut labelled = Vec::new();
        let mut keys = BTreeSet::new();
        let mut hashed = BTreeSet::new();
        let mut annotated = Vec::new();
        let mut seen = BTreeSet::new();
        for object in self.objects {
            for change in &object.prediction.changes {
                if let Some(key) = version_label(change) {
                    let [old, new] = [&change.old, &change.new].map(|it| quote(it.as_ref().unwrap_or(&Value::Null)));
                    labels.insert(format!("`{key}` from {old} to {new}"));
                    labelled.push(object.identity().to_string());
                } else if let Some(key) = checksum(change) {
                    keys.insert(key);
                    if seen.insert((&object.object().template, key)) {
                        hashed.extend(self.hashed(object, key).iter().cloned());
                    }
                    annotated.push(object.identity().to_string());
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
