//! Brings the cluster from one manifest to another.

use chartroom_kube_model::{Catalog, Flags, Merge, Operation, Upgrade};
use chartroom_release::Release;
use serde_json::Value;

use crate::error::Context;
use crate::object::{Object, RESOURCE_POLICY, drop_bookkeeping, entries_mut, text};
use crate::record::merge_of;
use crate::watch::WatchStarts;
use crate::write::{Writer, owned};
use crate::{Cascade, Cluster, Error, Progress, Result};

/// The objects of two revisions, and how to get from the one to the other.
pub(crate) struct Transition<'a> {
    pub cluster: &'a Cluster,
    pub upgrade: Upgrade<'a>,
    pub old: Vec<Object>,
    /// Marked as the release's.
    pub new: Vec<Object>,
    /// Those of `new` that are in the cluster and not in `old`.
    adopted: Vec<Object>,
}

impl<'a> Transition<'a> {
    pub fn new(
        cluster: &'a Cluster,
        catalog: &'a Catalog<'a>,
        operation: Operation,
        flags: Flags,
        from: Option<&Release>,
        to: &'a Release,
    ) -> Result<Self> {
        let upgrade = Upgrade {
            operation,
            merge: merge_of(to),
            previous_merge: from.map(merge_of),
            flags,
            ..Upgrade::new(&to.name, &to.namespace, cluster.helm, catalog)
        };
        let unbuilt = |which| format!("unable to build kubernetes objects from {which}release manifest");
        let new = cluster.objects(&to.manifest, &to.namespace).context(unbuilt(from.map_or("", |_| "new ")))?;
        let old =
            cluster.objects(from.map_or("", |from| &from.manifest), &to.namespace).context(unbuilt("current "))?;
        let new = new.iter().map(|object| owned(object, &upgrade)).collect::<Result<_>>()?;
        Ok(Self { cluster, upgrade, old, new, adopted: Vec::new() })
    }

    /// Finds the objects that are new to the release and exist, and fails unless it may have them.
    pub fn check_ownership(&mut self) -> Result<()> {
        for object in &self.new {
            if object.among(&self.old).is_some_and(|old| old.resource.api_version == object.resource.api_version) {
                continue;
            }
            let is_generated = !text(&object.json["metadata"]["generateName"]).is_empty();
            if is_generated && object.has_name() && self.cluster.helm.knows_generated_names() {
                return Err(Error::other("metadata.name and metadata.generateName cannot both be set"));
            }
            let unread = format!("could not get information about the resource {}", object.described());
            if !self.cluster.helm.knows_generated_names() {
                object.require_name().context(&unread)?;
            }
            let Some(live) = self.cluster.live(object).context(unread)? else { continue };
            let faults = ownership_faults(&self.upgrade, &live);
            if !faults.is_empty() && !self.upgrade.flags.take_ownership {
                return Err(Error::other(format!(
                    "{} exists and cannot be imported into the current release: invalid ownership metadata; {}",
                    object.described(),
                    faults.join("; ")
                )));
            }
            self.adopted.push(object.clone());
        }
        Ok(())
    }

    pub fn writer(&self) -> Writer<'a> {
        let is_server_side = self.upgrade.merge == Merge::ServerSide;
        Writer {
            cluster: self.cluster,
            is_server_side,
            forces_conflicts: self.upgrade.flags.force_conflicts,
            is_dry: false,
        }
    }

    /// Whether the fields that Helm patched are to count as applied.
    pub fn takes_over(&self) -> bool {
        let Upgrade { merge, operation, previous_merge, .. } = self.upgrade;
        merge == Merge::ServerSide && (operation != Operation::Upgrade || previous_merge == Some(Merge::ClientSide))
    }

    /// The objects that are only in the old manifest.
    pub fn leaving(&self) -> impl Iterator<Item = &Object> {
        self.old.iter().filter(|object| object.among(&self.new).is_none())
    }

    /// Writes the objects, and adds those that it creates to `created`. As in Helm, one that is refused does not
    /// stop the others, but then nothing is deleted.
    pub fn carry_out(&self, created: &mut Vec<Object>, watch_starts: &mut WatchStarts) -> Result<()> {
        if self.upgrade.operation == Operation::Install && self.adopted.is_empty() {
            let writer = Writer { forces_conflicts: false, ..self.writer() };
            return self.cluster.each(&self.new, "\n", |object| {
                watch_starts.note(object, &writer.create(object)?);
                Ok(Some(Progress::Created))
            });
        }
        self.check_flags()?;
        let mut is_stopped = false;
        self.cluster.each(&self.new, " && ", |object| {
            if is_stopped {
                return Ok(None);
            }
            // Helm gives up at the first object that it cannot read or create.
            is_stopped = true;
            let live = object.require_name().and_then(|()| self.cluster.live(object));
            let Some(live) = live.context("could not get information about the resource")? else {
                created.push(object.clone());
                watch_starts.note(object, &self.writer().create(object).context("failed to create resource")?);
                is_stopped = false;
                return Ok(Some(Progress::Created));
            };
            is_stopped = !self.knows(object) && !self.cluster.helm.adopts_on_rollback();
            if is_stopped {
                return Err(Error::other(format!(
                    "no {} with the name {:?} found",
                    object.kind(),
                    object.identity.name
                )));
            }
            self.update(object, &live).map(Some)
        })?;
        match self.cluster.each(self.leaving(), " && ", |object| self.remove(object)) {
            Err(error) if !error.ends_everything() && !self.cluster.helm.minds_failed_deletions() => {
                self.cluster.warn(error);
                Ok(())
            }
            removed => removed,
        }
    }

    /// Whether the object is in the old manifest, or was adopted.
    fn knows(&self, object: &Object) -> bool {
        object.among(&self.old).or(object.among(&self.adopted)).is_some()
    }

    fn check_flags(&self) -> Result<()> {
        let Flags { force_conflicts, force_replace, .. } = self.upgrade.flags;
        Err(Error::other(match self.upgrade.merge {
            Merge::ClientSide if force_conflicts => {
                "invalid client update option(s): forceConflicts enabled when serverSideApply disabled"
            }
            Merge::ServerSide if force_replace => {
                "invalid operation: cannot use server-side apply and force replace together"
            }
            _ => return Ok(()),
        }))
    }

    fn update(&self, object: &Object, live: &Value) -> Result<Progress> {
        let old = object.among(&self.old);
        let mut upgrade = self.upgrade;
        if !self.knows(object) {
            // It came after the ownership check, say from a hook, and Helm compares with it as a rollback does.
            upgrade.operation = Operation::Rollback;
        }
        if self.takes_over() {
            self.writer().take_over(object, live)?;
        }
        let stored = self.writer().update(&upgrade, old.map(|old| &old.json), object, live)?;
        Ok(if contents(stored) == contents(live.clone()) { Progress::Unchanged } else { Progress::Updated })
    }

    fn remove(&self, object: &Object) -> Result<Option<Progress>> {
        let namespace = object.namespace();
        let name = &object.identity.name;
        let kind = object.kind();
        let live = match self.cluster.live(object) {
            Err(error) if !error.ends_everything() => {
                self.cluster
                    .warn(format!("{} left the chart, but cannot be read and so stays: {error}", object.identity));
                None
            }
            live => live?,
        };
        match live {
            None => Ok(None),
            Some(live) if live["metadata"]["annotations"][RESOURCE_POLICY] == "keep" => Ok(Some(Progress::Kept)),
            Some(_) => (self.writer().delete(object, Cascade::Background).map(|_| Some(Progress::Deleted)))
                .context(format!("failed to delete resource namespace={namespace}, name={name}, kind={kind}")),
        }
    }
}

impl Cluster {
    /// Does `work` on each object and reports it, going on after a refusal. The errors are joined by `separator`.
    pub(crate) fn each<'a>(
        &self,
        objects: impl IntoIterator<Item = &'a Object>,
        separator: &str,
        mut work: impl FnMut(&Object) -> Result<Option<Progress>>,
    ) -> Result<()> {
        let mut errors = Vec::new();
        for object in objects {
            match work(object) {
                Ok(progress) => progress.into_iter().for_each(|progress| self.report(object, progress, "")),
                Err(error) => {
                    self.report(object, Progress::Failed, &error.message);
                    errors.push(error);
                }
            }
            if errors.last().is_some_and(Error::ends_everything) {
                break;
            }
        }
        Error::join(errors, separator)
    }

    /// A writer that forces nothing.
    pub(crate) fn writer(&self, merge: Merge) -> Writer<'_> {
        Writer { cluster: self, is_server_side: merge == Merge::ServerSide, forces_conflicts: false, is_dry: false }
    }

    pub(crate) fn delete_all(&self, objects: &[Object], cascade: Cascade) -> Result<()> {
        let writer = self.writer(Merge::ClientSide);
        self.each(objects, "; ", |object| Ok(writer.delete(object, cascade)?.then_some(Progress::Deleted)))
    }
}

/// What a review compares. A write that only changes who manages a field leaves this as it was.
fn contents(mut object: Value) -> Value {
    entries_mut(&mut object).remove("status");
    drop_bookkeeping(&mut object);
    object
}

fn ownership_faults(upgrade: &Upgrade, live: &Value) -> Vec<String> {
    let fault = |(section, key, wanted): (&str, &str, &str)| {
        let cause = match live["metadata"][section].get(key).map(text) {
            None => format!("missing key {key:?}: must be set to {wanted:?}"),
            Some(actual) if actual != wanted => {
                format!("key {key:?} must equal {wanted:?}: current value is {actual:?}")
            }
            Some(_) => return None,
        };
        Some(format!("{} validation error: {cause}", section.trim_end_matches('s')))
    };
    upgrade.ownership().into_iter().filter_map(fault).collect()
}
