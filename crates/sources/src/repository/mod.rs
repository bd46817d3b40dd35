//! Reviews every release of a repository, between two of its trees.
//!
//! Each tool's reader turns a `scan` of one side into releases. `pairing` matches those of both sides, and `reviewing`
//! takes each pair to the driver. The caller gives the trees, and an [`Outside`] for charts and kustomize.

mod app_of_apps;
mod argocd;
mod charts;
mod declared;
mod editing;
mod fixing;
mod flux;
mod folder;
mod go_template;
mod helmfile;
mod kustomize;
mod listing;
mod node;
mod options;
mod outside;
mod pairing;
mod parallel;
mod plain;
mod recording;
mod release;
mod releases;
mod reviewing;
mod scan;
mod side;
mod skaffold;
mod tree;
mod values;

pub use fixing::Fixes;
pub use options::Options;
pub use outside::{BuildFiles, Outside, RemoteChart, Revision};
pub use parallel::Memo;
pub use releases::Releases;
pub use tree::{ReadFile, Tree};
