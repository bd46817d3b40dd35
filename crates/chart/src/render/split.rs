//! Cuts rendered text into documents the way Helm does, which is by pattern and not by YAML's rules.

use std::ops::Range;

use bstr::ByteSlice;
use chartroom_value::HelmVersion;
use memchr::memmem;

const MARKER: &[u8] = b"---";

/// Where each document of `text` lies. Any line that starts with `---` ends one, unless only white space has come
/// since the last such marker.
pub fn split_documents(text: &[u8], helm: HelmVersion) -> Vec<Range<usize>> {
    let is_blank = |byte: &&u8| byte.is_ascii_whitespace();
    let past_marker = |at: usize| at + MARKER.len() + text[at + MARKER.len()..].iter().take_while(is_blank).count();
    let finder = memmem::Finder::new(b"\n---");

    let mut documents = Vec::new();
    let mut keep = |Range { start, end }: Range<usize>| {
        let mut document = text[start..end].trim_start_with(char::is_whitespace);
        let start = end - document.len();
        if !helm.keeps_space_after_documents() {
            document = document.trim_end_with(char::is_whitespace);
        }
        if !document.is_empty() {
            documents.push(start..start + document.len());
        }
    };
    let mut start = text.len() - text.trim_start_with(char::is_whitespace).len();
    if text[start..].starts_with(MARKER) {
        start = past_marker(start);
    }
    while let Some(length) = finder.find(&text[start..]) {
        let newline = start + length;
        keep(start..newline - text[start..newline].iter().rev().take_while(is_blank).count());
        start = past_marker(newline + 1);
    }
    keep(start..text.len());
    documents
}
