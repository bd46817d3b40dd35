//! `chartroom check --markdown`

use chartroom_model::Finding;

use crate::tools::{Folder, Outcome, Tool};

const SITE: &str = r#"
-- shop/Chart.yaml --
{apiVersion: v2, name: shop, version: 2.0.0}
-- shop/values.yaml --
replicas: 1
-- shop/templates/map.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {replicas: "{{ required "give replicas" .Values.replicas }}"}}
-- docs/charts/small.yaml --
replicas: 2
-- docs/charts/stale.yaml --
replicaCount: 2
"#;

/// Checks a site whose one page is `text`.
fn check(page: &str, text: &str, flags: &str) -> Outcome {
    let folder = Folder::of(SITE);
    for destination in ["docs/charts", "static/packed"] {
        assert_eq!(Tool::helm(4).run(&folder, &format!("package shop -d {destination}")).status, Some(0));
    }
    folder.write(&format!("docs/{page}"), text.as_bytes());
    Tool::chartroom(4).run(&folder, &format!("check --markdown docs {flags}"))
}

/// Each finding's kind and first place.
fn found(page: &str, text: &str) -> Vec<String> {
    let outcome = check(page, text, "-o json");
    let findings: Vec<Finding> = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    assert_eq!(outcome.status, Some(i32::from(!findings.is_empty())));
    findings.iter().map(|finding| format!("{} {}", finding.kind.name(), finding.at[0])).collect()
}

#[test]
fn sound_examples_pass_under_every_form_of_address() {
    let page = r#"# Scaling
<chartroom-preview chart="charts/shop-2.0.0.tgz" values="charts/small.yaml" view="changes"></chartroom-preview>
<div><chartroom-preview chart='../charts/shop-2.0.0.tgz?v=2' set="replicas=3" templates="templates/*"/></div>

!!! note
    <chartroom-preview chart=/base/packed/shop-2.0.0.tgz view="upgrade" old-set="replicas=4"></chartroom-preview>

<iframe src="/chartroom/embed.html?chart=../charts/shop-2.0.0.tgz&amp;values-text=replicas%3A+3"></iframe>
<iframe src="https://video.example/embed.html?id=1"></iframe>
"#;
    let outcome = check("scaling.md", page, "");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), "No findings in 4 examples\n"), "{}", outcome.stderr);
}

#[test]
fn a_stale_value_is_found_at_its_line_whatever_the_line_ends() {
    let page = r#"Größe
<chartroom-preview chart="/charts/shop-2.0.0.tgz" values="/charts/stale.yaml">
  <pre data-values>

    replicas: 3
    size: "&lt;big&gt;"
  </pre>
  <script type="text/plain" data-file="templates/own.yaml">
    {{ if false }}<b>{{ `x` }}</b>{{ end }}
  </script>
</chartroom-preview>
<chartroom-preview chart="/charts/shop-2.0.0.tgz" set="replicas=null"></chartroom-preview>
"#;
    let expected = ["unused-value docs/a.md:2", "unused-value docs/a.md:6", "render-error docs/a.md:12"];
    assert_eq!(found("a.md", page), expected);
    assert_eq!(found("a.md", &format!("\u{feff}{}", page.replace('\n', "\r\n"))), expected);
    assert!(check("a.md", page, "").stdout.contains("at docs/charts/stale.yaml:1"));
    assert!(check("a.md", page, "-o github").stdout.contains("::warning file=docs/a.md,line=6,"));
}

#[test]
fn mdx_strings_are_read_and_other_expressions_are_named() {
    let page = "<chartroom-preview chart={\"/packed/shop-2.0.0.tgz\"} style={{height: 300}}\n  \
        values-text={`replicas: 3\nnote: \"a > b\"`} />\n";
    assert_eq!(found("a.mdx", page), ["unused-value docs/a.mdx:3"]);
    let computed = check("a.mdx", "<chartroom-preview chart={address} />", "");
    assert!(computed.status == Some(0) && computed.stdout.contains("is not checked"), "{}", computed.stdout);
}

#[test]
fn what_a_reader_would_see_fail_is_an_error() {
    let with = |attributes: &str| format!("\n<chartroom-preview {attributes}></chartroom-preview>");
    let chart = r#"chart="charts/shop-2.0.0.tgz""#;
    let faults = [
        (r#"chart="charts/shop-1.0.0.tgz""#.into(), "has the address charts/shop-1.0.0.tgz"),
        (r#"chart="charts/small.yaml""#.into(), "file 'docs/charts/small.yaml'"),
        (String::new(), "there is no chart"),
        (format!(r#"{chart} view="diff""#), "is not one of manifests"),
        (format!(r#"{chart} templates="templates/gone.yaml""#), "which the chart lacks"),
        (format!(r#"{chart} view="changes" set="replicas=1""#), "change nothing"),
        (format!(r#"{chart} old-set="replicas=null""#), "on the installed side"),
        (format!(r#"{chart} data-expect="unused-value""#), "there is no such finding"),
    ];
    for (attributes, words) in faults {
        let Outcome { status, stdout, .. } = check("a.md", &with(&attributes), "");
        assert!(status == Some(1) && stdout.contains(words) && stdout.contains("at docs/a.md:2"), "{stdout}");
    }
    assert_eq!(found("a.md", &with(&format!(r#"{chart} set="typo=1" data-expect="unused-value""#))), [""; 0]);
}

#[test]
fn code_and_comments_are_no_examples() {
    let page = "Use `<chartroom-preview>`:\n\n  ````html\n  ```\n  <chartroom-preview chart=\"x\">\n  ````\n\
        <!-- <chartroom-preview chart=\"x\"> -->\n<chartroom-previews>\n<chartroom-preview chart=\"never closed";
    let outcome = check("a.md", page, "");
    assert!(outcome.status == Some(1) && outcome.stderr.contains("found no <chartroom-preview>"), "{}", outcome.stdout);
}

#[test]
fn an_address_does_not_lead_out_of_the_project() {
    let elsewhere = Folder::of("-- private.yaml --\nprivate: 1\n");
    let address = format!("{}{}/private.yaml", "../".repeat(20), elsewhere.path().display());
    let page = format!(r#"<chartroom-preview chart="charts/shop-2.0.0.tgz" values="{address}"/>"#);
    assert!(check("a.md", &page, "").stdout.contains("no file under"));
}
