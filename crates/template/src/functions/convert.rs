//! Conversions between strings and numbers. What cannot be read as a number is 0.

use std::num::IntErrorKind;

use chartroom_value::{IntType, Str, Value, go};

use super::{Int64, Library};

pub(super) fn register(library: &mut Library) {
    library.add("toString VALUE", "The value as text.", |value: Value| to_string(&value));
    library.add("int VALUE", "The value as an `int`, or 0.", |value: Value| to_int64(&value));
    library.add("int64 VALUE", "The value as an `int64`, or 0.", |value: Value| Int64(to_int64(&value)));
    library.add("float64 VALUE", "The value as a `float64`, or 0.", |value: Value| to_float64(&value));
    library.add("atoi TEXT", "The decimal integer in the text, or 0.", atoi);
    library.add("toDecimal OCTAL", "The number that these octal digits stand for, or 0.", to_decimal);
}

/// Sprig's `toString`, which unlike `%v` reads bytes as text.
pub(crate) fn to_string(value: &Value) -> Str {
    if let Value::Bytes(text) = value { text.clone() } else { go::display(value) }
}

/// Sprig's `int64`. Text is read as a Go literal, so `010` is 8.
pub(crate) fn to_int64(value: &Value) -> i64 {
    match value {
        Value::Int(_, IntType::Duration) => 0,
        Value::Int(number, _) => *number,
        Value::Bool(flag) => i64::from(*flag),
        Value::Float(number) if number.abs() < -(i64::MIN as f64) => *number as i64,
        // Go leaves this to the processor, and x86-64 gives the least integer.
        Value::Float(_) => i64::MIN,
        Value::Str(text) => go::int::parse(without_zero_fraction(text)).and_then(|n| n.try_into().ok()).unwrap_or(0),
        _ => 0,
    }
}

/// Drops the last point that has only zeros and points after it, and at least one zero.
fn without_zero_fraction(text: &[u8]) -> &[u8] {
    let mut tail = text.iter().enumerate().rev().skip_while(|(_, byte)| **byte == b'.');
    match tail.find(|(_, byte)| **byte != b'0') {
        Some((point, b'.')) => &text[..point],
        _ => text,
    }
}

/// Sprig's `float64`.
pub(crate) fn to_float64(value: &Value) -> f64 {
    match value {
        Value::Float(number) => *number,
        Value::Int(bits, IntType::Uint64) => *bits as u64 as f64,
        Value::Str(text) => go::float::parse(text).unwrap_or(0.0),
        other => to_int64(other) as f64,
    }
}

/// Go reads an unsigned number first, and on overflow gives the nearest bound without looking further.
fn atoi(text: Str) -> i64 {
    let (negative, digits) = go::int::split_sign(&text);
    let magnitude = match String::from_utf8_lossy(digits).parse::<u64>() {
        _ if digits.starts_with(b"+") => 0,
        Ok(magnitude) => magnitude,
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => u64::MAX,
        Err(_) => 0,
    };
    if negative { 0_i64.saturating_sub_unsigned(magnitude) } else { 0_i64.saturating_add_unsigned(magnitude) }
}

fn to_decimal(octal: Value) -> Int64 {
    Int64(i64::from_str_radix(&go::display(&octal).lossy(), 8).unwrap_or(0))
}
