//! Writes JSON as Go's `json.Marshal` does.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::{Object, Value, go};

/// The three forms of JSON that templates can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `toJson`: one line, with `<`, `>` and `&` escaped.
    Compact,
    /// `toPrettyJson`: the same, indented by two spaces.
    Pretty,
    /// `toRawJson`: one line, with `<`, `>` and `&` left as they are.
    Raw,
}

/// The JSON for `value`, with no final line break, or Go's error.
pub fn to_json(value: &Value, style: Style) -> Result<Vec<u8>, String> {
    let mut writer = Writer { json: String::new(), style, depth: 0 };
    writer.value(value)?;
    Ok(writer.json.into_bytes())
}

pub(crate) fn check_finite(number: f64) -> Result<(), String> {
    if number.is_finite() { Ok(()) } else { Err(format!("json: unsupported value: {}", go::display(&number.into()))) }
}

/// The fields of a struct that JSON shows, by their JSON names.
pub(crate) fn visible_fields(object: &dyn Object) -> impl Iterator<Item = (&'static str, &Value)> {
    let fields = object.fields().iter().filter(|field| field.is_exported());
    fields.filter(|field| !field.omit_empty || field.value.is_truthy()).map(|field| (field.json_name, &field.value))
}

struct Writer {
    json: String,
    style: Style,
    depth: usize,
}

impl Writer {
    fn value(&mut self, value: &Value) -> Result<(), String> {
        match value {
            Value::Nil => self.json.push_str("null"),
            Value::Bool(flag) => self.json.push_str(if *flag { "true" } else { "false" }),
            Value::Int(bits, ty) => self.json.push_str(&ty.widen(*bits).to_string()),
            Value::Float(number) => self.float(*number)?,
            Value::Complex(..) => return Err("json: unsupported type: complex128".into()),
            Value::Str(text) => self.string(text),
            Value::Bytes(bytes) => self.string(BASE64_STANDARD.encode(bytes).as_bytes()),
            Value::List(list) if list.is_nil() => self.json.push_str("null"),
            Value::List(list) => self.collection(['[', ']'], &mut list.items().iter().map(|item| (None, item)))?,
            Value::Map(map) if map.is_nil() => self.json.push_str("null"),
            Value::Map(map) => {
                self.collection(
                    ['{', '}'],
                    &mut map.entries().iter().map(|(key, entry)| (Some(&**key), &entry.value)),
                )?;
            }
            Value::Object(object) => match object.marshal() {
                Some(value) => self.value(&value)?,
                None => {
                    let mut fields = visible_fields(&**object).map(|(name, value)| (Some(name.as_bytes()), value));
                    self.collection(['{', '}'], &mut fields)?;
                }
            },
        }
        Ok(())
    }

    fn float(&mut self, number: f64) -> Result<(), String> {
        check_finite(number)?;
        self.json.push_str(&if number == 0.0 || (1e-6..1e21).contains(&number.abs()) {
            go::float::format(number, b'f', None, 64)
        } else {
            go::float::format(number, b'e', None, 64).replace("e-0", "e-")
        });
        Ok(())
    }

    fn collection(
        &mut self,
        [open, close]: [char; 2],
        members: &mut dyn Iterator<Item = (Option<&[u8]>, &Value)>,
    ) -> Result<(), String> {
        self.json.push(open);
        self.depth += 1;
        let mut is_empty = true;
        for (key, value) in members {
            if !std::mem::take(&mut is_empty) {
                self.json.push(',');
            }
            self.break_line();
            if let Some(key) = key {
                self.string(key);
                self.json.push_str(if self.style == Style::Pretty { ": " } else { ":" });
            }
            self.value(value)?;
        }
        self.depth -= 1;
        if !is_empty {
            self.break_line();
        }
        self.json.push(close);
        Ok(())
    }

    fn break_line(&mut self) {
        if self.style == Style::Pretty {
            self.json.push('\n');
            self.json.extend(std::iter::repeat_n("  ", self.depth));
        }
    }

    fn string(&mut self, text: &[u8]) {
        let escapes_html = self.style != Style::Raw;
        let needs_escape = |character| match character {
            '<' | '>' | '&' => escapes_html,
            _ => matches!(character, ..' ' | '"' | '\\' | '\u{2028}' | '\u{2029}'),
        };
        self.json.push('"');
        for chunk in text.utf8_chunks() {
            let mut rest = chunk.valid();
            while let Some((at, character)) = rest.char_indices().find(|&(_, character)| needs_escape(character)) {
                self.json.push_str(&rest[..at]);
                self.json.push('\\');
                match character {
                    '"' | '\\' => self.json.push(character),
                    '\x08' => self.json.push('b'),
                    '\x0c' => self.json.push('f'),
                    '\n' => self.json.push('n'),
                    '\r' => self.json.push('r'),
                    '\t' => self.json.push('t'),
                    _ => self.json.push_str(&format!("u{:04x}", u32::from(character))),
                }
                rest = &rest[at + character.len_utf8()..];
            }
            self.json.push_str(rest);
            self.json.extend(chunk.invalid().iter().map(|_| "\\ufffd"));
        }
        self.json.push('"');
    }
}
