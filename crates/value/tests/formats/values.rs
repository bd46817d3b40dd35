use chartroom_value::yaml::{as_text, parse, parse_loose, parse_map, parse_values, to_yaml};
use chartroom_value::{HelmVersion, MAX_DEPTH, Map, Origin, ReadLimit, Value, json, toml};

use crate::{compact, place};

fn documents(text: &str) -> Vec<String> {
    parse_values(text.as_bytes(), Origin::NONE).unwrap().into_iter().map(compact).collect()
}

#[test]
fn origins_are_the_offsets_of_keys_in_the_whole_file() {
    let text = "\u{feff}é: 1\r\n---\r\nbase: &b {inner: 1}\r\ncopy:\r\n  <<: *b\r\n  own: 2";
    let maps = parse_values(text.as_bytes(), Origin(100)).unwrap();
    let copy = maps[1].get("copy").unwrap();
    for (map, key) in
        [(&maps[0], "é"), (&maps[1], "copy"), (copy.as_map().unwrap(), "inner"), (copy.as_map().unwrap(), "own")]
    {
        assert_eq!(map.entry(key).unwrap().origin, Origin(100).at(text.find(key).unwrap()), "{key}");
    }
}

#[test]
fn an_alias_is_a_copy() {
    let map = parse_map(b"a: &a {k: 1}\nb: *a", Origin::NONE).unwrap();
    map.get("b").unwrap().as_map().unwrap().insert("k", true);
    assert_eq!(compact(map), r#"{"a":{"k":1},"b":{"k":true}}"#);
}

#[test]
fn a_values_file_is_cut_at_lines_of_dashes() {
    assert_eq!(documents("---\n---\n# c\n--- # x\nb: |\n  x"), ["{}", "{}", r#"{"b":"x\n"}"#]);
    assert_eq!(documents("a: 1\n...\nb: 2\n"), [r#"{"a":1}"#]);
    assert_eq!(documents("a: |\n  x\r\r\n  y\n"), [r#"{"a":"x\ny\n"}"#]);
    assert!(documents("").is_empty());
    let error = parse_values(b"a: 1\n--- b: 2", Origin::NONE).unwrap_err();
    assert_eq!(error.to_string(), "error reading yaml document: invalid Yaml document separator: b: 2");
    assert_eq!(place(&error), (2, 1));
}

#[test]
fn an_unended_last_line_of_4096_bytes_is_lost() {
    let keys = |length: usize| {
        parse_values(format!("a: 1\nb: {}", "x".repeat(length - 3)).as_bytes(), Origin::NONE).unwrap()[0].len()
    };
    assert_eq!([4095, 4096, 4097, 8192].map(keys), [2, 1, 2, 1]);
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let clean = "a: |\n  x\n  y\nb: [1,\n  2]\n";
    let expected = parse(clean.as_bytes(), Origin::NONE).unwrap();
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let little_endian: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for text in [windows.as_bytes(), &little_endian, &big_endian] {
        assert_eq!(parse(text, Origin::NONE).unwrap(), expected);
    }
    // Helm 4 adds a one-byte line break to the last line.
    let error = parse_values(&little_endian, Origin::NONE).unwrap_err();
    assert_eq!(error.message, "incomplete UTF-16 character; save the file as UTF-8");
}

#[test]
fn errors_know_the_true_place() {
    for (text, expected, message) in [
        ("a: 1\n---\nb: 2\né: c: d\n", (4, 5), "mapping values are not allowed in this context"),
        ("a: 1\nforgot\n\n\nb: 2\n", (2, 1), "could not find expected ':'"),
        ("a: 1\nb: \"open\nc: 2\n", (2, 4), "found unexpected end of stream"),
        ("a:\n  b: 1\n c: 2\n", (3, 2), "did not find expected key"),
        ("a: 1\nb: *c\n", (2, 4), "unknown anchor 'c' referenced"),
        ("a: 1\nb: [.inf]\n", (2, 5), "json: unsupported value: +Inf"),
        ("a: 1\nb: x\u{1}\n", (2, 5), "control characters are not allowed"),
        ("a:\n\tb: 1\n", (2, 1), "found character that cannot start any token; indent with spaces, not tabs"),
        ("```yaml\na: 1\n```", (1, 1), "found character that cannot start any token; remove the Markdown fence"),
        (
            "a:\u{a0}1\nb: 2",
            (2, 2),
            "mapping values are not allowed in this context; replace the no-break spaces (U+00A0)",
        ),
        ("# list\n- a\n", (2, 1), "expected a map, found a list"),
    ] {
        let error = parse_values(text.as_bytes(), Origin::NONE).unwrap_err();
        assert_eq!((place(&error), &*error.message), (expected, message), "{text}");
    }
}

#[test]
fn scalars_become_the_text_of_a_string_field() {
    let list = parse_loose(b"[1.10, 20250101123, 1.23456789, 0x10, 18446744073709551615, on, x, ~, []]", Origin::NONE)
        .unwrap();
    let texts: Value = Value::List(
        list.as_list().unwrap().items().iter().map(|item| as_text(item).map_or(Value::Nil, Value::Str)).collect(),
    );
    assert_eq!(compact(texts), r#"["1.1","20250101123","1.2345679","16","18446744073709551615","true","x",null,null]"#);
}

#[test]
fn nesting_stops_at_the_limit() {
    let brackets = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(parse(brackets(MAX_DEPTH).as_bytes(), Origin::NONE).is_ok());
    assert!(json::parse(brackets(MAX_DEPTH).as_bytes()).is_ok());
    let chain: String = (0..1000).map(|index| format!("- &a{} [*a{index}]\n", index + 1)).collect();
    for error in [
        parse(brackets(MAX_DEPTH + 1).as_bytes(), Origin::NONE).unwrap_err(),
        parse(brackets(200_000).as_bytes(), Origin::NONE).unwrap_err(),
        parse("- ".repeat(200_000).as_bytes(), Origin::NONE).unwrap_err(),
        parse(format!("- &a0 x\n{chain}").as_bytes(), Origin::NONE).unwrap_err(),
        json::parse(brackets(200_000).as_bytes()).unwrap_err(),
        toml::parse(format!("a = {}", brackets(200_000)).as_bytes(), HelmVersion::V4, &|_| None).unwrap_err(),
        toml::parse(format!("{}a = 1", "a.".repeat(200_000)).as_bytes(), HelmVersion::V4, &|_| None).unwrap_err(),
    ] {
        assert_eq!(error.limit, Some(ReadLimit::Nesting), "{error}");
        assert!(error.message.contains("limit of"), "{error}");
    }
}

#[test]
fn exponential_aliases_are_refused() {
    let doubling: String = (0..60).map(|index| format!("- &a{} [*a{index}, *a{index}]\n", index + 1)).collect();
    let error = parse(format!("- &a0 x\n{doubling}").as_bytes(), Origin::NONE).unwrap_err();
    assert_eq!(error.limit, Some(ReadLimit::Aliases));
    assert!(error.message.contains("limit of 99%"), "{}", error.message);
}

#[test]
fn many_copies_of_a_long_string_are_refused() {
    let text = format!("- &a {}\n{}", "x".repeat(100_000), "- *a\n".repeat(700));
    let error = parse(text.as_bytes(), Origin::NONE).unwrap_err();
    assert_eq!(error.message, "aliases passed the limit of 64 MiB of copied text");
}

/// Seeded strings of `pieces`.
pub fn strings<'a>(pieces: &'a [&str], count: usize) -> impl Iterator<Item = String> + 'a {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    (0..count).map(move |_| (0..below(14)).map(|_| pieces[below(pieces.len())]).collect())
}

#[test]
fn written_strings_read_back() {
    let long = "a fairly long run of words to pass the eightieth column";
    let pieces =
        ["a", "1", "0", ".", " ", "  ", "\n", "\t", "\r", ":", "#", "-", "'", "\"", "\\", "é", "😀", "no", long];
    for text in strings(&pieces, 3000) {
        let value =
            Value::Map(Map::from_iter([(text.as_str(), Value::List([text.as_str().into()].into_iter().collect()))]));
        assert_eq!(parse(&to_yaml(&value).unwrap(), Origin::NONE).unwrap(), value);
    }
}

#[test]
fn keys_with_no_total_order_are_all_written() {
    let map: Map = strings(&["a", "b", "0", "1", "9", "10"], 3000).map(|key| (key, Value::Nil)).collect();
    let value = Value::Map(map);
    assert_eq!(parse(&to_yaml(&value).unwrap(), Origin::NONE).unwrap(), value);
}
