//! What the trace knows of a Jinja file.

use std::collections::BTreeSet;

use chartroom_template::{Context, Engine, Extras, Kind, Limits, Reach, Step, Syntax, Template, Trace};
use chartroom_value::{Flow, HelmVersion, Map, Origin, yaml};

use crate::support::host;

const VALUES: &str = "{a: 1, b: 2, secret: s, json: '{\"k\": 1}', labels: {x: 1, z: 2}, list: [{name: p}, {name: q}]}";

/// Renders `source`, and then the Go template `after`.
fn traced(source: &str, after: &str) -> Trace {
    let mut host = host();
    let mut engine = Engine::new(Context::new(HelmVersion::V4, &mut host, Limits::default(), Extras::ALL));
    let helper = "{{ define \"k\" }}{{ .k }}{{ end }}";
    for (name, text, syntax) in
        [("helpers", helper, Syntax::Go), ("main", source, Syntax::Jinja), ("after", after, Syntax::Go)]
    {
        engine.add(name, &Template::parse(text.into(), syntax)).unwrap();
    }
    let dot = Map::new();
    let values = yaml::parse_map(VALUES.as_bytes(), Origin::NONE).unwrap();
    dot.insert("Values", values.clone());
    engine.trace(&values);
    engine.render("main", &dot).unwrap();
    engine.render("after", &dot).unwrap();
    engine.finish().unwrap()
}

/// The paths of the values among `flows`.
fn paths(trace: &Trace, flows: impl IntoIterator<Item = Flow>) -> String {
    let step = |step: &Step| match step {
        Step::Key(key) => key.to_string(),
        Step::Index(index) => index.to_string(),
    };
    let values = flows.into_iter().filter(|&flow| matches!(trace.kind(flow), Kind::Value { .. }));
    let paths: BTreeSet<_> =
        values.map(|flow| trace.path(flow).iter().map(step).collect::<Vec<_>>().join(".")).collect();
    Vec::from_iter(paths).join(" ")
}

fn sources_by_line(trace: &Trace, file: &str) -> Vec<String> {
    let lines = trace.lines().of(file);
    lines.into_iter().map(|line| paths(trace, trace.sources(line.flows, Reach::Data))).collect()
}

#[test]
fn a_line_comes_from_the_values_that_it_printed() {
    let trace = traced("{# note\n#}a: {{ Values.a }}\nplain\nb: {{ Values.b | quote }}{{ Values.nope }}!{{ 1 }}", "");
    assert_eq!(sources_by_line(&trace, "main"), ["a", "", "b nope"]);
    let lines = trace.lines().of("main");
    assert_eq!(Vec::from_iter(lines.iter().map(|line| trace.spot(line.places[0]).position.line)), [2, 3, 4]);
}

#[test]
fn each_line_of_yaml_has_its_own_value() {
    let lines = sources_by_line(&traced("labels:{{ Values.labels | toYaml | nindent(2) }}", ""), "main");
    assert!(lines[1].contains("labels.x") && lines[2].contains("labels.z"), "{lines:?}");
}

#[test]
fn a_loop_does_not_gather_the_fields_of_earlier_turns() {
    let source = "{% for item in Values.list %}{{ loop.index }} {{ item.name }}\n{% endfor %}end";
    assert_eq!(sources_by_line(&traced(source, ""), "main"), ["list list.0.name", "list list.1.name", ""]);
}

#[test]
fn a_stored_value_is_not_lost() {
    for (store, print) in [
        ("{% set x = Values.secret %}", "{{ x | b64enc }}"),
        ("{% set title = Values.secret %}", "{{ title }}"),
        ("{% set x %}{{ Values.secret }}{% endset %}", "{{ x }}"),
        ("{% macro m() %}{{ Values.secret }}{% endmacro %}", "{{ m() }}"),
        ("{% set x = Values.secret %}", "{% filter upper %}{{ x }}{% endfilter %}"),
        ("{% set x = {'k': Values.secret} %}", "{{ include('k', x) }}"),
        ("{% set _ = set(Values, 'copy', Values.secret) %}", "{{ Values.copy }}"),
        (
            "{% set n = namespace() %}{% macro m(n) %}{% set n.x = Values.secret %}!{% endmacro %}{{ 1 }}{{ m(n) }}",
            "{{ n.x }}",
        ),
    ] {
        let lines =
            sources_by_line(&traced(&format!("{store}{{{{ Values.a }}}}\n{{{{ Values.b }}}}\n{print}"), ""), "main");
        assert_eq!(lines[1], "b", "{store}");
        assert!(lines[2].contains("secret"), "{store}{print}: {lines:?}");
    }
}

#[test]
fn go_templates_see_where_a_change_came_from() {
    let trace = traced("{% set _ = set(Values, 'new', Values.json | fromJson) %}", "{{ .Values.new.k }}");
    assert!(sources_by_line(&trace, "after")[0].contains("json"));
}

#[test]
fn tested_values_are_used_and_others_are_not() {
    let trace = traced("{% if Values.a and Values.labels is defined %}yes{% else %}{{ Values.b }}{% endif %}", "");
    assert_eq!(paths(&trace, trace.live().iter()).trim(), "a labels");
}
