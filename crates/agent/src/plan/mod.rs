//! Reviews an install or an upgrade against the cluster.

mod decision;
mod dry_run;
mod preconditions;
mod saved;
mod snapshot;

use std::collections::{BTreeMap, BTreeSet};

use chartroom_kube_model::Catalog;
use chartroom_model::{
    Comment, DryRunAnswer, Finding, FindingKind, InstalledSpec, ObjectRef, RenderSpec, Review, Severity, UpgradeFlags,
    UpgradeSpec,
};
use chartroom_review::{Installed, Plan, Record};
use chartroom_session::{Against, helm_version, objects_file, records_file};
use chartroom_template::Capabilities;
pub use decision::Decision;
pub use saved::SavedPlan;
use serde_json::Value;

use self::snapshot::Snapshot;
use crate::deploy::{CrdFile, Deployment};
use crate::draft::Draft;
use crate::resource::escaped;
use crate::transition::Transition;
use crate::{Cluster, ErrorKind, History, Proposal, Result, Revision};

/// A review, and what it takes to carry out exactly that.
#[derive(Clone, Debug)]
pub struct Planned {
    /// What to show. Secret data is masked, unless the proposal's settings say otherwise.
    pub review: Review,
    /// For [`Cluster::apply`]. Nothing in it is masked.
    pub saved: SavedPlan,
    /// The objects that the review read, CRDs and answers to `lookup` among them. Nothing in them is masked.
    live: Vec<Value>,
    dry_run: Vec<DryRunAnswer>,
    /// What the templates were told of the cluster.
    capabilities: Capabilities,
}

impl Planned {
    /// The same upgrade with what the cluster answered written into it, to be reviewed again with no cluster.
    pub fn offline(&self, mut render: RenderSpec, flags: UpgradeFlags, history: &History) -> Result<UpgradeSpec> {
        let usual = Capabilities::offline(helm_version(render.options.helm));
        let added = self.capabilities.api_versions.iter().filter(|api| !usual.api_versions.contains(api));
        render.options.api_versions = added.cloned().collect();
        render.options.kube_version = Some(self.capabilities.kube_version.as_str().into());
        render.options.release.namespace = Some(history.namespace.clone());
        let records: Vec<_> = history.revisions.iter().map(|revision| revision.release.clone()).collect();
        let installed = InstalledSpec {
            release: records_file(&records)?,
            live: objects_file("live objects", &self.live).into_iter().collect(),
            dry_run: self.dry_run.clone(),
            ..InstalledSpec::default()
        };
        Ok(UpgradeSpec { render, flags, installed: installed.into() })
    }
}

impl Cluster {
    /// Reviews a proposal, and has the API server try each write. It changes nothing.
    pub fn plan(&self, proposal: &Proposal, history: &History, comments: &[Comment]) -> Result<Planned> {
        let draft = self.draft(proposal, history)?;
        let crds = CrdFile::read_all(&draft.crds()?)?;
        let cluster = self.expecting(crds.iter().flat_map(|file| &file.objects));
        let draft = draft.on(cluster.capabilities()?);
        let snapshot = Snapshot::of(&cluster);
        let revision = draft.revision(&|query| snapshot.fetch(query))?;
        let mut preconditions = preconditions::of_lookups(&draft, &revision, &snapshot);
        let (mut plan, mut live) = snapshot.review(&draft, &revision, BTreeMap::new())?;

        // What is stored is the very render that was reviewed.
        let revision = draft.record(&plan.render, &plan.manifest);
        let catalog = Catalog::default();
        let deployment = Deployment::of(&draft, &revision);
        let mut dry_run = Vec::new();
        match deployment.transition(&cluster, &catalog) {
            Ok(transition) => {
                preconditions.extend(preconditions::of_objects(&transition, &snapshot)?);
                let result = dry_run::try_out(&deployment, &transition, &crds, &snapshot, &plan)?;
                if result.contradicts(&plan) {
                    plan.review = snapshot.review(&draft, &revision, result.verdicts.clone())?.0.review;
                }
                dry_run = result.add_to(&mut plan);
            }
            Err(error) if !has_removed_api(&plan.review) => return Err(error),
            Err(_) => {}
        }
        live.extend(snapshot.objects());
        plan.quote(comments);
        // A dry run shows neither of these.
        let is_untried = |it: &&Finding| {
            it.severity == Severity::Error && matches!(it.kind, FindingKind::Ownership | FindingKind::RemovedApi)
        };
        let mut refusals: Vec<_> = dry_run.iter().filter_map(DryRunAnswer::finding).map(|it| it.message).collect();
        refusals.extend(plan.review.findings.iter().filter(is_untried).map(|it| it.message.clone()));
        let messages = |kind| plan.review.findings.iter().filter(move |it| it.kind == kind);
        let data_loss = messages(FindingKind::DataLoss).map(|finding| finding.message.clone()).collect();
        let saved = SavedPlan::new(self, &deployment, crds, preconditions, refusals, data_loss)?;
        Ok(Planned { review: plan.review, saved, live, dry_run, capabilities: draft.job.options.capabilities.clone() })
    }

    /// The live CRDs of the custom resources, which tell how their lists merge.
    fn definitions(&self, transition: &Transition) -> Result<Vec<Value>> {
        let resources = transition.old.iter().chain(&transition.new).map(|object| &object.resource);
        let custom = resources.filter(|it| Catalog::default().is_namespaced(it.group(), &it.kind).is_none());
        let mut found = Vec::new();
        for name in custom.map(|it| format!("{}.{}", it.plural, it.group())).collect::<BTreeSet<_>>() {
            match self.get(&format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{}", escaped(&name))) {
                // The review then says what it had to assume.
                Err(error) if error.kind == ErrorKind::Api(403) => {}
                crd => found.extend(crd?),
            }
        }
        Ok(found)
    }
}

impl Snapshot<'_> {
    /// Hands everything to the planner. `revision` is a render of the draft, and tells which kinds are involved.
    /// Their CRDs come back with the plan.
    fn review(
        &self,
        draft: &Draft,
        revision: &Revision,
        verdicts: BTreeMap<ObjectRef, bool>,
    ) -> Result<(Plan, Vec<Value>)> {
        let Proposal { job, flags, review, .. } = *draft.proposal;
        let catalog = Catalog::default();
        let deployment = Deployment::of(draft, revision);
        let transition = deployment.transition(self.cluster, &catalog);
        let live = transition.as_ref().map_or(Ok(Vec::new()), |transition| self.cluster.definitions(transition))?;
        let record = draft.base.map(|base| Record::from(&base.release));
        let against = Against {
            installed: record.as_ref().map_or(Installed::Nothing, |record| Installed::Record { record, chart: None }),
            latest: draft.history.latest().map(|latest| &latest.release),
            live: &live,
            is_live_complete: false,
            cluster: Some(&|query| self.fetch(query)),
            verdicts,
        };
        let mut job = job.clone();
        job.options.capabilities = draft.job.options.capabilities.clone();
        match (job.plan(against, flags, review), transition) {
            // A kind that the cluster lacks ends the review, unless the review can tell why it does.
            (plan, Err(error)) if !plan.as_ref().is_ok_and(|plan| has_removed_api(&plan.review)) => Err(error),
            (plan, _) => Ok((plan.map_err(|failure| failure.explain(review.show_secrets))?, live)),
        }
    }
}

fn has_removed_api(review: &Review) -> bool {
    review.findings.iter().any(|it| it.kind == FindingKind::RemovedApi && it.severity == Severity::Error)
}
