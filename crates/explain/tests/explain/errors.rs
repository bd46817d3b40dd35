use chartroom_model::FindingKind::{InvalidManifest, RenderError, Schema};

use crate::support::{Case, places};

#[test]
fn invalid_yaml_is_blamed_on_the_line_that_wrote_it_and_on_the_users_line() {
    let finding = Case::new(
        r#"
-- templates/_helpers.tpl --
{{ define "render" }}{{ tpl .value .context }}{{ end }}
-- templates/a.yaml --
a: 1
---
{{- /* Lines that write nothing put the output's numbers off.

*/}}
env:
  {{- include "render" (dict "value" .Values.env "context" $) | nindent 2 }}
-- user/mine.yaml --
env: |
  - name: A
    value: one
   - name: B
"#,
    )
    .finding(InvalidManifest);
    assert_eq!(places(&finding)[..3], ["templates/a.yaml:7", "mine.yaml:4", "mine.yaml:1"]);
    assert_eq!(finding.path.as_deref(), Some("env"));
    let output = &finding.excerpts[0];
    assert_eq!(output.lines[(output.line - output.first_line) as usize], "   - name: B");
}

#[test]
fn an_invalid_secret_is_not_quoted() {
    let case = Case::new(
        "-- templates/a.yaml --\nkind: Secret\nstringData:\n  a: {{ .Values.a }}\n  b: {{ .Values.b }}\n\
         -- user/mine.yaml --\na: hunter2\nb: 'p4ss: word'",
    );
    let hidden = serde_json::to_string(&case.finding(InvalidManifest)).unwrap();
    assert!(!hidden.contains("hunter2") && !hidden.contains("p4ss"), "{hidden}");
    let shown = serde_json::to_string(&case.explainer().showing_secrets(true).errors()).unwrap();
    assert!(shown.contains("p4ss"));
}

#[test]
fn a_nil_pointer_names_the_missing_key() {
    let chart = "-- values.yaml --\nweb: {tls: {on: 1}}\n-- templates/_h.tpl --\n{{ define \"h\" }}\n{{ .tls.name }}{{ end }}\n\
                 -- templates/a.yaml --\na: {{ include \"h\" .Values.web }}\nb: {{ .Values.db.host }}\n";
    let finding = Case::new(chart).finding(RenderError);
    assert!(finding.message.starts_with("`.Values.db` is not set"), "{}", finding.message);
    assert_eq!((finding.path.as_deref(), places(&finding)), (Some("db"), vec!["templates/a.yaml:2".into()]));
    assert_eq!(finding.excerpts[0].column, Some(7));

    let finding = Case::new(&format!("{chart}-- user/mine.yaml --\nweb:\n  tls: null")).finding(RenderError);
    assert!(finding.message.starts_with("`.tls` is null"), "{}", finding.message);
    assert_eq!(finding.path.as_deref(), Some("web.tls"));
    assert_eq!(places(&finding), ["templates/_h.tpl:2", "mine.yaml:2", "templates/a.yaml:1"]);
}

#[test]
fn a_failing_call_names_the_value_behind_it() {
    let failing = |template: &str| {
        Case::new(&format!("-- templates/a.yaml --\n{template}\n-- user/mine.yaml --\nother: 1\nmode: 3"))
            .finding(RenderError)
    };
    for template in ["a: {{ upper .Values.mode }}", r#"{{ if .Values.mode }}{{ fail "no" }}{{ end }}"#] {
        assert_eq!(places(&failing(template)), ["templates/a.yaml:1", "mine.yaml:2"]);
    }
    let required = failing(r#"a: {{ required "give a host" .Values.host }}"#);
    assert_eq!((&*required.message, required.path.as_deref()), ("give a host", Some("host")));
}

#[test]
fn schema_errors_are_at_the_users_own_line() {
    let case = Case::new(
        r#"
-- values.yaml --
web: {port: 80, host: a}
-- values.schema.json --
{"properties": {"web": {"additionalProperties": false, "required": ["host"],
  "properties": {"port": {"type": "integer"}, "host": {}, "password": {"pattern": "^.{12}"}}}}}
-- user/mine.yaml --
web:
  port: http
  prot: 1
  host: null
  password: hunter2
"#,
    );
    let findings = case.findings(Schema);
    let mut lines: Vec<_> = findings.iter().map(|finding| finding.at[0].to_string()).collect();
    lines.sort();
    assert_eq!(lines, ["mine.yaml:2", "mine.yaml:3", "mine.yaml:4", "mine.yaml:5"]);
    assert!(!serde_json::to_string(&findings).unwrap().contains("hunter2"));
}

#[test]
fn a_number_where_the_schema_wants_text_is_to_be_quoted() {
    let schema = r#"-- values.schema.json --
{"properties": {"tag": {"type": "string"}}}
"#;
    let message = |given: &str| Case::new(&format!("{schema}{given}")).finding(Schema).message;
    assert!(message("-- user/mine.yaml --\ntag: 2.10").ends_with("want string; put it in quotes to keep it as text"));
    assert!(message("-- set --\ntag=2").ends_with("want string; use `--set-string` to keep it as text"));
    assert!(message("-- user/mine.yaml --\ntag: [2]").ends_with("want string"));
}
