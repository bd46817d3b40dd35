//! Reads Helm's own files into structs with serde_yaml, where nothing has to point at a line afterwards.
//!
//! As in Helm, a repeated key replaces the earlier one, `<<` merges maps, a null counts as left out, and a number
//! may stand for text.

use bstr::ByteSlice;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::{Stream, as_text, parse, parse_loose};
use crate::syntax_error::Fault;
use crate::{Origin, SyntaxError, Value};

/// The first document of `file`. One that is empty, or no map, gives the default.
pub fn read<T: DeserializeOwned + Default>(file: &[u8]) -> Result<T, SyntaxError> {
    let stream = Stream::new(file);
    let text = stream.text();
    // serde_yaml bounds neither the text that aliases copy nor the time that deep brackets take.
    if text.find_byteset("*[{").is_some() {
        parse_loose(text, Origin::NONE)?;
    }
    let Some(document) = serde_yaml::Deserializer::from_slice(text).next() else { return Ok(T::default()) };
    let mut json = Json::deserialize(document).map_err(|error| {
        let own = || Fault::new(error.location().map_or(0, |at| at.index()), error.to_string()).locate(text);
        // Where Helm refuses the text too, its words are the ones that users search for.
        parse_loose(text, Origin::NONE).err().unwrap_or_else(own)
    })?;
    if !json.is_object() {
        return Ok(T::default());
    }
    resolve(&mut json);
    T::deserialize(json).map_err(|error| Fault::new(0, error.to_string()).locate(text))
}

/// Applies each `<<`, and takes the nulls out.
fn resolve(json: &mut Json) {
    match json {
        Json::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(resolve);
        }
        Json::Object(entries) => {
            entries.values_mut().for_each(resolve);
            let sources = match entries.remove("<<") {
                Some(Json::Array(sources)) => sources,
                source => Vec::from_iter(source),
            };
            for source in sources {
                let Json::Object(source) = source else { continue };
                source.into_iter().for_each(|(key, value)| _ = entries.entry(key).or_insert(value));
            }
            entries.retain(|_, value| !value.is_null());
        }
        _ => {}
    }
}

/// For `deserialize_with`: text, or a number or a boolean as Helm spells it.
pub fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Json::deserialize(deserializer)? {
        Json::String(text) => Ok(text),
        Json::Null => Ok(String::new()),
        Json::Array(_) | Json::Object(_) => Err(D::Error::custom("expected text, and found a list or a map")),
        other => {
            let float = other.as_f64().filter(|_| other.is_f64()).and_then(|number| as_text(&Value::Float(number)));
            Ok(float.map_or_else(|| other.to_string(), |text| text.to_string()))
        }
    }
}

/// For `deserialize_with`: a boolean, which Helm also reads in `yes` and `on`.
pub fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(matches!(parse(text(deserializer)?.as_bytes(), Origin::NONE), Ok(Value::Bool(true))))
}
