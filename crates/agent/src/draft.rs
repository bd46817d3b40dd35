//! Renders the next revision.

use chartroom_chart::{File, Manifest, Render};
use chartroom_explain::{Lookup, Renderer};
use chartroom_kube_model::Merge;
use chartroom_release::Status;
use chartroom_review::{Record, nulls_written_back};
use chartroom_session::{Job, asked_merge};
use chartroom_template::Capabilities;

use crate::record::{self, method_of, now};
use crate::store::SYSTEM_LABELS;
use crate::{Error, History, Proposal, Result, Revision};

pub(crate) const DRY_RUN_COMPLETE: &str = "Dry run complete";

/// What `helm install --dry-run=client` shows. It needs no cluster.
pub fn dry_run_install(proposal: &Proposal) -> Result<Revision> {
    let release = &proposal.job.options.release;
    let history = History {
        name: release.name.clone(),
        namespace: release.namespace.clone(),
        context: None,
        revisions: Vec::new(),
    };
    let mut revision = Draft::new(proposal, &history, None)?.revision(&|_| Ok(None))?;
    revision.release.info.description = DRY_RUN_COMPLETE.into();
    Ok(revision)
}

/// A proposal, with what the release's history adds to it.
pub(crate) struct Draft<'a> {
    pub proposal: &'a Proposal<'a>,
    pub history: &'a History,
    /// The revision that an upgrade starts from.
    pub base: Option<&'a Revision>,
    /// The proposal's job as the next revision, with the values that are carried over.
    pub job: Job,
    /// What `--server-side` said.
    pub asked_merge: Option<Merge>,
    pub merge: Merge,
    /// The nulls that Helm writes into the user values of `base`.
    pub base_nulls: Vec<Vec<String>>,
}

impl<'a> Draft<'a> {
    pub fn new(proposal: &'a Proposal<'a>, history: &'a History, base: Option<&'a Revision>) -> Result<Self> {
        if proposal.labels.keys().any(|key| SYSTEM_LABELS.contains(&key.as_str())) {
            let names = SYSTEM_LABELS.join(" ");
            return Err(Error::other(format!(
                "user supplied labels contains system reserved label name. System labels: [{names}]"
            )));
        }
        let Proposal { job, flags, .. } = *proposal;
        let helm = job.chart.helm();
        let merge = job.merge(flags, base.and(history.latest()).map(|latest| &latest.release))?;
        let installed = base.map(|base| Record::from(&base.release).values.user).unwrap_or_default();
        Ok(Self {
            proposal,
            history,
            base,
            job: base.map_or_else(
                || job.clone(),
                |base| job.upgrading(&base.release, history.next_number(), flags.strategy),
            ),
            asked_merge: asked_merge(flags, helm)?,
            merge: merge.unwrap_or(Merge::default_for(helm)),
            base_nulls: nulls_written_back(flags.strategy, &installed, &job.user.values, helm),
        })
    }

    pub fn on(mut self, capabilities: Capabilities) -> Self {
        self.job.options.capabilities = capabilities;
        self
    }

    /// The files under `crds/` that go first. Only an install has any.
    pub fn crds(&self) -> Result<Vec<File>> {
        if self.base.is_some() || self.proposal.skip_crds {
            return Ok(Vec::new());
        }
        let Job { chart, user, options, .. } = &self.job;
        let render = Render::of_values(chart, user.clone(), options);
        match options.check_installable(chart).err().or(render.manifest.as_ref().err().cloned()) {
            Some(error) => {
                Err(self.job.explain(self.job.renderer(), &render, &error, self.proposal.review.show_secrets).into())
            }
            None => Ok(render.resolved.map(|resolved| resolved.crds()).unwrap_or_default()),
        }
    }

    pub fn revision(&self, lookup: Lookup) -> Result<Revision> {
        let renderer = Renderer { lookup, ..self.job.renderer() };
        let render = renderer.render();
        match &render.manifest {
            Ok(manifest) => Ok(self.record(&render, manifest)),
            Err(error) => Err(self.job.explain(renderer, &render, error, self.proposal.review.show_secrets).into()),
        }
    }

    /// The pending revision for a render.
    pub fn record(&self, render: &Render, manifest: &Manifest) -> Revision {
        let mut release = record::of_render(&self.job.chart, render, manifest, self.proposal.subchart_notes);
        release.name = self.history.name.clone();
        release.namespace = self.history.namespace.clone();
        release.version = self.history.next_number();
        release.apply_method = method_of(self.merge);
        let info = &mut release.info;
        let mut labels = self.proposal.labels.clone();
        info.last_deployed = now();
        info.first_deployed =
            self.base.map_or(&*info, |base| &base.release.info).first_deployed.clone().or(info.last_deployed.clone());
        (info.status, info.description) = match self.base {
            Some(_) => (Status::PendingUpgrade, "Preparing upgrade".into()),
            None => (Status::PendingInstall, "Initial install underway".into()),
        };
        if let Some(latest) = self.base.and(self.history.latest()) {
            labels = latest.labels.clone().into_iter().chain(labels).collect();
            labels.retain(|_, value| value != "null");
        }
        Revision { release, labels, uid: String::new() }
    }
}
