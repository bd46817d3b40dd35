//! The methods of Go's times, durations, months, weekdays and locations. Those with several results are left out,
//! because a template cannot call them.

use std::cmp::Ordering;
use std::rc::Rc;

use chartroom_value::{IntType, Str, Value, go};

use super::adapter::Outcome;
use super::{Duration, Int64, Library, Named};
use crate::failure::Result;
use crate::time::duration::{self, HOUR, MINUTE};
use crate::time::{Civil, RFC_3339_NANO, SECOND, Time, Zone};
use crate::{Context, Failure};

impl Named for Time {
    const TYPE_NAME: &'static str = Time::TYPE_NAME;
}

impl Named for Zone {
    const TYPE_NAME: &'static str = Zone::TYPE_NAME;
}

impl Outcome for Time {
    fn into_result(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}

pub(super) fn register(library: &mut Library) {
    register_readings(library);
    register_arithmetic(library);
    register_durations(library);
    let integers = [IntType::Duration, IntType::Month, IntType::Weekday].map(IntType::name);
    for ty in integers.into_iter().chain([Time::TYPE_NAME, Zone::TYPE_NAME]) {
        library.method(ty, "String", |this: Value| go::display(&this));
    }
}

fn register_readings(library: &mut Library) {
    let ty = Time::TYPE_NAME;
    for (name, result, read) in [
        ("Year", IntType::Int, (|civil| civil.year) as fn(&Civil) -> i64),
        ("Month", IntType::Month, |civil| civil.month),
        ("Day", IntType::Int, |civil| civil.day),
        ("Hour", IntType::Int, |civil| civil.hour),
        ("Minute", IntType::Int, |civil| civil.minute),
        ("Second", IntType::Int, |civil| civil.second),
        ("Weekday", IntType::Weekday, Civil::weekday),
        ("YearDay", IntType::Int, Civil::year_day),
    ] {
        library.method(ty, name, move |this: Rc<Time>| Value::Int(read(&this.civil()), result));
    }
    for (name, unit) in [("Unix", SECOND), ("UnixMilli", 1_000_000), ("UnixMicro", 1_000), ("UnixNano", 1)] {
        library.method(ty, name, move |this: Rc<Time>| Int64(this.instant().div_euclid(unit.into()) as i64));
    }
    library.method(ty, "Nanosecond", |this: Rc<Time>| i64::from(this.nanoseconds));
    library.method(ty, "IsZero", |this: Rc<Time>| this.age() == 0);
    library.method(ty, "IsDST", |this: Rc<Time>| this.period().is_summer);
    library.method(ty, "Location", |this: Rc<Time>| Value::object(this.zone.clone()));
    library.method(ty, "Format", |context: &mut Context<'_>, this: Rc<Time>, layout: Str| -> Result<Vec<u8>> {
        context.budget.spend_steps(layout.len() as u64)?;
        Ok(this.format(&layout))
    });
    library.method(ty, "GoString", go_string);
    for (name, quote) in [("MarshalText", ""), ("MarshalJSON", "\"")] {
        library.method(ty, name, move |this: Rc<Time>| {
            if !(0..=9999).contains(&this.civil().year) {
                return Err(Failure::new(format!("Time.{name}: year outside of range [0,9999]")));
            }
            Ok(Value::Bytes([quote.as_bytes(), &this.format(RFC_3339_NANO), quote.as_bytes()].concat().into()))
        });
    }
}

fn register_arithmetic(library: &mut Library) {
    let ty = Time::TYPE_NAME;
    for (name, holds) in
        [("Before", Ordering::is_lt as fn(Ordering) -> bool), ("Equal", Ordering::is_eq), ("After", Ordering::is_gt)]
    {
        library.method(ty, name, move |this: Rc<Time>, other: Rc<Time>| holds(this.instant().cmp(&other.instant())));
    }
    library.method(ty, "Compare", |this: Rc<Time>, other: Rc<Time>| this.since(&other).signum());
    library.method(ty, "Sub", |this: Rc<Time>, other: Rc<Time>| Duration(this.since(&other)));
    library.method(ty, "Add", |this: Rc<Time>, change: Duration| this.add(change.0));
    library.method(ty, "AddDate", add_date);
    library.method(ty, "Truncate", |this: Rc<Time>, unit: Duration| to_multiple(&this, unit.0, 0));
    library.method(ty, "Round", |this: Rc<Time>, unit: Duration| to_multiple(&this, unit.0, unit.0 / 2));
    library.method(ty, "UTC", |this: Rc<Time>| this.in_zone(Zone::utc()));
    library.method(ty, "In", |this: Rc<Time>, zone: Rc<Zone>| this.in_zone(Zone::clone(&zone)));
    library.method(ty, "Local", |context: &mut Context<'_>, this: Rc<Time>| {
        Zone::local(context).map(|zone| this.in_zone(zone))
    });
}

fn register_durations(library: &mut Library) {
    let ty = IntType::Duration.name();
    for (name, unit) in [("Nanoseconds", 1), ("Microseconds", 1_000), ("Milliseconds", 1_000_000)] {
        library.method(ty, name, move |this: Duration| Int64(this.0 / unit));
    }
    for (name, unit) in [("Seconds", SECOND), ("Minutes", MINUTE), ("Hours", HOUR)] {
        library.method(ty, name, move |this: Duration| (this.0 / unit) as f64 + (this.0 % unit) as f64 / unit as f64);
    }
    library.method(ty, "Abs", |this: Duration| Duration(this.0.saturating_abs()));
    library.method(ty, "Round", |this: Duration, unit: Duration| Duration(duration::round(this.0, unit.0)));
    library.method(ty, "Truncate", |this: Duration, unit: Duration| Duration(this.0 - this.0 % unit.0.max(1)));
}

fn add_date(time: Rc<Time>, years: i64, months: i64, days: i64) -> Time {
    let mut civil = time.civil();
    civil.year = civil.year.wrapping_add(years);
    civil.month = civil.month.wrapping_add(months);
    civil.day = civil.day.wrapping_add(days);
    Time::at(&civil, time.nanoseconds, time.zone.clone())
}

/// The last multiple of `unit`, counted from year 1, that is at most `slack` later than `time`.
fn to_multiple(time: &Time, unit: i64, slack: i64) -> Time {
    let unit = unit.max(1);
    let slack = slack.max(0);
    let excess = (time.age() + i128::from(slack)).rem_euclid(unit.into()) as i64;
    time.in_zone(time.zone.clone()).add(slack - excess)
}

fn go_string(time: Rc<Time>) -> String {
    let Civil { year, month, day, hour, minute, second } = time.civil();
    let month = go::display(&Value::Int(month, IntType::Month));
    let name = &time.zone.name;
    let zone =
        if *name == "UTC" || *name == "Local" { name.to_string() } else { format!("Location({})", go::quote(name)) };
    format!("time.Date({year}, time.{month}, {day}, {hour}, {minute}, {second}, {}, time.{zone})", time.nanoseconds)
}
