//! Kubernetes quantities, such as `500m` and `1Gi`.

use std::fmt;

use serde_json::Value;

const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const ONE: i128 = 1_000_000_000;

/// Prints in the canonical form that the API server stores.
#[derive(Clone, Copy)]
pub(crate) struct Quantity {
    pub nanos: i128,
    notation: Notation,
}

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    /// `None` for what is not a quantity, or is absurdly large.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text.trim()),
            Value::Number(number) => Self::parse(&number.to_string()),
            _ => None,
        }
    }

    /// Whether the server can read it. It takes a missing number for zero, and any size.
    pub fn is_valid(text: &str) -> bool {
        let text = text.trim();
        let rest = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (number, suffix) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()));
        let is_exponent = suffix.strip_prefix(['e', 'E']).is_some_and(|power| power.parse::<i64>().is_ok());
        !text.is_empty()
            && number.matches('.').count() <= 1
            && (DECIMAL.contains(&suffix) || BINARY.contains(&suffix) || is_exponent)
    }

    fn parse(text: &str) -> Option<Self> {
        let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let mut digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let (notation, power) = if let Some(place) = DECIMAL.iter().position(|each| *each == suffix) {
            (Notation::Decimal, place as i64 * 3)
        } else if let Some(place) = BINARY.iter().position(|each| *each == suffix) {
            digits = digits.checked_mul(1 << (10 * place))?;
            (Notation::Binary, 9)
        } else {
            (Notation::Exponent, i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?) + 9)
        };
        let power = power - fraction.len() as i64;
        let scale = 10_i128.checked_pow(power.unsigned_abs().try_into().ok()?)?;
        let nanos = if power >= 0 { digits.checked_mul(scale)? } else { digits / scale + (digits % scale).signum() };
        Some(Self { nanos, notation })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reduce = |mut amount: i128, base: i128, places: usize| {
            let mut place = 0;
            while amount % base == 0 && place + 1 < places {
                amount /= base;
                place += 1;
            }
            (amount, place)
        };
        if self.nanos == 0 {
            return f.write_str("0");
        }
        if self.notation == Notation::Binary && self.nanos % ONE == 0 && (self.nanos / ONE).abs() >= 1024 {
            let (amount, place) = reduce(self.nanos / ONE, 1024, BINARY.len());
            return write!(f, "{amount}{}", BINARY[place]);
        }
        let (amount, place) = reduce(self.nanos, 1000, DECIMAL.len());
        match place as i32 * 3 - 9 {
            exponent if self.notation == Notation::Exponent && exponent != 0 => write!(f, "{amount}e{exponent}"),
            _ => write!(f, "{amount}{}", DECIMAL[place]),
        }
    }
}
