//! `addf` and its kin, which compute in decimal, so that 0.1 and 0.2 make 0.3.

use chartroom_value::{Value, go};
use num_bigint::{BigInt, Sign};

use super::convert::to_float64;
use super::{Library, Rest};
use crate::failure::Result;
use crate::{Context, Failure};

const QUOTIENT_PLACES: i64 = 16;

pub(super) fn register(library: &mut Library) {
    let folding = |combine| move |context: &mut Context<'_>, first, rest| fold(context, first, rest, combine);
    library.add("addf NUMBER...", "The sum, as decimals.", |context: &mut Context<'_>, numbers| {
        fold(context, Value::Nil, numbers, add)
    });
    library.add("add1f NUMBER", "The number and 1, as decimals.", |context: &mut Context<'_>, number| {
        fold(context, Value::int(1), Rest(vec![number]), add)
    });
    library.add("subf A B...", "The difference, as decimals.", folding(subtract as Operation));
    library.add("mulf A B...", "The product, as decimals.", folding(multiply));
    library.add("divf A B...", "The quotient, as decimals, to 16 places.", folding(divide));
}

/// `digits` times ten to the `exponent`.
struct Decimal {
    digits: BigInt,
    exponent: i64,
}

type Operation = fn(Decimal, Decimal) -> Result<Decimal>;

impl Decimal {
    /// The shortest decimal that stands for the value's float.
    fn of(value: &Value) -> Result<Self> {
        let text = go::float::format(to_float64(value), b'e', None, 64);
        Self::read(&text).ok_or_else(|| Failure::new(format!("Cannot create a Decimal from {text}")))
    }

    fn read(scientific: &str) -> Option<Self> {
        let (mantissa, exponent) = scientific.split_once('e')?;
        let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
        let digits: i64 = mantissa.replace('.', "").parse().ok()?;
        Some(Self { digits: digits.into(), exponent: exponent.parse::<i64>().ok()? - places })
    }

    /// The digits for an `exponent` that is no greater than this one's.
    fn digits_at(self, exponent: i64) -> BigInt {
        self.digits * BigInt::from(10).pow((self.exponent - exponent) as u32)
    }
}

fn fold(context: &mut Context<'_>, first: Value, Rest(rest): Rest<Value>, combine: Operation) -> Result<f64> {
    let mut result = Decimal::of(&first)?;
    for operand in &rest {
        result = combine(result, Decimal::of(operand)?)?;
        context.budget.spend_steps(16 + result.digits.bits() / 64)?;
    }
    format!("{}e{}", result.digits, result.exponent).parse().map_err(Failure::new)
}

fn add(a: Decimal, b: Decimal) -> Result<Decimal> {
    let exponent = a.exponent.min(b.exponent);
    Ok(Decimal { digits: a.digits_at(exponent) + b.digits_at(exponent), exponent })
}

fn subtract(a: Decimal, b: Decimal) -> Result<Decimal> {
    add(a, Decimal { digits: -b.digits, ..b })
}

fn multiply(a: Decimal, b: Decimal) -> Result<Decimal> {
    Ok(Decimal { digits: a.digits * b.digits, exponent: a.exponent + b.exponent })
}

/// Rounds a half away from zero.
fn divide(mut a: Decimal, b: Decimal) -> Result<Decimal> {
    if b.digits.sign() == Sign::NoSign {
        return Err(Failure::new("decimal division by 0"));
    }
    a.exponent += QUOTIENT_PLACES;
    let exponent = a.exponent.min(b.exponent);
    let [(a_sign, dividend), (b_sign, divisor)] = [a, b].map(|number| number.digits_at(exponent).into_parts());
    let quotient = (dividend + (&divisor >> 1_u8)) / divisor;
    Ok(Decimal { digits: BigInt::from_biguint(a_sign * b_sign, quotient), exponent: -QUOTIENT_PLACES })
}
