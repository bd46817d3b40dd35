//! Finds the Helm releases that a project's files declare.
//!
//! Nothing here touches a disk or a network: the caller gives a [`FileTree`], or the trees of a [`repository`].
//! Errors and warnings are findings.

mod field;
mod files;
mod node;
mod place;
pub mod repository;
pub mod skaffold;

pub use files::{FileTree, Found};
pub use place::{Place, Result};
