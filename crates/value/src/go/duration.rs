//! `time.Duration` as text.

/// `Duration.String`: `1h2m0.5s`, or a smaller unit below a second.
pub fn format(nanoseconds: i64) -> String {
    const MINUTE: u64 = 60_000_000_000;
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let length = nanoseconds.unsigned_abs();
    let seconds = || decimal(length % MINUTE, 9);
    match (length, length / MINUTE) {
        (1..1_000, _) => format!("{sign}{length}ns"),
        (1_000..1_000_000, _) => format!("{sign}{}µs", decimal(length, 3)),
        (1_000_000..1_000_000_000, _) => format!("{sign}{}ms", decimal(length, 6)),
        (_, 0) => format!("{sign}{}s", seconds()),
        (_, minutes @ ..60) => format!("{sign}{minutes}m{}s", seconds()),
        (_, minutes) => format!("{sign}{}h{}m{}s", minutes / 60, minutes % 60, seconds()),
    }
}

fn decimal(number: u64, places: usize) -> String {
    let unit = 10_u64.pow(places as u32);
    format!("{}.{:0places$}", number / unit, number % unit).trim_end_matches('0').trim_end_matches('.').into()
}
