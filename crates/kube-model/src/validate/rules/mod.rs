//! The rules of the built-in kinds that their schemas do not state, by the type that they apply to.
//!
//! A rule sees the object with the server's defaults. `since` confines a rule to the versions of Kubernetes that are
//! known to have it. Fields behind a feature gate that is off by default have no rules, since the server drops them.

mod access;
mod admission;
mod cluster;
mod containers;
mod metadata;
mod network;
mod pods;
mod scaling;
mod services;
mod storage;
mod updates;
mod volumes;
mod workloads;

use serde_json::Value;

use super::field::{Field, alternatives};
use crate::catalog::{Kind, Source};
use crate::json::{items, text};
use crate::schema::Schema;

/// `before` is the object that an update replaces, or null.
pub(super) fn check(root: &Field, before: &Value, kind: Kind, is_applied: bool) {
    metadata::of_object(root, kind, is_applied);
    if kind.source == Source::BuiltIn {
        walk(root, kind.schema);
        if !before.is_null() {
            updates::check(root, before, kind.schema.type_name());
        }
    }
}

fn walk(field: &Field, schema: Schema) {
    let name = schema.type_name();
    match schema.package() {
        "" => {}
        "apiextensions" if name == "JSONSchemaProps" => return,
        "meta" => metadata::check(field, name),
        "core" => {
            for check in
                [containers::check, pods::check, volumes::check, services::check, storage::check, cluster::check]
            {
                check(field, name);
            }
        }
        "apps" | "batch" => workloads::check(field, name),
        "autoscaling" | "policy" => scaling::check(field, name),
        "networking" | "discovery" => network::check(field, name),
        "rbac" => access::check(field, name),
        "admissionregistration" | "apiextensions" | "apiregistration" => admission::check(field, name),
        "storage" => storage::check(field, name),
        "scheduling" | "node" | "coordination" | "flowcontrol" | "resource" => cluster::check_extension(field, name),
        _ => {}
    }
    match field.value {
        Value::String(_) => check_enum(field, schema),
        Value::Array(_) => field.items().for_each(|item| walk(&item, schema.item())),
        _ => field.entries().for_each(|(name, child)| walk(&child, schema.field(name))),
    }
}

fn check_enum(field: &Field, schema: Schema) {
    let allowed = items(schema.get("enum"));
    let is_ignored = match field.name() {
        "stopSignal" => true,
        "reclaimPolicy" => field.is_zero(),
        "procMount" | "supplementalGroupsPolicy" => !field.since(33),
        "nodeAffinityPolicy" | "nodeTaintsPolicy" => !field.since(26),
        "unhealthyPodEvictionPolicy" => !field.since(27),
        "podReplacementPolicy" => !field.since(29),
        "pullPolicy" => !field.since(35),
        "effect" | "operator" if field.is_within("devices") => true,
        _ => false,
    };
    if !allowed.is_empty() && !allowed.contains(field.value) && !is_ignored {
        field.refuse(format!("It must be {}.", alternatives(allowed.iter().map(text).filter(|word| !word.is_empty()))));
    }
}
