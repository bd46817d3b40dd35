//! Looks inside a render: the values that an expression took, the code that never ran, and who called a template.
//!
//! A render can be repeated exactly, so nothing is recorded ahead. Each question repeats the render with a watcher that
//! keeps only what the question needs.

mod coverage;
mod evaluation;
mod excerpt;
mod names;
mod outline;
mod parts;
mod reads;
mod replay;
mod samples;

pub use coverage::{Cause, Coverage, Unreached};
pub use evaluation::Expression;
pub use excerpt::Excerpt;
pub use names::{Calls, Mention, MentionKind};
pub use outline::Outline;
pub use parts::Part;
pub use reads::ValueRead;
pub use replay::{Replay, TemplateLine};
pub use samples::{Sample, Samples, Sampling};
