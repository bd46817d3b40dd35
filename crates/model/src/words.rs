//! Pieces of sentences.

use std::fmt::Display;

use serde_json::Value;

const MAX_NAMED: usize = 3;
const MAX_QUOTED_CHARACTERS: usize = 60;

/// `1 object` or `2 objects`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c and 2 more`.
pub fn list(phrases: impl IntoIterator<Item = String, IntoIter: ExactSizeIterator>) -> String {
    let phrases = phrases.into_iter();
    let more = Some(phrases.len().saturating_sub(MAX_NAMED)).filter(|more| *more > 1);
    let named = phrases.take(MAX_NAMED + usize::from(more.is_none()));
    let mut phrases: Vec<_> = named.chain(more.map(|more| format!("{more} more"))).collect();
    let last = phrases.pop().unwrap_or_default();
    if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) }
}

/// [`list`], with each between backticks.
pub fn names(names: impl IntoIterator<Item = impl Display, IntoIter: ExactSizeIterator>) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")))
}

/// [`brief`], between backticks. A finding that quotes a value names it in [`crate::Finding::quoting`].
pub fn quote(value: &Value) -> String {
    format!("`{}`", brief(value))
}

/// A value on one short line.
pub fn brief(value: &Value) -> String {
    cut(&one_line(value), MAX_QUOTED_CHARACTERS).replace('`', "'")
}

/// JSON, but with no quotes around a string that cannot be taken for anything else.
pub fn one_line(value: &Value) -> String {
    let is_plain = |text: &&str| {
        let is_visible = !text.is_empty() && text.trim() == *text && !text.contains(char::is_control);
        is_visible && !matches!(*text, "true" | "false" | "null") && text.parse::<f64>().is_err()
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_string(), str::to_owned)
}

/// At most `limit` characters of `text`, and an ellipsis if there are more.
pub fn cut(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
