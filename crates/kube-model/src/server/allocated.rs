//! The fields that the server or its controllers choose.

use serde_json::Value;

use crate::json::{Map, at, child_map, items, make_map, text};
use crate::path::Path;
use crate::prediction::{Assumption, AssumptionKind};

const ADDRESS_FIELDS: [&str; 4] = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"];

/// Whether a field that the chart does not set is no sign of an edit by hand.
pub(crate) fn is_server_owned(kind: &str, path: &Path) -> bool {
    const WRITTEN_BY_KUBERNETES: [&str; 11] = [
        "autoscaling.alpha.kubernetes.io/",
        "batch.kubernetes.io/",
        "cloud.google.com/neg",
        "control-plane.alpha.kubernetes.io/",
        "deployment.kubernetes.io/",
        "deprecated.daemonset.",
        "kubectl.kubernetes.io/last-applied-configuration",
        "kubernetes.io/service-account.",
        "pv.kubernetes.io/",
        "volume.beta.kubernetes.io/",
        "volume.kubernetes.io/",
    ];
    match (kind, path.fields().collect::<Vec<_>>().as_slice()) {
        (_, ["metadata", "finalizers" | "ownerReferences" | "deletionTimestamp" | "deletionGracePeriodSeconds", ..])
        // These are defaulted from other fields once, and then stay behind when those change.
        | (_, [.., "imagePullPolicy" | "serviceAccount" | "targetPort"] | [.., "caBundle"])
        | ("Service", ["spec", "healthCheckNodePort"] | ["spec", "ports", "nodePort"])
        | ("ServiceAccount", ["secrets", ..])
        | ("Job", ["spec", "selector", ..] | [.., "labels", "controller-uid" | "job-name"])
        | ("PersistentVolumeClaim", ["spec", "volumeName" | "storageClassName"])
        | ("PersistentVolume", ["spec", "claimRef", ..])
        | ("Pod", ["spec", ..]) => true,
        ("Service", ["spec", field]) => ADDRESS_FIELDS.contains(field),
        (_, [.., "annotations" | "labels", name]) => WRITTEN_BY_KUBERNETES.iter().any(|prefix| name.starts_with(prefix)),
        _ => false,
    }
}

/// Brings back what the server will not let a write take from the live object.
pub(crate) fn carry_over(type_name: &str, result: &mut Value, live: &Value) {
    const GENERATION: &str = "deprecated.daemonset.template.generation";
    match (type_name, at(live, "metadata.annotations").get(GENERATION)) {
        ("Service", _) => keep_allocations(result, live),
        ("DaemonSet", Some(generation)) => {
            let metadata = child_map(make_map(result), "metadata");
            child_map(metadata, "annotations").insert(GENERATION.into(), generation.clone());
        }
        _ => {}
    }
}

/// A Service keeps the addresses and ports that it was given for as long as its type has a use for them.
fn keep_allocations(service: &mut Value, live: &Value) {
    let (Some(Value::Object(spec)), before) = (service.get_mut("spec"), &live["spec"]) else { return };
    let snapshot = Value::Object(spec.clone());
    let settle = |map: &mut Map, before: &Value, name: &str, was_used: bool, is_used: bool| match before.get(name) {
        Some(previous) if was_used && is_used => drop(map.entry(name).or_insert_with(|| previous.clone())),
        Some(previous) if was_used && map.get(name) == Some(previous) => drop(map.remove(name)),
        _ => {}
    };
    let mut settle_spec = |names: &[&str], uses: fn(&Value) -> bool| {
        names.iter().for_each(|name| settle(spec, before, name, uses(before), uses(&snapshot)));
    };
    settle_spec(&ADDRESS_FIELDS, |spec| spec["type"] != "ExternalName");
    settle_spec(&["internalTrafficPolicy"], |spec| spec["type"] != "ExternalName");
    settle_spec(&["externalTrafficPolicy"], |spec| has_node_ports(spec) || !items(&spec["externalIPs"]).is_empty());
    settle_spec(&["allocateLoadBalancerNodePorts"], |spec| spec["type"] == "LoadBalancer");
    if snapshot["type"] != "LoadBalancer" {
        settle_spec(&["loadBalancerClass"], |spec| spec["type"] == "LoadBalancer");
    }
    settle_spec(&["healthCheckNodePort"], |spec| {
        spec["type"] == "LoadBalancer" && spec["externalTrafficPolicy"] == "Local"
    });
    // The list follows a change of the single address.
    if let Some(address) = snapshot.get("clusterIP").filter(|address| **address != before["clusterIP"])
        && spec.get("clusterIPs").is_some_and(|list| *list == before["clusterIPs"])
    {
        spec.insert("clusterIPs".into(), vec![address.clone()].into());
    }
    for port in spec.get_mut("ports").and_then(Value::as_array_mut).into_iter().flatten() {
        let twin = |field| items(&before["ports"]).iter().find(|twin| twin[field] == port[field]);
        let is_used = has_node_ports(&snapshot);
        if let (Some(twin), Value::Object(port)) = (twin(if is_used { "name" } else { "nodePort" }), port) {
            settle(port, twin, "nodePort", has_node_ports(before), is_used);
        }
    }
}

fn has_node_ports(spec: &Value) -> bool {
    matches!(text(&spec["type"]), "NodePort" | "LoadBalancer")
}

/// The fields that the server will add to the object, with values that cannot be foreseen.
pub(crate) fn unallocated(type_name: &str, object: &Value) -> Vec<Assumption> {
    let spec = &object["spec"];
    let lacks_node_port = has_node_ports(spec) && items(&spec["ports"]).iter().any(|port| port["nodePort"].is_null());
    let candidates = [
        ("Service", "spec.clusterIP", spec["type"] != "ExternalName", "The server picks the address."),
        ("Pod", "spec.priority", true, "Admission adds the priority, tolerations and service account token."),
        ("Job", "spec.selector", true, "The server generates the selector and its labels."),
        ("PersistentVolumeClaim", "spec.storageClassName", true, "The cluster's default storage class is used."),
    ];
    let missing = candidates
        .into_iter()
        .filter(|(kind, field, applies, _)| *kind == type_name && *applies && at(object, field).is_null())
        .map(|(_, field, _, why)| (field, why));
    let ports =
        (type_name == "Service" && lacks_node_port).then_some(("spec.ports", "The server picks the node ports."));
    missing
        .chain(ports)
        .map(|(field, why)| Assumption::new(AssumptionKind::ServerDefault, Path::dotted(field), why))
        .collect()
}
