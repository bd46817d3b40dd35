//! Makes libyaml accept and refuse what go-yaml does.
//!
//! What only go-yaml refuses is found in the events. What only libyaml refuses is overwritten in a copy of the text,
//! which is then read again; the scalars get their own text back.

use std::borrow::Cow;
use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::ScalarStyle;
use super::events::{Event, Kind, Parser, Problem};
use crate::syntax_error::Fault;

/// Each retry reads from the start, so their number is bounded by the bytes that they read in all.
const MAX_REREAD_BYTES: usize = 32 << 20;

/// libyaml's words for a tag that runs into a comma or a bracket, which go-yaml takes as part of it.
const TAG_UNFINISHED: &str = "did not find expected whitespace or line break";

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// go-yaml reads a byte order mark at the start of a later line as text. This noncharacter stands in for it.
const HIDDEN_MARK: &str = "\u{fdd0}";

pub(super) fn is_utf16(text: &[u8]) -> bool {
    matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// Recodes UTF-16, which YAML allows. Broken UTF-16 is left for libyaml to refuse.
pub(super) fn to_utf8(text: &[u8]) -> Cow<'_, [u8]> {
    let (pairs, []) = text.as_chunks() else { return text.into() };
    if !is_utf16(text) {
        return text.into();
    }
    let unit = if text[0] == 0xff { u16::from_le_bytes } else { u16::from_be_bytes };
    let recoded: Result<String, _> = char::decode_utf16(pairs[1..].iter().copied().map(unit)).collect();
    recoded.map_or(text.into(), |recoded| recoded.into_bytes().into())
}

/// Why reading stopped.
pub(super) enum Stop {
    Libyaml(Problem),
    Fault(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// An error of go-yaml's that names no line.
pub(super) fn fault(offset: usize, message: impl Into<String>) -> Fault {
    Fault::new(offset, message).wrap("yaml: ")
}

/// Runs `read` over the events of `text`, more than once if need be.
pub(super) fn with_events<T>(text: &[u8], read: impl Fn(&mut Events<'_>) -> Result<T, Stop>) -> Result<T, Fault> {
    let mut patches = Patches { text: text.into(), offsets: BTreeSet::new() };
    patches.hide_marks();
    let limit = (MAX_REREAD_BYTES / text.len().max(4096)).max(8);
    let mut retries = 0;
    loop {
        let parser = Parser::new(&patches.text);
        let mut events = Events { parser, text, patched: &patches.offsets, closers: Vec::new(), restored: Vec::new() };
        let outcome = read(&mut events);
        drop(events);
        match outcome {
            Ok(result) => return Ok(result),
            Err(Stop::Fault(fault)) => return Err(fault),
            Err(Stop::Libyaml(problem)) if !patches.work_around(&problem) => {
                return Err(with_hint(describe(&problem), text));
            }
            Err(Stop::Libyaml(problem)) if retries == limit => {
                let message = format!("{}: passed the limit of {limit} departures from standard YAML", problem.message);
                return Err(Fault::new(problem.offset, message));
            }
            Err(Stop::Libyaml(_)) => retries += 1,
        }
    }
}

fn describe(problem: &Problem) -> Fault {
    // go-yaml counts from 1 only for the scanner's errors, and names no line for the first.
    let line = if problem.line == 0 { problem.context_line } else { problem.line + usize::from(problem.from_scanner) };
    let unfinished = matches!(&*problem.message, "could not find expected ':'" | "found unexpected end of stream");
    let offset = if unfinished { problem.context_offset } else { problem.offset };
    let place = if line == 0 { String::new() } else { format!("line {line}: ") };
    let go_text = format!("yaml: {place}{}", problem.message.replace("hexadecimal", "hexdecimal"));
    Fault { go_text, ..Fault::new(offset, &problem.message) }
}

/// Adds the likely cause to the message, where it is hard to see in an editor or comes of pasting.
fn with_hint(mut fault: Fault, text: &[u8]) -> Fault {
    let (before, after) = text.split_at(fault.offset.min(text.len()));
    let nearby = |line: &[u8]| line.contains_str(":\u{a0}") || line.starts_with_str("\u{a0}");
    fault.message += match after {
        _ if fault.message.contains("UTF-") => "; save the file as UTF-8",
        [b'\t', ..] => "; indent with spaces, not tabs",
        [b'`', b'`', b'`', ..] => "; remove the Markdown fence",
        _ if before.lines().rev().take(2).chain(after.lines().next()).any(nearby) => {
            "; replace the no-break spaces (U+00A0)"
        }
        _ => "",
    };
    fault
}

/// The offsets of the backslashes that start escapes, from inside a double-quoted scalar to its end.
fn escapes(text: &[u8], mut at: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let found = at + text.get(at..)?.find_byteset(b"\\\"")?;
        at = found + 2;
        (text[found] == b'\\').then_some(found)
    })
}

/// Where the opening quote is in a double-quoted scalar, after any anchor, tag and comments.
fn opening_quote(source: &[u8]) -> usize {
    let mut in_comment = false;
    let opens = |&byte: &u8| {
        in_comment = byte == b'#' || in_comment && byte != b'\n';
        byte == b'"' && !in_comment
    };
    source.iter().position(opens).unwrap_or(0)
}

struct Patches<'a> {
    text: Cow<'a, [u8]>,
    offsets: BTreeSet<usize>,
}

impl Patches<'_> {
    fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.text.to_mut()[offset..offset + bytes.len()].copy_from_slice(bytes);
        self.offsets.insert(offset);
    }

    fn hide_marks(&mut self) {
        let later = |&offset: &usize| offset > 0 && self.text[offset - 1] == b'\n';
        for offset in self.text.find_iter(BYTE_ORDER_MARK).filter(later).collect::<Vec<_>>() {
            self.put(offset, HIDDEN_MARK.as_bytes());
        }
    }

    /// Whether go-yaml would have read on.
    fn work_around(&mut self, problem: &Problem) -> bool {
        match (&*problem.message, self.text.get(problem.offset..)) {
            ("found unexpected ':'", Some([b':', ..])) => self.put(problem.offset, b"_"),
            (TAG_UNFINISHED | "did not find expected tag URI", Some([b',' | b'[' | b']', ..]))
                if self.text.get(problem.context_offset) == Some(&b'!') =>
            {
                self.put(problem.offset, b"_");
            }
            ("found unknown escape character", Some([b'\\', b'\'', ..])) => {
                let quotes = escapes(&self.text, problem.offset).filter(|at| self.text.get(at + 1) == Some(&b'\''));
                for offset in quotes.collect::<Vec<_>>() {
                    self.put(offset, b"_");
                }
            }
            _ => return false,
        }
        true
    }
}

/// The events that go-yaml would give.
pub(super) struct Events<'a> {
    parser: Parser<'a>,
    text: &'a [u8],
    patched: &'a BTreeSet<usize>,
    /// For each open flow collection, the bracket that is due.
    closers: Vec<char>,
    restored: Vec<u8>,
}

impl Events<'_> {
    pub fn next(&mut self) -> Result<Event<'_>, Stop> {
        let mut event = self.parser.next().map_err(Stop::Libyaml)?;
        let source = self.text.get(event.range.clone()).unwrap_or_default();
        match event.kind {
            Kind::Scalar(ScalarStyle::Plain)
                if event.text.is_empty() && ends_in_tag(source) && self.text.get(event.range.end) == Some(&b',') =>
            {
                let context_offset = event.range.start + source.rfind_byte(b'!').unwrap_or(0);
                return Err(Stop::Libyaml(Problem {
                    context_offset,
                    ..problem_at(&event, source, source.len(), true, TAG_UNFINISHED)
                }));
            }
            Kind::Scalar(style) => {
                if style == ScalarStyle::DoubleQuoted {
                    check_escapes(&event, source)?;
                } else if let (ScalarStyle::Plain, Some(closer)) = (style, self.closers.last())
                    && event.text.contains(&b'?')
                {
                    let at = source.find_byte(b'?').unwrap_or(0);
                    return Err(refuse(&event, source, at, false, &format!("did not find expected ',' or '{closer}'")));
                }
                if !self.patched.is_empty() && self.patched.range(event.range.clone()).next().is_some() {
                    self.restored = restore(style, event.text, source);
                    event.text = &self.restored;
                }
            }
            // A lone pair in a flow list is a map with no braces.
            Kind::ListStart { flow: true } | Kind::MapStart { flow: true } => {
                self.closers.push(if source.ends_with(b"{") { '}' } else { ']' });
            }
            Kind::CollectionEnd => drop(self.closers.pop()),
            Kind::DocumentStart { minor_version: Some(2) } => {
                let at = source.find("%YAML").unwrap_or(0);
                return Err(refuse(&event, source, at, false, "found incompatible YAML document"));
            }
            _ => {}
        }
        Ok(event)
    }
}

fn ends_in_tag(source: &[u8]) -> bool {
    source.rsplit(u8::is_ascii_whitespace).next().is_some_and(|word| word.starts_with(b"!"))
}

fn check_escapes(event: &Event<'_>, source: &[u8]) -> Result<(), Stop> {
    match escapes(source, opening_quote(source) + 1).find(|at| source.get(at + 1) == Some(&b'/')) {
        Some(at) => Err(refuse(event, source, at, true, "found unknown escape character")),
        None => Ok(()),
    }
}

fn refuse(event: &Event<'_>, source: &[u8], at: usize, from_scanner: bool, message: &str) -> Stop {
    Stop::Fault(describe(&problem_at(event, source, at, from_scanner, message)))
}

fn problem_at(event: &Event<'_>, source: &[u8], at: usize, from_scanner: bool, message: &str) -> Problem {
    let offset = event.range.start + at;
    let line = event.line + source[..at].find_iter("\n").count();
    Problem { message: message.into(), from_scanner, offset, line, context_offset: 0, context_line: 0 }
}

/// The text of a scalar whose `source` was patched, so that it was read as `text`.
fn restore(style: ScalarStyle, text: &[u8], source: &[u8]) -> Vec<u8> {
    if style == ScalarStyle::DoubleQuoted {
        return reread_quoted(&source[opening_quote(source)..]).unwrap_or_else(|| text.to_vec());
    }
    let mut text = text.replace(HIDDEN_MARK, BYTE_ORDER_MARK);
    if let (ScalarStyle::Plain, Some(b':'), Some(last)) = (style, source.last(), text.last_mut()) {
        *last = b':';
    }
    text
}

fn reread_quoted(source: &[u8]) -> Option<Vec<u8>> {
    let mut cleaned = Vec::with_capacity(source.len());
    let mut copied = 0;
    for at in escapes(source, 1).filter(|at| source.get(at + 1) == Some(&b'\'')) {
        cleaned.extend_from_slice(&source[copied..at]);
        copied = at + 1;
    }
    cleaned.extend_from_slice(&source[copied..]);
    let mut parser = Parser::new(&cleaned);
    parser.next().ok()?;
    parser.next().ok()?;
    Some(parser.next().ok()?.text.to_vec())
}

/// What sigs.k8s.io/yaml puts before an error in the YAML, and before a value that does not fit its target.
pub(super) const CONVERTING: &str = "error converting YAML to JSON: ";

pub(super) const UNMARSHALING: &str = "error unmarshaling JSON: while decoding JSON: ";
