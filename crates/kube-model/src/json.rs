//! Small helpers for reading and editing the JSON of an object.

use serde_json::Value;

/// A JSON object.
pub type Map = serde_json::Map<String, Value>;

/// The string, or an empty one.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The keys and their values, or none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The value at `spec.selector` or the like, or null.
pub fn at<'a>(value: &'a Value, fields: &str) -> &'a Value {
    fields.split('.').fold(value, |value, field| &value[field])
}

/// The value as a map, which replaces it if it is anything else.
pub fn make_map(value: &mut Value) -> &mut Map {
    match value {
        Value::Object(map) => map,
        _ => {
            *value = Value::Object(Map::new());
            make_map(value)
        }
    }
}

/// The map under `name`, which is added if need be.
pub fn child_map<'a>(map: &'a mut Map, name: &str) -> &'a mut Map {
    make_map(map.entry(name).or_insert(Value::Null))
}

/// Whether Go would call it a zero value.
pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.is_empty(),
    }
}

/// Splits `apps/v1` into group and version. The group of `v1` is empty.
pub fn group_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// The group of `apps/v1`.
pub fn group(api_version: &str) -> &str {
    group_version(api_version).0
}
