//! Makes a three-way strategic merge patch: it deletes what the old manifest has and the new one lacks, and sets
//! what the new manifest has and the live object lacks.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::catalog::{Kind, Source};
use crate::json::{Map, entries, is_zero, items};
use crate::path::{Key, Path, Step};
use crate::prediction::{Assumption, AssumptionKind, Refusal, RefusalKind};
use crate::schema::Schema;

pub(super) const ORDER: &str = "$setElementOrder/";
pub(super) const DELETE_MEMBERS: &str = "$deleteFromPrimitiveList/";
pub(super) const RETAIN: &str = "$retainKeys";

/// What came to light while a patch was made.
#[derive(Default)]
pub(crate) struct Remarks {
    pub refusals: Vec<Refusal>,
    pub assumptions: Vec<Assumption>,
}

pub(super) fn three_way(old: &Value, live: &Value, new: &Value, kind: Kind, remarks: &mut Remarks) -> Value {
    let mut differ = Differ { remarks, knows_every_field: kind.source == Source::BuiltIn };
    differ.map(Sides { old, live, new }, kind.schema.newest(), false, &mut Path::default())
}

/// Null where a side lacks the value.
#[derive(Clone, Copy)]
struct Sides<'v> {
    old: &'v Value,
    live: &'v Value,
    new: &'v Value,
}

struct Differ<'r> {
    remarks: &'r mut Remarks,
    knows_every_field: bool,
}

impl Differ<'_> {
    fn map(&mut self, sides: Sides, schema: Schema, retains_keys: bool, path: &mut Path) -> Value {
        let mut patch = Map::new();
        for (name, new) in entries(sides.new) {
            let inner = Sides { old: &sides.old[name], live: &sides.live[name], new };
            if sides.live.get(name).is_none() && (new.is_null() || inner.old.is_null()) {
                patch.insert(name.clone(), new.clone());
            } else {
                path.within(Step::field(name), |path| self.field(name, inner, schema, &mut patch, path));
            }
        }
        let dropped_from = |side| entries(side).filter(|(name, _)| sides.new.get(name).is_none());
        patch.extend(dropped_from(sides.old).map(|(name, _)| (name.clone(), Value::Null)));

        let clears_others = match sides.live {
            Value::Object(_) => !patch.is_empty() || dropped_from(sides.live).any(|(_, value)| !value.is_null()),
            _ => Some(&patch) != sides.new.as_object(),
        };
        if retains_keys && clears_others {
            let kept: BTreeSet<_> =
                entries(sides.new).filter(|(_, value)| !value.is_null()).map(|(name, _)| name).collect();
            if !kept.is_empty() {
                patch.insert(RETAIN.into(), kept.into_iter().cloned().collect());
            }
        }
        patch.into()
    }

    fn field(&mut self, name: &str, sides: Sides, parent: Schema, patch: &mut Map, path: &mut Path) {
        let Sides { old, live, new } = sides;
        let schema = parent.field(name);
        let same_shape = (old.is_object() && new.is_object()) || (old.is_array() && new.is_array());
        if self.knows_every_field && same_shape && old != new && live.is_null() && parent.known_field(name).is_none() {
            let why = "Helm cannot make a patch for a map or list that changes under a field it does not know.";
            self.remarks.refusals.push(Refusal::new(RefusalKind::UnknownField, path.clone(), why));
        }
        let change = match new {
            Value::Object(_) if schema.has_patch_strategy("replace") => Some(new.clone()),
            Value::Object(_) => Some(self.map(sides, schema, schema.has_patch_strategy("retainKeys"), path))
                .filter(|inner| !is_zero(inner) || !live.is_object()),
            Value::Array(_) if schema.has_patch_strategy("merge") => match schema.patch_merge_key() {
                Some(key) => self.keyed_list(name, key, sides, schema, patch, path),
                None => member_list(name, sides, patch),
            },
            _ => (live != new).then(|| new.clone()),
        };
        patch.extend(change.map(|change| (name.to_owned(), change)));
    }

    fn keyed_list(
        &mut self,
        name: &str,
        key: &str,
        sides: Sides,
        schema: Schema,
        patch: &mut Map,
        path: &mut Path,
    ) -> Option<Value> {
        let live = items(sides.live);
        let new = items(sides.new);
        let mut old_items = group(items(sides.old), key);
        let mut live_items = group(live, key);
        let repeats = group(new, key).len() < new.len() || live_items.len() < live.len();
        let retains_keys = schema.has_patch_strategy("retainKeys");

        // Items that share a key are paired from the end.
        let mut changes = Vec::new();
        for item in new.iter().rev() {
            let partner = |groups: &mut BTreeMap<Key, Vec<_>>| {
                groups.get_mut(&Key::from(&item[key])).and_then(Vec::pop).unwrap_or(&Value::Null)
            };
            let inner = Sides { old: partner(&mut old_items), live: partner(&mut live_items), new: item };
            let mut change =
                path.within(schema.item_step(item), |path| self.map(inner, schema.item(), retains_keys, path));
            if !is_zero(&change) {
                change[key] = item[key].clone();
                changes.push(change);
            }
        }
        if live.is_empty() {
            changes.reverse();
        } else {
            // Changes that share a key stay in the order in which they were paired, at the place of the key's first item.
            let places: BTreeMap<_, _> =
                new.iter().enumerate().rev().map(|(at, item)| (Key::from(&item[key]), at)).collect();
            changes.sort_by_cached_key(|change| places.get(&Key::from(&change[key])).copied());
        }
        let mut order = new.iter();
        let follows_order = changes.iter().all(|change| order.any(|item| item[key] == change[key]));
        // Where the patch also deletes, Helm joins the changes that share a key.
        let deletes = old_items.values().any(|left| !left.is_empty());
        if !follows_order && !deletes {
            let why = format!("Two items have the same `{key}`, so the order in Helm's patch contradicts itself.");
            self.remarks.refusals.push(Refusal::new(RefusalKind::DuplicateKey, path.clone(), why));
        }
        changes.extend(old_items.values().flatten().map(|item| json!({"$patch": "delete", key: item[key]})));

        let in_order = live.iter().map(|item| &item[key]).eq(new.iter().map(|item| &item[key]));
        let sets_order = if live.is_empty() { changes != new } else { !changes.is_empty() || !in_order };
        if sets_order && !new.is_empty() {
            patch.insert(format!("{ORDER}{name}"), new.iter().map(|item| json!({key: item[key]})).collect());
        }
        if repeats && sets_order {
            let why =
                format!("Two items have the same `{key}`; a patch cannot tell them apart, and may lose one or fail.");
            self.remarks.assumptions.push(Assumption::new(AssumptionKind::AmbiguousKey, path.clone(), why));
        }
        (!changes.is_empty() || !sides.live.is_array()).then(|| changes.into())
    }
}

fn group<'v>(list: &'v [Value], key: &str) -> BTreeMap<Key, Vec<&'v Value>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for item in list {
        groups.entry(Key::from(&item[key])).or_default().push(item);
    }
    groups
}

/// A list that merges by value, such as `finalizers`.
fn member_list(name: &str, sides: Sides, patch: &mut Map) -> Option<Value> {
    let only_in = |list: &Value, other: &Value| -> Vec<Value> {
        let other: BTreeSet<_> = items(other).iter().map(Key::from).collect();
        items(list).iter().filter(|member| !other.contains(&Key::from(*member))).cloned().collect()
    };
    let added = only_in(sides.new, sides.live);
    let dropped = only_in(sides.old, sides.new);
    if !is_zero(sides.new) && (!dropped.is_empty() || (!is_zero(sides.live) && sides.live != sides.new)) {
        patch.insert(format!("{ORDER}{name}"), sides.new.clone());
    }
    if !dropped.is_empty() {
        patch.insert(format!("{DELETE_MEMBERS}{name}"), dropped.into());
    }
    (!added.is_empty() || !sides.live.is_array()).then(|| added.into())
}
