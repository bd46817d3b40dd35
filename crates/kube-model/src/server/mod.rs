//! What the API server does to an object on its way into storage.

mod allocated;
mod defaults;
mod immutable;
mod validate;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

pub(crate) use self::allocated::{carry_over, is_server_owned, unallocated};
pub(crate) use self::defaults::fill_defaults;
pub(crate) use self::immutable::immutable_changes;
pub(crate) use self::validate::{check_applied_nulls, check_manifest, check_merged};
use crate::catalog::{Kind, Source};
use crate::object::{Map, child_map, entries, is_zero, items, text};
use crate::quantity::Quantity;
use crate::schema::Schema;

/// Rewrites an object as a round trip through the server's types would, without adding defaults. An unknown field
/// is dropped unless `live` has it, which shows that the cluster is newer than our schema.
pub(crate) fn normalise(object: &mut Value, live: &Value, kind: Kind) {
    decode(object, live, kind.schema, kind.source != Source::OtherVersion);
    if let (Value::Object(secret), "Secret") = (object, kind.schema.type_name()) {
        fold_string_data(secret);
    }
}

pub(crate) fn fold_string_data(secret: &mut Map) {
    for (name, plain) in entries(&secret.remove("stringData").unwrap_or_default()) {
        let plain = if plain.is_string() || plain.is_null() { text(plain).to_owned() } else { plain.to_string() };
        child_map(secret, "data").insert(name.clone(), BASE64_STANDARD.encode(plain).into());
    }
}

fn decode(value: &mut Value, live: &Value, schema: Schema, prunes: bool) {
    match value {
        Value::Object(map) => map.retain(|name, child| {
            let Some(field) = schema.known_field(name) else { return !prunes || live.get(name).is_some() };
            decode(child, &live[name], field, prunes);
            if !schema.is_built_in {
                return !child.is_null() || field.json_type().is_empty() || field.get("nullable") == true;
            }
            if schema.is_map() && child.is_null() {
                *child = if field.is_quantity() { "0" } else { "" }.into();
            }
            !schema.declares(name) || !is_omitted(schema.type_name(), name, field, child)
        }),
        Value::Array(list) => {
            for (index, item) in list.iter_mut().enumerate() {
                let twin = items(live).get(index).unwrap_or(&live[0]);
                if item.is_null() && schema.is_built_in && schema.item().json_type() == "string" {
                    *item = "".into();
                }
                decode(item, twin, schema.item(), prunes);
            }
        }
        Value::String(encoded) if schema.is_built_in && schema.get("format") == "byte" => {
            encoded.retain(|c| !matches!(c, '\r' | '\n'));
        }
        _ if schema.is_quantity() => {
            if let Some(quantity) = Quantity::of(value) {
                *value = quantity.to_string().into();
            }
        }
        _ => {}
    }
}

/// Whether Go's `omitempty` drops the value. It spares pointers, which the OpenAPI does not mark: most strings are
/// not pointers, and most numbers and flags are.
fn is_omitted(owner: &str, name: &str, field: Schema, value: &Value) -> bool {
    match value {
        _ if !is_zero(value) => false,
        Value::Null => true,
        _ if field.type_name() == "JSON" => false,
        Value::Array(_) => true,
        Value::Object(_) => field.is_map(),
        _ if field.get("default") == value && name != "name" => false,
        Value::String(_) => !matches!(
            (owner, name),
            ("PersistentVolumeClaimSpec", "storageClassName" | "volumeAttributesClassName")
                | ("HostPathVolumeSource", "type")
                | ("HTTPHeader" | "PodDNSConfigOption", "value")
                | ("TypedLocalObjectReference" | "TypedObjectReference", "apiGroup")
        ),
        _ => match name {
            "readOnly" => owner != "CSIVolumeSource",
            "priority" => owner == "CustomResourceColumnDefinition",
            _ if owner == "Probe" => name != "terminationGracePeriodSeconds",
            _ if owner == "JSONSchemaProps" => value.is_boolean() && field.json_type() == "boolean",
            "deprecated"
            | "globalDefault"
            | "healthCheckNodePort"
            | "hostIPC"
            | "hostNetwork"
            | "hostPID"
            | "hostPort"
            | "insecureSkipTLSVerify"
            | "minReadySeconds"
            | "nodePort"
            | "paused"
            | "preserveUnknownFields"
            | "publishNotReadyAddresses"
            | "stdin"
            | "stdinOnce"
            | "targetPort"
            | "tty" => true,
            _ => false,
        },
    }
}
