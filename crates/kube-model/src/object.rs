//! What is done to a whole object, whatever its kind.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::json::{Map, child_map, entries, text};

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

/// Moves a Secret's `stringData` into its `data`, as the server does.
pub(crate) fn fold_string_data(secret: &mut Map) {
    for (name, plain) in entries(&secret.remove("stringData").unwrap_or_default()) {
        let plain = if plain.is_string() || plain.is_null() { text(plain).to_owned() } else { plain.to_string() };
        child_map(secret, "data").insert(name.clone(), BASE64_STANDARD.encode(plain).into());
    }
}
