//! How go-yaml writes a string: which style it picks, what it escapes and where it folds.

use bstr::ByteSlice;

use super::{ScalarStyle, resolve};

/// A space past this column becomes a line break.
const WIDTH: usize = 80;

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// go-yaml counts everything past U+FFFF as unprintable, so emoji are escaped.
fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

/// Whether every byte is printable ASCII. It has no early exit so that it runs many bytes at a time.
pub(super) fn is_simple(text: &[u8]) -> bool {
    text.iter().fold(true, |simple, byte| simple & matches!(byte, b' '..=b'~'))
}

pub(super) fn is_multiline(text: &str) -> bool {
    !is_simple(text.as_bytes()) && text.contains(is_break)
}

pub(super) fn choose_style(text: &str, flavor: Flavor) -> ScalarStyle {
    let mut has_break = false;
    let mut has_newline = false;
    let mut single_allowed = true;
    if !is_simple(text.as_bytes()) {
        let mut previous = '.';
        for character in text.chars() {
            match character {
                ' ' => single_allowed &= !is_break(previous),
                '!'..='~' => {}
                '\t' if flavor == Flavor::Pretty => single_allowed = false,
                _ if !is_printable(character) || is_break(character) && previous == ' ' => {
                    return ScalarStyle::DoubleQuoted;
                }
                _ => {
                    has_break |= is_break(character);
                    has_newline |= character == '\n';
                }
            }
            previous = character;
        }
    }
    if has_newline {
        if text.ends_with(' ') { ScalarStyle::DoubleQuoted } else { ScalarStyle::Literal }
    } else if !single_allowed || looks_like_another_type(text.as_bytes(), flavor) {
        ScalarStyle::DoubleQuoted
    } else if has_break || looks_like_syntax(text.as_bytes()) {
        ScalarStyle::SingleQuoted
    } else {
        ScalarStyle::Plain
    }
}

fn looks_like_another_type(text: &[u8], flavor: Flavor) -> bool {
    let signed_octal = |digits: &[u8]| resolve::plain(&[b"0o", digits].concat()).is_some();
    resolve::plain(text).is_some()
        || resolve::is_timestamp(text)
        || resolve::is_base_60(text)
        || flavor == Flavor::Pretty && matches!(text, [b'0', b'o', b'+' | b'-', digits @ ..] if signed_octal(digits))
}

fn looks_like_syntax(text: &[u8]) -> bool {
    matches!(
        text,
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] | [.., b' ' | b':']
    ) || text.first().is_some_and(|first| b" #,[]{}&*!|>'\"%@`".contains(first))
        || text.windows(2).any(|pair| matches!(pair, b": " | b" #"))
}

/// The output, which knows where its last line starts.
#[derive(Default)]
pub(super) struct Page {
    pub bytes: Vec<u8>,
    line_start: usize,
}

impl Page {
    pub fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// Goes to column `indent` of a fresh line.
    pub fn start_line(&mut self, indent: usize) {
        if self.bytes.len() > self.line_start {
            self.push_break("\n");
        }
        self.bytes.resize(self.bytes.len() + indent, b' ');
    }

    fn push_break(&mut self, line_break: &str) {
        self.push(line_break);
        self.line_start = self.bytes.len();
    }

    /// Writes `text`, whose later lines start at `indent`.
    pub fn scalar(&mut self, text: &str, style: ScalarStyle, indent: usize, fold: bool) {
        match style {
            ScalarStyle::Literal | ScalarStyle::Folded => self.literal(text, indent),
            ScalarStyle::Plain if !fold || self.bytes.len() - self.line_start + text.len() <= WIDTH => self.push(text),
            ScalarStyle::Plain => self.flowing(text, "", indent, fold),
            ScalarStyle::SingleQuoted => self.flowing(&text.replace('\'', "''"), "'", indent, fold),
            ScalarStyle::DoubleQuoted => self.flowing(&escape(text), "\"", indent, fold),
        }
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.push(if text.starts_with(|first| first == ' ' || is_break(first)) { "|2" } else { "|" });
        self.push(match text.strip_suffix(is_break) {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+",
            Some(_) => "",
        });
        self.push_break("\n");
        for line in text.split_inclusive(is_break) {
            if !line.starts_with(is_break) {
                self.start_line(indent);
            }
            if line.ends_with(is_break) { self.push_break(line) } else { self.push(line) }
        }
    }

    /// Writes escaped `text` between quotes, folding at spaces.
    fn flowing(&mut self, text: &str, quote: &str, indent: usize, fold: bool) {
        self.push(quote);
        let mut column = self.bytes[self.line_start..].chars().count();
        let mut previous = ' ';
        for (at, character) in text.char_indices() {
            let rest = &text[at + character.len_utf8()..];
            let written = &text[at..at + character.len_utf8()];
            let folds = character == ' ' && fold && column > WIDTH && previous != ' ' && !rest.is_empty();
            if folds && (quote == "\"" || !rest.starts_with(' ')) {
                self.start_line(indent);
                // Only an escape keeps a space at the start of a line.
                self.push(if rest.starts_with(' ') { "\\" } else { "" });
                column = self.bytes.len() - self.line_start;
            } else if is_break(character) {
                self.push_break(written);
                column = 0;
            } else {
                if is_break(previous) {
                    self.start_line(indent);
                    column = indent;
                }
                self.push(written);
                column += 1;
            }
            previous = character;
        }
        self.push(quote);
    }
}

fn escape(text: &str) -> String {
    // go-yaml means to test each character for a byte order mark, but tests the first each time.
    let escape_all = text.starts_with('\u{feff}');
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if !escape_all && is_printable(character) && !is_break(character) && !matches!(character, '"' | '\\') {
            escaped.push(character);
            continue;
        }
        escaped.push('\\');
        match u32::from(character) {
            0 => escaped.push('0'),
            code @ 7..=13 => escaped.push(b"abtnvfr"[code as usize - 7].into()),
            0x1b => escaped.push('e'),
            0x22 | 0x5c => escaped.push(character),
            0x85 => escaped.push('N'),
            0xa0 => escaped.push('_'),
            0x2028 => escaped.push('L'),
            0x2029 => escaped.push('P'),
            code @ ..=0xff => escaped.push_str(&format!("x{code:02X}")),
            code @ ..=0xffff => escaped.push_str(&format!("u{code:04X}")),
            code => escaped.push_str(&format!("U{code:08X}")),
        }
    }
    escaped
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flavor {
    /// go-yaml 2, for a value that has yet to pass through JSON.
    BeforeJson,
    /// go-yaml 2, for one that has.
    AfterJson,
    /// go-yaml 3.
    Pretty,
}
