//! helmfiles.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Project, STORE, WEB, actions, documents, items, object, place, release, text};

const LAYOUT: &str = r#"-- repo/helmfile.yaml.gotmpl --
bases: [environments.yaml]
values: [{region: north, sizes: {small: 1, large: 1000000}, extra: false}]
---
helmfiles:
  - path: teams/*.yaml.gotmpl
    values: [{region: {{ .Values.region }}}]
  - teams/alone.yaml
commonLabels: {tier: back}
templates:
  usual: &usual
    chart: ./web
    namespace: {{ .Environment.Name }}
    missingFileHandler: Warn
    values: [common.yaml, "{{`{{ .Release.Name }}`}}.yaml.gotmpl"]
    set: [{name: inherited, value: 1}]
releases:
  - name: first
    inherit: [{template: usual}]
    values: [{word: yes, log: {format: json}, large: {{ .Values.sizes.large }}}]
    valuesTemplate: [{log: {format: early}, own: "{{`{{ .Release.Name }}`}}"}]
    set:
      - {name: commas, value: "a,b{c}"}
      - {name: list, values: [1, b]}
      - {name: file, file: banner.txt}
    setString: [{name: text, value: 1}]
    setTemplate: [{name: commas, value: early}, {name: label, value: "{{`{{ .Release.Labels.tier }}`}}"}]
  - {name: second, inherit: [{template: usual, except: [values]}], namespace: own}
  - name: merged
    <<: *usual
    values: ["parts/a*.yaml"]
  - {name: switched, chart: ./web, condition: feature.enabled}
  - {name: optional, chart: ./web, installed: {{ .Values.extra }}}
-- repo/environments.yaml --
environments:
  staging: {values: [{feature: {enabled: true}}, staging.yaml.gotmpl]}
  production: {values: [{feature: {enabled: false}, extra: true, sizes: {small: 3}}]}
-- repo/staging.yaml.gotmpl --
region: {{ .Environment.Name }}-south
-- repo/common.yaml --
log: {level: info, format: text}
switch: yes
-- repo/_helpers.tpl --
{{- define "greeting" }}hello {{ .Release.Name }}{{ end -}}
-- repo/first.yaml.gotmpl --
small: {{ add 1 .Values.sizes.small }}
default: {{ .Values | get "sizes.huge" 7 }}
nothing: {{ .Values | getOrNil "a.b" | default "none" }}
sizes: {{ toYaml .Values.sizes | nindent 2 }}
greeting: {{ include "greeting" . }}
rendered: {{ tpl "{{ .Values.region }}" . }}
read: {{ (readFile "common.yaml" | fromYaml | setValueAtPath "log.level" "debug").log.level }}
found: {{ isFile "banner.txt" }} {{ isDir "nowhere" }} {{ readDir "parts" }}
-- repo/banner.txt --
Welcome
-- repo/parts/a.yaml --
{a: 1, b: 1}
-- repo/parts/b.yaml --
{b: 2}
-- repo/teams/shop.yaml.gotmpl --
releases:
  - {name: replaced, chart: ../web}
---
releases:
  - {name: nested, namespace: {{ .Values.region }}, chart: ../web, values: [{sees: {{ hasKey .Values "sizes" }}}]}
-- repo/teams/alone.yaml --
releases: [{name: alone, namespace: teams, chart: ../web}]
"#;

#[test]
fn releases_and_values_are_those_that_helmfile_renders() {
    let project = Project::new(&format!("{}{LAYOUT}", WEB.replace("-- web", "-- repo/web")), &[]);
    let answer = project.review("", 0);
    let facts = |object: &Value| format!("{} {}", object["metadata"]["name"], object["data"]);
    for environment in ["staging", "production"] {
        let theirs = documents(&project.shell(&format!("helmfile -q -e {environment} template --skip-deps")));
        let releases = items(&answer["releases"]).iter().filter(|it| text(&it["target"]).ends_with(environment));
        let ours = releases.map(|it| facts(&object(it, &format!("ConfigMap/{}", text(&it["name"])))["after"]));
        assert_eq!(ours.collect::<BTreeSet<_>>(), theirs.iter().map(facts).collect(), "{environment}");
        assert!(theirs.len() >= 5);
    }
}

fn templated() -> Project {
    let txtar = r#"-- repo/helmfile.yaml.gotmpl --
values: [{feature: {enabled: true}}]
---
repositories: [{name: example, url: https://charts.example.com}]
releases:
{{- range list "a" "b" }}
  - name: {{ . }}
    chart: example/store
    values:
      - values.yaml.gotmpl
      - inline: {{ . }}
{{- end }}
  - {name: deleted, chart: example/store}
  - {name: switched, chart: example/store, condition: feature.enabled}
  - {name: uninstalled, chart: example/store, installed: true}
-- repo/values.yaml.gotmpl --
{{- if false }}
skipped: 1
{{- end }}
size: 2Gi
rendered: {{ .Release.Name }}
"#;
    Project::new(&format!("{STORE}{txtar}"), &["store 1.0.0"])
}

#[test]
fn findings_point_at_the_lines_of_templates() {
    let project = templated();
    let answer = project.review("", 0);
    assert_eq!(place(release(&answer, "b"), "inline"), project.line_of("helmfile.yaml.gotmpl", "inline"));
    assert_eq!(place(release(&answer, "b"), "rendered"), "values.yaml.gotmpl:5");
    project.replace("values.yaml.gotmpl", ".Release.Name", ".Values.missing");
    let answer = project.review("--base HEAD", 1);
    assert!(text(&release(&answer, "a")["error"]).contains("missing"));
    assert_eq!(release(&answer, "a")["findings"][0]["at"][0]["line"], 5);
}

#[test]
fn only_installed_false_uninstalls() {
    let project = templated();
    project.replace("helmfile.yaml.gotmpl", "enabled: true", "enabled: false");
    project.replace("helmfile.yaml.gotmpl", "installed: true", "installed: false");
    project.replace("helmfile.yaml.gotmpl", "  - {name: deleted, chart: example/store}\n", "");
    let expected = ["orphan default/deleted", "orphan default/switched", "uninstall default/uninstalled"];
    assert_eq!(actions(&project.review("--base HEAD", 0))[2..], expected);
}

#[test]
fn templates_run_nothing_and_see_nothing_outside_the_repository() {
    let project = templated();
    project.replace("values.yaml.gotmpl", ".Release.Name", r#"print (exec "touch" (list "ran")) (env "HOME") | quote"#);
    let answer = project.review("--base HEAD", 0);
    assert_eq!(release(&answer, "a")["review"]["userValues"]["rendered"], "");
    let assumptions = release(&answer, "a")["review"]["assumptions"].to_string();
    assert!(assumptions.contains("`exec`") && assumptions.contains("`HOME`"), "{assumptions}");
    assert!(!release(&answer, "deleted")["review"]["assumptions"].to_string().contains("exec"));
    project.shell("test ! -e ran && echo '{{ readFile \"../store/values.yaml\" }}' > values.yaml.gotmpl");
    assert!(text(&release(&project.review("--base HEAD", 1), "a")["error"]).contains("outside the repository"));
}
