//! A plan as a file, and applying it.

use std::collections::BTreeMap;

use chartroom_kube_model::{Catalog, Flags, Merge};
use chartroom_release::{Release, Status};
use chartroom_value::HelmVersion;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::preconditions::{Precondition, breaches};
use crate::deploy::{CrdFile, Deployment};
use crate::record::{merge_of, now};
use crate::{ApplyOptions, Cluster, ClusterIdentity, Error, ErrorKind, History, Intent, Result, Revision};

const FORMAT: &str = "chartroom-plan";
const VERSION: u64 = 1;

/// Everything that applying a plan sends, Secret data included, and what it must find.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedPlan {
    format: String,
    version: u64,
    /// The cluster that it was made against.
    pub cluster: ClusterIdentity,
    helm_version: u8,
    /// The release's latest revision at the time.
    latest: Option<Mark>,
    /// What the API server or Helm will refuse. A plan with any is not applied.
    pub refusals: Vec<String>,
    /// The messages of its `data-loss` findings.
    pub data_loss: Vec<String>,
    /// These may be changed, as they affect nothing that was reviewed.
    #[serde(rename = "conduct")]
    pub apply_options: ApplyOptions,
    /// What `--server-side` said, unless that was `auto`.
    server_side: Option<bool>,
    force_conflicts: bool,
    force_replace: bool,
    take_ownership: bool,
    no_hooks: bool,
    labels: BTreeMap<String, String>,
    /// The nulls that Helm writes into the user values of the revision that is superseded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    base_nulls: Vec<Vec<String>>,
    relies_on: Vec<Precondition>,
    crds: Vec<CrdFile>,
    /// The revision to store, with the manifests to send.
    pub release: Release,
}

/// The UID tells a revision from that of a release that was uninstalled and installed again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Mark {
    revision: u32,
    status: Status,
    uid: String,
}

impl Mark {
    fn of(history: &History) -> Option<Self> {
        history.latest().map(|latest| Self {
            revision: latest.number(),
            status: latest.status(),
            uid: latest.uid.clone(),
        })
    }
}

impl SavedPlan {
    pub(super) fn new(
        cluster: &Cluster,
        deployment: &Deployment,
        crds: Vec<CrdFile>,
        relies_on: Vec<Precondition>,
        refusals: Vec<String>,
        data_loss: Vec<String>,
    ) -> Result<Self> {
        let Flags { force_conflicts, force_replace, take_ownership } = deployment.flags;
        let Revision { release, labels, .. } = deployment.revision.clone();
        Ok(Self {
            format: FORMAT.into(),
            version: VERSION,
            cluster: cluster.identity()?,
            helm_version: cluster.helm.major(),
            latest: Mark::of(deployment.history),
            refusals,
            data_loss,
            apply_options: deployment.apply_options.clone(),
            server_side: deployment.asked_merge.map(|merge| merge == Merge::ServerSide),
            force_conflicts,
            force_replace,
            take_ownership,
            no_hooks: deployment.no_hooks,
            labels,
            base_nulls: deployment.base_nulls.into(),
            relies_on,
            crds,
            release,
        })
    }

    /// Reads a plan's file.
    pub fn read(file: &[u8]) -> Result<Self> {
        let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        let json: Value = serde_json::from_slice(file)
            .map_err(|error| Error::other(format!("not a saved plan, or not a whole one: {error}")))?;
        if json["format"] != FORMAT {
            return Err(Error::other("not a saved plan: `chartroom plan --out FILE` writes one"));
        }
        if json["version"] != VERSION {
            let version = &json["version"];
            return Err(Error::other(format!(
                "the plan has format version {version}, and this chartroom reads {VERSION}"
            )));
        }
        serde_json::from_slice(file).map_err(|error| Error::other(format!("the plan is damaged: {error}")))
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        serde_json::to_string_pretty(self).map(|text| (text + "\n").into()).map_err(Error::other)
    }

    /// The Helm that it was made as.
    pub fn helm(&self) -> HelmVersion {
        Some(HelmVersion::V3).filter(|helm| helm.major() == self.helm_version).unwrap_or_default()
    }

    /// Whether it installs the release.
    pub fn is_install(&self) -> bool {
        self.release.info.status == Status::PendingInstall
    }

    fn check_cluster(&self, now: &ClusterIdentity) -> Result<()> {
        let then = &self.cluster;
        Err(stale(match then.is_same(now) {
            false if then.server == now.server => format!("another cluster is now at {}", now.server),
            false => format!("it was made for the cluster {then}, and this is {now}"),
            true if then.kube_version == now.kube_version => return Ok(()),
            true => format!("the cluster ran Kubernetes {}, and now runs {}", then.kube_version, now.kube_version),
        }))
    }

    fn check_history(&self, history: &History) -> Result<()> {
        let state = |mark: &Option<Mark>| {
            mark.as_ref()
                .map_or("not installed".into(), |mark| format!("at revision {} ({})", mark.revision, mark.status))
        };
        let now = Mark::of(history);
        let name = &history.name;
        Err(stale(match (state(&self.latest), state(&now)) {
            _ if self.latest == now => return Ok(()),
            (then, now) if then == now => format!("the release {name} was uninstalled and installed again"),
            (then, now) => format!("the release {name} was {then}, and is now {now}"),
        }))
    }

    fn check_findings(&self, allows_data_loss: bool) -> Result<()> {
        if !self.refusals.is_empty() {
            let error = Error::other(format!("the plan cannot succeed:{}", listed(&self.refusals)));
            return Err(error.advising("Nothing was changed. Put that right, and plan again.".to_owned()));
        }
        if !self.data_loss.is_empty() && !allows_data_loss {
            let error = Error::new(ErrorKind::DataLoss, format!("the plan loses data:{}", listed(&self.data_loss)));
            return Err(error.advising("Nothing was changed. To go ahead, add --allow-data-loss.".to_owned()));
        }
        Ok(())
    }
}

impl Cluster {
    /// Sends exactly the plan's manifests, unless the cluster, the release or a field that the plan relied on has
    /// changed. Gives the deployed revision.
    pub fn apply(&self, plan: &SavedPlan, allows_data_loss: bool) -> Result<Revision> {
        let mut cluster = self.clone();
        cluster.helm = plan.helm();
        plan.check_cluster(&cluster.identity()?)?;
        let history = cluster.history(&plan.release.namespace, &plan.release.name)?;
        plan.check_history(&history)?;
        let base = history.base(if plan.is_install() { Intent::Replace } else { Intent::Upgrade }, cluster.helm)?;

        let mut revision = Revision { release: plan.release.clone(), labels: plan.labels.clone(), uid: String::new() };
        revision.release.info.last_deployed = now();
        if base.is_none() {
            revision.release.info.first_deployed = revision.release.info.last_deployed.clone();
        }
        let SavedPlan { force_conflicts, force_replace, take_ownership, no_hooks, .. } = *plan;
        let flags = Flags { force_conflicts, force_replace, take_ownership };
        let asked_merge = plan.server_side.map(|is_on| if is_on { Merge::ServerSide } else { Merge::ClientSide });
        let deployment = Deployment {
            history: &history,
            base,
            base_nulls: &plan.base_nulls,
            revision: &revision,
            asked_merge,
            flags,
            no_hooks,
            apply_options: &plan.apply_options,
        };

        let expecting = cluster.expecting(plan.crds.iter().flat_map(|file| &file.objects));
        let changes = breaches(&plan.relies_on, &deployment.transition(&expecting, &Catalog::default())?)?;
        if !changes.is_empty() {
            return Err(stale(format!("since it was made,{}", listed(&changes))));
        }
        plan.check_findings(allows_data_loss)?;
        cluster.install_crds(&plan.crds, merge_of(&plan.release), flags, &history.namespace)?;
        deployment.carry_out(&cluster)
    }
}

fn stale(why: String) -> Error {
    Error::new(ErrorKind::Stale, format!("the plan is stale: {why}"))
        .advising("Nothing was changed. Plan again.".to_owned())
}

fn listed(items: &[String]) -> String {
    items.iter().flat_map(|item| ["\n  ", item]).collect()
}
