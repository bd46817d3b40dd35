//! Number literals, whose Go type follows from their spelling.

use chartroom_value::{Value, go};

pub(super) enum Number {
    Value(Value),
    /// Fits only an unsigned integer. Go accepts it when parsing and fails on reaching it.
    Overflows,
}

pub(super) fn parse(text: &[u8]) -> Result<Number, String> {
    let illegal = || format!("illegal number syntax: {}", go::quote(text));
    if let Some(parts) = text.strip_suffix(b"i") {
        return complex(parts).map(Number::Value).ok_or_else(illegal);
    }
    // A sign hides the prefix from Go, so the digit in `-0x1e` makes a float of it.
    let plain_hex = matches!(text, [b'0', b'x' | b'X', ..]) && !text.iter().any(|byte| b"pP".contains(byte));
    let spelt_as_float = text.iter().any(|byte| b".eEpP".contains(byte));
    let unsigned_limit = if text.starts_with(b"+") { i128::from(i64::MAX) } else { i128::from(u64::MAX) };
    match go::int::parse(text).filter(|whole| (i128::from(i64::MIN)..=unsigned_limit).contains(whole)) {
        Some(whole) if spelt_as_float && !plain_hex => Ok(Number::Value(Value::Float(whole as f64))),
        Some(whole) => Ok(i64::try_from(whole).map_or(Number::Overflows, |whole| Number::Value(Value::int(whole)))),
        None => match go::float::parse(text).filter(|number| number.is_finite()) {
            Some(number) if spelt_as_float => Ok(Number::Value(Value::Float(number))),
            Some(_) => Err(format!("integer overflow: {}", go::quote(text))),
            None => Err(illegal()),
        },
    }
}

fn complex(parts: &[u8]) -> Option<Value> {
    let sign = (1..parts.len()).rfind(|&at| b"+-".contains(&parts[at]) && !b"eEpP".contains(&parts[at - 1]));
    let (real, imaginary) = parts.split_at(sign.unwrap_or(0));
    let real = if real.is_empty() { 0.0 } else { go::float::parse(real)? };
    Some(Value::Complex(real, go::float::parse(imaginary)?))
}
