//! JSON as Go's `encoding/json` reads and writes it.

mod interop;
mod read;
mod write;

pub(crate) use read::to_valid_utf8;
pub use write::{Style, to_json};
pub(crate) use write::{check_finite, visible_fields};

use crate::syntax_error::Fault;
use crate::{List, ListType, Map, SyntaxError, Value};

/// Reads a whole text. Numbers are floats.
pub fn parse(text: &[u8]) -> Result<Value, SyntaxError> {
    read::whole(text).and_then(read::Reading::value).map_err(|fault| fault.locate(text))
}

/// Reads the value at the start of `text`, and says where it ends.
pub fn parse_prefix(text: &[u8]) -> Result<(Value, usize), SyntaxError> {
    read::prefix(text).map_err(|fault| fault.locate(text))
}

/// Reads into a Go map, which `null` makes nil. Go reads on past a number that is too large, so an error can come
/// with entries.
pub fn parse_map(text: &[u8]) -> (Map, Option<SyntaxError>) {
    let (map, fault) = match read::whole(text) {
        Ok(read::Reading { value: Value::Map(map), overflow }) => (map, overflow),
        Ok(read::Reading { value: Value::Nil, overflow: None }) => (Map::nil(), None),
        Ok(other) => (Map::new(), Some(wrong_type(&other.value, "a map", "value of type map[string]interface {}"))),
        Err(fault) => (Map::new(), Some(fault)),
    };
    (map, fault.map(|fault| fault.locate(text)))
}

/// Reads into a Go slice, which `null` makes nil.
pub fn parse_list(text: &[u8]) -> Result<List, SyntaxError> {
    let list = read::whole(text).and_then(|reading| match reading {
        read::Reading { value: Value::List(list), overflow } => overflow.map_or(Ok(list), Err),
        read::Reading { value: Value::Nil, overflow: None } => Ok(List::nil(ListType::Any)),
        other => Err(wrong_type(&other.value, "a list", "value of type []interface {}")),
    });
    list.map_err(|fault| fault.locate(text))
}

/// The error for `found` where `expected` belongs, which Go calls `target`.
pub(crate) fn wrong_type(found: &Value, expected: &str, target: &str) -> Fault {
    let (go_name, name) = match found {
        Value::Map(_) => ("object", "a map"),
        Value::List(_) => ("array", "a list"),
        Value::Str(_) => ("string", "a string"),
        Value::Bool(_) => ("bool", "a boolean"),
        _ => ("number", "a number"),
    };
    let go_text = format!("json: cannot unmarshal {go_name} into Go {target}");
    Fault { go_text, ..Fault::new(0, format!("expected {expected}, found {name}")) }
}
