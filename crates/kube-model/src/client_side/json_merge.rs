//! JSON merge patches (RFC 7386).

use serde_json::Value;

use crate::json::{Map, entries, is_zero, make_map};

pub(super) fn diff(from: &Value, to: &Value, with_deletions: bool) -> Value {
    let mut patch = Map::new();
    for (name, wanted) in entries(to) {
        let change = match from.get(name) {
            Some(current) if current == wanted => None,
            Some(current) if current.is_object() && wanted.is_object() => {
                Some(diff(current, wanted, with_deletions)).filter(|inner| !is_zero(inner))
            }
            _ => Some(wanted.clone()),
        };
        patch.extend(change.map(|change| (name.clone(), change)));
    }
    let dropped = entries(from).filter(|(name, _)| with_deletions && to.get(name).is_none());
    patch.extend(dropped.map(|(name, _)| (name.clone(), Value::Null)));
    patch.into()
}

pub(super) fn apply(target: &mut Value, patch: &Value) {
    let Value::Object(patch) = patch else { return target.clone_from(patch) };
    let target = make_map(target);
    for (name, change) in patch {
        if change.is_null() {
            target.remove(name);
        } else {
            apply(target.entry(name).or_insert(Value::Null), change);
        }
    }
}
