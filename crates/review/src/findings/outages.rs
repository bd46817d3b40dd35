//! What stops working because one object no longer finds another, after the upgrade or after its failure.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_kube_model::has_labels;
use chartroom_kube_model::json::{at, is_zero, items, text};
use chartroom_model::words::names;
use chartroom_model::{Action, Finding, FindingKind, ObjectRef, Severity};
use serde_json::Value;

use super::pods::{DATA_FIELDS, containers, pod_template};
use crate::change::ObjectChange;
use crate::hooks::DueHook;
use crate::object::CRD;

/// An object of the core group that another one needs, by kind and name, and the key that it needs in it.
type Need<'a> = (&'a str, &'a str, Option<&'a str>);

pub(super) fn all(changes: &[ObjectChange], hooks: &[DueHook]) -> Vec<Finding> {
    if changes.iter().all(|object| object.prediction.action == Action::None) {
        return Vec::new();
    }
    let fails = changes.iter().any(|object| !object.prediction.refusals.is_empty());
    let when = if fails { "once the upgrade has failed halfway, " } else { "" };
    let outage = |object: &ObjectChange, what: String, related: Vec<ObjectRef>| {
        let finding =
            Finding::new(FindingKind::Outage, Severity::Warning, format!("{when}`{}` {what}", object.identity()));
        Finding { related, ..finding.of(object.identity()) }
    };
    let is_hook =
        |object: &ObjectChange| hooks.iter().any(|hook| hook.identity == *object.identity() && !hook.runs_first);
    let touched = changes
        .iter()
        .filter(|it| it.identity().group.is_empty() && it.prediction.action != Action::None && !is_hook(it));
    let touched: BTreeMap<_, _> =
        touched.map(|it| ((&it.identity().namespace, it.kind(), &*it.identity().name), it)).collect();
    let pods = [pods_of(changes, ObjectChange::before), pods_of(changes, ObjectChange::after)];

    let mut findings = Vec::new();
    for object in changes.iter().filter(|object| object.kind() != CRD) {
        let Some(after) = object.after() else { continue };
        let namespace = &object.identity().namespace;
        if let Some(before) = object.before().filter(|_| object.is("", "Service")) {
            let was = selected(before, namespace, &pods[0]);
            let selects = !is_zero(at(after, "spec.selector")) && at(after, "spec.type") != "ExternalName";
            if selects && !was.is_empty() && selected(after, namespace, &pods[1]).is_empty() {
                findings.push(outage(
                    object,
                    format!("selects no pod, where it selected those of {}", names(&was)),
                    was,
                ));
            }
        }
        for (kind, name, key) in needs(after) {
            let Some(needed) = touched.get(&(namespace, kind, name)) else { continue };
            let has_key =
                |json: &Value| key.is_none_or(|key| DATA_FIELDS.iter().any(|field| json[field].get(key).is_some()));
            let target = needed.identity();
            let what = match (needed.before(), needed.after()) {
                (Some(_), None) => format!("needs `{target}`, which is deleted"),
                (None, None) if needed.new.is_some() => format!("needs `{target}`, which is not created"),
                (before, Some(after)) if !has_key(after) && before.is_some_and(has_key) => {
                    format!("needs the key `{}` of `{target}`, which goes", key.unwrap_or_default())
                }
                _ => continue,
            };
            findings.push(outage(object, what, vec![target.clone()]));
        }
    }
    findings.dedup();
    findings
}

/// Each workload with the labels of its pods, in the `state` before or after. A Job's pods serve nothing for long.
fn pods_of<'c, 'a>(
    changes: &'c [ObjectChange<'a>],
    state: fn(&'c ObjectChange<'a>) -> Option<&'c Value>,
) -> Vec<(&'c ObjectRef, &'c Value)> {
    let workloads =
        changes.iter().filter(|object| !matches!(object.kind(), CRD | "ConfigMap" | "Secret" | "Job" | "CronJob"));
    workloads
        .filter_map(|object| Some((object.identity(), at(pod_template(state(object)?)?, "metadata.labels"))))
        .collect()
}

fn selected(service: &Value, namespace: &Option<String>, pods: &[(&ObjectRef, &Value)]) -> Vec<ObjectRef> {
    let selector = at(service, "spec.selector");
    let matching =
        pods.iter().filter(|(workload, labels)| workload.namespace == *namespace && has_labels(selector, labels));
    matching.filter(|_| !is_zero(selector)).map(|(workload, _)| (*workload).clone()).collect()
}

/// What a workload's pods cannot start without, or an Ingress cannot route without.
fn needs(object: &Value) -> BTreeSet<Need<'_>> {
    let mut needs = BTreeSet::new();
    if object["kind"] == "Ingress" {
        let paths = items(at(object, "spec.rules")).iter().flat_map(|rule| items(at(rule, "http.paths")));
        let backends = paths.map(|path| &path["backend"]).chain([at(object, "spec.defaultBackend")]);
        needs.extend(backends.map(|backend| ("Service", text(at(backend, "service.name")), None)));
        needs.extend(items(at(object, "spec.tls")).iter().map(|tls| ("Secret", text(&tls["secretName"]), None)));
    }
    let Some(pod) = pod_template(object) else { return needs };
    let spec = &pod["spec"];
    needs.insert(("ServiceAccount", text(&spec["serviceAccountName"]), None));
    let mut references = Vec::new();
    references.extend(items(&spec["imagePullSecrets"]).iter().map(|secret| ("Secret", secret)));
    for volume in items(&spec["volumes"]) {
        references.push(("PersistentVolumeClaim", &volume["persistentVolumeClaim"]));
        for source in items(at(volume, "projected.sources")).iter().chain([volume]) {
            references.extend([("Secret", &source["secret"]), ("ConfigMap", &source["configMap"])]);
        }
    }
    for container in containers(pod) {
        for source in items(&container["envFrom"]) {
            references.extend([("Secret", &source["secretRef"]), ("ConfigMap", &source["configMapRef"])]);
        }
        for source in items(&container["env"]).iter().map(|variable| &variable["valueFrom"]) {
            references.extend([("Secret", &source["secretKeyRef"]), ("ConfigMap", &source["configMapKeyRef"])]);
        }
    }
    for (kind, reference) in references.into_iter().filter(|(_, reference)| reference["optional"] != true) {
        let Some(name) = ["name", "secretName", "claimName"].iter().find_map(|field| reference[field].as_str()) else {
            continue;
        };
        let keyed = items(&reference["items"]).iter().chain([reference]);
        needs.extend(keyed.map(|item| (kind, name, item["key"].as_str())));
    }
    needs
}
