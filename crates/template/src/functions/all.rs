//! Puts every function in the one library.

use std::sync::LazyLock;

use super::library::Library;
use super::{
    arithmetic, case, certificates, convert, dates, decimal, dicts, encoding, files, formats, helm, layout, lists,
    logic, passwords, paths, printing, random, reflection, regex, semver, splitting, strings, time_methods, url,
};

impl Library {
    /// The one library.
    pub fn get() -> &'static Self {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::of(register));
        &LIBRARY
    }
}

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
