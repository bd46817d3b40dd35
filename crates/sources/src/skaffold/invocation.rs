//! How Skaffold would have been run: its flags, and the `SKAFFOLD_*` variables that stand for flags.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chartroom_model::{Finding, Severity};
use chartroom_template::SeededHost;

use super::images::Images;
use crate::place::unplaced;

/// Variables that change what Skaffold deploys, and that are not followed here.
const UNSUPPORTED: [&str; 4] =
    ["SKAFFOLD_FORCE", "SKAFFOLD_LABEL", "SKAFFOLD_RESOURCE_SELECTOR_RULES_FILE", "SKAFFOLD_TAG"];

/// All that a file's meaning depends on, besides other files.
pub struct Invocation {
    /// The profiles that flags turn on, or with a `-` before the name turn off.
    pub profiles: Vec<String>,
    /// The environment's variables.
    pub environment: BTreeMap<String, String>,
    /// What `~` stands for.
    pub home: Option<PathBuf>,
    /// The Kubernetes context that the user named, or else the current one.
    pub kube_context: String,
    /// Whether the user named it, which overrules `deploy.kubeContext`.
    pub is_context_named: bool,
    /// What was built.
    pub images: Images,
    /// The clock and the randomness for templates.
    pub host: SeededHost,
}

impl Invocation {
    fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn list(&self, name: &str) -> Vec<String> {
        let items = self.variable(name).unwrap_or_default().split(',');
        items.filter(|item| !item.is_empty()).map(String::from).collect()
    }

    fn is_off(&self, name: &str) -> bool {
        self.variable(name).is_some_and(|value| matches!(value, "0" | "f" | "F" | "false" | "False" | "FALSE"))
    }

    /// In Skaffold, `--profile` adds to the variable's list.
    pub(super) fn named_profiles(&self) -> Vec<String> {
        [self.list("SKAFFOLD_PROFILE"), self.profiles.clone()].concat()
    }

    /// The names of the configs to deploy, or none for all.
    pub(super) fn modules(&self) -> Vec<String> {
        self.list("SKAFFOLD_MODULE")
    }

    /// The namespace that overrules every release's.
    pub(super) fn namespace(&self) -> Option<&str> {
        self.variable("SKAFFOLD_NAMESPACE").or_else(|| self.variable("SKAFFOLD_DEPLOY_NAMESPACE"))
    }

    pub(super) fn activates_profiles(&self) -> bool {
        !self.is_off("SKAFFOLD_PROFILE_AUTO_ACTIVATION")
    }

    pub(super) fn propagates_profiles(&self) -> bool {
        !self.is_off("SKAFFOLD_PROPAGATE_PROFILES")
    }

    /// A warning for each variable that would make Skaffold deploy something else.
    pub(super) fn unsupported_variables(&self) -> Vec<Finding> {
        let mut names: Vec<_> =
            UNSUPPORTED.into_iter().filter(|name| self.variable(name).is_some() && !self.is_off(name)).collect();
        // Skaffold leaves an image alone that is in that repository already, as those that it has built are.
        let moves_images = |repository| !self.images.are_all_in(repository);
        names.extend(Some("SKAFFOLD_DEFAULT_REPO").filter(|name| self.variable(name).is_some_and(moves_images)));
        let warning =
            |name| unplaced(Severity::Warning, format!("{name} is set, and chartroom sync does not follow it"));
        names.into_iter().map(warning).collect()
    }
}
