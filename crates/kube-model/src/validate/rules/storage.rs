//! Claims, PersistentVolumes and their classes.

use super::volumes::one_source;
use crate::validate::field::{Field, unique};
use crate::validate::formats::Format;

/// The fields of a PersistentVolume's spec that are not a source of storage.
const VOLUME_SETTINGS: &str = "accessModes capacity claimRef mountOptions nodeAffinity \
    persistentVolumeReclaimPolicy storageClassName volumeAttributesClassName volumeMode";

pub(super) fn check(field: &Field, type_name: &str) {
    match type_name {
        "PersistentVolumeClaimSpec" => claim(field),
        "PersistentVolumeSpec" => volume(field),
        "StorageClass" => {
            field.get("provisioner").required().format(Format::AnnotationKey);
            field
                .get("reclaimPolicy")
                .refuse_if(field.get("reclaimPolicy").is("Recycle"), "It must be `Delete` or `Retain`.");
            unique(field.items_of("allowedTopologies"));
            field.get("parameters").key("").forbidden_if(true, "under an empty key");
        }
        "TopologySelectorTerm" => _ = field.get("matchLabelExpressions").required().unique_by("key"),
        "TopologySelectorLabelRequirement" => {
            field.requires("key values").get("key").format(Format::QualifiedName);
            unique(field.items_of("values"));
        }
        "CSIDriverSpec" => {
            field.get("fsGroupPolicy").one_of("File None ReadWriteOnceWithFSType");
            field.items_of("volumeLifecycleModes").for_each(|mode| _ = mode.one_of("Persistent Ephemeral"));
            field.get("tokenRequests").unique_by("audience");
        }
        "TokenRequest" => _ = field.get("expirationSeconds").between(600, 1 << 32),
        "VolumeAttributesClass" => {
            _ = field.requires("driverName parameters").get("driverName").format(Format::DriverName)
        }
        _ => {}
    }
}

fn access_modes(spec: &Field) {
    let modes = spec.get("accessModes");
    let for_one_pod = modes.items().filter(|mode| mode.is("ReadWriteOncePod")).count();
    modes
        .required()
        .refuse_if(for_one_pod > 0 && for_one_pod < modes.len(), "`ReadWriteOncePod` cannot go with another mode.");
    let class = spec.get("storageClassName");
    if !class.is_zero() {
        class.format(Format::DnsName);
    }
}

fn claim(spec: &Field) {
    access_modes(spec);
    spec.get("resources.requests.storage").required().positive();
    let class = spec.get("volumeAttributesClassName");
    if spec.since(34) && !class.is_zero() {
        class.format(Format::DnsName);
    }
    // The server drops a `dataSource` that it does not support, unless `dataSourceRef` is set too.
    let reference = spec.get("dataSourceRef");
    let source = spec.get("dataSource");
    let supported = [("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot")];
    let is_supported = supported.contains(&(source.get("apiGroup").text(), source.get("kind").text()));
    let is_kept = is_supported || reference.is_set() || spec.object()["kind"] != "PersistentVolumeClaim";
    for source in [&source, &reference].into_iter().filter(|source| source.is_set() && is_kept && spec.since(24)) {
        let group = source.requires("kind name").get("apiGroup");
        if group.is_zero() {
            source.get("kind").one_of("PersistentVolumeClaim");
        } else if spec.since(29) {
            group.format(Format::DnsName);
        }
    }
    if source.is_set() && reference.is_set() && spec.since(24) {
        let differs = ["apiGroup", "kind", "name"].iter().any(|name| source.value[name] != reference.value[name]);
        source.refuse_if(differs, "It must equal `dataSourceRef`.");
    }
}

fn volume(spec: &Field) {
    access_modes(spec);
    spec.get("capacity.storage").required().positive();
    for (_, other) in spec.get("capacity").entries().filter(|(name, _)| *name != "storage") {
        other.refuse("The only key of a capacity is `storage`.");
    }
    let has_source = one_source(spec, |name| !VOLUME_SETTINGS.split(' ').any(|setting| setting == name));
    spec.refuse_if(!has_source, "It needs a source of storage, such as `csi`, `nfs` or `hostPath`.");
    if spec.get("local").is_set() {
        spec.requires("nodeAffinity");
    }
}
