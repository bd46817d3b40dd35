//! Writes TOML: a table's plain values first, then its tables, indented by depth.

use bstr::ByteSlice;

use super::{LOCAL_DATE, LOCAL_DATE_TIME, LOCAL_TIME};
use crate::{HelmVersion, IntType, Object, Str, Value, go};

/// The TOML for `value`, or Go's error. A value that is not a table is written as it would be after `=`.
pub fn to_toml(value: &Value, helm: HelmVersion) -> Result<Vec<u8>, String> {
    let mut writer = Writer { toml: Vec::new(), helm, path: Vec::new() };
    match shape(value) {
        Ok(Shape::Table) => writer.members(value)?,
        Ok(Shape::Tables) => return Err("toml: top-level values must be Go maps or structs".into()),
        _ if matches!(value, Value::Complex(..)) => return Err("unsupported type for key '': complex128".into()),
        Ok(Shape::Nil) if value.as_list().is_none() => {}
        shape => shape.and_then(|_| writer.inline(value))?,
    }
    Ok(writer.toml)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Left out of a table, and an error in a list.
    Nil,
    Plain,
    Table,
    /// A list of nothing but tables.
    Tables,
}

impl Shape {
    fn has_header(self) -> bool {
        matches!(self, Self::Table | Self::Tables)
    }
}

fn shape(value: &Value) -> Result<Shape, String> {
    Ok(match value {
        Value::Nil => Shape::Nil,
        Value::Complex(..) => return Err("unsupported type: complex128".into()),
        Value::Map(map) if map.is_nil() => Shape::Nil,
        Value::List(list) if list.is_nil() => Shape::Nil,
        Value::Map(_) => Shape::Table,
        Value::Object(object) if object.marshal().is_none() => Shape::Table,
        Value::List(list) if !list.is_empty() => {
            list.items().iter().try_fold(Shape::Tables, |so_far, item| match shape(item)? {
                Shape::Nil => Err(String::from("toml: cannot encode array with nil element")),
                Shape::Table => Ok(so_far),
                _ => Ok(Shape::Plain),
            })?
        }
        _ => Shape::Plain,
    })
}

/// The members of a map or a struct, those with headers last.
fn members(table: &Value) -> Result<impl Iterator<Item = (Str, Value, Shape)> + use<>, String> {
    let pairs: Vec<_> = match table {
        Value::Map(map) => map.snapshot().into_iter().map(|(key, entry)| (key, entry.value)).collect(),
        Value::Object(object) => {
            let fields = object.fields().iter().filter(|field| field.is_exported());
            fields.map(|field| (field.name.into(), field.value.clone())).collect()
        }
        _ => Vec::new(),
    };
    let mut first = Vec::new();
    let mut last = Vec::new();
    for (key, value) in pairs {
        let shape = shape(&value)?;
        if shape.has_header() { &mut last } else { &mut first }.push((key, value, shape));
    }
    Ok(first.into_iter().chain(last))
}

struct Writer {
    toml: Vec<u8>,
    helm: HelmVersion,
    /// The keys that lead to the table under way.
    path: Vec<Str>,
}

impl Writer {
    fn push(&mut self, text: impl AsRef<[u8]>) {
        self.toml.extend_from_slice(text.as_ref());
    }

    fn members(&mut self, table: &Value) -> Result<(), String> {
        for (key, value, shape) in members(table)? {
            match (shape, &value) {
                (Shape::Nil, _) => {}
                (Shape::Tables, Value::List(list)) => {
                    list.items().iter().try_for_each(|item| self.section(&key, item, ["[[", "]]\n"], true))?;
                }
                (Shape::Table, _) => self.section(&key, &value, ["[", "]\n"], self.path.is_empty())?,
                _ => {
                    self.push("  ".repeat(self.path.len()));
                    self.pair(&key, &value)?;
                    self.push("\n");
                }
            }
        }
        Ok(())
    }

    fn section(&mut self, key: &Str, table: &Value, [open, close]: [&str; 2], spaced: bool) -> Result<(), String> {
        if spaced && !self.toml.is_empty() {
            self.push("\n");
        }
        self.push("  ".repeat(self.path.len()) + open);
        for parent in &self.path {
            write_key(&mut self.toml, parent);
            self.toml.push(b'.');
        }
        write_key(&mut self.toml, key);
        self.push(close);
        self.path.push(key.clone());
        self.members(table)?;
        self.path.pop();
        Ok(())
    }

    fn pair(&mut self, key: &[u8], value: &Value) -> Result<(), String> {
        write_key(&mut self.toml, key);
        self.push(" = ");
        self.inline(value)
    }

    fn inline(&mut self, value: &Value) -> Result<(), String> {
        match value {
            Value::Str(text) => write_quoted(&mut self.toml, text),
            Value::Int(_, IntType::Duration) => write_quoted(&mut self.toml, &go::display(value)),
            Value::Int(bits, ty) => self.push(ty.widen(*bits).to_string()),
            Value::Float(number) => self.float(*number),
            Value::Bytes(bytes) => self.push(format!("{:?}", &**bytes)),
            Value::List(list) => {
                self.push("[");
                for (index, item) in list.items().iter().enumerate() {
                    self.push(if index == 0 { "" } else { ", " });
                    self.inline(item)?;
                }
                self.push("]");
            }
            Value::Object(object) if let Some(Value::Str(text)) = object.marshal() => self.marshalled(&**object, &text),
            Value::Map(_) | Value::Object(_) => {
                self.push("{");
                let mut members = members(value)?.peekable();
                while let Some((key, value, shape)) = members.next() {
                    // The comma is written even when all that follows is nil.
                    if shape != Shape::Nil {
                        self.pair(&key, &value)?;
                        self.push(if members.peek().is_some() { ", " } else { "" });
                    }
                }
                self.push("}");
            }
            Value::Nil | Value::Bool(_) | Value::Complex(..) => go::write(&mut self.toml, value),
        }
        Ok(())
    }

    fn float(&mut self, number: f64) {
        if !number.is_finite() {
            self.push(if number.is_sign_negative() { "-" } else { "" });
            return self.push(if number.is_nan() { "nan" } else { "inf" });
        }
        let text = go::float::format(number, if self.helm.writes_toml_exponents() { b'g' } else { b'f' }, None, 64);
        self.push(&text);
        self.push(if text.contains(['.', 'e']) { "" } else { ".0" });
    }

    /// A time is bare, and keeps the form that it was read in. Any other struct that writes itself is a string.
    fn marshalled(&mut self, object: &dyn Object, text: &[u8]) {
        let (Some((date, clock)), "time.Time") = (text.split_once_str("T"), object.type_name()) else {
            return write_quoted(&mut self.toml, text);
        };
        let printed = object.text().unwrap_or_default();
        match printed.rsplit_str(" ").next().and_then(|zone| zone.to_str().ok()) {
            Some(LOCAL_DATE) => self.push(date),
            Some(LOCAL_TIME) => self.push(clock.trim_end_with(|last| last == 'Z')),
            Some(LOCAL_DATE_TIME) => self.push(text.trim_end_with(|last| last == 'Z')),
            _ => self.push(text),
        }
    }
}

fn write_key(toml: &mut Vec<u8>, key: &[u8]) {
    let bare = !key.is_empty() && key.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    if bare { toml.extend_from_slice(key) } else { write_quoted(toml, key) }
}

fn write_quoted(toml: &mut Vec<u8>, text: &[u8]) {
    toml.push(b'"');
    for &byte in text {
        match b"\"\\\x08\t\n\x0c\r".find_byte(byte) {
            Some(index) => toml.extend([b'\\', b"\"\\btnfr"[index]]),
            None if byte.is_ascii_control() => toml.extend(format!("\\u{byte:04x}").bytes()),
            None => toml.push(byte),
        }
    }
    toml.push(b'"');
}
