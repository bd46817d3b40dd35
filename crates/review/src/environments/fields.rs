//! Walks any number of versions of an object side by side.

use std::collections::BTreeSet;

use chartroom_kube_model::{Key, Path, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

/// A map with more leaves than this, which versions either have alike or lack, is one field.
const MAX_APART: usize = 8;

/// A field in which the versions disagree.
pub(super) struct Field {
    pub path: Path,
    /// Its value in each.
    pub versions: Vec<Option<Value>>,
    /// The same in the masked objects.
    pub masked: Vec<Option<Value>>,
}

/// Part of an object, and the same part of its masked copy.
#[derive(Clone, Copy)]
struct Part<'a> {
    own: Option<&'a Value>,
    masked: Option<&'a Value>,
}

impl Part<'_> {
    /// A null is the same as nothing.
    fn get(self, index: impl serde_json::value::Index) -> Self {
        let own = self.own.and_then(|it| it.get(&index)).filter(|it| !it.is_null());
        Self { own, masked: self.masked.and_then(|it| it.get(&index)) }
    }

    fn len(self) -> usize {
        self.own.and_then(Value::as_array).map_or(0, Vec::len)
    }
}

/// The fields in which `objects` differ. `masked` has a copy of each.
pub(super) fn differing_fields(objects: &[&Value], masked: &[Value]) -> Vec<Field> {
    let part = |(own, masked)| Part { own: Some(own), masked: Some(masked) };
    let mut fields = Vec::new();
    walk(&objects.iter().copied().zip(masked).map(part).collect::<Vec<_>>(), &Path::default(), &mut fields);
    fields
}

fn leaves(value: &Value) -> usize {
    value.as_object().map_or(1, |fields| fields.values().map(leaves).sum())
}

fn walk(parts: &[Part], path: &Path, fields: &mut Vec<Field>) {
    let present = || parts.iter().filter_map(|part| part.own);
    let Some(first) = present().next().filter(|_| parts.iter().any(|part| part.own != parts[0].own)) else { return };
    let within = |step: Step| Path([&path.0[..], &[step]].concat());
    let is_item = !matches!(path.0.last(), Some(Step::Field(_)) | None);
    let is_whole = present().all(|value| value == first) && (is_item || !(1..=MAX_APART).contains(&leaves(first)));
    let items = || present().filter_map(Value::as_array).flatten();
    if !is_whole && present().all(Value::is_object) {
        let names: BTreeSet<_> = present().filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
        for name in names {
            let children: Vec<_> = parts.iter().map(|part| part.get(name)).collect();
            walk(&children, &within(Step::Field(name.clone())), fields);
        }
    } else if present().all(Value::is_array) && items().all(Value::is_object) {
        match parts.iter().map(|part| names_of(*part)).collect::<Option<Vec<_>>>() {
            Some(names) => walk_by_name(parts, &names, path, fields),
            None => (0..parts.iter().map(|part| part.len()).max().unwrap_or(0)).for_each(|index| {
                let children: Vec<_> = parts.iter().map(|part| part.get(index)).collect();
                walk(&children, &within(Step::Index(index)), fields);
            }),
        }
    } else {
        let versions = parts.iter().map(|part| part.own.cloned()).collect();
        fields.push(Field {
            path: path.clone(),
            versions,
            masked: parts.iter().map(|it| it.masked.cloned()).collect(),
        });
    }
}

/// The names of a list's items, if each has one of its own.
fn names_of(list: Part<'_>) -> Option<Vec<&str>> {
    let names: Vec<_> =
        (0..list.len()).map(|index| list.get(index).get("name").own?.as_str()).collect::<Option<_>>()?;
    (names.iter().collect::<FxHashSet<_>>().len() == names.len()).then_some(names)
}

fn walk_by_name(lists: &[Part], names: &[Vec<&str>], path: &Path, fields: &mut Vec<Field>) {
    let indexes: Vec<FxHashMap<_, usize>> = names.iter().map(|own| own.iter().copied().zip(0..).collect()).collect();
    let mut seen = FxHashSet::default();
    for name in names.iter().flatten().filter(|name| seen.insert(**name)) {
        let item = |(list, own): (&Part<'_>, &FxHashMap<_, usize>)| own.get(name).copied().unwrap_or(list.len());
        let items: Vec<_> = lists.iter().zip(&indexes).map(|pair| pair.0.get(item(pair))).collect();
        let step = Step::Item([("name".to_owned(), Key::Text((*name).into()))].into());
        walk(&items, &Path([&path.0[..], &[step]].concat()), fields);
    }
    // The order of init containers and of variables matters.
    let is_in_order = |own: &Vec<&str>| indexes.iter().all(|it| own.iter().filter_map(|name| it.get(name)).is_sorted());
    if !names.iter().all(is_in_order) {
        let listed = |list: &Part, masked: bool| {
            let names = (0..list.len()).map(|index| list.get(index).get("name"));
            list.own.map(|_| names.filter_map(|name| if masked { name.masked } else { name.own }).cloned().collect())
        };
        let [versions, masked] = [false, true].map(|masked| lists.iter().map(|list| listed(list, masked)).collect());
        fields.push(Field { path: path.clone(), versions, masked });
    }
}
