//! `review --fix`

use super::{Project, actions, findings, flux_object, helm_release, items, object, release};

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

#[test]
fn a_slip_is_fixed_with_no_new_version_but_only_in_a_release_that_changes() {
    let txtar = format!(
        "-- repo/all.yaml --\n{}{}",
        helm_release("edited", "api 2.0.0", "values:\n  service:\n    port: 8081 # Mine."),
        helm_release("untouched", "api 2.0.0", "values:\n  sevrice:\n    port: 8082")
    );
    let project = project(&txtar);
    project.replace("all.yaml", "port: 8081", "prot: 9090");
    let outcome = project.run("--base HEAD --fix --fail-on warning");
    assert_eq!(outcome.status, Some(0), "{}{}", outcome.stdout, outcome.stderr);
    assert_eq!(project.read("all.yaml"), txtar.split_once('\n').unwrap().1.replace("8081", "9090"));
    project.run("--fix");
    assert!(!project.read("all.yaml").contains("sevrice"));
}

#[test]
fn values_move_in_patches_and_keep_their_variables() {
    let header = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: file, namespace: shop}";
    let spec =
        "path: apps\nsourceRef: {kind: GitRepository, name: flux-system}\npostBuild: {substitute: {PORT: '8084'}}";
    let releases = [
        ("file", "values: {}"),
        ("inline", "values: {}"),
        ("pointer", "values: {service: {}}"),
        ("variable", "values:\n  port: ${PORT} # From the cluster."),
        ("braces", "values: {port: 8085}"),
        ("unfit", "values: {}"),
    ];
    let txtar = format!(
        "-- repo/cluster/apps.yaml --
{}-- repo/apps/all.yaml --
{}-- repo/apps/kustomization.yaml --
resources: [all.yaml]
patches:
  - path: patch.yaml
  - patch: |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {{name: inline, namespace: shop}}
      spec:
        values:
          port: 8082
  - target: {{name: pointer}}
    patch: |
      - op: add
        path: /spec/values/port
        value: 8083
  - target: {{name: unfit}}
    patch: |
      - {{op: add, path: /spec/values/port, value: 8086}}
-- repo/apps/patch.yaml --
{header}
spec:
  values:
    port: 8081
",
        flux_object("Kustomization", "apps", "flux-system", spec),
        releases.map(|(name, values)| helm_release(name, "api 1.0.0", values)).concat(),
    );
    for line_end in ["", "\\r"] {
        let project = project(&txtar);
        project.shell(&format!("sed -i 's/1.0.0/2.0.0/; s/$/{line_end}/' apps/*.yaml"));
        let account = project.run("--base HEAD --fix").stderr;
        let answer = project.review("--base HEAD", 0);
        for ((name, _), port) in releases.into_iter().zip(8081..8086) {
            let service = object(release(&answer, name), &format!("Service/{name}"));
            assert_eq!(service["after"]["spec"]["ports"][0]["port"], port, "{name}: {account}");
        }
        // kustomize cannot add a key to a map that is not there.
        assert!(account.contains("shop/unfit in cluster: its values are left as they are"), "{account}");
        assert!(project.read("apps/all.yaml").contains("    port: ${PORT} # From the cluster."));
        assert!(project.read("apps/all.yaml").contains("values: {service: {port: 8085}}"));
        assert!(project.read("apps/kustomization.yaml").contains("path: /spec/values/service/port"));
    }
}
