//! The tool that carries out an upgrade, if that is not `helm` itself.

use std::rc::Rc;

pub use chartroom_model::{CrdPolicy, Pruning};
use serde_json::Value;

/// Gives each object as it is applied, or `None` where it is not.
pub type PostRenderer = Rc<dyn Fn(Vec<Value>) -> Result<Vec<Option<Value>>, String>>;

/// The tool that carries out an upgrade. The default is Helm itself.
#[derive(Clone, Default)]
pub struct Deployer {
    /// Whether the new values are all that is meant, so that one that is gone was taken out on purpose.
    pub declares_values: bool,
    /// What it does with `crds/`.
    pub crds: CrdPolicy,
    /// Set for Argo CD, which applies the output of `helm template` and keeps no release.
    pub pruning: Option<Pruning>,
    /// Whether the release is removed. The new side is then the installed one again.
    pub uninstalls: bool,
    /// What the installed side's objects went through.
    pub installed_post_renderer: Option<PostRenderer>,
    /// What the new side's go through.
    pub post_renderer: Option<PostRenderer>,
    /// The texts among the values that come from Secrets.
    pub secrets: Vec<String>,
}
