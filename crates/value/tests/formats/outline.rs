use chartroom_value::Value;
use chartroom_value::yaml::{Node, NodeKind, Pair, ScalarStyle, outline};

fn pairs(node: &Node) -> &[Pair] {
    let NodeKind::Map { pairs, .. } = &node.kind else { panic!("{node:?} is not a map") };
    pairs
}

#[test]
fn nodes_know_their_bytes() {
    let text = "\u{feff}é: &x 'v' # note\r\nlist:\r\n- [1, 2] # note\r\n\r\nnone:\r\nblock: |\r\n  t\r\nsame: *x\r\nmap: {k: v}\r\n";
    let documents = outline(text.as_bytes()).unwrap();
    let source = |node: &Node| &text[node.range.clone()];
    let written: Vec<_> = pairs(&documents[0]).iter().map(|pair| (source(&pair.key), source(&pair.value))).collect();
    let expected = [
        ("é", "&x 'v'"),
        ("list", "- [1, 2]"),
        ("none", ""),
        ("block", "|\r\n  t\r\n"),
        ("same", "*x"),
        ("map", "{k: v}"),
    ];
    assert_eq!(written, expected);
    assert_eq!(source(pairs(&documents[0])[4].value.followed()), "&x 'v'");
}

#[test]
fn keeps_repeated_keys_merges_and_later_documents() {
    let documents = outline(b"y: 1\n<<: {a: 1}\ny: 2\n---\nb: 1").unwrap();
    let keys: Vec<_> =
        pairs(&documents[0]).iter().map(|pair| (pair.name().unwrap().to_string(), pair.is_merge())).collect();
    assert_eq!(keys, [("true".into(), false), ("<<".into(), true), ("true".into(), false)]);
    assert_eq!(documents.len(), 2);
}

#[test]
fn scalars_keep_what_was_typed() {
    let documents = outline(b"0755").unwrap();
    let NodeKind::Scalar(scalar) = &documents[0].kind else { panic!("not a scalar") };
    assert_eq!(
        (scalar.style, scalar.text.clone(), scalar.value()),
        (ScalarStyle::Plain, "0755".into(), Value::Float(493.0))
    );
}
