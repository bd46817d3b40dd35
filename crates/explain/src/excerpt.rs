//! The lines around a fault.

use bstr::ByteSlice;
use chartroom_model::{Excerpt, MASK};

/// Longer lines are cut, around the mark if it is on them.
const MAX_WIDTH: usize = 160;

/// The lines of `text` within `context` of `line`. Those that are `secret`, by their number, keep only their key.
pub(crate) fn excerpt(
    title: String,
    text: &[u8],
    (line, column): (u32, Option<u32>),
    context: u32,
    secret: &dyn Fn(u32, &str) -> bool,
) -> Option<Excerpt> {
    let first_line = line.saturating_sub(context).max(1);
    let mut excerpt = Excerpt { title, first_line, lines: Vec::new(), line, column };
    let wanted = (first_line..=line + context).zip(text.lines().skip(first_line as usize - 1));
    for (number, bytes) in wanted {
        let whole = bytes.to_str_lossy();
        let whole = whole.trim_start_matches('\u{feff}');
        let shown = if secret(number, whole) { masked(whole) } else { whole.to_owned() };
        let mark = column.filter(|_| number == line).map_or(0, |column| column as usize);
        let skipped = if mark > MAX_WIDTH { mark - MAX_WIDTH / 2 } else { 0 };
        if number == line {
            excerpt.column = column.map(|column| column - skipped as u32);
        }
        // A tab is one column wide here, and other controls must not reach a terminal.
        let visible = |character: char| match character {
            '\t' => '→',
            control if control.is_control() => char::REPLACEMENT_CHARACTER,
            other => other,
        };
        excerpt.lines.push(shown.chars().skip(skipped).take(MAX_WIDTH).map(visible).collect());
    }
    (!excerpt.lines.is_empty()).then_some(excerpt)
}

fn masked(line: &str) -> String {
    let content = line.trim_start_matches([' ', '\t', '-']);
    let key_length = content.find(|it: char| !it.is_alphanumeric() && !"._-".contains(it)).unwrap_or(content.len());
    let indent = &line[..line.len() - content.len()];
    match &content[key_length..] {
        "" if key_length == 0 => line.to_owned(),
        ":" | ": |" | ": |-" => line.to_owned(),
        rest if rest.starts_with(": ") => format!("{indent}{}: {MASK}", &content[..key_length]),
        _ => format!("{indent}{MASK}"),
    }
}
