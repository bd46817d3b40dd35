//! Where a string stands within values or an object, and what that says about it.

use serde_json::{Map, Value};

use crate::forms::Why;
use crate::names::{could_be_a_password, flag_name, holds_secrets, is_named_secret};

/// The way to a value.
#[derive(Clone, Debug, Default)]
pub struct Place<'a> {
    /// The keys that lead to it. Lists add none.
    pub keys: Vec<&'a str>,
    /// The name that a neighbour gives it: that of its variable, or of the flag before it.
    pub variable: Option<&'a str>,
    /// The kind of the Kubernetes object that it is in, and how many of the keys lead to that object.
    pub object: Option<(&'a str, usize)>,
}

impl<'a> Place<'a> {
    /// The value at `keys`.
    pub fn at(keys: impl IntoIterator<Item = &'a str>) -> Self {
        Self { keys: keys.into_iter().collect(), ..Self::default() }
    }

    /// What it is called.
    pub fn name(&self) -> &'a str {
        self.variable.or(self.keys.last().copied()).unwrap_or_default()
    }

    /// Whether it is in the data of a Secret.
    pub(crate) fn is_secret_data(&self) -> bool {
        matches!(self.object, Some(("Secret", depth)) if matches!(self.keys.get(depth), Some(&("data" | "stringData"))))
    }

    /// Whether it is in a CRD, whose keys and examples only describe secrets.
    pub(crate) fn is_in_schema(&self) -> bool {
        matches!(self.object, Some(("CustomResourceDefinition", _)))
    }

    /// Why its names make a secret of `text`, if they do.
    pub fn sign(&self, text: &str) -> Option<Why> {
        let [key, parent] = [0, 1].map(|back| self.keys.iter().nth_back(back).copied().unwrap_or_default());
        if self.is_in_schema() {
            return None;
        }
        if self.object.is_some() && key.contains("checksum") && key.contains("secret") {
            return Some(Why::Checksum);
        }
        let is_among_secrets = || {
            let is_mixed =
                text.chars().all(char::is_alphanumeric) && text.contains(char::is_numeric) && text.len() >= 6;
            let is_name = key.to_lowercase().ends_with("name") || text.contains('/');
            (holds_secrets(key) || holds_secrets(parent)) && !is_name && (could_be_a_password(text) || is_mixed)
        };
        let is_pointer = || self.keys.iter().any(|key| key.starts_with("existing") || key.ends_with("Ref"));
        let is_named = is_named_secret(self.name(), text) || self.object.is_none() && is_among_secrets();
        (is_named && !is_pointer()).then_some(Why::Named)
    }

    /// Runs `visit` at the place of `key` within `map`.
    pub(crate) fn in_map<T>(
        &mut self,
        map: &'a Map<String, Value>,
        key: &'a str,
        visit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = (self.variable, self.object);
        let kind = map.get("kind").and_then(Value::as_str).filter(|_| map.contains_key("metadata"));
        match kind {
            Some(kind) if !self.is_secret_data() && !self.is_in_schema() => self.object = Some((kind, self.keys.len())),
            _ => {}
        }
        self.variable = (key == "value").then(|| map.get("name")?.as_str()).flatten();
        self.keys.push(key);
        let result = visit(self);
        self.keys.pop();
        (self.variable, self.object) = outer;
        result
    }

    /// Runs `visit` at the place of the item at `index`.
    pub(crate) fn in_list<T>(&mut self, items: &'a [Value], index: usize, visit: impl FnOnce(&mut Self) -> T) -> T {
        let before = index.checked_sub(1).and_then(|before| items[before].as_str());
        let flag = before.and_then(|before| flag_name(before, items[index].as_str().unwrap_or_default()));
        let outer = std::mem::replace(&mut self.variable, flag);
        let result = visit(self);
        self.variable = outer;
        result
    }
}

/// The text of a string or a number. An empty string has none.
pub(crate) fn text_of(leaf: &Value) -> Option<std::borrow::Cow<'_, str>> {
    match leaf {
        Value::String(text) if !text.is_empty() => Some(text.into()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// Visits the text of each string and number within `value`, which is at `place`.
pub fn each_leaf<'a>(value: &'a Value, place: &mut Place<'a>, visit: &mut dyn FnMut(&Place<'a>, &str)) {
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, inner)| place.in_map(map, key, |place| each_leaf(inner, place, visit)));
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                place.in_list(items, index, |place| each_leaf(item, place, visit));
            }
        }
        leaf => text_of(leaf).into_iter().for_each(|text| visit(place, &text)),
    }
}
