//! The hooks that an upgrade runs, and what stands in their way.

use chartroom_kube_model::{Merge, Path, Refusal, RefusalKind, Upgrade, Validation};
use chartroom_model::ObjectRef;
use serde_json::Value;

use crate::cluster::Cluster;
use crate::object::Object;
use crate::randomness;
use crate::request::Failure;
use crate::sides::{InstalledSide, NewObjects};

/// The kinds of hook that can hold data. Helm never deletes a hook that is a CRD.
const STORES: [&str; 5] = ["PersistentVolumeClaim", "PersistentVolume", "Namespace", "Secret", "StatefulSet"];

pub(crate) struct DueHook<'a> {
    pub identity: ObjectRef,
    pub object: &'a Object,
    /// The hook as another render writes it, if that differs.
    pub second_render: Option<&'a Object>,
    /// Whether it runs before the objects are written.
    pub runs_first: bool,
    /// The object that Helm deletes to make room for it, if that can hold data.
    pub replaces: Option<Value>,
    pub validation: Validation,
}

pub(crate) fn due<'a>(
    upgrade: &Upgrade,
    cluster: &Cluster,
    installed: &InstalledSide,
    new: &'a NewObjects,
) -> Result<Vec<DueHook<'a>>, Failure> {
    let [first, last] = installed.events();
    let mut due = Vec::new();
    for (object, second_render) in
        new.objects.hooks.iter().zip(randomness::pair(&new.objects.hooks, &new.second_render.hooks))
    {
        if !object.runs_on(first) && !object.runs_on(last) {
            continue;
        }
        let identity = object.hook_identity(upgrade.catalog, upgrade.namespace);
        let policies = object.annotation("helm.sh/hook-delete-policy");
        let makes_room = policies.trim().is_empty() || policies.contains("before-hook-creation");
        let is_store = STORES.contains(&&*identity.kind);
        let is_obstructed = !makes_room && upgrade.merge == Merge::ClientSide;
        let existing =
            (is_store || is_obstructed).then(|| existing(upgrade, cluster, installed, &identity, object)).flatten();
        let mut validation =
            object.checked_json().map(|json| upgrade.catalog.validate(&json, upgrade.merge)).unwrap_or_default();
        if is_obstructed && existing.is_some() {
            let why = "The hook exists from an earlier run, and its delete policy lacks `before-hook-creation`.";
            validation.refusals.push(Refusal::new(RefusalKind::Invalid, Path::default(), why));
        }
        let is_deleted = makes_room || (policies.contains("hook-succeeded") && !is_obstructed);
        let replaces = existing.filter(|_| is_store && is_deleted);
        due.push(DueHook { identity, object, second_render, runs_first: object.runs_on(first), replaces, validation });
    }
    Ok(due)
}

fn existing(
    upgrade: &Upgrade,
    cluster: &Cluster,
    installed: &InstalledSide,
    identity: &ObjectRef,
    hook: &Object,
) -> Option<Value> {
    if cluster.is_reachable() {
        // Helm does not read a hook, so a user who may not can still upgrade.
        return cluster.fetch(identity, &hook.head.api_version).ok()?;
    }
    let given =
        cluster.given.iter().find(|it| upgrade.catalog.identity(it, upgrade.namespace).as_ref() == Ok(identity));
    let is_it = |object: &&Object| object.hook_identity(upgrade.catalog, upgrade.namespace) == *identity;
    given.or_else(|| installed.remains().into_iter().filter(|it| !it.expires()).find(is_it)?.json().ok()).cloned()
}
