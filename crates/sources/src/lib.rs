//! Finds the Helm releases that a project's files declare.
//!
//! Nothing here touches a disk or a network: the caller gives a [`skaffold::FileTree`], or the trees of a [`repository`].
//! Errors and warnings are findings.

mod place;
pub mod repository;
pub mod skaffold;

pub use place::{Place, Result};
