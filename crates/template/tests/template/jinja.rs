//! Helm has no Jinja, so the expected texts follow docs/jinja.md.

use chartroom_template::{Context, Engine, Error, Extra, Extras, Failure, Limit, Limits, Syntax, Template};
use chartroom_value::HelmVersion;

use crate::support::{host, render};

const MAIN: &str = "app/templates/main.yaml.j2";

const OTHERS: [(&str, &str); 5] = [
    (
        "app/templates/_helpers.tpl",
        "{{ define \"name\" }}{{ .Values.text }}{{ end }}\n{{ define \"bad\" }}{{ fail . }}{{ end }}",
    ),
    (
        "app/templates/_macros.j2",
        "{% macro tag(x) %}<{{ x }}>{% endmacro %}\n{% macro bad() %}{{ nope.x }}{% endmacro %}",
    ),
    ("app/templates/parts/_part.j2", "part {{ Values.count }}"),
    ("app/templates/_base.j2", "[{% block body %}{% endblock %}]"),
    ("app/charts/templates/templates/_macros.j2", "{% macro tag(x) %}sub {{ x }}{% endmacro %}"),
];

fn outcome(limits: Limits, name: &str, source: &str) -> Result<String, Error> {
    let files: Vec<_> = OTHERS.into_iter().chain([(name, source)]).collect();
    render(HelmVersion::V4, limits, &files).map(|text| String::from_utf8(text).unwrap())
}

#[track_caller]
fn renders(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(source, expected)| {
        let got = outcome(Limits::default(), MAIN, source).unwrap_or_else(|error| error.to_string());
        (got != *expected).then(|| format!("{source}\n  gave {got:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

fn error(source: &str) -> Error {
    outcome(Limits::default(), MAIN, source).unwrap_err()
}

fn lines(error: &Error) -> Vec<(&str, u32)> {
    error.frames.iter().map(|frame| (frame.file.trim_start_matches("app/templates/"), frame.line)).collect()
}

#[test]
fn values_print_as_yaml_would_have_them() {
    renders(&[
        ("{{ Values.count }} {{ Values.ratio }} {{ Values.on }} {{ Values.on | string }}\n", "3 0.5 true true\n"),
        ("[{{ Values.absent }}{{ Values['items'][1] }}{{ absent }}]", "[]"),
        ("{{ Values['items'] }} {{ {'a': [true, '<']} }}", r#"["a",null,2,{"k":"v"}] {"a":[true,"<"]}"#),
        ("{% for i in range(Values.count) %}{{ i }}{% endfor %}{{ Values['items'][-1].k }}", "012v"),
        ("{% for k, v in Values.map.items() %}{{ k }}={{ v }};{% endfor %}", r#"blank=;inner={"leaf":1};"#),
        ("{{ 'inner' in Values.map }} {{ Values.map.inner == {'leaf': 1} }} {{ root.Values.text }}", "true true hello"),
        ("a\r\n{{ '<&>' }}\r\n", "a\r\n<&>\r\n"),
    ]);
}

#[test]
fn built_in_objects_have_their_methods() {
    renders(&[
        ("{{ Capabilities.APIVersions.Has('v1') }} {{ Capabilities.APIVersions.Has('v0') }}", "true false"),
        ("{{ Capabilities.KubeVersion.Major }} {{ Capabilities.KubeVersion.GitVersion }}", "1 v1.36.0"),
        ("{{ Files.Get('files/top.txt') == Files['files/top.txt'] }}{{ Files.Get('none') }}", "true"),
        ("{% for name in Files.Glob('files/a/*') %}{{ name }}{% endfor %}", "files/a/first.txt"),
        ("{{ semver('1.2.3') }} {{ semver('1.2.3').Minor }} {{ semver('1.2.3').Patch() }}", "1.2.3 2 3"),
    ]);
}

#[test]
fn helm_functions_are_filters_and_functions() {
    renders(&[
        ("{{ Values.map.inner | toYaml | nindent(2) }}", "\n  leaf: 1"),
        ("{{ Values.absent | default('abcdef') | trunc(Values.count) | quote }}", "\"abc\""),
        ("{{ randAlphaNum(8) | length }} {{ printf('%d', Values.count) }} {{ 1 | addf(0.5) }}", "8 3 1.5"),
        ("{{ Values['items'] | reverse | toJson }}", r#"[{"k":"v"},2,null,"a"]"#),
        ("{{ dict('a', 1) }}{{ dict(b=2) }}{{ list(1, 2) }}", r#"{"a":1}{"b":2}[1,2]"#),
        ("{{ '/w==' | b64dec | b64enc }}", "/w=="),
        ("{{ 0 | or(2) }} {{ 1 | and(0) }}", "2 0"),
    ]);
}

#[test]
fn clashing_names() {
    renders(&[
        ("{{ 'aba' | replace('a', 'c') }} {{ replace('a', 'c', 'aba') }}", "cbc cbc"),
        ("{{ 'ab' | list | join(',') }} {{ 'a,b' | split(',') | first }} {{ '12' | int + 1 }}", "a,b a 13"),
        ("{{ 'a\\nb' | indent(2) }}", "  a\n  b"),
        ("{{ '' | default('x') }} {{ none | default('x') }} {{ [] | default('x') }}", "x x x"),
        ("{{ false | default(1) }} {{ 0 | default(1) }} {{ 0 | default(1, true) }} {{ default(1, 0) }}", "false 0 1 1"),
    ]);
}

#[test]
fn jinja_and_go_templates_call_each_other() {
    renders(&[
        ("a {{ include('name', root) }} {{ tpl('{{ .x }}', {'x': 1}) }} {{ tpl('b', root) }}", "a hello 1 b"),
        ("{% set _ = set(Values, 'text', 'new') %}{{ include('name', root) }} {{ Values.text }}", "new new"),
        ("{% import '_macros.j2' as m %}{{ m.tag(1) }} {% include 'parts/_part.j2' %}", "<1> part 3"),
        ("{% extends '_base.j2' %}{% block body %}{{ Values.text }}{% endblock %}", "[hello]"),
    ]);
    let from_go = "{{ include \"app/templates/parts/_part.j2\" . | upper }}";
    assert_eq!(outcome(Limits::default(), "app/templates/go.yaml", from_go).unwrap(), "PART 3");
    let in_subchart = "{% from '_macros.j2' import tag %}{{ tag(1) }}";
    assert_eq!(outcome(Limits::default(), "app/charts/templates/templates/a/b.j2", in_subchart).unwrap(), "sub 1");
}

#[test]
fn errors_say_where() {
    let missing = error("a\né {{ Values.ingress.host }}");
    assert!(missing.to_string().contains("`Values.ingress` is undefined"), "{missing}");
    assert_eq!(missing.missing.as_deref(), Some("Values.ingress"));
    let frame = &missing.frames[0];
    assert_eq!((&*frame.file, frame.line, frame.column, &*frame.expression), (MAIN, 2, 6, "Values.ingress.host"));

    let raised = error("\n\n{{ include('bad', 'stop') }}");
    assert_eq!(raised.failure, Failure::Raised("stop".into()));
    assert_eq!(lines(&raised), [("main.yaml.j2", 3), ("_helpers.tpl", 2)]);

    assert_eq!(lines(&error("{% import '_macros.j2' as m %}{{ m.bad() }}")).last(), Some(&("_macros.j2", 2)));
    assert_eq!(lines(&error("\n{% include 'absent.j2' %}")), [("main.yaml.j2", 2)]);
    assert!(error("{{ 1 | b64enc }}").to_string().ends_with("error calling b64enc: expected string; found 1"));
    assert!(error("{{ Files.Get() }}").to_string().ends_with("wrong number of args for Get: want 1 got 0"));
}

#[test]
fn a_partial_reports_its_syntax_error() {
    let files = [("_unused.j2", "\n{% if %}"), ("main.yaml", "")];
    let error = render(HelmVersion::V4, Limits::default(), &files).unwrap_err();
    assert!(error.to_string().starts_with("parse error at (_unused.j2:2): "), "{error}");
    assert_eq!(error.frames[0].column, 7);
}

#[test]
fn runaway_templates_meet_a_limit() {
    let limits = Limits { steps: 200_000, bytes: 8 << 20, ..Limits::default() };
    let again = format!("include('{MAIN}', root)");
    let knot = "{% set a = dict() %}{% set b = dict() %}{% set _ = [set(a, 'k', a), set(b, 'k', b)] %}";
    for source in [
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{{ 'x' * 90000000 }}",
        "{{ 'x' | repeat(90000000) }}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        "{% include 'main.yaml.j2' %}",
        &format!("{{{{ {again} }}}}"),
        &format!("{knot}{{{{ a }}}}"),
        &format!("{knot}{{{{ a == b }}}}"),
        &format!("{knot}{{{{ a ~ '' }}}}"),
    ] {
        let failure = outcome(limits, MAIN, source).unwrap_err().failure;
        assert!(matches!(failure, Failure::Limit(_)), "{source}: {failure}");
    }
}

#[test]
fn deep_values_are_refused_before_they_overflow_the_stack() {
    let looping = |step: &str| {
        let start = "{% set ns = namespace(it=[1]) %}{% for n in range(2000) %}";
        format!("{start}{{% set {step} %}}{{% endfor %}}{{{{ ns.it ~ '' }}}}")
    };
    let brackets = format!("{}a{}", "[".repeat(10), "]".repeat(10));
    for source in [
        looping("ns.it = [ns.it]"),
        looping("ns.it = {'a': ns.it}"),
        looping("ns.it = ns.it | batch(1)"),
        looping("ns.n, ns.it = n, (ns.it,)"),
        "{% set a = [a] %}".repeat(2000),
        format!("{{% macro m(b, a=1) %}}{{{{ m(b, {brackets}) }}}}{{% endmacro %}}{{{{ m(1) }}}}"),
        format!("{}{}", format!("{{% with b = 1, a = {brackets} %}}").repeat(30), "{% endwith %}".repeat(30)),
        format!("{}{}", format!("{{% for a in {brackets} %}}").repeat(30), "{% endfor %}".repeat(30)),
    ] {
        assert_eq!(error(&source).failure, Failure::Limit(Limit::Nesting), "{source:.200}");
    }
    for step in ["ns.it = ns", "ns.it = [ns]", "ns.it = namespace(it=ns.it)", "ns.it = loop"] {
        assert!(error(&looping(step)).to_string().ends_with("cannot hold a namespace or a loop"), "{step}");
    }
    renders(&[
        (&looping("ns.it = (ns.it | reverse)[:] + []"), "[1]"),
        ("{% set a, b = 1, [2][:] -%}  {% for c in b -%} {{ a + c }}{% endfor %}", "3"),
        ("{% set ns = namespace(n=0) %}{% macro m(it) %}{% set it.n = 4 %}{% endmacro %}{{ m(ns) }}{{ ns.n }}", "4"),
        ("{% set a | replace('x', 'y') %}x{% endset %}{{ a }}", "y"),
    ]);
    let late = error("{% set a = 1 %}{% for b in [a] %}{{ nope.x }}{% endfor %}");
    assert_eq!(late.frames[0].column, 37);
}

#[test]
fn long_chains_are_refused_before_they_overflow_the_stack() {
    let sum = |links| format!("{{{{ Values.count{} }}}}", " + 1".repeat(links));
    let choice = |links| format!("{{% if a %}}{}{{% else %}}z{{% endif %}}", "{% elif a %}".repeat(links));
    renders(&[(&sum(499), "502"), (&choice(200).repeat(2), "zz")]);
    assert!(error(&sum(30_000)).to_string().ends_with("the limit of 500 operators"));
    assert!(error(&choice(8_000)).to_string().ends_with("the limit of 200 elif branches"));
}

#[test]
fn each_call_pays_for_its_steps() {
    let busy = ("busy.j2", "{% for a in range(1000) %}{% endfor %}");
    let files = [busy, ("main", "{{ range 100 }}{{ include \"busy.j2\" . }}{{ end }}")];
    let error = render(HelmVersion::V4, Limits { steps: 50_000, ..Limits::default() }, &files).unwrap_err();
    assert_eq!(error.failure, Failure::Limit(Limit::Steps(50_000)));
}

#[test]
fn a_lean_build_asks_for_jinja() {
    let mut host = host();
    let mut engine = Engine::new(Context::new(HelmVersion::V4, &mut host, Limits::default(), Extras::NONE));
    let error = engine.add(MAIN, &Template::parse("".into(), Syntax::Jinja)).unwrap_err();
    assert_eq!(error.failure, Failure::Needs(Extra::Jinja));
}
