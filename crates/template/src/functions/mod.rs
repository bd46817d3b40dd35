//! Go's, Sprig's and Helm's functions, a file to a topic.

mod adapter;
mod all;
mod arithmetic;
mod case;
mod certificates;
mod convert;
mod dates;
mod decimal;
mod dicts;
mod encoding;
mod files;
mod formats;
mod glob;
mod helm;
mod layout;
mod library;
mod lists;
mod logic;
mod passwords;
mod paths;
mod printing;
mod random;
mod reflection;
mod regex;
mod role;
mod semver;
mod splitting;
mod strings;
mod time_methods;
mod url;

pub(crate) use adapter::{Duration, Int64, Named, Param, Rest};
pub(crate) use dicts::key_of;
pub use library::{Function, Library};
pub(crate) use role::Role;
pub use url::is_absolute_url;
