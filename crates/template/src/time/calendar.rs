//! The Gregorian calendar over Go's whole range. Calendar crates stop at year 9999, which a timestamp in
//! milliseconds passes.

const DAY: i64 = 86_400;
/// The calendar, weekdays included, repeats every 400 years.
const DAYS_PER_CYCLE: i64 = 146_097;
pub(super) const SECONDS_PER_CYCLE: i64 = DAYS_PER_CYCLE * DAY;

/// A reading of a calendar and a clock. Fields that are out of range carry over into the next larger.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

/// The days from 1970 to the first of a month.
fn month_start(year: i128, month: i128) -> i128 {
    // With years that begin in March, the leap day comes last and month lengths follow a line.
    let year = year + (month - 3).div_euclid(12);
    let month = (month - 3).rem_euclid(12);
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_days + (153 * month + 2) / 5 - 719_468
}

impl Civil {
    /// The reading that many seconds after 1970 began.
    pub fn from_seconds(seconds: i64) -> Self {
        let days = i128::from(seconds.div_euclid(DAY));
        let clock = seconds.rem_euclid(DAY);
        // Months of average length give an answer that is at most one off.
        let estimate = (days * 400 * 12).div_euclid(DAYS_PER_CYCLE.into());
        let months = (estimate - 1..=estimate + 1).rfind(|months| month_start(1970, months + 1) <= days);
        let months = months.unwrap_or(estimate);
        Self {
            year: 1970 + months.div_euclid(12) as i64,
            month: 1 + months.rem_euclid(12) as i64,
            day: 1 + (days - month_start(1970, months + 1)) as i64,
            hour: clock / 3600,
            minute: clock / 60 % 60,
            second: clock % 60,
        }
    }

    fn days(&self) -> i64 {
        (month_start(self.year.into(), self.month.into()) + i128::from(self.day) - 1) as i64
    }

    pub(super) fn to_seconds(self) -> i64 {
        self.days().wrapping_mul(DAY).wrapping_add(self.hour * 3600 + self.minute * 60 + self.second)
    }

    /// From Sunday as 0.
    pub fn weekday(&self) -> i64 {
        (self.days() + 4).rem_euclid(7)
    }

    /// From 1.
    pub fn year_day(&self) -> i64 {
        self.days() - Self { month: 1, day: 0, ..*self }.days()
    }

    /// The same moment with every field in range.
    pub(super) fn normalized(self) -> Self {
        Self::from_seconds(self.to_seconds())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_of_a_cycle_agrees_with_jiff() {
        let mut date = jiff::civil::date(1970, 1, 1);
        for day in (-DAYS_PER_CYCLE..=0).rev() {
            let civil = Civil::from_seconds(day * DAY);
            assert_eq!(
                (civil.year, civil.month, civil.day),
                (date.year().into(), date.month().into(), date.day().into())
            );
            date = date.yesterday().unwrap();
        }
    }
}
