//! Edits of a values file, by example. `random_edits` has the property.

use chartroom_chart::Step;
use chartroom_explain::NewValue::{Text, Yaml};
use chartroom_explain::{Edit, EditError, NewValue, ValuesEditor, apply_edits};
use chartroom_value::HelmVersion::{V3, V4};

/// Steps are apart by slashes, and a number is an index.
fn steps(path: &str) -> Vec<Step> {
    path.split('/').map(|step| step.parse().map_or_else(|_| Step::Key(step.into()), Step::Index)).collect()
}

fn set(text: &str, path: &str, value: NewValue) -> Result<String, EditError> {
    Ok(apply_edits(text, &ValuesEditor::new("values.yaml", text, V4)?.set(&steps(path), value)?))
}

fn remove(text: &str, path: &str) -> Result<String, EditError> {
    Ok(apply_edits(text, &ValuesEditor::new("values.yaml", text, V4)?.remove(&steps(path))?))
}

/// Each case is the text before, the path, the value or none to remove it, and the text after.
#[track_caller]
fn check<'a>(cases: impl IntoIterator<Item = (&'a str, &'a str, Option<NewValue<'a>>, &'a str)>) {
    let wrong = cases.into_iter().filter_map(|(before, path, value, after)| {
        let edited = value.map_or_else(|| remove(before, path), |value| set(before, path, value));
        (edited.as_deref().ok() != Some(after)).then(|| format!("{before:?} {path}: {edited:?}, not {after:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[track_caller]
fn check_yaml<const N: usize>(cases: [(&str, &str, &str, &str); N]) {
    check(cases.map(|(before, path, value, after)| (before, path, Some(Yaml(value)), after)));
}

#[test]
fn an_edit_covers_only_the_bytes_of_the_value() {
    let editor = ValuesEditor::new("values.yaml", "é: 1\ntag:   2.10 # why\n", V4).unwrap();
    assert_eq!(editor.set(&steps("tag"), Text("2.10")).unwrap(), [Edit { range: 13..17, text: "\"2.10\"".into() }]);
}

#[test]
fn setting_a_value_keeps_every_comment() {
    check_yaml([
        ("", "a/b", "1", "a:\n  b: 1\n"),
        ("# only\n", "a", "x", "# only\na: x\n"),
        ("null\n", "a", "x", "a: x\n"),
        ("{}\n", "a", "1", "a: 1\n"),
        ("# top\na: 1 # why\nb: 2\n", "a", "2.10", "# top\na: 2.10 # why\nb: 2\n"),
        ("a:\n    b: 1 # why\n# next\nc: 2", "a/d/e", "x", "a:\n    b: 1 # why\n    d:\n      e: x\n# next\nc: 2"),
        ("a: 1", "b", "2", "a: 1\nb: 2\n"),
        ("a: # later\nb: 2\n", "a/c", "1", "a: # later\n  c: 1\nb: 2\n"),
        ("a: {} # none\n", "a/c", "1", "a: # none\n  c: 1\n"),
        ("a: {b: 1} # few\n", "a/c/d", "x, y", "a: {b: 1, c: {d: \"x, y\"}} # few\n"),
        ("a: |\n  x\n  y\n\nb: 2\n", "a", "z", "a: z\n\nb: 2\n"),
        ("a: | # why\n  # text\nb: 2\n", "a", "z", "a: z # why\nb: 2\n"),
        ("a:\n  # first\n  - 1 # one\nb: 2\n", "a", "z", "# first\n# one\na: z\nb: 2\n"),
        ("a:\n  b: 1\n", "a/b", "- x\n- z", "a:\n  b:\n    - x\n    - z\n"),
        ("a:\n  b: 1\n", "a/b", "\"x\\ny\"", "a:\n  b: \"x\\ny\"\n"),
        ("a: 1\n", "a", "", "a: null\n"),
        ("\u{feff}a:\r\n  b: 1\r\n", "a/c", "2", "\u{feff}a:\r\n  b: 1\r\n  c: 2\r\n"),
        ("a: 1\n", "x.io/y", "1", "a: 1\nx.io:\n  \"y\": 1\n"),
        ("a: &a {k: 1}\nb: *a\n", "b/j", "2", "a: &a {k: 1}\nb:\n  <<: *a\n  j: 2\n"),
        ("a: &a {k: {i: 1}}\nb: *a\n", "b/k/j", "2", "a: &a {k: {i: 1}}\nb:\n  <<: *a\n  k:\n    i: 1\n    j: 2\n"),
        ("é: ü\n", "é", "ö", "é: ö\n"),
    ]);
}

#[test]
fn a_typed_comment_does_not_pile_up() {
    let once = set("a: 1\n", "a", Yaml("2 # why")).unwrap();
    assert_eq!(once, "a: 2 # why\n");
    assert_eq!(set(&once, "a", Yaml("3 # why")).unwrap(), "a: 3 # why\n");
    assert_eq!(set(&once, "a", Yaml("3 # because")).unwrap(), "a: 3 # because\n");
    assert_eq!(set(&once, "a", Yaml("3")).unwrap(), "a: 3 # why\n");
}

#[test]
fn a_list_changes_item_by_item() {
    let hosts = "l:\n  # first\n  - 'a' # one\n  # second\n  - b # two\nm: 1\n";
    let env = "l:\n- value: 1.10 # one\n  name: a\n- name: b\n";
    check_yaml([
        (hosts, "l", "- a\n- b\n- c", "l:\n  # first\n  - 'a' # one\n  # second\n  - b # two\n  - c\nm: 1\n"),
        (hosts, "l", "[a, c, b]", "l:\n  # first\n  - 'a' # one\n  - c\n  # second\n  - b # two\nm: 1\n"),
        (hosts, "l", "[a, c]", "l:\n  # first\n  - 'a' # one\n  # second\n  - c # two\nm: 1\n"),
        (hosts, "l", "[b]", "l:\n  # first\n  # one\n  # second\n  - b # two\nm: 1\n"),
        (hosts, "l", "- a # one\n- c # new", "# first\n# second\n# two\nl:\n  - a # one\n  - c # new\nm: 1\n"),
        (hosts, "l/2", "c", "l:\n  # first\n  - 'a' # one\n  # second\n  - b # two\n  - c\nm: 1\n"),
        (env, "l", "- {name: a, value: 1.1}\n- name: b\n  value: 2.10", &format!("{env}  value: 2.10\n")),
        (env, "l", "- {name: a, value: 1.1}\n- name: b\n- name: c\n  k: 1", &format!("{env}- name: c\n  k: 1\n")),
        (env, "l/1/name", "z", "l:\n- value: 1.10 # one\n  name: a\n- name: z\n"),
        ("l: [a, b] # why\n", "l", "- a\n- b\n- c", "l: [a, b, c] # why\n"),
        ("l: [\n  a, # one\n  b # two\n]\n", "l", "- a\n- b\n- c", "l: [\n  a, # one\n  b, # two\n  c\n]\n"),
    ]);
    assert!(matches!(set(hosts, "l/3", Yaml("c")), Err(EditError::NoSuchItem)));
}

#[test]
fn text_is_written_as_a_string() {
    let cases = [
        ("a: x\n", "#Secret1", "a: '#Secret1'\n"),
        ("a: x\n", "!Secret1", "a: '!Secret1'\n"),
        ("a: x\n", "&Secret1", "a: '&Secret1'\n"),
        ("a: x # why\n", "pass #1", "a: 'pass #1' # why\n"),
        ("a: x\n", "no", "a: \"no\"\n"),
        ("a: x\n", "", "a: \"\"\n"),
        ("a: \"x\"\n", "z", "a: \"z\"\n"),
        ("a: x # why\nb: 1\n", "one\n\ntwo", "a: |- # why\n  one\n\n  two\nb: 1\n"),
        ("a: x\n  # deep\n", "one\ntwo\n", "a: \"one\\ntwo\\n\"\n  # deep\n"),
    ];
    check(cases.map(|(before, text, after)| (before, "a", Some(Text(text)), after)));
}

#[test]
fn a_field_of_no_known_type_loses_nothing_that_was_typed() {
    for text in ["#Secret1", "!Secret1", "&Secret1", "pass #1", "one\ntwo"] {
        assert_eq!(NewValue::guess(text), Text(text));
    }
    for yaml in ["", "null", "3 # why", "2.10", "'a'", "[a]", "a: 1", "["] {
        assert_eq!(NewValue::guess(yaml), Yaml(yaml));
    }
}

#[test]
fn json_stays_json() {
    let pretty = "{\n  \"a\": {\n    \"b\": 1\n  },\n  \"l\": [\"x\"]\n}\n";
    check([
        ("{\"a\": 1}", "a", Some(Yaml("2.10")), "{\"a\": 2.10}"),
        ("{\"a\": 1}", "b/c", Some(Yaml("yes")), "{\"a\": 1, \"b\": {\"c\": true}}"),
        ("{\"a\": 1}", "a", None, "{}"),
        (pretty, "a/b", Some(Text("x\ny")), "{\n  \"a\": {\n    \"b\": \"x\\ny\"\n  },\n  \"l\": [\"x\"]\n}\n"),
        (pretty, "l", Some(Yaml("- x\n- z")), "{\n  \"a\": {\n    \"b\": 1\n  },\n  \"l\": [\"x\", \"z\"]\n}\n"),
        (pretty, "a/c", Some(Yaml("x")), "{\n  \"a\": {\n    \"b\": 1,\n    \"c\": \"x\"\n  },\n  \"l\": [\"x\"]\n}\n"),
        (pretty, "a/b", None, "{\n  \"l\": [\"x\"]\n}\n"),
        (pretty, "l", None, "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"),
    ]);
    for empty in ["", "{}\n"] {
        let edits = ValuesEditor::new("values.json", empty, V4).unwrap().set(&steps("a/b"), Text("x")).unwrap();
        assert_eq!(apply_edits(empty, &edits), "{\n  \"a\": {\n    \"b\": \"x\"\n  }\n}\n");
    }
}

#[test]
fn every_document_that_helm_reads_is_edited() {
    check([
        ("a: 1\n---\nb: 2\n", "a", Some(Yaml("3")), "a: 3\n---\nb: 2\n"),
        ("a: 1\n---\na: 2\n", "a", Some(Yaml("3")), "a: 1\n---\na: 3\n"),
        ("a: {b: 1}\n---\nb: 2\n", "a/c", Some(Yaml("3")), "a: {b: 1, c: 3}\n---\nb: 2\n"),
        ("a: 1\n---\nb: 2\n", "a", None, "---\nb: 2\n"),
        ("a: 1\nb: 1\n---\na: 2\nc: 3\n", "a", None, "b: 1\n---\nc: 3\n"),
    ]);
    let text = "a: 1\n---\nb: 2\n";
    let editor = ValuesEditor::new("values.yaml", text, V3).unwrap();
    assert_eq!(apply_edits(text, &editor.set(&steps("b"), Yaml("3")).unwrap()), "a: 1\nb: 3\n---\nb: 2\n");
    assert_eq!(editor.remove(&steps("b")).unwrap(), []);
}

#[test]
fn removing_a_value_takes_its_empty_parents_along_and_leaves_the_comments() {
    let cases = [
        ("# top\na:\n  b:\n    c: 1\nd: 2 # why\n", "a/b/c", "# top\nd: 2 # why\n"),
        ("a: # block\n  # above\n  b: 1 # why\n  # below\nd: 2\n", "a/b", "# block\n# above\n# why\n  # below\nd: 2\n"),
        ("a:\n  b: 1\n  c: |\n    # x\n", "a/c", "a:\n  b: 1\n"),
        ("a: {b: 1, c: 2}\n", "a/b", "a: {c: 2}\n"),
        ("a: {b: 1, c: 2}\n", "a/c", "a: {b: 1}\n"),
        ("a:\nb: 1\n", "a", "b: 1\n"),
        ("a: 1\nb: 1\na: 2\n", "a", "b: 1\n"),
        ("l:\n- a: 1\n  b: 2\n", "l/0/a", "l:\n- b: 2\n"),
        ("l:\n- a: 1\n", "l/0/a", "l:\n- {}\n"),
        ("l:\n- a\n", "l/0", "l: []\n"),
        ("a: 1\n", "none", "a: 1\n"),
    ];
    check(cases.map(|(before, path, after)| (before, path, None, after)));
}

#[test]
fn an_edit_that_would_change_something_else_is_refused() {
    assert!(matches!(set("a: &a {k: 1}\nb: *a\n", "a/k", Yaml("2")), Err(EditError::Entangled)));
    assert!(matches!(remove("a: &a {k: 1}\nb: *a\n", "b/k"), Err(EditError::Entangled)));
    assert!(matches!(set("a: [\n", "a", Yaml("2")), Err(EditError::File(_))));
    assert!(matches!(set("", "a", Yaml("[")), Err(EditError::Value(_))));
}
