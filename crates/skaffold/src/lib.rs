//! Reads the Helm releases of a `skaffold.yaml`, as `skaffold deploy` would pass them to Helm.
//!
//! Every schema is read by one set of rules, since no key has changed its meaning. Each error names a file, a line
//! and a key.

mod config;
mod field;
mod images;
mod patch;
mod profile;
mod release;
mod template;
mod tree;

use std::collections::BTreeMap;

use chartroom_template::SeededHost;
pub use config::read;
pub use images::Images;
pub use release::{HelmFlags, Release};

/// All that a file's meaning depends on.
pub struct Surroundings {
    /// The profiles to turn on, or with a `-` before the name to turn off.
    pub profiles: Vec<String>,
    /// The environment's variables.
    pub environment: BTreeMap<String, String>,
    /// The Kubernetes context that the user named, or else the current one.
    pub kube_context: String,
    /// Whether the user named it, which overrules `deploy.kubeContext`.
    pub is_context_named: bool,
    /// What was built.
    pub images: Images,
    /// The clock and the randomness for templates.
    pub host: SeededHost,
}

/// What a file, and those that it requires, ask for.
#[derive(Default)]
pub struct Project {
    /// In the order in which to deploy them.
    pub releases: Vec<Release>,
    /// What the user should know before that.
    pub warnings: Vec<String>,
}
