use chartroom_explain::{EditError, remove_value, set_value};
use chartroom_value::HelmVersion::V4;

fn keys(path: &str) -> Vec<String> {
    path.split('/').map(String::from).collect()
}

#[test]
fn setting_a_value_keeps_every_comment() {
    for (before, path, value, after) in [
        ("", "a/b", "1", "a:\n  b: 1\n"),
        ("# only\n", "a", "x", "# only\na: x\n"),
        ("# top\na: 1 # why\nb: 2\n", "a", "2.10", "# top\na: 2.10 # why\nb: 2\n"),
        ("a:\n    b: 1 # why\n# next\nc: 2", "a/d/e", "x", "a:\n    b: 1 # why\n    d:\n      e: x\n# next\nc: 2"),
        ("a: 1", "b", "2", "a: 1\nb: 2\n"),
        ("a: # later\nb: 2\n", "a/c", "1", "a: # later\n  c: 1\nb: 2\n"),
        ("a: {} # none\n", "a/c", "1", "a: # none\n  c: 1\n"),
        ("a: {b: 1} # few\n", "a/c/d", "x, y", "a: {b: 1, c: {d: \"x, y\"}} # few\n"),
        ("{\"a\": 1}", "a", "2", "{\"a\": 2}"),
        ("{}\n", "a", "1", "{a: 1}\n"),
        ("a:\n  - 1\n  - 2\nb: 2\n", "a", "[3]", "a: [3]\nb: 2\n"),
        ("a: |\n  x\n  y\nb: 2\n", "a", "z", "a: z\nb: 2\n"),
        ("a:\n  b: 1\n", "a/b", "- x\n- z", "a:\n  b:\n    - x\n    - z\n"),
        ("a:\n  b: 1\n", "a/b", "\"x\\ny\"", "a:\n  b: \"x\\ny\"\n"),
        ("a: 1\n", "a", "", "a: null\n"),
        ("\u{feff}a:\r\n  b: 1\r\n", "a/c", "2", "\u{feff}a:\r\n  b: 1\r\n  c: 2\r\n"),
        ("a: 1\n", "x.io/y", "1", "a: 1\nx.io:\n  \"y\": 1\n"),
        ("a: &a {k: 1}\nb: *a\n", "b/j", "2", "a: &a {k: 1}\nb:\n  <<: *a\n  j: 2\n"),
        ("a: 1\n---\nb: 2\n", "a", "3", "a: 1\n---\nb: 2\na: 3\n"),
        ("é: ü\n", "é", "ö", "é: ö\n"),
    ] {
        assert_eq!(set_value(before, &keys(path), value, V4).as_deref().ok(), Some(after), "{before:?} {path}");
    }
}

#[test]
fn removing_a_value_takes_its_empty_parents_along() {
    for (before, path, after) in [
        ("# top\na:\n  b:\n    c: 1\nd: 2 # why\n", "a/b/c", "# top\nd: 2 # why\n"),
        ("a:\n  b: 1\n  c: |\n    x\n", "a/c", "a:\n  b: 1\n"),
        ("a: {b: 1, c: 2}\n", "a/b", "a: {c: 2}\n"),
        ("a: {b: 1, c: 2}\n", "a/c", "a: {b: 1}\n"),
        ("a:\nb: 1\n", "a", "b: 1\n"),
        ("a: 1\n", "none", "a: 1\n"),
    ] {
        assert_eq!(remove_value(before, &keys(path), V4).as_deref().ok(), Some(after), "{before:?} {path}");
    }
}

#[test]
fn an_edit_that_would_change_something_else_is_refused() {
    assert!(matches!(set_value("a: &a {k: 1}\nb: *a\n", &keys("a/k"), "2", V4), Err(EditError::Entangled)));
    assert!(matches!(set_value("a: [\n", &keys("a"), "2", V4), Err(EditError::File(_))));
    assert!(matches!(set_value("", &keys("a"), "[", V4), Err(EditError::Value(_))));
}
