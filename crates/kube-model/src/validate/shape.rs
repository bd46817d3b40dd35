//! What is refused while a manifest is being read: wrong types, unknown fields and lists that cannot be merged.

use std::collections::BTreeSet;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

use super::field::Field;
use crate::json::{items, text};
use crate::prediction::RefusalKind;
use crate::quantity::Quantity;
use crate::schema::Schema;

/// Go does not mind stray bits in the last character.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// An unknown field is reported under either merge, unless `live` has it.
pub(super) fn check(field: &Field, live: &Value, schema: Schema, is_applied: bool) {
    if let Some(expected) = misfit(field.value, schema) {
        let why = format!("It must be {expected}{}", hint(field.value, schema));
        let lacks_quotes = schema.json_type() == "string" && (field.value.is_number() || field.value.is_boolean());
        return if lacks_quotes { field.refuse_as_no_text(why) } else { field.refuse(why) };
    }
    // A CRD's schema can be huge, and is nearly always generated.
    if schema.type_name() == "JSONSchemaProps" {
        return;
    }
    for (name, child) in field.entries() {
        match schema.known_field(name) {
            Some(inner) => check(&child, &live[name], inner, is_applied),
            None if live.get(name).is_some() => {}
            None => child.refuse_as(RefusalKind::UnknownField, schema.why_unknown(name)),
        }
    }
    if field.value.is_array() {
        for (index, item) in field.items().enumerate() {
            check(&item, items(live).get(index).unwrap_or(&live[0]), schema.item(), is_applied);
        }
        // The server holds a custom resource to its list types under either merge.
        if schema.is_keyed_list() && (is_applied || !schema.is_built_in) {
            check_keys(field, schema, is_applied);
        }
    }
}

fn check_keys(list: &Field, schema: Schema, is_applied: bool) {
    let mut seen = BTreeSet::new();
    let names = items(schema.get("x-kubernetes-list-map-keys"));
    for item in list.items() {
        let step = schema.item_step(item.value);
        let is_missing =
            |name: &&str| item.value.get(name).is_none() && schema.item().field(name).get("default").is_null();
        let missing: Vec<_> = names.iter().map(text).filter(is_missing).collect();
        // Later versions make do with some of the keys.
        let lacks_keys = !missing.is_empty() && (missing.len() == names.len() || !list.since(33));
        if is_applied && !item.is_set() {
            item.refuse("It must not be null.");
        } else if is_applied && lacks_keys {
            item.refuse(format!("It needs `{}`.", missing[0]));
        } else if !seen.insert(step) {
            let keys: Vec<_> = names.iter().map(|name| format!("`{}`", text(name))).collect();
            let key = if keys.is_empty() { "value".to_owned() } else { keys.join(" and ") };
            let judge = if schema.is_built_in { "server-side apply" } else { "the CRD" };
            item.refuse_as(
                RefusalKind::DuplicateKey,
                format!("An earlier item has the same {key}, which {judge} refuses."),
            );
        }
    }
}

/// What the value would have to be, if it is something else.
fn misfit(value: &Value, schema: Schema) -> Option<&'static str> {
    if value.is_null() {
        return None;
    }
    let is_whole =
        |limit: f64| value.as_f64().is_some_and(|number| number.fract() == 0.0 && (-limit..limit).contains(&number));
    let is_int32 = || is_whole(2_f64.powi(31));
    let format = if schema.is_built_in { text(schema.get("format")) } else { "" };
    let (fits, expected) = match schema.json_type() {
        _ if schema.is_quantity() => {
            (value.is_number() || Quantity::is_valid(text(value)), "a quantity, such as 500m, 2 or 128Mi")
        }
        _ if schema.type_name() == "IntOrString" => (value.is_string() || is_int32(), "a whole number or a string"),
        _ if !schema.is_built_in && schema.get("x-kubernetes-int-or-string") == true => {
            (value.is_string() || is_whole(f64::MAX), "a whole number or a string")
        }
        "string" if !value.is_string() => (false, "a string"),
        "string" if format == "byte" => (is_base64(text(value)), "base64"),
        "string" if format == "date-time" => (is_time(text(value)), "a time, such as 2006-01-02T15:04:05Z"),
        "boolean" => (value.is_boolean(), "true or false"),
        "integer" if format == "int32" && is_whole(f64::MAX) => (is_int32(), "a whole number that fits 32 bits"),
        "integer" => (value.is_i64() || is_whole(2_f64.powi(63)), "a whole number"),
        "number" => (value.is_number(), "a number"),
        "array" => (value.is_array(), "a list"),
        "object" => (value.is_object(), "a map"),
        _ => return None,
    };
    (!fits).then_some(expected)
}

/// The end of the sentence about a misfit.
fn hint(value: &Value, schema: Schema) -> &'static str {
    match (value, schema.json_type()) {
        (Value::Number(_), "string") => ", and is a number; put it in quotes.",
        (Value::Bool(_), "string") => ", and is a boolean; put it in quotes.",
        (Value::String(_), "boolean" | "integer" | "number" | "array" | "object") => ", and is a string.",
        (Value::Array(_), _) => ", and is a list.",
        (Value::Object(_), _) => ", and is a map.",
        _ => ".",
    }
}

pub(super) fn decode_base64(encoded: &str) -> Option<Vec<u8>> {
    BASE64.decode(encoded.replace(['\r', '\n'], "")).ok()
}

fn is_base64(encoded: &str) -> bool {
    decode_base64(encoded).is_some()
}

/// Whether it has the form that RFC 3339 asks for.
pub(super) fn is_time(text: &str) -> bool {
    let has_form = |text: &str, form: &str| {
        let fits = |(c, mark): (u8, u8)| if mark == b'0' { c.is_ascii_digit() } else { c.eq_ignore_ascii_case(&mark) };
        text.len() == form.len() && text.bytes().zip(form.bytes()).all(fits)
    };
    text.split_at_checked(19).is_some_and(|(time, rest)| {
        let zone = rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
        has_form(time, "0000-00-00T00:00:00") && ["Z", "+00:00", "-00:00"].iter().any(|form| has_form(zone, form))
    })
}
