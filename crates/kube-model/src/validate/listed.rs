//! What Helm itself refuses of an item of a `List`, before it writes anything.
//!
//! The API server cannot check a list's fields, so Helm reads its items against the server's OpenAPI. That is stricter
//! than the server about unknown fields and required ones, and takes any scalar for a string.

use serde_json::Value;

use super::field::Field;
use crate::catalog::{Catalog, Source};
use crate::json::{items, text};
use crate::object::check_depth;
use crate::prediction::{Refusal, RefusalKind};
use crate::schema::Schema;
use crate::tables::NEWEST_MINOR;

impl Catalog<'_> {
    /// Adds to `refusals` what Helm refuses of `item` for being in a list, and takes that out of `ignored`.
    pub fn refuse_as_listed(&self, item: &Value, refusals: &mut Vec<Refusal>, ignored: &mut Vec<Refusal>) {
        let kind = self.kind_of(item);
        if kind.source != Source::BuiltIn || self.minor > NEWEST_MINOR || check_depth(item).is_err() {
            return;
        }
        for refusal in self.gather(item, kind.schema, |root| check(root, kind.schema)) {
            ignored.retain(|known| known.path != refusal.path);
            match refusals.iter_mut().find(|known| known.path == refusal.path) {
                Some(known) => known.kind = refusal.kind,
                None => refusals.push(refusal),
            }
        }
    }
}

fn check(field: &Field, schema: Schema) {
    let refuse = |field: &Field, why: &str| field.refuse_as(RefusalKind::Unreadable, why);
    let expected = match (schema.json_type(), field.value) {
        ("object", Value::Object(_)) | ("array", Value::Array(_)) | (_, Value::Null) => None,
        ("object", _) => Some("a map"),
        ("array", _) => Some("a list"),
        ("boolean", value) if !value.is_boolean() => Some("true or false"),
        ("integer" | "number", value) if !value.is_number() => Some("a number"),
        ("string", Value::Object(_) | Value::Array(_)) => Some("a string"),
        _ => None,
    };
    if let Some(expected) = expected {
        return refuse(field, &format!("It must be {expected}."));
    }
    // A CRD's schema can be huge, and is nearly always generated.
    if schema.type_name() == "JSONSchemaProps" || !field.is_set() {
        return;
    }
    for missing in items(schema.required()).iter().map(|name| field.key(text(name))).filter(|it| !it.is_set()) {
        refuse(&missing, "Helm requires it in an item of a `List`.");
    }
    for (name, child) in field.entries().filter(|(_, child)| child.is_set()) {
        match schema.known_field(name) {
            Some(inner) => check(&child, inner),
            None => refuse(&child, &format!("{} Helm refuses that in an item of a `List`.", schema.why_unknown(name))),
        }
    }
    field.items().for_each(|item| check(&item, schema.item()));
}
