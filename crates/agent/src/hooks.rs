//! Runs the hooks of one event.

use chartroom_chart::HookEvent;
use chartroom_release::{Hook, HookRun, Status};

use crate::api::Call;
use crate::error::Context;
use crate::object::{CRD, Object, items, text};
use crate::readiness::Goal;
use crate::record::{lossy, now};
use crate::resource::escaped;
use crate::watch::WatchStarts;
use crate::write::Writer;
use crate::{ApplyOptions, Cascade, Error, Event, Progress, Result, Revision};

const BEFORE_CREATION: &str = "before-hook-creation";
const SUCCEEDED: &str = "hook-succeeded";
const FAILED: &str = "hook-failed";

pub(crate) struct Hooks<'a> {
    pub writer: Writer<'a>,
    pub apply_options: &'a ApplyOptions,
    pub namespace: String,
    /// `--no-hooks`.
    pub are_off: bool,
}

impl Hooks<'_> {
    /// Runs them one at a time, and notes in `revision` how each went.
    pub fn run(&self, revision: &mut Revision, event: HookEvent) -> Result<()> {
        let hooks = &revision.release.hooks;
        let is_due = |&index: &usize| !self.are_off && hooks[index].events.iter().any(|name| name == event.name());
        let mut due: Vec<_> = (0..hooks.len()).filter(is_due).collect();
        due.sort_by_key(|&index| (hooks[index].weight, &hooks[index].name));
        for (position, &index) in due.iter().enumerate() {
            let mut watch_starts = WatchStarts::default();
            let objects = self.start(revision, index, event, &mut watch_starts)?;
            let awaited = objects.iter().filter(|object| runs(object.kind()));
            let outcome =
                self.writer.cluster.wait_since(&watch_starts, awaited, Goal::Finished, self.apply_options.timeout);
            finish(&mut revision.release.hooks[index], outcome.is_ok());
            if let Err(error) = outcome {
                let hooks = &revision.release.hooks;
                if !error.ends_everything() {
                    self.show_logs(&hooks[index], FAILED);
                    let earlier = due[..position].iter().map(|&index| (index, SUCCEEDED));
                    let deletions = [(index, FAILED)]
                        .into_iter()
                        .chain(earlier)
                        .map(|(it, policy)| self.delete(&hooks[it], policy));
                    deletions.filter_map(Result::err).for_each(|error| self.writer.cluster.warn(error));
                }
                return Err(error);
            }
        }
        due.iter().rev().map(|&index| &revision.release.hooks[index]).try_for_each(|hook| {
            self.show_logs(hook, SUCCEEDED);
            self.delete(hook, SUCCEEDED)
        })
    }

    /// Creates a hook's objects, and gives them with the names that they got.
    fn start(
        &self,
        revision: &mut Revision,
        index: usize,
        event: HookEvent,
        watch_starts: &mut WatchStarts,
    ) -> Result<Vec<Object>> {
        let cluster = self.writer.cluster;
        let event = event.name();
        let hook = &mut revision.release.hooks[index];
        if hook.delete_policies.is_empty() {
            hook.delete_policies.push(BEFORE_CREATION.into());
        }
        let objects = cluster.objects(&hook.manifest, &self.namespace);
        let mut objects =
            objects.context(format!("unable to build kubernetes object for {event} hook {}", hook.path))?;
        self.delete(hook, BEFORE_CREATION)?;
        hook.last_run = HookRun { started_at: now(), phase: "Running".into(), ..HookRun::default() };
        // Only a hook that takes time can be seen running, but any delete hook shows that an uninstall has begun.
        if runs(&hook.kind) || revision.status() == Status::Uninstalling {
            cluster.save(revision)?;
        }
        let hook = &mut revision.release.hooks[index];
        for object in &mut objects {
            let created = self.writer.create(object).inspect_err(|error| {
                finish(hook, false);
                cluster.report(object, Progress::Failed, &error.message);
            });
            let created = created.context(format!("warning: Hook {event} {} failed", hook.path))?;
            object.identity.name = text(&created["metadata"]["name"]).into();
            object.json["metadata"]["name"] = object.identity.name.clone().into();
            watch_starts.note(object, &created);
            cluster.report(object, Progress::Created, &format!("{event} hook"));
        }
        Ok(objects)
    }

    fn delete(&self, hook: &Hook, policy: &str) -> Result<()> {
        // Deleting a CRD would take every object of its kind with it.
        if hook.kind == CRD || !hook.delete_policies.iter().any(|name| name == policy) {
            return Ok(());
        }
        let cluster = self.writer.cluster;
        let objects = cluster.objects(&hook.manifest, &self.namespace)?;
        objects.iter().try_for_each(Object::require_name)?;
        cluster.delete_all(&objects, Cascade::Background)?;
        // The result of a Pod that is still on its way out must not pass for that of the next.
        let must_be_gone = policy == BEFORE_CREATION && runs(&hook.kind);
        if must_be_gone || self.apply_options.waits() || cluster.helm.always_awaits_deleted_hooks() {
            cluster.wait(&objects, Goal::Gone, self.apply_options.timeout)?;
        }
        Ok(())
    }

    fn show_logs(&self, hook: &Hook, policy: &str) {
        if runs(&hook.kind) && hook.output_log_policies.iter().any(|name| name == policy) {
            let warn =
                |error: Error| self.writer.cluster.warn(error.after(format!("no logs for the hook {}", hook.name)));
            self.fetch_logs(hook).unwrap_or_else(warn);
        }
    }

    fn fetch_logs(&self, hook: &Hook) -> Result<()> {
        let cluster = self.writer.cluster;
        let selector = if hook.kind == "Job" { "labelSelector=job-name" } else { "fieldSelector=metadata.name" };
        for object in cluster.objects(&hook.manifest, &self.namespace)? {
            let path = format!("/api/v1/namespaces/{}/pods", escaped(object.namespace()));
            for pod in items(&cluster.list(&path, &format!("&{selector}%3D{}", escaped(&hook.name)))?["items"]) {
                let name = text(&pod["metadata"]["name"]);
                for container in items(&pod["spec"]["containers"]).iter().map(|container| text(&container["name"])) {
                    let log = format!("{path}/{}/log?container={}", escaped(name), escaped(container));
                    let text = lossy(&cluster.send_for_bytes(&Call { accept: "*/*", ..Call::get(&log) })?);
                    cluster.tell(Event::Log { pod: name.into(), container: container.into(), text });
                }
            }
        }
        Ok(())
    }
}

/// Only these kinds are waited for.
fn runs(kind: &str) -> bool {
    matches!(kind, "Job" | "Pod")
}

fn finish(hook: &mut Hook, has_succeeded: bool) {
    hook.last_run.completed_at = now();
    hook.last_run.phase = if has_succeeded { "Succeeded" } else { "Failed" }.into();
}
