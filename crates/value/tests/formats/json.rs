use chartroom_value::json::{parse, parse_prefix};
use chartroom_value::{Value, yaml};

use crate::{compact, place};

#[test]
fn a_prefix_ends_with_its_value() {
    for (text, value, end) in [(" {\"a\": 1} ,b=2", "{\"a\":1}", 9), ("12,b=2", "12", 2), ("true", "true", 4)] {
        let (found, found_end) = parse_prefix(text.as_bytes()).unwrap();
        assert_eq!((&*compact(found), found_end), (value, end));
    }
    assert_eq!(parse_prefix(b"[1,").unwrap_err().to_string(), "unexpected EOF");
    assert_eq!(parse_prefix(b"tru").unwrap_err().to_string(), "unexpected EOF");
}

#[test]
fn errors_know_their_place() {
    assert_eq!(place(&parse("{\n \"é\": x}".as_bytes()).unwrap_err()), (2, 7));
}

#[test]
fn serde_writes_whole_floats_as_integers_and_reads_floats() {
    let value = yaml::parse(b"{a: [1000000, 1.5, ~], b: x}", Default::default()).unwrap();
    let text = serde_json::to_string(&value).unwrap();
    assert_eq!(text, r#"{"a":[1000000,1.5,null],"b":"x"}"#);
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
}
