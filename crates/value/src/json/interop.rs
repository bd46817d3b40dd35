//! Values through serde, for chartroom's own JSON and for libraries that take `serde_json::Value`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::write::visible_fields;
use crate::{IntType, Map, Value, go};

/// Whole floats are written as integers, as Go writes them.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Nil => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(bits, IntType::Uint64) => serializer.serialize_u64(*bits as u64),
            Self::Int(number, _) => serializer.serialize_i64(*number),
            Self::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
                serializer.serialize_i64(*number as i64)
            }
            Self::Float(number) => serializer.serialize_f64(*number),
            Self::Complex(..) => serializer.collect_str(&go::display(self)),
            Self::Str(text) => serializer.serialize_str(&text.lossy()),
            Self::Bytes(bytes) => serializer.serialize_str(&BASE64_STANDARD.encode(bytes)),
            Self::List(list) if list.is_nil() => serializer.serialize_unit(),
            Self::List(list) => serializer.collect_seq(list.items().iter()),
            Self::Map(map) => map.serialize(serializer),
            Self::Object(object) => match object.marshal() {
                Some(value) => value.serialize(serializer),
                None => serializer.collect_map(visible_fields(&**object)),
            },
        }
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_nil() {
            return serializer.serialize_unit();
        }
        serializer.collect_map(self.entries().iter().map(|(key, entry)| (key.lossy(), &entry.value)))
    }
}

/// Every number becomes a float, as in Go.
impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        match json {
            serde_json::Value::Null => Self::Nil,
            serde_json::Value::Bool(flag) => Self::Bool(*flag),
            serde_json::Value::Number(number) => number.as_f64().map_or(Self::Nil, Self::Float),
            serde_json::Value::String(text) => text.as_str().into(),
            serde_json::Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            serde_json::Value::Object(members) => {
                Self::Map(members.iter().map(|(key, value)| (key.as_str(), Self::from(value))).collect())
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::Value::deserialize(deserializer).map(|json| Self::from(&json))
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Nil => Ok(Self::new()),
            Value::Map(map) => Ok(map),
            _ => Err(serde::de::Error::custom("expected a map")),
        }
    }
}
