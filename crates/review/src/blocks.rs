//! Keeps texts of several lines as YAML blocks, so that their diffs are by the line.
//!
//! YAML writes a text on one quoted line if it has a tab, an emoji or a space at the end of a line. So such characters
//! are swapped for stand-ins before it is written, and back in each line of the diff.

use serde_json::Value;

/// A character for private use, on both sides of the code of the one that it stands in for.
const MARK: char = '\u{f8f0}';

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | MARK)
}

/// `value`, with stand-ins in its texts of several lines.
pub(crate) fn with_stand_ins(mut value: Value) -> Value {
    match &mut value {
        Value::Array(items) => items.iter_mut().for_each(|item| *item = with_stand_ins(item.take())),
        Value::Object(fields) => fields.values_mut().for_each(|field| *field = with_stand_ins(field.take())),
        Value::String(text) if text.contains('\n') || text.contains(MARK) => {
            let mut swapped = String::with_capacity(text.len());
            let mut characters = text.chars().peekable();
            while let Some(character) = characters.next() {
                let ends_line = character == ' ' && characters.peek().is_none_or(|next| *next == '\n');
                match is_printable(character) && !ends_line {
                    true => swapped.push(character),
                    false => swapped += &format!("{MARK}{:x}{MARK}", u32::from(character)),
                }
            }
            *text = swapped;
        }
        _ => {}
    }
    value
}

/// `line` with its own characters. A control other than a tab is shown as its picture, such as `␍`.
pub(crate) fn restored(line: String) -> String {
    if !line.contains(MARK) {
        return line;
    }
    let own = |code: &str| match u32::from_str_radix(code, 16).ok()? {
        code @ (0..=8 | 10..=31) => char::from_u32(0x2400 + code),
        0x7f..=0x9f => Some(char::REPLACEMENT_CHARACTER),
        code => char::from_u32(code),
    };
    let part = |(position, part): (usize, &str)| match own(part).filter(|_| position % 2 == 1) {
        Some(character) => character.to_string(),
        None => part.to_owned(),
    };
    line.split(MARK).enumerate().map(part).collect()
}
