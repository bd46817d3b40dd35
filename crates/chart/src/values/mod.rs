//! Values from their sources to what templates see.

mod coalesce;
mod history;
mod path;
mod set;
mod sources;
mod user;

pub(crate) use coalesce::{Coalescer, Layer, Nulls};
pub use coalesce::{coalesce, coalesce_stored, coalesce_tables};
pub use history::{Change, Event, History, Reading, Switch};
pub(crate) use path::table_at;
pub use path::{Step, ValuePath};
pub use set::is_json_object;
pub(crate) use sources::line_and_column;
pub use sources::{Location, Source, SourceKind, Sources};
pub(crate) use user::parse_file;
pub use user::{UserValues, ValuesFile};
