//! Files of several documents that a user gives, such as live objects, a manifest or a `skaffold.yaml`.
//!
//! Values files are read elsewhere, with the quirks that Helm has for them.

use std::borrow::Cow;

use bstr::ByteSlice;
use serde_json::Value as Json;

use super::compose::{self, Part};
use super::decode::{Decoder, Numbers};
use super::documents::{cut, is_blank};
use super::{dialect, skim};
use crate::syntax_error::Fault;
use crate::{Origin, SyntaxError, Value};

/// The most memory that the documents of one file may take as JSON.
pub const MAX_JSON_BYTES: usize = 768 << 20;

/// What `serde_json` takes for a map that is not empty, and for a key or a value without its text.
const MAP_BYTES: usize = 640;
const NODE_BYTES: usize = 48;

/// Skimming holds a whole document twice, so it is only for those up to this size.
const MAX_SKIMMED_BYTES: usize = 2 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A file as UTF-8 with line feeds and without byte order marks, however it was saved.
pub struct Stream<'a>(Cow<'a, [u8]>);

impl<'a> Stream<'a> {
    /// Takes UTF-8 or UTF-16, with any line ends. Joining files leaves a byte order mark at the start of a line.
    pub fn new(file: &'a [u8]) -> Self {
        let file = dialect::to_utf8(file);
        if dialect::is_utf16(&file) || !file.contains(&b'\r') && !file.contains_str(BYTE_ORDER_MARK) {
            return Self(file);
        }
        let mut text = Vec::with_capacity(file.len());
        for (index, line) in file.split_str("\n").enumerate() {
            // Carriage returns before a line feed belong to it, and any other ends a line by itself.
            let ends = line.iter().rev().take_while(|&&byte| byte == b'\r').count();
            for (part, line) in line[..line.len() - ends].split_str("\r").enumerate() {
                text.extend((index + part > 0).then_some(b'\n'));
                text.extend_from_slice(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line));
            }
        }
        text.extend(file.ends_with(b"\r").then_some(b'\n'));
        Self(text.into())
    }

    /// The whole text.
    pub fn text(&self) -> &[u8] {
        &self.0
    }

    /// The documents, without those that are only white space.
    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        let mut line = 1;
        let mut counted = 0;
        cut(&self.0, is_separator).filter_map(move |(range, _)| {
            let piece = &self.0[range.clone()];
            let blank = &piece[..piece.find_not_byteset(" \t\n")?];
            let start = range.start + blank.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
            line += self.0[counted..start].find_iter("\n").count() as u32;
            counted = start;
            Some(Document { line, text: &self.0[start..range.end] })
        })
    }
}

/// A `---` with a value after it, or a directive before it, is left to the parser.
fn is_separator(before: &[u8], rest: &[u8]) -> bool {
    is_blank(rest) && !before.lines().next_back().is_some_and(|line| line.starts_with(b"%"))
}

/// The text between two separators.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    /// The line of the file that the text starts on, from 1.
    pub line: u32,
    /// The text, from its first line that is not blank.
    pub text: &'a [u8],
}

impl Document<'_> {
    /// Its syntax trees, whose ranges are within `text`. There is one, unless the parser finds more documents.
    pub fn outline(&self) -> Result<Vec<super::Node>, SyntaxError> {
        self.check_encoding()?;
        compose::all_documents(self.text).map_err(|fault| self.locate(fault))
    }

    /// Its values. There are several where runs of `kubectl get -o json` left nothing between them. `room` starts at
    /// [`MAX_JSON_BYTES`] for each file, and loses what the values take.
    pub fn to_json(&self, room: &mut usize) -> Result<Vec<Json>, SyntaxError> {
        self.check_encoding()?;
        let (values, left) = self.read(*room).map_err(|fault| self.locate(fault))?;
        *room = left;
        Ok(values)
    }

    fn read(&self, room: usize) -> Result<(Vec<Json>, usize), Fault> {
        if matches!(self.text.trim_ascii_start(), [b'{' | b'[', ..]) {
            let left = spend(room, weigh_json_text(self.text), 0)?;
            if let Ok(values) = serde_json::Deserializer::from_slice(self.text).into_iter().collect() {
                return Ok((values, left));
            }
        }
        // A block scalar at the end of a file keeps its last line break, as kubectl reads it.
        let text = if self.text.ends_with(b"\n") { Cow::from(self.text) } else { [self.text, b"\n"].concat().into() };
        if text.len() <= MAX_SKIMMED_BYTES
            && let Some(value) = skim::read(&text, Origin::NONE, Numbers::AsWritten)
        {
            let (json, left) = convert(&value, room, 0)?;
            return Ok((vec![json], left));
        }
        let start = || Gathered { documents: Vec::new(), items: Vec::new(), room };
        compose::in_parts(&text, start, Gathered::take).map(|gathered| (gathered.documents, gathered.room))
    }

    /// Sound UTF-16 has been recoded by now.
    fn check_encoding(&self) -> Result<(), SyntaxError> {
        if dialect::is_utf16(self.text) {
            return Err(self.locate(Fault::new(0, "the UTF-16 is broken or cut short; save the file as UTF-8")));
        }
        Ok(())
    }

    fn locate(&self, fault: Fault) -> SyntaxError {
        let mut error = fault.locate(self.text);
        error.line += self.line - 1;
        error
    }
}

/// The documents that have been read, and the items of the one under way.
struct Gathered {
    documents: Vec<Json>,
    items: Vec<Json>,
    room: usize,
}

impl Gathered {
    fn take(&mut self, part: Part) -> Result<(), Fault> {
        let (Part::Item(node) | Part::Rest(node)) = &part;
        let mut decoder = Decoder::new(Origin::NONE, Numbers::AsWritten);
        let value = decoder.value(node)?;
        decoder.check_fits_json(&value)?;
        let (mut json, left) = convert(&value, self.room, node.range.start)?;
        self.room = left;
        if let Part::Item(_) = part {
            self.items.push(json);
            return Ok(());
        }
        if !self.items.is_empty() {
            let list = if json.is_object() { &mut json["items"] } else { &mut json };
            *list = std::mem::take(&mut self.items).into();
        }
        self.documents.push(json);
        Ok(())
    }
}

/// The value as JSON, and the room that is left after it.
fn convert(value: &Value, room: usize, offset: usize) -> Result<(Json, usize), Fault> {
    let json = serde_json::to_value(value).map_err(|error| Fault::new(offset, error.to_string()))?;
    let left = spend(room, weigh(&json), offset)?;
    Ok((json, left))
}

fn spend(room: usize, bytes: usize, offset: usize) -> Result<usize, Fault> {
    room.checked_sub(bytes).ok_or_else(|| {
        let limit = MAX_JSON_BYTES >> 20;
        Fault::new(offset, format!("the objects passed the limit of {limit} MiB of memory; give only the release's"))
    })
}

/// About how much memory `json` takes.
fn weigh(json: &Json) -> usize {
    NODE_BYTES
        + match json {
            Json::String(text) => text.len(),
            Json::Array(items) => items.iter().map(weigh).sum(),
            Json::Object(entries) if !entries.is_empty() => {
                MAP_BYTES + entries.iter().map(|(key, value)| NODE_BYTES + key.len() + weigh(value)).sum::<usize>()
            }
            _ => 0,
        }
}

/// About how much memory a text of JSON will take, before any is spent on it.
fn weigh_json_text(text: &[u8]) -> usize {
    let mut weight = 0_usize;
    let mut is_in_string = false;
    let mut bytes = text.iter().peekable();
    while let Some(byte) = bytes.next() {
        weight = weight.saturating_add(match byte {
            b'"' => {
                is_in_string = !is_in_string;
                0
            }
            b'\\' => usize::from(bytes.next().is_some()),
            _ if is_in_string => 1,
            b'{' if bytes.peek() != Some(&&b'}') => MAP_BYTES + NODE_BYTES,
            b'[' | b':' | b',' => NODE_BYTES,
            _ => 0,
        });
    }
    weight
}
