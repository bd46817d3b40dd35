use std::rc::Rc;

use chartroom_chart::{
    Chart, ErrorKind, HookEvent, Options, Place, Selection, SizeLimits, UserValues, coalesce, resolve,
};
use chartroom_value::{Map, Value};

use crate::{HELM, files, load, metadata, render, render_with, user};

fn place(file: &str, line: usize, column: usize) -> Option<Box<Place>> {
    Some(Box::new(Place { file: file.into(), line, column }))
}

#[test]
fn templates_change_neither_the_chart_nor_the_computed_values() {
    let template = r#"{{ $_ := set .Values.map "count" (add1 .Values.map.count) }}count: {{ .Values.map.count }}"#;
    let chart =
        load(&[("Chart.yaml", &metadata("a", "")), ("values.yaml", "map: {count: 1}"), ("templates/a.yaml", template)]);
    for _ in 0..2 {
        let render = render(&chart);
        assert_eq!(*render.outputs[0].text, b"count: 2");
        assert_eq!(render.computed_values, Some(chart.defaults()));
    }
}

#[test]
fn a_reload_sees_edits_and_keeps_the_heads_of_unchanged_documents() {
    let chart_yaml = metadata("a", "");
    let large = format!("kind: Large\ntext: {}", "x".repeat(2000));
    let version = |values, small| {
        files(&[
            ("Chart.yaml", &chart_yaml),
            ("values.yaml", values),
            ("templates/a.yaml", &large),
            ("templates/b.yaml", small),
        ])
    };
    let chart = Chart::load(version("v: 1", "old: {{ .Values.v }}"), HELM, SizeLimits::default()).unwrap();
    let before = render(&chart).manifest.unwrap();
    let after = render(&chart.reload(version("v: 2", "new: {{ .Values.v }}"), HELM).unwrap()).manifest.unwrap();
    assert!(after.print(Selection::default()).starts_with(b"---\n# Source: a/templates/b.yaml\nnew: 2\n"));
    assert!(Rc::ptr_eq(&before.resources[1].head, &after.resources[1].head));
}

#[test]
fn documents_know_their_offsets_and_hooks() {
    let annotations =
        "helm.sh/hook: 'test, Pre-Install', helm.sh/hook-weight: '-3', helm.sh/hook-delete-policy: 'a, B'";
    let template = format!("a: 1\n---\nmetadata: {{annotations: {{{annotations}}}}}");
    let chart =
        load(&[("Chart.yaml", &metadata("a", "")), ("templates/a.yaml", &template), ("templates/NOTES.txt", "Hi")]);
    let manifest = render(&chart).manifest.unwrap();
    assert_eq!(manifest.hooks[0].offset(), 9);
    let hook = manifest.hooks[0].hook.as_ref().unwrap();
    assert_eq!((&*hook.events, hook.weight), (&[HookEvent::Test, HookEvent::PreInstall][..], -3));
    assert_eq!(hook.delete_policies, ["a", "b"]);
    assert_eq!(*manifest.notes.unwrap().text, b"Hi");
}

#[test]
fn invalid_yaml_keeps_the_rendered_text_and_names_its_line() {
    let render =
        render(&load(&[("Chart.yaml", &metadata("a", "")), ("templates/a.yaml", "a: 1\n---\nb: 1\nc: d: e\n")]));
    assert!(matches!(render.manifest.unwrap_err().kind, ErrorKind::Manifest { line: 4, .. }));
    assert!(render.computed_values.is_some() && render.outputs.len() == 1);
}

#[test]
fn a_template_error_under_an_alias_names_the_file() {
    let chart = load(&[
        ("Chart.yaml", &metadata("a", "dependencies: [{name: b, version: 1.0.0, alias: c}]")),
        ("charts/folder/Chart.yaml", &metadata("b", "")),
        ("charts/folder/templates/a.yaml", "\n{{ fail \"no\" }}"),
    ]);
    assert_eq!(render(&chart).manifest.unwrap_err().place, place("charts/folder/templates/a.yaml", 2, 4));
}

#[test]
fn a_violation_names_the_path_and_the_users_line() {
    let chart = load(&[
        ("Chart.yaml", &metadata("a", "")),
        ("charts/b/Chart.yaml", &metadata("b", "")),
        ("charts/b/values.schema.json", r#"{"properties": {"a.list": {"items": {"type": "string"}}}}"#),
    ]);
    let error =
        render_with(&chart, user(UserValues::default(), "b:\n  a.list: [x, 1]", "").unwrap()).manifest.unwrap_err();
    let ErrorKind::Schema(violations) = &error.kind else { panic!("{error}") };
    assert_eq!(violations[0].path.to_string(), r"b.a\.list[1]");
    assert_eq!(error.place, place("user.yaml", 2, 3));
}

#[test]
fn a_field_of_the_wrong_type_names_its_line() {
    let chart = files(&[("Chart.yaml", &metadata("a", "maintainers:\n- name: [x]"))]);
    assert_eq!(Chart::load(chart, HELM, SizeLimits::default()).err().unwrap().place, place("Chart.yaml", 5, 3));
}

#[test]
fn the_top_charts_defaults_can_be_replaced() {
    let chart = load(&[("Chart.yaml", &metadata("a", "")), ("values.yaml", "new: 1")]);
    let old = Map::from_iter([("old", Value::Bool(true))]);
    let none = Map::new();
    let history = &mut Default::default();
    let options = Options { defaults: Some(old.clone()), ..Options::lean(HELM) };
    let resolved = resolve(&chart, &none, &options, history).unwrap();
    assert_eq!(coalesce(&resolved, &none, history).unwrap(), old);
}
