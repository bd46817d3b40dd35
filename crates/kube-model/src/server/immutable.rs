//! The fields that cannot change once an object exists.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::compare::{same, walk};
use crate::json::{at, entries, text};
use crate::path::Path;
use crate::prediction::{Refusal, RefusalKind};
use crate::quantity::Quantity;
use crate::schema::Schema;

/// By Go type. `*` stands for every field of `spec` but those after it.
fn fixed_fields(type_name: &str, live: &Value) -> &'static str {
    match type_name {
        "Deployment" | "DaemonSet" | "ReplicaSet" => "spec.selector",
        "StatefulSet" => "spec.selector spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates",
        "Job" => {
            "spec.selector spec.template spec.completions spec.completionMode spec.podFailurePolicy \
             spec.backoffLimitPerIndex spec.managedBy spec.successPolicy"
        }
        "Secret" if live["immutable"] == true => "type immutable data",
        "Secret" => "type",
        "ConfigMap" if live["immutable"] == true => "immutable data binaryData",
        "RoleBinding" | "ClusterRoleBinding" => "roleRef",
        "Service" => "spec.clusterIP spec.healthCheckNodePort",
        "ResourceClaim" | "ResourceClaimTemplate" | "CertificateSigningRequest" | "VolumeAttachment" | "IPAddress" => {
            "spec"
        }
        "ControllerRevision" => "data",
        "PersistentVolumeClaim" => "* volumeAttributesClassName",
        "PersistentVolume" => {
            "* accessModes capacity claimRef mountOptions persistentVolumeReclaimPolicy storageClassName \
             volumeAttributesClassName"
        }
        "Pod" => "* activeDeadlineSeconds schedulingGates terminationGracePeriodSeconds tolerations",
        "StorageClass" => "provisioner parameters reclaimPolicy volumeBindingMode",
        "VolumeAttributesClass" => "driverName parameters",
        "PriorityClass" => "value preemptionPolicy",
        "RuntimeClass" => "handler",
        "IngressClass" => "spec.controller",
        "CSIDriver" => "spec.attachRequired spec.volumeLifecycleModes",
        "ResourceQuota" => "spec.scopes",
        "CSIStorageCapacity" => "nodeTopology storageClassName",
        "EndpointSlice" => "addressType",
        "CustomResourceDefinition" => "spec.group spec.scope spec.names.kind spec.names.plural",
        _ => "",
    }
}

/// `is_bound` is whether a claim has its volume, if that is known.
pub(crate) fn immutable_changes(live: &Value, after: &Value, schema: Schema, is_bound: Option<bool>) -> Vec<Refusal> {
    let type_name = schema.type_name();
    let listed: Vec<_> = fixed_fields(type_name, live).split_whitespace().collect();
    let fields: BTreeSet<String> = match listed.split_first() {
        Some((&"*", free)) => entries(&live["spec"])
            .chain(entries(&after["spec"]))
            .filter(|(name, _)| !free.contains(&name.as_str()))
            .map(|(name, _)| format!("spec.{name}"))
            .collect(),
        _ => listed.into_iter().map(str::to_owned).collect(),
    };
    let mut paths = Vec::new();
    for field in fields {
        let mut path = Path::dotted(&field);
        let mut is_refused = false;
        let field_schema = field.split('.').fold(schema, Schema::field);
        let row = [Some(at(live, &field)), Some(at(after, &field))];
        walk(row, field_schema, &mut path, &mut |leaf, [from, to], schema, _| {
            is_refused |= !same(from, to, schema) && !is_exception(type_name, leaf, from, to, live, is_bound);
        });
        paths.extend(is_refused.then_some(path));
    }
    let explain = |path: Path| {
        let why = match (type_name, path.fields().last()) {
            ("PersistentVolumeClaim", Some("resources")) => {
                "A claim's size can only grow, and only once it is bound.".into()
            }
            (_, Some("data" | "binaryData")) => {
                format!("The {type_name} is marked immutable, so its data cannot change.")
            }
            _ => format!("`{path}` cannot change once the {} exists.", text(&live["kind"])),
        };
        Refusal::new(RefusalKind::ImmutableField, path, why)
    };
    paths.into_iter().map(explain).collect()
}

/// The changes within a fixed field that are allowed after all.
fn is_exception(
    type_name: &str,
    path: &Path,
    from: Option<&Value>,
    to: Option<&Value>,
    live: &Value,
    is_bound: Option<bool>,
) -> bool {
    let size = |value: Option<&Value>| Some(Quantity::of(value?)?.nanos);
    match (type_name, path.fields().collect::<Vec<_>>().as_slice()) {
        // Without the live object, an address that was allocated is unknown; it is never "None".
        ("Service", ["spec", "clusterIP"]) if from.is_none() => {
            at(live, "spec.type") == "ExternalName" || to.is_none_or(|address| address != "None")
        }
        ("Service", _) => from.is_none() || to.is_none(),
        ("PersistentVolumeClaim", ["spec", "volumeName" | "storageClassName"])
        | ("PersistentVolume", ["spec", "nodeAffinity", ..]) => from.is_none(),
        ("PersistentVolumeClaim", ["spec", "resources", "requests", "storage"]) => {
            is_bound != Some(false) && size(to) > size(from)
        }
        ("Pod", ["spec", "containers" | "initContainers", "image"]) => true,
        ("Job", ["spec", "completions"]) => at(live, "spec.completionMode") == "Indexed",
        ("Job", ["spec", "template", "metadata", "labels" | "annotations", ..])
        | ("Job", ["spec", "template", "spec", "nodeSelector" | "tolerations" | "schedulingGates", ..])
        | ("Job", ["spec", "template", "spec", "affinity", "nodeAffinity", ..]) => at(live, "spec.suspend") == true,
        _ => false,
    }
}
