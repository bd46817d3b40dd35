//! What a scalar's text means: go-yaml's reading of YAML 1.1.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use bstr::ByteSlice;

use crate::{IntType, Str, Value, go, json};

/// The null, boolean or number that unquoted `text` stands for, unless it is a string.
pub(super) fn plain(text: &[u8]) -> Option<Value> {
    Some(match text {
        b"" | b"~" | b"null" | b"Null" | b"NULL" => Value::Nil,
        b"y" | b"Y" | b"yes" | b"Yes" | b"YES" | b"true" | b"True" | b"TRUE" | b"on" | b"On" | b"ON" => true.into(),
        b"n" | b"N" | b"no" | b"No" | b"NO" | b"false" | b"False" | b"FALSE" | b"off" | b"Off" | b"OFF" => false.into(),
        b".nan" | b".NaN" | b".NAN" => f64::NAN.into(),
        b".inf" | b".Inf" | b".INF" | b"+.inf" | b"+.Inf" | b"+.INF" => f64::INFINITY.into(),
        b"-.inf" | b"-.Inf" | b"-.INF" => f64::NEG_INFINITY.into(),
        [b'.', b'0'..=b'9', ..] => return go::float::parse(text).map(Value::Float),
        [b'0'..=b'9' | b'+' | b'-', ..] => return number(text),
        _ => return None,
    })
}

fn number(text: &[u8]) -> Option<Value> {
    if !text.iter().all(|byte| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(byte)) {
        return None;
    }
    let text = if text.contains(&b'_') { &text.replace("_", "") } else { text };
    integer(text).or_else(|| text.to_str().ok()?.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float))
}

fn integer(text: &[u8]) -> Option<Value> {
    let number = match text {
        // go-yaml has a second go at binary, which lets a sign follow the prefix.
        [b'0', b'b', b'+' | b'-', ..] => i64::from_str_radix(text[2..].to_str().ok()?, 2).ok()?.into(),
        _ => go::int::parse(text)?,
    };
    let unsigned = || u64::try_from(number).ok().filter(|_| text[0] != b'+');
    i64::try_from(number).ok().map(Value::int64).or_else(|| Some(Value::Int(unsigned()? as i64, IntType::Uint64)))
}

/// [`plain`] for a scalar that is quoted or has a tag.
pub(super) fn tagged(tag: &[u8], text: &[u8]) -> Result<Option<Value>, String> {
    let wanted = match tag.strip_prefix(b"tag:yaml.org,2002:") {
        Some(b"binary") => return binary(text).map(Some),
        Some(b"timestamp") if is_timestamp(text) => return Ok(None),
        Some(name @ (b"null" | b"bool" | b"int" | b"float" | b"timestamp")) => name.as_bstr(),
        _ => return Ok(None),
    };
    let value = plain(text);
    let found = match value {
        Some(Value::Int(number, IntType::Int64)) if wanted == "float" => return Ok(Some(Value::Float(number as f64))),
        Some(Value::Nil) => "null",
        Some(Value::Bool(_)) => "bool",
        Some(Value::Int(..)) => "int",
        Some(_) => "float",
        None => "str",
    };
    if wanted == found {
        Ok(value)
    } else {
        Err(format!("cannot decode !!{found} `{}` as a !!{wanted}", text.as_bstr()))
    }
}

fn binary(text: &[u8]) -> Result<Value, String> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    let joined: Vec<u8> = text.iter().copied().filter(|byte| !matches!(byte, b'\r' | b'\n')).collect();
    let bytes = LENIENT.decode(joined).map_err(|_| "!!binary value contains invalid base64 data")?;
    Ok(json::to_valid_utf8(&bytes).into())
}

/// What a string field of a Go struct gets for this scalar: `1.10` gives `1.1`. Null and collections give nothing.
pub fn as_text(value: &Value) -> Option<Str> {
    match value {
        Value::Str(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        Value::Int(bits, ty) => Some(ty.widen(*bits).to_string().into()),
        Value::Float(number) => Some(go::float::format(f64::from(*number as f32), b'g', None, 32).into()),
        _ => None,
    }
}

/// The JSON key for a scalar, if it can be one.
pub(super) fn as_key(value: &Value) -> Option<Str> {
    match value {
        Value::Int(_, IntType::Uint64) => None,
        Value::Float(number) if !(*number as f32).is_finite() => Some(non_finite(*number).into()),
        _ => as_text(value),
    }
}

/// YAML's spelling of NaN or an infinity.
pub(super) fn non_finite(number: f64) -> &'static str {
    match number {
        0.0.. => ".inf",
        ..0.0 => "-.inf",
        _ => ".nan",
    }
}

/// Whether unquoted `text` is sure to survive the passage through JSON.
pub(super) fn fits_json(text: &[u8], is_key: bool) -> bool {
    match text {
        _ if is_key => text != b"<<" && !matches!(plain(text), Some(Value::Nil | Value::Int(_, IntType::Uint64))),
        [b'.', _, _, _] | [_, b'.', _, _, _] => !matches!(plain(text), Some(Value::Float(float)) if !float.is_finite()),
        _ => true,
    }
}

/// Whether go-yaml takes `text` for a date, with or without a time.
pub(super) fn is_timestamp(text: &[u8]) -> bool {
    text.get(4) == Some(&b'-') && Fields(text).timestamp() == Some(true)
}

/// What is left of a timestamp.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn timestamp(&mut self) -> Option<bool> {
        let year = self.number(4..=4, 9999, b"-")?;
        let month = self.number(1..=2, 12, b"-")?;
        let days = match month {
            0 => return None,
            2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        self.number(1..=2, days, b"").filter(|&day| day > 0)?;
        let zoned = match self.0.first() {
            None => return Some(true),
            Some(b'T' | b't') => self.skip(1, |_| true) == 1,
            Some(b' ') => self.skip(usize::MAX, |byte| byte == b' ') == 0,
            Some(_) => return None,
        };
        self.number(1..=2, 23, b":")?;
        self.number(1..=2, 59, b":")?;
        self.number(1..=2, 59, b"")?;
        if self.skip(1, |byte| matches!(byte, b'.' | b',')) == 1 && self.skip(usize::MAX, |b| b.is_ascii_digit()) == 0 {
            return None;
        }
        if zoned && self.skip(1, |byte| byte == b'Z') == 0 {
            self.0 = self.0.strip_prefix(b"+").or(self.0.strip_prefix(b"-"))?;
            self.number(2..=2, 24, b":")?;
            self.number(2..=2, 60, b"")?;
        }
        Some(self.0.is_empty())
    }

    fn number(&mut self, width: std::ops::RangeInclusive<usize>, max: u32, separator: &[u8]) -> Option<u32> {
        let start = self.0;
        let digits = &start[..self.skip(*width.end(), |byte| byte.is_ascii_digit())];
        self.0 = self.0.strip_prefix(separator)?;
        let number = digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
        (width.contains(&digits.len()) && number <= max).then_some(number)
    }

    fn skip(&mut self, most: usize, accept: fn(u8) -> bool) -> usize {
        let count = self.0.iter().take(most).take_while(|&&byte| accept(byte)).count();
        self.0 = &self.0[count..];
        count
    }
}

/// Whether `text` is one of YAML 1.1's base 60 numbers, such as `12:30`. go-yaml quotes them but does not read them.
pub(super) fn is_base_60(text: &[u8]) -> bool {
    let ([b'+' | b'-', unsigned @ ..] | unsigned) = text;
    if !unsigned.first().is_some_and(u8::is_ascii_digit) {
        return false;
    }
    let digits = |part: &[u8]| part.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'_'));
    let (whole, fraction) = unsigned.split_once_str(".").unwrap_or((unsigned, b""));
    whole.split_once_str(":").is_some_and(|(first, rest)| {
        digits(first)
            && digits(fraction)
            && rest.split_str(":").all(|part| matches!(part, [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
    })
}
