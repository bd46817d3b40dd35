//! The course that an install, an upgrade and a rollback share, from the pending record to the final one.

use chartroom_chart::HookEvent;
use chartroom_kube_model::Operation;
use chartroom_release::Status;

use crate::error::Context;
use crate::hooks::Hooks;
use crate::object::Object;
use crate::readiness::Goal;
use crate::transition::Transition;
use crate::watch::WatchStarts;
use crate::{ApplyOptions, Cascade, Error, ErrorKind, History, Result, Revision};

pub(crate) struct Rollout<'a> {
    pub transition: &'a Transition<'a>,
    pub history: &'a History,
    pub apply_options: &'a ApplyOptions,
    pub no_hooks: bool,
}

/// A rollout that stopped after its revision was stored.
pub(crate) struct RolloutFailure {
    pub error: Error,
    pub phase: Phase,
    pub created: Vec<Object>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Hooks,
    Writes,
    Wait,
}

impl Rollout<'_> {
    /// Makes room for the revision and stores it. From here on, the revision must be ended one way or the other.
    pub fn begin(&self, revision: &Revision) -> Result<()> {
        let cluster = self.transition.cluster;
        let limit =
            if self.transition.upgrade.operation == Operation::Install { 0 } else { self.apply_options.history_max };
        self.history.excess(limit).try_for_each(|old| cluster.forget(old)).context("cannot prune the history")?;
        cluster.pause(std::time::Duration::ZERO)?;
        cluster.claim(revision, false).map_err(|error| match error.is_outage() {
            true => error.advising(format!(
                "No object was changed, but the record of revision {} may have been stored. If so it is pending, and \
                 holds up the next upgrade: once the cluster allows, {}.",
                revision.number(),
                self.history.way_back()
            )),
            false => error,
        })
    }

    /// Runs the hooks, writes the objects and waits.
    pub fn run(&self, revision: &mut Revision) -> Result<(), Box<RolloutFailure>> {
        let Transition { cluster, upgrade, .. } = self.transition;
        let apply_options = self.apply_options;
        let (before, after) = match upgrade.operation {
            Operation::Install => (HookEvent::PreInstall, HookEvent::PostInstall),
            Operation::Upgrade => (HookEvent::PreUpgrade, HookEvent::PostUpgrade),
            Operation::Rollback => (HookEvent::PreRollback, HookEvent::PostRollback),
        };
        let writer = cluster.writer(upgrade.merge);
        let namespace = upgrade.namespace.into();
        let hooks = Hooks { writer, apply_options, namespace, are_off: self.no_hooks };
        let mut run_hooks = |event: HookEvent| match upgrade.operation {
            Operation::Install => hooks.run(revision, event).context(format!("failed {}", event.name())),
            Operation::Upgrade => hooks.run(revision, event).context(format!("{} hooks failed", event.name())),
            Operation::Rollback => hooks.run(revision, event),
        };
        let mut created = Vec::new();
        let mut watch_starts = WatchStarts::default();
        let during = |phase| move |error| (phase, error);
        (run_hooks(before).map_err(during(Phase::Hooks)))
            .and_then(|()| self.transition.carry_out(&mut created, &mut watch_starts).map_err(during(Phase::Writes)))
            .and_then(|()| self.wait(&watch_starts).map_err(during(Phase::Wait)))
            .and_then(|()| run_hooks(after).map_err(during(Phase::Hooks)))
            .map_err(|(phase, error)| Box::new(RolloutFailure { error, phase, created }))
    }

    fn wait(&self, watch_starts: &WatchStarts) -> Result<()> {
        let Transition { cluster, new, .. } = self.transition;
        let apply_options = self.apply_options;
        let goal = match apply_options.wait_for_jobs {
            _ if apply_options.legacy_wait || !cluster.helm.waits_by_kstatus() => Goal::LegacyReady,
            true => Goal::ReadyWithJobs,
            false => Goal::Ready,
        };
        let has_jobs = apply_options.wait_for_jobs || goal != Goal::LegacyReady;
        let awaited = new.iter().filter(|object| apply_options.waits() && (has_jobs || object.kind() != "Job"));
        cluster.wait_since(watch_starts, awaited, goal, apply_options.timeout)
    }

    /// Marks the revision deployed, and the `replaced` ones superseded.
    pub fn succeed<'a>(&self, revision: &mut Revision, replaced: impl IntoIterator<Item = &'a Revision>) -> Result<()> {
        replaced.into_iter().for_each(|old| self.supersede(old));
        revision.release.info.status = Status::Deployed;
        let saved =
            self.transition.cluster.save(revision).context("the objects are in place, but that is not recorded");
        saved.map_err(|error| error.advising(self.stranded(revision)))
    }

    pub fn supersede(&self, old: &Revision) {
        let cluster = self.transition.cluster;
        let mut old = old.clone();
        old.release.info.status = Status::Superseded;
        match cluster.save(&old) {
            // A revision that was not the last deployed one may have been pruned.
            Err(error) if !error.is_not_found() => {
                cluster.warn(error.after(format!("revision {} is not marked superseded", old.number())))
            }
            _ => {}
        }
    }

    /// Marks the revision failed, and cleans up if that was asked for. `Err` if the record cannot be written.
    pub fn fail(&self, revision: &mut Revision, failure: RolloutFailure) -> Result<Error> {
        let cluster = self.transition.cluster.uninterruptible();
        let RolloutFailure { mut error, created, phase } = failure;
        let what = match self.transition.upgrade.operation {
            Operation::Install => "Release",
            Operation::Upgrade => "Upgrade",
            Operation::Rollback if phase == Phase::Wait => "Release",
            Operation::Rollback => "Rollback",
        };
        let release = &mut revision.release;
        release.info.status = Status::Failed;
        release.info.description = format!("{what} {:?} failed: {error}", release.name);
        if let Err(unsaved) = cluster.save(revision) {
            if error.kind != ErrorKind::Connection {
                cluster.warn(unsaved);
            }
            return Err(error.advising(self.stranded(revision)));
        }
        if self.apply_options.cleanup_on_fail
            && let Err(left) = cluster.delete_all(&created, Cascade::Background)
        {
            error.message += &format!(": unable to cleanup resources: {left}");
        }
        let how = if error.kind == ErrorKind::Interrupted { "was interrupted, and is marked" } else { "is marked" };
        Ok(error.advising(format!(
            "Revision {} {how} failed. What it changed before that stays changed. Upgrade again, or {}.",
            revision.number(),
            self.history.way_back()
        )))
    }

    fn stranded(&self, revision: &Revision) -> String {
        format!(
            "The record of revision {} could not be updated, so it may still be pending, and hold up the next upgrade. \
             Once the cluster allows, {}.",
            revision.number(),
            self.history.way_back()
        )
    }
}
