//! Floats as `strconv` writes and reads them.

use std::iter::repeat_n;

use super::int::{split_sign, underscores_separate_digits};

/// Past this many decimal places every float has only zeros.
const MAX_PLACES: usize = 1074;
const FRACTION_BITS: u32 = 52;
/// The power of two of the smallest float.
const MIN_EXPONENT: i64 = -1074;

/// `FormatFloat`, for the verbs `b e E f g G x X`. With no precision it writes the fewest digits that identify the
/// number among floats of `bits` bits, which is 32 or 64.
pub fn format(number: f64, verb: u8, precision: Option<usize>, bits: u32) -> String {
    let number = if bits == 32 { f64::from(number as f32) } else { number };
    if !number.is_finite() {
        let signed = if number > 0.0 { "+Inf" } else { "-Inf" };
        return if number.is_nan() { "NaN" } else { signed }.into();
    }
    let mut out = String::from(if number.is_sign_negative() { "-" } else { "" });
    let number = number.abs();
    match (verb.to_ascii_lowercase(), precision) {
        (b'b', _) => {
            let (mantissa, exponent) = decompose(number);
            out += &format!("{mantissa}p{exponent:+}");
        }
        (b'x', _) => write_hexadecimal(&mut out, number, precision),
        (b'e', None) => Digits::shortest(number, bits).write_scientific(&mut out, 0),
        (b'e', Some(places)) => Digits::rounded(number, places).write_scientific(&mut out, places),
        (b'f', None) => Digits::shortest(number, bits).write_plain(&mut out),
        (b'f', Some(places)) => {
            out += &format!("{number:.*}", places.min(MAX_PLACES));
            out.extend(repeat_n('0', places.saturating_sub(MAX_PLACES)));
        }
        (_, None) => Digits::shortest(number, bits).write_general(&mut out, 6),
        (_, Some(count)) => Digits::rounded(number, count.saturating_sub(1)).write_general(&mut out, count.max(1)),
    }
    if verb.is_ascii_uppercase() {
        out.make_ascii_uppercase();
    }
    out
}

/// A magnitude in decimal.
struct Digits {
    /// With no zeros at either end, except that zero is `0`.
    digits: String,
    /// The power of ten of the first digit.
    exponent: isize,
}

impl Digits {
    /// Rust's own shortest form rounds a tie up, where Go's and zmij's round it to even.
    fn shortest(number: f64, bits: u32) -> Self {
        let mut buffer = zmij::Buffer::new();
        Self::read(if bits == 32 { buffer.format_finite(number as f32) } else { buffer.format_finite(number) })
    }

    fn rounded(number: f64, places: usize) -> Self {
        Self::read(&format!("{number:.*e}", places.min(MAX_PLACES)))
    }

    fn read(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mut digits = [whole, fraction].concat();
        let Some(first) = digits.find(|digit| digit != '0') else { return Self { digits: "0".into(), exponent: 0 } };
        digits.truncate(digits.trim_end_matches('0').len());
        digits.drain(..first);
        Self { digits, exponent: exponent.parse().unwrap_or(0) + whole.len() as isize - first as isize - 1 }
    }

    fn write_general(&self, out: &mut String, max_whole_digits: usize) {
        if (-4..max_whole_digits as isize).contains(&self.exponent) {
            self.write_plain(out);
        } else {
            self.write_scientific(out, 0);
        }
    }

    fn write_scientific(&self, out: &mut String, min_places: usize) {
        let (first, fraction) = self.digits.split_at(1);
        *out += first;
        write_fraction(out, fraction, min_places);
        *out += &format!("e{:+03}", self.exponent);
    }

    fn write_plain(&self, out: &mut String) {
        if let Ok(exponent) = usize::try_from(self.exponent) {
            let (whole, fraction) = self.digits.split_at(self.digits.len().min(exponent + 1));
            *out += whole;
            out.extend(repeat_n('0', exponent + 1 - whole.len()));
            write_fraction(out, fraction, 0);
        } else {
            *out += "0.";
            out.extend(repeat_n('0', self.exponent.unsigned_abs() - 1));
            *out += &self.digits;
        }
    }
}

fn write_fraction(out: &mut String, digits: &str, min_places: usize) {
    if min_places > 0 || !digits.is_empty() {
        out.push('.');
        *out += digits;
        out.extend(repeat_n('0', min_places.saturating_sub(digits.len())));
    }
}

/// A magnitude as an integer and the power of two that scales it.
fn decompose(number: f64) -> (u64, i64) {
    let fraction = number.to_bits() & ((1 << FRACTION_BITS) - 1);
    match (number.to_bits() >> FRACTION_BITS) as i64 {
        0 => (fraction, MIN_EXPONENT),
        biased => (fraction | 1 << FRACTION_BITS, MIN_EXPONENT + biased - 1),
    }
}

/// Drops the low `count` bits, rounding half to even.
fn round_off(bits: u128, count: u32) -> u128 {
    if count == 0 { bits } else { (bits + (1 << (count - 1)) - 1 + (bits >> count & 1)) >> count }
}

fn write_hexadecimal(out: &mut String, number: f64, places: Option<usize>) {
    let (mantissa, exponent) = decompose(number);
    let (mut mantissa, mut exponent) = match mantissa.checked_ilog2() {
        Some(top) => (u128::from(mantissa) << (FRACTION_BITS - top), exponent + i64::from(top)),
        None => (0, 0),
    };
    if let Some(places @ ..13) = places {
        let dropped = FRACTION_BITS - 4 * places as u32;
        mantissa = round_off(mantissa, dropped) << dropped;
        if mantissa >> FRACTION_BITS == 2 {
            mantissa /= 2;
            exponent += 1;
        }
    }
    let digits = format!("{mantissa:014x}");
    *out += "0x";
    *out += &digits[..1];
    write_fraction(out, digits[1..].trim_end_matches('0'), places.unwrap_or(0));
    *out += &format!("p{exponent:+03}");
}

/// `ParseFloat`. A number too large for a float is refused, though `inf`, `infinity` and `nan` are read.
pub fn parse(text: &[u8]) -> Option<f64> {
    let (negative, unsigned) = split_sign(text);
    let magnitude = match unsigned {
        [b'0', b'x' | b'X', digits @ ..] => parse_hexadecimal(&without_underscores(digits, 16)?)?,
        [b'0'..=b'9' | b'.', ..] => without_underscores(unsigned, 10)?.parse().ok().filter(|n: &f64| n.is_finite())?,
        _ if unsigned.eq_ignore_ascii_case(b"inf") || unsigned.eq_ignore_ascii_case(b"infinity") => f64::INFINITY,
        _ if text.eq_ignore_ascii_case(b"nan") => f64::NAN,
        _ => return None,
    };
    Some(if negative { -magnitude } else { magnitude })
}

fn without_underscores(text: &[u8], radix: u32) -> Option<String> {
    underscores_separate_digits(text, radix).then_some(str::from_utf8(text).ok()?.replace('_', ""))
}

fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (negative, exponent) = split_sign(exponent.as_bytes());
    if exponent.is_empty() || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    let exponent = exponent
        .iter()
        .try_fold(0, |sum: i64, &byte| Some((sum * 10 + i64::from(char::from(byte).to_digit(10)?)).min(1 << 40)))?;
    let mut exponent = if negative { -exponent } else { exponent } - 4 * fraction.len() as i64;
    let mut mantissa = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 64 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down can only break a tie.
            mantissa |= digit.min(1);
            exponent += 4;
        }
    }
    let Some(top) = mantissa.checked_ilog2() else { return Some(0.0) };
    let last_place = (exponent + i64::from(top) - i64::from(FRACTION_BITS)).max(MIN_EXPONENT);
    let mantissa = match last_place - exponent {
        dropped @ 0.. => round_off(mantissa, dropped.min(100) as u32),
        missing => mantissa << -missing,
    };
    // The mantissa's leading bit carries into the exponent's field.
    let bits = (((last_place - MIN_EXPONENT) as u128) << FRACTION_BITS) + mantissa;
    (bits < f64::INFINITY.to_bits().into()).then(|| f64::from_bits(bits as u64))
}
