//! Go's `time` package: moments, zones, layouts and durations.

mod calendar;
pub(crate) mod duration;
mod format;
mod layout;
mod parse;
mod zone;

use std::fmt::Write;

pub(crate) use calendar::Civil;
use chartroom_value::{Object, Str, Value};
pub(crate) use parse::parse;
pub(crate) use zone::{Period, Zone, ZoneRules, load_rules};

use crate::Timestamp;

/// In nanoseconds.
pub(crate) const SECOND: i64 = 1_000_000_000;
/// The seconds from year 1, where Go's zero time is, to 1970.
const EPOCH: i64 = 62_135_596_800;
pub(crate) const RFC_3339_NANO: &[u8] = b"2006-01-02T15:04:05.999999999Z07:00";

/// Formats `moment` by one of Go's layouts, in a zone with this abbreviation and this `offset` in seconds.
pub fn format_time(moment: Timestamp, abbreviation: &str, offset: i64, layout: &str) -> String {
    let time = Time::new(moment.seconds, moment.nanoseconds, Zone::fixed(abbreviation.as_bytes(), offset));
    String::from_utf8_lossy(&time.format(layout.as_bytes())).into_owned()
}

/// A `time.Time`.
#[derive(Clone, Debug)]
pub(crate) struct Time {
    pub seconds: i64,
    pub nanoseconds: u32,
    pub zone: Zone,
    /// Nanoseconds since the process began. Only `now` and what is added to it have them, and print them.
    monotonic: Option<i64>,
}

impl Time {
    pub const TYPE_NAME: &str = "time.Time";

    pub fn new(seconds: i64, nanoseconds: u32, zone: Zone) -> Self {
        Self { seconds, nanoseconds, zone, monotonic: None }
    }

    pub fn zero() -> Self {
        Self::new(-EPOCH, 0, Zone::utc())
    }

    /// A reading of the clock. The host has no monotonic clock, so that one stands at its first tick.
    pub fn now(clock: Timestamp, zone: Zone) -> Self {
        Self { monotonic: Some(1), ..Self::new(clock.seconds, clock.nanoseconds, zone) }
    }

    /// The moment at which the clocks of `zone` show `civil`. In a gap or an overlap the choice is Go's.
    pub fn at(civil: &Civil, nanoseconds: u32, zone: Zone) -> Self {
        let shown = civil.to_seconds();
        let guess = shown.wrapping_sub(zone.period(shown).offset);
        Self::new(shown.wrapping_sub(zone.period(guess).offset), nanoseconds, zone)
    }

    pub fn period(&self) -> Period {
        self.zone.period(self.seconds)
    }

    /// What the clocks of its zone show.
    pub fn civil(&self) -> Civil {
        Civil::from_seconds(self.seconds.wrapping_add(self.period().offset))
    }

    /// Nanoseconds since 1970.
    pub fn instant(&self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanoseconds)
    }

    /// Nanoseconds since the zero time.
    pub fn age(&self) -> i128 {
        self.instant() + i128::from(EPOCH) * i128::from(SECOND)
    }

    pub fn in_zone(&self, zone: Zone) -> Self {
        Self::new(self.seconds, self.nanoseconds, zone)
    }

    pub fn add(&self, duration: i64) -> Self {
        let instant = self.instant() + i128::from(duration);
        let seconds = saturate(instant.div_euclid(SECOND.into()));
        // Go has room for a monotonic reading only from 1885 to 2157.
        let has_room = (-2_682_288_000..5_907_646_592).contains(&seconds);
        let monotonic = self.monotonic.and_then(|reading| reading.checked_add(duration)).filter(|_| has_room);
        Self { seconds, nanoseconds: instant.rem_euclid(SECOND.into()) as u32, zone: self.zone.clone(), monotonic }
    }

    pub fn since(&self, earlier: &Self) -> i64 {
        saturate(self.instant() - earlier.instant())
    }
}

fn saturate(number: i128) -> i64 {
    number.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

impl Object for Time {
    fn type_name(&self) -> &'static str {
        Self::TYPE_NAME
    }

    fn text(&self) -> Option<Str> {
        let mut text = self.format(b"2006-01-02 15:04:05.999999999 -0700 MST");
        if let Some(reading) = self.monotonic {
            let sign = if reading < 0 { '-' } else { '+' };
            text.extend(format!(" m={sign}{}.{:09}", (reading / SECOND).abs(), (reading % SECOND).abs()).bytes());
        }
        Some(text.into())
    }

    fn marshal(&self) -> Option<Value> {
        Some(self.format(RFC_3339_NANO).into())
    }
}

/// Quotes as the `time` package's errors do, with every byte outside ASCII in hexadecimal.
fn quote(text: &[u8]) -> String {
    let mut quoted = String::from('"');
    for &byte in text {
        match byte {
            b'"' | b'\\' => quoted.extend(['\\', byte.into()]),
            b' '..=0x7f => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\x{byte:02x}"),
        }
    }
    quoted + "\""
}

fn count_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Reads decimal digits, of which there may be none.
fn decimal(digits: &[u8]) -> Option<u64> {
    digits
        .iter()
        .try_fold(0_u64, |sum, &digit| sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into()))
}
