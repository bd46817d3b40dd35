//! Reads the Helm releases of a `skaffold.yaml`, as `skaffold deploy` would pass them to Helm.
//!
//! Every schema is read by one set of rules, since no key has changed its meaning.

mod config;
mod env_file;
mod field;
mod files;
mod images;
mod invocation;
mod node;
mod patch;
mod profile;
mod release;
mod template;

pub use config::{Project, read};
pub use env_file::env_file;
pub use files::{FileTree, Found};
pub use images::Images;
pub use invocation::Invocation;
pub use release::{HelmFlags, Release};
