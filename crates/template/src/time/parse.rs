//! Reading a time by a layout.

use bstr::ByteSlice;
use chartroom_value::go::{MONTHS, WEEKDAYS};

use super::calendar::Civil;
use super::layout::{Element, Padding, Unit, names, take_chunk};
use super::{Time, Zone, count_digits, decimal, quote};

enum Fault {
    Mismatch,
    OutOfRange(&'static str),
}

use Fault::{Mismatch, OutOfRange};

/// The text still to read, and what has been learned so far.
#[derive(Default)]
struct Reader<'a> {
    rest: &'a [u8],
    /// Without its month and day, which may come from the day of the year.
    civil: Civil,
    month: Option<i64>,
    day: Option<i64>,
    year_day: Option<i64>,
    nanoseconds: u32,
    /// Whether AM and whether PM was seen.
    meridiem: [bool; 2],
    is_utc: bool,
    offset: Option<i64>,
    abbreviation: &'a [u8],
}

/// Go's `ParseInLocation`, with its errors.
pub(crate) fn parse(layout: &[u8], text: &[u8], local: Zone) -> Result<Time, String> {
    let error = |problem: &str| format!("parsing time {}: {problem}", quote(text));
    let mismatch = |found, wanted| {
        let [text, layout, found, wanted] = [text, layout, found, wanted].map(quote);
        format!("parsing time {text} as {layout}: cannot parse {found} as {wanted}")
    };
    let mut reader = Reader { rest: text, ..Reader::default() };
    let mut remaining = layout;
    loop {
        let chunk = take_chunk(&mut remaining);
        reader.take_literal(chunk.literal).map_err(|_| mismatch(reader.rest, chunk.literal))?;
        let Some(element) = chunk.element else { break };
        let found = reader.rest;
        reader.take_element(element, remaining).map_err(|fault| match fault {
            Mismatch => mismatch(found, chunk.spelling),
            OutOfRange(what) => error(&format!("{what} out of range")),
        })?;
    }
    if !reader.rest.is_empty() {
        return Err(error(&format!("extra text: {}", quote(reader.rest))));
    }
    Ok(reader.place(&reader.finish().map_err(error)?, local))
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        self.rest.split_off(..length).ok_or(Mismatch)
    }

    fn take_prefix(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// A run of spaces matches any other run, and also the end of the text.
    fn take_literal(&mut self, literal: &[u8]) -> Result<(), Fault> {
        for run in literal.chunk_by(|&a, &b| a == b' ' && b == b' ') {
            if !(self.take_prefix(&run[..1]) || run[0] == b' ' && self.rest.is_empty()) {
                return Err(Mismatch);
            }
            while run[0] == b' ' && self.take_prefix(b" ") {}
        }
        Ok(())
    }

    /// Gives the index of the name that comes next, in any case.
    fn take_name(&mut self, list: &'static str, short: bool) -> Result<i64, Fault> {
        let is_next = |name: &[u8]| self.rest.get(..name.len()).is_some_and(|next| next.eq_ignore_ascii_case(name));
        let (index, name) = names(list, short).enumerate().find(|(_, name)| is_next(name)).ok_or(Mismatch)?;
        self.take(name.len())?;
        Ok(index as i64)
    }

    fn take_element(&mut self, element: Element, mut layout: &[u8]) -> Result<(), Fault> {
        match element {
            Element::Number(unit, padding) => {
                self.take_number(unit, padding)?;
                // Seconds may have a fraction that the layout does not show.
                if unit == Unit::Second && !matches!(take_chunk(&mut layout).element, Some(Element::Fraction { .. })) {
                    self.take_any_fraction()?;
                }
            }
            Element::Month { short } => self.month = Some(self.take_name(MONTHS, short)? + 1),
            Element::Weekday { short } => _ = self.take_name(WEEKDAYS, short)?,
            Element::Meridiem(words) => {
                let half = words.iter().position(|word| self.take_prefix(word.as_bytes())).ok_or(Mismatch)?;
                self.meridiem[half] = true;
            }
            Element::Offset { zulu: true, .. } if self.take_prefix(b"Z") => self.is_utc = true,
            Element::Offset { parts, colons, .. } => self.take_offset(parts, colons)?,
            Element::Abbreviation if self.take_prefix(b"UTC") => self.is_utc = true,
            Element::Abbreviation => self.abbreviation = self.take(abbreviation_length(self.rest).ok_or(Mismatch)?)?,
            Element::Fraction { trim: true, .. } => self.take_any_fraction()?,
            Element::Fraction { digits, .. } => self.take_fraction(digits)?,
        }
        Ok(())
    }

    fn take_number(&mut self, unit: Unit, padding: Padding) -> Result<(), Fault> {
        if unit == Unit::YearOfCentury {
            let year = signed(self.take(2)?)?;
            self.civil.year = year + if year < 69 { 2000 } else { 1900 };
            return Ok(());
        }
        if padding == Padding::Spaces {
            for _ in 1..unit.width() {
                self.take_prefix(b" ");
            }
        }
        let digits = count_digits(&self.rest[..self.rest.len().min(unit.width())]);
        if padding == Padding::Zeros && unit != Unit::Hour && digits < unit.width() {
            return Err(Mismatch);
        }
        let number = signed(self.take(digits)?)?;
        let within = |low, high, what| if (low..=high).contains(&number) { Ok(number) } else { Err(OutOfRange(what)) };
        match unit {
            Unit::Year | Unit::YearOfCentury => self.civil.year = number,
            Unit::Month => self.month = Some(within(1, 12, "month")?),
            Unit::Day => self.day = Some(number),
            Unit::YearDay => self.year_day = Some(number),
            Unit::Hour => self.civil.hour = within(0, 23, "hour")?,
            Unit::Hour12 => self.civil.hour = within(0, 12, "hour")?,
            Unit::Minute => self.civil.minute = within(0, 59, "minute")?,
            Unit::Second => self.civil.second = within(0, 59, "second")?,
        }
        Ok(())
    }

    fn take_any_fraction(&mut self) -> Result<(), Fault> {
        match self.rest {
            [b'.' | b',', b'0'..=b'9', more @ ..] => self.take_fraction(1 + count_digits(more)),
            _ => Ok(()),
        }
    }

    fn take_fraction(&mut self, digits: usize) -> Result<(), Fault> {
        let [b'.' | b',', fraction @ ..] = self.take(1 + digits)? else { return Err(Mismatch) };
        let kept = digits.min(9);
        let number = u32::try_from(signed(&fraction[..kept])?).map_err(|_| OutOfRange("fractional second"))?;
        self.nanoseconds = number * 10_u32.pow(9 - kept as u32);
        Ok(())
    }

    fn take_offset(&mut self, parts: usize, colons: bool) -> Result<(), Fault> {
        const UNITS: [(u64, u64, &str); 3] = [
            (3600, 24, "time zone offset hour"),
            (60, 60, "time zone offset minute"),
            (1, 60, "time zone offset second"),
        ];
        let sign = self.take(1)?;
        let mut fields = Vec::new();
        for index in 0..parts {
            if colons && index > 0 && !self.take_prefix(b":") {
                return Err(Mismatch);
            }
            fields.push(self.take(2)?);
        }
        let numbers: Vec<_> = fields.into_iter().map_while(decimal).zip(UNITS).collect();
        if let Some((_, (_, _, what))) = numbers.iter().rfind(|(number, (_, most, _))| number > most) {
            return Err(OutOfRange(what));
        }
        let size = numbers.iter().map(|(number, (seconds, ..))| number * seconds).sum::<u64>() as i64;
        self.offset = Some(match sign {
            b"+" if numbers.len() == parts => size,
            b"-" if numbers.len() == parts => -size,
            _ => return Err(Mismatch),
        });
        Ok(())
    }

    fn finish(&self) -> Result<Civil, &'static str> {
        let hour = match self.meridiem {
            [_, true] if self.civil.hour < 12 => self.civil.hour + 12,
            [true, _] if self.civil.hour == 12 => 0,
            _ => self.civil.hour,
        };
        let Some(year_day) = self.year_day else {
            let civil = Civil { month: self.month.unwrap_or(1), day: self.day.unwrap_or(1), hour, ..self.civil };
            return if civil.normalized().day == civil.day { Ok(civil) } else { Err("day out of range") };
        };
        let civil = Civil { month: 1, day: year_day, hour, ..self.civil }.normalized();
        if civil.year != self.civil.year {
            Err("day-of-year out of range")
        } else if self.month.is_some_and(|month| month != civil.month) {
            Err("day-of-year does not match month")
        } else if self.day.is_some_and(|day| day != civil.day) {
            Err("day-of-year does not match day")
        } else {
            Ok(civil)
        }
    }

    /// Prefers the local zone wherever it agrees with the text.
    fn place(&self, civil: &Civil, local: Zone) -> Time {
        let shown = civil.to_seconds();
        let name = self.abbreviation;
        let (offset, zone) = if self.is_utc {
            (0, Zone::utc())
        } else if let Some(offset) = self.offset {
            let period = local.period(shown - offset);
            let agrees = period.offset == offset && (name.is_empty() || *name == *period.abbreviation);
            (offset, if agrees { local } else { Zone::fixed(name, offset) })
        } else if name.is_empty() {
            return Time::at(civil, self.nanoseconds, local);
        } else if let Some(offset) = local.rules.offset_of(name, shown) {
            (offset, local)
        } else {
            // An unknown name is read as UTC. `GMT+2` changes how the time is shown, but not the moment.
            let hours = name.strip_prefix(b"GMT").and_then(|hours| signed(hours).ok());
            (0, Zone::fixed(name, hours.unwrap_or(0) * 3600))
        };
        Time::new(shown - offset, self.nanoseconds, zone)
    }
}

fn signed(text: &[u8]) -> Result<i64, Fault> {
    text.to_str().ok().and_then(|text| text.parse().ok()).ok_or(Mismatch)
}

/// How much of `text` looks to Go like the name of a zone.
fn abbreviation_length(text: &[u8]) -> Option<usize> {
    let hours_length = |text: &[u8]| {
        let [b'+' | b'-', digits @ ..] = text else { return None };
        let count = count_digits(digits);
        (count > 0 && decimal(&digits[..count])? < 24).then_some(1 + count)
    };
    match text {
        [] | [_] | [_, _] => None,
        [b'C', b'h', b'S', b'T', ..] | [b'M', b'e', b'S', b'T', ..] => Some(4),
        [b'G', b'M', b'T', rest @ ..] => Some(3 + hours_length(rest).unwrap_or(0)),
        [b'+' | b'-', ..] => hours_length(text),
        _ => {
            let name = &text[..text.iter().take_while(|byte| byte.is_ascii_uppercase()).count()];
            matches!(name, [_, _, _] | [_, _, _, b'T'] | [_, _, _, _, b'T'] | b"WITA").then_some(name.len())
        }
    }
}
