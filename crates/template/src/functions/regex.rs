//! Sprig's regular expression functions.

use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_value::{List, ListType, Str, Value, go};

use super::Library;
use crate::failure::Result;
use crate::regex::{Regex, Replacement};
use crate::{Context, Extra, Failure};

pub(super) fn register(library: &mut Library) {
    library.add("regexMatch PATTERN TEXT", "Whether the pattern matches; false if it is malformed.", regex_match);
    library.add("regexFind PATTERN TEXT", "The first match, or an empty string.", find::<false>);
    library.add("regexFindAll PATTERN TEXT COUNT", "The first COUNT matches, or all for -1.", find_all::<false>);
    library.add(
        "regexReplaceAll PATTERN TEXT REPLACEMENT",
        "The text with each match replaced; `${1}` stands for the first group.",
        replace_all::<false>,
    );
    library.add(
        "regexReplaceAllLiteral PATTERN TEXT REPLACEMENT",
        "The text with each match replaced; `$` is not special.",
        replace_all_literal::<false>,
    );
    library.add("regexSplit PATTERN TEXT COUNT", "The parts between matches: COUNT, or all for -1.", split::<false>);
    library.add("regexQuoteMeta TEXT", "A pattern that matches exactly the text.", quote_meta);

    library.add("mustRegexMatch PATTERN TEXT", "Whether the pattern matches; fails if it is malformed.", must_match);
    library.add("mustRegexFind PATTERN TEXT", "The same as `regexFind`.", find::<true>);
    library.add("mustRegexFindAll PATTERN TEXT COUNT", "The same as `regexFindAll`.", find_all::<true>);
    library.add("mustRegexReplaceAll PATTERN TEXT REPLACEMENT", "The same as `regexReplaceAll`.", replace_all::<true>);
    library.add(
        "mustRegexReplaceAllLiteral PATTERN TEXT REPLACEMENT",
        "The same as `regexReplaceAllLiteral`.",
        replace_all_literal::<true>,
    );
    library.add("mustRegexSplit PATTERN TEXT COUNT", "The same as `regexSplit`.", split::<true>);
}

/// The plain forms fail too, by a panic whose text differs from the `must` forms' error.
fn compile(context: &mut Context<'_>, pattern: &Str, must: bool) -> Result<Rc<Regex>> {
    let unicode = context.extras.unicode_classes;
    if unicode.is_none() && (pattern.contains_str(r"\p") || pattern.contains_str(r"\P")) {
        return Err(Failure::Needs(Extra::UnicodeClasses));
    }
    Regex::compile(pattern, unicode, &mut context.budget)?.map_err(|error| {
        let call = go::sprintf(b"regexp: Compile(%#q): ", &[pattern.clone().into()], usize::MAX).filter(|_| !must);
        Failure::new(format!("{}{error}", Str::from(call.unwrap_or_default())))
    })
}

/// A negative count asks for every match.
fn matches(context: &mut Context<'_>, regex: &Regex, text: &[u8], count: i64) -> Result<Vec<Range<usize>>> {
    let mut ranges = Vec::new();
    regex.for_each_match(
        text,
        usize::try_from(count).unwrap_or(usize::MAX),
        &mut context.budget,
        |found, budget| {
            ranges.push(found.range());
            budget.afford(ranges.len() as u64, 2 * size_of::<Value>())
        },
    )?;
    Ok(ranges)
}

fn regex_match(context: &mut Context<'_>, pattern: Str, text: Str) -> Result<bool> {
    match must_match(context, pattern, text) {
        Err(Failure::Message(_)) => Ok(false),
        outcome => outcome,
    }
}

fn must_match(context: &mut Context<'_>, pattern: Str, text: Str) -> Result<bool> {
    let regex = compile(context, &pattern, true)?;
    Ok(!matches(context, &regex, &text, 1)?.is_empty())
}

fn find<const MUST: bool>(context: &mut Context<'_>, pattern: Str, text: Str) -> Result<Str> {
    let regex = compile(context, &pattern, MUST)?;
    Ok(text[matches(context, &regex, &text, 1)?.pop().unwrap_or_default()].into())
}

fn find_all<const MUST: bool>(context: &mut Context<'_>, pattern: Str, text: Str, count: i64) -> Result<List> {
    let regex = compile(context, &pattern, MUST)?;
    let found = matches(context, &regex, &text, count)?.into_iter().map(|range| text[range].into());
    Ok(List::appended(ListType::Strings, found.collect()))
}

fn replace_all<const MUST: bool>(context: &mut Context<'_>, pattern: Str, text: Str, with: Str) -> Result<Vec<u8>> {
    let regex = compile(context, &pattern, MUST)?;
    Ok(Replacement::expanding(&regex, &with).apply(&text, &mut context.budget)?)
}

fn replace_all_literal<const MUST: bool>(
    context: &mut Context<'_>,
    pattern: Str,
    text: Str,
    with: Str,
) -> Result<Vec<u8>> {
    let regex = compile(context, &pattern, MUST)?;
    Ok(Replacement::literal(&regex, &with).apply(&text, &mut context.budget)?)
}

/// An empty match at either end of the text makes no empty part there.
fn split<const MUST: bool>(context: &mut Context<'_>, pattern: Str, text: Str, count: i64) -> Result<List> {
    let regex = compile(context, &pattern, MUST)?;
    if count == 0 {
        return Ok(List::nil(ListType::Strings));
    }
    if text.is_empty() {
        return Ok(List::of_strings((!pattern.is_empty()).then_some("")));
    }
    let most_cuts = usize::try_from(count.saturating_sub(1)).unwrap_or(usize::MAX);
    let mut parts = Vec::new();
    let mut last = 0..0;
    for cut in matches(context, &regex, &text, count)?.into_iter().filter(|cut| cut.end > 0).take(most_cuts) {
        parts.push(&text[last.end..cut.start]);
        last = cut;
    }
    parts.extend((last.start < text.len()).then(|| &text[last.end..]));
    Ok(List::of_strings(parts))
}

fn quote_meta(text: Str) -> Vec<u8> {
    let escape = |byte: &u8| br"\.+*?()|[]{}^$".contains(byte).then_some(b'\\');
    text.iter().flat_map(|byte| escape(byte).into_iter().chain([*byte])).collect()
}
