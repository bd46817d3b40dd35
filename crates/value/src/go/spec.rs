//! One `%` directive's flags, and how they shape a number or a string.

use std::iter::repeat_n;

use super::float;
use super::quote::{can_backquote, quote_with};
use super::unicode::{is_print, runes};

/// What stands between a `%` and its verb.
#[derive(Clone, Copy, Default)]
pub(super) struct Spec {
    pub plus: bool,
    pub minus: bool,
    pub sharp: bool,
    pub space: bool,
    pub zero: bool,
    /// `%#v`, where `#` loses its usual meaning.
    pub go_syntax: bool,
    /// `%+v`, where `+` loses its usual meaning.
    pub field_names: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Spec {
    /// Fills the width, which counts runes.
    pub fn pad(self, out: &mut Vec<u8>, text: &[u8]) {
        let missing = self.width - runes(text).take(self.width).count();
        let (before, after) = if self.minus { (0, missing) } else { (missing, 0) };
        out.extend(repeat_n(if self.zero { b'0' } else { b' ' }, before));
        out.extend_from_slice(text);
        out.extend(repeat_n(b' ', after));
    }

    fn pad_with_spaces(self, out: &mut Vec<u8>, text: &str) {
        Self { zero: false, ..self }.pad(out, text.as_bytes());
    }

    /// The width that zeros are to fill, after `sign`.
    fn zero_width(self, sign: &str) -> usize {
        if self.zero && !self.minus { self.width.saturating_sub(sign.len()) } else { 0 }
    }

    fn sign(self, negative: bool) -> &'static str {
        match self {
            _ if negative => "-",
            Self { plus: true, .. } => "+",
            Self { space: true, .. } => " ",
            _ => "",
        }
    }

    /// Writes an integer for one of the verbs `b o O d v x X`.
    pub fn integer(self, out: &mut Vec<u8>, number: i128, verb: char) {
        if number == 0 && self.precision == Some(0) {
            return self.pad_with_spaces(out, "");
        }
        let magnitude = number.unsigned_abs() as u64;
        let digits = match verb {
            'b' => format!("{magnitude:b}"),
            'o' | 'O' => format!("{magnitude:o}"),
            'x' => format!("{magnitude:x}"),
            'X' => format!("{magnitude:X}"),
            _ => magnitude.to_string(),
        };
        let sign = self.sign(number < 0);
        let zeros = "0".repeat(self.precision.unwrap_or(self.zero_width(sign)).saturating_sub(digits.len()));
        let base = match (verb, self.sharp) {
            ('b', true) => "0b",
            ('x', true) => "0x",
            ('X', true) => "0X",
            ('o', true) if zeros.is_empty() && number != 0 => "0",
            ('O', true) if zeros.is_empty() && number != 0 => "0o0",
            ('O', _) => "0o",
            _ => "",
        };
        self.pad_with_spaces(out, &[sign, base, &zeros, &digits].concat());
    }

    /// Writes a code point for one of the verbs `c q U`.
    pub fn rune(self, out: &mut Vec<u8>, code: u64, verb: char) {
        let rune = u32::try_from(code).ok().and_then(char::from_u32);
        let text = rune.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
        match verb {
            'c' => self.pad(out, text.as_bytes()),
            'q' => self.pad(out, quote_with(text.as_bytes(), '\'', self.plus).as_bytes()),
            _ => {
                let digits = format!("{code:04X}");
                let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
                let shown = if self.sharp && rune.is_some_and(is_print) { format!(" '{text}'") } else { String::new() };
                self.pad_with_spaces(out, &["U+", &zeros, &digits, &shown].concat());
            }
        }
    }

    /// Writes a float for one of the verbs `b e E f F g G v x X`.
    pub fn float(self, out: &mut Vec<u8>, number: f64, verb: char) {
        let (verb, precision) = match verb {
            'v' => (b'g', self.precision),
            'f' | 'F' => (b'f', self.precision.or(Some(6))),
            'e' | 'E' => (verb as u8, self.precision.or(Some(6))),
            _ => (verb as u8, self.precision),
        };
        if number.is_nan() {
            return self.pad_with_spaces(out, &[self.sign(false), "NaN"].concat());
        }
        let sign = self.sign(number.is_sign_negative());
        if number.is_infinite() {
            return self.pad_with_spaces(out, &[if sign.is_empty() { "+" } else { sign }, "Inf"].concat());
        }
        let mut digits = float::format(number.abs(), verb, precision, 64);
        if self.sharp && verb != b'b' {
            let significant = if matches!(verb, b'g' | b'G' | b'x') { precision.unwrap_or(6) } else { 0 };
            keep_point(&mut digits, significant);
        }
        let zeros = "0".repeat(self.zero_width(sign).saturating_sub(digits.len()));
        self.pad_with_spaces(out, &[sign, &zeros, &digits].concat());
    }

    /// Writes a string for one of the verbs `q s v x X`.
    pub fn string(self, out: &mut Vec<u8>, text: &[u8], verb: char) {
        if matches!(verb, 'x' | 'X') {
            return self.hexadecimal(out, &text[..self.precision.unwrap_or(usize::MAX).min(text.len())], verb);
        }
        let kept = |count| runes(text).take(count).map(|(_, bytes)| bytes.len()).sum();
        let text = &text[..self.precision.map_or(text.len(), kept)];
        if verb != 'q' && !self.go_syntax {
            self.pad(out, text);
        } else if self.sharp && can_backquote(text) {
            self.pad(out, &[b"`", text, b"`"].concat());
        } else {
            self.pad(out, quote_with(text, '"', self.plus).as_bytes());
        }
    }

    fn hexadecimal(self, out: &mut Vec<u8>, bytes: &[u8], verb: char) {
        let mut text = String::new();
        for (index, byte) in bytes.iter().enumerate() {
            if self.space && index > 0 {
                text.push(' ');
            }
            if self.sharp && (self.space || index == 0) {
                text += "0x";
            }
            text.extend([byte >> 4, byte & 15].into_iter().filter_map(|digit| char::from_digit(digit.into(), 16)));
        }
        if verb == 'X' {
            text.make_ascii_uppercase();
        }
        self.pad(out, text.as_bytes());
    }
}

/// The `#` flag: always a point, and zeros up to `significant` digits, of which Go counts the `x` of `0x` as one.
fn keep_point(number: &mut String, significant: usize) {
    let end = number.find(['p', 'P']).or(number.find(['e', 'E'])).unwrap_or(number.len());
    let mantissa = &number[..end];
    let counted = if mantissa == "0" { mantissa } else { mantissa.trim_start_matches(['0', '.']) };
    let zeros = "0".repeat(significant.saturating_sub(counted.bytes().filter(|&byte| byte != b'.').count()));
    let point = if mantissa.contains('.') { "" } else { "." };
    number.insert_str(end, &[point, &zeros].concat());
}
