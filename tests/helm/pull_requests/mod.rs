//! `chartroom review`, beside real kustomize, helmfile and Helm.

mod argocd;
mod ci;
mod files;
mod fixes;
mod flux;
mod helmfile;
mod reading;
mod reports;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::tools::{Folder, Outcome, Tool, repository};

/// A chart whose one object holds the values that its templates see.
const WEB: &str = "
-- web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- web/templates/config.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {namespace: {{ .Release.Namespace }}, values: {{ toJson .Values | quote }}}
";

/// The path that `./dev tool NAME` prints, which `./dev test` puts in `variable`.
fn installed(variable: &str, usual: &str) -> PathBuf {
    let path = env::var_os(variable).map_or_else(|| repository().join(".tools").join(usual), PathBuf::from);
    assert!(path.exists(), "{} is missing: run ./dev test, or set {variable}", path.display());
    path
}

/// A git repository in `repo/`, and its charts in `packed/`.
struct Project(Folder);

impl Project {
    /// Commits the files of `txtar` that are in `repo/`, and packs each of `charts` under the versions that follow it.
    fn new(txtar: &str, charts: &[&str]) -> Self {
        let project = Self(Folder::of(&format!("{WEB}{}", txtar.trim_start())));
        fs::create_dir(project.0.path().join("packed")).unwrap();
        for (chart, version) in charts.iter().map(|chart| chart.split_once(' ').unwrap()) {
            let outcome = Tool::helm(4).run(&project.0, &format!("package {chart} --version {version} -d packed"));
            assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        }
        project.shell("git init -q -b main && git remote add origin git@git.example.com:Platform.git");
        project.commit();
        project
    }

    fn commit(&self) {
        self.shell("git add . && git -c user.name=test -c user.email=test@example.com commit -qm change");
    }

    /// Runs a script in the repository, with chartroom, Helm, kustomize and helmfile at hand.
    fn try_shell(&self, script: &str) -> Outcome {
        let programs = [
            Tool::chartroom(4).program,
            Tool::helm(4).program,
            installed("KUSTOMIZE", "kustomize/bin/kustomize"),
            installed("HELMFILE", "helmfile/bin/helmfile"),
        ];
        let usual = env::var_os("PATH").unwrap();
        let folders = programs.iter().map(|program| program.parent().unwrap().into()).chain(env::split_paths(&usual));
        let output = Command::new("bash")
            .args(["-eo", "pipefail", "-c", script])
            .current_dir(self.0.path().join("repo"))
            .env_clear()
            .env("PATH", env::join_paths(folders).unwrap())
            .env("HOME", self.0.path())
            .env("KUBECONFIG", "/dev/null")
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn shell(&self, script: &str) -> String {
        let outcome = self.try_shell(script);
        assert_eq!(outcome.status, Some(0), "{script}: {}{}", outcome.stdout, outcome.stderr);
        outcome.stdout
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join("repo").join(path)).unwrap()
    }

    fn replace(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} lacks {from}");
        self.0.write(&format!("repo/{path}"), text.replacen(from, to, 1).as_bytes());
    }

    /// The first line of a file that has `text`, as `FILE:LINE`.
    fn line_of(&self, path: &str, text: &str) -> String {
        format!("{path}:{}", self.read(path).lines().position(|line| line.contains(text)).unwrap() + 1)
    }

    fn run(&self, flags: &str) -> Outcome {
        self.try_shell(&format!("chartroom review --charts ../packed --offline {flags}"))
    }

    fn review(&self, flags: &str, status: i32) -> Value {
        let outcome = self.run(&format!("{flags} -o json"));
        assert_eq!(outcome.status, Some(status), "{}{}", self.run(flags).stdout, outcome.stderr);
        serde_json::from_str(&outcome.stdout).unwrap()
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn documents(yaml: &str) -> Vec<Value> {
    chartroom_review::input::objects(yaml.as_bytes()).unwrap()
}

fn release<'a>(answer: &'a Value, name: &str) -> &'a Value {
    items(&answer["releases"]).iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {answer:#}"))
}

/// Each release as `ACTION NAMESPACE/NAME`.
fn actions(answer: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}/{}", text(&it["action"]), text(&it["namespace"]), text(&it["name"]));
    items(&answer["releases"]).iter().map(line).collect()
}

fn object<'a>(release: &'a Value, name: &str) -> &'a Value {
    let mut objects = items(&release["review"]["objects"]).iter();
    objects.find(|it| it["object"] == name).unwrap_or_else(|| panic!("no {name} in {release:#}"))
}

/// The findings of a kind that are not mere notes.
fn findings<'a>(release: &'a Value, kind: &str) -> Vec<&'a Value> {
    items(&release["review"]["findings"]).iter().filter(|it| it["kind"] == kind && it["severity"] != "info").collect()
}

/// Where the finding about a value points first, as `FILE:LINE`.
fn place(release: &Value, path: &str) -> String {
    let finding = items(&release["review"]["findings"]).iter().find(|it| it["path"] == path);
    let at = &finding.unwrap_or_else(|| panic!("no finding about {path} in {release:#}"))["at"][0];
    format!("{}:{}", text(&at["file"]), at["line"])
}

fn flux_object(kind: &str, name: &str, namespace: &str, spec: &str) -> String {
    let api = match kind {
        "HelmRelease" => "helm.toolkit.fluxcd.io/v2",
        "Kustomization" => "kustomize.toolkit.fluxcd.io/v1",
        _ => "source.toolkit.fluxcd.io/v1",
    };
    format!(
        "---\napiVersion: {api}\nkind: {kind}\nmetadata: {{name: {name}, namespace: {namespace}}}\nspec:\n  {}\n",
        spec.replace('\n', "\n  ")
    )
}

/// A HelmRelease in `shop` of `NAME VERSION`, with more of its `spec`.
fn helm_release(name: &str, chart: &str, more: &str) -> String {
    let (chart, version) = chart.split_once(' ').unwrap();
    let source = "sourceRef: {kind: HelmRepository, name: charts}";
    flux_object(
        "HelmRelease",
        name,
        "shop",
        &format!("chart: {{spec: {{chart: {chart}, version: {version}, {source}}}}}\n{more}"),
    )
}

/// A chart that reads one value, and has a claim unless that is switched off.
const STORE: &str = "
-- store/Chart.yaml --
{apiVersion: v2, name: store, version: 1.0.0}
-- store/values.yaml --
persistent: true
size: 1Gi
-- store/templates/claim.yaml --
{{- if .Values.persistent }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ .Release.Name }}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ required \"a size is needed\" .Values.size }}}}}
{{- end }}
";
