//! Integer arithmetic, which wraps around as Go's does; rounding; and runs of integers.

use std::cmp;

use chartroom_value::{List, ListType, Value};

use super::convert::{to_float64, to_int64};
use super::{Int64, Library, Rest};
use crate::failure::Result;
use crate::{Context, Failure};

pub(super) fn register(library: &mut Library) {
    library.add("add NUMBER...", "The sum, as integers.", |numbers| fold(Value::Nil, numbers, i64::wrapping_add));
    library.add("add1 NUMBER", "The next integer.", |number: Value| Int64(to_int64(&number).wrapping_add(1)));
    library.add("sub A B", "The difference, as integers.", |a, b| fold(a, Rest(vec![b]), i64::wrapping_sub));
    library.add("mul A B...", "The product, as integers.", |a, rest| fold(a, rest, i64::wrapping_mul));
    library.add("div A B", "The quotient, as integers.", |a, b| divide(a, b, i64::wrapping_div));
    library.add("mod A B", "The remainder, as integers.", |a, b| divide(a, b, i64::wrapping_rem));
    library.add("max A B...", "The greatest, as integers.", |a, rest| fold(a, rest, i64::max)).alias("biggest");
    library.add("min A B...", "The least, as integers.", |a, rest| fold(a, rest, i64::min));
    library.add("maxf A B...", "The greatest, as floats.", |a, rest| extreme(a, rest, 1.0));
    library.add("minf A B...", "The least, as floats.", |a, rest| extreme(a, rest, -1.0));
    library.add("ceil NUMBER", "The number rounded up, as a float.", |number: Value| to_float64(&number).ceil());
    library.add("floor NUMBER", "The number rounded down, as a float.", |number: Value| to_float64(&number).floor());
    library.add("round NUMBER PLACES [THRESHOLD]", "The number rounded to this many decimal places.", round);
    library.add("until END", "The integers from 0 up to the end, without it.", until);
    library.add("untilStep START END STEP", "The integers from the start up to the end, without it.", until_step);
    library.add("seq [START [STEP]] END", "The integers from the start, or 1, to the end, as one text.", seq);
}

fn fold(first: Value, Rest(rest): Rest<Value>, combine: fn(i64, i64) -> i64) -> Int64 {
    Int64(rest.iter().map(to_int64).fold(to_int64(&first), combine))
}

fn divide(dividend: Value, divisor: Value, operation: fn(i64, i64) -> i64) -> Result<Int64> {
    match to_int64(&divisor) {
        0 => Err(Failure::new("runtime error: integer divide by zero")),
        divisor => Ok(Int64(operation(to_int64(&dividend), divisor))),
    }
}

/// The number that lies furthest towards `sign`. In Go only the infinity on that side beats NaN.
fn extreme(first: Value, Rest(rest): Rest<Value>, sign: f64) -> f64 {
    let rank = |number: f64| if number.is_nan() { (f64::MAX, true) } else { (number * sign, false) };
    let further = |&a: &f64, &b: &f64| rank(a).0.total_cmp(&rank(b).0).then(rank(a).1.cmp(&rank(b).1));
    rest.iter().map(to_float64).fold(to_float64(&first), |a, b| cmp::max_by(a, b, further))
}

/// A negative number's fraction is negative, so it never reaches the threshold and always rounds down.
fn round(number: Value, places: i64, Rest(threshold): Rest<f64>) -> f64 {
    let scale = power_of_ten(places);
    let scaled = to_float64(&number) * scale;
    let rounds_up = scaled.fract() >= threshold.first().copied().unwrap_or(0.5);
    (if rounds_up { scaled.ceil() } else { scaled.floor() }) / scale
}

/// With the rounding errors of Go's `math.Pow`, which squares repeatedly and keeps the powers of two apart.
fn power_of_ten(exponent: i64) -> f64 {
    // Further out the result is zero or infinite anyway.
    let count = exponent.unsigned_abs().min(400);
    let power = |base: f64| {
        let squares = (0..9).zip(std::iter::successors(Some(base), |square| Some(square * square)));
        squares.filter(|(bit, _)| count >> bit & 1 == 1).map(|(_, square)| square).product::<f64>()
    };
    if exponent < 0 { power(5.0).recip() * power(0.5) } else { power(5.0) * power(2.0) }
}

fn until(context: &mut Context<'_>, end: i64) -> Result<List> {
    until_step(context, 0, end, end.signum())
}

fn until_step(context: &mut Context<'_>, start: i64, end: i64, step: i64) -> Result<List> {
    Ok(List::new(ListType::Ints, run(context, start, end, step)?.map(Value::int).collect()))
}

fn seq(context: &mut Context<'_>, Rest(bounds): Rest<i64>) -> Result<String> {
    let (start, step, last) = match bounds[..] {
        [last] => (1, None, last),
        [start, last] => (start, None, last),
        [start, step, last] => (start, Some(step), last),
        _ => return Ok(String::new()),
    };
    let direction = if last < start { -1 } else { 1 };
    let mut text = String::new();
    for number in run(context, start, last.wrapping_add(direction), step.unwrap_or(direction))? {
        text.extend([if text.is_empty() { "" } else { " " }, &number.to_string()]);
    }
    Ok(text)
}

/// Empty if the step leads away from the end.
fn run(context: &mut Context<'_>, start: i64, end: i64, step: i64) -> Result<impl Iterator<Item = i64> + use<>> {
    let leads_there = step != 0 && (step < 0) == (end < start);
    let count = if leads_there { start.abs_diff(end).div_ceil(step.unsigned_abs()) } else { 0 };
    context.budget.afford(count, size_of::<Value>())?;
    context.budget.spend_steps(count)?;
    Ok((0..count as usize).map(move |index| start.wrapping_add(step.wrapping_mul(index as i64))))
}
