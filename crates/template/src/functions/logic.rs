//! Truth, comparison, defaults, and a chart's own errors.

use std::cmp::Ordering;
use std::rc::Rc;

use chartroom_value::{Str, Value, go};

use super::{Library, Rest, Role};
use crate::failure::{Failure, Result};

pub(super) fn register(library: &mut Library) {
    // With arguments in place these two are compiled to jumps, so only a piped value gets here.
    library.add("and A B...", "The first empty argument, or the last. Stops there.", first).role(Role::And);
    library.add("or A B...", "The first argument that is not empty, or the last. Stops there.", first).role(Role::Or);
    library.add("not VALUE", "Whether VALUE is empty.", empty).role(Role::Inspect);
    library.add("empty VALUE", "Whether VALUE is nil, false, zero or has no length.", empty).role(Role::Inspect);
    library.add("all VALUES...", "Whether no argument is empty.", all).role(Role::Inspect);
    library.add("any VALUES...", "Whether some argument is not empty.", any).role(Role::Inspect);
    library.add("default FALLBACK VALUE", "VALUE, or FALLBACK if it is empty.", default).role(Role::Default);
    library.add("coalesce VALUES...", "The first argument that is not empty.", coalesce).role(Role::Coalesce);
    library.add("ternary YES NO CONDITION", "YES if CONDITION is true, otherwise NO.", ternary).role(Role::Ternary);
    library.add("required MESSAGE VALUE", "VALUE, or fails if it is nil or \"\".", required).role(Role::Inspect);
    library.add("fail MESSAGE", "Stops the render with MESSAGE.", fail);
    library.add("call FUNCTION ARGUMENTS...", "Fails: no value in a chart is a function.", call);
    library.add("eq A B...", "Whether A equals any of the others, which must be of its kind.", eq);
    library
        .add("ne A B", "Whether A differs from B, which must be of its kind.", |a, b| equal(&a, &b).map(|same| !same));
    library.add("lt A B", "Whether A is less than B.", |a, b| order(&a, &b).map(|it| it == Some(Ordering::Less)));
    library.add("le A B", "Whether A is at most B.", |a, b| order(&a, &b).map(|it| it.is_some_and(Ordering::is_le)));
    // Go negates the opposite test, so NaN is greater than everything.
    library.add("gt A B", "Whether A is more than B.", |a, b| order(&a, &b).map(|it| it.is_none_or(Ordering::is_gt)));
    library.add("ge A B", "Whether A is at least B.", |a, b| order(&a, &b).map(|it| it != Some(Ordering::Less)));
}

fn first(value: Value, _: Rest<Value>) -> Value {
    value
}

fn empty(value: Value) -> bool {
    !value.is_truthy()
}

fn all(Rest(values): Rest<Value>) -> bool {
    values.iter().all(Value::is_truthy)
}

fn any(Rest(values): Rest<Value>) -> bool {
    values.iter().any(Value::is_truthy)
}

fn default(fallback: Value, Rest(given): Rest<Value>) -> Value {
    given.into_iter().next().filter(Value::is_truthy).unwrap_or(fallback)
}

fn coalesce(Rest(values): Rest<Value>) -> Value {
    values.into_iter().find(Value::is_truthy).unwrap_or_default()
}

fn ternary(yes: Value, no: Value, condition: bool) -> Value {
    if condition { yes } else { no }
}

fn required(message: Str, value: Value) -> Result<Value> {
    if value.is_nil() || value.as_str().is_some_and(|text| text.is_empty()) { fail(message) } else { Ok(value) }
}

fn fail(message: Str) -> Result<Value> {
    Err(Failure::Raised(message.to_string()))
}

fn call(callee: Value, _: Rest<Value>) -> Result<Value> {
    Err(Failure::new(match callee {
        Value::Nil => "call of nil".to_owned(),
        other => format!("non-function of type {}", other.type_name()),
    }))
}

fn eq(value: Value, Rest(others): Rest<Value>) -> Result<bool> {
    if others.is_empty() {
        return Err(Failure::new("missing argument for comparison"));
    }
    others.iter().map(|other| equal(&value, other)).find(|same| *same != Ok(false)).unwrap_or(Ok(false))
}

fn is_basic(value: &Value) -> bool {
    matches!(value, Value::Bool(_) | Value::Int(..) | Value::Float(_) | Value::Complex(..) | Value::Str(_))
}

fn is_nil(value: &Value) -> bool {
    match value {
        Value::List(list) => list.is_nil(),
        Value::Map(map) => map.is_nil(),
        other => other.is_nil(),
    }
}

fn incompatible(a: &Value, b: &Value) -> Failure {
    Failure::new(format!("incompatible types for comparison: {} and {}", a.type_name(), b.type_name()))
}

fn equal(a: &Value, b: &Value) -> Result<bool> {
    match (a, b) {
        (Value::Int(a, a_type), Value::Int(b, b_type)) => Ok(a_type.widen(*a) == b_type.widen(*b)),
        (Value::Nil, other) | (other, Value::Nil) => Ok(is_nil(other)),
        _ if is_basic(a) && a.kind() == b.kind() => Ok(a == b),
        _ if is_basic(a) || is_basic(b) => Err(incompatible(a, b)),
        _ if a.kind() != b.kind() => {
            let shown = go::display(a);
            let other = go::display(b);
            Err(Failure::new(format!("non-comparable types {shown}: {}, {}: {other}", a.type_name(), b.type_name())))
        }
        _ if is_nil(a) || is_nil(b) => Ok(is_nil(a) == is_nil(b)),
        (Value::Object(left), Value::Object(right)) if a.kind() == "ptr" => Ok(Rc::ptr_eq(left, right)),
        (_, Value::Object(right))
            if right.fields().iter().all(|field| !matches!(field.value.kind(), "map" | "slice")) =>
        {
            Ok(a == b)
        }
        _ => Err(Failure::new(format!("non-comparable type {}: {}", go::display(b), b.type_name()))),
    }
}

/// How `a` compares with `b`, which for NaN it does not.
fn order(a: &Value, b: &Value) -> Result<Option<Ordering>> {
    match (a, b) {
        (Value::Int(a, a_type), Value::Int(b, b_type)) => Ok(Some(a_type.widen(*a).cmp(&b_type.widen(*b)))),
        (Value::Float(a), Value::Float(b)) => Ok(a.partial_cmp(b)),
        (Value::Str(a), Value::Str(b)) => Ok(Some(a.cmp(b))),
        _ if is_basic(a) && is_basic(b) && a.kind() != b.kind() => Err(incompatible(a, b)),
        _ => Err(Failure::new("invalid type for comparison")),
    }
}
