//! Names, labels, annotations and selectors.

use std::collections::BTreeSet;

use crate::catalog::{Kind, Source};
use crate::json::{entries, group, text};
use crate::validate::field::Field;
use crate::validate::formats::Format;

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub(super) fn of_object(root: &Field, kind: Kind, is_applied: bool) {
    let metadata = root.get("metadata");
    let name = metadata.get("name");
    let prefix = metadata.get("generateName");
    let format = name_format(root, kind);
    if prefix.is_zero() {
        name.required();
    } else if name.is_zero() {
        name.refuse_if(is_applied, "It is required, since server-side apply cannot use `generateName`.");
        prefix.refuse_if(
            !format.fits(&format!("{}x", prefix.text())) && prefix.text().len() < 58,
            "It cannot start a valid name.",
        );
    }
    name.format(format);
    if kind.is_namespaced {
        metadata.get("namespace").format(Format::DnsLabel);
    }
    labels_and_annotations(&metadata);
    let group = group(text(&root.value["apiVersion"]));
    let needs_domain =
        matches!(group, "" | "apps" | "batch" | "autoscaling" | "networking.k8s.io" | "rbac.authorization.k8s.io");
    for finalizer in metadata.get("finalizers").item_format(Format::QualifiedName).items() {
        if needs_domain && !finalizer.is("kubernetes orphan foregroundDeletion") {
            finalizer.format(Format::PrefixedName);
        }
    }
    let owners = metadata.get("ownerReferences");
    owners.items().for_each(|owner| _ = owner.requires("apiVersion kind name uid"));
    let controllers = owners.items().filter(|owner| owner.value["controller"] == true);
    let controllers: BTreeSet<_> = controllers.map(|owner| owner.get("uid").text()).collect();
    owners.refuse_if(controllers.len() > 1, "Only one owner can be the controller.");
}

fn name_format(root: &Field, kind: Kind) -> Format {
    match kind.schema.type_name() {
        // An unknown kind may belong to an aggregated server, with names of its own.
        _ if kind.source == Source::Unknown => Format::PathSegment,
        "Service" if !root.since(36) => Format::ServiceName,
        "Service" | "Namespace" => Format::DnsLabel,
        "StatefulSet" if root.since(28) => Format::DnsLabel,
        "Role"
        | "RoleBinding"
        | "ClusterRole"
        | "ClusterRoleBinding"
        | "PodDisruptionBudget"
        | "APIService"
        | "CertificateSigningRequest"
        | "Event"
        | "IPAddress" => Format::PathSegment,
        _ => Format::DnsName,
    }
}

pub(super) fn labels_and_annotations(metadata: &Field) {
    metadata.get("labels").labels();
    let annotations = metadata.get("annotations");
    let size: usize = entries(annotations.value).map(|(key, value)| key.len() + text(value).len()).sum();
    annotations
        .key_format(Format::AnnotationKey)
        .refuse_if(size > MAX_ANNOTATION_BYTES, "It must be at most 256 KiB in all.");
}

pub(super) fn check(field: &Field, type_name: &str) {
    let is_unchecked = || {
        (!field.since(27) && field.is_within("topologySpreadConstraints"))
            || field.is_within("clusterTrustBundle")
            || field.is_within("metrics")
    };
    match type_name {
        "LabelSelector" if !is_unchecked() => _ = field.get("matchLabels").labels(),
        "LabelSelectorRequirement" if !is_unchecked() => {
            field.requires("key operator").get("key").format(Format::QualifiedName);
            let operator = field.get("operator");
            operator.one_of("In NotIn Exists DoesNotExist");
            let values = field.get("values");
            values.set_only_if(operator.is("In NotIn"), "with the operators `In` and `NotIn`");
            if field.since(27) {
                values.item_format(Format::LabelValue);
            }
        }
        _ => {}
    }
}
