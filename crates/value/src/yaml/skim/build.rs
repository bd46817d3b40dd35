//! Makes values of what the skimmer finds.

use bstr::ByteSlice;

use super::token::{Collection, Sink, Token, indentation};
use crate::yaml::decode::Numbers;
use crate::yaml::resolve;
use crate::{Entry, Origin, Str, Value};

pub(super) struct Builder {
    base: Origin,
    numbers: Numbers,
    /// The entries and items of the open collections, each null until its value comes.
    entries: Vec<(Str, Entry)>,
    items: Vec<Value>,
    /// Where each open collection starts among those.
    open: Vec<(Collection, usize)>,
}

impl Builder {
    pub fn new(base: Origin, numbers: Numbers) -> Self {
        Self { base, numbers, entries: Vec::new(), items: Vec::new(), open: Vec::new() }
    }

    /// The top map, unless it is empty.
    pub fn finish(mut self) -> Option<Value> {
        while !self.open.is_empty() {
            self.close();
        }
        (!self.entries.is_empty()).then(|| Value::Map(self.entries.into_iter().collect()))
    }

    fn fill(&mut self, value: Value) {
        let slot = match self.open.last() {
            Some((Collection::List, _)) => self.items.last_mut(),
            _ => self.entries.last_mut().map(|(_, entry)| &mut entry.value),
        };
        *slot.expect("a value follows a key or a dash") = value;
    }

    fn read(&self, token: Token<'_>, numbers: Numbers) -> Option<Value> {
        Some(match token.text {
            b"[]" => Value::List(std::iter::empty::<Value>().collect()),
            b"{}" => Value::Map(crate::Map::new()),
            [b'|', rest @ ..] => literal(rest).into(),
            [quote @ (b'"' | b'\''), inner @ .., _] if inner.find_byteset([*quote, b'\\', b'\n']).is_none() => {
                Value::Str(inner.into())
            }
            [b'"' | b'\'' | b'>' | b'[' | b'{', ..] => token.parse(self.base, numbers)?,
            text if text.contains(&b'\n') => fold(text).into(),
            text => match resolve::plain(text) {
                Some(Value::Int(bits, ty)) if numbers == Numbers::Floats => Value::Float(ty.widen(bits) as f64),
                resolved => resolved.unwrap_or_else(|| Value::Str(text.into())),
            },
        })
    }
}

impl Sink for Builder {
    fn open(&mut self, collection: Collection) {
        let start = if collection == Collection::Map { self.entries.len() } else { self.items.len() };
        self.open.push((collection, start));
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some((Collection::Map, start)) => {
                let map = self.entries.drain(start..).collect();
                self.fill(Value::Map(map));
            }
            Some((Collection::List, start)) => {
                let list = self.items.drain(start..).collect();
                self.fill(Value::List(list));
            }
            None => {}
        }
    }

    fn key(&mut self, token: Token<'_>) -> Option<()> {
        let name = resolve::as_key(&self.read(token, Numbers::AsWritten)?)?;
        self.entries.push((name, Entry::new(Value::Nil, self.base.at(token.offset))));
        Some(())
    }

    fn item(&mut self) {
        self.items.push(Value::Nil);
    }

    fn value(&mut self, token: Token<'_>) -> Option<()> {
        self.read(token, self.numbers).map(|value| self.fill(value))
    }
}

/// The text of a `|` scalar, from what follows that sign.
fn literal(source: &[u8]) -> Vec<u8> {
    let (chomping, lines) = source.split_once_str("\n").unwrap_or_default();
    let column = indentation(lines.trim_start_with(|first| first == '\n'));
    let mut text = Vec::with_capacity(lines.len());
    for line in lines.lines_with_terminator() {
        text.extend_from_slice(&line[indentation(line).min(column)..]);
    }
    let content = text.trim_end_with(|last| last == '\n').len();
    match chomping {
        b"+" => {}
        b"" if content > 0 => text.truncate(content + 1),
        _ => text.truncate(content),
    }
    text
}

/// A line break in a plain scalar is a space, and each blank line a line break.
fn fold(source: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(source.len());
    for line in source.lines().map(<[u8]>::trim_ascii) {
        match (line, text.last()) {
            ([], _) => text.push(b'\n'),
            (_, None | Some(b'\n')) => {}
            _ => text.push(b' '),
        }
        text.extend_from_slice(line);
    }
    text
}
