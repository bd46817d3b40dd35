//! Which files and charts a review reads.

use std::fs;

use super::{Project, STORE, actions, findings, flux_object, helm_release, object, place, release, text};
use crate::server::{Server, response};

#[test]
fn the_files_on_disk_count_unless_git_ignores_them() {
    let project = Project::new(
        &format!(
            "-- repo/.gitignore --\nscratch\n-- repo/a/web.yaml --\n{}",
            helm_release("web", "web 1.x", "values: {a: 1, b: 2}")
        ),
        &["web 1.0.0"],
    );
    project.0.write("repo/b/new.yaml", helm_release("new", "web 1.0.0", "").as_bytes());
    project.0.write("repo/scratch/ignored.yaml", helm_release("ignored", "web 1.0.0", "").as_bytes());
    let saved =
        format!("\u{feff}{}", project.read("a/web.yaml").replace("{a: 1, b: 2}", "{b: 2, a: 1}").replace('\n', "\r\n"));
    project.0.write("repo/a/web.yaml", saved.as_bytes());
    let before = project.shell("git status --porcelain --ignored");
    assert_eq!(actions(&project.review("--base main", 0)), ["install shop/new", "none shop/web"]);
    assert_eq!(actions(&project.review("a --base main --detailed-exitcode", 0)), ["none shop/web"]);
    assert_eq!(project.run("--base main --detailed-exitcode").status, Some(2));
    assert!(project.run("--base nowhere").stderr.contains("\"nowhere\""));
    assert_eq!(project.shell("git status --porcelain --ignored"), before);
}

#[test]
fn a_broken_release_stops_no_other_and_can_be_mended() {
    let txtar = format!(
        "{STORE}-- repo/fails.yaml --\n{}-- repo/others.yaml --\n{}{}-- repo/mistyped.yaml --\n{}-- repo/notes.yaml --\nSecret: [\n",
        helm_release("fails", "store 1.0.0", "values:\n  size: ''"),
        helm_release("good", "store 1.0.0", ""),
        helm_release("lost", "store 9.9.9", ""),
        helm_release("mistyped", "store 1.0.0", "values: {}"),
    );
    let project = Project::new(&txtar, &["store 1.0.0"]);
    project.replace("mistyped.yaml", "{}", "{");
    let answer = project.review("--base HEAD", 1);
    for (name, cause) in [("fails", "a size is needed"), ("lost", "9.9.9"), ("mistyped", "not valid YAML")] {
        assert!(text(&release(&answer, name)["error"]).contains(cause), "{name}");
        assert!(project.run("--base HEAD").stdout.contains(cause));
    }
    assert_eq!(release(&answer, "good")["headline"], "No changes.");
    project.replace("fails.yaml", "''", "2Gi");
    assert_eq!(actions(&project.review("fails.yaml --base HEAD", 0)), ["upgrade shop/fails"]);
}

#[test]
fn a_wrapper_takes_its_dependencies_from_the_lock_and_its_values_are_the_users() {
    let txtar = format!(
        "{STORE}{}-- repo/shop/Chart.yaml --
{{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [
  {{name: store, alias: db, version: 1.x, repository: 'https://charts.example.com'}},
  {{name: web, version: 1.0.0, repository: 'file://../web'}}]}}
-- repo/shop/Chart.lock --
dependencies: [{{name: store, version: 1.0.0}}]
-- repo/shop/values.yaml --
db:
  size: 2Gi
-- next/Chart.yaml --
{{apiVersion: v2, name: store, version: 1.1.0}}
",
        super::WEB.replace("-- web", "-- repo/web").trim_start()
    );
    let project = Project::new(&txtar, &["store 1.0.0", "next 1.1.0"]);
    let answer = project.review("", 0);
    assert_eq!(actions(&answer), ["install default/shop"]);
    assert_eq!(object(release(&answer, "shop"), "PersistentVolumeClaim/shop")["action"], "create");
    project.replace("shop/Chart.lock", "1.0.0", "1.1.0");
    let answer = project.review("--base HEAD", 0);
    assert_eq!(findings(release(&answer, "shop"), "dropped-value").len(), 1);
    assert_eq!(place(release(&answer, "shop"), "db.size"), "shop/values.yaml:2");
}

#[test]
fn skaffold_releases_have_stand_ins_for_their_images() {
    let txtar = "-- repo/app/skaffold.yaml --
apiVersion: skaffold/v4beta11
kind: Config
deploy:
  helm:
    releases:
      - {name: web, remoteChart: web, repo: 'https://charts.example.com', valuesFiles: [values.yaml], setValueTemplates: {tag: '{{.IMAGE_TAG}}'}}
-- repo/app/values.yaml --
replicas: 1
";
    let project = Project::new(txtar, &["web 1.0.0"]);
    project.replace("app/values.yaml", "1", "2");
    let answer = project.review("--base HEAD", 0);
    assert_eq!(release(&answer, "web")["review"]["userValues"], serde_json::json!({"replicas": 2, "tag": "unknown"}));
    assert_eq!(release(&answer, "web")["at"][0]["file"], "app/skaffold.yaml");
}

#[test]
fn an_index_and_each_chart_are_downloaded_once() {
    let project = Project::new(&format!("{STORE}-- repo/README --\n"), &["web 1.0.0", "web 1.1.0", "store 1.0.0"]);
    project.shell("helm repo index ../packed");
    let packed = project.0.path().join("packed");
    let server = Server::start(move |request| response(200, "", &fs::read(packed.join(&request.target[1..])).unwrap()));
    let all = [
        flux_object("HelmRepository", "charts", "shop", &format!("url: {}", server.url)),
        helm_release("a", "web 1.0.0", ""),
        helm_release("b", "web 1.0.0", ""),
        helm_release("c", "web 1.x", ""),
        helm_release("d", "store 1.0.0", ""),
    ];
    project.0.write("repo/all.yaml", all.concat().as_bytes());
    let asked = |flags: &str| {
        project.try_shell(&format!("chartroom review {flags}"));
        let mut targets: Vec<_> = server.take_requests().into_iter().map(|request| request.target).collect();
        targets.sort();
        targets
    };
    assert!(asked("--offline").is_empty());
    assert_eq!(asked(""), ["/index.yaml", "/store-1.0.0.tgz", "/web-1.0.0.tgz", "/web-1.1.0.tgz"]);
    assert_eq!(asked(""), ["/index.yaml"]);
}

#[cfg(unix)]
#[test]
fn no_path_or_link_leads_out_of_the_repository() {
    let server = Server::start(|_| response(404, "", b""));
    let spec = "path: apps\nsourceRef: {kind: GitRepository, name: flux-system}";
    let txtar = format!(
        "-- outside.yaml --\nword: outsider\n-- repo/inside.yaml --\nword: insider\n-- repo/cluster/all.yaml --\n{}-- repo/apps/web.yaml --\n{}",
        flux_object("Kustomization", "apps", "flux-system", spec),
        helm_release("web", "web 1.0.0", "valuesFrom: [{kind: ConfigMap, name: more}]"),
    );
    let project = Project::new(&txtar, &["web 1.0.0"]);
    project.shell("ln -s ../../outside.yaml apps/out && ln -s ../inside.yaml apps/in");
    let absolute = project.0.path().join("outside.yaml").display().to_string();
    let remote = format!("{}/values.yaml", server.url);
    for (path, is_read) in
        [("in", true), ("out", false), ("../../outside.yaml", false), (&absolute, false), (&remote, false)]
    {
        let kustomization = format!(
            "namespace: shop\nresources: [web.yaml, '{remote}']\ngeneratorOptions: {{disableNameSuffixHash: true}}\n\
             configMapGenerator: [{{name: more, files: ['values.yaml={path}']}}]"
        );
        project.0.write("repo/apps/kustomization.yaml", kustomization.as_bytes());
        let outcome = project.run("-o json");
        assert_eq!(outcome.stdout.contains("insider"), is_read, "{path}: {}", outcome.stdout);
        assert!(!outcome.stdout.contains("outsider"), "{path}");
    }
    assert!(server.take_requests().is_empty());
}

#[test]
fn an_unknown_field_is_an_error_only_if_the_base_could_have_been_applied_server_side() {
    let chart = STORE.replace("-- store", "-- repo/store");
    let project = Project::new(&chart, &[]);
    project.replace("store/templates/claim.yaml", "spec: {", "spec: {readonly: true, ");
    assert_eq!(project.run("--base HEAD --fail-on error").status, Some(1));
    project.commit();
    project.replace("store/values.yaml", "1Gi", "2Gi");
    let answer = project.review("--base HEAD --fail-on error", 0);
    assert_eq!(release(&answer, "store")["review"]["serverSide"], false);
}

#[test]
fn a_schema_that_refers_to_another_server_is_an_assumption() {
    let server = Server::start(|_| response(404, "", b""));
    let schema = format!("-- repo/store/values.schema.json --\n{{\"$ref\": \"{}/schema.json\"}}\n", server.url);
    let answer = Project::new(&(STORE.replace("-- store", "-- repo/store") + &schema), &[]).review("", 0);
    assert!(release(&answer, "store")["review"]["assumptions"].to_string().contains("schema"));
    assert!(server.take_requests().is_empty());
}
