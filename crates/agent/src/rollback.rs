//! Rollbacks.

use chartroom_kube_model::{Catalog, Merge, Operation};
use chartroom_release::{Info, Release, Status};

use crate::record::{merge_of, method_of, now};
use crate::rollout::{Phase, Rollout};
use crate::store::not_found;
use crate::transition::Transition;
use crate::{Cluster, Error, ErrorKind, Result, Revision, Rollback};

impl Cluster {
    /// Deploys a copy of an earlier revision. As in Helm, a pending revision does not stop it.
    pub fn rollback(&self, namespace: &str, name: &str, rollback: &Rollback) -> Result<Revision> {
        let history = self.history(namespace, name)?;
        let latest = history.latest().ok_or_else(not_found)?;
        let number = rollback.revision.unwrap_or(latest.number().saturating_sub(1));
        let target = history.revisions.iter().find(|revision| revision.number() == number);
        let target =
            target.ok_or_else(|| Error::new(ErrorKind::NoRelease, format!("release has no {number} version")))?;
        let merge = rollback.merge.unwrap_or(merge_of(&target.release));
        let release = Release {
            version: history.next_number(),
            apply_method: method_of(if self.helm.applies_server_side() { merge } else { Merge::ClientSide }),
            info: Info {
                first_deployed: latest.release.info.first_deployed.clone(),
                last_deployed: now(),
                status: Status::PendingRollback,
                description: format!("Rollback to {number}"),
                notes: target.release.info.notes.clone(),
                ..Info::default()
            },
            ..target.release.clone()
        };
        let mut revision = Revision { release: release.clone(), labels: target.labels.clone(), uid: String::new() };
        if rollback.dry_run {
            return Ok(revision);
        }
        let Rollback { flags, no_hooks, apply_options, .. } = rollback;
        let catalog = Catalog::default();
        let transition = Transition::new(self, &catalog, Operation::Rollback, *flags, Some(&latest.release), &release)?;
        let rollout = Rollout { transition: &transition, history: &history, apply_options, no_hooks: *no_hooks };
        rollout.begin(&revision)?;
        if let Err(mut failure) = rollout.run(&mut revision) {
            let phase = Some(failure.phase).filter(|_| !failure.error.ends_everything());
            match phase {
                Some(Phase::Hooks) => {
                    return Err(failure.error.advising(format!(
                        "As under Helm, revision {} stays pending-rollback, and holds up the next upgrade. Roll back \
                         again, or to skip the hooks run {}.",
                        revision.number(),
                        history.command("rollback", &format!(" {number} --no-hooks"))
                    )));
                }
                Some(Phase::Writes) => rollout.supersede(latest),
                // Helm cleans up after a rollback only if a write was refused.
                _ => failure.created.clear(),
            }
            let error = rollout.fail(&mut revision, *failure)?;
            return Err(if phase == Some(Phase::Wait) { error.after(format!("release {name} failed")) } else { error });
        }
        rollout.succeed(&mut revision, history.deployed())?;
        Ok(revision)
    }
}
