//! Comparing and editing values by path.

use std::collections::BTreeSet;

use chartroom_chart::{Step, ValuePath};
use chartroom_explain::entry_at;
use chartroom_value::{Map, Value};

/// A value on which two sets of values disagree.
pub(crate) struct Difference {
    pub path: ValuePath,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

/// The leaves that differ, in the order of their paths. A list is one leaf.
pub(crate) fn differences(old: &Map, new: &Map) -> Vec<Difference> {
    fn walk(path: ValuePath, old: Option<Value>, new: Option<Value>, found: &mut Vec<Difference>) {
        if old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.same_data(new)) {
            return;
        }
        let as_map = |side: &Option<Value>| side.as_ref().map_or(Some(Map::new()), |value| value.as_map().cloned());
        match (as_map(&old), as_map(&new)) {
            (Some(old), Some(new)) if !old.is_empty() || !new.is_empty() => {
                let keys: BTreeSet<_> = old.entries().keys().chain(new.entries().keys()).cloned().collect();
                keys.iter().for_each(|key| walk(path.join([key.lossy()]), old.get(key), new.get(key), found));
            }
            _ => found.push(Difference { path, old, new }),
        }
    }
    let mut found = Vec::new();
    walk(ValuePath::default(), Some(old.clone().into()), Some(new.clone().into()), &mut found);
    found
}

pub(crate) fn value_at(values: &Map, path: &ValuePath) -> Option<Value> {
    entry_at(values, &path.0).map(|entry| entry.value)
}

pub(crate) fn same(a: Option<&Value>, b: Option<&Value>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| a.same_data(b))
}

/// A copy of `values` with `value` at `path`. `None` if the path leads into a list.
pub(crate) fn with_value(values: &Map, path: &[Step], value: Value) -> Option<Map> {
    let [Step::Key(key), rest @ ..] = path else { return None };
    let inner = values.get(key).and_then(|inner| inner.as_map().cloned()).unwrap_or_default();
    let copy = values.shallow_copy();
    copy.insert(&**key, if rest.is_empty() { value } else { with_value(&inner, rest, value)?.into() });
    Some(copy)
}
