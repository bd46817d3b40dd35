//! Which Kubernetes object something is about.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What makes two documents the same object. Printed as `Secret/db`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectRef {
    /// Empty for the core group.
    pub group: String,
    /// The kind.
    pub kind: String,
    /// `None` for a kind that is not namespaced.
    pub namespace: Option<String>,
    /// The name, or for want of one the `generateName`.
    pub name: String,
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}
