//! Writing a time by a layout.

use chartroom_value::go::{MONTHS, WEEKDAYS};

use super::Time;
use super::calendar::Civil;
use super::layout::{Element, Padding, Unit, names, take_chunk};

impl Time {
    /// Go's `Format`.
    pub fn format(&self, mut layout: &[u8]) -> Vec<u8> {
        let civil = self.civil();
        let period = self.period();
        let mut out = Vec::with_capacity(layout.len() + 8);
        loop {
            let chunk = take_chunk(&mut layout);
            out.extend_from_slice(chunk.literal);
            let Some(element) = chunk.element else { return out };
            match element {
                Element::Number(unit, padding) => write_number(&mut out, number(&civil, unit), unit.width(), padding),
                Element::Month { short } => out.extend(name(MONTHS, short, civil.month - 1)),
                Element::Weekday { short } => out.extend(name(WEEKDAYS, short, civil.weekday())),
                Element::Meridiem(words) => out.extend(words[usize::from(civil.hour >= 12)].bytes()),
                Element::Offset { zulu: true, .. } if period.offset == 0 => out.push(b'Z'),
                Element::Offset { parts, colons, .. } => write_offset(&mut out, period.offset, parts, colons),
                Element::Abbreviation if period.abbreviation.is_empty() => {
                    write_offset(&mut out, period.offset, 2, false)
                }
                Element::Abbreviation => out.extend_from_slice(&period.abbreviation),
                Element::Fraction { separator, digits, trim } => {
                    let all = format!("{:09}", self.nanoseconds);
                    let shown = &all[..digits.min(all.len())];
                    let shown = if trim { shown.trim_end_matches('0') } else { shown };
                    if !shown.is_empty() {
                        out.push(separator);
                        out.extend(shown.bytes());
                    }
                }
            }
        }
    }
}

fn name(list: &'static str, short: bool, index: i64) -> &'static [u8] {
    names(list, short).nth(index as usize).unwrap_or_default()
}

fn number(civil: &Civil, unit: Unit) -> i64 {
    match unit {
        Unit::Year => civil.year,
        Unit::YearOfCentury => civil.year.abs() % 100,
        Unit::Month => civil.month,
        Unit::Day => civil.day,
        Unit::YearDay => civil.year_day(),
        Unit::Hour => civil.hour,
        Unit::Hour12 => (civil.hour + 11) % 12 + 1,
        Unit::Minute => civil.minute,
        Unit::Second => civil.second,
    }
}

/// A minus sign does not count towards the width.
fn write_number(out: &mut Vec<u8>, number: i64, width: usize, padding: Padding) {
    let digits = number.unsigned_abs().to_string();
    let fill: &[u8] = match padding {
        Padding::None => b"",
        Padding::Zeros => b"0",
        Padding::Spaces => b" ",
    };
    out.extend((number < 0).then_some(b'-'));
    out.extend(fill.iter().cycle().take(width.saturating_sub(digits.len())));
    out.extend(digits.bytes());
}

fn write_offset(out: &mut Vec<u8>, offset: i64, parts: usize, colons: bool) {
    // Go takes the sign from the whole minutes.
    let (sign, size) = if offset <= -60 { (b'-', -offset) } else { (b'+', offset) };
    out.push(sign);
    for (index, part) in [size / 3600, size / 60 % 60, size % 60].into_iter().take(parts).enumerate() {
        out.extend((colons && index > 0).then_some(b':'));
        write_number(out, part, 2, Padding::Zeros);
    }
}
