//! `review --fix`

use super::{Project, actions, findings, helm_release, items, object, release};

/// Version 2 reads the port from another key.
pub const CHARTS: &str = "
-- one/Chart.yaml --
{apiVersion: v2, name: api, version: 1.0.0}
-- one/values.yaml --
port: 80
-- one/templates/service.yaml --
{apiVersion: v1, kind: Service, metadata: {name: {{ .Release.Name }}}, spec: {ports: [{port: {{ .Values.port }}}]}}
-- two/Chart.yaml --
{apiVersion: v2, name: api, version: 2.0.0}
-- two/values.yaml --
service:
  port: 80
-- two/templates/service.yaml --
{apiVersion: v1, kind: Service, metadata: {name: {{ .Release.Name }}}, spec: {ports: [{port: {{ .Values.service.port }}}]}}
";

fn project(txtar: &str) -> Project {
    Project::new(&format!("{CHARTS}{txtar}"), &["one 1.0.0", "two 2.0.0"])
}

#[test]
fn values_move_where_they_were_typed() {
    let txtar = format!(
        "-- repo/all.yaml --
{}---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: text}}
spec:
  source:
    repoURL: https://charts.example.com
    chart: api
    targetRevision: 1.0.0
    helm:
      values: |
        port: 8082
-- repo/helmfile.yaml --
releases:
  - name: listed
    chart: oci://registry.example.com/api
    version: 1.0.0
    values:
      - port: 8083
  - {{name: file, chart: oci://registry.example.com/api, version: 1.0.0, values: [values.yaml]}}
-- repo/values.yaml --
port: 8084
",
        helm_release("block", "api 1.0.0", "values:\n  port: 8081 # The proxy knows this one.\ninterval: 1h")
    );
    let project = project(&txtar);
    project.shell("sed -i.old 's/1.0.0/2.0.0/' all.yaml helmfile.yaml && rm *.old");
    assert_eq!(project.run("--base HEAD --fail-on dropped-value").status, Some(1));
    let answer = project.review("--base HEAD --fix --fail-on warning", 0);
    for (name, port) in [("block", 8081), ("text", 8082), ("listed", 8083), ("file", 8084)] {
        assert_eq!(
            object(release(&answer, name), &format!("Service/{name}"))["after"]["spec"]["ports"][0]["port"],
            port
        );
    }
    assert_eq!(items(&answer["releases"]).len(), 4);
    let typed = "  values:\n    service:\n      port: 8081 # The proxy knows this one.\n  interval: 1h\n";
    assert!(project.read("all.yaml").contains(typed), "{}", project.read("all.yaml"));
    let fixed = project.shell("git diff");
    project.review("--base HEAD --fix", 0);
    assert_eq!(project.shell("git diff"), fixed);
}

#[test]
fn shared_values_move_only_once_every_release_needs_it() {
    let entry = |name| {
        format!("  - {{name: {name}, chart: oci://registry.example.com/api, version: 1.0.0, values: [values.yaml]}}\n")
    };
    let project = project(&format!(
        "-- repo/helmfile.yaml --\nreleases:\n{}{}-- repo/values.yaml --\nport: 8080\n",
        entry("a"),
        entry("b")
    ));
    project.replace("helmfile.yaml", "1.0.0", "2.0.0");
    let outcome = project.run("--base HEAD --fix");
    assert!(outcome.stderr.contains("default/b in helmfile.yaml shares them"), "{}", outcome.stderr);
    assert_eq!(project.read("values.yaml"), "port: 8080\n");
    project.replace("helmfile.yaml", "1.0.0", "2.0.0");
    let answer = project.review("--base HEAD --fix", 0);
    assert_eq!(actions(&answer), ["upgrade default/a", "upgrade default/b"]);
    assert!(findings(release(&answer, "b"), "dropped-value").is_empty());
    assert_eq!(project.read("values.yaml"), "service:\n  port: 8080\n");
}
