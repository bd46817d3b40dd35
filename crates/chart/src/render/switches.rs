//! Whether a dependency's tags and condition leave it on.

use chartroom_value::Map;

use crate::values::table_at;
use crate::{Dependency, History, Reading, Switch, ValuePath};

/// Decides for a `dependency` of the chart whose values are at the dotted `prefix`, which is `parent` as a path.
pub(super) fn decide(
    dependency: &Dependency,
    values: &Map,
    prefix: &str,
    parent: &ValuePath,
    history: &mut History,
) -> bool {
    let name = &dependency.name;
    let root = ValuePath::default();

    let mut tags = Vec::new();
    let tag_values = table_at(values, "tags").unwrap_or_default();
    for tag in dependency.tags.iter().flatten() {
        let reading = Reading { path: root.join(["tags", tag]), entry: tag_values.entry(tag) };
        if reading.entry.is_some() && reading.flag().is_none() {
            history.warn(format!("Tag '{tag}' for chart {name} returned non-bool value"));
        }
        tags.push(reading);
    }

    let mut conditions = Vec::new();
    let mut verdict = None;
    // Only the whole is trimmed, so a space after a comma becomes part of a key.
    for condition in dependency.condition.trim().split(',').filter(|condition| !condition.is_empty()) {
        let path = format!("{prefix}{condition}");
        let entry = match path.rsplit_once('.') {
            Some((table, key)) => table_at(values, table).and_then(|table| table.entry(key)),
            None => values.entry(&path),
        };
        let reading = Reading { path: root.join(path.split('.')), entry };
        verdict = reading.flag();
        if verdict.is_none() && reading.entry.as_ref().is_some_and(|entry| entry.value.as_map().is_none()) {
            history.warn(format!("Condition path '{condition}' for chart {name} returned non-bool value"));
        }
        conditions.push(reading);
        if verdict.is_some() {
            break;
        }
    }

    let enabled = verdict.or_else(|| tags.iter().filter_map(Reading::flag).max()).unwrap_or(true);
    if history.is_recording() {
        history.switches.push(Switch { dependency: parent.join([&**name]), enabled, tags, conditions });
    }
    enabled
}
