//! Uninstalls.

use chartroom_chart::HookEvent;
use chartroom_kube_model::{Catalog, Merge};
use chartroom_model::ObjectRef;
use chartroom_release::Status;
use serde_json::Value;

use crate::error::Context;
use crate::hooks::Hooks;
use crate::object::{Object, RESOURCE_POLICY, documents, flatten, text};
use crate::readiness::Goal;
use crate::record::now;
use crate::store::not_found;
use crate::{Cascade, Cluster, Error, History, Progress, Result, Revision, UninstallOptions};

/// Other kinds follow, by name.
const ORDER: &str = "ValidatingWebhookConfiguration MutatingWebhookConfiguration APIService Ingress IngressClass \
    Service CronJob Job StatefulSet HorizontalPodAutoscaler Deployment ReplicaSet ReplicationController Pod DaemonSet \
    RoleBinding Role ClusterRoleBinding ClusterRole CustomResourceDefinition PersistentVolumeClaim PersistentVolume \
    StorageClass ConfigMap Secret ServiceAccount PodDisruptionBudget PodSecurityPolicy LimitRange ResourceQuota \
    NetworkPolicy Namespace PriorityClass";

impl Cluster {
    /// Deletes a release's objects and records. Gives the objects that their resource policy kept.
    pub fn uninstall(&self, namespace: &str, name: &str, options: &UninstallOptions) -> Result<Vec<ObjectRef>> {
        let history = self.history(namespace, name)?;
        if options.dry_run {
            return history.latest().map(|_| Vec::new()).ok_or_else(not_found);
        }
        let latest =
            history.latest().ok_or_else(not_found).context(format!("uninstall: Release not loaded: {name}"))?;
        match latest.status() {
            Status::Uninstalled if options.keep_history => {
                Err(Error::other(format!("the release named {name:?} is already deleted")))
            }
            Status::Uninstalled => self.purge(&history).map(|()| Vec::new()),
            _ => self.take_down(&history, latest.clone(), options),
        }
    }

    fn take_down(&self, history: &History, mut latest: Revision, options: &UninstallOptions) -> Result<Vec<ObjectRef>> {
        let History { name, namespace, .. } = history;
        let apply_options = &options.apply_options;
        let mut documents = documents(&latest.release.manifest).context("corrupted release record")?;
        documents.sort_by_cached_key(|document| {
            let kind = text(&document["kind"]);
            (ORDER.split(' ').position(|known| known == kind).unwrap_or(usize::MAX), kind.to_owned())
        });
        // Any policy at all spares a document, though Helm mentions only those that say `keep`. It does not look at
        // the items of a list.
        let (spared, doomed): (Vec<_>, Vec<_>) = documents.into_iter().partition(|document| policy(document).is_some());

        let writer = self.writer(Merge::default_for(self.helm));
        let hooks = Hooks { writer, apply_options, namespace: namespace.clone(), are_off: options.no_hooks };
        let info = &mut latest.release.info;
        info.status = Status::Uninstalling;
        info.deleted = now();
        info.description = "Deletion in progress (or silently failed)".into();
        let unfinished = |error: Error| {
            error.advising(format!(
                "To finish, run {} again; --no-hooks skips its hooks.",
                history.command("uninstall", "")
            ))
        };
        hooks.run(&mut latest, HookEvent::PreDelete).map_err(unfinished)?;
        self.save(&latest).map_err(unfinished)?;
        let doomed = self.delete_documents(doomed, namespace, options.cascade);
        let doomed = doomed.context(format!("failed to delete release: {name}")).map_err(unfinished)?;
        let located = spared.iter().filter_map(|document| self.locate(document.clone(), namespace).ok());
        located.for_each(|object| self.report(&object, Progress::Kept, ""));

        let mut errors = Vec::from_iter(
            self.wait(doomed.iter().filter(|_| apply_options.wait), Goal::Gone, apply_options.timeout).err(),
        );
        errors.extend(hooks.run(&mut latest, HookEvent::PostDelete).err());
        if let Some(error) = errors.iter().find(|error| error.ends_everything()) {
            return Err(unfinished(error.clone()));
        }
        latest.release.info.status = Status::Uninstalled;
        latest.release.info.description = apply_options.description.clone().unwrap_or("Uninstallation complete".into());
        let closed = if options.keep_history { self.retire(history, &latest) } else { self.purge(history) };
        errors.extend(closed.map_err(unfinished).err());
        let count = errors.len();
        Error::join(errors, "; ").context(format!("uninstallation completed with {count} error(s)"))?;
        let kept =
            spared.iter().filter(|it| policy(it).is_some_and(|policy| policy.trim().eq_ignore_ascii_case("keep")));
        Ok(kept.filter_map(|document| Catalog::default().identity(document, namespace).ok()).collect())
    }

    fn delete_documents(&self, documents: Vec<Value>, namespace: &str, cascade: Cascade) -> Result<Vec<Object>> {
        let mut items = Vec::new();
        documents.into_iter().for_each(|document| flatten(document, &mut items));
        let objects = items.into_iter().map(|json| self.locate(json, namespace)).collect::<Result<Vec<_>>>();
        let objects = objects.context("unable to build kubernetes objects for delete")?;
        self.delete_all(&objects, cascade).map(|()| objects)
    }

    fn retire(&self, history: &History, latest: &Revision) -> Result<()> {
        self.save(latest)?;
        history.deployed().filter(|old| old.number() != latest.number()).cloned().try_for_each(|mut old| {
            old.release.info.status = Status::Superseded;
            self.save(&old)
        })
    }

    fn purge(&self, history: &History) -> Result<()> {
        history.revisions.iter().try_for_each(|it| self.forget(it)).context("uninstall: Failed to purge the release")
    }
}

fn policy(document: &Value) -> Option<&str> {
    document["metadata"]["annotations"][RESOURCE_POLICY].as_str()
}
