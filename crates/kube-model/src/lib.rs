//! Kubernetes without a cluster: which APIs it serves, what it refuses, and what `helm upgrade` does to an object.
//!
//! [`Catalog::validate`] checks one manifest. [`Upgrade::predict`] works out what Helm sends (`client_side`) or how
//! the API server merges it (`server_side`), then what the server stores (`server`) or refuses (`validate`), and last
//! what that means for each field (`explain`).

mod catalog;
mod client_side;
mod compare;
mod explain;
pub mod json;
mod object;
mod path;
mod predict;
mod prediction;
mod quantity;
mod schema;
mod selector;
mod server;
mod server_side;
mod tables;
mod upgrade;
mod validate;
mod write;

pub use catalog::Catalog;
pub use client_side::{Patch, PatchType};
pub use compare::Difference;
pub use object::{Error, without_bookkeeping};
pub use path::{Key, Path, Step};
pub use predict::lookup_refusal;
pub use prediction::{Assumption, AssumptionKind, Change, Prediction, Refusal, RefusalKind};
pub use selector::{has_labels, selects};
pub use upgrade::{Flags, Live, Merge, Operation, Upgrade};
pub use validate::Validation;
