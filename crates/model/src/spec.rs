//! What a render or a review is asked to do.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{DryRunAnswer, Files, NamedFile, Setting, Strategy};

/// All that a render takes besides its chart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RenderSpec {
    /// What the user supplies.
    pub values: ValuesSpec,
    /// The release, the cluster and the limits.
    pub options: RenderOptions,
}

/// What `-f` and `--set*` give.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ValuesSpec {
    /// Later files win.
    pub files: Vec<NamedFile>,
    /// These win over the files.
    pub settings: Vec<Setting>,
    /// The files that `--set-file` names. One that is not here is looked for in the chart.
    #[serde(skip)]
    pub set_files: Vec<NamedFile>,
}

/// Which Helm to behave as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Helm {
    /// Helm 3.19.
    #[serde(rename = "3")]
    V3,
    /// Helm 4.2.
    #[default]
    #[serde(rename = "4")]
    V4,
}

/// The release, the cluster and the limits. What is left out has Helm's default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RenderOptions {
    /// `--helm-version`.
    pub helm: Helm,
    /// The name and namespace that the user insists on.
    pub release: ReleaseName,
    /// Those to use where neither the user nor the installed side names any, such as the context's namespace.
    pub fallback: ReleaseName,
    /// `--kube-version`.
    pub kube_version: Option<String>,
    /// `--api-versions`.
    pub api_versions: Vec<String>,
    /// `--crds`: definitions to validate custom resources against, besides the chart's own.
    pub crds: Vec<NamedFile>,
    /// `--is-upgrade`.
    pub is_upgrade: bool,
    /// `--skip-schema-validation`.
    pub skip_schema_validation: bool,
    /// How much a render may do.
    pub limits: Limits,
    /// Built images that replace those of workloads, by the repository that they stand in for.
    #[serde(skip)]
    pub images: BTreeMap<String, String>,
}

impl RenderOptions {
    /// The files of `crds` as one text, which is how a page and a shared review hold them.
    pub fn crds_text(&self) -> String {
        let texts = self.crds.iter().map(|file| String::from_utf8_lossy(file.content.bytes()));
        texts.map(|text| text.trim_start_matches('\u{feff}').to_owned()).collect::<Vec<_>>().join("\n---\n")
    }

    /// The reverse of [`Self::crds_text`].
    pub fn crds_of(text: String) -> Vec<NamedFile> {
        Vec::from_iter((!text.trim().is_empty()).then(|| NamedFile::text("CRDs", text)))
    }
}

/// A release's name and namespace, as far as they are known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReleaseName {
    /// `.Release.Name`.
    pub name: Option<String>,
    /// `.Release.Namespace`.
    pub namespace: Option<String>,
}

impl ReleaseName {
    /// These, with the gaps filled from `other`.
    pub fn or(&self, other: &Self) -> Self {
        Self {
            name: self.name.as_ref().or(other.name.as_ref()).cloned(),
            namespace: self.namespace.as_ref().or(other.namespace.as_ref()).cloned(),
        }
    }
}

/// The `--max-*` flags. One that is left out has its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {
    /// `--max-steps`.
    pub steps: Option<u64>,
    /// `--max-bytes`.
    pub bytes: Option<u64>,
    /// `--max-calls`.
    pub calls: Option<u64>,
}

/// All that a review takes besides the new chart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UpgradeSpec {
    /// The new values, and the options of every revision.
    pub render: RenderSpec,
    /// How to upgrade.
    pub flags: UpgradeFlags,
    /// What is there now. It is shared, since it can run to megabytes and seldom changes.
    pub installed: Arc<InstalledSpec>,
}

/// The flags of `helm upgrade` that decide what is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UpgradeFlags {
    /// What becomes of the installed values.
    pub strategy: Strategy,
    /// `--server-side`. With `None` it follows the installed release.
    pub server_side: Option<bool>,
    /// `--force-conflicts`.
    pub force_conflicts: bool,
    /// `--force-replace`.
    pub force_replace: bool,
    /// `--take-ownership`.
    pub take_ownership: bool,
    /// `--no-hooks`.
    pub no_hooks: bool,
}

/// The installed side, as far as the user has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InstalledSpec {
    /// The charts of all its revisions, each once.
    pub charts: Vec<Arc<Files>>,
    /// The first revision's chart, among those.
    pub chart: Option<usize>,
    /// The first revision's values. A file may be what `helm get values` printed.
    pub values: ValuesSpec,
    /// Release Secrets, which stand in for the values and the manifest.
    pub release: Option<NamedFile>,
    /// What `helm get manifest` printed, which stands in for the chart's output.
    pub manifest: Option<NamedFile>,
    /// The simulated revisions after the first.
    pub steps: Vec<HistoryStep>,
    /// What `kubectl get` printed.
    pub live: Vec<NamedFile>,
    /// How many steps there were when `live` was given. A later step puts it out of date.
    pub live_after: usize,
    /// What the API server said of a plan. With any answer, `live` and `release` are all that the cluster had.
    pub dry_run: Vec<DryRunAnswer>,
    /// For a repository's release, a [`crate::DeployerSpec`] as JSON, since the page only passes it on. With one, no
    /// `chart` means an install.
    pub deployer: Arc<String>,
}

/// A simulated command that writes a revision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HistoryStep {
    /// `helm upgrade`.
    Upgrade {
        /// Its chart, among [`InstalledSpec::charts`].
        chart: usize,
        /// Its values.
        values: ValuesSpec,
        /// Its other flags.
        flags: UpgradeFlags,
    },
    /// `helm rollback`, to this revision.
    RollBack(u32),
}

/// The clock and the randomness of a render. They hold still, so that a render can be repeated exactly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RenderEnv {
    /// The source of all randomness. It is secret, and fresh whenever the output may reach a cluster.
    #[serde(with = "serde_bytes")]
    pub seed: [u8; 32],
    /// Seconds since 1970.
    pub now: i64,
    /// The nanoseconds past that second.
    #[serde(default)]
    pub nanoseconds: u32,
    /// The IANA name of the local time zone.
    pub time_zone: String,
    /// Whether no private key of the render is ever printed or sent, so that quick stand-ins will do for RSA keys.
    #[serde(skip)]
    pub hides_keys: bool,
}

impl RenderEnv {
    /// With this seed, at this second, in UTC.
    pub fn fixed(seed: [u8; 32], now: i64) -> Self {
        Self { seed, now, nanoseconds: 0, time_zone: "UTC".into(), hides_keys: false }
    }

    /// Other randomness, `days` away and at another time of day.
    pub fn shifted(&self, days: i16) -> Self {
        let mut other = self.clone();
        let counter = i32::from_le_bytes(std::array::from_fn(|index| self.seed[index]));
        other.seed[..4].copy_from_slice(&counter.wrapping_add(days.into()).to_le_bytes());
        other.now += i64::from(days) * 86_400 + i64::from(days.signum()) * 3661;
        other
    }
}
