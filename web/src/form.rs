//! The page's fields, as typed. A field may be half typed, so it becomes a spec only when it is sent.

mod specs;

use std::sync::Arc;

use chartroom_model::{DryRunAnswer, Environments, Files, Strategy};

/// Everything but the chart.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Inputs {
    /// As with `-f`: later files win.
    pub values: Vec<ValuesFile>,
    /// The argument of one `--set`, or several `--set*` flags as typed in a shell.
    pub set: String,
    /// The release and the cluster.
    pub settings: Settings,
    /// Which of `values` apply.
    pub environments: Environments,
}

/// One of the user's values files.
#[derive(Clone, PartialEq, Eq)]
pub struct ValuesFile {
    /// Unique among the user's files.
    pub name: String,
    /// YAML.
    pub text: Arc<String>,
}

/// The release and the cluster, as typed. An empty field means Helm's default.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settings {
    /// `.Release.Name`.
    pub release_name: String,
    /// `.Release.Namespace`.
    pub namespace: String,
    /// As for `--kube-version`.
    pub kube_version: String,
    /// As for `--api-versions`, separated by commas or spaces.
    pub api_versions: String,
    /// As for `--crds`.
    pub crds: String,
    /// `3` or `4`.
    pub helm_version: String,
    /// `--skip-schema-validation`.
    pub skip_schema_validation: bool,
    /// How much a render may do.
    pub limits: Box<TypedLimits>,
}

/// Whole numbers, as typed. An empty field means the default.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct TypedLimits {
    /// As for `--max-steps`.
    pub steps: String,
    /// As for `--max-bytes`.
    pub bytes: String,
    /// As for `--max-calls`.
    pub calls: String,
    /// How long the page waits for a worker.
    pub seconds: String,
}

impl TypedLimits {
    /// The number in a field, which may be grouped as in `1,000`. The error is the field's text.
    pub fn read(field: &str) -> Result<Option<u64>, &str> {
        let digits: String = field.chars().filter(|it| !matches!(it, ',' | '_' | ' ')).collect();
        match digits.parse() {
            _ if digits.is_empty() => Ok(None),
            Ok(number @ 1..) => Ok(Some(number)),
            _ => Err(field),
        }
    }
}

/// All that comes before the upgrade.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Past {
    /// Each once, however many revisions have it.
    pub charts: Vec<Arc<Files>>,
    /// The first revision.
    pub installed: Installed,
    /// The simulated revisions after it.
    pub steps: Vec<Step>,
    /// What `kubectl get` printed.
    pub live: Arc<String>,
    /// How many steps there were when `live` was given. A later step puts it out of date.
    pub live_after: usize,
    /// What the API server said of the plan that this was shared from.
    pub dry_run: Vec<DryRunAnswer>,
    /// The rules of the tool that deploys it, for a repository's release.
    pub deployer: Arc<String>,
}

/// A revision, as far as the user has it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Installed {
    /// Among [`Past::charts`].
    pub chart: Option<usize>,
    /// Values files, or what `helm get values` printed.
    pub values: Vec<ValuesFile>,
    /// As for [`Inputs::set`].
    pub set: String,
    /// A release Secret, which stands in for the values and the manifest.
    pub release: Arc<String>,
    /// What `helm get manifest` printed, which stands in for the chart's output.
    pub manifest: Arc<String>,
}

/// A command that writes a revision.
#[derive(Clone, PartialEq, Eq)]
pub enum Step {
    /// `helm upgrade`.
    Upgrade {
        /// Among [`Past::charts`].
        chart: usize,
        /// As for [`Inputs::values`].
        values: Vec<ValuesFile>,
        /// As for [`Inputs::set`].
        set: String,
        /// The other flags.
        flags: UpgradeFlags,
    },
    /// `helm rollback`, to this revision.
    RollBack(u32),
}

/// How to upgrade.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct UpgradeFlags {
    /// What becomes of the installed values.
    pub strategy: Strategy,
    /// How objects are written.
    pub merge: MergeChoice,
    /// `--force-replace`.
    pub force_replace: bool,
    /// `--take-ownership`.
    pub take_ownership: bool,
    /// `--no-hooks`.
    pub no_hooks: bool,
}

/// `--server-side` and `--force-conflicts`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum MergeChoice {
    /// As the release was applied before.
    #[default]
    Auto,
    /// A three-way patch.
    ClientSide,
    /// Server-side apply.
    ServerSide,
    /// Server-side apply that takes fields from their other managers.
    ForceConflicts,
}

/// The chart and values that `chartroom serve` names, as they are on disk.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Served {
    /// Changes whenever a file may have.
    pub revision: String,
    /// The chart, as the command names it.
    pub name: String,
    /// Its files, with packed subcharts unpacked.
    pub files: Arc<Files>,
    /// The values files and the flags.
    pub inputs: Inputs,
}
