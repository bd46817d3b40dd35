//! Pieces of sentences.

use std::fmt::Display;

use serde_json::Value;

const MAX_NAMED: usize = 3;
const MAX_QUOTED_CHARACTERS: usize = 60;

/// `1 object` or `2 objects`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c and 2 more`.
pub(crate) fn list(phrases: impl IntoIterator<Item = String>) -> String {
    let mut phrases: Vec<_> = phrases.into_iter().collect();
    if phrases.len() > MAX_NAMED + 1 {
        let more = phrases.split_off(MAX_NAMED).len();
        phrases.push(format!("{more} more"));
    }
    let last = phrases.pop().unwrap_or_default();
    if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) }
}

/// [`list`], with each between backticks.
pub(crate) fn names(names: impl IntoIterator<Item = impl Display>) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")))
}

/// A value that has been masked already, on one short line between backticks.
pub(crate) fn quote(value: &Value) -> String {
    format!("`{}`", cut(&one_line(value), MAX_QUOTED_CHARACTERS).replace('`', "'"))
}

/// JSON, but with no quotes around a string that cannot be taken for anything else.
pub(crate) fn one_line(value: &Value) -> String {
    let is_plain = |text: &&str| {
        let is_visible = !text.is_empty() && text.trim() == *text && !text.contains(char::is_control);
        is_visible && !matches!(*text, "true" | "false" | "null") && text.parse::<f64>().is_err()
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_string(), str::to_owned)
}

/// At most `limit` characters of `text`, and an ellipsis if there are more.
pub(crate) fn cut(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
