//! Values files of several documents, which Helm 4 cuts up by lines before it reads any YAML.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::decode::Numbers;
use super::{dialect, into_map, unmarshal};
use crate::syntax_error::Fault;
use crate::{Map, Origin, SyntaxError};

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
                return Some(Ok((start, text[start..line_start].into())));
            }
        }
        let last = &text[start..];
        let last = if last.last()? == &b'\n' { last.into() } else { [last, b"\n"].concat().into() };
        Some(Ok((start, last)))
    })
}
