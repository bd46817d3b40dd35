//! Reading and rounding durations, which are nanoseconds.

use super::{SECOND, count_digits, decimal, quote, saturate};

pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;

/// Go's `ParseDuration`, with its errors.
pub fn parse(text: &[u8]) -> Result<i64, String> {
    let error = |problem: &str| format!("time: {problem} {}", quote(text));
    let invalid = || error("invalid duration");
    let (negative, mut rest) = chartroom_value::go::int::split_sign(text);
    if rest == b"0" {
        return Ok(0);
    }
    let mut total = 0_i128;
    loop {
        let (whole, after) = rest.split_at(count_digits(rest));
        let (fraction, after) = after.strip_prefix(b".").map_or((&[][..], after), |s| s.split_at(count_digits(s)));
        let unit;
        (unit, rest) = after.split_at(after.iter().take_while(|byte| !matches!(byte, b'.' | b'0'..=b'9')).count());
        let count = in_range(whole).filter(|_| whole.len() + fraction.len() > 0).ok_or_else(invalid)?;
        let size = match &*String::from_utf8_lossy(unit) {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            "" => return Err(error("missing unit in duration")),
            _ => return Err(error(&format!("unknown unit {} in duration", quote(unit)))),
        };
        total += i128::from(count) * i128::from(size) + share(fraction, size);
        if total > 1 << 63 {
            return Err(invalid());
        }
        if rest.is_empty() {
            return i64::try_from(if negative { -total } else { total }).map_err(|_| invalid());
        }
    }
}

fn in_range(digits: &[u8]) -> Option<u64> {
    decimal(digits).filter(|&number| number <= 1 << 63)
}

/// The decimal `fraction` of `size`. Go keeps the digits that fit in 63 bits and multiplies in floating point.
fn share(fraction: &[u8], size: i64) -> i128 {
    let zeros = fraction.iter().take_while(|&&digit| digit == b'0').count();
    let prefixes = (zeros..=fraction.len()).map_while(|length| Some((length, in_range(&fraction[zeros..length])?)));
    let (length, numerator) = prefixes.last().unwrap_or_default();
    let denominator = (0..length).fold(1.0, |scale, _| scale * 10.0);
    (numerator as f64 * (size as f64 / denominator)) as i128
}

/// The nearest multiple of `unit`, with halves away from zero.
pub(crate) fn round(duration: i64, unit: i64) -> i64 {
    if unit <= 0 {
        return duration;
    }
    let duration = i128::from(duration);
    let unit = i128::from(unit);
    saturate(duration.signum() * ((duration.abs() + unit / 2) / unit * unit))
}
