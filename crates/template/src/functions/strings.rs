//! Searching, trimming and cutting text. Positions count bytes, so a cut can fall inside a character.

use bstr::ByteSlice;
use chartroom_value::{Str, go};

use super::Library;
use crate::failure::Result;
use crate::{Context, Failure};

pub(super) fn register(library: &mut Library) {
    library.add("contains PART TEXT", "Whether the part occurs in the text.", contains);
    library.add("hasPrefix PREFIX TEXT", "Whether the text starts with the prefix.", has_prefix);
    library.add("hasSuffix SUFFIX TEXT", "Whether the text ends with the suffix.", has_suffix);
    library.add("trim TEXT", "The text without white space at either end.", trim);
    library
        .add("trimAll CHARACTERS TEXT", "The text without these characters at either end.", trim_all)
        .alias("trimall");
    library.add("trimPrefix PREFIX TEXT", "The text without the prefix, if it has it.", trim_prefix);
    library.add("trimSuffix SUFFIX TEXT", "The text without the suffix, if it has it.", trim_suffix);
    library.add("trunc LENGTH TEXT", "The first bytes of the text, or with a negative length the last.", trunc);
    library.add("substr START END TEXT", "The bytes from the start up to the end.", substr);
    library.add("abbrev WIDTH TEXT", "The text cut to the width, ending in `...` if it was longer.", abbrev);
    library.add("abbrevboth START WIDTH TEXT", "The text cut at both ends, with `...` at each cut.", abbrev_both);
    library.add("nospace TEXT", "The text with all white space removed.", nospace);
    library.add("initials TEXT", "The first letter of each word.", initials);
    library.add("replace OLD NEW TEXT", "The text with every occurrence of one part replaced by another.", replace);
    library.add("plural ONE MANY COUNT", "The first text if the count is 1, and otherwise the second.", plural);
    library.add("hello", "The text `Hello!`.", || "Hello!");
}

fn contains(part: Str, text: Str) -> bool {
    text.contains_str(part)
}

fn has_prefix(prefix: Str, text: Str) -> bool {
    text.starts_with(&prefix)
}

fn has_suffix(suffix: Str, text: Str) -> bool {
    text.ends_with(&suffix)
}

/// Shares `text` when the `part` of it is the whole.
fn keep(text: &Str, part: &[u8]) -> Str {
    if part.len() == text.len() { text.clone() } else { part.into() }
}

fn trim(text: Str) -> Str {
    keep(&text, go::trim_space(&text))
}

fn trim_all(characters: Str, text: Str) -> Str {
    let mut characters: Vec<char> = characters.chars().collect();
    characters.sort_unstable();
    keep(&text, text.trim_with(|rune| characters.binary_search(&rune).is_ok()))
}

fn trim_prefix(prefix: Str, text: Str) -> Str {
    keep(&text, text.strip_prefix(&*prefix).unwrap_or(&text))
}

fn trim_suffix(suffix: Str, text: Str) -> Str {
    keep(&text, text.strip_suffix(&*suffix).unwrap_or(&text))
}

fn trunc(length: i64, text: Str) -> Str {
    let kept = length.unsigned_abs().min(text.len() as u64) as usize;
    keep(&text, if length < 0 { &text[text.len() - kept..] } else { &text[..kept] })
}

fn substr(start: i64, end: i64, text: Str) -> Result<Str> {
    let length = text.len() as i64;
    let end = if start >= 0 && !(0..=length).contains(&end) { length } else { end };
    let bounds = match end {
        ..0 => format!("[:{end}]"),
        _ if end > length => format!("[:{end}] with length {length}"),
        _ if start > end => format!("[{start}:{end}]"),
        _ => return Ok(keep(&text, &text[start.max(0) as usize..end as usize])),
    };
    Err(Failure::new(format!("runtime error: slice bounds out of range {bounds}")))
}

fn abbrev(width: i64, text: Str) -> Str {
    abbrev_both(0, width, text)
}

fn abbrev_both(start: i64, width: i64, text: Str) -> Str {
    const DOTS: &[u8] = b"...";
    let narrowest = if start > 0 { 7 } else { 4 };
    if !(narrowest..text.len() as i64).contains(&width) {
        return text;
    }
    let room = width as usize - DOTS.len();
    let last_start = text.len() - room;
    match start.clamp(0, last_start as i64) as usize {
        ..=4 => [&text[..room], DOTS].concat(),
        start if start == last_start => [DOTS, &text[start..]].concat(),
        start => [DOTS, &text[start..start + room - DOTS.len()], DOTS].concat(),
    }
    .into()
}

/// Sprig takes each byte for a Latin-1 character here and in `initials`, which garbles other text.
fn nospace(text: Str) -> Str {
    let latin1 = text.iter().copied().map(char::from);
    if latin1.clone().any(char::is_whitespace) {
        latin1.filter(|rune| !rune.is_whitespace()).collect::<String>().into()
    } else {
        text
    }
}

fn initials(text: Str) -> String {
    text.split(|&byte| char::from(byte).is_whitespace()).filter_map(<[u8]>::first).copied().map(char::from).collect()
}

fn replace(context: &mut Context<'_>, old: Str, new: Str, text: Str) -> Result<Str> {
    let count = if old.is_empty() { go::runes(&text).count() + 1 } else { text.find_iter(&old).count() };
    context.budget.afford(count as u64, new.len())?;
    Ok(if count == 0 {
        text
    } else if old.is_empty() {
        bstr::concat(go::runes(&text).flat_map(|(_, bytes)| [&*new, bytes]).chain([&*new])).into()
    } else {
        text.replace(old, new).into()
    })
}

fn plural(one: Str, many: Str, count: i64) -> Str {
    if count == 1 { one } else { many }
}
