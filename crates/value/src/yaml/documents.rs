//! Cuts a file into documents by its lines. Helm 4 does that to a values file before it reads any YAML.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use super::decode::Numbers;
use super::{dialect, into_map, unmarshal};
use crate::syntax_error::Fault;
use crate::{Map, Origin, SyntaxError};

/// The size of the buffer that Helm reads lines with.
const LINE_BUFFER: usize = 4096;

/// A document's offset in its file, and its text.
type Document<'a> = (usize, Cow<'a, [u8]>);

/// The map in each document of a values file. Origins and the places of errors are those in the whole file.
pub fn parse_values(text: &[u8], base: Origin) -> Result<Vec<Map>, SyntaxError> {
    let parse = |document: Result<Document<'_>, SyntaxError>| {
        let (start, document) = document?;
        let document = dialect::to_utf8(&document);
        unmarshal(&document, base.at(start), Numbers::Floats, into_map).map_err(|fault| {
            let fault = Fault { offset: start + fault.offset, ..fault };
            fault.wrap("cannot unmarshal yaml document: ").locate(&dialect::to_utf8(text))
        })
    };
    documents(text).map(parse).collect()
}

/// The documents of a values file with their byte offsets. Each ends with a line break.
pub fn split_documents(text: &[u8]) -> Result<Vec<Document<'_>>, SyntaxError> {
    documents(text).collect()
}

fn documents(text: &[u8]) -> impl Iterator<Item = Result<Document<'_>, SyntaxError>> {
    let text = without_lost_line(text);
    // Helm keeps a separator that would leave a document empty, as that document's first line.
    let pieces = cut(text, |before, rest| !before.is_empty() || !is_blank(rest));
    pieces.map(move |(range, rest)| match rest.filter(|rest| !is_blank(rest)) {
        Some(rest) => {
            let fault =
                Fault::new(range.end, format!("invalid Yaml document separator: {}", rest.to_str_lossy().trim()));
            Err(fault.wrap("error reading yaml document: ").locate(text))
        }
        None => Ok((range.start, normalize(&text[range]))),
    })
}

/// Cuts `text` at the lines that start with `---`, where `is_separator` agrees. That is given the piece so far and the
/// rest of the line. Each piece comes with the rest of the line that ended it.
pub(super) fn cut(
    text: &[u8],
    is_separator: fn(&[u8], &[u8]) -> bool,
) -> impl Iterator<Item = (Range<usize>, Option<&[u8]>)> {
    let mut lines = text.lines_with_terminator();
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset;
        for line in lines.by_ref() {
            let before = start..offset;
            offset += line.len();
            if let Some(rest) = line.strip_prefix(b"---").filter(|rest| is_separator(&text[before.clone()], rest)) {
                return Some((before, Some(rest)));
            }
        }
        (start < text.len()).then_some((start..text.len(), None))
    })
}

/// Whether the rest of a line holds at most a comment.
pub(super) fn is_blank(rest: &[u8]) -> bool {
    matches!(rest.trim_start_with(char::is_whitespace), [] | [b'#', ..])
}

/// Helm loses a last line that has no line break and exactly fills its buffer, once or several times.
fn without_lost_line(text: &[u8]) -> &[u8] {
    let last_line = text.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
    if (text.len() - last_line).is_multiple_of(LINE_BUFFER) && !text.ends_with(b"\r") {
        &text[..last_line]
    } else {
        text
    }
}

/// Helm ends every line with LF in place of CRLF. YAML reads the two alike, so to keep offsets true a CR is removed
/// only where there are two.
fn normalize(document: &[u8]) -> Cow<'_, [u8]> {
    let mut document = Cow::from(document);
    if document.contains_str("\r\r\n") {
        document = document.replace("\r\r\n", "\r\n").into();
    }
    if !document.ends_with(b"\n") {
        document.to_mut().push(b'\n');
    }
    document
}
