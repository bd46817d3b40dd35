//! A job as the next revision of a release. Reviews with and without a cluster both go through here.

use std::collections::BTreeMap;

use chartroom_explain::Lookup;
use chartroom_kube_model::{Flags, Merge};
use chartroom_model::{ObjectRef, Problem, Strategy, UpgradeFlags};
use chartroom_release::Release;
use chartroom_review::{Carried, Deployer, Installed, Plan, Record, Request, Settings, StoredValues, carry, plan};
use chartroom_value::HelmVersion;
use serde_json::Value;

use crate::failure::Failure;
use crate::job::Job;

/// What a review is to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReviewOptions {
    /// Whether to leave Secret data unmasked.
    pub show_secrets: bool,
    /// Whether to give `after` even for objects that nothing touches, which means parsing every document.
    pub describes_untouched: bool,
    /// Whether to leave out each `after` and the computed values. They can run to megabytes, and only programs read them.
    pub is_brief: bool,
    /// Whether each line of an object's diff names its field, for comments to hold on to.
    pub names_fields: bool,
    /// Whether fixes include turning on the switch that a value waits for. Proving that takes many renders.
    pub offers_switches: bool,
}

/// What an upgrade finds when it starts.
#[derive(Clone)]
pub struct Against<'a> {
    /// The revision that it starts from.
    pub installed: Installed<'a>,
    /// The latest stored revision, even a failed one, which decides the next number and `--server-side=auto`.
    pub latest: Option<&'a Release>,
    /// Live objects, and the CRDs of custom resources.
    pub live: &'a [Value],
    /// Whether `live` is all that the cluster has.
    pub is_live_complete: bool,
    /// A cluster to ask for the rest.
    pub cluster: Option<Lookup<'a>>,
    /// For the objects whose write a dry run has tried, whether the API server accepted it.
    pub verdicts: BTreeMap<ObjectRef, bool>,
}

/// The merge that `--server-side` asks for, if any.
pub fn asked_merge(flags: UpgradeFlags, helm: HelmVersion) -> Result<Option<Merge>, Problem> {
    match flags.server_side {
        Some(true) if !helm.applies_server_side() => Err(Problem::new("--server-side=true needs --helm-version 4")),
        asked => Ok(asked.map(merge_of)),
    }
}

/// The flags that affect merging.
pub fn merge_flags(flags: UpgradeFlags) -> Flags {
    let UpgradeFlags { force_conflicts, force_replace, take_ownership, .. } = flags;
    Flags { force_conflicts, force_replace, take_ownership }
}

fn merge_of(is_server_side: bool) -> Merge {
    if is_server_side { Merge::ServerSide } else { Merge::ClientSide }
}

/// Sets what `flags` decide.
pub(crate) fn apply_flags(settings: &mut Settings, flags: UpgradeFlags, helm: HelmVersion) -> Result<(), Problem> {
    settings.merge = asked_merge(flags, helm)?;
    settings.flags = merge_flags(flags);
    settings.no_hooks = flags.no_hooks;
    Ok(())
}

impl Job {
    /// How objects are written after `latest`, where the flags or that revision decide it.
    pub fn merge(&self, flags: UpgradeFlags, latest: Option<&Release>) -> Result<Option<Merge>, Problem> {
        let helm = self.chart.helm();
        let followed = latest.map(|latest| merge_of(latest.is_server_side() && helm.applies_server_side()));
        Ok(asked_merge(flags, helm)?.or(followed))
    }

    /// The job that renders an upgrade from `base` as revision `number`, with the values that `strategy` carries over.
    pub fn upgrading(&self, base: &Release, number: u32, strategy: Strategy) -> Self {
        let stored: StoredValues = Record::from(base).values;
        let Carried { user, defaults, .. } = carry(strategy, &stored, self.user.clone(), self.chart.helm());
        let mut job = Self { user, unrecorded: None, ..self.clone() };
        job.options.defaults = defaults;
        job.options.release.revision = number;
        job.options.release.is_upgrade = true;
        job
    }

    /// Reviews this job as an install or an upgrade.
    pub fn plan(&self, against: Against, flags: UpgradeFlags, options: ReviewOptions) -> Result<Plan, Failure> {
        self.plan_by(Deployer::default(), against, flags, options)
    }

    /// The same where `deployer` carries it out.
    pub fn plan_by(
        &self,
        deployer: Deployer,
        against: Against,
        flags: UpgradeFlags,
        options: ReviewOptions,
    ) -> Result<Plan, Failure> {
        let Against { installed, latest, live, is_live_complete, cluster, verdicts } = against;
        let ReviewOptions { show_secrets, describes_untouched, is_brief, names_fields, .. } = options;
        let next_number = latest.map(|latest| latest.version.saturating_add(1));
        // Even over an uninstalled release, Helm renders an install as revision 1 and follows no earlier merge.
        let followed = latest.filter(|_| !matches!(installed, Installed::Nothing));
        let mut settings = Settings {
            show_secrets,
            describes_untouched,
            is_brief,
            names_fields,
            verdicts,
            deployer,
            crds: self.crds.clone(),
            is_live_complete,
            ..Settings::new(self.options.clone(), self.env.clone())
        };
        apply_flags(&mut settings, flags, self.chart.helm())?;
        settings.merge = self.merge(flags, followed)?;
        settings.options.release.revision = followed.and(next_number).unwrap_or(1);
        let values = self.user.clone();
        let strategy = flags.strategy;
        let mut plan =
            plan(&Request { installed, chart: &self.chart, values, strategy, live, cluster, settings: &settings })?;
        plan.review.revision = next_number.unwrap_or(plan.review.revision);
        plan.review.summarise();
        Ok(plan)
    }
}
