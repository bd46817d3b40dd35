//! Roles and their bindings.

use crate::validate::field::Field;
use crate::validate::formats::Format;

const RBAC: &str = "rbac.authorization.k8s.io";

pub(super) fn check(field: &Field, type_name: &str) {
    let is_namespaced = || matches!(field.object()["kind"].as_str(), Some("Role" | "RoleBinding"));
    match type_name {
        "PolicyRule" => {
            let urls = field.requires("verbs").get("nonResourceURLs");
            if urls.forbidden_if(is_namespaced(), "in a Role").is_set() {
                for other in field.each("apiGroups resources resourceNames") {
                    other.forbidden_if(true, "beside `nonResourceURLs`");
                }
            } else {
                field.requires("apiGroups resources");
            }
        }
        "AggregationRule" => _ = field.requires("clusterRoleSelectors"),
        "RoleRef" => {
            field.requires("kind name").get("apiGroup").one_of(RBAC);
            field.get("kind").one_of(if is_namespaced() { "Role ClusterRole" } else { "ClusterRole" });
            field.get("name").format(Format::PathSegment);
        }
        "Subject" => {
            if field.requires("kind name").get("kind").one_of("ServiceAccount User Group").is("ServiceAccount") {
                field.get("name").format(Format::DnsName);
                field.get("apiGroup").forbidden_if(true, "for a ServiceAccount");
                if !is_namespaced() {
                    field.requires("namespace");
                }
            } else {
                field.get("apiGroup").one_of(RBAC);
            }
        }
        _ => {}
    }
}
