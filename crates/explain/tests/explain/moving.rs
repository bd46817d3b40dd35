//! Keys that move in a values file, with their comments.

use chartroom_chart::ValuePath;
use chartroom_explain::{Move, OldKey, ValuesEditor, Write, entry_at, leaves};
use chartroom_value::HelmVersion;

fn path(dotted: &str) -> ValuePath {
    ValuePath::default().join(dotted.split('.'))
}

fn editor(text: &str) -> ValuesEditor<'_> {
    ValuesEditor::new("values.yaml", text, HelmVersion::V4).unwrap()
}

fn moving(editor: &ValuesEditor, from: ValuePath, to: ValuePath) -> Move {
    let value = entry_at(editor.values(), &from.0).unwrap().value;
    Move { from, writes: vec![Write::new(to, value)], old_key: OldKey::Goes }
}

fn moved(text: &str, pairs: &[(&str, &str)]) -> String {
    let editor = editor(text);
    let moves: Vec<_> = pairs.iter().map(|(from, to)| moving(&editor, path(from), path(to))).collect();
    editor.rearranged(&moves).unwrap()
}

#[test]
fn a_key_keeps_its_place_its_spelling_and_its_comments() {
    assert_eq!(moved("a: 1\n# Why.\nb: 'x' # So.\nc: 3", &[("b", "z")]), "a: 1\n# Why.\nz: 'x' # So.\nc: 3");
    assert_eq!(
        moved("a:\n    b: |\n        one\n\n        two\nc: 1\n", &[("a.b", "b")]),
        "b: |\n    one\n\n    two\nc: 1\n"
    );
    assert_eq!(
        moved("a:\r\n  b:\r\n  - 1 # One.\r\n", &[("a.b", "x.y.b")]),
        "x:\r\n  \"y\":\r\n    b:\r\n    - 1 # One.\r\n"
    );
}

#[test]
fn a_block_that_is_left_empty_passes_its_comments_on() {
    let text = "first: 1\n\n# The server.\nold: # Ours.\n  a: 1\n  b: 2\n\nlast: 1\n";
    let expected = "first: 1\n\n# The server.\n# Ours.\nnew:\n  a: 1\n  c: 2\n\nlast: 1\n";
    assert_eq!(moved(text, &[("old.a", "new.a"), ("old.b", "new.c")]), expected);
    assert_eq!(moved(text, &[("old.a", "new.a"), ("old.b", "new.b")]), text.replace("old", "new"));
}

#[test]
fn keys_can_swap_and_go_beneath_themselves() {
    assert_eq!(moved("a: 1\nb: 2\n", &[("a", "b"), ("b", "a")]), "b: 1\na: 2\n");
    assert_eq!(
        moved("# How.\nstrategy: Recreate\n", &[("strategy", "strategy.type")]),
        "strategy:\n  # How.\n  type: Recreate\n"
    );
    assert_eq!(moved("a: {b: '1', c: [2]} # Both.\n", &[("a.b", "a.d")]), "a: # Both.\n  d: '1'\n  c: [2]\n");
}

#[test]
fn anchors_stay_unless_an_alias_would_change() {
    let text = "a: &size\n  cpu: 1\nb: *size\n";
    assert_eq!(moved(text, &[("a.cpu", "x.a.cpu"), ("b.cpu", "x.b.cpu")]), "x:\n  a: &size\n    cpu: 1\n  b: *size\n");
    assert_eq!(moved(text, &[("a.cpu", "a.cores")]), "a: &size\n  cores: 1\nb:\n  cpu: 1\n");
    assert_eq!(
        moved("a: &base {k: 1, m: 2}\nb:\n  <<: *base\n", &[("b.k", "c")]),
        "a: &base {k: 1, m: 2}\nb:\n  m: 2\nc: 1\n"
    );
}

#[test]
fn each_document_that_has_the_key_is_edited() {
    assert_eq!(moved("---\na: 1\n---\n# Later.\na: 2\n", &[("a", "b")]), "---\nb: 1\n---\n# Later.\nb: 2\n");
}

#[test]
fn no_move_in_a_commented_file_loses_a_comment() {
    let text = include_str!("commented-values.yaml");
    let editor = editor(text);
    let comments: Vec<_> = text.lines().filter_map(|line| Some(&line[line.find("# ")?..])).collect();
    for (from, _) in leaves(editor.values()) {
        for to in [path("top"), path("far.down.below"), from.join(["inner"])] {
            let edited = editor.rearranged(&[moving(&editor, from.clone(), to)]).unwrap();
            assert!(comments.iter().all(|comment| edited.contains(comment)), "{from}:\n{edited}");
        }
    }
}
