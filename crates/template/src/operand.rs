//! A value as the engine holds it, and its fields.

use chartroom_value::{Flow, MapType, Str, Value};

use crate::Failure;

/// A value on the stack or in a variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Operand {
    pub value: Value,
    pub flow: Flow,
    /// Whether Go would hold it as an `interface {}`. A boxed nil has no fields and fits no typed parameter.
    pub boxed: bool,
}

impl Operand {
    pub fn new(value: Value, flow: Flow) -> Self {
        Self { value, flow, boxed: false }
    }
}

/// The field `name` of `receiver`. A missing key gives the zero value of the map's elements.
pub(crate) fn field(receiver: &Operand, name: &[u8]) -> Result<Operand, Failure> {
    let shown = || String::from_utf8_lossy(name);
    let type_name = if receiver.boxed { "interface {}" } else { receiver.value.type_name() };
    let unknown = || Failure::new(format!("can't evaluate field {} in type {type_name}", shown()));
    match &receiver.value {
        Value::Map(map) => {
            let boxed = matches!(map.ty(), MapType::Any | MapType::Values(_));
            Ok(match (map.entries().get(name), map.ty()) {
                (Some(entry), _) => Operand { value: entry.value.clone(), flow: entry.flow, boxed },
                (None, MapType::Strings) => Operand::new("".into(), Flow::NONE),
                (None, MapType::Files) => Operand::new(Value::Bytes(Str::default()), Flow::NONE),
                (None, _) => Operand { boxed, ..Operand::default() },
            })
        }
        Value::Nil if receiver.boxed => Err(Failure::new(format!("nil pointer evaluating interface {{}}.{}", shown()))),
        Value::Nil => Ok(receiver.clone()),
        Value::Object(object) => match object.fields().iter().find(|field| field.name.as_bytes() == name) {
            Some(field) if field.is_exported() => Ok(Operand::new(field.value.clone(), receiver.flow)),
            Some(_) => Err(Failure::new(format!("{} is an unexported field of struct type {type_name}", shown()))),
            None => Err(unknown()),
        },
        _ => Err(unknown()),
    }
}
