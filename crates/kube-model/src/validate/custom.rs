//! Holds a custom resource to the keywords of its CRD's schema. Only the parts of the schema that the object uses are
//! read, since a whole one can have megabytes.

use chartroom_template::{Budget, Limits, regex};
use serde_json::Value;

use super::expressions;
use super::field::{Field, Report, alternatives};
use super::formats::{Format, ip};
use super::shape::{decode_base64, is_time};
use crate::compare::same;
use crate::json::{entries, items, text};
use crate::prediction::Assumption;
use crate::schema::Schema;

/// A longer list of allowed values is left to the CRD.
const MAX_LISTED_VALUES: usize = 12;
/// The version of Kubernetes from which `x-kubernetes-validations` count.
const CEL_SINCE: u64 = 25;

/// Gives the rules that could not be evaluated. `before` is the object that an update replaces, or null.
pub(super) fn check(root: &Field, before: &Value, schema: Schema) -> Vec<Assumption> {
    check_keywords(root, schema.keywords());
    let mut unchecked = Vec::new();
    if root.since(CEL_SINCE) {
        expressions::check(root, before, schema, &mut unchecked);
    }
    unchecked
}

/// Other writes drop the nulls that a CRD does not allow, but server-side apply refuses them.
pub(super) fn check_nulls(field: &Field, schema: Schema) {
    let is_untyped = schema.json_type().is_empty() && schema.get("x-kubernetes-int-or-string") != true;
    let allows_null = schema.is_built_in || is_untyped || schema.get("nullable") == true;
    if !field.is_set() && !allows_null && schema.get("default").is_null() {
        field.refuse("The chart sets it to null or the merge empties it, and the CRD does not allow a null.");
    }
    for (name, child) in field.entries().filter(|(name, _)| !is_status(field, name)) {
        check_nulls(&child, schema.field(name));
    }
    field.items().for_each(|item| check_nulls(&item, schema.item()));
}

/// The server drops an object's status before it validates the rest.
fn is_status(holder: &Field, name: &str) -> bool {
    name == "status" && holder.ancestors().count() == 1
}

fn check_keywords(field: &Field, schema: &Value) {
    if !field.is_set() {
        field.refuse_if(schema["type"].is_string() && schema["nullable"] != true, "It must not be null.");
        return;
    }
    for (keyword, argument) in entries(schema) {
        if let Some(why) = breach(field, keyword, argument, schema) {
            field.refuse(format!("The CRD says that it must {why}."));
        }
    }
    items(&schema["allOf"]).iter().for_each(|part| check_keywords(field, part));
    for name in items(&schema["required"]).iter().map(text) {
        if field.value.is_object() && field.value.get(name).is_none() && !is_status(field, name) {
            field.refuse_missing(name, "The CRD requires it.");
        }
    }
    for (name, child) in field.entries().filter(|(name, _)| !is_status(field, name)) {
        if let Some(inner) = schema["properties"].get(name).or(schema.get("additionalProperties")) {
            check_keywords(&child, inner);
        }
    }
    if let Some(inner) = schema.get("items") {
        field.items().for_each(|item| check_keywords(&item, inner));
    }
}

/// Ends the sentence "It must", if the value breaks the keyword.
fn breach(field: &Field, keyword: &str, argument: &Value, schema: &Value) -> Option<String> {
    let value = field.value;
    let size = |of: &str| match value {
        Value::String(text) if of == "Length" => Some((text.chars().count(), "characters")),
        Value::Array(list) if of == "Items" => Some((list.len(), "items")),
        Value::Object(map) if of == "Properties" => Some((map.len(), "keys")),
        _ => None,
    };
    let matching = || items(argument).iter().filter(|option| fits(value, option)).count();
    match keyword {
        "enum" if !items(argument).iter().any(|option| same(Some(option), Some(value), Schema::ANY)) => {
            let word = |option: &Value| option.as_str().map_or_else(|| option.to_string(), str::to_owned);
            match items(argument) {
                [] => None,
                options if options.len() > MAX_LISTED_VALUES => Some("be one of the values that it lists".into()),
                options => Some(format!("be {}", alternatives(options.iter().map(word)))),
            }
        }
        "minimum" | "maximum" => {
            let is_lower = keyword == "minimum";
            let excess = (value.as_f64()? - argument.as_f64()?) * if is_lower { -1.0 } else { 1.0 };
            let is_exclusive = schema[if is_lower { "exclusiveMinimum" } else { "exclusiveMaximum" }] == true;
            let words = [["at most", "less than"], ["at least", "more than"]][is_lower as usize][is_exclusive as usize];
            (excess > 0.0 || (is_exclusive && excess == 0.0)).then(|| format!("be {words} {argument}"))
        }
        "multipleOf" => {
            (value.as_i64()?.checked_rem(argument.as_i64()?)? != 0).then(|| format!("be a multiple of {argument}"))
        }
        "minLength" | "minItems" | "minProperties" => {
            let (size, unit) = size(&keyword[3..])?;
            ((size as u64) < argument.as_u64()?).then(|| format!("have at least {argument} {unit}"))
        }
        "maxLength" | "maxItems" | "maxProperties" => {
            let (size, unit) = size(&keyword[3..])?;
            (size as u64 > argument.as_u64()?).then(|| format!("have at most {argument} {unit}"))
        }
        "pattern" => {
            let budget = &mut Budget::new(Limits::default());
            (!regex::is_match(text(argument), value.as_str()?.as_bytes(), budget)?)
                .then(|| format!("match `{}`", text(argument)))
        }
        "format" => (!has_format(value.as_str()?, text(argument))).then(|| format!("have the format {argument}")),
        "anyOf" => (matching() == 0 && !items(argument).is_empty()).then(|| "fit one of its alternatives".into()),
        "oneOf" => (matching() != 1 && !items(argument).is_empty()).then(|| "fit just one of its alternatives".into()),
        "not" => fits(value, argument).then(|| "not have this combination of values".into()),
        _ => None,
    }
}

/// Whether the value fits one alternative of a schema.
fn fits(value: &Value, schema: &Value) -> bool {
    let report = Report { minor: 0, refusals: Default::default() };
    // Under a key of its own, a `status` within the value is not taken for the object's.
    let holder = Value::from_iter([("value", value.clone())]);
    check_keywords(&Field::root(&holder, &report).key("value"), schema);
    let has_type = match text(&schema["type"]) {
        "integer" => value.is_number(),
        "string" => value.is_string(),
        _ => true,
    };
    has_type && report.refusals.into_inner().is_empty()
}

/// True for a format that is not checked here.
fn has_format(text: &str, format: &str) -> bool {
    match format {
        "date-time" | "datetime" => is_time(text),
        "date" => is_time(&format!("{text}T00:00:00Z")),
        "byte" => decode_base64(text).is_some(),
        "ipv4" => ip(text).is_some() && text.contains('.'),
        "ipv6" => ip(text).is_some() && text.contains(':'),
        "cidr" => Format::Cidr.fits(text),
        "uuid" => text.replace('-', "").len() == 32 && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit()),
        "uri" => text.starts_with(['/', '*']) || text.contains(':'),
        "email" => text.contains('@'),
        "duration" => text.contains(|c: char| c.is_ascii_digit()),
        "hostname" => !text.is_empty() && !text.contains([' ', '/', ':', '_']),
        _ => true,
    }
}
