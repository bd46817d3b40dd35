//! `chartroom sync` against a real API server and a chart repository. Helm reads back what it did.

use std::fs;

use chartroom_test_support::{Cluster, Helm};
use serde_json::{Value, json};

use crate::repositories::{helm, serve};
use crate::tools::{Folder, Tool, files_under};

const FILES: &str = r#"
-- chart/values.yaml --
size: 1
-- chart/templates/secret.yaml --
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
stringData: {password: {{ randAlphaNum 12 | quote }}}
-- chart/templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  replicas: {{ .Values.size }}
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {rendered: {{ now | quote }}}
    spec:
      containers:
      - {name: app, image: &app "team/app:latest"}
      - {name: same, image: *app}
      - {name: other, image: team/app-helper}
-- parent/Chart.yaml --
{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: demo, version: '*', repository: 'file://../chart'}]}
-- one.yaml --
{size: 2, from: file, kept: file}
-- note.txt --
a, b
-- build.json --
{"builds": [{"imageName": "team/app", "tag": "reg.test/team/app:v7"}]}
"#;

/// A folder of files, and a namespace to sync them to.
struct Project<'a> {
    cluster: &'a Cluster,
    folder: Folder,
    namespace: &'a str,
}

impl<'a> Project<'a> {
    fn new(cluster: &'a Cluster, namespace: &'a str) -> Self {
        Self { cluster, folder: Folder::of(FILES), namespace }
    }

    /// Each of `releases` is the keys of one, and `rest` the document's other keys.
    fn describe(&self, releases: &[&str], rest: &str) {
        let line = |keys| format!("    - {{namespace: {}, createNamespace: true, {keys}}}\n", self.namespace);
        let releases: String = releases.iter().map(line).collect();
        let text =
            format!("apiVersion: skaffold/v4beta11\nkind: Config\ndeploy:\n  helm:\n    releases:\n{releases}{rest}");
        self.folder.write("skaffold.yaml", text.as_bytes());
    }

    /// Gives both streams. `rule` is for `CHARTROOM_UPGRADE_ON_CHANGE`.
    fn run(&self, flags: &str, rule: &str, status: i32) -> String {
        let mut command = self.cluster.command(Tool::chartroom(4).program);
        command.arg("sync").args(flags.split_whitespace()).current_dir(self.folder.path());
        let output = command.env("CHARTROOM_UPGRADE_ON_CHANGE", rule).env("WHO", "env").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text
    }

    /// Syncs, and checks what is said and the revision that release `web` is then at.
    #[track_caller]
    fn syncs(&self, flags: &str, rule: &str, phrases: &[&str], revision: u32) -> String {
        let text = self.run(flags, rule, 0);
        assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{phrases:?}\n{text}");
        assert_eq!(self.helm(&["get", "metadata", "web"])["revision"], revision, "{text}");
        text
    }

    fn helm(&self, arguments: &[&str]) -> Value {
        let arguments = [arguments, &["-n", self.namespace, "-o", "json"]].concat();
        serde_json::from_str(&self.cluster.helm(Helm::V4, &arguments).unwrap()).unwrap()
    }

    fn deployment(&self) -> Value {
        self.cluster.get(&format!("/apis/apps/v1/namespaces/{}/deployments/web", self.namespace)).unwrap()
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs kube-apiserver, which is released for Linux only")]
fn brings_releases_up_to_date() {
    let cluster = Cluster::start();
    upgrades_a_remote_chart_exactly_on_a_change(&Project::new(&cluster, "remote"));
    follows_the_file_and_the_variable(&Project::new(&cluster, "rules"));
    passes_values_images_and_dependencies(&Project::new(&cluster, "values"));
    stops_before_any_change(&Project::new(&cluster, "stops"));
    stops_before_losing_data(&Project::new(&cluster, "losses"));
    follows_skaffolds_variables(&Project::new(&cluster, "variables"));
}

fn upgrades_a_remote_chart_exactly_on_a_change(project: &Project) {
    for line in ["package chart --version 1.0.0 -d site", "package chart --version 1.1.0 -d site", "repo index site"] {
        helm(&project.folder, line);
    }
    let url = serve(&project.folder, |_| None).url;
    let describe =
        |keys: &str| project.describe(&[&format!("name: web, remoteChart: demo, repo: '{url}', {keys}")], "");
    describe("version: 1.0.0");
    assert_eq!(project.run("--dry-run", "", 0), "web (remote): would install, because it is not installed\n");
    assert!(project.cluster.get("/api/v1/namespaces/remote").is_none());
    project.syncs("", "", &["install, because it is not installed", "deployed revision 1"], 1);
    let installed = project.deployment();
    assert!(!project.syncs("", "", &["unchanged"], 1).contains("WARNING"));
    assert_eq!(project.deployment(), installed);

    describe("version: 1.0.0, setValues: {size: 3}");
    project.syncs("--dry-run", "", &["would upgrade, because values changed: size"], 1);
    project.syncs("", "", &["WARNING", "regenerate a password", "Secret/web"], 2);
    assert_eq!(project.deployment()["spec"]["replicas"], 3);
    describe("version: 1.0.0");
    project.syncs("", "", &["values changed: size"], 3);
    describe("");
    project.syncs("", "", &["from demo 1.0.0 to demo 1.1.0", "has no version"], 4);

    let repositories = "--repository-config=repos.yaml";
    let indexes = "--repository-cache=indexes";
    helm(&project.folder, &format!("repo add shop {url} {repositories} {indexes}"));
    let old = "apiVersion: skaffold/v1\nkind: Config\n\
        deploy: {helm: {releases: [{name: web, chartPath: shop/demo, remote: true, version: 1.0.0}]}}";
    project.folder.write("old.yaml", old.as_bytes());
    project.syncs(&format!("-f old.yaml -n remote -- {repositories} {indexes}"), "", &["to demo 1.0.0"], 5);
}

fn follows_the_file_and_the_variable(project: &Project) {
    let chart = project.folder.path().join("chart");
    project.helm(&["install", "web", chart.to_str().unwrap(), "--create-namespace"]);
    project.describe(&["name: web, chartPath: chart"], "");
    project.syncs("", "", &["unchanged"], 1);
    project.describe(&["name: web, chartPath: chart, upgradeOnChange: true"], "");
    project.syncs("", "", &["upgrade, because upgradeOnChange is true"], 2);
    project.syncs("", "auto", &["unchanged"], 2);
    assert!(
        !project.syncs("", "false", &["skip, because CHARTROOM_UPGRADE_ON_CHANGE is false"], 2).contains("WARNING")
    );

    project.describe(&["name: web, chartPath: chart, upgradeOnChange: false"], "");
    project.folder.write("chart/values.yaml", b"size: 5");
    project.syncs("", "", &["WARNING", "NOT upgraded", "Deployment/web"], 2);
    project.syncs("", "true", &["objects differ: Deployment/web"], 3);
    assert!(project.run("", "sometimes", 1).contains("expected true, false or auto"));
}

fn passes_values_images_and_dependencies(project: &Project) {
    let keys = "name: web, chartPath: parent, valuesFiles: [one.yaml], overrides: {from: overrides, size: 4}, \
        setValues: {size: 5, who: plain}, setValueTemplates: {who: '{{.WHO}}', tag: '{{.IMAGE_TAG}}'}, \
        setFiles: {note: note.txt}";
    let profiles = "    flags: {install: [--description, first]}\n\
        profiles: [{name: big, patches: [{path: /deploy/helm/releases/0/setValues/size, value: 6}]}]";
    project.describe(&[keys], profiles);
    let before = files_under(project.folder.path());
    assert!(project.run("-p big -a build.json --dry-run", "", 0).contains("would install"));
    assert_eq!(files_under(project.folder.path()), before);
    project.syncs("-p big -a build.json", "", &["deployed"], 1);
    let values = json!({"from": "overrides", "kept": "file", "size": 6, "who": "env", "tag": "v7", "note": "a, b\n"});
    assert_eq!(project.helm(&["get", "values", "web"]), values);
    assert_eq!(project.helm(&["history", "web"])[0]["description"], "first");
    let images = || {
        let containers = project.deployment()["spec"]["template"]["spec"]["containers"].take();
        containers.as_array().unwrap().iter().map(|container| container["image"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(images(), ["reg.test/team/app:v7", "reg.test/team/app:v7", "team/app-helper"]);
    project.syncs("-p big -a build.json", "", &["unchanged"], 1);
    project.syncs("-p big -a build.json --dry-run", "", &["unchanged"], 1);

    project.folder.write("chart/values.yaml", b"size: 8");
    let archive = || fs::read(project.folder.path().join("parent/charts/demo-0.1.0.tgz")).unwrap();
    let before = archive();
    project.syncs("-p big -a build.json --dry-run", "", &["would upgrade, because objects differ"], 1);
    assert_eq!(archive(), before);
    project.syncs("-p big -a build.json", "", &["objects differ"], 2);
    assert_eq!(project.deployment()["spec"]["replicas"], 8);

    project.describe(&["name: web, chartPath: chart"], "");
    project.syncs("-a build.json", "", &["deployed"], 3);
    let builds = fs::read_to_string(project.folder.path().join("build.json")).unwrap();
    project.folder.write("build.json", builds.replace("v7", "v8").as_bytes());
    project.syncs("-a build.json", "", &["because objects differ: Deployment/web"], 4);
    assert_eq!(images()[0], "reg.test/team/app:v8");

    let hook = "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {helm.sh/hook: test}}, \
        spec: {containers: [{name: a, image: team/app}]}}";
    project.folder.write("chart/templates/web.yaml", hook.as_bytes());
    project.syncs("-a build.json", "", &["deployed"], 5);
    project.syncs("-a build.json", "", &["unchanged"], 5);
    project.folder.write("build.json", builds.as_bytes());
    project.syncs("-a build.json", "", &["because the chart's files or hooks changed"], 6);
}

fn stops_before_any_change(project: &Project) {
    for (second, rest, cause) in [
        (
            "name: b, chartPath: chart, useHelmSecrets: true",
            "",
            "skaffold.yaml:7: deploy.helm.releases[1].useHelmSecrets",
        ),
        ("name: b, chartPath: chart", "    flags: {upgrade: [--dry-run]}", "skaffold.yaml:8: deploy.helm.flags"),
        ("name: b, chartPath: chart", "    flags: {upgrade: [--post-renderer=x]}", "--post-renderer"),
        ("name: b, chartPath: ./absent", "", "skaffold.yaml:7: deploy.helm.releases[1]: path \"./absent\" not found"),
        ("name: web, chartPath: chart", "", "already described at skaffold.yaml:6"),
    ] {
        project.describe(&["name: web, chartPath: chart", second], rest);
        let text = project.run("", "", 1);
        assert!(text.contains(cause), "{text}");
        assert!(project.cluster.get("/api/v1/namespaces/stops").is_none());
    }
}

fn stops_before_losing_data(project: &Project) {
    let storage = "accessModes: [ReadWriteOnce]";
    for (index, (kind, spec)) in [
        ("PersistentVolumeClaim", format!("{{{storage}, resources: {{requests: {{storage: 1Gi}}}}}}")),
        ("PersistentVolume", format!("{{{storage}, capacity: {{storage: 1Gi}}, hostPath: {{path: /data}}}}")),
        ("Namespace", "{}".into()),
    ]
    .into_iter()
    .enumerate()
    {
        let revision = 2 * index as u32 + 1;
        let object = format!("{{apiVersion: v1, kind: {kind}, metadata: {{name: losses-data}}, spec: {spec}}}");
        project.folder.write("chart/templates/data.yaml", object.as_bytes());
        project.describe(&["name: web, chartPath: chart"], "");
        project.syncs("", "", &["deployed"], revision);

        project.folder.write("chart/templates/data.yaml", b"");
        let refusal = project.run("", "", 1);
        assert!(refusal.contains(&format!("{kind}/losses-data")) && refusal.contains("--allow-data-loss"), "{refusal}");
        project.syncs("--dry-run", "", &["would stop here"], revision);
        project.syncs("--allow-data-loss", "", &["deployed"], revision + 1);
    }
    project.folder.write("chart/templates/secret.yaml", b"");
    project.syncs("", "", &["Secret/web", "deployed"], 7);
}

fn follows_skaffolds_variables(project: &Project) {
    project.describe(&["name: web, chartPath: chart"], "");
    let mut config: Value = serde_json::from_slice(&fs::read(project.cluster.kubeconfig()).unwrap()).unwrap();
    let staging = json!({"name": "staging", "context": {"cluster": "test", "user": "admin", "namespace": "staging"}});
    config["contexts"].as_array_mut().unwrap().push(staging);
    project.folder.write("config.json", config.to_string().as_bytes());
    let bare = "apiVersion: skaffold/v3\ndeploy: {helm: {releases: [{name: '{{.WHO}}-{{.WHAT}}', chartPath: chart}]}}";
    project.folder.write("bare.yaml", bare.as_bytes());
    let elsewhere = "SKAFFOLD_FILENAME=bare.yaml\nWHO=file\nWHAT=app\nSKAFFOLD_KUBECONFIG=config.json";
    for (variables, flags, expected) in [
        ("SKAFFOLD_NAMESPACE=shop", "", "web (shop)"),
        ("SKAFFOLD_NAMESPACE=shop", "-n typed", "web (typed)"),
        ("HELM_NAMESPACE=helms", "", "web (variables)"),
        (&format!("{elsewhere}\nHELM_NAMESPACE=helms"), "", "env-app (helms)"),
        (&format!("{elsewhere}\nSKAFFOLD_KUBE_CONTEXT=staging"), "", "env-app (staging)"),
        (&format!("{elsewhere}\nSKAFFOLD_KUBE_CONTEXT=staging"), "--kube-context test", "env-app (default)"),
    ] {
        project.folder.write("skaffold.env", variables.as_bytes());
        let text = project.run(&format!("--dry-run {flags}"), "", 0);
        assert!(text.starts_with(expected), "{variables} {flags}: {text}");
    }
}
