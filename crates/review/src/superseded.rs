//! What an upgrade changes in the record that it starts from.

use chartroom_model::Strategy;
use chartroom_value::{HelmVersion, Map, Value};

/// The keys of each null that an upgrade writes into the user values of the installed revision.
///
/// To reuse values, Helm 4 merges the `installed` ones into the `given` ones. That copies the given nulls the other
/// way, and Helm then stores the installed record again. A rollback to that revision brings the nulls back.
pub fn nulls_written_back(strategy: Strategy, installed: &Map, given: &Map, helm: HelmVersion) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    let reuses = matches!(strategy, Strategy::ReuseValues | Strategy::ResetThenReuseValues);
    // A record leaves empty user values out, and Helm then has no map to write into.
    if reuses && helm.writes_nulls_into_weaker_map() && !installed.is_empty() {
        collect(installed, given, &[], &mut found);
    }
    found
}

fn collect(installed: &Map, given: &Map, above: &[String], found: &mut Vec<Vec<String>>) {
    for (key, entry) in given.entries().iter() {
        let keys = [above, &[key.lossy().into_owned()]].concat();
        match (&entry.value, installed.get(key)) {
            (Value::Nil, Some(Value::Nil)) => {}
            (Value::Nil, _) => found.push(keys),
            (Value::Map(given), Some(Value::Map(installed))) => collect(&installed, given, &keys, found),
            _ => {}
        }
    }
}

/// Writes each of `nulls` into `values`, where the map that holds it exists.
pub fn write_nulls(values: &mut serde_json::Map<String, serde_json::Value>, nulls: &[Vec<String>]) {
    for (key, above) in nulls.iter().filter_map(|keys| keys.split_last()) {
        if let Some(holder) = above.iter().try_fold(&mut *values, |map, key| map.get_mut(key)?.as_object_mut()) {
            holder.insert(key.clone(), serde_json::Value::Null);
        }
    }
}
