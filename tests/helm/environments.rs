//! `chartroom compare`. Real Helm renders each environment.

use serde_json::{Value, json};

use crate::tools::{Folder, Outcome, Tool};

const FILES: &str = r#"-- chart/Chart.yaml --
apiVersion: v2
name: web
version: 1.0.0
dependencies: [{name: cache, version: 1.0.0, condition: cache.enabled}]
-- chart/values.yaml --
name: web
replicas: 1
image: {repository: web, tag: "1"}
env: []
cache: {enabled: false}
-- chart/charts/cache/Chart.yaml --
{apiVersion: v2, name: cache, version: 1.0.0}
-- chart/charts/cache/templates/service.yaml --
{apiVersion: v1, kind: Service, metadata: {name: cache}}
-- chart/templates/all.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Values.name }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if .Values.paused }}
  paused: true
  {{- end }}
  template:
    spec:
      containers:
        - name: web
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          env: {{- toYaml .Values.env | nindent 12 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: web
stringData:
  {{- if .Values.paused }}{{ $_ := randAlphaNum 3 }}{{ end }}
  drawn: p{{ randAlphaNum 12 }}
  login: {{ .Values.login }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  conf: |
    listen 80
    workers {{ .Values.replicas }}
-- common.yaml --
login: made-up-one
image:
  repository: ours
env: [{name: A, value: a}, {name: B, value: b}]
-- staging.yaml --
paused: true
name: web-staging
-- prod.yaml --
replicas: 3
image:
  tag: "2"
login: made-up-two
cache: {enabled: true}
env:
  - {name: B, value: b}
  - name: A
    value: other
"#;

const ALL: &str = "-f common.yaml --env dev= --env staging=staging.yaml --env prod=prod.yaml";

fn compare(folder: &Folder, flags: &str) -> Outcome {
    Tool::chartroom(4).run(folder, &format!("compare web chart {flags}"))
}

/// Each row's object and path, and then each cell's text and first place.
fn rows(table: &Value) -> Vec<String> {
    let row = |row: &Value| {
        let cell = |name: &str| {
            let cell = row["in"].get(name).unwrap_or(&row["notIn"][name]);
            let at = &cell["at"][0];
            let text = cell["text"].as_str().unwrap().replace('\n', " ");
            format!("{text} @{}:{}", at["file"].as_str().unwrap_or_default().trim_end_matches(".yaml"), at["line"])
        };
        let cells = ["dev", "staging", "prod"].map(cell).join(" | ");
        format!("{} {} | {cells}", row["object"].as_str().unwrap(), row["path"].as_str().unwrap_or("-"))
    };
    table["rows"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn each_field_that_differs_has_a_row_whose_cells_lead_to_the_deciding_lines() {
    let folder = Folder::of(FILES);
    let json = compare(&folder, &format!("{ALL} -o json")).stdout;
    let table: Value = serde_json::from_str(&json).unwrap();
    let container = "Deployment/web spec.template.spec.containers[name=web]";
    assert_eq!(
        rows(&table),
        [
            "Secret/web stringData.login | (hidden) @common:1 | as in dev @common:1 | (hidden) @prod:4",
            "ConfigMap/web data.conf | workers 1 @values:2 | workers 1 @values:2 | workers 3 @prod:1",
            "Deployment/web metadata.name | web @values:1 | web-staging @staging:2 | web @values:1",
            "Deployment/web spec.paused | not set @templates/all:7 | true @staging:1 | not set @templates/all:7",
            "Deployment/web spec.replicas | 1 @values:2 | 1 @values:2 | 3 @prod:1",
            &format!("{container}.env[name=A].value | a @common:4 | a @common:4 | other @prod:9"),
            &format!("{container}.env | - A - B @common:4 | - A - B @common:4 | - B - A @prod:7"),
            &format!("{container}.image | ours:1 @values:3 | ours:1 @values:3 | ours:2 @prod:3"),
            "Service/cache - | not deployed @values:5 | not deployed @values:5 | deployed @prod:5",
        ]
    );
    assert!(!json.contains("made-up"));
    for (name, files) in [("dev", ""), ("staging", ",staging.yaml"), ("prod", ",prod.yaml")] {
        let manifest = Tool::helm(4).run(&folder, &format!("template web chart -f common.yaml{files}")).stdout;
        let value = |row: usize| &table["rows"][row]["in"][name]["value"];
        assert!(manifest.contains(&format!("replicas: {}\n", value(4))));
        assert!(manifest.contains(&format!("image: {}\n", value(7).as_str().unwrap())));
        assert_eq!(manifest.contains("paused: true"), *value(3) == json!(true));
        assert_eq!(manifest.contains("kind: Service"), table["rows"][8]["in"].get(name).is_some());
    }
}

#[test]
fn the_terminal_has_a_column_for_each_environment() {
    let folder = Folder::of(FILES);
    let text = compare(&folder, &format!("{ALL} --show-secrets")).stdout;
    let lines: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let start = ["Secret/web", "dev staging prod", "stringData.login", "made-up-one made-up-one made-up-two"];
    assert_eq!(lines[..4], start);
    assert_eq!(lines[4], "(common.yaml:1) (common.yaml:1) (prod.yaml:4)");
    assert!(text.ends_with("\n9 differences in 4 objects\n"), "{text}");
    assert_eq!(compare(&folder, "--env a=prod.yaml --env b=prod.yaml").stdout, "The environments deploy the same\n");
}

#[test]
fn an_error_names_its_environment() {
    let folder = Folder::of(FILES);
    folder.write("bad.yaml", b"image: null\n");
    for (flags, words) in [
        ("--env a=", "twice or more"),
        ("--env a= --env a=prod.yaml", "two --env are called a"),
        ("--env a= --env prod.yaml", "a name and its files"),
        ("--env a= --env b=missing.yaml", "in b: "),
        ("--env a= --env b=bad.yaml", "in b: "),
    ] {
        let outcome = compare(&folder, flags);
        assert!(outcome.status != Some(0) && outcome.stderr.contains(words), "{flags}: {}", outcome.stderr);
    }
}
