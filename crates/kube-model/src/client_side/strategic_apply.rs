//! Applies a strategic merge patch as the API server does.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::strategic_diff::{DELETE_MEMBERS, ORDER, RETAIN};
use crate::json::{items, make_map};
use crate::path::Key;
use crate::schema::Schema;

pub(super) fn apply(target: &mut Value, patch: &Value, schema: Schema) {
    let changes = match patch {
        Value::Object(changes) if !schema.has_patch_strategy("replace") => changes,
        _ => return target.clone_from(patch),
    };
    let target = make_map(target);
    if let Some(kept) = changes.get(RETAIN) {
        target.retain(|name, _| items(kept).iter().any(|each| each == name));
    }
    let names: BTreeSet<_> = changes
        .keys()
        .filter(|name| *name != RETAIN)
        .map(|name| name.strip_prefix(ORDER).or_else(|| name.strip_prefix(DELETE_MEMBERS)).unwrap_or(name))
        .collect();
    for name in names {
        let field = schema.field(name);
        match changes.get(name) {
            Some(Value::Null) => drop(target.remove(name)),
            Some(change) if !(change.is_array() && field.has_patch_strategy("merge")) => {
                apply(target.entry(name).or_insert(Value::Null), change, field);
            }
            _ => {
                let [order, dropped] =
                    [ORDER, DELETE_MEMBERS].map(|directive| items(&patch[format!("{directive}{name}")]));
                let list = target.entry(name).or_insert(Value::Null);
                let current = if let Value::Array(current) = list.take() { current } else { Vec::new() };
                *list = merge_list(current, items(&patch[name]), order, dropped, field).into();
            }
        }
    }
}

fn merge_list(
    mut list: Vec<Value>,
    changes: &[Value],
    order: &[Value],
    dropped: &[Value],
    schema: Schema,
) -> Vec<Value> {
    let key_of = |item: &Value| Key::from(schema.patch_merge_key().map_or(item, |key| &item[key]));
    let first_places = |list: &[Value]| -> BTreeMap<Key, usize> {
        list.iter().enumerate().rev().map(|(place, item)| (key_of(item), place)).collect()
    };
    let (deletions, changes): (Vec<_>, Vec<_>) = changes.iter().partition(|item| item["$patch"] == "delete");
    let deleted: BTreeSet<_> = deletions.into_iter().chain(dropped).map(key_of).collect();
    let length_before = list.len();
    list.retain(|item| !deleted.contains(&key_of(item)));

    let mut places = first_places(&list);
    for change in changes {
        let place = if length_before == 0 { list.len() } else { *places.entry(key_of(change)).or_insert(list.len()) };
        if place == list.len() {
            list.push(Value::Null);
        }
        apply(&mut list[place], change, schema.item());
    }

    // The chart's items take the chart's order. Another item goes before the first of them that it preceded. The
    // server edits the list in place, so a new item that fills a deleted one's slot counts as having been there.
    let ranks = first_places(order);
    let (mut ordered, others): (Vec<_>, Vec<_>) =
        list.into_iter().enumerate().partition(|(_, item)| ranks.contains_key(&key_of(item)));
    ordered.sort_by_cached_key(|(_, item)| ranks.get(&key_of(item)));
    let mut others = others.into_iter().peekable();
    let mut merged = Vec::new();
    for (place, item) in ordered {
        while let Some((_, other)) = others.next_if(|(other, _)| *other < place && place < length_before) {
            merged.push(other);
        }
        merged.push(item);
    }
    merged.extend(others.map(|(_, item)| item));
    merged
}
