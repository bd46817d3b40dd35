//! What is asked for: one field of one object, with a value.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chartroom_chart::{Output, split_documents};
use chartroom_explain::NewValue;
use chartroom_kube_model::json::{group, text};
use chartroom_kube_model::{Catalog, Merge, Path, Refusal, Step};
use chartroom_value::{HelmVersion, Origin, yaml};
use serde_json::{Value, json};

use super::field::{put, scalar_text, value_of};

/// A field of an object, and the value that it is to have.
#[derive(Clone)]
pub struct Goal {
    /// The object's kind.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// If it is rendered already: its template, and its position among the objects of its kind there.
    pub home: Option<(String, usize)>,
    /// The field.
    pub field: Path,
    /// The value.
    pub value: Value,
    /// The other way to read what was typed, as with `80` and `"80"`. It will do where the chart offers nothing else.
    pub(super) fallback: Option<Value>,
}

/// How well a field has the wanted value, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It has just that.
    Exact,
    /// It has the same text as another type, or encoded as a Secret's data is.
    Converted,
}

/// The object of a goal in one render.
pub struct Object {
    /// The template that wrote it.
    pub template: String,
    /// Its position among the objects of its kind there.
    pub position: usize,
    /// Where it starts in the template's output.
    pub offset: usize,
    /// Its text.
    pub text: Vec<u8>,
    /// Its fields.
    pub json: Value,
}

pub fn parse_object(text: &[u8]) -> Result<Value, String> {
    let parsed = yaml::parse_loose(&[text, b"\n"].concat(), Origin::NONE);
    parsed.map(|value| json!(value)).map_err(|error| lines_around(text, error.line))
}

/// The lines that may hold the cause of a YAML error.
fn lines_around(text: &[u8], line: u32) -> String {
    String::from_utf8_lossy(text).split_inclusive('\n').skip((line as usize).saturating_sub(3)).take(4).collect()
}

pub fn decoded(text: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok()
}

impl Goal {
    /// `typed` is YAML, or else a text as it stands.
    pub fn new(kind: &str, name: &str, field: Path, typed: &str) -> Self {
        let read = match NewValue::guess(typed) {
            NewValue::Yaml(yaml) if !yaml.is_empty() => parse_object(yaml.as_bytes()).ok(),
            _ => None,
        };
        let value = read.unwrap_or_else(|| typed.into());
        let fallback = (!value.is_string() && !value.is_null()).then(|| typed.into());
        Self { kind: kind.into(), name: name.into(), home: None, field, value, fallback }
    }

    /// Takes what was typed as a text if that is what belongs in the field of `object`, as `1.10` does in a label.
    pub(super) fn settle_type(&mut self, object: &Value, catalog: &Catalog) {
        let Some(text_form) = self.fallback.clone() else { return };
        let current = value_of(object, &self.field.0);
        let is_refused = |value: &Value| {
            let mut changed = object.clone();
            put(&mut changed, &self.field.0, value.clone());
            let refusals = catalog.validate(&changed, Merge::ServerSide).refusals;
            refusals.iter().any(|refusal| self.is_about(refusal) && refusal.why.starts_with("It must be a string"))
        };
        let is_built_in = catalog.is_namespaced(group(text(&object["apiVersion"])), &self.kind).is_some();
        let takes_text = match current {
            Value::String(_) if !is_built_in => true,
            Value::String(_) | Value::Null => is_refused(&self.value),
            _ => false,
        };
        if takes_text {
            let typed = std::mem::replace(&mut self.value, text_form);
            self.fallback = Some(typed).filter(|typed| scalar_text(typed).is_some_and(|text| self.value == text));
        }
    }

    /// Whether a cluster objects to the field itself, or to something on the way to it that it does not know.
    pub(super) fn is_about(&self, refusal: &Refusal) -> bool {
        refusal.path.fields().eq(self.field.fields())
    }

    /// The key, if the field is one of a Secret's data.
    pub(super) fn secret_key(&self) -> Option<&str> {
        match &self.field.0[..] {
            [Step::Field(data), Step::Field(key)] if self.kind == "Secret" && is_secret_data(data) => Some(key),
            _ => None,
        }
    }

    /// Whether `object` is the one that is meant, and has the value.
    pub fn fit(&self, object: &Value) -> Option<Fit> {
        let name = scalar_text(&object["metadata"]["name"]).unwrap_or_default();
        if name != self.name && self.field != Path::dotted("metadata.name") {
            return None;
        }
        let found = value_of(object, &self.field.0);
        let is = |wanted: &Value| found == wanted;
        if is(&self.value) {
            return Some(Fit::Exact);
        }
        let secret = self.secret_key().and_then(|key| {
            scalar_text(&object["stringData"][key]).or_else(|| object["data"][key].as_str().and_then(decoded))
        });
        let is_secret = secret.is_some() && secret == scalar_text(&self.value);
        (is_secret || self.fallback.as_ref().is_some_and(is)).then_some(Fit::Converted)
    }

    /// The object among `outputs`. If none has its name, it is the one at its position, since a value may rename it.
    /// Fails with the lines around an error in the YAML.
    pub fn object_in(&self, outputs: &[Output], helm: HelmVersion) -> Result<Option<Object>, String> {
        let is_home = |output: &&Output| self.home.as_ref().is_none_or(|(template, _)| *template == output.template);
        for output in outputs.iter().filter(is_home).filter(|output| !output.is_notes()) {
            let mut of_kind = Vec::new();
            for range in split_documents(&output.text, helm) {
                let text = &output.text[range.clone()];
                let head = yaml::head(text).map_err(|error| lines_around(text, error.line))?;
                of_kind.extend((head.kind == self.kind).then_some((range, head.name == self.name)));
            }
            let is_named = |position: &usize| of_kind.get(*position).is_some_and(|(_, is_named)| *is_named);
            let usual = self.home.as_ref().map(|(_, position)| *position);
            let position = usual.filter(is_named).or((0..of_kind.len()).find(is_named)).or(usual);
            if let Some((position, (range, _))) = position.and_then(|it| Some((it, of_kind.get(it)?))) {
                let text = output.text[range.clone()].to_vec();
                let json = parse_object(&text)?;
                return Ok(Some(Object {
                    template: output.template.clone(),
                    position,
                    offset: range.start,
                    text,
                    json,
                }));
            }
        }
        Ok(None)
    }
}

pub fn is_secret_data(field: &str) -> bool {
    matches!(field, "data" | "stringData")
}
