//! Indenting, repeating and wrapping text.

use bstr::ByteSlice;
use chartroom_value::Str;

use super::Library;
use crate::failure::Result;
use crate::{Context, Failure};

pub(super) fn register(library: &mut Library) {
    library.add("indent WIDTH TEXT", "The text with spaces before every line.", indent);
    library.add("nindent WIDTH TEXT", "A newline, then the text with spaces before every line.", nindent);
    library.add("repeat COUNT TEXT", "The text several times over.", repeat);
    library.add("wrap WIDTH TEXT", "The text broken into lines at spaces.", wrap);
    library.add("wrapWith WIDTH BREAK TEXT", "The text with a break after every line, even in a long word.", wrap_with);
}

/// Checks that `count` copies of `size` bytes can be made.
fn copies(context: &Context<'_>, count: i64, size: usize) -> Result<usize> {
    let count = u64::try_from(count).map_err(|_| Failure::new("strings: negative Repeat count"))?;
    context.budget.afford(count, size)?;
    Ok(count as usize)
}

fn indent(context: &mut Context<'_>, width: i64, text: Str) -> Result<Vec<u8>> {
    indent_after(context, b"", width, &text)
}

fn nindent(context: &mut Context<'_>, width: i64, text: Str) -> Result<Vec<u8>> {
    indent_after(context, b"\n", width, &text)
}

fn indent_after(context: &Context<'_>, start: &[u8], width: i64, text: &[u8]) -> Result<Vec<u8>> {
    let newlines = memchr::memchr_iter(b'\n', text);
    let lines = newlines.clone().count() + 1;
    let width = copies(context, width, lines)?;
    let mut out = Vec::with_capacity(start.len() + text.len() + lines * width);
    out.extend_from_slice(start);
    let mut line_start = 0;
    for line_end in newlines.map(|newline| newline + 1).chain([text.len()]) {
        out.resize(out.len() + width, b' ');
        out.extend_from_slice(&text[line_start..line_end]);
        line_start = line_end;
    }
    Ok(out)
}

fn repeat(context: &mut Context<'_>, count: i64, text: Str) -> Result<Vec<u8>> {
    Ok(text.repeat(copies(context, count, text.len())?))
}

fn wrap(width: i64, text: Str) -> Vec<u8> {
    bstr::join("\n", wrapped_lines(&text, width, false))
}

fn wrap_with(context: &mut Context<'_>, width: i64, line_break: Str, text: Str) -> Result<Vec<u8>> {
    let line_break: &[u8] = if line_break.is_empty() { b"\n" } else { &line_break };
    let lines = || wrapped_lines(&text, width, true);
    context.budget.afford(lines().count() as u64, line_break.len())?;
    Ok(bstr::join(line_break, lines()))
}

/// Widths count bytes, and a newline in the text is a byte like any other.
fn wrapped_lines(text: &[u8], width: i64, cut_words: bool) -> impl Iterator<Item = &[u8]> {
    let width = usize::try_from(width.max(1)).unwrap_or(usize::MAX);
    let mut remaining = Some(text);
    std::iter::from_fn(move || {
        let mut rest = remaining.take()?;
        while rest.len() > width && rest[0] == b' ' {
            rest = &rest[1..];
        }
        if rest.len() <= width {
            return Some(rest);
        }
        let (line, after) = match rest[..=width].rfind_byte(b' ') {
            Some(space) => (&rest[..space], Some(&rest[space + 1..])),
            None if cut_words => (&rest[..width], Some(&rest[width..])),
            None => rest.split_once_str(" ").map_or((rest, None), |(word, after)| (word, Some(after))),
        };
        remaining = after;
        Some(line)
    })
}
