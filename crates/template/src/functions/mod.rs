//! Go's, Sprig's and Helm's functions, a file to a topic.

mod adapter;
mod arithmetic;
mod case;
mod convert;
mod dates;
mod decimal;
mod encoding;
mod formats;
mod layout;
mod library;
mod paths;
mod printing;
mod random;
mod regex;
mod semver;
mod splitting;
mod strings;
mod time_methods;
mod url;

pub(crate) use adapter::{Duration, Int64, Named, Param, Rest};
pub use library::{Function, Library};

fn register(library: &mut Library) {
    arithmetic::register(library);
    case::register(library);
    convert::register(library);
    decimal::register(library);
    encoding::register(library);
    formats::register(library);
    layout::register(library);
    paths::register(library);
    printing::register(library);
    random::register(library);
    time_methods::register(library);
    dates::register(library);
    regex::register(library);
    semver::register(library);
    splitting::register(library);
    strings::register(library);
    url::register(library);
}
