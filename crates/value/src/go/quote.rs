//! Go's string and rune literals.

use super::unicode::{decode_rune, is_print, push_rune, runes};

/// The control characters that have a letter of their own.
const NAMED_ESCAPES: [(char, char); 7] =
    [('\x07', 'a'), ('\x08', 'b'), ('\x0c', 'f'), ('\n', 'n'), ('\r', 'r'), ('\t', 't'), ('\x0b', 'v')];

/// `strconv.Quote`
pub fn quote(text: &[u8]) -> String {
    quote_with(text, '"', false)
}

/// A literal between two `delimiter`s, which with `ascii_only` escapes every other rune too.
pub(super) fn quote_with(text: &[u8], delimiter: char, ascii_only: bool) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push(delimiter);
    for (rune, bytes) in runes(text) {
        let code = u32::from(rune);
        if rune == delimiter || rune == '\\' {
            out.extend(['\\', rune]);
        } else if matches!(rune, ' '..='~') || (bytes.len() > 1 && !ascii_only && is_print(rune)) {
            out.push(rune);
        } else if let Some(&(_, letter)) = NAMED_ESCAPES.iter().find(|(control, _)| *control == rune) {
            out.extend(['\\', letter]);
        } else {
            out += &match bytes {
                [byte] => format!("\\x{byte:02x}"),
                _ if code <= 0xffff => format!("\\u{code:04x}"),
                _ => format!("\\U{code:08x}"),
            };
        }
    }
    out.push(delimiter);
    out
}

/// Whether `text` can stand unchanged on one line between backquotes.
pub(super) fn can_backquote(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| {
        text.chars().all(|rune| rune == '\t' || !(rune.is_ascii_control() || matches!(rune, '`' | '\u{feff}')))
    })
}

/// The text of a whole `"..."` or `` `...` `` literal.
pub fn unquote(literal: &[u8]) -> Option<Vec<u8>> {
    match literal {
        [b'`', raw @ .., b'`'] if !raw.contains(&b'`') => Some(raw.iter().copied().filter(|&b| b != b'\r').collect()),
        [b'"', body @ .., b'"'] if !body.contains(&b'\n') => {
            let mut rest = body;
            let mut out = Vec::with_capacity(body.len());
            while !rest.is_empty() {
                match take_unit(&mut rest, '"')? {
                    Unit::Byte(byte) => out.push(byte),
                    Unit::Rune(rune) => push_rune(&mut out, rune),
                }
            }
            Some(out)
        }
        _ => None,
    }
}

/// The number of a whole `'...'` literal.
pub fn unquote_char(literal: &[u8]) -> Option<u32> {
    let mut rest = literal.strip_prefix(b"'")?;
    let code = match take_unit(&mut rest, '\'')? {
        Unit::Byte(byte) => byte.into(),
        Unit::Rune(rune) => rune.into(),
    };
    (rest == b"'").then_some(code)
}

/// What one character or escape of a literal stands for.
enum Unit {
    Byte(u8),
    Rune(char),
}

fn take_unit(rest: &mut &[u8], delimiter: char) -> Option<Unit> {
    let (rune, length) = decode_rune(rest);
    *rest = &rest[length..];
    if rune != '\\' {
        return (length > 0 && rune != delimiter).then_some(Unit::Rune(rune));
    }
    if rest.first()?.is_ascii_digit() {
        return take_number(rest, 3, 8)?.try_into().ok().map(Unit::Byte);
    }
    match char::from(*rest.split_off_first()?) {
        'x' => take_number(rest, 2, 16)?.try_into().ok().map(Unit::Byte),
        'u' => char::from_u32(take_number(rest, 4, 16)?).map(Unit::Rune),
        'U' => char::from_u32(take_number(rest, 8, 16)?).map(Unit::Rune),
        escaped if escaped == '\\' || escaped == delimiter => Some(Unit::Rune(escaped)),
        escaped => NAMED_ESCAPES.iter().find(|(_, letter)| *letter == escaped).map(|&(control, _)| Unit::Rune(control)),
    }
}

fn take_number(rest: &mut &[u8], digits: usize, radix: u32) -> Option<u32> {
    rest.split_off(..digits)?.iter().try_fold(0, |sum, &byte| Some(sum * radix + char::from(byte).to_digit(radix)?))
}
