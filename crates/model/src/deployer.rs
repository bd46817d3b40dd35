//! How Flux, Argo CD or helmfile carries out an upgrade. Drafts and shared reviews store this, so a new field needs a
//! default, and none may change its meaning.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Finding, FindingKind, Severity};

/// What an upgrade does with the chart's `crds/`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CrdPolicy {
    /// Nothing. Only an install creates them.
    #[default]
    Helm,
    /// It creates those that are new.
    Create,
    /// It also updates the others.
    Apply,
    /// Nothing, and neither does an install.
    Skip,
}

/// When Argo CD deletes an object that leaves the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pruning {
    /// On the next sync.
    Automatic,
    /// Only if whoever syncs asks for it.
    ByHand,
}

/// What the review of a repository's release takes besides its charts and values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeployerSpec {
    /// What the tool does with `crds/`.
    pub crds: CrdPolicy,
    /// Set for Argo CD, which applies the output of `helm template` and keeps no release.
    pub pruning: Option<Pruning>,
    /// Whether the release is removed.
    pub uninstalls: bool,
    /// What the post-renderers did to the installed side's objects.
    pub installed_post_render: Vec<PostRendered>,
    /// What they did to the new side's.
    pub post_render: Vec<PostRendered>,
    /// The texts among the values that come from Secrets.
    pub secrets: Vec<String>,
    /// What only the repository tells.
    pub notes: Vec<DeployerNote>,
    /// What could not be read.
    pub assumptions: Vec<String>,
    /// If errors may be for want of that, the words that say so.
    pub doubt: Option<String>,
}

/// The parts of one object that post-renderers changed, with its kind and its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PostRendered {
    /// As the chart rendered them.
    pub before: Value,
    /// As they are applied, or null if the object is not.
    pub after: Value,
}

/// A finding with no place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeployerNote {
    /// Its kind.
    pub kind: FindingKind,
    /// Its severity.
    pub severity: Severity,
    /// Its words.
    pub message: String,
}

impl Finding {
    /// Lowers this to `severity` and adds `why`, if it is an error that values which were not read could mend.
    pub fn doubt(&mut self, severity: Severity, why: &str) {
        use FindingKind::{InvalidManifest, ProjectFile, RenderError, Schema};
        if self.severity == Severity::Error && matches!(self.kind, RenderError | Schema | InvalidManifest | ProjectFile)
        {
            self.severity = severity;
            self.message += why;
        }
    }
}
