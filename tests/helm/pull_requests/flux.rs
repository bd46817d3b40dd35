//! HelmReleases.

use serde_json::json;

use super::{
    Project, STORE, actions, documents, findings, flux_object, helm_release, items, object, place, release, text,
};

fn kustomization(name: &str, path: &str, more: &str) -> String {
    let spec = format!("path: {path}\nprune: true\nsourceRef: {{kind: GitRepository, name: flux-system}}\n{more}");
    flux_object("Kustomization", name, "flux-system", &spec)
}

fn overlays(chart: &str) -> Project {
    let txtar = format!(
        "{STORE}-- repo/clusters/north/apps.yaml --
{}-- repo/clusters/south/apps.yaml --
{}-- repo/base/kustomization.yaml --
resources: [app.yaml]
-- repo/base/unlisted.yaml --
{}-- repo/base/app.yaml --
{}-- repo/north/kustomization.yaml --
namePrefix: north-
resources: [../base]
components: [../limits]
patches: [{{path: patch.yaml}}]
-- repo/north/patch.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: app, namespace: shop}}
spec:
  values:
    gone: null
    hosts: [c]
    patched: 1
-- repo/south/kustomization.yaml --
namespace: south
resources: [../base]
patches:
  - target: {{kind: HelmRelease}}
    patch: |
      - op: add
        path: /spec/values/added
        value: 2
-- repo/limits/kustomization.yaml --
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {{kind: HelmRelease, name: 'a.*'}}
    patch: |
      kind: HelmRelease
      metadata: {{name: any}}
      spec:
        values:
          memory: 1Gi
",
        kustomization("apps", "./north", ""),
        kustomization("apps", "./south", ""),
        helm_release("unlisted", chart, ""),
        helm_release(
            "app",
            chart,
            "values:\n  gone: 1\n  hosts: &hosts [a, b]\n  again: *hosts\n  word: yes\n  typed: 0x10"
        ),
    );
    Project::new(&txtar, &[chart])
}

#[test]
fn releases_and_values_are_those_that_kustomize_builds() {
    let project = overlays("web 1.0.0");
    let answer = project.review("", 0);
    let built =
        ["north", "south"].map(|folder| documents(&project.shell(&format!("kustomize build {folder}"))).remove(0));
    assert_eq!(items(&answer["releases"]).len(), built.len());
    for (ours, theirs) in items(&answer["releases"]).iter().zip(&built) {
        assert_eq!(
            [&ours["name"], &ours["namespace"]],
            [&theirs["metadata"]["name"], &theirs["metadata"]["namespace"]]
        );
        assert_eq!(ours["review"]["userValues"], theirs["spec"]["values"]);
    }
}

#[test]
fn findings_point_into_patches_and_blocks_of_text() {
    let project = overlays("store 1.0.0");
    let answer = project.review("", 0);
    let north = release(&answer, "north-app");
    assert_eq!(place(north, "typed"), project.line_of("base/app.yaml", "typed"));
    assert_eq!(place(north, "patched"), project.line_of("north/patch.yaml", "patched"));
    assert_eq!(place(north, "memory"), project.line_of("limits/kustomization.yaml", "memory"));
    assert_eq!(place(release(&answer, "app"), "added"), project.line_of("south/kustomization.yaml", "value: 2"));
}

#[test]
fn an_overlay_that_stops_building_uninstalls_nothing() {
    let project = overlays("store 1.0.0");
    project.shell("rm north/patch.yaml");
    let answer = project.review("--base HEAD", 1);
    assert_eq!(actions(&answer), ["none shop/north-app", "none south/app"]);
    assert!(text(&release(&answer, "north-app")["error"]).contains("north/patch.yaml"));
    assert_eq!(answer["findings"][0]["at"][0]["file"], "north/kustomization.yaml");
    assert_eq!(actions(&project.review("clusters/south --base HEAD", 0)), ["none south/app"]);
}

#[test]
fn a_cluster_that_moves_changes_nothing() {
    let project = overlays("store 1.0.0");
    project.shell("git mv clusters/north clusters/arctic");
    assert_eq!(project.review("--base HEAD", 0)["changed"], false);
}

#[test]
fn variables_have_the_forms_of_bash() {
    let forms = "${NAME} ${NAME^} ${NAME^^} ${NAME:2} ${NAME:1:3} ${NAME#*.} ${NAME##*.} ${NAME%.*} ${NAME%%.*} \
                 ${NAME/./-} ${NAME//./-} ${NAME/#web/api} ${NAME/%org/net} ${#NAME} ${UNSET:-${NAME}} ${UNSET:=x}";
    let txtar = format!(
        "-- repo/cluster/all.yaml --\n{}{}-- repo/settings/all.yaml --\n{}\n-- repo/apps/web.yaml --\n{}",
        kustomization("apps", "apps", "postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}"),
        kustomization("settings", "settings", "targetNamespace: flux-system"),
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {NAME: web.example.org, PORT: '80'}}",
        helm_release(
            "web",
            "web 1.0.0",
            &format!("values:\n  forms: '{forms}'\n  port: '${{PORT}}'\n  kept: $${{NAME}} $NAME")
        ),
    );
    let project = Project::new(&txtar, &["web 1.0.0"]);
    let expected = project.shell(&format!("NAME=web.example.org; echo -n \"{forms}\""));
    let answer = project.review("", 0);
    assert_eq!(
        release(&answer, "web")["review"]["userValues"],
        json!({"forms": expected, "port": 80, "kept": "${NAME} $NAME"})
    );
}

#[test]
fn a_target_path_beats_values_only_in_a_map_that_values_alone_have() {
    let from = "valuesFrom:
  - {kind: ConfigMap, name: facts}
  - {kind: ConfigMap, name: facts, valuesKey: one, targetPath: alone.key}
  - {kind: ConfigMap, name: facts, valuesKey: one, targetPath: both.key}
  - {kind: ConfigMap, name: facts, valuesKey: one, targetPath: 'list[1]'}
  - {kind: ConfigMap, name: facts, valuesKey: one, targetPath: top}
values: {alone: {key: 0}, both: {key: 0}, list: [0, 0], top: 0}";
    let facts = "{apiVersion: v1, kind: ConfigMap, metadata: {name: facts}, data: {values.yaml: 'both: {}', one: '1'}}";
    let project = Project::new(
        &format!("-- repo/all.yaml --\n{facts}\n{}", helm_release("web", "web 1.0.0", from)),
        &["web 1.0.0"],
    );
    let expected = json!({"alone": {"key": 1}, "both": {"key": 0}, "list": [0, 1], "top": 0});
    assert_eq!(release(&project.review("", 0), "web")["review"]["userValues"], expected);
}

#[test]
fn what_is_removed_is_uninstalled_unless_flux_leaves_it() {
    let txtar = format!(
        "{STORE}-- repo/cluster/all.yaml --\n{}{}-- repo/pruned/all.yaml --\n{}{}-- repo/left/all.yaml --\n{}",
        kustomization("pruned", "pruned", ""),
        kustomization("left", "left", "").replace("prune: true", "prune: false"),
        helm_release("gone", "store 1.0.0", ""),
        helm_release("suspended", "store 1.0.0", "suspend: true"),
        helm_release("left", "store 1.0.0", ""),
    );
    let project = Project::new(&txtar, &["store 1.0.0"]);
    project.shell("echo '# Nothing is left.' | tee pruned/all.yaml left/all.yaml");
    let answer = project.review("--base HEAD", 0);
    assert_eq!(actions(&answer), ["uninstall shop/gone", "orphan shop/left", "orphan shop/suspended"]);
    assert_eq!(findings(release(&answer, "gone"), "data-loss").len(), 1);
    assert!(findings(release(&answer, "left"), "data-loss").is_empty());
    assert_eq!(project.run("--base HEAD --fail-on data-loss").status, Some(1));
}

#[test]
fn a_chart_of_another_name_is_installed_afresh() {
    let project = Project::new(
        &format!("{STORE}-- repo/all.yaml --\n{}", helm_release("app", "store 1.0.0", "")),
        &["store 1.0.0", "web 1.0.0"],
    );
    project.replace("all.yaml", "chart: store", "chart: web");
    assert_eq!(actions(&project.review("--base HEAD", 0)), ["uninstall shop/app", "install shop/app"]);
    project.replace("all.yaml", "spec:\n", "spec:\n  upgrade: {chartNameChangeStrategy: InPlaceUpdate}\n");
    assert_eq!(actions(&project.review("--base HEAD", 0)), ["upgrade shop/app"]);
}

#[test]
fn post_renderers_change_what_is_compared() {
    let patch = r#"[{"op": "add", "path": "/spec/storageClassName", "value": "slow"}]"#;
    let renderers =
        format!("postRenderers: [{{kustomize: {{patches: [{{target: {{version: v1}}, patch: '{patch}'}}]}}}}]");
    let project = Project::new(
        &format!("{STORE}-- repo/all.yaml --\n{}", helm_release("app", "store 1.0.0", &renderers)),
        &["store 1.0.0"],
    );
    project.replace("all.yaml", "slow", "fast");
    let answer = project.review("--base HEAD", 0);
    assert_eq!(findings(release(&answer, "app"), "immutable-field").len(), 1);
    assert_eq!(
        object(release(&answer, "app"), "PersistentVolumeClaim/app")["after"]["spec"]["storageClassName"],
        "slow"
    );
    project.replace("all.yaml", "/spec/", "/missing/");
    assert!(text(&release(&project.review("--base HEAD", 1), "app")["error"]).contains("post-renderer"));
}

#[test]
fn values_from_a_secret_are_masked_and_encrypted_ones_are_assumed() {
    let secret = |name, text| {
        format!(
            "---\n{{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}, stringData: {{values.yaml: '{text}'}}}}\n"
        )
    };
    let txtar = format!(
        "{STORE}-- repo/all.yaml --\n{}{}{}{}",
        secret("plain", "banner: Zq7-correct-horse"),
        secret("locked", "ENC[AES256_GCM,data:b2xk]"),
        helm_release("web", "web 1.0.0", "valuesFrom: [{kind: Secret, name: plain}]"),
        helm_release("store", "store 1.0.0", "valuesFrom: [{kind: Secret, name: locked}]\nvalues: {size: ''}"),
    );
    let project = Project::new(&txtar, &["web 1.0.0", "store 1.0.0"]);
    for format in ["text", "json", "markdown", "sarif"] {
        assert!(!project.run(&format!("-o {format}")).stdout.contains("correct-horse"), "{format}");
    }
    assert!(project.run("--show-secrets").stdout.contains("correct-horse"));
    let answer = project.review("", 0);
    assert_eq!(findings(release(&answer, "store"), "render-error")[0]["severity"], "warning");
    assert!(release(&answer, "store")["review"]["assumptions"].to_string().contains("Secret/locked"));
    assert_eq!(project.run("--base HEAD --fail-on warning").stdout, "No change to 2 releases.\n");
    assert_eq!(project.run("--base HEAD --fail-on warning").status, Some(0));
}

#[test]
fn a_generated_artifact_is_built_from_the_files_that_it_copies() {
    let generator = "{apiVersion: source.extensions.fluxcd.io/v1beta1, kind: ArtifactGenerator, metadata: {name: all}, spec: {
  sources: [{alias: git, kind: GitRepository, name: flux-system}],
  artifacts: [{name: flux-system, copy: [{from: '@git/deep/apps/**', to: '@artifact/copied/', exclude: ['skipped.*']}]}]}}";
    let txtar = format!(
        "-- repo/cluster/all.yaml --\n{generator}\n{}-- repo/deep/apps/web.yaml --\n{}-- repo/deep/apps/skipped.yaml --\n{}",
        kustomization("apps", "copied", "").replace("GitRepository", "ExternalArtifact"),
        helm_release("web", "web 1.0.0", ""),
        helm_release("skipped", "web 1.0.0", ""),
    );
    let answer = Project::new(&txtar, &["web 1.0.0"]).review("", 0);
    assert_eq!(actions(&answer), ["install shop/web"]);
    assert_eq!(release(&answer, "web")["at"][0]["file"], "deep/apps/web.yaml");
}

#[test]
fn another_repository_hides_only_its_own_releases() {
    let txtar = format!(
        "-- repo/cluster/all.yaml --\n{}{}{}-- repo/near/all.yaml --\n{}-- repo/far/all.yaml --\n{}",
        flux_object("GitRepository", "other", "flux-system", "url: https://git.example.com/platform"),
        kustomization("near", "near", ""),
        kustomization("far", "far", "").replace("name: flux-system}", "name: other}"),
        helm_release("near", "web 1.0.0", ""),
        helm_release("far", "web 1.0.0", ""),
    );
    let project = Project::new(&txtar, &["web 1.0.0"]);
    project.replace("cluster/all.yaml", "platform", "elsewhere");
    project.0.write("repo/near/all.yaml", b"");
    let answer = project.review("--base HEAD", 0);
    assert_eq!(actions(&answer), ["none shop/far", "uninstall shop/near"]);
    assert!(text(&release(&answer, "far")["error"]).contains("another repository"));
}
