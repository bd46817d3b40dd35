//! Values files of several documents, which Helm 4 cuts up by lines before it reads any YAML.

use std::borrow::Cow;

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
    let mut lines = text.lines_with_terminator();
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset;
        for line in lines.by_ref() {
            let line_start = offset;
            offset += line.len();
            let Some(rest) = line.strip_prefix(b"---") else { continue };
            let rest = rest.to_str_lossy();
            if !rest.trim().is_empty() && !rest.trim().starts_with('#') {
                let fault = Fault::new(line_start, format!("invalid Yaml document separator: {}", rest.trim()));
                return Some(Err(fault.wrap("error reading yaml document: ").locate(text)));
            }
            if line_start > start {
                return Some(Ok((start, normalize(&text[start..line_start]))));
            }
        }
        (start < text.len()).then(|| Ok((start, normalize(&text[start..]))))
    })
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
