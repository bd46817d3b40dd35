//! The data that commands print as JSON and that the page draws. Programs depend on these names: add, never rename.

mod finding;
mod line;
mod place;
mod value;

pub use finding::{Excerpt, Finding, FindingKind, Severity};
pub use line::{Condition, Effect, LineExplanation, ValueUse};
pub use place::{At, SourceKind};
pub use value::{Layer, LayerKind, ValueRow};

/// What stands for secret data.
pub const MASK: &str = "(hidden)";
