//! How two renders of one chart differ, apart from the field that was asked for.

use chartroom_chart::{Document, Manifest};
use chartroom_kube_model::{Catalog, Difference};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::field::{distance, follow, put, value_of};
use super::goal::{Goal, parse_object};

/// An object that changes as well.
pub struct SideEffect {
    /// Its kind.
    pub kind: String,
    /// Its name, which is the old one if it is renamed.
    pub name: String,
    /// What happens to it.
    pub change: ObjectChange,
}

/// What happens to an object.
pub enum ObjectChange {
    /// It is new.
    Added,
    /// It is no longer rendered.
    Removed,
    /// These fields differ.
    Fields(Vec<Difference>),
}

fn documents(manifest: &Manifest) -> impl Iterator<Item = &Document> {
    manifest.resources.iter().chain(&manifest.hooks).filter(|document| !document.head.kind.is_empty())
}

/// The documents whose texts differ, before and after. One that is renamed is known by its template and its kind.
fn changed<'a>(before: &'a Manifest, after: &'a Manifest) -> Vec<[Option<&'a Document>; 2]> {
    let mut pairs: Vec<_> = documents(after).map(|document| [None, Some(document)]).collect();
    let mut left: Vec<_> = documents(before).collect();
    for by_name in [true, false] {
        let key = |it: &'a Document| (&it.template, &it.head.kind, by_name.then_some(&it.head.name));
        let mut waiting = FxHashMap::<_, Vec<usize>>::default();
        for (index, pair) in pairs.iter().enumerate().rev() {
            if let [None, Some(new)] = pair {
                waiting.entry(key(new)).or_default().push(index);
            }
        }
        left.retain(|old| {
            let partner = waiting.get_mut(&key(old)).and_then(Vec::pop);
            partner.inspect(|index| pairs[*index][0] = Some(old)).is_none()
        });
    }
    pairs.extend(left.into_iter().map(|old| [Some(old), None]));
    pairs.retain(|[old, new]| old.map(Document::text) != new.map(Document::text));
    pairs
}

fn json(document: Option<&Document>) -> Value {
    document.and_then(|document| parse_object(document.text()).ok()).unwrap_or_default()
}

/// How many fields differ in the release's objects, and how many in its hooks.
pub fn count_changes(before: &Manifest, after: &Manifest) -> [usize; 2] {
    let mut counts = [0, 0];
    for pair in changed(before, after) {
        let is_hook = pair.iter().flatten().any(|document| document.hook.is_some());
        counts[usize::from(is_hook)] += distance(&json(pair[0]), &json(pair[1]));
    }
    counts
}

/// All that differs but the field of `goal`, whose object is now `object`.
pub fn side_effects(goal: &Goal, object: &Value, before: &Manifest, after: &Manifest) -> Vec<SideEffect> {
    let catalog = Catalog::default();
    let effect = |pair: [Option<&Document>; 2]| {
        let head = &pair[0].or(pair[1])?.head;
        let change = match pair {
            [None, _] => ObjectChange::Added,
            [_, None] => ObjectChange::Removed,
            _ => {
                let [old, new] = pair.map(json);
                let mut differences = catalog.diff(&old, &new).unwrap_or_default();
                if new == *object {
                    differences.retain(|difference| !is_asked(goal, difference, &old, &new));
                }
                ObjectChange::Fields(Some(differences).filter(|it| !it.is_empty())?)
            }
        };
        Some(SideEffect { kind: head.kind.clone(), name: head.name.clone(), change })
    };
    changed(before, after).into_iter().filter_map(effect).collect()
}

/// Whether `difference` is the field, lies within it, or holds nothing else that is new.
fn is_asked(goal: &Goal, difference: &Difference, old: &Value, new: &Value) -> bool {
    let path = &difference.path;
    if let Some(key) = goal.secret_key() {
        return path.fields().eq(["data", key]);
    }
    let is_within = |object: &Value| {
        let (field, _) = follow(object, &goal.field.0);
        field.len() == goal.field.0.len() && follow(object, &path.0).0.starts_with(&field)
    };
    let mut expected = old.clone();
    put(&mut expected, &goal.field.0, value_of(new, &goal.field.0).clone());
    is_within(new) || distance(value_of(&expected, &path.0), value_of(new, &path.0)) == 0 && !difference.reordered
}
