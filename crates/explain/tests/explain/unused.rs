use chartroom_model::FindingKind::UnusedValue;

use crate::support::{Case, places};

fn reasons(values: &str, template: &str, set: &str) -> Vec<String> {
    let case = Case::new(&format!("-- values.yaml --\n{values}\n-- templates/a.yaml --\n{template}\n-- set --\n{set}"));
    assert!(case.render.manifest.is_ok());
    case.findings(UnusedValue)
        .into_iter()
        .map(|finding| format!("{}: {}", finding.path.unwrap(), finding.cause.unwrap()))
        .collect()
}

#[test]
fn an_unknown_key_gets_the_nearest_known_one() {
    let unused = |set| {
        reasons(
            "web: {replicaCount: 1, image: {tag: a}, idle: a}",
            "a: {{ .Values.web.replicaCount }}{{ .Values.web.extraArgs }}{{ .Values.web.image.tag }}",
            set,
        )
    };
    assert_eq!(
        unused("web.replicacount=2"),
        ["web.replicacount: nothing reads this key; did you mean `web.replicaCount`?"]
    );
    assert_eq!(unused("web.extraArg=2"), ["web.extraArg: nothing reads this key; did you mean `web.extraArgs`?"]);
    assert_eq!(unused("web.tag=2"), ["web.tag: nothing reads this key; did you mean `web.image.tag`?"]);
    assert_eq!(unused("colour=red"), ["colour: nothing reads this key"]);
    assert_eq!(unused("web.idle=b"), ["web.idle: the chart has this key, but nothing reads it with these values"]);
}

#[test]
fn a_switched_off_value_names_the_switch_and_its_line() {
    let values = "metrics: {enabled: false, port: 1, monitor: false}\nscaling: true";
    let off = |path: &str, line| {
        [format!("{path}: it is switched off by `metrics.enabled` (false) at templates/a.yaml:{line}")]
    };
    let unused = |template| reasons(values, template, "metrics.port=2");
    assert_eq!(
        unused("a: 1\n{{ if .Values.metrics.enabled }}b: {{ .Values.metrics.port }}{{ end }}"),
        off("metrics.port", 2)
    );
    assert_eq!(
        unused("{{ with .Values.metrics }}{{ if .enabled }}b: {{ .port }}{{ end }}{{ end }}"),
        off("metrics.port", 1)
    );
    assert_eq!(unused("a: {{ ternary .Values.metrics.port 0 .Values.metrics.enabled }}"), off("metrics.port", 1));
    let helper = r#"{{ define "p" }}{{ .root.Values.metrics.port }}{{ end }}"#;
    let call = r#"{{ if .Values.metrics.enabled }}b: {{ include "p" (dict "root" $) }}{{ end }}"#;
    assert_eq!(unused(&format!("{helper}\n{call}")), off("metrics.port", 2));
    for operands in [".enabled .monitor", ".monitor .enabled"] {
        let template =
            format!("{{{{ with .Values.metrics }}}}{{{{ if and {operands} }}}}a: 1{{{{ end }}}}{{{{ end }}}}");
        assert_eq!(reasons(values, &template, "metrics.monitor=true"), off("metrics.monitor", 1));
    }
    assert_eq!(
        reasons(values, "{{ if not .Values.scaling }}a: {{ .Values.replicas }}{{ end }}", "replicas=3"),
        ["replicas: it is switched off by `scaling` (true) at templates/a.yaml:1"]
    );
}

#[test]
fn a_value_that_needs_an_api_says_which() {
    let found =
        reasons("{}", r#"{{ if and (.Capabilities.APIVersions.Has "x.io/v1") .Values.x }}a: 1{{ end }}"#, "x=true");
    assert!(found[0].starts_with("x: it needs the API `x.io/v1` (asked for at templates/a.yaml:1)"), "{found:?}");
}

#[test]
fn a_section_that_was_split_or_cut_short_gets_its_name() {
    let values =
        "{db: {size: 1}, db-ha: {size: 1}, storageSpec: {}, storageClass: a, dnsConfig: {}, node-exporter: {port: 1}}";
    let template = r#"{{ with .Values }}a: {{ index . "db-ha" "size" }}{{ index . "node-exporter" "port" }}
b: {{ .storageSpec }}{{ .dnsConfig }}{{ end }}"#;
    let unused = |set| reasons(values, template, set).concat();
    assert!(unused("db.ha.size=2").ends_with("did you mean `db-ha.size`?"));
    assert!(unused("storage.size=2").ends_with("did you mean `storageSpec.size`?"));
    assert!(unused("exporter.port=2").ends_with("did you mean `node-exporter.port`?"));
    assert_eq!(unused("exporter.colour=2"), "exporter.colour: nothing reads this key");
    assert_eq!(unused("config.url=a"), "config.url: nothing reads this key");
}

const FAMILY: &str = "
-- Chart.yaml --
apiVersion: v2
name: top
version: 1.0.0
dependencies:
  - {name: state-db, version: 1.0.0, condition: stateDb.enabled}
  - {name: redis, version: 1.0.0, alias: cache, tags: [extras]}
-- values.yaml --
stateDb: {enabled: true}
global: {zone: a}
-- charts/state-db/values.yaml --
size: 1
-- charts/state-db/templates/a.yaml --
size: {{ .Values.size }}{{ .Values.global.zone }}
-- charts/redis/values.yaml --
port: 1
-- charts/redis/templates/a.yaml --
port: {{ .Values.port }}
-- set --
";

#[test]
fn subcharts_explain_their_keys_and_their_switches() {
    let messages = |set: &str| Case::new(&format!("{FAMILY}{set}")).messages(UnusedValue).join("|");
    assert!(messages("stateDb.size=2").ends_with("the subchart's key is `state-db`, so did you mean `state-db.size`?"));
    assert!(messages("redis.port=2").ends_with("the subchart's key is `cache`, so did you mean `cache.port`?"));
    assert_eq!(
        messages("stateDb.enabled=false\nstate-db.size=2"),
        "`state-db.size` has no effect: the subchart `state-db` is switched off by `stateDb.enabled` (false) at --set"
    );
    assert_eq!(
        messages("state-db.global.zone=b"),
        "`state-db.global.zone` has no effect: it is overridden by `global.zone` at values.yaml:2"
    );
    assert_eq!(messages("global.zone=b,tags.extras=false"), "");
}

#[test]
fn a_value_that_reaches_the_output_by_any_road_is_used() {
    for template in [
        "{{ toYaml .Values.m }}",
        "a: {{ toJson .Values | sha256sum }}",
        "a: {{ tpl .Values.text . }}",
        r#"{{ merge (dict "z" 1) .Values.m | toYaml }}"#,
        "{{ range $k, $_ := .Values.m }}{{ $k }}: 1{{ end }}",
        "a: {{ range .Values.m }}x{{ end }}",
        "a: {{ len .Values.m }}",
        "a: {{ if .Values.m }}some{{ end }}",
        r#"a: {{ hasKey .Values.m "k" }}"#,
        "a: {{ keys .Values.m }}",
        r#"a: {{ index .Values (print "m") | values }}"#,
        r#"a: {{ (toYaml .Values.m | fromYaml).k }}"#,
        r#"a: {{ (deepCopy .Values).m.k }}"#,
        r#"{{ $_ := set .Values "copy" .Values.m }}a: {{ .Values.copy.k }}"#,
        r#"a: {{ and .Values.m.k false }}"#,
        r#"{{ $_ := required "k" .Values.m.k }}"#,
    ] {
        assert_eq!(reasons("m: {}\ntext: '{{ .Values.m.k }}'", template, "m.k=v"), [""; 0], "{template}");
    }
}

#[test]
fn of_two_values_that_cover_for_each_other_only_one_is_reported() {
    assert_eq!(reasons("m: {}", "a: {{ if .Values.m }}some{{ end }}", "m.a=1,m.b=2").len(), 1);
}

#[test]
fn repeating_a_default_or_deleting_one_is_not_reported() {
    assert_eq!(reasons("idle: 1\ngone: {a: 1}", "a: 1", "idle=1,gone=null"), [""; 0]);
}

#[test]
fn the_title_of_helm_get_values_is_named() {
    let case =
        Case::new("-- templates/a.yaml --\na: {{ .Values.a }}\n-- user/mine.yaml --\nUSER-SUPPLIED VALUES:\r\na: 1\r");
    let finding = case.finding(UnusedValue);
    assert!(finding.message.contains("`helm get values`"));
    assert_eq!(places(&finding), ["mine.yaml:1"]);
}

#[test]
fn the_search_for_suggestions_is_bounded_and_small_sections_keep_theirs() {
    let names = |word: &str| (0..600).map(|n| format!("{word}{n:03}")).collect::<Vec<_>>();
    let values = format!("big: {{{}: 1}}\nsmall: {{colour: red}}", names("key").join(": 1, "));
    let set = format!("big.{}=1\nsmall.color=red", names("a_much_longer_name").join("=1,big."));
    let found =
        reasons(&values, "a: {{ .Values.small.colour }}{{ .Values.big.key599 }}", &format!("{set}\nbig.kez599=1"));
    assert_eq!(found.len(), 602);
    assert_eq!(found[600], "big.kez599: nothing reads this key");
    assert_eq!(found[601], "small.color: nothing reads this key; did you mean `small.colour`?");
}

#[test]
fn a_space_in_the_key_of_a_setting_is_named() {
    let case = Case::new("-- templates/a.yaml --\nall: {{ .Values.a }}{{ .Values.b }}\n-- set --\na=1, b=2");
    let message = case.finding(chartroom_model::FindingKind::UnusedValue).message;
    assert!(message.starts_with("` b` has no effect: the key starts with a space"), "{message}");
}
