//! The server's checks of a manifest's shape, and those of its rules that a merge of valid manifests can break.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::object::{entries, is_zero, items};
use crate::schema::{KUBERNETES, Schema};
use crate::{Path, Refusal, RefusalKind, Step};

/// Finds values of the wrong type and, if `is_strict` as under server-side apply, unknown fields and repeated keys.
pub(crate) fn check_manifest(manifest: &Value, live: &Value, schema: Schema, is_strict: bool) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    visit(manifest, live, schema, &mut Path::default(), &mut |value, live, schema, path| {
        let mut refuse = |kind, step: Option<Step>, why: String| {
            refusals.push(Refusal::new(kind, Path(path.0.iter().cloned().chain(step).collect()), why));
        };
        if !has_type(value, schema.json_type()) {
            refuse(
                RefusalKind::Invalid,
                None,
                format!("The server wants a value of type {} here.", schema.json_type()),
            );
        }
        if !is_strict {
            return;
        }
        for (name, _) in
            entries(value).filter(|(name, _)| schema.known_field(name).is_none() && live.get(name).is_none())
        {
            let version = KUBERNETES["version"].as_str().filter(|_| schema.is_built_in);
            let source = version.map_or("The CRD".to_owned(), |version| format!("Kubernetes {version}"));
            let why = format!("{source} has no such field, and server-side apply refuses unknown fields.");
            refuse(RefusalKind::UnknownField, Some(Step::field(name)), why);
        }
        if value.is_array() && schema.is_keyed_list() {
            let mut seen = BTreeSet::new();
            let steps = items(value).iter().map(|item| schema.item_step(item));
            for step in steps.filter(|step| !seen.insert(step.clone())).collect::<BTreeSet<_>>() {
                refuse(
                    RefusalKind::DuplicateKey,
                    Some(step),
                    "Server-side apply refuses two items with one key.".into(),
                );
            }
        }
    });
    refusals
}

/// Other writes drop the nulls that a CRD does not allow, but server-side apply refuses them.
pub(crate) fn check_applied_nulls(object: &Value, schema: Schema) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    visit(object, &Value::Null, schema, &mut Path::default(), &mut |value, _, schema, path| {
        let allows_null = schema.is_built_in || schema.json_type().is_empty() || schema.get("nullable") == true;
        if value.is_null() && !allows_null && schema.get("default").is_null() {
            let why = "The chart sets it to null or the merge empties it, and the CRD does not allow a null.";
            refusals.push(Refusal::new(RefusalKind::Invalid, path.clone(), why));
        }
    });
    refusals
}

fn has_type(value: &Value, json_type: &str) -> bool {
    match json_type {
        _ if value.is_null() => true,
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}

/// Finds alternatives that are both set, as happens when a merge keeps one and the chart sets the other.
pub(crate) fn check_merged(object: &Value, schema: Schema) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    visit(object, &Value::Null, schema, &mut Path::default(), &mut |value, _, schema, path| {
        let count = |names: &[&str]| names.iter().filter(|name| value.get(name).is_some()).count();
        let clash = match schema.type_name() {
            "DeploymentStrategy" | "StatefulSetUpdateStrategy" if value["type"] != "RollingUpdate" => {
                (count(&["rollingUpdate"]) > 0).then_some("`rollingUpdate` beside another type of strategy")
            }
            "EnvVar" => (count(&["value", "valueFrom"]) > 1).then_some("both `value` and `valueFrom`"),
            "Probe" | "LifecycleHandler" => {
                (count(&["exec", "httpGet", "tcpSocket", "grpc", "sleep"]) > 1).then_some("more than one handler")
            }
            "Volume" | "EnvVarSource" => {
                (entries(value).filter(|(name, _)| *name != "name").count() > 1).then_some("more than one source")
            }
            "PodDisruptionBudgetSpec" => {
                (count(&["minAvailable", "maxUnavailable"]) > 1).then_some("both `minAvailable` and `maxUnavailable`")
            }
            "Container" | "ServiceSpec" => repeats_name(&value["ports"]).then_some("two ports with one name"),
            _ => None,
        };
        refusals.extend(clash.map(|clash| {
            Refusal::new(
                RefusalKind::Invalid,
                path.clone(),
                format!("The result has {clash}, which the server refuses."),
            )
        }));
    });
    refusals
}

fn repeats_name(list: &Value) -> bool {
    let mut seen = BTreeSet::new();
    items(list).iter().map(|item| &item["name"]).any(|name| !is_zero(name) && !seen.insert(name.as_str()))
}

fn visit(
    value: &Value,
    live: &Value,
    schema: Schema,
    path: &mut Path,
    check: &mut dyn FnMut(&Value, &Value, Schema, &Path),
) {
    check(value, live, schema, path);
    // A CRD's schema can be huge, and is nearly always generated.
    if schema.type_name() == "JSONSchemaProps" {
        return;
    }
    for (name, child) in entries(value) {
        path.within(Step::field(name), |path| visit(child, &live[name], schema.field(name), path, check));
    }
    for (index, item) in items(value).iter().enumerate() {
        let twin = items(live).get(index).unwrap_or(&live[0]);
        path.within(schema.step_at(index, item), |path| visit(item, twin, schema.item(), path, check));
    }
}
