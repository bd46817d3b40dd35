//! Sprig's date and duration functions.

use std::num::IntErrorKind;
use std::rc::Rc;

use chartroom_value::{IntType, Str, Value, go};

use super::Library;
use crate::failure::Result;
use crate::time::duration::{self, HOUR, MINUTE};
use crate::time::{self, SECOND, Time, Zone};
use crate::{Context, Failure};

const HTML_LAYOUT: &str = "2006-01-02";

pub(super) fn register(library: &mut Library) {
    library.add("now", "The current time.", now).unstable();
    library.add("date LAYOUT TIME", "The time in the local zone, written like `2006-01-02 15:04:05`.", date);
    library
        .add("dateInZone LAYOUT TIME ZONE", "The time in a zone such as `UTC`, written by the layout.", date_in_zone)
        .alias("date_in_zone");
    library.add("htmlDate TIME", "The local date, written like `2006-01-02`.", html_date);
    library.add("htmlDateInZone TIME ZONE", "The date in a zone, written like `2006-01-02`.", html_date_in_zone);
    library
        .add("dateModify DURATION TIME", "The time moved by a duration such as `-1.5h`, if that is valid.", date_modify)
        .alias("date_modify");
    library
        .add("mustDateModify DURATION TIME", "The time moved by a duration; fails on a bad one.", must_date_modify)
        .alias("must_date_modify");
    library.add("toDate LAYOUT TEXT", "The time that the text gives, or year 1 if it does not fit.", to_date);
    library.add("mustToDate LAYOUT TEXT", "The time that the text gives; fails if it does not fit.", must_to_date);
    library.add("ago TIME", "How long ago the time was, to the second.", ago).unstable();
    library.add("duration SECONDS", "A string or int64 of seconds, written like `1m35s`.", seconds_as_duration);
    library.add("durationRound DURATION", "The duration in its largest unit, such as `2h` or `3mo`.", duration_round);
    library.add("unixEpoch TIME", "The seconds since 1970, as a string.", |time: Rc<Time>| time.seconds.to_string());
}

fn now(context: &mut Context<'_>) -> Result<Time> {
    Ok(Time::now(context.host.now(), Zone::local(context)?))
}

/// Anything but a time or an integer means now, even a number from a values file.
fn moment(context: &mut Context<'_>, value: &Value) -> Time {
    match (value, value.as_object::<Time>()) {
        (_, Some(time)) => time.clone(),
        (&Value::Int(seconds, IntType::Int | IntType::Int64), _) => Time::new(seconds, 0, Zone::utc()),
        _ => Time::now(context.host.now(), Zone::utc()),
    }
}

fn since(context: &mut Context<'_>, earlier: &Time) -> i64 {
    Time::now(context.host.now(), Zone::utc()).since(earlier)
}

fn date(context: &mut Context<'_>, layout: Str, time: Value) -> Result<Vec<u8>> {
    date_in_zone(context, layout, time, "Local".into())
}

fn date_in_zone(context: &mut Context<'_>, layout: Str, time: Value, zone: Str) -> Result<Vec<u8>> {
    let zone = Zone::named(context, &zone.lossy())?;
    context.budget.spend_steps(layout.len() as u64)?;
    Ok(moment(context, &time).in_zone(zone).format(&layout))
}

fn html_date(context: &mut Context<'_>, time: Value) -> Result<Vec<u8>> {
    date(context, HTML_LAYOUT.into(), time)
}

fn html_date_in_zone(context: &mut Context<'_>, time: Value, zone: Str) -> Result<Vec<u8>> {
    date_in_zone(context, HTML_LAYOUT.into(), time, zone)
}

fn date_modify(change: Str, time: Rc<Time>) -> Time {
    time.add(duration::parse(&change).unwrap_or(0))
}

fn must_date_modify(change: Str, time: Rc<Time>) -> Result<Time> {
    Ok(time.add(duration::parse(&change).map_err(Failure::Message)?))
}

fn to_date(context: &mut Context<'_>, layout: Str, text: Str) -> Result<Time> {
    match must_to_date(context, layout, text) {
        Err(Failure::Message(_)) => Ok(Time::zero()),
        outcome => outcome,
    }
}

fn must_to_date(context: &mut Context<'_>, layout: Str, text: Str) -> Result<Time> {
    context.budget.spend_steps(layout.len() as u64)?;
    time::parse(&layout, &text, Zone::local(context)?).map_err(Failure::Message)
}

fn ago(context: &mut Context<'_>, time: Value) -> String {
    let earlier = moment(context, &time);
    go::duration::format(duration::round(since(context, &earlier), SECOND))
}

fn seconds_as_duration(seconds: Value) -> String {
    let seconds = match seconds {
        Value::Int(seconds, IntType::Int64) => seconds,
        Value::Str(text) => text.lossy().parse::<i64>().unwrap_or_else(|error| match error.kind() {
            IntErrorKind::PosOverflow => i64::MAX,
            IntErrorKind::NegOverflow => i64::MIN,
            _ => 0,
        }),
        _ => 0,
    };
    go::duration::format(seconds.wrapping_mul(SECOND))
}

/// A unit is used only once it is passed, so one hour is `60m`.
fn duration_round(context: &mut Context<'_>, value: Value) -> String {
    const DAY: i64 = 24 * HOUR;
    let length = match &value {
        Value::Str(text) => duration::parse(text).unwrap_or(0),
        Value::Int(nanoseconds, IntType::Int64) => *nanoseconds,
        other => other.as_object().map_or(0, |time| since(context, time)),
    };
    [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")]
        .into_iter()
        .find(|&(size, _)| length.unsigned_abs() > size.unsigned_abs())
        .map_or_else(|| "0s".into(), |(size, unit)| format!("{}{unit}", (length / size).abs()))
}
