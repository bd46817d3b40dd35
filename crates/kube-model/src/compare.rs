//! Walks several versions of an object side by side, matching list items by their keys.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalog::Catalog;
use crate::json::{entries, is_zero, items};
use crate::object::{Error, check_depth, fold_string_data};
use crate::path::{Path, Step};
use crate::quantity::Quantity;
use crate::schema::Schema;

/// One field in each version.
pub(crate) type Row<'v, const N: usize> = [Option<&'v Value>; N];

/// A field that differs between two manifests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The field, or a list item that is in only one of the two.
    pub path: Path,
    /// Its value in the first.
    pub old: Option<Value>,
    /// Its value in the second.
    pub new: Option<Value>,
    /// Whether it is a list whose items change places. The values are then lists of the items' names.
    pub reordered: bool,
}

impl Catalog<'_> {
    /// Compares two manifests of one object. Equal quantities do not differ, nor do null, nothing and an empty list.
    /// A Secret's `stringData` appears under `data`, in base64.
    pub fn diff(&self, old: &Value, new: &Value) -> Result<Vec<Difference>, Error> {
        [old, new].into_iter().try_for_each(check_depth)?;
        let folded = [old, new].map(|manifest| {
            (manifest["kind"] == "Secret" && manifest["apiVersion"] == "v1").then(|| {
                let mut secret = manifest.clone();
                secret.as_object_mut().map(fold_string_data);
                secret
            })
        });
        let row = [folded[0].as_ref().or(Some(old)), folded[1].as_ref().or(Some(new))];
        let mut differences = Vec::new();
        walk(row, self.kind_of(new).schema, &mut Path::default(), &mut |path, [old, new], schema, reordered| {
            if !same(old, new, schema) {
                differences.push(Difference { path: path.clone(), old: old.cloned(), new: new.cloned(), reordered });
            }
        });
        Ok(differences)
    }
}

/// Whether two values mean the same to the API server.
pub(crate) fn same(a: Option<&Value>, b: Option<&Value>, schema: Schema) -> bool {
    let a = a.unwrap_or(&Value::Null);
    let b = b.unwrap_or(&Value::Null);
    match (a, b) {
        (Value::Object(left), Value::Object(right)) => left
            .keys()
            .chain(right.keys().filter(|name| !left.contains_key(*name)))
            .all(|name| same(left.get(name), right.get(name), schema.field(name))),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| same(Some(a), Some(b), schema.item()))
        }
        _ if a == b => true,
        (Value::Null, other) | (other, Value::Null) => {
            is_zero(other) && schema.is_built_in && (other.is_array() || schema.is_map())
        }
        _ if schema.is_quantity() => Quantity::of(a).zip(Quantity::of(b)).is_some_and(|(a, b)| a.nanos == b.nanos),
        _ => (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64(),
    }
}

/// Visits each leaf on which the versions disagree. The first two versions are the before and after: a list item is a
/// leaf if one of them lacks it, or if they agree on it and no other version has it. A list whose order differs
/// between them is visited as well, with the items' names and `true`.
pub(crate) fn walk<const N: usize>(
    row: Row<N>,
    schema: Schema,
    path: &mut Path,
    visit: &mut dyn FnMut(&Path, Row<N>, Schema, bool),
) {
    let row = row.map(|value| value.filter(|value| !value.is_null()));
    if row.iter().all(|value| *value == row[0]) {
        return;
    }
    let present = || row.iter().flatten();
    if present().all(|value| value.is_object()) && !present().all(|value| is_zero(value)) {
        let names: BTreeSet<_> = present().flat_map(|value| entries(value)).map(|(name, _)| name).collect();
        for name in names {
            let children = row.map(|value| value?.get(name));
            if children.iter().any(|child| *child != children[0]) {
                path.within(Step::field(name), |path| walk(children, schema.field(name), path, visit));
            }
        }
    } else if let Some(lists) = by_key(row, schema) {
        let mut seen = BTreeSet::new();
        for step in lists.iter().flat_map(|list| &list.order).filter(|step| seen.insert(*step)) {
            let children = lists.each_ref().map(|list| list.items.get(step).copied());
            let is_leaf = match children.as_slice() {
                [Some(before), Some(after), others @ ..] => before == after && others.iter().all(Option::is_none),
                _ => true,
            };
            path.within(step.clone(), |path| {
                if is_leaf {
                    visit(path, children, schema.item(), false)
                } else {
                    walk(children, schema.item(), path, visit)
                }
            });
        }
        let first = &lists[0];
        let second = &lists[1];
        if !first.shared_with(second).eq(second.shared_with(first)) {
            let names = lists.each_ref().map(|list| list.order.iter().map(Step::to_string).collect::<Value>());
            visit(path, std::array::from_fn(|version| row[version].and(Some(&names[version]))), Schema::ANY, true);
        }
    } else if let Some(length) = common_length(row) {
        for index in 0..length {
            let children = row.map(|value| value?.get(index));
            path.within(Step::Index(index), |path| walk(children, schema.item(), path, visit));
        }
    } else {
        visit(path, row, schema, false);
    }
}

struct KeyedList<'v> {
    order: Vec<Step>,
    items: BTreeMap<Step, &'v Value>,
}

impl KeyedList<'_> {
    fn shared_with(&self, other: &Self) -> impl Iterator<Item = &Step> {
        self.order.iter().filter(|step| other.items.contains_key(step))
    }
}

/// `None` unless every version is a list whose keys are distinct.
fn by_key<'v, const N: usize>(row: Row<'v, N>, schema: Schema) -> Option<[KeyedList<'v>; N]> {
    if !schema.is_keyed_list() || !row.iter().flatten().all(|value| value.is_array()) {
        return None;
    }
    let lists = row.map(|list| {
        let list = list.map_or(&[][..], items);
        let order: Vec<_> = list.iter().map(|item| schema.item_step(item)).collect();
        KeyedList { items: order.iter().cloned().zip(list).collect(), order }
    });
    lists.iter().all(|list| list.items.len() == list.order.len()).then_some(lists)
}

/// Lists of maps that are equally long in every version can be compared by position.
fn common_length<const N: usize>(row: Row<N>) -> Option<usize> {
    let length = row[0]?.as_array()?.len();
    let fits = |list: &Value| items(list).len() == length && items(list).iter().all(Value::is_object);
    (length > 0 && row.iter().all(|list| list.is_some_and(fits))).then_some(length)
}
