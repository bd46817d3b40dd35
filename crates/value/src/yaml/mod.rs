//! YAML as Helm reads and writes it: go-yaml's syntax and YAML 1.1 types, passed through JSON by sigs.k8s.io/yaml.
//!
//! Reading goes from libyaml's `events`, corrected by `dialect`, to a tree of [`Node`]s in `compose`, to values in
//! `decode`. Ordinary text takes a shorter way, through `skim`.

mod compose;
mod decode;
mod dialect;
mod documents;
mod emit;
mod events;
mod head;
mod key_order;
mod node;
mod quoting;
mod resolve;
mod skim;
mod stream;
pub mod typed;

pub use documents::{parse_values, split_documents};
pub use emit::{to_yaml, to_yaml_pretty};
pub use head::{Head, head};
pub use node::{Node, NodeKind, Pair, Scalar, ScalarStyle};
pub use resolve::as_text;
pub use skim::is_unremarkable;
pub use stream::{Document, MAX_JSON_BYTES, Stream};

use self::decode::{Numbers, read};
use self::dialect::{CONVERTING, UNMARSHALING};
use crate::syntax_error::Fault;
use crate::{List, Map, Origin, SyntaxError, Value, json};

/// The first document. Numbers are floats, and each key's origin is `base` plus its byte offset.
pub fn parse(text: &[u8], base: Origin) -> Result<Value, SyntaxError> {
    read_as(text, base, Numbers::Floats, Ok)
}

/// [`parse`] for a document that must be a map, or empty.
pub fn parse_map(text: &[u8], base: Origin) -> Result<Map, SyntaxError> {
    read_as(text, base, Numbers::Floats, into_map)
}

/// [`parse`] for a document that must be a list, or empty.
pub fn parse_list(text: &[u8]) -> Result<List, SyntaxError> {
    read_as(text, Origin::NONE, Numbers::Floats, |value| match value {
        Value::Nil => Ok(List::from_iter([])),
        Value::List(list) => Ok(list),
        other => Err(json::wrong_type(&other, "a list", "value of type []interface {}")),
    })
}

/// [`parse`], except that integers stay `int64` or `uint64`, as [`as_text`] needs them.
pub fn parse_loose(text: &[u8], base: Origin) -> Result<Value, SyntaxError> {
    read_as(text, base, Numbers::AsWritten, Ok)
}

/// The syntax tree of every document.
pub fn outline(text: &[u8]) -> Result<Vec<Node>, SyntaxError> {
    if dialect::is_utf16(text) {
        return Err(Fault::new(0, "the text is UTF-16; save it as UTF-8").locate(text));
    }
    compose::all_documents(text).map_err(|fault| fault.wrap(CONVERTING).locate(text))
}

fn into_map(value: Value) -> Result<Map, Fault> {
    match value {
        Value::Nil => Ok(Map::new()),
        Value::Map(map) => Ok(map),
        other => Err(json::wrong_type(&other, "a map", "value of type map[string]interface {}")),
    }
}

fn read_as<T>(
    text: &[u8],
    base: Origin,
    numbers: Numbers,
    convert: fn(Value) -> Result<T, Fault>,
) -> Result<T, SyntaxError> {
    let text = dialect::to_utf8(text);
    unmarshal(&text, base, numbers, convert).map_err(|fault| fault.locate(&text))
}

fn unmarshal<T>(
    text: &[u8],
    base: Origin,
    numbers: Numbers,
    convert: fn(Value) -> Result<T, Fault>,
) -> Result<T, Fault> {
    if let Some(Ok(converted)) = skim::read(text, base, numbers).map(convert) {
        return Ok(converted);
    }
    let (value, offset) = read(text, base, numbers).map_err(|fault| fault.wrap(CONVERTING))?;
    convert(value).map_err(|fault| Fault { offset, ..fault.wrap(UNMARSHALING) })
}
