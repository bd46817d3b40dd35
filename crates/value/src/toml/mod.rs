//! TOML as Helm reads and writes it, through BurntSushi/toml.

mod read;
mod write;

pub use read::parse;
pub use write::to_toml;

/// The names of the zones that mark a time as one that TOML wrote with no offset.
const LOCAL_DATE_TIME: &str = "datetime-local";
const LOCAL_DATE: &str = "date-local";
const LOCAL_TIME: &str = "time-local";

/// A date, a time or both, for the caller to make a `time.Time` of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment {
    /// RFC 3339. A missing date is the first day of year 0, a missing time is midnight and a missing offset is `Z`.
    pub text: String,
    /// The name of its zone, if it had no offset.
    pub local_zone: Option<&'static str>,
}
