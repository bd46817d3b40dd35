//! The data that commands print as JSON and that the page draws. Programs depend on these names: add, never rename.

mod discussion;
mod finding;
mod hunk;
mod line;
mod object;
mod place;
mod review;
mod spec;
mod timeline;
mod value;

pub use discussion::{Anchor, Comment, Discussion, Tick};
pub use finding::{Excerpt, Finding, FindingKind, Fix, Severity, TextEdit};
pub use hunk::{DiffLine, Hunk, LineChange};
pub use line::{Condition, Effect, LineExplanation, ValueUse};
pub use object::ObjectRef;
pub use place::{At, Side, SourceKind};
pub use review::{
    Action, Assumption, ChartName, CrdChange, FieldChange, FieldFate, Fold, HookRun, ObjectReview, Review, Strategy,
    ValueChange,
};
pub use spec::RenderEnv;
pub use timeline::{ComparedValue, Comparison, Outcome, Provenance, Revision};
pub use value::{Layer, LayerKind, ValueRow};

/// What stands for secret data.
pub const MASK: &str = "(hidden)";
