//! What an operation is asked to do.

use std::collections::BTreeMap;
use std::time::Duration;

use chartroom_kube_model::{Flags, Merge};
use chartroom_model::UpgradeFlags;
use chartroom_session::{Job, ReviewOptions};
use serde::{Deserialize, Serialize};

/// An install or an upgrade.
#[derive(Clone)]
pub struct Proposal<'a> {
    /// The chart, the values and the release's name. The cluster gives the revision and the capabilities.
    pub job: &'a Job,
    /// What to do with the installed values, and how to write.
    pub flags: UpgradeFlags,
    /// What a review of it is to hold.
    pub review: ReviewOptions,
    /// What to do about a release that does, or does not, exist.
    pub intent: Intent,
    /// For the release's Secrets. The value `null` takes an inherited label away.
    pub labels: BTreeMap<String, String>,
    /// Whether an install leaves `crds/` out.
    pub skip_crds: bool,
    /// Whether the notes include those of subcharts.
    pub subchart_notes: bool,
    /// Waiting, time limits and what to do after a failure.
    pub apply_options: ApplyOptions,
}

impl<'a> Proposal<'a> {
    /// `helm upgrade --install` with no other flag.
    pub fn new(job: &'a Job) -> Self {
        Self {
            job,
            flags: UpgradeFlags::default(),
            review: ReviewOptions::default(),
            intent: Intent::InstallOrUpgrade,
            labels: BTreeMap::new(),
            skip_crds: false,
            subchart_notes: false,
            apply_options: ApplyOptions::default(),
        }
    }
}

/// What to do about a release that does, or does not, exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// `install`.
    Install,
    /// `install --replace`, which takes the name of a failed or uninstalled release.
    Replace,
    /// `upgrade`.
    Upgrade,
    /// `upgrade --install`.
    InstallOrUpgrade,
}

/// How far Helm's dry run goes. Neither tries the writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DryRun {
    /// `lookup` finds nothing.
    Client,
    /// `lookup` sees the cluster.
    Server,
}

/// The flags that do not affect what is rendered or sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ApplyOptions {
    /// Whether to wait until the objects are ready, or gone.
    pub wait: bool,
    /// Whether that includes Jobs running to their end.
    pub wait_for_jobs: bool,
    /// Whether readiness follows Helm 3's rules even as Helm 4.
    #[serde(default)]
    pub legacy_wait: bool,
    /// How long any one wait may last.
    #[serde(rename = "timeoutSeconds", with = "seconds")]
    pub timeout: Duration,
    /// Whether a failed upgrade is rolled back, and a failed install uninstalled. It implies `wait`.
    pub rollback_on_failure: bool,
    /// Whether a failed upgrade or rollback deletes what it created.
    pub cleanup_on_fail: bool,
    /// Whether an install creates the namespace.
    pub create_namespace: bool,
    /// The most revisions to keep; 0 for all.
    pub history_max: usize,
    /// What to record instead of `Upgrade complete` or the like.
    pub description: Option<String>,
}

mod seconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(duration: &Duration, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_f64(duration.as_secs_f64())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
        Duration::try_from_secs_f64(f64::deserialize(input)?).map_err(de::Error::custom)
    }
}

impl Default for ApplyOptions {
    /// Helm's.
    fn default() -> Self {
        Self {
            wait: false,
            wait_for_jobs: false,
            legacy_wait: false,
            timeout: Duration::from_secs(300),
            rollback_on_failure: false,
            cleanup_on_fail: false,
            create_namespace: false,
            history_max: 10,
            description: None,
        }
    }
}

impl ApplyOptions {
    pub(crate) fn waits(&self) -> bool {
        self.wait || self.rollback_on_failure
    }
}

/// `helm rollback`.
#[derive(Clone, Debug, Default)]
pub struct Rollback {
    /// The revision to go back to; by default the one before the latest.
    pub revision: Option<u32>,
    /// By default, that of the revision.
    pub merge: Option<Merge>,
    /// The flags that affect merging.
    pub flags: Flags,
    /// `--no-hooks`.
    pub no_hooks: bool,
    /// Whether only to check that it can be done.
    pub dry_run: bool,
    /// Waiting, time limits and what to do after a failure.
    pub apply_options: ApplyOptions,
}

/// `helm uninstall`.
#[derive(Clone, Debug, Default)]
pub struct UninstallOptions {
    /// Whether the records stay.
    pub keep_history: bool,
    /// What becomes of the objects' dependents.
    pub cascade: Cascade,
    /// `--no-hooks`.
    pub no_hooks: bool,
    /// Whether only to check that the release exists.
    pub dry_run: bool,
    /// Waiting, time limits and what to do after a failure.
    pub apply_options: ApplyOptions,
}

/// What becomes of a deleted object's dependents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Cascade {
    /// They are deleted afterwards.
    #[default]
    Background,
    /// They are deleted first.
    Foreground,
    /// They stay.
    Orphan,
}
