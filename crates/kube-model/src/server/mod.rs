//! What the API server does to an object on its way into storage.

mod allocated;
mod defaults;
mod immutable;

use serde_json::Value;

pub(crate) use self::allocated::{carry_over, is_server_owned, unallocated};
pub(crate) use self::defaults::fill_defaults;
pub(crate) use self::immutable::immutable_changes;
use crate::catalog::{Kind, Source};
use crate::json::{Map, is_zero, items};
use crate::object::{fold_string_data, without_bookkeeping};
use crate::quantity::Quantity;
use crate::schema::Schema;

/// The object that the server makes of a manifest.
pub(crate) fn as_stored(manifest: &Value, live: &Value, kind: Kind) -> Value {
    let mut object = without_bookkeeping(manifest);
    normalise(&mut object, live, kind);
    fill_defaults(&mut object, kind.schema);
    object
}

/// Rewrites an object as a round trip through the server's types would, without adding defaults. An unknown field
/// is dropped unless `live` has it, which shows that the cluster is newer than our schema.
pub(crate) fn normalise(object: &mut Value, live: &Value, kind: Kind) {
    decode(object, live, kind.schema, kind.source != Source::OtherVersion);
    if let (Value::Object(secret), "Secret") = (object, kind.schema.type_name()) {
        fold_string_data(secret);
    }
}

fn decode(value: &mut Value, live: &Value, schema: Schema, prunes: bool) {
    match value {
        Value::Object(map) => map.retain(|name, child| {
            let Some(field) = schema.known_field(name) else { return !prunes || live.get(name).is_some() };
            decode(child, &live[name], field, prunes);
            if !schema.is_built_in {
                let is_untyped = field.json_type().is_empty() && field.get("x-kubernetes-int-or-string") != true;
                return !child.is_null() || is_untyped || field.get("nullable") == true;
            }
            if schema.is_map() && child.is_null() {
                *child = if field.is_quantity() { "0" } else { "" }.into();
            }
            !schema.declares(name) || !is_omitted(name, field, child)
        }),
        Value::Array(list) => {
            for (index, item) in list.iter_mut().enumerate() {
                let twin = items(live).get(index).unwrap_or(&live[0]);
                if item.is_null() && schema.is_built_in {
                    *item = match schema.item().json_type() {
                        "string" => "".into(),
                        "object" => Map::new().into(),
                        _ => Value::Null,
                    };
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

/// Whether Go's `omitempty` drops the value. A field without that tag has its zero value as its default.
fn is_omitted(name: &str, field: Schema, value: &Value) -> bool {
    match value {
        _ if !is_zero(value) => false,
        Value::Null => true,
        _ if field.type_name() == "JSON" => false,
        Value::Array(_) => true,
        Value::Object(_) => field.is_map(),
        _ if field.is_pointer() => false,
        _ if field.json_type().is_empty() => field.type_name() == "IntOrString" && name == "targetPort",
        _ => field.get("default") != value || name == "name",
    }
}
