use chartroom_value::yaml::{Head, head};

use crate::place;

#[test]
fn reads_the_fields_in_any_case_and_as_text() {
    let text = "spec: {a: [1]}\nKind: 1.10\napiversion: v1\nmetadata:\n  name: .inf\n  namespace: 7\n  annotations: {b: on, a: ~}";
    let annotations = Some(vec![("a".into(), String::new()), ("b".into(), "true".into())]);
    let expected =
        Head { api_version: "v1".into(), kind: "1.1".into(), name: "+Inf".into(), namespace: "7".into(), annotations };
    assert_eq!(head(text.as_bytes()).unwrap(), expected);
}

#[test]
fn sees_through_anchors_and_merges() {
    assert_eq!(head(b"spec: {k: &k Job}\nkind: *k").unwrap().kind, "Job");
    assert_eq!(head(b"<<: {kind: Job}").unwrap().kind, "Job");
}

#[test]
fn accepts_what_helm_accepts() {
    for text in
        ["", "# comment", "null", "metadata: {namespace: [1]}", "spec: {a: .inf, a: 1}", "metadata: {annotations: ~}"]
    {
        assert_eq!(head(text.as_bytes()), Ok(Head::default()), "{text}");
    }
}

#[test]
fn refuses_what_helm_refuses() {
    for (text, line, ending) in [
        ("text", 1, "cannot unmarshal string into Go value of type util.SimpleHead"),
        ("a: 1\nKIND: [a]", 2, "cannot unmarshal array into Go struct field SimpleHead.kind of type string"),
        ("metadata:\n  name: {}", 2, "cannot unmarshal object into Go struct field .metadata.name of type string"),
        ("metadata:\n  annotations: x", 2, "Go struct field .metadata.annotations of type map[string]string"),
        ("metadata:\n  annotations:\n    a: [1]", 3, "array into Go struct field .metadata.annotations of type string"),
        ("spec:\n  a: -.inf", 2, "json: unsupported value: -Inf"),
        ("spec:\n  ~: 1", 2, "unsupported map key of type: %!s(<nil>), key: <nil>, value: 1"),
        ("spec:\n  a: {{ b }}", 2, r#"invalid map key: map[interface {}]interface {}{"b":interface {}(nil)}"#),
        ("spec:\n  a: *b", 2, "unknown anchor 'b' referenced"),
        ("spec:\n  <<: 1", 2, "map merge requires map or sequence of maps as the value"),
        ("spec:\n- !!int a", 2, "cannot decode !!str `a` as a !!int"),
    ] {
        let error = head(text.as_bytes()).unwrap_err();
        assert!(error.to_string().ends_with(ending), "{error}");
        assert_eq!(place(&error).0, line, "{text}");
    }
}
