//! Go's, Sprig's and Helm's functions, a file to a topic.

mod adapter;
mod library;
mod regex;
mod semver;

pub(crate) use adapter::{Duration, Int64, Named, Param, Rest};
pub use library::{Function, Library};

fn register(library: &mut Library) {
    regex::register(library);
    semver::register(library);
}
