//! One case's namespace and folder. The release is always called `demo`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use chartroom_test_support::{Cluster, Helm};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);
pub const MERGE_PATCH: &str = "application/merge-patch+json";

pub struct Site<'a> {
    pub cluster: &'a Cluster,
    pub namespace: &'static str,
    pub folder: PathBuf,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).expect("JSON")
    }

    /// The standard error of a command that must have failed, saying all these `words`.
    #[track_caller]
    pub fn fails(self, words: &[&str]) -> String {
        assert_eq!(self.status, Some(1), "{self:#?}");
        words.iter().for_each(|words| assert!(self.stderr.contains(words), "no {words:?} in:\n{}", self.stderr));
        self.stderr
    }
}

/// A command that has started. It does not outlive a failed case.
pub struct Running(Option<Child>);

impl Running {
    pub fn signal(&self, name: &str) {
        let id = self.0.as_ref().unwrap().id();
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).status().unwrap().success());
    }

    /// Waits for the first line of its standard output.
    pub fn line(&mut self) -> String {
        BufReader::new(self.0.as_mut().unwrap().stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
    }

    /// Waits for a line of its standard error that has these `words`.
    pub fn await_error(&mut self, words: &str) {
        let mut lines = BufReader::new(self.0.as_mut().unwrap().stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(words)), "the command ended without {words:?}");
    }

    pub fn end(mut self) -> Outcome {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Outcome { status: output.status.code(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.as_mut().map(|child| child.kill().and_then(|()| child.wait()));
    }
}

impl<'a> Site<'a> {
    pub fn new(cluster: &'a Cluster, namespace: &'static str) -> Self {
        let body = json!({"metadata": {"name": namespace}}).to_string();
        cluster.send("POST", "/api/v1/namespaces", "application/json", &body).unwrap();
        Self { cluster, namespace, folder: cluster.path().join(namespace) }
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Writes a chart into the folder `name`.
    pub fn chart(&self, name: &str, templates: &[&str]) {
        self.write(&format!("{name}/Chart.yaml"), "apiVersion: v2\nname: demo\nversion: 1.0.0\nappVersion: '2.0'\n");
        for (index, template) in templates.iter().enumerate() {
            self.write(&format!("{name}/templates/{index}.yaml"), template);
        }
    }

    /// A word such as `HELM_DEBUG=1`, anywhere in the line, sets a variable.
    fn launch(&self, mut command: Command, line: &str) -> Running {
        fs::create_dir_all(&self.folder).unwrap();
        command.env("HELM_NAMESPACE", self.namespace).env("TZ", "Europe/Oslo");
        for word in shlex::split(line).unwrap() {
            match word.split_once('=').filter(|(name, _)| name.bytes().all(|c| c.is_ascii_uppercase() || c == b'_')) {
                Some((name, value)) => command.env(name, value),
                None => command.arg(word),
            };
        }
        command.current_dir(&self.folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Running(Some(command.spawn().unwrap()))
    }

    /// Starts chartroom.
    pub fn start(&self, line: &str) -> Running {
        self.launch(self.cluster.command(env!("CARGO_BIN_EXE_chartroom")), line)
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.start(line).end()
    }

    /// Runs chartroom as that Helm.
    pub fn run_as(&self, helm: Helm, line: &str) -> Outcome {
        self.run(&format!("--helm-version {} {line}", if helm == Helm::V3 { 3 } else { 4 }))
    }

    pub fn helm(&self, helm: Helm, line: &str) -> Outcome {
        self.launch(self.cluster.helm_command(helm), line).end()
    }

    /// The revisions as real Helm reads them: `1:superseded 2:deployed`.
    pub fn history(&self) -> String {
        let history = self.helm(Helm::V4, "history demo -o json").json();
        let entries = history.as_array().unwrap().iter();
        entries.map(|it| format!("{}:{}", it["revision"], it["status"].as_str().unwrap())).collect::<Vec<_>>().join(" ")
    }

    /// The address of `configmaps/a` or the like.
    pub fn path(&self, object: &str) -> String {
        let root = match object.split(['/', '?']).next().unwrap() {
            "deployments" | "replicasets" | "statefulsets" | "controllerrevisions" => "apis/apps/v1",
            "jobs" => "apis/batch/v1",
            "roles" | "rolebindings" => "apis/rbac.authorization.k8s.io/v1",
            _ => "api/v1",
        };
        format!("/{root}/namespaces/{}/{object}", self.namespace)
    }

    /// Null if there is no such object.
    pub fn get(&self, object: &str) -> Value {
        self.cluster.get(&self.path(object)).unwrap_or_default()
    }

    /// What the ConfigMap of [`setting`] holds.
    pub fn setting(&self, name: &str) -> Value {
        self.get(&format!("configmaps/{name}"))["data"]["value"].clone()
    }

    pub fn create(&self, collection: &str, object: &Value) {
        self.cluster.send("POST", &self.path(collection), "application/json", &object.to_string()).unwrap();
    }

    /// A change made outside Helm.
    pub fn patch(&self, object: &str, patch: &Value) {
        let path = format!("{}?fieldManager=by-hand", self.path(object));
        self.cluster.send("PATCH", &path, MERGE_PATCH, &patch.to_string()).unwrap();
    }

    pub fn delete(&self, object: &str) {
        self.cluster.send("DELETE", &self.path(object), "application/json", "").unwrap();
    }

    /// Lets the user with the namespace's name do anything to Secrets and ConfigMaps, and read the rest.
    pub fn limited_user(&self) -> String {
        let rules = json!([
            {"apiGroups": [""], "resources": ["secrets", "configmaps"], "verbs": ["*"]},
            {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]},
        ]);
        let metadata = json!({"name": "limited"});
        let user = json!({"kind": "User", "name": self.namespace});
        self.create("roles", &json!({"metadata": metadata, "rules": rules}));
        let role = json!({"kind": "Role", "name": "limited"});
        self.create("rolebindings", &json!({"metadata": metadata, "roleRef": role, "subjects": [user]}));
        let flag = format!("--kube-as-user {}", self.namespace);
        until("the role takes effect", || self.run(&format!("list {flag}")).status == Some(0));
        flag
    }
}

#[track_caller]
pub fn until(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A kubeconfig with one context.
pub fn config(cluster: Value, user: Value) -> Value {
    json!({
        "current-context": "one", "contexts": [{"name": "one", "context": {"cluster": "one", "user": "one"}}],
        "clusters": [{"name": "one", "cluster": cluster}], "users": [{"name": "one", "user": user}],
    })
}

/// A template for a ConfigMap that holds `.Values.value`.
pub fn setting(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  value: '{{{{ .Values.value }}}}'\n")
}

/// A ConfigMap that is a hook.
pub fn map_hook(name: &str, events: &str, weight: &str, policy: &str) -> String {
    let annotations =
        json!({"helm.sh/hook": events, "helm.sh/hook-weight": weight, "helm.sh/hook-delete-policy": policy});
    format!(
        "{:#}",
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "annotations": annotations}})
    )
}

/// A Deployment, which never becomes ready unless a case says so.
pub const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: {{ .Values.app | default `web` }} }
  template:
    metadata:
      labels: {app: {{ .Values.app | default `web` }} }
    spec:
      containers: [{name: app, image: 'app:{{ .Values.value | default 0 }}'}]
";
