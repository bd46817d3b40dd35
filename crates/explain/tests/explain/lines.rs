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
