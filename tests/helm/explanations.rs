//! `check`, `values --explain`, and the causes under errors.

use serde_json::{Value, json};

use crate::tools::{Folder, Outcome, Tool};

const SHOP: &str = "\
-- chart/values.yaml --
# How many pods.
replicas: 1
image: {tag: latest}
-- chart/templates/pod.yaml --
data: {replicas: '{{ .Values.replicas }}',
  tag: {{ .Values.image.tag }} }
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
-- mine.yaml --
replicas: 2
replicaz: 3
";

fn run(line: &str) -> Outcome {
    Tool::chartroom(4).run(&Folder::of(SHOP), line)
}

#[test]
fn check_prints_findings_as_json() {
    let outcome = run("check chart -f mine.yaml -o json");
    let findings: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(outcome.status, Some(0));
    let finding = &findings[0];
    assert_eq!([&finding["kind"], &finding["severity"], &finding["path"]], ["unused-value", "warning", "replicaz"]);
    let range = json!({"start": 12, "end": 20});
    assert_eq!(
        finding["at"],
        json!([{"file": "mine.yaml", "line": 2, "column": 1, "source": "values", "range": range}])
    );
    assert_eq!(run("check rel chart -o json").stdout, "[]\n");
}

#[test]
fn check_fails_on_an_error_and_when_strict_on_a_warning() {
    assert_eq!(run("check chart --strict").status, Some(0));
    assert_eq!(run("check chart --strict -f mine.yaml").status, Some(1));
    let broken = run("check chart --set image=null");
    assert_eq!(broken.status, Some(1));
    assert!(broken.stdout.starts_with("error[render-error]: `.Values.image` is null"), "{}", broken.stdout);
}

#[test]
fn input_that_does_not_load_is_a_finding_too() {
    let folder = Folder::of(&format!("{SHOP}-- bad.yaml --\na: 1\n\tb: 2\n"));
    let outcome = Tool::chartroom(4).run(&folder, "check chart -f bad.yaml -o json");
    let findings: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(outcome.status, Some(1));
    assert_eq!((&findings[0]["at"][0]["file"], &findings[0]["at"][0]["line"]), (&json!("bad.yaml"), &json!(2)));
}

#[test]
fn findings_with_one_cause_are_told_once_and_cannot_drive_the_terminal() {
    let text = run("check chart --set w=1,x=1,y=1,z\u{1b}=1").stdout;
    assert!(text.starts_with("warning[unused-value]: 4 values: nothing reads this key\n  w  (--set)\n"), "{text}");
    assert!(text.ends_with("4 warnings\n") && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn explain_names_each_layer_wherever_the_flag_stands() {
    let story = "replicas: 2\n  from mine.yaml:1 (values file)\n  over 1 from values.yaml:2 (chart default)\n";
    assert_eq!(run("values chart -f mine.yaml --explain replicas").stdout, format!("# How many pods.\n{story}"));
    for line in ["values --explain chart", "values rel --explain chart", "values chart --explain"] {
        assert!(run(&format!("{line} -f mine.yaml")).stdout.contains(story), "{line}");
    }
    let rows: Value = serde_json::from_str(&run("values chart --explain image.tag -o json").stdout).unwrap();
    assert_eq!((&rows[0]["computed"], &rows[0]["origin"]["kind"]), (&json!("latest"), &json!("default")));
    assert_eq!(run("values chart --explain nothing").status, Some(1));
}

#[test]
fn a_template_error_has_an_excerpt() {
    let stderr = run("template chart --set image=null").stderr;
    assert!(stderr.contains("  > 2 |   tag: {{ .Values.image.tag }} }\n      |           ^\n"), "{stderr}");
}
