//! Reads ordinary block YAML several times sooner than the parser does.
//!
//! Nearly all values files and rendered bytes are such YAML. A rare kind of scalar, or a flow collection on one line,
//! goes to the parser alone. Whatever else is in doubt gives `None`, and the parser reads the whole text: anchors,
//! tags, CRs, and every error.

mod build;
mod survey;
mod token;

use bstr::ByteSlice;

use self::build::Builder;
use self::survey::Survey;
use self::token::{Collection, Sink, Token, indentation};
use super::decode::Numbers;
use super::resolve::fits_json;
use crate::{MAX_DEPTH, Origin, Value};

/// A little under the 1024 characters that YAML allows a key.
const MAX_KEY: usize = 1000;

/// The map that `text` holds.
pub(super) fn read(text: &[u8], base: Origin, numbers: Numbers) -> Option<Value> {
    skim(text, Builder::new(base, numbers))?.finish()
}

/// Whether `text` surely repeats no key, and has only unquoted scalars that pass `is_usual`. That may be given a scalar
/// with white space, quotes or a comment around it.
pub fn is_unremarkable(text: &[u8], is_usual: fn(&[u8]) -> bool) -> bool {
    skim(text, Survey::new(text, is_usual)).and_then(Survey::finish).is_some()
}

fn skim<S: Sink>(text: &[u8], sink: S) -> Option<S> {
    let mut skimmer = Skimmer::new(text, sink)?;
    while !skimmer.rest.is_empty() {
        skimmer.line()?;
    }
    Some(skimmer.sink)
}

/// The lines of the top map's entries that `wanted` may care about, if the whole of `text` is sound.
pub(super) fn excerpt(text: &[u8], wanted: fn(&[u8]) -> bool) -> Option<Vec<u8>> {
    let mut skimmer = Skimmer::new(text, Checker)?;
    let mut excerpt = Vec::new();
    let mut keeping = false;
    while !skimmer.rest.is_empty() {
        let before = skimmer.rest;
        if let Line::TopKey(key) = skimmer.line()? {
            keeping = matches!(key, [b'"' | b'\'', ..]) || wanted(key);
        }
        if keeping {
            excerpt.extend_from_slice(&before[..before.len() - skimmer.rest.len()]);
        }
    }
    Some(excerpt)
}

struct Checker;

impl Sink for Checker {
    fn value(&mut self, token: Token<'_>) -> Option<()> {
        match token.text {
            [b'[' | b'{', _, _, ..] => token.parse(Origin::NONE, Numbers::AsWritten).map(drop),
            _ => Some(()),
        }
    }
}

fn has_ordinary_characters(text: &[u8]) -> bool {
    let is_ascii = |byte: &u8| matches!(byte, b' '..=b'~') | (*byte == b'\n') | (*byte == b'\t');
    let is_ordinary = |character| {
        matches!(character, '\t' | '\n' | ' '..='~' | '\u{a0}'..)
            && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    // Blocks of ASCII are checked many bytes at a time.
    const BLOCK: usize = 64;
    str::from_utf8(text).is_ok_and(|string| {
        text.chunks(BLOCK).enumerate().all(|(index, block)| {
            block.iter().fold(true, |all, byte| all & is_ascii(byte))
                || string[string.floor_char_boundary(index * BLOCK)..].chars().take(BLOCK).all(is_ordinary)
        })
    })
}

enum Line<'a> {
    TopKey(&'a [u8]),
    Other,
}

struct Skimmer<'a, S> {
    sink: S,
    length: usize,
    rest: &'a [u8],
    /// The open collections, with their columns.
    levels: Vec<(usize, Collection)>,
    /// Whether the last `key:` or `-` has had no value yet.
    value_due: bool,
}

impl<'a, S: Sink> Skimmer<'a, S> {
    fn new(text: &'a [u8], sink: S) -> Option<Self> {
        let mut rest = text;
        while matches!(rest, [b'#' | b'\n', ..]) {
            rest = next_line(rest);
        }
        let rest = rest.strip_prefix(b"---\n").unwrap_or(rest);
        let levels = vec![(0, Collection::Map)];
        has_ordinary_characters(text).then_some(Self { sink, length: text.len(), rest, levels, value_due: false })
    }

    /// The first `length` bytes of what was once the rest.
    fn token(&self, start: &'a [u8], length: usize) -> Token<'a> {
        Token { text: &start[..length], offset: self.length - start.len(), parent_column: self.parent_column() }
    }

    /// Reads a line, and any further lines of the scalar that it starts.
    fn line(&mut self) -> Option<Line<'a>> {
        let mut column = self.skip_spaces();
        while matches!(self.rest, [b'-'] | [b'-', b' ' | b'\n', ..]) {
            self.enter(column, Collection::List)?;
            self.sink.item();
            self.rest = &self.rest[1..];
            column += 1 + self.skip_spaces();
        }
        if self.end_line() {
            return Some(Line::Other);
        }
        let start = self.rest;
        let Some(key) = self.key() else {
            (self.value_due && column > self.parent_column()).then_some(())?;
            return self.value().map(|()| Line::Other);
        };
        self.enter(column, Collection::Map)?;
        self.sink.key(self.token(start, key.len()))?;
        self.skip_spaces();
        if !self.end_line() {
            self.value()?;
        }
        Some(if column == 0 { Line::TopKey(key) } else { Line::Other })
    }

    fn parent_column(&self) -> usize {
        self.levels.last().map_or(0, |&(column, _)| column)
    }

    /// Starts a key or an item at `column`, in a new collection or an open one.
    fn enter(&mut self, column: usize, collection: Collection) -> Option<()> {
        let level = (column, collection);
        let top = *self.levels.last()?;
        let list_under_key = collection == Collection::List && top == (column, Collection::Map);
        if std::mem::replace(&mut self.value_due, true) && (column > top.0 || list_under_key) {
            self.levels.push(level);
            self.sink.open(collection);
            return (self.levels.len() < MAX_DEPTH).then_some(());
        }
        while *self.levels.last()? != level {
            self.levels
                .pop()
                .filter(|&(closed, kind)| closed > column || closed == column && kind == Collection::List)?;
            self.sink.close();
        }
        Some(())
    }

    fn skip_spaces(&mut self) -> usize {
        let count = indentation(self.rest);
        self.rest = &self.rest[count..];
        count
    }

    /// Goes to the next line, if at most a comment is left on this one.
    fn end_line(&mut self) -> bool {
        let ended = matches!(self.rest, [] | [b'\n' | b'#', ..]);
        if ended {
            self.rest = next_line(self.rest);
        }
        ended
    }

    /// Takes `key:`, if it is next.
    fn key(&mut self) -> Option<&'a [u8]> {
        let quoted = matches!(self.rest, [b'"' | b'\'', ..]);
        let length = if quoted { quoted_length(self.rest)? } else { plain_length(self.rest) };
        let (key, after) = self.rest.split_at(length);
        let sound = matches!(after, [b':'] | [b':', b' ' | b'\n', ..])
            && length < MAX_KEY
            && if quoted { !key.contains(&b'\n') } else { starts_plain(key) && fits_json(key.trim_ascii_end(), true) };
        sound.then(|| {
            self.rest = &after[1..];
            key.trim_ascii_end()
        })
    }

    fn value(&mut self) -> Option<()> {
        self.value_due = false;
        let start = self.rest;
        let length = match start {
            [b'|' | b'>', b'\n', content @ ..] | [b'|' | b'>', b'-' | b'+', b'\n', content @ ..] => {
                self.block(content)?;
                start.len() - self.rest.len()
            }
            [b'[', b']', ..] | [b'{', b'}', ..] => self.last_on_line(2)?,
            [b'[' | b'{', ..] => self.flow()?,
            [b'"' | b'\'', ..] => self.last_on_line(quoted_length(start)?)?,
            _ => self.plain()?,
        };
        self.sink.value(self.token(start, length))
    }

    fn last_on_line(&mut self, length: usize) -> Option<usize> {
        self.rest = &self.rest[length..];
        self.skip_spaces();
        self.end_line().then_some(length)
    }

    /// Takes the rest of the line, unless the limits on nesting and aliases could be at stake.
    fn flow(&mut self) -> Option<usize> {
        let line = self.rest.lines().next()?;
        let brackets = line.iter().filter(|byte| matches!(byte, b'[' | b'{')).count();
        let has_alias = line.contains(&b'&') && line.contains(&b'*');
        (line.len() > 2 && !has_alias && self.levels.len() + 2 * brackets < MAX_DEPTH).then_some(())?;
        self.last_on_line(line.len())
    }

    fn block(&mut self, content: &'a [u8]) -> Option<()> {
        self.rest = content.trim_start_with(|first| first == '\n');
        let column = indentation(self.rest);
        if matches!(self.rest.get(column), Some(b'\n' | b'\t')) {
            return None;
        }
        if column > self.parent_column() {
            while let spaces = indentation(self.rest)
                && (spaces >= column || self.rest.get(spaces) == Some(&b'\n'))
            {
                self.rest = next_line(&self.rest[spaces..]);
            }
        }
        Some(())
    }

    fn plain(&mut self) -> Option<usize> {
        let start = self.rest;
        let mut length = plain_length(start);
        let first = start[..length].trim_ascii_end();
        (starts_plain(first) && fits_json(first, false)).then_some(())?;
        loop {
            self.rest = &self.rest[length..];
            let taken = &start[..start.len() - self.rest.len()];
            if self.rest.first() != Some(&b'\n') {
                return self.end_line().then(|| taken.trim_ascii_end().len());
            }
            self.rest = &self.rest[1..];
            let spaces = indentation(self.rest);
            if spaces <= self.parent_column() && self.rest.get(spaces) != Some(&b'\n') {
                return Some(taken.trim_ascii_end().len());
            }
            length = spaces + plain_length(&self.rest[spaces..]);
        }
    }
}

fn next_line(text: &[u8]) -> &[u8] {
    text.find_byte(b'\n').map_or(&[], |newline| &text[newline + 1..])
}

fn starts_plain(text: &[u8]) -> bool {
    match text {
        [] | [b'-'] | [b'-', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [first, ..] => first.is_ascii_alphanumeric() || !b"?:,[]{}#&*!|>'\"%@`".contains(first),
    }
}

/// How far an unquoted scalar runs on this line. It also stops at a tab, which no caller then accepts.
fn plain_length(text: &[u8]) -> usize {
    let ends_at = |at: usize| match text[at] {
        b':' => matches!(text.get(at + 1), None | Some(b' ' | b'\n')),
        b'#' => at == 0 || text[at - 1] == b' ',
        byte => byte == b'\n' || byte == b'\t',
    };
    (0..text.len()).find(|&at| ends_at(at)).unwrap_or(text.len())
}

/// The length of the quoted scalar that starts `text`.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let quote = text[0];
    let mut at = 1;
    loop {
        at += text.get(at..)?.find_byteset([quote, b'\\', b'\n'])?;
        at += match &text[at..] {
            // A line that starts otherwise could be a document marker.
            [b'\n', b' ' | b'\n', ..] => 1,
            [b'\n', ..] => return None,
            [b'\'', b'\'', ..] => 2,
            [b'\\', ..] if quote == b'\'' => 1,
            [b'\\', b'\n', ..] => 1,
            [b'\\', b'"' | b'\\' | b' ' | b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', b'0'..=b'9', digits @ ..] if digits.get(..3)?.iter().all(u8::is_ascii_hexdigit) => 6,
            [b'\\', ..] => return None,
            _ => return Some(at + 1),
        };
    }
}
