//! The defaults that the API server fills in. Few of the built-in ones are in its OpenAPI.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::json::{Map, child_map, entries, is_zero, text};
use crate::schema::Schema;

/// By Go type.
static CONSTANT: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("defaults.json")).expect("the table of defaults is JSON"));

pub(crate) fn fill_defaults(value: &mut Value, schema: Schema) {
    match value {
        // Nothing in a CRD's schema has a default, and it can be huge.
        _ if schema.type_name() == "JSONSchemaProps" => {}
        Value::Object(map) => {
            let declared =
                schema.defaults().filter(|(name, default)| !(schema.is_built_in && *name == "name" && *default == ""));
            // Versions of a type share its name, but not always its fields.
            let constant = entries(&CONSTANT[schema.type_name()]).filter(|(name, _)| schema.declares(name));
            for (name, default) in constant.chain(declared) {
                if map
                    .get(name)
                    .is_none_or(|value| schema.is_built_in && value == "" && !schema.field(name).is_pointer())
                {
                    map.insert(name.clone(), default.clone());
                }
            }
            fill_dependent(map, schema.type_name());
            map.iter_mut().for_each(|(name, child)| fill_defaults(child, schema.field(name)));
        }
        Value::Array(list) => list.iter_mut().for_each(|item| fill_defaults(item, schema.item())),
        _ => {}
    }
}

fn set_default(map: &mut Map, name: &str, default: impl Into<Value>) {
    map.entry(name).or_insert_with(|| default.into());
}

fn get<'m>(map: &'m Map, name: &str) -> &'m Value {
    map.get(name).unwrap_or(&Value::Null)
}

fn each_map<'m>(map: &'m mut Map, list: &str) -> impl Iterator<Item = &'m mut Map> {
    map.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

fn copy_missing(map: &mut Map, from: &str, to: &str) {
    for (name, value) in entries(&get(map, from).clone()) {
        set_default(child_map(map, to), name, value.clone());
    }
}

/// The defaults that depend on other fields.
fn fill_dependent(map: &mut Map, type_name: &str) {
    match type_name {
        "Container" | "EphemeralContainer" => set_default(map, "imagePullPolicy", pull_policy(text(get(map, "image")))),
        "ImageVolumeSource" => set_default(map, "pullPolicy", pull_policy(text(get(map, "reference")))),
        "PodSpec" => {
            // The deprecated alias is stored too, and brings the account back when only the new name is removed.
            if let Some(account) = map.get("serviceAccountName").or(map.get("serviceAccount")).cloned() {
                map.extend(["serviceAccountName", "serviceAccount"].map(|name| (name.to_owned(), account.clone())));
            }
        }
        "Volume" if map.len() == 1 => set_default(map, "emptyDir", Map::new()),
        "DeploymentStrategy" | "DaemonSetUpdateStrategy" if get(map, "type") == "RollingUpdate" => {
            set_default(map, "rollingUpdate", Map::new());
        }
        "StatefulSetUpdateStrategy" if !map.contains_key("type") => {
            set_default(map, "type", "RollingUpdate");
            set_default(map, "rollingUpdate", Map::new());
        }
        "StatefulSetSpec" => {
            for claim in each_map(map, "volumeClaimTemplates") {
                set_default(claim, "apiVersion", "v1");
                set_default(claim, "kind", "PersistentVolumeClaim");
                set_default(child_map(claim, "status"), "phase", "Pending");
            }
        }
        "LimitRangeItem" if get(map, "type") == "Container" => {
            for (from, to) in [("max", "default"), ("default", "defaultRequest"), ("min", "defaultRequest")] {
                copy_missing(map, from, to);
            }
        }
        "Pod" => {
            let spec = child_map(map, "spec");
            set_default(spec, "enableServiceLinks", true);
            for list in ["containers", "initContainers"] {
                each_map(spec, list)
                    .for_each(|container| copy_missing(child_map(container, "resources"), "limits", "requests"));
            }
        }
        "Job" => fill_job(child_map(map, "spec")),
        "ServiceSpec" => fill_service(map),
        "ServicePort" => set_default(map, "targetPort", get(map, "port").clone()),
        "Subject" if matches!(text(get(map, "kind")), "User" | "Group") => {
            set_default(map, "apiGroup", "rbac.authorization.k8s.io");
        }
        "NetworkPolicySpec" => {
            let types = if map.contains_key("egress") { json!(["Ingress", "Egress"]) } else { json!(["Ingress"]) };
            set_default(map, "policyTypes", types);
        }
        "Namespace" => {
            let metadata = child_map(map, "metadata");
            let name = get(metadata, "name").clone();
            child_map(metadata, "labels").insert("kubernetes.io/metadata.name".into(), name);
        }
        "CustomResourceDefinitionNames" => {
            let kind = text(get(map, "kind")).to_owned();
            set_default(map, "singular", kind.to_lowercase());
            set_default(map, "listKind", kind + "List");
        }
        "HorizontalPodAutoscalerBehavior" => {
            for (direction, rules) in entries(&CONSTANT["HPAScalingRules by direction"]) {
                entries(rules).for_each(|(name, rule)| set_default(child_map(map, direction), name, rule.clone()));
            }
        }
        _ => {}
    }
}

fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let tag = name.rsplit('/').next().and_then(|last| last.split_once(':')).map(|(_, tag)| tag);
    if tag == Some("latest") || (tag.is_none() && digest.is_empty() && !name.is_empty()) {
        "Always"
    } else {
        "IfNotPresent"
    }
}

/// A CronJob's template gets none of these.
fn fill_job(spec: &mut Map) {
    if !spec.contains_key("parallelism") {
        set_default(spec, "completions", 1);
    }
    set_default(spec, "parallelism", 1);
    set_default(spec, "backoffLimit", if spec.contains_key("backoffLimitPerIndex") { i32::MAX } else { 6 });
    set_default(spec, "completionMode", "NonIndexed");
    set_default(spec, "suspend", false);
    set_default(spec, "manualSelector", false);
    let policy = if spec.contains_key("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
    set_default(spec, "podReplacementPolicy", policy);
}

fn fill_service(spec: &mut Map) {
    if get(spec, "sessionAffinity") == "ClientIP" {
        set_default(child_map(child_map(spec, "sessionAffinityConfig"), "clientIP"), "timeoutSeconds", 10800);
    } else {
        spec.remove("sessionAffinityConfig");
    }
    let service_type = text(get(spec, "type")).to_owned();
    if service_type == "ExternalName" {
        return;
    }
    set_default(spec, "internalTrafficPolicy", "Cluster");
    if service_type != "ClusterIP" || !is_zero(get(spec, "externalIPs")) {
        set_default(spec, "externalTrafficPolicy", "Cluster");
    }
    if service_type == "LoadBalancer" {
        set_default(spec, "allocateLoadBalancerNodePorts", true);
    }
}
