//! Ordinary YAML takes a shorter way than the parser's, and must come out the same.

use chartroom_value::Origin;
use chartroom_value::yaml::{head, parse};

use crate::values::strings;

/// A comment that ends in a CR sends the whole text to the parser, and one that ends in a space does not.
fn read_both_ways(body: &str) -> [String; 2] {
    [' ', '\r'].map(|ending| {
        let text = format!("#{ending}\nkind: A\nspec: {body}");
        format!("{:?} {:?}", head(text.as_bytes()), parse(text.as_bytes(), Origin(1)).map(|value| describe(&value)))
    })
}

fn describe(value: &chartroom_value::Value) -> Vec<String> {
    let entries = value.as_map().into_iter().flat_map(|map| map.snapshot());
    let items = value.as_list().into_iter().flat_map(|list| list.items().to_vec());
    let entries = entries.map(|(key, entry)| format!("{key} {:?} {:?}", entry.origin, describe(&entry.value)));
    entries.chain(items.flat_map(|item| describe(&item))).chain([format!("{value:?}")]).collect()
}

#[test]
fn both_ways_give_the_same_values_origins_and_errors() {
    let lines =
        ["\n", "\n ", "\n  ", "\n   ", "\n    ", "\n  c: ", "\n  c:", "\n    d: ", "\n- ", "\n  - ", "\nkind: B"];
    let words = ["a: ", "- ", "x", " x y", " ", " #", "[]", "|", "|+", "|-\n  ", ">-", "'q'", "\"q\"", "1", "{k: 2}"];
    let rare = [
        "[", "{", "}", ",", "'", "\"", "\\", "~", ".inf", "&p ", "*p", "<<", "\t", "\r", "é", ":", "-", "---", "?",
        "#", "\u{85}", "\u{a0}", "on", "0.10",
    ];
    for pieces in [[&lines[..], &words].concat(), [&lines[..], &words, &rare].concat()] {
        for body in strings(&pieces, 8000) {
            let [skimmed, parsed] = read_both_ways(&body);
            assert_eq!(skimmed, parsed, "{body:?}");
        }
    }
}
