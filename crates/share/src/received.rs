//! Tells the stand-ins in a review that was received.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

/// A text's stand-in is this, its number in five digits, and any number of `x`. It is base64 too, so it fits
/// wherever a secret did.
pub(crate) const STAND_IN: &str = "LeftOut";
const DIGITS: usize = 5;
/// A number's stand-in is its number plus this. Helm prints those from a million on in another way.
pub(crate) const FIRST_NUMBER: u32 = 990_000;

/// Where `text` has one of the first `count` stand-ins, plain or in base64, with any double quotes around it.
pub fn stand_ins(text: &str, count: u32) -> Vec<Range<usize>> {
    let mut found: Vec<_> = plain(text, count).collect();
    for word in text.split(|it: char| !it.is_ascii_alphanumeric() && !"+/".contains(it)).filter(|it| it.len() > DIGITS)
    {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let padded = text.get(start..start + word.len().next_multiple_of(4)).unwrap_or(word);
        let decoded = BASE64_STANDARD.decode(padded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        if word.parse().is_ok_and(|number: u32| (1..=count).contains(&number.wrapping_sub(FIRST_NUMBER))) {
            found.push(start..start + word.len());
        } else if !word.contains(STAND_IN) && decoded.is_some_and(|inner| plain(&inner, count).next().is_some()) {
            found.push(start..start + padded.len());
        }
    }
    found.sort_by_key(|range| range.start);
    let mut done = 0;
    for range in &mut found {
        if range.start > done && text[..range.start].ends_with('"') && text[range.end..].starts_with('"') {
            *range = range.start - 1..range.end + 1;
        }
        done = range.end;
    }
    found
}

fn plain(text: &str, count: u32) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(STAND_IN).filter_map(move |(start, _)| {
        let (digits, rest) = text[start + STAND_IN.len()..].split_at_checked(DIGITS)?;
        let is_known = digits.parse().is_ok_and(|number| (1..=count).contains(&number));
        is_known.then(|| start..text.len() - rest.trim_start_matches('x').len())
    })
}
