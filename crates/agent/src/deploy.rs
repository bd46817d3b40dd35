//! Installs and upgrades.

use std::time::{Duration, Instant};

use chartroom_chart::File;
use chartroom_kube_model::{Catalog, Flags, Merge, Operation};
use chartroom_release::Status;
use chartroom_review::write_nulls;
use chartroom_session::merge_flags;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::draft::{DRY_RUN_COMPLETE, Draft};
use crate::error::Context;
use crate::object::parse;
use crate::readiness::Goal;
use crate::record::lossy;
use crate::resource::Resource;
use crate::rollout::{Phase, Rollout};
use crate::transition::Transition;
use crate::write::Writer;
use crate::{
    ApplyOptions, Cluster, DryRun, Error, ErrorKind, History, Progress, Proposal, Result, Revision, Rollback,
    UninstallOptions,
};

const CRD_TIMEOUT: Duration = Duration::from_secs(60);

/// A file of `crds/`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CrdFile {
    pub path: String,
    pub objects: Vec<Value>,
}

impl CrdFile {
    pub fn read_all(files: &[File]) -> Result<Vec<Self>> {
        let read = |File { path, data }: &File| {
            Ok(Self {
                path: path.clone(),
                objects: parse(&lossy(data)).context(format!("failed to install CRD {path}"))?,
            })
        };
        files.iter().map(read).collect()
    }
}

/// A rendered revision, and how to deploy it.
#[derive(Clone, Copy)]
pub(crate) struct Deployment<'a> {
    pub history: &'a History,
    /// The revision that an upgrade starts from.
    pub base: Option<&'a Revision>,
    /// The nulls that Helm writes into the user values of `base`.
    pub base_nulls: &'a [Vec<String>],
    pub revision: &'a Revision,
    /// What `--server-side` said, which holds for a rollback on failure too.
    pub asked_merge: Option<Merge>,
    pub flags: Flags,
    pub no_hooks: bool,
    pub apply_options: &'a ApplyOptions,
}

impl<'a> Deployment<'a> {
    pub fn of(draft: &'a Draft<'a>, revision: &'a Revision) -> Self {
        let Proposal { flags, apply_options, .. } = draft.proposal;
        Self {
            history: draft.history,
            base: draft.base,
            base_nulls: &draft.base_nulls,
            revision,
            asked_merge: draft.asked_merge,
            flags: merge_flags(*flags),
            no_hooks: flags.no_hooks,
            apply_options,
        }
    }

    pub fn transition(&self, cluster: &'a Cluster, catalog: &'a Catalog<'a>) -> Result<Transition<'a>> {
        let operation = self.base.map_or(Operation::Install, |_| Operation::Upgrade);
        let from = self.base.map(|base| &base.release);
        Transition::new(cluster, catalog, operation, self.flags, from, &self.revision.release)
    }

    /// Fails where Helm would before it writes a revision.
    pub fn checked(&self, cluster: &'a Cluster, catalog: &'a Catalog<'a>) -> Result<Transition<'a>> {
        let mut transition = self.transition(cluster, catalog)?;
        let what = self.base.map_or("install", |_| "update");
        transition.check_ownership().context(format!("unable to continue with {what}"))?;
        Ok(transition)
    }

    pub fn carry_out(&self, cluster: &Cluster) -> Result<Revision> {
        let Self { history, base, apply_options, no_hooks, .. } = *self;
        let catalog = Catalog::default();
        let transition = self.checked(cluster, &catalog)?;
        let rollout = Rollout { transition: &transition, history, apply_options, no_hooks };
        if base.is_none() && apply_options.create_namespace {
            cluster.create_namespace(&history.namespace, transition.upgrade.merge)?;
        }
        let mut revision = self.revision.clone();
        rollout.begin(&revision)?;
        if let Some(mut uninstalled) = history.latest().filter(|_| history.is_vacant()).cloned() {
            uninstalled.release.info.description = "superseded by new release".into();
            rollout.supersede(&uninstalled);
        }
        let mut base = base.cloned();
        base.iter_mut().for_each(|base| write_nulls(&mut base.release.config, self.base_nulls));
        if let Err(failure) = rollout.run(&mut revision) {
            // Helm stores the installed record again when a write or the wait fails, but not when a hook does.
            let is_changed = !self.base_nulls.is_empty() && failure.phase != Phase::Hooks;
            if let Some(Err(error)) =
                base.as_ref().filter(|_| is_changed).map(|base| cluster.uninterruptible().save(base))
            {
                cluster.warn(error);
            }
            let error = rollout.fail(&mut revision, *failure)?;
            return Err(if apply_options.rollback_on_failure {
                self.undo(&cluster.uninterruptible(), error)
            } else {
                error
            });
        }
        let complete = self.base.map_or("Install complete", |_| "Upgrade complete");
        revision.release.info.description = apply_options.description.clone().unwrap_or(complete.into());
        rollout.succeed(&mut revision, &base)?;
        Ok(revision)
    }

    /// Rolls a failed upgrade back, or uninstalls a failed install.
    fn undo(&self, cluster: &Cluster, error: Error) -> Error {
        let Self { history: History { name, namespace, .. }, no_hooks, flags, .. } = *self;
        let flag = cluster.helm.rollback_flag();
        let ApplyOptions { wait_for_jobs, legacy_wait, timeout, .. } = *self.apply_options;
        let apply_options =
            ApplyOptions { wait: true, wait_for_jobs, legacy_wait, timeout, history_max: 0, ..ApplyOptions::default() };
        let (undone, doing, done, original) = match (self.base, self.history.last_good()) {
            (None, _) => {
                let options = UninstallOptions { no_hooks, apply_options, ..UninstallOptions::default() };
                (cluster.uninstall(namespace, name, &options).map(drop), "uninstalling", "uninstalled", "install")
            }
            (_, Some(good)) => {
                let revision = Some(good.number());
                let rollback =
                    Rollback { revision, merge: self.asked_merge, flags, no_hooks, apply_options, dry_run: false };
                (cluster.rollback(namespace, name, &rollback).map(drop), "rolling back", "rolled back", "upgrade")
            }
            (_, None) => {
                return error.after("unable to find a previously successful release when attempting to rollback. original upgrade error");
            }
        };
        match undone {
            Ok(()) => error
                .after(format!("release {name} failed, and has been {done} due to {flag} being set"))
                .advising(None),
            Err(second) => {
                let advice = second.advice.clone().or(error.advice.clone());
                let context =
                    format!("an error occurred while {doing} the release. original {original} error: {error}");
                second.after(context).advising(advice)
            }
        }
    }
}

impl Cluster {
    /// The history of the release that a proposal is about.
    pub fn history_for(&self, proposal: &Proposal) -> Result<History> {
        let release = &proposal.job.options.release;
        self.history(&release.namespace, &release.name)
    }

    /// Installs or upgrades as Helm does, and gives the deployed revision. `history` is from [`Self::history_for`].
    pub fn deploy(&self, proposal: &Proposal, history: &History) -> Result<Revision> {
        let draft = self.draft(proposal, history)?;
        self.install_crds(
            &CrdFile::read_all(&draft.crds()?)?,
            draft.merge,
            merge_flags(proposal.flags),
            &history.namespace,
        )?;
        let draft = draft.on(self.capabilities()?);
        let revision = draft.revision(&|query| self.lookup(query).map_err(|error| error.message))?;
        Deployment::of(&draft, &revision).carry_out(self)
    }

    /// Helm's dry run of the same: it renders and checks ownership, and gives the revision that it would store.
    pub fn dry_run(&self, proposal: &Proposal, history: &History, mode: DryRun) -> Result<Revision> {
        let draft = self.draft(proposal, history)?;
        let cluster = self.expecting(CrdFile::read_all(&draft.crds()?)?.iter().flat_map(|file| &file.objects));
        let draft = draft.on(cluster.capabilities()?);
        let mut revision = draft.revision(&|query| match mode {
            DryRun::Client => Ok(None),
            DryRun::Server => cluster.lookup(query).map_err(|error| error.message),
        })?;
        Deployment::of(&draft, &revision).checked(&cluster, &Catalog::default())?;
        let described = draft.base.and(proposal.apply_options.description.clone());
        revision.release.info.description = described.unwrap_or(DRY_RUN_COMPLETE.into());
        Ok(revision)
    }

    pub(crate) fn draft<'a>(&self, proposal: &'a Proposal<'a>, history: &'a History) -> Result<Draft<'a>> {
        let base = history.base(proposal.intent, self.helm)?;
        if let Some((base, failed)) = base.zip(history.latest().filter(|latest| latest.status() == Status::Failed)) {
            let cause = failed.release.info.description.lines().next().unwrap_or_default();
            let start = base.number();
            self.warn(format!(
                "revision {} failed ({cause}); this upgrade starts from revision {start}",
                failed.number()
            ));
        }
        Draft::new(proposal, history, base)
    }

    /// Creates what is in `crds/`, and waits until the new kinds are served.
    pub(crate) fn install_crds(&self, files: &[CrdFile], merge: Merge, flags: Flags, namespace: &str) -> Result<()> {
        let writer = Writer { forces_conflicts: flags.force_conflicts, ..self.writer(merge) };
        let mut created = Vec::new();
        if let Some(empty) = files.iter().find(|file| file.objects.is_empty() && self.helm.refuses_empty_crd_files()) {
            return Err(Error::other(format!("failed to install CRD {}: resources are empty", empty.path)));
        }
        for (file, json) in files.iter().flat_map(|file| file.objects.iter().map(move |json| (file, json))) {
            match self.locate(json.clone(), namespace).and_then(|object| writer.create(&object).map(|_| object)) {
                Err(error) if error.has_reason("AlreadyExists") => {}
                Err(error) => return Err(error.after(format!("failed to install CRD {}", file.path))),
                Ok(object) => {
                    self.report(&object, Progress::Created, "");
                    created.push(object);
                }
            }
        }
        // This takes a moment and always ends, so there is no progress to tell.
        self.observed(drop).wait(&created, Goal::Ready, CRD_TIMEOUT)?;
        let kinds: Vec<_> = created.iter().flat_map(|crd| Resource::defined_by(&crd.json)).collect();
        let started = Instant::now();
        while !kinds.is_empty() && !self.serves(&kinds)? {
            if started.elapsed() > CRD_TIMEOUT {
                return Err(Error::other("the CRDs are established, but the API server does not list their kinds"));
            }
            self.pause(Duration::from_millis(100))?;
        }
        Ok(())
    }

    /// The server's two ways of listing kinds each lag a little behind its CRDs.
    fn serves(&self, kinds: &[Resource]) -> Result<bool> {
        let listed = self.capabilities()?.api_versions;
        kinds.iter().try_fold(true, |all, kind| {
            Ok(all && listed.contains(&kind.capability()) && self.resource(&kind.api_version, &kind.kind)?.is_some())
        })
    }

    fn create_namespace(&self, name: &str, merge: Merge) -> Result<()> {
        let json =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"name": name}}});
        let namespace = self.locate(json, "")?;
        let live = self.live(&namespace);
        match self.writer(merge).create(&namespace) {
            // An apply labels one that exists, but whoever may use a namespace need not be allowed to write it.
            _ if matches!(live, Ok(Some(_))) => Ok(()),
            // Nor need they be allowed to read it. If it is missing, storing the revision will say so.
            Err(error) if error.kind == ErrorKind::Api(403) && live.is_err() => Ok(()),
            Err(error) if error.has_reason("AlreadyExists") => Ok(()),
            created => created.map(|_| self.report(&namespace, Progress::Created, "")),
        }
    }
}
