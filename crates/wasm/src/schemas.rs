//! What the `values.schema.json` of a chart and of its subcharts say of each value.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ptr;

use chartroom_chart::{Chart, File, Resolved};
use chartroom_protocol::{SchemaDoc, Source};
use serde_json::Value;

/// The schemas of the charts that take part in a render, each before those of its subcharts.
#[derive(Default)]
pub struct Schemas(Vec<Schema>);

struct Schema {
    /// Of its chart.
    folder: String,
    /// The keys that lead to that chart's values.
    keys: Vec<String>,
    file: Option<File>,
    parsed: OnceCell<Value>,
}

impl Schemas {
    pub fn new(chart: &Chart, resolved: &Resolved) -> Self {
        let mut schemas = Self::default();
        schemas.add(chart, resolved, Vec::new());
        schemas
    }

    fn add(&mut self, chart: &Chart, resolved: &Resolved, keys: Vec<String>) {
        let path = format!("{}values.schema.json", resolved.folder());
        let file = chart.files().iter().find(|file| file.path == path).cloned();
        self.0.push(Schema { folder: resolved.folder().into(), keys: keys.clone(), file, parsed: OnceCell::new() });
        for subchart in &resolved.subcharts {
            self.add(chart, subchart, keys.iter().chain([&subchart.name]).cloned().collect());
        }
    }

    /// The parts of all schemas that are about the value at `keys`.
    fn parts(&self, keys: &[String]) -> Vec<&Value> {
        self.0.iter().flat_map(|schema| schema.parts(keys)).collect()
    }

    pub fn description(&self, keys: &[String]) -> Option<&str> {
        description(&self.parts(keys))
    }

    /// The value that the file `from` knows by `path`.
    pub fn describe(&self, from: &Source, path: &[String]) -> SchemaDoc {
        let file = if let Source::Chart(file) = from { file.as_str() } else { "" };
        let own = self.0.iter().rfind(|schema| file.starts_with(&schema.folder));
        let parts = self.parts(&[own.map_or(&[][..], |schema| &schema.keys), path].concat());
        let all = |keyword: &'static str| parts.iter().filter_map(move |part| part.get(keyword));
        let each = |keyword| all(keyword).flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        let types = distinct(each("type").filter_map(Value::as_str).map(String::from));
        let mut options = distinct(each("enum").chain(all("const")).map(as_yaml));
        if options.is_empty() && types.iter().any(|name| name == "boolean") {
            options = vec!["true".into(), "false".into()];
        }
        SchemaDoc {
            types,
            options,
            description: description(&parts).map(String::from),
            keys: distinct(all("properties").filter_map(Value::as_object).flat_map(|it| it.keys().cloned())),
        }
    }
}

impl Schema {
    fn parts(&self, keys: &[String]) -> Vec<&Value> {
        let Some((file, keys)) = self.file.as_ref().zip(keys.strip_prefix(&*self.keys)) else { return Vec::new() };
        let text = file.data.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file.data);
        // Rendering says what is wrong with a schema that cannot be read.
        let root = self.parsed.get_or_init(|| serde_json::from_slice(text).unwrap_or_default());
        keys.iter().fold(with_branches(root, vec![root]), |parts, key| {
            let inner =
                parts.into_iter().filter_map(|part| part["properties"].get(key).or(part.get("additionalProperties")));
            with_branches(root, inner.collect())
        })
    }
}

/// `parts`, and then all that they refer to or combine, each once.
fn with_branches<'a>(root: &'a Value, mut parts: Vec<&'a Value>) -> Vec<&'a Value> {
    let mut seen = BTreeSet::new();
    parts.retain(|part| seen.insert(ptr::from_ref(*part)));
    let mut done = 0;
    while let Some(&part) = parts.get(done) {
        let referred = part["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
        let branches = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|keyword| part[keyword].as_array()).flatten();
        parts.extend(referred.into_iter().chain(branches).filter(|part| seen.insert(ptr::from_ref(*part))));
        done += 1;
    }
    parts
}

fn description<'a>(parts: &[&'a Value]) -> Option<&'a str> {
    parts.iter().filter_map(|part| part["description"].as_str()).map(str::trim).find(|text| !text.is_empty())
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect()
}

/// A value as one would type it. Helm's own way of writing tells which texts need quotes.
fn as_yaml(value: &Value) -> String {
    let written = chartroom_value::yaml::to_yaml(&value.into()).ok().and_then(|text| String::from_utf8(text).ok());
    let written = written.filter(|text| value.is_string() && text.lines().count() == 1);
    written.map_or_else(|| value.to_string(), |text| text.trim_end().into())
}
