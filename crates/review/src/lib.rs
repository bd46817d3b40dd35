//! Works out what `helm upgrade` will do, and why, with no I/O.
//!
//! [`plan`] takes a [`Request`]: the [`Installed`] side, the new chart and values, and what is known of the cluster.
//! It resolves both `sides`, compares their `values`, and `predict`s what becomes of each object. `findings` are drawn
//! from those results, and `present` turns it all into a review with its secrets masked.

mod apis;
mod blocks;
mod change;
mod cluster;
mod crds;
mod departures;
mod deployer;
mod diff;
mod environments;
mod findings;
mod flags;
mod fold;
mod hooks;
pub mod input;
mod inspection;
mod object;
mod overview;
mod plan;
mod predict;
mod present;
mod randomness;
mod record;
pub mod report;
mod request;
mod sides;
mod strategy;
mod superseded;
mod timeline;
mod values;

pub use deployer::{CrdPolicy, Deployer, PostRenderer, Pruning};
pub use diff::diff_of_files;
pub use environments::{RenderedEnvironment, compare_environments};
pub use inspection::Inspection;
pub use plan::{Plan, plan};
pub use record::Record;
pub use request::{Failure, Installed, Request, Settings};
pub use strategy::{Carried, StoredValues, carry};
pub use superseded::{nulls_written_back, write_nulls};
pub use timeline::Timeline;
