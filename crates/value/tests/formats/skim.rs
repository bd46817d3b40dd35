//! Ordinary YAML takes a shorter way than the parser's, and must come out the same.

use chartroom_value::Origin;
use chartroom_value::yaml::{Node, NodeKind, ScalarStyle, head, is_unremarkable, outline, parse};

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
fn comments_before_the_document_marker_change_nothing() {
    for start in strings(&["#", "# a", "\n", "---", "---\n", " ", "a: 1\n"], 2000) {
        let [skimmed, parsed] = [' ', '\r'].map(|ending| {
            let text = format!("#{ending}\n{start}\nkind: A\n");
            format!("{:?} {:?}", head(text.as_bytes()), parse(text.as_bytes(), Origin(1)).map(|it| describe(&it)))
        });
        assert_eq!(skimmed, parsed, "{start:?}");
    }
}

fn is_remarkable(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Scalar(scalar) => scalar.style == ScalarStyle::Plain && scalar.text.contains(&b'!'),
        NodeKind::List { items, .. } => items.iter().any(is_remarkable),
        NodeKind::Map { pairs, .. } => pairs.iter().enumerate().any(|(index, pair)| {
            let is_repeat = pairs[..index].iter().any(|earlier| earlier.name() == pair.name());
            is_repeat || is_remarkable(&pair.key) || is_remarkable(&pair.value)
        }),
        NodeKind::Alias { .. } => false,
    }
}

#[test]
fn an_unremarkable_text_has_no_repeated_key_and_no_unusual_scalar() {
    let pieces = [
        "\na: ",
        "\nb: ",
        "\n'a': ",
        "\n  a: ",
        "\n  \"a\": ",
        "\n- ",
        "\n- a: ",
        "\non: ",
        "\ntrue: ",
        "\nx!: ",
        "x",
        "x!",
        "'!'",
        "[x!]",
        "[x]",
        "{a: 1, a: 2}",
        "[{a: 1, a: 2}]",
        "{}",
    ];
    let mut unremarkable = 0;
    for body in strings(&pieces, 8000) {
        let text = format!("a:{body}");
        if is_unremarkable(text.as_bytes(), |scalar| !scalar.contains(&b'!')) {
            unremarkable += 1;
            assert!(!outline(text.as_bytes()).unwrap_or_default().iter().any(is_remarkable), "{text:?}");
        }
    }
    assert!(unremarkable > 50, "{unremarkable}");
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
