//! What a cell of the table says, and the lines that it leads to.

use std::cell::RefCell;

use chartroom_chart::ValuePath;
use chartroom_explain::{entry_at, unstructured};
use chartroom_kube_model::Path;
use chartroom_model::{At, LineExplanation, SourceKind, ValueUse, words};
use chartroom_value::{Entry, yaml};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::Column;
use crate::object::Object;

/// How many values a cell leads to.
const MAX_VALUES: usize = 3;

/// The start of a checksum is enough to tell it from another.
const MIN_CHECKSUM_DIGITS: usize = 64;
const SHOWN_CHECKSUM_DIGITS: usize = 12;

/// Which values differ between the environments. A map that a template loops over is behind every row, so each answer
/// is kept.
#[derive(Default)]
pub(super) struct Differences(RefCell<FxHashMap<Vec<String>, bool>>);

impl Differences {
    fn has(&self, keys: &[String], columns: &[Column]) -> bool {
        *self.0.borrow_mut().entry(keys.to_vec()).or_insert_with(|| {
            let mut versions = columns.iter().map(|column| column.entry(keys).map(|entry| entry.value));
            let first = versions.next().flatten();
            versions.any(|it| match (&it, &first) {
                (Some(own), Some(first)) => !own.same_data(first),
                _ => it.is_some() != first.is_some(),
            })
        })
    }
}

impl Column<'_> {
    fn entry(&self, keys: &[String]) -> Option<Entry> {
        entry_at(self.render.computed_values.as_ref()?, &ValuePath::default().join(keys).0)
    }

    /// Where the value is set, or the null that deletes it.
    fn place_of(&self, keys: &[String]) -> Option<At> {
        let null = || entry_at(&self.render.user_values, &ValuePath::default().join(keys).0);
        self.explainer.at(self.entry(keys).or_else(null)?.origin)
    }

    /// The conditions and tags of the subcharts that `template` is in.
    fn switches(&self, template: &str) -> Vec<ValueUse> {
        let subcharts: Vec<_> = template.split("/charts/").skip(1).filter_map(|rest| rest.split('/').next()).collect();
        let subchart = ValuePath::default().join(subcharts);
        let switches = self.render.history.switches.iter().filter(|it| subchart.0.starts_with(&it.dependency.0));
        let paths = switches.flat_map(|it| it.conditions.iter().chain(&it.tags)).map(|reading| &reading.path);
        let keys = |path| chartroom_explain::keys(path).cloned().collect();
        paths.map(|path| ValueUse { path: path.to_string(), keys: keys(path), at: None }).collect()
    }
}

/// For each column, the lines that decide the field at `path`. `holders` has the object of each column that has it.
///
/// A line reads many values, and those that decide are the ones that differ between the environments. A column that
/// lacks the field has no line, so it takes them from the others.
pub(super) fn places(
    columns: &mut [Column],
    differences: &Differences,
    holders: &[Option<&Object>],
    path: &Path,
) -> Vec<Vec<At>> {
    let lines_of = |(column, holder): (&mut Column, &Option<&Object>)| {
        holder.and_then(Object::document).map(|it| column.finder.lines(it, &path.0)).unwrap_or_default()
    };
    let lines: Vec<Vec<LineExplanation>> = columns.iter_mut().zip(holders).map(lines_of).collect();
    let switches: Vec<_> = columns
        .iter()
        .zip(holders)
        .flat_map(|(column, it)| it.map(|it| column.switches(&it.template)))
        .flatten()
        .collect();
    let differs = |value: &&ValueUse| differences.has(&value.keys, columns);
    let all = || lines.iter().flatten();
    let written = all().flat_map(|line| &line.values);
    let tested = all().flat_map(|line| &line.conditions).flat_map(|condition| &condition.values);
    let mut seen = FxHashSet::default();
    let deciding: Vec<_> =
        written.chain(tested).chain(&switches).filter(|it| seen.insert(&it.keys)).filter(differs).collect();
    let cell = |(column, lines): (&Column, &Vec<LineExplanation>)| {
        let own = || lines.iter().flat_map(|line| &line.values);
        // The line's own use of a value is the more exact, since it may be within a list.
        let used = deciding.iter().filter_map(|value| own().find(|it| it.keys == value.keys)?.at.clone());
        let others = deciding.iter().filter(|value| own().all(|it| it.keys != value.keys));
        let mut values: Vec<_> = used.chain(others.filter_map(|value| column.place_of(&value.keys))).collect();
        if deciding.is_empty() {
            values.extend(own().filter_map(|value| value.at.clone()).filter(|at| at.source != SourceKind::Chart));
        }
        if lines.is_empty() {
            values.sort_by_key(|at| at.source == SourceKind::Chart);
        }
        values.dedup();
        values.truncate(MAX_VALUES);
        let template = match lines.first() {
            Some(line) => line.chain.last(),
            None => all()
                .flat_map(|line| &line.conditions)
                .find(|it| it.values.iter().any(|it| differs(&it)))
                .map(|it| &it.at),
        };
        values.extend(template.cloned());
        values
    };
    columns.iter().zip(&lines).map(cell).collect()
}

/// What to show for each of the `versions` of a field, which are `shown` as they are masked.
pub(super) fn texts(names: &[&str], versions: &[Option<Value>], shown: &[Option<Value>]) -> Vec<String> {
    let whole = |value: &Value| match value {
        Value::String(text) if text.trim_end().contains('\n') => text.clone(),
        Value::String(text) if text.len() >= MIN_CHECKSUM_DIGITS && text.bytes().all(|it| it.is_ascii_hexdigit()) => {
            words::cut(text, SHOWN_CHECKSUM_DIGITS)
        }
        Value::Array(_) | Value::Object(_) => {
            String::from_utf8_lossy(&yaml::to_yaml(&unstructured(value)).unwrap_or_default()).into_owned()
        }
        scalar => words::one_line(scalar),
    };
    let wholes: Vec<_> = shown.iter().map(|value| value.as_ref().map(whole)).collect();
    let lines: Vec<FxHashSet<_>> = wholes.iter().flatten().map(|text| text.lines().collect()).collect();
    let is_common = |line: &&str| lines.iter().all(|own| own.contains(line));
    let are_texts = shown.iter().flatten().all(Value::is_string) && lines.iter().all(|own| own.len() > 1);
    let is_cut = are_texts && lines.iter().flatten().any(|line| !is_common(line));
    let text = |(position, whole): (usize, &Option<String>)| {
        let Some(whole) = whole else { return "not set".into() };
        let text = whole.lines().filter(|line| !is_cut || !is_common(line)).collect::<Vec<_>>().join("\n");
        // Masked values all look alike, so those that are the same say so.
        let twin = versions[..position].iter().position(|other| *other == versions[position]);
        match twin.filter(|_| shown[position] != versions[position]) {
            Some(twin) => format!("as in {}", names[twin]),
            None if text.is_empty() => "only the common lines".into(),
            None => text,
        }
    };
    wholes.iter().enumerate().map(text).collect()
}
