//! Gathers what is secret, from both sides and from the cluster.

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_chart::{Chart, Manifest, Render, Step, ValuePath};
use chartroom_explain::{Explainer, leaves, looks_secret};
use chartroom_model::Finding;
use chartroom_value::{Map, Value as GoValue};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::Mask;
use crate::Failure;
use crate::object::{Object, entries, items, text};

/// A shorter text is in a Secret's data by chance as often as not.
const MIN_CONTAINED_BYTES: usize = 4;

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    /// Whether the user asked to see them.
    pub shown: bool,
    /// The values that flow into Secret data.
    pub paths: FxHashSet<ValuePath>,
    /// The text of those values.
    pub texts: FxHashSet<String>,
    /// Each Secret's data, decoded.
    pub data: FxHashSet<Vec<u8>>,
    /// The names and namespaces of objects, which are shown whatever else they are part of.
    pub names: FxHashSet<String>,
}

impl Secrets {
    pub fn add_objects<'a>(&mut self, objects: impl IntoIterator<Item = &'a Object>) -> Result<(), Failure> {
        for object in objects {
            self.names.insert(object.head.name.clone());
            if object.head.kind == "Secret" {
                self.add_data(object.json()?);
            }
        }
        Ok(())
    }

    /// Takes in the data of `object`, if it is a Secret.
    pub fn add_data(&mut self, object: &Value) {
        if object["kind"] != "Secret" || object["type"] == chartroom_release::SECRET_TYPE {
            return;
        }
        for (_, encoded) in entries(&object["data"]) {
            let encoded = plain(encoded);
            self.data.insert(BASE64_STANDARD.decode(encoded.replace(['\r', '\n'], "")).unwrap_or(encoded.into()));
        }
        self.data.extend(entries(&object["stringData"]).map(|(_, value)| plain(value).into()));
    }

    /// Takes in the Secrets in an answer to `lookup`.
    pub fn add_looked_up(&mut self, answer: &Value) {
        items(&answer["items"]).iter().chain([answer]).for_each(|object| self.add_data(object));
    }

    /// Takes in the values that the trace follows into Secret data.
    pub fn add_traced(&mut self, explainer: &Explainer, computed: &Map) {
        let traced = explainer.secrets();
        if traced.paths.is_empty() {
            return;
        }
        for (path, entry) in leaves(computed) {
            if traced.paths.contains(&path) || traced.origins.contains(&entry.origin) {
                self.add_value(path, &entry.value);
            }
        }
    }

    /// With no trace of the stored manifest, a value is taken to flow into the data that has its text.
    pub fn add_by_text(&mut self, user: &Map, computed: &Map) {
        let data: Vec<_> = self.data.iter().map(|data| String::from_utf8_lossy(data)).collect();
        let whole: FxHashSet<_> = data.iter().map(|data| &**data).collect();
        let all = data.join("\n");
        let mut found = Vec::new();
        for (values, is_users) in [(user, true), (computed, false)] {
            for (path, entry) in leaves(values) {
                let mut is_in_data = false;
                each_text(&json!(entry.value), last_key(&path), &mut |key, text| {
                    // A password may be hashed on its way, and then only its name tells.
                    let is_password = !data.is_empty() && is_users && key.to_lowercase().ends_with("password");
                    is_in_data |= is_password
                        || whole.contains(&*text)
                        || whole.contains(&*decoded(&text))
                        || is_users && text.len() >= MIN_CONTAINED_BYTES && all.contains(&text);
                });
                if is_in_data {
                    found.push((path, entry.value));
                }
            }
        }
        found.into_iter().for_each(|(path, value)| self.add_value(path, &value));
    }

    /// A list is hidden whole, but it may hold entire manifests, whose every word is not a secret.
    fn add_value(&mut self, path: ValuePath, value: &GoValue) {
        let own_key = last_key(&path);
        each_text(&json!(value), own_key, &mut |key, text| {
            if key == own_key || looks_secret(key) {
                self.texts.insert(text);
            }
        });
        self.paths.insert(path);
    }

    /// The manifest of `render`, or its failure with what is secret masked.
    pub fn manifest_of<'r>(&self, chart: &Chart, render: &'r Render) -> Result<&'r Manifest, Failure> {
        render.manifest.as_ref().map_err(|error| {
            // The render may have stopped before it reached a Secret, so names must tell.
            let mut secrets = self.clone();
            for (path, entry) in leaves(&render.user_values) {
                each_text(&json!(entry.value), last_key(&path), &mut |key, text| {
                    secrets.texts.extend(looks_secret(key).then_some(text));
                });
            }
            let mask = Mask::new(secrets);
            let findings = Explainer::new(chart, render).showing_secrets(self.shown).errors();
            let findings: Vec<Finding> = findings.into_iter().map(|finding| mask.finding(finding)).collect();
            Failure { message: mask.text(&error.to_string()), findings, error: Some(Box::new(error.clone())) }
        })
    }
}

fn last_key(path: &ValuePath) -> &str {
    if let Some(Step::Key(key)) = path.0.last() { key } else { "" }
}

/// Visits each string and number within `value`, with the nearest key.
pub(crate) fn each_text(value: &Value, key: &str, visit: &mut dyn FnMut(&str, String)) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| each_text(value, key, visit)),
        Value::Array(items) => items.iter().for_each(|item| each_text(item, key, visit)),
        Value::Null | Value::Bool(_) => {}
        _ if value == "" => {}
        _ => visit(key, plain(value)),
    }
}

fn plain(value: &Value) -> String {
    if value.is_string() || value.is_null() { text(value).to_owned() } else { value.to_string() }
}

/// What `text` stands for if it is base64, or else itself.
pub(super) fn decoded(text: &str) -> String {
    BASE64_STANDARD.decode(text).map_or_else(|_| text.to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned())
}
