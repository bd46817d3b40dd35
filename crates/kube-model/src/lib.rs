//! Predicts what `helm upgrade` does to one Kubernetes object, without a cluster.
//!
//! [`Upgrade::predict`] works out what Helm sends (`client_side`) or how the API server merges it (`server_side`),
//! then what the server stores or refuses (`server`), and last what that means for each field (`explain`).
//! `kubernetes.json` describes the built-in kinds; `scripts/merge_metadata.py` writes it.

mod catalog;
mod client_side;
mod compare;
mod explain;
mod object;
mod path;
mod prediction;
mod quantity;
mod schema;
mod server;
mod server_side;
mod upgrade;
mod write;

pub use catalog::Catalog;
pub use client_side::{Patch, PatchType};
pub use compare::Difference;
pub use object::{Error, without_bookkeeping};
pub use path::{Key, Path, Step};
pub use prediction::{Action, Assumption, AssumptionKind, Change, ChangeKind, Prediction, Refusal, RefusalKind};
pub use upgrade::{Flags, Live, Merge, Operation, Upgrade};
