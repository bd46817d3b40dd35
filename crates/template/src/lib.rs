//! Go's template language with the Sprig and Helm functions.

mod budget;
mod context;
mod failure;
mod functions;
mod host;
pub mod regex;
pub mod semver;
mod time;

pub use budget::{Budget, Limit, Limits};
pub use context::{Context, Extra, Extras};
pub use failure::Failure;
pub use functions::{Function, Library};
pub use host::{Host, ObjectQuery, SeededHost, Timestamp};
