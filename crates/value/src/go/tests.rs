//! What no template function shows directly. The expected results are Go's.

use super::path::{BadPattern, join, matches};
use super::{duration, float, sprintf, unquote, unquote_char};
use crate::Value;

#[test]
fn patterns_match_within_one_name() {
    for (pattern, name, expected) in [
        ("*.yaml", "a.b.yaml", true),
        ("*.yaml", "dir/a.yaml", false),
        ("*/*", "dir/", true),
        ("a?c", "aéc", true),
        ("a?c", "a/c", false),
        ("[^a-c]", "/", true),
        ("[!a]", "b", false),
        ("[x*]\\*", "**", true),
        ("[\\]\\-]", "-", true),
        ("[z-a]", "m", false),
        ("x*[", "y", false),
    ] {
        assert_eq!(matches(pattern.as_bytes(), name.as_bytes()), Ok(expected), "{pattern} on {name}");
    }
}

#[test]
fn unfinished_patterns_are_refused() {
    for pattern in ["[", "[]", "[a", "[a-]", "[-a]", "[^]", "x\\", "a*["] {
        assert_eq!(matches(pattern.as_bytes(), b"abc"), Err(BadPattern), "{pattern}");
    }
}

#[test]
fn joining_skips_empty_parts() {
    assert_eq!(join(&[b"", b"a/", b"", b"../b"]), b"b");
    assert_eq!(join(&[b"", b""]), b"");
}

#[test]
fn literals_hold_bytes_and_runes() {
    assert_eq!(unquote(br#""\xff\101\u00e9\t\"""#).unwrap(), b"\xffA\xc3\xa9\t\"");
    assert_eq!(unquote(b"`a\r\n\\n`").unwrap(), b"a\n\\n");
    for bad in [r#""\'""#, r#""\400""#, r#""\ud800""#, r#""\x1""#, r#""a"b""#, r#""\""#, "\"\n\"", "\"", "`"] {
        assert_eq!(unquote(bad.as_bytes()), None, "{bad}");
    }
    assert_eq!(
        [r"'\xff'", r"'\''", "'世'", "''", "'ab'"].map(|literal| unquote_char(literal.as_bytes())),
        [Some(255), Some(39), Some(0x4e16), None, None]
    );
}

#[test]
fn durations_take_the_largest_unit() {
    assert_eq!(
        [0, 999, 1_500, -20_000_000, 10_000_000_000, 3_600_000_000_000, i64::MIN].map(duration::format),
        ["0s", "999ns", "1.5µs", "-20ms", "10s", "1h0m0s", "-2562047h47m16.854775808s"]
    );
}

#[test]
fn narrow_floats_need_fewer_digits() {
    assert_eq!(
        [0.1, 1.23456789, 16_777_217.0, 1e39].map(|number| float::format(number, b'g', None, 32)),
        ["0.1", "1.2345679", "1.6777216e+07", "+Inf"]
    );
}

#[test]
fn a_width_on_every_item_stops_at_the_limit() {
    let list = [Value::List(std::iter::repeat_n(Value::int(1), 100_000).collect())];
    assert_eq!(sprintf(b"%1000000d", &list, 1 << 20), None);
    assert_eq!(sprintf(b"%d", &list, 1 << 20).map(|text| text.len()), Some(200_001));
}
