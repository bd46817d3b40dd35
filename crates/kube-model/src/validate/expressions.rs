//! A CRD's `x-kubernetes-validations`, which are written in CEL.
//!
//! Only a rule that comes out false refuses an object. One that needs a function of Kubernetes' own, or fails in any
//! other way, is an assumption.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};

use cel::parser::PrattParser;
use cel::{Context, Env, RuntimeOptions, extensions};
use serde_json::Value;

use super::field::Field;
use crate::json::{items, text};
use crate::prediction::{Assumption, AssumptionKind, RefusalKind};
use crate::schema::Schema;

/// Bounds the time of one rule.
const MAX_ITERATIONS: u64 = 100_000;
/// Keeps the parser within a browser's call stack.
const MAX_NESTING: u16 = 64;
/// A field with one of these names is written `__name__` in a rule.
const RESERVED: &str = "as break const continue else false for function if import in let loop namespace null \
    package return true var void while";

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib().with_optional_support(true);
    env.set_options(RuntimeOptions::default().with_max_iterations(MAX_ITERATIONS));
    for extension in [extensions::strings, extensions::lists, extensions::sets, extensions::network] {
        env.add_extension(extension).expect("the extensions do not overlap");
    }
    Arc::new(env)
});

/// `before` is what the field held before an update, or null.
pub(super) fn check(field: &Field, before: &Value, schema: Schema, unchecked: &mut Vec<Assumption>) {
    if !field.is_set() || schema.is_built_in {
        return;
    }
    for rule in items(schema.get("x-kubernetes-validations")) {
        let source = text(&rule["rule"]);
        let is_transition = source.contains("oldSelf");
        if is_transition && before.is_null() && rule["optionalOldSelf"] != true {
            continue;
        }
        let old = Some(before).filter(|_| is_transition);
        match holds(source, field.value, old, schema).filter(|_| rule["optionalOldSelf"] != true) {
            Some(true) => {}
            Some(false) => {
                let kind = if is_transition { RefusalKind::ImmutableField } else { RefusalKind::Invalid };
                let message = rule["message"].as_str().map_or_else(|| format!("`{source}`"), str::to_owned);
                field
                    .refuse_as(kind, format!("It breaks a rule of the CRD: {}.", message.trim().trim_end_matches('.')));
            }
            None => {
                let why = "A rule of the CRD could not be evaluated, and is taken to hold.";
                unchecked.push(Assumption::new(AssumptionKind::Unchecked, field.path(), why));
            }
        }
    }
    let is_root = field.ancestors().count() == 1;
    for (name, child) in field.entries().filter(|(name, _)| !(is_root && *name == "status")) {
        check(&child, &before[name], schema.field(name), unchecked);
    }
    // Only the items of a list with keys can be matched with what they were.
    let has_keys = schema.get("x-kubernetes-list-type") == "map";
    let earlier: BTreeMap<_, _> =
        items(before).iter().filter(|_| has_keys).map(|it| (schema.item_step(it), it)).collect();
    for item in field.items() {
        let before = earlier.get(&schema.item_step(item.value)).copied();
        check(&item, before.unwrap_or(&Value::Null), schema.item(), unchecked);
    }
}

fn holds(source: &str, value: &Value, old: Option<&Value>, schema: Schema) -> Option<bool> {
    let expression =
        PrattParser::new().max_recursion_depth(MAX_NESTING).enable_optional_syntax(true).parse(source).ok()?;
    let mut context = Context::with_env(ENV.clone());
    context.add_variable_from_value("self", convert(value, schema, old.is_some()));
    if let Some(old) = old {
        context.add_variable_from_value("oldSelf", convert(old, schema, true));
    }
    if let cel::Value::Bool(holds) = context.resolve(&expression).ok()? { Some(holds) } else { None }
}

/// With `sorts`, lists with keys are put in order, since Kubernetes compares them regardless of it.
fn convert(value: &Value, schema: Schema, sorts: bool) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => cel::Value::Bool(*flag),
        Value::Number(number) => match number.as_i64().filter(|_| schema.json_type() != "number") {
            Some(whole) => cel::Value::Int(whole),
            None => cel::Value::Float(number.as_f64().unwrap_or_default()),
        },
        // Kubernetes gives these types of their own. In a list, comparing them as text fails and does not mislead.
        Value::String(string) if matches!(text(schema.get("format")), "byte" | "date" | "date-time" | "duration") => {
            vec![string.as_str()].into()
        }
        Value::String(string) => string.as_str().into(),
        Value::Array(list) => {
            let mut list: Vec<_> = list.iter().collect();
            if sorts && schema.is_keyed_list() {
                list.sort_by_cached_key(|item| schema.item_step(item));
            }
            list.into_iter().map(|item| convert(item, schema.item(), sorts)).collect::<Vec<_>>().into()
        }
        Value::Object(map) => {
            let mut fields = HashMap::new();
            for (name, child) in map {
                if !schema.declares(name) {
                    fields.insert(name.clone(), convert(child, schema.field(name), sorts));
                } else if !child.is_null() {
                    let converted = convert(child, schema.field(name), sorts);
                    if RESERVED.split(' ').any(|word| word == name) {
                        fields.insert(format!("__{name}__"), converted.clone());
                    }
                    fields.insert(escaped(name), converted);
                }
            }
            fields.into()
        }
    }
}

fn escaped(name: &str) -> String {
    let escapes = [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];
    escapes.iter().fold(name.to_owned(), |name, (mark, escape)| name.replace(mark, escape))
}
