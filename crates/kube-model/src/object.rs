//! An object's identity, and small helpers for reading and editing its JSON.

use serde_json::Value;

pub(crate) type Map = serde_json::Map<String, Value>;

/// Keeps every recursive walk within a browser's call stack.
const MAX_DEPTH: usize = 200;

/// Why a document cannot be treated as a Kubernetes object.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A part of the identity is missing or is not a string.
    #[error("the object has no {0}")]
    Missing(&'static str),
    /// The nesting is beyond the limit.
    #[error("the object is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    /// Both manifests were `None`.
    #[error("the object is in neither manifest")]
    NoManifest,
}

pub(crate) fn check_depth(object: &Value) -> Result<(), Error> {
    fn fits(value: &Value, room: usize) -> bool {
        match value {
            Value::Object(map) => room > 0 && map.values().all(|child| fits(child, room - 1)),
            Value::Array(list) => room > 0 && list.iter().all(|child| fits(child, room - 1)),
            _ => true,
        }
    }
    if fits(object, MAX_DEPTH) { Ok(()) } else { Err(Error::TooDeep) }
}

/// The string, or an empty one.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items, or none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The value at `spec.selector` or the like, or null.
pub(crate) fn at<'a>(value: &'a Value, fields: &str) -> &'a Value {
    fields.split('.').fold(value, |value, field| &value[field])
}

/// The value as a map, which replaces it if it is anything else.
pub(crate) fn make_map(value: &mut Value) -> &mut Map {
    match value {
        Value::Object(map) => map,
        _ => {
            *value = Value::Object(Map::new());
            make_map(value)
        }
    }
}

pub(crate) fn child_map<'a>(map: &'a mut Map, name: &str) -> &'a mut Map {
    make_map(map.entry(name).or_insert(Value::Null))
}

/// Whether Go would call it a zero value.
pub(crate) fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.is_empty(),
    }
}

/// Splits `apps/v1` into group and version.
pub(crate) fn group_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// A copy without the status and the metadata that only the server writes.
pub fn without_bookkeeping(object: &Value) -> Value {
    const BOOKKEEPING: [&str; 6] =
        ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];
    let copy = |value, dropped: &[&str]| -> Map {
        entries(value)
            .filter(|(name, _)| !dropped.contains(&name.as_str()))
            .map(|(k, v)| (k.clone(), v.clone()))
            .collect()
    };
    let mut stripped = copy(object, &["status", "metadata"]);
    stripped.insert("metadata".into(), copy(&object["metadata"], &BOOKKEEPING).into());
    stripped.into()
}
