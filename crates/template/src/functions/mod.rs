//! Go's, Sprig's and Helm's functions, a file to a topic.

mod adapter;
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
pub(crate) use certificates::Keys;
pub(crate) use dicts::key_of;
pub use library::{Function, Library};
pub(crate) use role::Role;

fn register(library: &mut Library) {
    arithmetic::register(library);
    case::register(library);
    certificates::register(library);
    convert::register(library);
    crate::capabilities::register(library);
    dates::register(library);
    decimal::register(library);
    dicts::register(library);
    encoding::register(library);
    files::register(library);
    formats::register(library);
    helm::register(library);
    layout::register(library);
    lists::register(library);
    logic::register(library);
    passwords::register(library);
    paths::register(library);
    printing::register(library);
    random::register(library);
    reflection::register(library);
    regex::register(library);
    semver::register(library);
    splitting::register(library);
    strings::register(library);
    time_methods::register(library);
    url::register(library);
}
pub use url::is_absolute_url;
