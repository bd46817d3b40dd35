//! Renders the next revision.

use chartroom_chart::{File, Manifest, Options, Render, UserValues};
use chartroom_explain::{Explainer, Lookup, Renderer};
use chartroom_kube_model::Merge;
use chartroom_release::Status;
use chartroom_review::{Carried, Record, StoredValues, carry};
use chartroom_template::Capabilities;

use crate::record::{self, merge_of, method_of, now};
use crate::store::SYSTEM_LABELS;
use crate::{Error, History, Proposal, Result, Revision};

pub(crate) const DRY_RUN_COMPLETE: &str = "Dry run complete";

/// What `helm install --dry-run=client` shows. It needs no cluster.
pub fn rehearse_install(proposal: &Proposal) -> Result<Revision> {
    let release = &proposal.settings.options.release;
    let history = History { name: release.name.clone(), namespace: release.namespace.clone(), revisions: Vec::new() };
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
    pub options: Options,
    pub merge: Merge,
    user: UserValues,
}

impl<'a> Draft<'a> {
    pub fn new(proposal: &'a Proposal<'a>, history: &'a History, base: Option<&'a Revision>) -> Result<Self> {
        if proposal.labels.keys().any(|key| SYSTEM_LABELS.contains(&key.as_str())) {
            let names = SYSTEM_LABELS.join(" ");
            return Err(Error::other(format!(
                "user supplied labels contains system reserved label name. System labels: [{names}]"
            )));
        }
        let helm = proposal.chart.helm();
        let installed = base.map_or_else(StoredValues::default, |base| Record::from(&base.release).values);
        let Carried { user, defaults, .. } = carry(proposal.strategy, &installed, proposal.values.clone(), helm);
        let mut options = Options { defaults: base.and(defaults), trace: false, ..proposal.settings.options.clone() };
        // Even over an uninstalled release, Helm renders an install as revision 1.
        options.release.revision = base.map_or(1, |_| history.next_number());
        options.release.is_upgrade = base.is_some();
        let followed = base.and(history.latest()).map(|latest| merge_of(&latest.release));
        let merge = proposal.settings.merge.or(followed).filter(|_| helm.applies_server_side());
        Ok(Self { proposal, history, base, options, merge: merge.unwrap_or(Merge::default_for(helm)), user })
    }

    pub fn on(mut self, capabilities: Capabilities) -> Self {
        self.options.capabilities = capabilities;
        self
    }

    /// The files under `crds/` that go first. Only an install has any.
    pub fn crds(&self) -> Result<Vec<File>> {
        if self.base.is_some() || self.proposal.skip_crds {
            return Ok(Vec::new());
        }
        let chart = self.proposal.chart;
        let render = Render::of_values(chart, self.user.clone(), &self.options);
        let refusal = self.options.check_installable(chart).err().or(render.manifest.as_ref().err().cloned());
        match refusal {
            Some(error) => Err(self.explained(&error, &render)),
            None => Ok(render.resolved.map(|resolved| resolved.crds()).unwrap_or_default()),
        }
    }

    pub fn revision(&self, lookup: Lookup) -> Result<Revision> {
        let (chart, env) = (self.proposal.chart, self.proposal.settings.env.clone());
        let renderer = Renderer { chart, user: self.user.clone(), options: self.options.clone(), env, lookup };
        let render = renderer.render();
        match &render.manifest {
            Ok(manifest) => Ok(self.record(&render, manifest)),
            Err(error) => Err(self.explained(error, renderer.retrace(error).as_ref().unwrap_or(&render))),
        }
    }

    fn explained(&self, error: &chartroom_chart::Error, render: &Render) -> Error {
        let explainer =
            Explainer::new(self.proposal.chart, render).showing_secrets(self.proposal.settings.show_secrets);
        Error { findings: explainer.errors(), ..Error::other(error) }
    }

    /// The pending revision for a render.
    pub fn record(&self, render: &Render, manifest: &Manifest) -> Revision {
        let mut release = record::of_render(self.proposal.chart, render, manifest, self.proposal.subchart_notes);
        (release.name, release.namespace) = (self.history.name.clone(), self.history.namespace.clone());
        (release.version, release.apply_method) = (self.history.next_number(), method_of(self.merge));
        let (info, mut labels) = (&mut release.info, self.proposal.labels.clone());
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
