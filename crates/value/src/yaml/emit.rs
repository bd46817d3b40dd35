//! Lays values out as block YAML.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bstr::ByteSlice;

use super::decode::Numbers;
use super::quoting::{self, Flavor, Page};
use super::{ScalarStyle, key_order, resolve};
use crate::{IntType, Object, Origin, Value, go, json};

/// A longer key is written after `? `.
const MAX_SIMPLE_KEY: usize = 128;

const BINARY_TAG: &str = "!!binary ";

/// `toYaml`, with its final line break.
///
/// Helm writes JSON, reads that as YAML and writes the result. Most values come through unchanged, so the detour
/// is taken only for one that might not.
pub fn to_yaml(value: &Value) -> Result<Vec<u8>, String> {
    emit(value, Flavor::BeforeJson).or_else(|Unwritable| {
        let json = json::to_json(value, json::Style::Compact)
            .map_err(|error| format!("error marshaling into JSON: {error}"))?;
        let (value, _) = super::read(&json, Origin::NONE, Numbers::AsWritten).map_err(|fault| fault.go_text)?;
        emit(&value, Flavor::AfterJson).map_err(String::from)
    })
}

/// `toYamlPretty`, with its final line break.
pub fn to_yaml_pretty(value: &Value) -> Result<Vec<u8>, String> {
    emit(value, Flavor::Pretty).map_err(String::from)
}

/// A value that this flavor cannot write. After JSON, and in go-yaml 3, that is only a complex number.
struct Unwritable;

impl From<Unwritable> for String {
    fn from(_: Unwritable) -> Self {
        "cannot marshal type: complex128".into()
    }
}

fn emit(value: &Value, flavor: Flavor) -> Result<Vec<u8>, Unwritable> {
    let mut emitter = Emitter { page: Page::default(), flavor };
    emitter.value(value, Place::Root)?;
    emitter.page.start_line(0);
    Ok(emitter.page.bytes)
}

/// What a value follows. The number is the column of that indicator's line.
#[derive(Clone, Copy)]
enum Place {
    Root,
    /// `key:`
    AfterKey(usize),
    /// `-`, `?` or a lone `:`, where a collection starts on the same line.
    AfterIndicator(usize),
}

impl Place {
    /// The column of a scalar's later lines.
    fn inner(self) -> usize {
        match self {
            Self::Root => 2,
            Self::AfterKey(indent) | Self::AfterIndicator(indent) => indent + 2,
        }
    }
}

struct Emitter {
    page: Page,
    flavor: Flavor,
}

impl Emitter {
    fn value(&mut self, value: &Value, place: Place) -> Result<(), Unwritable> {
        let pretty = self.flavor == Flavor::Pretty;
        match value {
            Value::Nil => self.word("null", place),
            Value::Bool(flag) => self.word(if *flag { "true" } else { "false" }, place),
            Value::Int(_, IntType::Duration) if pretty => self.string(&go::display(value), place)?,
            Value::Int(bits, ty) => self.integer(ty.widen(*bits), place),
            Value::Float(number) => self.float(*number, place)?,
            Value::Str(text) => self.string(text, place)?,
            Value::List(list) if list.is_nil() && !pretty => self.word("null", place),
            Value::List(list) => self.list(&list.items(), place)?,
            Value::Map(map) if map.is_nil() && !pretty => self.word("null", place),
            Value::Map(map) => {
                let entries = map.entries();
                let mut entries: Vec<_> = entries.iter().map(|(key, entry)| (&**key, &entry.value)).collect();
                key_order::sort(&mut entries, self.flavor);
                self.map(&entries, place)?;
            }
            Value::Bytes(bytes) if pretty => {
                self.list(&bytes.iter().map(|&byte| Value::int(byte.into())).collect::<Vec<_>>(), place)?;
            }
            Value::Object(object) if pretty => self.object(&**object, place)?,
            Value::Bytes(_) | Value::Object(_) | Value::Complex(..) => return Err(Unwritable),
        }
        Ok(())
    }

    fn word(&mut self, word: &str, place: Place) {
        if !matches!(place, Place::Root) {
            self.page.bytes.push(b' ');
        }
        self.page.push(word);
    }

    fn integer(&mut self, number: i128, place: Place) {
        self.word("", place);
        write!(self.page.bytes, "{number}").expect("a vector takes any write");
    }

    fn float(&mut self, number: f64, place: Place) -> Result<(), Unwritable> {
        const EXACT: f64 = (1u64 << 53) as f64;
        match self.flavor {
            Flavor::BeforeJson if number.fract() == 0.0 && number.abs() < EXACT => {
                self.integer((number as i64).into(), place)
            }
            Flavor::BeforeJson if number.is_nan() || number.abs() >= EXACT => return Err(Unwritable),
            _ if number.is_finite() => self.word(&go::float::format(number, b'g', None, 64), place),
            _ => self.word(resolve::non_finite(number), place),
        }
        Ok(())
    }

    fn string(&mut self, text: &[u8], place: Place) -> Result<(), Unwritable> {
        self.word("", place);
        self.scalar(text, place.inner(), self.flavor != Flavor::Pretty)
    }

    fn scalar(&mut self, text: &[u8], indent: usize, fold: bool) -> Result<(), Unwritable> {
        // JSON leaves these as they are, and YAML then refuses them or takes them for a line break.
        let is_fragile = |character| matches!(character, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
        let before_json = self.flavor == Flavor::BeforeJson;
        match text.to_str() {
            Ok(text) if before_json && !quoting::is_simple(text.as_bytes()) && text.contains(is_fragile) => {
                return Err(Unwritable);
            }
            Ok(text) => self.page.scalar(text, quoting::choose_style(text, self.flavor), indent, fold),
            Err(_) if before_json => return Err(Unwritable),
            Err(_) => {
                let encoded = wrapped_base64(text);
                let style = if encoded.contains('\n') { ScalarStyle::Literal } else { ScalarStyle::Plain };
                self.page.push(BINARY_TAG);
                self.page.scalar(&encoded, style, indent, false);
            }
        }
        Ok(())
    }

    /// Goes to where the item or key at `index` starts.
    fn start_entry(&mut self, index: usize, indent: usize, place: Place) {
        match place {
            Place::AfterIndicator(_) if index == 0 => self.page.push(" "),
            _ => self.page.start_line(indent),
        }
    }

    fn list(&mut self, items: &[Value], place: Place) -> Result<(), Unwritable> {
        let indent = match place {
            Place::Root => 0,
            Place::AfterKey(indent) if self.flavor != Flavor::Pretty => indent,
            _ => place.inner(),
        };
        if items.is_empty() {
            self.word("[]", place);
        }
        for (index, item) in items.iter().enumerate() {
            self.start_entry(index, indent, place);
            self.page.push("-");
            self.value(item, Place::AfterIndicator(indent))?;
        }
        Ok(())
    }

    fn map(&mut self, entries: &[(&[u8], &Value)], place: Place) -> Result<(), Unwritable> {
        let indent = if matches!(place, Place::Root) { 0 } else { place.inner() };
        if entries.is_empty() {
            self.word("{}", place);
        }
        for (index, &(key, value)) in entries.iter().enumerate() {
            self.start_entry(index, indent, place);
            let place = if is_simple_key(key) {
                self.scalar(key, indent + 2, false)?;
                Place::AfterKey(indent)
            } else if self.flavor == Flavor::BeforeJson {
                // Its JSON may be longer than YAML lets a key be.
                return Err(Unwritable);
            } else {
                self.page.push("?");
                self.string(key, Place::AfterIndicator(indent))?;
                self.page.start_line(indent);
                Place::AfterIndicator(indent)
            };
            self.page.push(":");
            self.value(value, place)?;
        }
        Ok(())
    }

    /// A struct as go-yaml 3 sees it, with no regard for JSON's names.
    fn object(&mut self, object: &dyn Object, place: Place) -> Result<(), Unwritable> {
        match object.marshal() {
            Some(Value::Str(time)) if object.type_name().ends_with("time.Time") => self.word(&time.lossy(), place),
            Some(value) => self.value(&value, place)?,
            // Only this struct has YAML tags, which repeat its JSON tags.
            None if object.type_name() == "*chart.Dependency" => {
                let fields: Vec<_> =
                    json::visible_fields(object).map(|(name, value)| (name.as_bytes(), value)).collect();
                self.map(&fields, place)?;
            }
            None => {
                let fields = object.fields().iter().filter(|field| field.is_exported());
                let fields: Vec<_> = fields.map(|field| (field.name.to_ascii_lowercase(), &field.value)).collect();
                self.map(&fields.iter().map(|(name, value)| (name.as_bytes(), *value)).collect::<Vec<_>>(), place)?;
            }
        }
        Ok(())
    }
}

fn is_simple_key(key: &[u8]) -> bool {
    match key.to_str() {
        Ok(key) => key.len() <= MAX_SIMPLE_KEY && !quoting::is_multiline(key),
        Err(_) => !wrapped_base64(key).contains('\n'),
    }
}

fn wrapped_base64(bytes: &[u8]) -> String {
    const LINE: usize = 70;
    let encoded = BASE64_STANDARD.encode(bytes);
    if encoded.len() < LINE {
        return encoded;
    }
    encoded.as_bytes().chunks(LINE).flat_map(|line| line.chars().chain(['\n'])).collect()
}
