//! Slash-separated paths, as Go's `path` package has them, and `filepath` on Linux.

use std::ops::RangeInclusive;

use bstr::ByteSlice;

use super::unicode::decode_rune;

/// The shortest path that means the same, which is `.` for an empty one.
pub fn clean(path: &[u8]) -> Vec<u8> {
    let rooted = path.starts_with(b"/");
    let mut names: Vec<&[u8]> = Vec::new();
    for name in path.split_str("/") {
        match name {
            b"" | b"." => {}
            b".." if rooted || names.last().is_some_and(|last| last != b"..") => drop(names.pop()),
            _ => names.push(name),
        }
    }
    let mut cleaned = names.join(&b'/');
    if rooted {
        cleaned.insert(0, b'/');
    }
    if cleaned.is_empty() { b".".into() } else { cleaned }
}

/// The last name, ignoring slashes at the end.
pub fn base(path: &[u8]) -> &[u8] {
    path.rsplit_str("/").find(|name| !name.is_empty()).unwrap_or(if path.is_empty() { b"." } else { b"/" })
}

/// Everything up to the last slash, cleaned.
pub fn dir(path: &[u8]) -> Vec<u8> {
    clean(&path[..path.rfind_byte(b'/').map_or(0, |slash| slash + 1)])
}

/// The last name from its last dot on.
pub fn ext(path: &[u8]) -> &[u8] {
    path.rfind_byteset("./").filter(|&at| path[at] == b'.').map_or(&[], |dot| &path[dot..])
}

/// The parts as one clean path, which is empty if they all are.
pub fn join(parts: &[&[u8]]) -> Vec<u8> {
    let joined = bstr::join("/", parts.iter().filter(|part| !part.is_empty()));
    if joined.is_empty() { joined } else { clean(&joined) }
}

/// A pattern with an unfinished class or escape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("syntax error in pattern")]
pub struct BadPattern;

/// `filepath.Match`. Like Go, it notices a fault only if the name matches up to the `*` before it.
pub fn matches(mut pattern: &[u8], mut name: &[u8]) -> Result<bool, BadPattern> {
    while !pattern.is_empty() {
        let stars = pattern.iter().take_while(|&&byte| byte == b'*').count();
        pattern = &pattern[stars..];
        let terms = take_terms(&mut pattern)?;
        let reach = if stars == 0 { 0 } else { name.find_byte(b'/').unwrap_or(name.len()) };
        let mut remainders =
            (0..=reach).filter_map(|skipped| terms.iter().try_fold(&name[skipped..], |rest, term| term.strip(rest)));
        let Some(rest) = remainders.find(|rest| rest.is_empty() || !pattern.is_empty()) else { return Ok(false) };
        name = rest;
    }
    Ok(name.is_empty())
}

/// A part of a pattern that matches one byte or rune.
enum Term {
    Byte(u8),
    Class { negated: bool, ranges: Vec<RangeInclusive<char>> },
}

impl Term {
    fn strip<'a>(&self, name: &'a [u8]) -> Option<&'a [u8]> {
        match self {
            Self::Byte(byte) => name.strip_prefix(&[*byte]),
            Self::Class { negated, ranges } => {
                let (rune, length) = decode_rune(name);
                (length > 0 && ranges.iter().any(|range| range.contains(&rune)) != *negated).then(|| &name[length..])
            }
        }
    }
}

/// Reads up to the next `*`.
fn take_terms(pattern: &mut &[u8]) -> Result<Vec<Term>, BadPattern> {
    let mut terms = Vec::new();
    while let Some(byte) = take_if(pattern, |byte| byte != b'*') {
        terms.push(match byte {
            b'?' => Term::Class { negated: true, ranges: vec!['/'..='/'] },
            b'[' => take_class(pattern)?,
            b'\\' => Term::Byte(*pattern.split_off_first().ok_or(BadPattern)?),
            _ => Term::Byte(byte),
        });
    }
    Ok(terms)
}

fn take_class(pattern: &mut &[u8]) -> Result<Term, BadPattern> {
    let negated = take_if(pattern, |byte| byte == b'^').is_some();
    let mut ranges = Vec::new();
    loop {
        let low = take_bound(pattern)?;
        ranges.push(low..=if take_if(pattern, |byte| byte == b'-').is_some() { take_bound(pattern)? } else { low });
        if take_if(pattern, |byte| byte == b']').is_some() {
            return Ok(Term::Class { negated, ranges });
        }
    }
}

fn take_bound(pattern: &mut &[u8]) -> Result<char, BadPattern> {
    let escaped = take_if(pattern, |byte| byte == b'\\').is_some();
    let (rune, length) = bstr::decode_utf8(*pattern);
    *pattern = &pattern[length..];
    rune.filter(|rune| escaped || !matches!(rune, '-' | ']')).ok_or(BadPattern)
}

fn take_if(pattern: &mut &[u8], wanted: fn(u8) -> bool) -> Option<u8> {
    pattern.first().copied().filter(|&byte| wanted(byte)).inspect(|_| *pattern = &pattern[1..])
}
