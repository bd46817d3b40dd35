//! Works out what `helm upgrade` will do, and why, with no I/O.
//!
//! [`plan`] takes a [`Request`]: the [`Installed`] side, the new chart and values, and what is known of the cluster.
//! It carries the values over (`strategy`), renders (`renderer`), renders again with other randomness to find what is
//! `unstable`, predicts each object's `fate`, draws `findings` from all that, and tells it through a `mask`.

mod cluster;
mod crds;
mod describe;
mod fate;
mod findings;
mod fold;
mod hunks;
pub mod input;
mod inspection;
mod installed;
mod lines;
mod mask;
mod object;
mod plan;
mod record;
pub mod report;
mod request;
mod strategy;
mod superseded;
mod timeline;
mod unstable;
mod values;
mod words;

pub use inspection::Inspection;
pub use plan::{Plan, plan};
pub use record::Record;
pub use request::{Failure, Installed, Request, Settings};
pub use strategy::{Carried, StoredValues, carry};
pub use superseded::{nulls_written_back, write_nulls};
pub use timeline::Timeline;
