//! What templates cannot see of the readers and writers: places, origins, limits and trees. Expected values and Go's
//! error texts are Helm's. The template crate's snippets cover the rest.

mod head;
mod json;
mod outline;
mod skim;
mod stream;
mod values;

use chartroom_value::json::{Style, to_json};
use chartroom_value::{SyntaxError, Value};

fn compact(value: impl Into<Value>) -> String {
    String::from_utf8(to_json(&value.into(), Style::Raw).unwrap()).unwrap()
}

fn place(error: &SyntaxError) -> (u32, u32) {
    (error.line, error.column)
}
