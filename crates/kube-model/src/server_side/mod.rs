//! Server-side apply: merge the manifest in, remove what only Helm owned and no longer sends, and find the fields
//! of other managers that this would change.

mod managers;

use std::collections::BTreeMap;

use serde_json::Value;

use self::managers::FieldSet;
pub(crate) use self::managers::{HELM, Manager, infer_schema, managed_fields};
use crate::compare::same;
use crate::json::{entries, is_zero, items};
use crate::path::{Path, Step};
use crate::schema::Schema;

pub(crate) struct Conflict {
    pub path: Path,
    pub manager: Option<String>,
}

/// Gives the object as it would be with the conflicts forced. With `takes_over`, what Helm once patched client-side
/// counts as applied by it.
pub(crate) fn apply(
    live: &Value,
    manifest: &Value,
    schema: Schema,
    managers: &[Manager],
    takes_over: bool,
) -> (Value, Vec<Conflict>) {
    let (ours, others): (Vec<_>, Vec<_>) =
        managers.iter().partition(|manager| manager.is_helm() && (manager.applies || takes_over));
    let sent = leaves(manifest, schema);
    let mut result = live.clone();
    merge(&mut result, manifest, schema);

    let dropped = ours.iter().flat_map(|manager| &manager.fields).filter(|path| !sent.contains_key(*path));
    let dropped = with_holders(dropped, schema);
    if !dropped.is_empty() {
        let wanted = with_holders(others.iter().flat_map(|manager| &manager.fields).chain(sent.keys()), schema);
        remove(&mut result, schema, &mut Path::default(), &(&dropped - &wanted));
    }
    if others.iter().all(|other| other.fields.is_empty()) {
        return (result, Vec::new());
    }

    // The server compares before it normalises, so `1000m` does conflict with `1`.
    let current = leaves(live, schema);
    let merged = leaves(&result, schema);
    let changes = |path: &&Path| match (current.get(*path), merged.get(*path)) {
        (Some(Some(current)), Some(Some(merged))) => !same(Some(current), Some(merged), Schema::ANY),
        _ => false,
    };
    let conflicts = others
        .iter()
        .flat_map(|other| {
            other.fields.iter().filter(changes).map(|path| Conflict { path: path.clone(), manager: other.name.clone() })
        })
        .collect();
    (result, conflicts)
}

/// For want of `managedFields`: Helm owns what the old manifest set, and somebody else whatever differs from what
/// the server made of that manifest.
pub(crate) fn assume_managers(old: &Value, stored_old: &Value, live: &Value, schema: Schema) -> Vec<Manager> {
    let mut drifted = FieldSet::new();
    if live != stored_old {
        let expected = leaves(stored_old, schema);
        let differing = leaves(live, schema).into_iter().filter(|(path, value)| expected.get(path) != Some(value));
        drifted.extend(differing.map(|(path, _)| path));
    }
    let ours = leaves(old, schema).into_keys().filter(|path| !drifted.contains(path)).collect();
    vec![
        Manager { name: Some(HELM.into()), applies: true, fields: ours },
        Manager { name: None, applies: false, fields: drifted },
    ]
}

/// Everything that applying the value would own, with the values of those that merge as a whole.
fn leaves<'v>(value: &'v Value, schema: Schema) -> BTreeMap<Path, Option<&'v Value>> {
    fn collect<'v>(value: &'v Value, schema: Schema, path: &mut Path, found: &mut BTreeMap<Path, Option<&'v Value>>) {
        let mut descend = |step, child: &'v Value, child_schema, is_owned: bool| {
            path.within(step, |path| {
                if is_owned {
                    found.insert(path.clone(), None);
                }
                collect(child, child_schema, path, found);
            });
        };
        match value {
            Value::Object(map) if !schema.is_atomic_map() => map.iter().for_each(|(name, child)| {
                let is_owned = !schema.declares(name) || (child.is_object() && is_zero(child));
                descend(Step::field(name), child, schema.field(name), is_owned);
            }),
            Value::Array(list) if schema.is_keyed_list() => {
                list.iter().for_each(|item| descend(schema.item_step(item), item, schema.item(), true));
            }
            _ => drop(found.insert(path.clone(), Some(value))),
        }
    }
    let mut found = BTreeMap::new();
    collect(value, schema, &mut Path::default(), &mut found);
    found
}

/// To own something within a declared field is to own that field. The same is not true of list items or map keys.
fn with_holders<'p>(paths: impl Iterator<Item = &'p Path>, root: Schema) -> FieldSet {
    let mut set = FieldSet::new();
    for path in paths {
        let mut schema = root;
        for (depth, step) in path.0.iter().enumerate() {
            let (is_declared, inner) = match step {
                Step::Field(name) => (schema.declares(name), schema.field(name)),
                _ => (false, schema.item()),
            };
            let holder = &path.0[..=depth];
            if (is_declared || holder.len() == path.0.len()) && !set.contains(holder) {
                set.insert(Path(holder.to_vec()));
            }
            schema = inner;
        }
    }
    set
}

fn merge(target: &mut Value, applied: &Value, schema: Schema) {
    match target {
        Value::Object(map)
            if !schema.is_atomic_map() && (applied.is_object() || (applied.is_null() && !map.is_empty())) =>
        {
            for (name, child) in entries(applied) {
                merge(map.entry(name).or_insert(Value::Null), child, schema.field(name));
            }
        }
        Value::Array(list) if schema.is_keyed_list() && (applied.is_array() || applied.is_null()) => {
            *list = merge_items(std::mem::take(list), items(applied), schema);
        }
        _ => target.clone_from(applied),
    }
}

/// The applied items keep their order. Before each go the other items that precede the next one already there.
fn merge_items(current: Vec<Value>, applied: &[Value], schema: Schema) -> Vec<Value> {
    let mut partners = vec![None; applied.len()];
    let ranks: BTreeMap<_, _> = applied.iter().enumerate().map(|(rank, item)| (schema.item_step(item), rank)).collect();
    let mut others = Vec::new();
    for (place, item) in current.into_iter().enumerate() {
        match ranks.get(&schema.item_step(&item)) {
            Some(&rank) => partners[rank] = Some((place, item)),
            None => others.push((place, item)),
        }
    }
    let mut anchors = partners.iter().flatten().map(|(place, _)| *place).collect::<Vec<_>>().into_iter().peekable();
    let mut others = others.into_iter().peekable();
    let mut merged = Vec::new();
    let mut reached = 0;
    for (item, partner) in applied.iter().zip(partners) {
        // The search for an anchor only goes forwards, so one that was passed takes it to the end.
        reached = anchors.peek().copied().filter(|anchor| *anchor >= reached).unwrap_or(usize::MAX);
        while let Some((_, other)) = others.next_if(|(place, _)| *place < reached) {
            merged.push(other);
        }
        let mut result = partner.map_or(Value::Null, |(_, partner)| {
            anchors.next();
            partner
        });
        merge(&mut result, item, schema.item());
        merged.push(result);
    }
    merged.extend(others.map(|(_, item)| item));
    merged
}

/// A map or list that loses all it held becomes null.
fn remove(value: &mut Value, schema: Schema, path: &mut Path, unwanted: &FieldSet) {
    let was_empty = is_zero(value);
    let mut stays = |step, child: &mut Value, child_schema| {
        path.within(step, |path| {
            remove(child, child_schema, path, unwanted);
            !unwanted.contains(path)
        })
    };
    match value {
        Value::Object(map) if !schema.is_atomic_map() => {
            map.retain(|name, child| stays(Step::field(name), child, schema.field(name)));
        }
        Value::Array(list) if schema.is_keyed_list() => {
            list.retain_mut(|item| stays(schema.item_step(item), item, schema.item()));
        }
        _ => {}
    }
    if !was_empty && is_zero(value) {
        *value = Value::Null;
    }
}
