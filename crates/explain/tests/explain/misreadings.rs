use chartroom_model::FindingKind::{DuplicateKey, HelmVersion, RetypedValue};
use chartroom_model::Severity;

use crate::support::{Case, places};

fn with_values(user: &str) -> Case {
    Case::new(&format!("-- templates/a.yaml --\nbig: {{{{ .Values.big }}}}\n-- user/mine.yaml --\n{user}"))
}

#[test]
fn what_yaml_reads_as_something_else_is_reported_at_its_line() {
    let case = with_values("image:\n  tag: 2.10\ncountry: no\nmode: 0755\nlist: [1e3]\non: x\nbig: 12345678");
    let found: Vec<_> = case
        .findings(RetypedValue)
        .iter()
        .map(|it| format!("{} {}", it.at[0], it.message.split(';').next().unwrap()))
        .collect();
    assert_eq!(
        found,
        [
            "mine.yaml:2 `image.tag: 2.10` is read as the number `2.1`",
            "mine.yaml:3 `country: no` is read as the boolean `false`",
            "mine.yaml:4 `mode: 0755` is read as the number `493`",
            "mine.yaml:5 `list[0]: 1e3` is read as the number `1000`",
            "mine.yaml:6 the key `on` is read as `true`",
            "mine.yaml:7 `big: 12345678` is read as a float, and renders as `1.2345678e+07`",
        ]
    );
}

#[test]
fn what_reads_as_it_is_typed_is_not_reported() {
    let case = with_values(
        "a: '2.10'\nb: 2.5\nc: True\nd: ~\ne: -3\nf: 12345678\ng: !!float 1.0\nh: 1.2.0\ni: 1.10\n-- set --\ni=x",
    );
    assert_eq!(case.messages(RetypedValue), [""; 0]);
}

#[test]
fn a_retyped_secret_is_not_quoted() {
    let case = Case::new(
        "-- templates/a.yaml --\nkind: Secret\nstringData: {pin: {{ quote .Values.pin }}}\n-- user/mine.yaml --\npin: 0042",
    );
    let message = case.finding(RetypedValue).message;
    assert!(!message.contains("42") && !message.contains("34"), "{message}");
}

#[test]
fn a_repeated_key_names_both_lines() {
    let finding = with_values("\u{feff}a:\r\n  b: 1\r\nc: &c {d: 1}\r\ne: {<<: *c, d: 2}\r\na:\r\n  f: 2\r")
        .finding(DuplicateKey);
    assert_eq!(
        (finding.path.as_deref(), places(&finding)),
        (Some("a"), vec!["mine.yaml:5".into(), "mine.yaml:1".into()])
    );
}

#[test]
fn values_that_the_two_helms_compute_differently_are_reported_under_both() {
    let chart = "-- values.yaml --\ndb: {probe: null}\n-- charts/db/values.yaml --\nprobe: {port: 1}\n\
                 -- charts/db/templates/a.yaml --\nprobe: {{ toJson .Values.probe }}";
    for helm in [chartroom_value::HelmVersion::V3, chartroom_value::HelmVersion::V4] {
        let finding = Case::with_helm(chart, helm).finding(HelmVersion);
        assert_eq!(finding.message, "`db.probe` is absent under Helm 3 but a map under Helm 4");
    }
    let finding = with_values("a: 1\n---\nbig: 2").finding(HelmVersion);
    assert_eq!((finding.severity, places(&finding)), (Severity::Warning, vec!["mine.yaml:3".into()]));
    assert_eq!(with_values("---\nbig: 2\n---").messages(HelmVersion), [""; 0]);
}

#[test]
fn a_null_default_is_reported_only_where_the_output_shows_it() {
    let case = Case::new(
        "-- values.yaml --\nshown: {a: null, b: 1}\nquiet: {c: null}\n-- templates/a.yaml --\n{{ toYaml .Values.shown }}",
    );
    assert_eq!(case.messages(HelmVersion), ["`shown.a` is null under Helm 3 but absent under Helm 4"]);
}

#[test]
fn documents_that_helm_cannot_see_are_reported() {
    let messages = |text: &str| {
        let case = Case::new(&format!("-- templates/a.yaml --\na: b\n-- user/mine.yaml --\n{text}"));
        case.messages(RetypedValue)
    };
    assert!(messages("a: b\r---\rc: d")[0].starts_with("Helm ignores the later documents of mine.yaml"));
    for harmless in ["a: b\r\n---\r\nc: d", "a: b\r---\r"] {
        assert_eq!(messages(harmless), [""; 0]);
    }
}
