//! Looking at any value: its type, its length and its parts.

use chartroom_value::{Flow, IntType, Str, Value};

use super::{Library, Rest, Role};
use crate::Context;
use crate::failure::{Failure, Result};
use crate::operand::{Operand, field};

pub(super) fn register(library: &mut Library) {
    library.add("typeOf VALUE", "The Go type of VALUE.", |value: Value| value.type_name()).role(Role::Inspect);
    library.add("kindOf VALUE", "The Go kind of VALUE: map, slice...", |value: Value| value.kind()).role(Role::Inspect);
    library.add("typeIs TYPE VALUE", "Whether VALUE has the Go type TYPE.", type_is).role(Role::Inspect);
    library.add("typeIsLike TYPE VALUE", "Whether VALUE is a TYPE or points to one.", type_is_like).role(Role::Inspect);
    library.add("kindIs KIND VALUE", "Whether VALUE has the Go kind KIND.", kind_is).role(Role::Inspect);
    library.add("len VALUE", "The number of items, keys or bytes.", len).role(Role::Inspect);
    library.add("index VALUE KEYS...", "The part of VALUE at each key or position in turn.", index).role(Role::Get);
    library.add("deepEqual A B", "Whether A and B have the same types and contents.", |a: Value, b: Value| a == b);
    library.add("deepCopy VALUE", "A copy that shares no map.", deep_copy).alias("mustDeepCopy").role(Role::Copy);
}

fn type_is(name: Str, value: Value) -> bool {
    name == value.type_name()
}

fn type_is_like(name: Str, value: Value) -> bool {
    name == value.type_name() || value.type_name().strip_prefix('*').is_some_and(|target| name == target)
}

fn kind_is(name: Str, value: Value) -> bool {
    name == value.kind()
}

fn len(value: Value) -> Result<i64> {
    Ok(match value {
        Value::Str(bytes) | Value::Bytes(bytes) => bytes.len(),
        Value::List(list) => list.len(),
        Value::Map(map) => map.len(),
        Value::Nil => return Err(Failure::new("len of nil pointer")),
        other => return Err(Failure::new(format!("len of type {}", other.type_name()))),
    } as i64)
}

fn index(value: Value, Rest(keys): Rest<Value>) -> Result<Value> {
    if value.is_nil() {
        return Err(Failure::new("index of untyped nil"));
    }
    keys.iter().try_fold(value, |value, key| match (&value, key) {
        (Value::Nil, _) => Err(Failure::new("index of nil pointer")),
        (Value::Map(_), Value::Str(key)) => Ok(field(&Operand::new(value, Flow::NONE), key)?.value),
        (Value::Map(_), Value::Nil) => Err(Failure::new("value is nil; should be of type string")),
        (Value::Map(_), key) => Err(Failure::new(format!("value has type {}; should be string", key.type_name()))),
        (Value::List(list), key) => at(key, |position| list.get(position)),
        (Value::Str(bytes) | Value::Bytes(bytes), key) => {
            at(key, |position| bytes.get(position).map(|&byte| Value::Int(byte.into(), IntType::Uint8)))
        }
        _ => Err(Failure::new(format!("can't index item of type {}", value.type_name()))),
    })
}

fn at(key: &Value, get: impl Fn(usize) -> Option<Value>) -> Result<Value> {
    match key {
        Value::Int(position, _) => {
            let item = usize::try_from(*position).ok().and_then(get);
            item.ok_or_else(|| Failure::new(format!("index out of range: {position}")))
        }
        Value::Nil => Err(Failure::new("cannot index slice/array with nil")),
        other => Err(Failure::new(format!("cannot index slice/array with type {}", other.type_name()))),
    }
}

fn deep_copy(context: &mut Context<'_>, value: Value) -> Result<Value> {
    if value.is_nil() {
        return Err(Failure::new("reflect: call of reflect.Value.Type on zero Value"));
    }
    context.budget.spend_on_containers(&value)?;
    Ok(value.deep_copy())
}
