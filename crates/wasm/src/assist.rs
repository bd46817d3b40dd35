//! What the editor offers in completions and on hover.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use chartroom_chart::{History, Resolved, coalesce};
use chartroom_protocol::{FunctionDoc, Source, ValueDoc, ValueKey};
use chartroom_template::Library;
use chartroom_value::{HelmVersion, Map, Value, json, yaml};

const PREVIEW_LINES: usize = 14;
const PREVIEW_WIDTH: usize = 100;
const BRIEF_WIDTH: usize = 32;

pub fn functions(helm: HelmVersion) -> Vec<FunctionDoc> {
    let named = Library::get().functions().iter().flat_map(|function| {
        function.names.iter().map(|name| FunctionDoc { name, usage: function.usage, summary: function.summary })
    });
    named.filter(|function| helm.has_function(function.name)).collect()
}

/// The values of a render, which may have failed later on: a template is broken while it is being typed.
pub struct KnownValues {
    pub chart: Resolved,
    pub values: Map,
}

impl KnownValues {
    pub fn describe(&self, from: &Source, path: &[String]) -> ValueDoc {
        let value = self.find(self.values.clone(), from, path);
        // While a key is half typed, its parent is a string or a null, and only the defaults have its siblings.
        let defaults = coalesce(&self.chart, &Map::new(), &mut History::default()).unwrap_or_default();
        let default = self.find(defaults, from, path);
        let maps = default.iter().chain(&value).filter_map(Value::as_map);
        let entries: BTreeMap<_, _> = maps.flat_map(Map::snapshot).collect();
        let keys = entries.iter().map(|(key, entry)| ValueKey { name: key.lossy().into(), brief: brief(&entry.value) });
        ValueDoc { preview: value.as_ref().and_then(preview), keys: keys.collect() }
    }

    /// What `.Values` has at `path`, as the file `from` sees it.
    fn find(&self, values: Map, from: &Source, path: &[String]) -> Option<Value> {
        let keys = scope(&self.chart, from)?;
        keys.iter().chain(path).try_fold(Value::Map(values), |value, key| value.as_map()?.get(key))
    }
}

/// The keys that lead to what the file `from` knows as `.Values`.
pub fn scope(mut chart: &Resolved, from: &Source) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    let Source::Chart(file) = from else { return Some(keys) };
    while let Some(subchart) = chart.subcharts.iter().find(|subchart| file.starts_with(subchart.folder())) {
        keys.push(subchart.name.clone());
        chart = subchart;
    }
    // Otherwise the file is in a subchart that is switched off.
    (!file[chart.folder().len()..].starts_with("charts/")).then_some(keys)
}

/// The type of a value, as a schema would name it.
pub fn type_name(value: &serde_json::Value) -> &'static str {
    use serde_json::Value::{Array, Bool, Null, Number, Object, String};
    match value {
        Null => "null",
        Bool(_) => "boolean",
        Number(_) => "number",
        String(_) => "string",
        Array(_) => "array",
        Object(_) => "object",
    }
}

pub fn shortened(text: &[u8], width: usize) -> String {
    text.chars().take(width).chain(text.chars().nth(width).map(|_| '…')).collect()
}

fn preview(value: &Value) -> Option<String> {
    let text = yaml::to_yaml(value).ok()?;
    let mut lines: Vec<_> = text.lines().take(PREVIEW_LINES).map(|line| shortened(line, PREVIEW_WIDTH)).collect();
    lines.extend(text.lines().nth(PREVIEW_LINES).map(|_| "…".into()));
    Some(lines.join("\n"))
}

fn brief(value: &Value) -> String {
    match value {
        Value::Map(map) if !map.is_empty() => "{…}".into(),
        Value::List(list) if !list.is_empty() => "[…]".into(),
        _ => shortened(&json::to_json(value, json::Style::Raw).unwrap_or_default(), BRIEF_WIDTH),
    }
}
