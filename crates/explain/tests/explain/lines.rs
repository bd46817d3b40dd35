use chartroom_chart::ValuePath;
use chartroom_model::{Effect, LineExplanation};

use crate::support::Case;

const CHART: &str = r#"
-- values.yaml --
app: shop
team: blue
debug: true
note: "for {{ .Values.team }}"
resources:
  limits: {cpu: 1, memory: 2Gi}
auth: {password: hunter2, user: ann, length: 8}
-- templates/_helpers.tpl --
{{- define "name" }}app: {{ .Values.app }}{{ end }}
{{- define "labels" -}}
{{ include "name" . }}
team: {{ .Values.team }}
{{- end }}
-- templates/a.yaml --
kind: ConfigMap
metadata:
  labels:
    {{- include "labels" . | nindent 4 }}
data:
  gap: "{{ .Values.none }}"
  {{- if .Values.debug }}
  level: debug
  {{- end }}
  note: {{ tpl .Values.note . }}
  {{- toYaml .Values.resources | nindent 2 }}
---
kind: Secret
metadata: {name: {{ .Values.app }}}
data:
  {{- if .Values.auth.user }}
  given: {{ printf "%s:%s" "x" .Values.auth.password | b64enc }}
  {{- end }}
  drawn: {{ randAlpha 8 | b64enc }}
"#;

fn explain(case: &Case, start: &str) -> LineExplanation {
    let documents = &case.render.manifest.as_ref().unwrap().resources;
    let find = |document: &_| {
        let text = String::from_utf8_lossy(chartroom_chart::Document::text(document)).into_owned();
        case.explainer().line(document, text.lines().position(|line| line.trim().starts_with(start))?)
    };
    documents.iter().find_map(find).unwrap()
}

fn summary(case: &Case, start: &str) -> (Vec<String>, Vec<String>) {
    let line = explain(case, start);
    (line.chain.iter().map(ToString::to_string).collect(), line.values.into_iter().map(|value| value.path).collect())
}

fn affected(case: &Case, path: &str) -> Vec<(String, Effect)> {
    let documents = case.explainer().affected(&ValuePath::default().join(path.split('.')));
    let lines = documents.iter().flat_map(|affected| {
        let text = String::from_utf8_lossy(affected.document.text()).into_owned();
        affected.lines.iter().map(move |&(index, effect)| (text.lines().nth(index).unwrap().trim().to_owned(), effect))
    });
    lines.collect()
}

#[test]
fn a_line_is_followed_through_includes_and_nindent() {
    let case = Case::new(CHART);
    let (chain, values) = summary(&case, "app:");
    assert_eq!(chain, ["templates/_helpers.tpl:1", "templates/_helpers.tpl:3", "templates/a.yaml:4"]);
    assert_eq!(values, ["app"]);
    let (chain, values) = summary(&case, "team:");
    assert_eq!(chain, ["templates/_helpers.tpl:4", "templates/a.yaml:4"]);
    assert_eq!(values, ["team"]);
    assert_eq!(summary(&case, "kind: Secret"), (vec!["templates/a.yaml:13".into()], vec![]));
}

#[test]
fn each_line_of_to_yaml_has_its_own_value() {
    let case = Case::new(CHART);
    assert_eq!(summary(&case, "memory:"), (vec!["templates/a.yaml:11".into()], vec!["resources.limits.memory".into()]));
    assert_eq!(affected(&case, "resources.limits.cpu"), [("cpu: 1".into(), Effect::Text)]);
}

#[test]
fn a_line_names_missing_values_conditions_and_randomness() {
    let case = Case::new(CHART);
    let gap = explain(&case, "gap:");
    assert_eq!((&*gap.values[0].path, &gap.values[0].at), ("none", &None));
    let [condition] = &explain(&case, "level:").conditions[..] else { panic!("expected one condition") };
    assert_eq!((condition.at.line, &*condition.values[0].path), (7, "debug"));
    assert_eq!(explain(&case, "note:").conditions, []);
    assert_eq!(summary(&case, "note:").1, ["note", "team"]);
    assert_eq!(explain(&case, "drawn:").unstable, ["randAlpha"]);
}

#[test]
fn a_value_lists_the_lines_that_it_affects() {
    let case = Case::new(CHART);
    assert_eq!(affected(&case, "team"), [("team: blue".into(), Effect::Text), ("note: for blue".into(), Effect::Text)]);
    assert_eq!(affected(&case, "debug"), [("level: debug".into(), Effect::Condition)]);
    assert_eq!(affected(&case, "auth.length"), []);
}

#[test]
fn a_global_affects_the_lines_of_subcharts() {
    let case = Case::new(
        "-- values.yaml --\nglobal: {region: eu}\n-- charts/db/values.yaml --\n{}\n\
         -- charts/db/templates/a.yaml --\nregion: {{ .Values.global.region }}",
    );
    assert_eq!(affected(&case, "global.region"), [("region: eu".into(), Effect::Text)]);
}

#[test]
fn only_what_flows_into_secret_data_is_secret() {
    let case = Case::new(CHART);
    assert_eq!(case.explainer().secrets().traced(), [["auth", "password"]]);
}

#[test]
fn an_include_after_a_key_is_in_the_chain() {
    let case = Case::new(&CHART.replace("  level: debug", r#"  level: "{{ include "name" . }}""#));
    assert_eq!(summary(&case, "level:").0, ["templates/_helpers.tpl:1", "templates/a.yaml:8"]);
}

const ROUND_TRIPS: &str = r#"
-- values.yaml --
image: {name: web, tag: v1}
port: 80
level: info
debug: true
team: blue
own: {tier: front, owner: "{{ .Values.team }}"}
common: {tier: back, zone: south}
password: hunter2
-- templates/_pod.tpl --
{{- define "pod" }}
containers:
  - image: "{{ .Values.image.name }}:{{ .Values.image.tag }}"
    args:
      - "--port={{ .Values.port }}"
      {{- if .Values.debug }}
      - "--level={{ .Values.level }}"
      {{- end }}
{{- end }}
{{- define "render" }}{{ tpl (toYaml .value) .root }}{{ end }}
{{- define "json" }}{{ toJson (dict "doc" .) }}{{ end }}
-- templates/a.yaml --
kind: Pod
metadata:
  {{- $own := include "render" (dict "value" .Values.own "root" $) | fromYaml }}
  labels: {{- include "render" (dict "value" .Values.common "root" $) | fromYaml | merge $own | toYaml | nindent 4 }}
spec: {{- include "pod" . | fromYaml | toYaml | nindent 2 }}
first: {{ (first (include "pod" . | fromYaml).containers).image }}
{{- $copy := (include "json" .Values | fromJson).doc }}
{{- if $copy.debug }}
copied: {{ $copy.image.tag }}
{{- end }}
"#;

#[test]
fn a_line_is_followed_through_from_yaml_and_back() {
    let case = Case::new(ROUND_TRIPS);
    let (chain, values) = summary(&case, "image:");
    assert_eq!(chain, ["templates/_pod.tpl:3", "templates/a.yaml:5"]);
    assert_eq!(values, ["image.name", "image.tag"]);
    assert_eq!(summary(&case, "- --port").1, ["port"]);
    assert_eq!(summary(&case, "containers:").1, [""; 0]);
    assert_eq!(summary(&case, "first:").1, ["image.name", "image.tag"]);
    let in_text = affected(&case, "level").into_iter().filter(|(_, effect)| *effect == Effect::Text);
    assert_eq!(in_text.map(|(line, _)| line).collect::<Vec<_>>(), ["- --level=info"]);
    assert_eq!(explain(&case, "- --level").conditions[0].values[0].path, "debug");
}

#[test]
fn a_line_is_followed_through_tpl_and_merge() {
    let case = Case::new(ROUND_TRIPS);
    assert_eq!(summary(&case, "tier:").1, ["own.tier"]);
    assert_eq!(summary(&case, "zone:").1, ["common.zone"]);
    assert_eq!(summary(&case, "owner:").1, ["own.owner", "team"]);
}

#[test]
fn a_value_is_followed_through_json_and_back() {
    let copied = explain(&Case::new(ROUND_TRIPS), "copied:");
    assert_eq!(copied.values.iter().map(|value| &value.path).collect::<Vec<_>>(), ["image.tag"]);
    assert_eq!(copied.conditions[0].values.iter().map(|value| &value.path).collect::<Vec<_>>(), ["debug"]);
}

#[test]
fn a_value_stays_secret_on_every_way_through_a_parse() {
    let ways = [
        r#"{{ (include "pair" . | fromYaml).b }}"#,
        r#"{{ include "pair" . | fromYaml | toJson | b64enc }}"#,
        r#"{{ include "pair" . | fromYaml | values | last | b64enc }}"#,
        r#"{{ (printf "a: &x %s\nb: *x" .Values.hidden | fromYaml).b }}"#,
        r#"{{ (printf "b: x\nb: %s" .Values.hidden | fromYaml).b }}"#,
        r#"{{ (printf "b: x\n<<: {b: %s}" .Values.hidden | fromYaml).b }}"#,
        r#"{{ (printf "b: >\n  x\n\n  %s" .Values.hidden | fromYaml).b | b64enc }}"#,
        r#"{{ printf "- x\n- %s" .Values.hidden | fromYamlArray | join "," }}"#,
        r#"{{ (printf "a: [x\nb: %s" .Values.hidden | fromYaml).Error | quote }}"#,
        r#"{{ (toJson .Values | fromJson).hidden }}"#,
        r#"{{ (toJson (dict "a" (list (dict "b" .Values.hidden))) | fromJson).a | toJson | b64enc }}"#,
        r#"{{ $d := dict "b" .Values.hidden }}{{ $t := toJson $d }}{{ $_ := set $d "b" "x" }}{{ (fromJson $t).b }}"#,
        r#"{{ $d := dict "b" .Values.hidden }}{{ $t := toYaml $d }}{{ $_ := set $d "b" "x" }}{{ (fromYaml $t).b }}"#,
        r#"{{ (tpl (toYaml (dict "a" "{{ 1 }}" "b" .Values.hidden)) . | fromYaml).b }}"#,
        r#"{{ (tpl (printf "{{ $p := %q }}\na: x\nb: {{ $p }}" .Values.hidden) . | fromYaml).b }}"#,
        r#"{{ (tpl (printf "a: x\nb: {{ print\n%q }}" .Values.hidden) . | fromYaml).b }}"#,
    ];
    for way in ways {
        let case = Case::new(&format!(
            "-- values.yaml --\nhidden: hunter2\n\
             -- templates/_pair.tpl --\n{{{{ define \"pair\" }}}}a: x\nb: {{{{ .Values.hidden }}}}{{{{ end }}}}\n\
             -- templates/a.yaml --\nkind: Secret\nstringData:\n  key: {way}"
        ));
        assert!(case.render.manifest.is_ok(), "{way}");
        assert_eq!(case.explainer().secrets().traced(), [["hidden"]], "{way}");
    }
}
