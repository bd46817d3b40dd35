//! Applications and ApplicationSets.

use serde_json::json;

use super::{Project, STORE, actions, documents, findings, object, place, release, text};

fn application(name: &str, source: &str, more: &str) -> String {
    format!(
        "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n  \
         destination: {{name: in-cluster, namespace: shop}}\n  {more}\n  source:\n    {}\n",
        source.replace('\n', "\n    ")
    )
}

const HERE: &str = "repoURL: https://git.example.com/platform";

#[test]
fn only_pruning_deletes_and_only_a_finalizer_uninstalls() {
    let source =
        "repoURL: https://charts.example.com\nchart: store\nhelm: {valueFiles: [], valuesObject: {persistent: true}}";
    let txtar = format!(
        "{STORE}-- repo/kept.yaml --\n{}{}-- repo/gone.yaml --\n{}{}",
        application("pruned", source, "syncPolicy: {automated: {prune: true}}"),
        application("unpruned", source, ""),
        application("cascades, finalizers: [resources-finalizer.argocd.argoproj.io]", source, ""),
        application("left", source, ""),
    );
    let project = Project::new(&txtar, &["store 1.0.0"]);
    project.shell("rm gone.yaml && sed -i.old 's/persistent: true/persistent: false/' kept.yaml");
    let answer = project.review("--base HEAD", 0);
    assert_eq!(
        actions(&answer),
        ["uninstall shop/cascades", "orphan shop/left", "upgrade shop/pruned", "upgrade shop/unpruned"]
    );
    for (name, action) in [("cascades", "delete"), ("left", "none"), ("pruned", "delete"), ("unpruned", "keep")] {
        assert_eq!(object(release(&answer, name), &format!("PersistentVolumeClaim/{name}"))["action"], action);
        assert_eq!(findings(release(&answer, name), "data-loss").len(), usize::from(action == "delete"));
    }
}

#[test]
fn a_sync_is_always_an_install_with_no_cluster_and_recreates_its_hooks() {
    let txtar = format!(
        r#"-- repo/app/Chart.yaml --
{{apiVersion: v2, name: app, version: 1.0.0}}
-- repo/app/templates/all.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {{name: facts}}
data: {{seen: "{{{{ .Release.IsInstall }}}} {{{{ len (lookup "v1" "ConfigMap" "shop" "facts") }}}}"}}
---
apiVersion: batch/v1
kind: Job
metadata: {{name: seed, annotations: {{argocd.argoproj.io/hook: PreSync}}}}
spec: {{template: {{spec: {{restartPolicy: Never, containers: [{{name: seed, image: "seed:1"}}]}}}}}}
-- repo/app.yaml --
{}"#,
        application("app", &format!("{HERE}\npath: app"), "")
    );
    let project = Project::new(&txtar, &[]);
    project.replace("app/templates/all.yaml", "seed:1", "seed:2");
    let answer = project.review("--base HEAD --fail-on warning", 0);
    assert_eq!(actions(&answer), ["upgrade shop/app"]);
    assert_eq!(object(release(&answer, "app"), "ConfigMap/facts")["after"]["data"]["seen"], "true 0");
    assert_eq!(release(&answer, "app")["review"]["hooks"][0]["object"], "Job/seed");
}

#[test]
fn a_source_that_is_pinned_to_a_tag_does_not_follow_the_files() {
    let source = |revision| format!("{HERE}\npath: store\ntargetRevision: {revision}");
    let txtar = format!(
        "{}-- repo/apps.yaml --\n{}{}",
        STORE.replace("-- store", "-- repo/store"),
        application("follows", &source("main"), ""),
        application("pinned", &source("first"), "")
    );
    let project = Project::new(&txtar, &[]);
    project.shell("git tag first");
    project.replace("store/values.yaml", "1Gi", "2Gi");
    assert_eq!(actions(&project.review("--base HEAD", 0)), ["upgrade shop/follows", "none shop/pinned"]);
}

#[test]
fn findings_point_into_text_parameters_and_files() {
    let helm = "helm:\n  valueFiles: ['/env/*.yaml']\n  values: |\n    size: 2Gi\n    inText: 1\n  parameters:\n    - {name: size, value: 3Gi}\n    - {name: inParameter, value: 'a,b'}";
    let txtar = format!(
        "{}-- repo/env/a.yaml --\n# One.\ninFile: 1\n-- repo/app.yaml --\n{}",
        STORE.replace("-- store", "-- repo/store"),
        application("app", &format!("{HERE}\npath: store\n{helm}"), "")
    );
    let project = Project::new(&txtar, &[]);
    let answer = project.review("", 0);
    let app = release(&answer, "app");
    assert_eq!(app["review"]["userValues"], json!({"size": "3Gi", "inText": 1, "inFile": 1, "inParameter": "a,b"}));
    assert_eq!(place(app, "inText"), project.line_of("app.yaml", "inText"));
    assert_eq!(place(app, "inParameter"), project.line_of("app.yaml", "inParameter"));
    assert_eq!(place(app, "inFile"), "env/a.yaml:2");
}

#[test]
fn sets_combine_their_generators() {
    let txtar = r#"-- repo/set.yaml --
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all}
spec:
  goTemplate: true
  generators:
    - clusters: {}
    - merge:
        mergeKeys: [zone]
        generators:
          - matrix:
              generators:
                - list: {elements: [{zone: north}, {zone: south}]}
                - git: {repoURL: "https://git.example.com/platform.git", files: [{path: "{{ .zone }}/**/app.json"}]}
          - list: {elements: [{zone: south, replicas: 9}]}
  template:
    metadata: {name: "{{ .zone }}-{{ .path.basename | normalize }}"}
    spec:
      destination: {name: in-cluster, namespace: shop}
      source: {repoURL: https://charts.example.com, chart: web}
  templatePatch: |
    spec: {source: {helm: {valuesObject: {replicas: {{ .replicas }}}}}}
-- repo/north/My_Web/app.json --
{"replicas": 2}
-- repo/south/deep/api/app.json --
{"replicas": 3}
"#;
    let answer = Project::new(txtar, &["web 1.0.0"]).review("", 0);
    assert_eq!(actions(&answer), ["install shop/north-my-web", "install shop/south-api"]);
    assert_eq!(release(&answer, "north-my-web")["review"]["userValues"], json!({"replicas": 2}));
    assert_eq!(release(&answer, "south-api")["review"]["userValues"], json!({"replicas": 9}));
    assert!(text(&answer["findings"][0]["message"]).contains("`clusters` generator"));
}

#[test]
fn applications_that_a_chart_renders_are_releases_too() {
    let txtar = format!(
        "{}-- repo/apps/Chart.yaml --\n{{apiVersion: v2, name: apps, version: 1.0.0}}\n-- repo/apps/values.yaml --\nsize: 1Gi\n\
         -- repo/apps/templates/all.yaml --\n{}{}",
        STORE.replace("-- store", "-- repo/store"),
        application(
            "db",
            &format!("{HERE}\npath: store\nhelm: {{valuesObject: {{size: {{{{ .Values.size }}}}}}}}"),
            ""
        ),
        application("root", &format!("{HERE}\npath: apps"), ""),
    );
    let project = Project::new(&txtar, &[]);
    project.replace("apps/values.yaml", "1Gi", "2Gi");
    let answer = project.review("--base HEAD", 0);
    assert_eq!(actions(&answer), ["upgrade shop/db", "upgrade shop/root"]);
    assert_eq!(release(&answer, "db")["review"]["userValues"], json!({"size": "2Gi"}));
    project.replace("apps/templates/all.yaml", ".Values.size", "fail \"no\"");
    assert!(release(&project.review("--base HEAD", 1), "db")["error"].is_string());
}

/// A base of one Application, which `staging` takes as it is and `production` patches.
fn overlays() -> Project {
    let source =
        "repoURL: https://charts.example.com\nchart: web\ntargetRevision: 1.0.0\nhelm: {valuesObject: {size: small}}";
    let txtar = format!(
        "-- repo/base/kustomization.yaml --
resources: [web.yaml]
-- repo/base/web.yaml --
{}-- repo/staging/kustomization.yaml --
resources: [../base]
nameSuffix: -staging
-- repo/production/kustomization.yaml --
resources: [../base]
patches: [{{path: patch.yaml}}]
-- repo/production/patch.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: web}}
spec:
  source:
    helm:
      valuesObject:
        size: large
-- repo/bootstrap/kustomization.yaml --
resources: ['https://example.com/argo-cd/install.yaml', first.yaml]
patches: [{{patch: '{{apiVersion: v1, kind: ConfigMap, metadata: {{name: argocd-cm}}}}'}}]
-- repo/bootstrap/first.yaml --
{}",
        application("web", source, ""),
        application("first", source, ""),
    );
    Project::new(&txtar, &["web 1.0.0"])
}

#[test]
fn applications_are_as_kustomize_builds_them() {
    let project = overlays();
    project.replace("production/patch.yaml", "large", "huge");
    let answer = project.review("--base HEAD", 0);
    assert_eq!(actions(&answer), ["none shop/first", "upgrade shop/web", "none shop/web-staging"]);
    for folder in ["production", "staging"] {
        let built = &documents(&project.shell(&format!("kustomize build {folder}")))[0];
        let found = release(&answer, text(&built["metadata"]["name"]));
        assert_eq!(found["review"]["userValues"], built["spec"]["source"]["helm"]["valuesObject"]);
        assert_eq!(found["target"], format!("in-cluster from {folder}"));
    }

    // An overlay that stops building hides its Applications, and uninstalls none.
    project.shell("rm production/patch.yaml");
    let answer = project.review("--base HEAD", 1);
    assert_eq!(release(&answer, "web")["action"], "none");
    assert!(text(&answer["verdict"]).starts_with("It is not known whether"), "{}", answer["verdict"]);
}

#[test]
fn an_application_may_patch_the_applications_that_it_builds() {
    let project = overlays();
    let patch = r#"{target: {kind: Application}, patch: '[{"op": "add", "path": "/spec/source/helm/valuesObject/size", "value": "tiny"}]'}"#;
    let root =
        application("root", &format!("{HERE}\npath: base\nkustomize: {{namePrefix: edge-, patches: [{patch}]}}"), "");
    project.0.write("repo/root.yaml", root.as_bytes());
    let answer = project.review("--base HEAD", 0);
    assert_eq!(release(&answer, "edge-web")["action"], "install");
    assert_eq!(release(&answer, "edge-web")["review"]["userValues"], json!({"size": "tiny"}));
}

#[test]
fn a_warning_about_a_declaration_leaves_no_room_for_no_change() {
    let project = overlays();
    let patch = "{patch: '{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: remote}}'}";
    project.replace("bootstrap/kustomization.yaml", "patches: [", &format!("patches: [{patch}, "));
    project.commit();
    let answer = project.review("--base HEAD", 0);
    assert_eq!(answer["findings"][0]["severity"], "warning");
    assert_eq!(answer["verdict"], "It is not known whether this changes a release. Some declarations cannot be read.");
}
