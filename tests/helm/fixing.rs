//! The fixes that findings carry, and `--fix`. Real Helm renders the result.

use std::fs;

use serde_json::Value;

use crate::tools::{Folder, Tool};

const CHART: &str = r#"-- chart/values.yaml --
zone: south
tag: "1"
debug: true
mode: 420
level: info
password: ""
image: app
metrics: {enabled: false, monitor: {enabled: false, interval: 30s}}
-- chart/templates/all.yaml --
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  containers:
    - name: app
      image: {{ .Values.image }}:{{ .Values.tag }}
      args: [--zone={{ .Values.zone }}{{ if .Values.debug }}, --debug{{ end }}]
      env:
        - {name: LEVEL, value: {{ toJson .Values.level }}}
        {{- if .Values.metrics.enabled }}{{ if .Values.metrics.monitor.enabled }}
        - {name: INTERVAL, value: {{ .Values.metrics.monitor.interval }}}
        {{- end }}{{ end }}
  volumes:
    - name: keys
      secret: {secretName: keys, defaultMode: {{ toYaml .Values.mode }}}
---
apiVersion: v1
kind: Secret
metadata: {name: app}
stringData: {password: {{ quote .Values.password }}}
"#;

fn with_values(values: &str) -> Folder {
    let folder = Folder::of(CHART);
    folder.write("mine.yaml", values.as_bytes());
    folder
}

fn mine(folder: &Folder) -> String {
    fs::read_to_string(folder.path().join("mine.yaml")).unwrap()
}

fn findings(folder: &Folder, line: &str) -> Vec<Value> {
    let outcome = Tool::chartroom(4).run(folder, &format!("{line} -f mine.yaml -o json"));
    let json: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr));
    json.get("findings").unwrap_or(&json).as_array().unwrap().clone()
}

/// Makes the edits of a finding's fix, as another program would.
fn make(folder: &Folder, finding: &Value) {
    let mut text = mine(folder);
    for edit in finding["fix"]["edits"].as_array().unwrap().iter().rev() {
        let offset = |name: &str| edit[name].as_u64().unwrap() as usize;
        text.replace_range(offset("start")..offset("end"), edit["text"].as_str().unwrap());
    }
    folder.write("mine.yaml", text.as_bytes());
}

fn rendered(folder: &Folder, chart: &str) -> String {
    Tool::helm(4).run(folder, &format!("template app {chart} -f mine.yaml")).stdout
}

#[test]
fn fix_mends_keys_and_types_and_leaves_switches_alone() {
    let rest = "mode: 0440\nmetrics:\n  monitor: {interval: 5s}\n";
    let folder = with_values(&format!("# Ours.\nzonne: north\ntag: 1.10\ndebug: no\nlevel: 3\n{rest}"));
    let outcome = Tool::chartroom(4).run(&folder, "check chart -f mine.yaml --fix");
    assert_eq!(outcome.status, Some(0), "{}", outcome.stdout);
    assert_eq!(mine(&folder), format!("# Ours.\nzone: north\ntag: \"1.10\"\ndebug: false\nlevel: \"3\"\n{rest}"));
    assert!(
        outcome.stdout.contains("switched off by `metrics.enabled`") && !outcome.stdout.contains("zonne"),
        "{}",
        outcome.stdout
    );
    let manifest = rendered(&folder, "chart");
    assert!(["app:1.10", "[--zone=north]", "value: \"3\"", "defaultMode: 288"].iter().all(|it| manifest.contains(it)));
}

#[test]
fn the_fix_of_a_switch_opens_all_that_are_in_the_way() {
    let folder = with_values("metrics:\n  enabled: false # For now.\n  monitor:\n    interval: 5s\n");
    let found = findings(&folder, "check chart");
    assert_eq!(found[0]["fix"]["switchesOn"], true);
    make(&folder, &found[0]);
    assert_eq!(
        mine(&folder),
        "metrics:\n  enabled: true # For now.\n  monitor:\n    interval: 5s\n    enabled: true\n"
    );
    assert!(rendered(&folder, "chart").contains("value: 5s"));
}

#[test]
fn a_key_that_would_not_work_either_is_no_fix() {
    let found = findings(&with_values("images: {name: next}\nzone: north\nzonne: east\n"), "check chart");
    assert_eq!(found.len(), 2);
    assert!(found.iter().all(|finding| finding.get("fix").is_none()), "{found:?}");
}

#[test]
fn a_fix_shows_no_secret_and_is_made_all_the_same() {
    let folder = with_values("pasword: Tr0ub4dor-3\n");
    assert!(!Value::from(findings(&folder, "check chart")).to_string().contains("Tr0ub4dor"));
    let outcome = Tool::chartroom(4).run(&folder, "check chart -f mine.yaml --fix");
    assert!(!(outcome.stdout + &outcome.stderr).contains("Tr0ub4dor"));
    assert_eq!(mine(&folder), "password: Tr0ub4dor-3\n");
}

#[test]
fn a_dropped_value_carries_its_move() {
    let folder = with_values("zone: north\ntag: '7'\n");
    for name in ["Chart.yaml", "values.yaml", "templates/all.yaml"] {
        let text = fs::read_to_string(folder.path().join("chart").join(name)).unwrap();
        let renamed = text.replace("zone: south", "site: {area: south}").replace(".Values.zone", ".Values.site.area");
        folder.write(&format!("new/{name}"), renamed.replace("tag", "version").as_bytes());
    }
    let before = rendered(&folder, "chart");
    let found = findings(&folder, "diff chart new");
    let dropped = found.iter().find(|finding| finding["path"] == "zone").unwrap();
    assert_eq!(dropped["fix"]["title"], "Move it to `site.area`");
    make(&folder, dropped);
    assert_eq!(mine(&folder), "site:\n  area: north\ntag: '7'\n");

    folder.write("mine.yaml", b"zone: north\ntag: '7'\n");
    let left = findings(&folder, "diff chart new --fix");
    assert!(left.iter().all(|finding| finding["kind"] != "dropped-value"), "{left:?}");
    assert_eq!(rendered(&folder, "new"), before);
}
