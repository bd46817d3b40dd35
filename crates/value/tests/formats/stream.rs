//! Files of several documents, however they were saved.

use chartroom_value::SyntaxError;
use chartroom_value::yaml::{MAX_JSON_BYTES, Stream, typed};
use serde::Deserialize;
use serde_json::{Value, json};

/// Each value, after the line that its document starts on.
fn read(file: &[u8], mut room: usize) -> Result<Value, SyntaxError> {
    let mut values = Vec::new();
    for document in Stream::new(file).documents() {
        values.extend(document.to_json(&mut room)?.into_iter().map(|value| json!([document.line, value])));
    }
    Ok(values.into())
}

fn saved_forms(text: &str) -> [Vec<u8>; 7] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\r\r\n").into(),
        text.replace("\n---", "\n\u{feff}---").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ]
}

#[test]
fn every_encoding_and_line_end_gives_the_same_documents_and_lines() {
    let text =
        "a: é\n---\n\nb: |\n  x\n--- # two\n{\"c\": 1}\n{\"d\": 2}\n---\n  e: 1\n...\n%YAML 1.1\n---\nf: 1\n--- [g]\n";
    let expected = json!([[1, {"a": "é"}], [4, {"b": "x\n"}], [7, {"c": 1}], [7, {"d": 2}], [10, {"e": 1}], [10, {"f": 1}], [10, ["g"]]]);
    for file in saved_forms(text) {
        assert_eq!(read(&file, MAX_JSON_BYTES).unwrap(), expected);
    }
    for file in saved_forms("a: 1\n---\nb: 1\nc: d: e\n") {
        assert_eq!(read(&file, MAX_JSON_BYTES).unwrap_err().line, 4);
    }
}

#[test]
fn nothing_is_passed_over_in_silence() {
    let cut_short = [0xff, 0xfe, b'a', 0, b':', 0, b' ', 0, b'1'];
    for file in [&b"  a: 1\nb: 2\n"[..], b"{a: 1}\n{b: 2}\n", &cut_short] {
        assert!(read(file, MAX_JSON_BYTES).is_err(), "{}", file.escape_ascii());
    }
}

#[test]
fn a_list_that_is_read_item_by_item_comes_out_whole() {
    let text = "before: [1]\nitems:\n- &a {items: [2]}\n- *a\n- [3]\nafter: [4]\n---\n- &b [5]\n- *b\n";
    let list = json!({"before": [1], "items": [{"items": [2]}, {"items": [2]}, [3]], "after": [4]});
    assert_eq!(read(text.as_bytes(), MAX_JSON_BYTES).unwrap(), json!([[1, list], [8, [[5], [5]]]]));
}

#[test]
fn values_that_would_take_too_much_memory_are_refused() {
    let forms = |count: usize| {
        let items = vec![r#"{"a": 1}"#; count];
        [
            format!("[{}]", items.join(",")),
            format!("items:\n{}", "- a: !!int 1\n".repeat(count)),
            "a: 1\n---\n".repeat(count),
        ]
    };
    for (few, many) in forms(10).iter().zip(forms(20)) {
        assert!(read(few.as_bytes(), 10_000).is_ok(), "{few}");
        assert!(read(many.as_bytes(), 10_000).unwrap_err().message.contains("768 MiB of memory"), "{many}");
    }
}

#[test]
fn typed_files_are_read_as_leniently_as_helm_reads_them() {
    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default)]
    struct Entry {
        #[serde(deserialize_with = "typed::text")]
        password: String,
        #[serde(deserialize_with = "typed::flag")]
        skip: bool,
        others: Vec<Entry>,
    }
    let expected = Entry { password: "1234".into(), skip: true, others: Vec::new() };
    let text = "base: &base {skip: yes}\n<<: *base\npassword: old\npassword: 1234\nothers:\n---\npassword: later\n";
    for file in saved_forms(text) {
        assert_eq!(typed::read::<Entry>(&file).unwrap(), expected);
    }
    assert_eq!(typed::read::<Entry>(b"").unwrap(), Entry::default());
    assert_eq!(typed::read::<Entry>(b"skip: true\npassword: a: b\n").unwrap_err().line, 2);
}
