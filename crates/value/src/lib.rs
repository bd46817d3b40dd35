//! Values as Go sees them, and YAML, JSON and TOML as Helm reads and writes them.
//!
//! Functions that walk a value recurse freely. Their callers bound the depth: readers refuse input nested deeper
//! than [`MAX_DEPTH`], and the template engine weighs a value before it hands it to a function.

pub mod go;
pub mod json;
mod list;
mod map;
mod object;
mod release;
mod string;
mod syntax_error;
pub mod toml;
mod value;
mod version;
pub mod yaml;

pub use list::{List, ListType};
pub use map::{Entry, Flow, Map, MapType, Origin};
pub use object::{Field, Object, Record};
pub use string::Str;
pub use syntax_error::{ReadLimit, SyntaxError};
pub use value::{IntType, Value};
pub use version::HelmVersion;

/// How deeply lists and maps may nest. A browser's call stack sets the ceiling.
pub const MAX_DEPTH: usize = 256;
