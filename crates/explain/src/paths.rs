//! Walking values by path.

use chartroom_chart::{Resolved, Step, ValuePath};
use chartroom_template::Trace;
use chartroom_value::{Entry, Flow, Map, Value};

/// The keys of `path`, down to its first list.
pub fn keys(path: &ValuePath) -> impl Iterator<Item = &String> {
    path.0.iter().map_while(|step| if let Step::Key(key) = step { Some(key) } else { None })
}

/// The path of a value's node in `trace`.
pub fn path_of(trace: &Trace, flow: Flow) -> ValuePath {
    path_from(&trace.path(flow))
}

/// A path that a trace gives.
pub(crate) fn path_from(steps: &[chartroom_template::Step]) -> ValuePath {
    let step = |step: &_| match step {
        chartroom_template::Step::Key(key) => Step::from(key),
        chartroom_template::Step::Index(index) => Step::Index(*index),
    };
    ValuePath(steps.iter().map(step).collect())
}

/// The entry at `path`. An item of a list has the origin of the list.
pub fn entry_at(values: &Map, path: &[Step]) -> Option<Entry> {
    let top = Entry { value: values.clone().into(), ..Entry::default() };
    path.iter().try_fold(top, |holder, step| match (&holder.value, step) {
        (Value::Map(map), Step::Key(key)) => map.entry(key),
        (Value::List(list), Step::Index(index)) => Some(Entry { value: list.get(*index)?, ..holder }),
        _ => None,
    })
}

/// Every value that is not a map with keys, in the order of the paths.
pub fn leaves(values: &Map) -> Vec<(ValuePath, Entry)> {
    fn collect(map: &Map, path: &ValuePath, found: &mut Vec<(ValuePath, Entry)>) {
        for (key, entry) in map.entries().iter() {
            let path = path.join([key.lossy()]);
            match entry.value.as_map().filter(|inner| !inner.is_empty()) {
                Some(inner) => collect(inner, &path, found),
                None => found.push((path, entry.clone())),
            }
        }
    }
    let mut found = Vec::new();
    collect(values, &ValuePath::default(), &mut found);
    found
}

/// Deletes the key at `path`, and each map above it that is left empty, as if it had never been supplied.
pub fn remove_at(values: &Map, path: &[Step]) {
    let [Step::Key(key), rest @ ..] = path else { return };
    if !rest.is_empty() {
        let Some(Value::Map(inner)) = values.get(key) else { return };
        remove_at(&inner, rest);
        if !inner.is_empty() {
            return;
        }
    }
    values.remove(key);
}

/// The charts that `path` passes through, from the top to the one that it belongs to.
pub(crate) fn charts_along<'a>(top: &'a Resolved, path: &ValuePath) -> Vec<&'a Resolved> {
    let mut charts = vec![top];
    for key in keys(path) {
        match charts[charts.len() - 1].subcharts.iter().find(|subchart| *key == subchart.name) {
            Some(subchart) => charts.push(subchart),
            None => break,
        }
    }
    charts
}

/// The part of `path` from `global` on, which every chart sees alike, or else all of it.
pub(crate) fn shared_part(path: &[Step]) -> &[Step] {
    &path[path.iter().position(|step| matches!(step, Step::Key(key) if *key == "global")).unwrap_or(0)..]
}
