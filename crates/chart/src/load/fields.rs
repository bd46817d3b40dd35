//! Fills structs from YAML by the rules of Go's JSON decoder: keys match in any case, unknown keys are ignored, a
//! null leaves a scalar as it was, and a second document is laid over the first.

use std::collections::BTreeMap;

use chartroom_value::{Origin, Value, yaml};

use crate::files::base_name;
use crate::values::line_and_column;
use crate::{Error, ErrorKind, File, Result};

/// A value of the wrong kind.
pub(super) struct Mismatch {
    found: &'static str,
    wanted: &'static str,
    /// The keys that lead to it, innermost first.
    keys: Vec<String>,
    origin: Origin,
}

pub(super) type Filled = Result<(), Mismatch>;

pub(super) trait Fill {
    fn fill(&mut self, value: &Value) -> Filled;
}

/// Lays `file` over `target`, which Go calls `struct_name`.
pub(super) fn fill_from(target: &mut dyn Fill, struct_name: &str, file: &File) -> Result<()> {
    const BASE: Origin = Origin(1);
    let preamble = format!("cannot load {}: ", base_name(&file.path));
    let value = yaml::parse_loose(&file.data, BASE)
        .map_err(|error| Error::syntax(ErrorKind::Chart, &file.path, &error).after(&preamble))?;
    target.fill(&value).map_err(|mut fault| {
        fault.keys.reverse();
        let slot = match fault.keys.join(".") {
            path if path.is_empty() => "value".to_owned(),
            path => format!("struct field {struct_name}.{path}"),
        };
        let cause = format!("cannot unmarshal {} into Go {slot} of type {}", fault.found, fault.wanted);
        let (line, column) = line_and_column(&file.data, fault.origin.0.saturating_sub(BASE.0) as usize);
        Error::new(ErrorKind::Chart, cause)
            .at(&file.path, line, column)
            .after(preamble + "error unmarshaling JSON: while decoding JSON: json: ")
    })
}

pub(super) fn mismatch(value: &Value, wanted: &'static str) -> Mismatch {
    let found = match value {
        Value::Bool(_) => "bool",
        Value::Str(_) => "string",
        Value::List(_) => "array",
        Value::Map(_) => "object",
        _ => "number",
    };
    Mismatch { found, wanted, keys: Vec::new(), origin: Origin::NONE }
}

/// Calls `field` with each key, as written, and its value.
fn each_entry(value: &Value, wanted: &'static str, mut field: impl FnMut(&str, &Value) -> Filled) -> Filled {
    match value {
        Value::Nil => Ok(()),
        Value::Map(map) => map.entries().iter().try_for_each(|(key, entry)| {
            field(&key.lossy(), &entry.value).map_err(|mut fault| {
                if fault.keys.is_empty() {
                    fault.origin = entry.origin;
                }
                fault.keys.push(key.to_string());
                fault
            })
        }),
        other => Err(mismatch(other, wanted)),
    }
}

/// Calls `field` with each key, in lower case, and its value.
pub(super) fn each_field(value: &Value, wanted: &'static str, mut field: impl FnMut(&str, &Value) -> Filled) -> Filled {
    each_entry(value, wanted, |key, value| field(&key.to_lowercase(), value))
}

impl Fill for String {
    fn fill(&mut self, value: &Value) -> Filled {
        if !value.is_nil() {
            *self = yaml::as_text(value).ok_or_else(|| mismatch(value, "string"))?.to_string();
        }
        Ok(())
    }
}

impl Fill for bool {
    fn fill(&mut self, value: &Value) -> Filled {
        match value {
            Value::Nil => {}
            Value::Bool(flag) => *self = *flag,
            other => return Err(mismatch(other, "bool")),
        }
        Ok(())
    }
}

impl Fill for Value {
    fn fill(&mut self, value: &Value) -> Filled {
        self.clone_from(value);
        Ok(())
    }
}

impl<T: Fill + Default> Fill for Option<T> {
    fn fill(&mut self, value: &Value) -> Filled {
        if value.is_nil() {
            *self = None;
            return Ok(());
        }
        self.get_or_insert_default().fill(value)
    }
}

impl<T: Fill + Default> Fill for Vec<T> {
    fn fill(&mut self, value: &Value) -> Filled {
        let list = value.as_list().ok_or_else(|| mismatch(value, "list"))?;
        self.resize_with(list.len(), T::default);
        self.iter_mut().zip(list.items().iter()).try_for_each(|(slot, item)| slot.fill(item))
    }
}

impl Fill for BTreeMap<String, String> {
    fn fill(&mut self, value: &Value) -> Filled {
        each_entry(value, "map[string]string", |key, value| self.entry(key.into()).or_default().fill(value))
    }
}
