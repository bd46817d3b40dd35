//! Go's template language with the Sprig and Helm functions.

mod budget;
mod capabilities;
mod context;
mod cycles;
mod engine;
mod error;
mod failure;
mod functions;
mod host;
mod linked;
mod operand;
pub mod regex;
pub mod semver;
mod syntax;
mod time;
mod trace;
mod units;

pub use budget::{Budget, Limit, Limits};
pub use capabilities::{Capabilities, KubeVersion};
pub use context::{Context, Extras, Keys};
pub use engine::{Engine, Watcher, inspect};
pub use error::{Error, Frame, Position};
pub use failure::{Extra, Failure};
pub use functions::{Function, Library, is_absolute_url};
pub use host::{Host, ObjectQuery, SeededHost, Timestamp};
pub use syntax::{Syntax, Template};
pub use time::duration::parse as parse_duration;
pub use time::format_time;
pub use trace::{FlowSet, Gate, Kind, Line, Lines, Place, Reach, Spot, Step, Trace};
