//! A throwaway etcd and kube-apiserver on loopback, with real Helm and kubectl. There is no kubelet, and
//! there are no controllers unless a test starts them: objects are stored and nothing runs.
//!
//! `CLUSTER_BIN`, `HELM4` and `HELM3` say where the programs are, and default to what `./dev` installs. Failures
//! panic, as this is for tests only.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

const START_TIMEOUT: Duration = Duration::from_secs(180);

/// Which real Helm to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helm {
    /// `HELM3`.
    V3,
    /// `HELM4`.
    V4,
}

/// A running cluster. Dropping it stops the servers and deletes their data.
pub struct Cluster {
    /// Each with the command that started it.
    servers: Mutex<Vec<(Command, Child)>>,
    directory: TempDir,
    /// Where `kubectl proxy` listens, which spares the tests a TLS client and a process for each request.
    proxy: String,
    agent: ureq::Agent,
}

fn tool(variable: &str, default: &str) -> PathBuf {
    env::var_os(variable)
        .map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools").join(default), PathBuf::from)
}

impl Cluster {
    /// Whether tests may start one. `CLUSTER_BIN` is `none` where Kubernetes has no server build.
    pub fn is_available() -> bool {
        env::var_os("CLUSTER_BIN").is_none_or(|folder| folder != "none")
    }

    /// Starts one.
    pub fn start() -> Self {
        assert!(Self::is_available(), "this test needs kube-apiserver, and CLUSTER_BIN is none");
        let listeners = [(); 4].map(|()| TcpListener::bind("127.0.0.1:0").expect("a free port"));
        let [client, peer, api, proxy] = listeners.map(|listener| listener.local_addr().expect("an address").port());
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let cluster = Self {
            servers: Mutex::default(),
            directory: TempDir::new().expect("a temporary folder"),
            proxy: format!("http://127.0.0.1:{proxy}"),
            agent: config.timeout_global(Some(Duration::from_secs(60))).build().into(),
        };
        cluster.write_configuration(api);
        let [client, peer] = [client, peer].map(|port| format!("http://127.0.0.1:{port}"));
        cluster.spawn(
            "etcd",
            &format!(
                "--data-dir=etcd --unsafe-no-fsync --listen-client-urls={client} --advertise-client-urls={client} \
                 --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
            ),
        );
        // A loopback address can only be advertised with the endpoint reconciler off. Nothing creates default
        // ServiceAccounts, so Pods must not need one. The key that the server makes for itself also signs tokens.
        cluster.spawn(
            "kube-apiserver",
            &format!(
                "--etcd-servers={client} --cert-dir=. --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
                 --secure-port={api} --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16 \
                 --token-auth-file=tokens.csv --anonymous-auth=false --authorization-mode=RBAC \
                 --service-account-issuer=https://127.0.0.1:{api} --service-account-key-file=apiserver.key \
                 --service-account-signing-key-file=apiserver.key --disable-admission-plugins=ServiceAccount \
                 --audit-policy-file=audit.json --audit-log-path=audit.log"
            ),
        );
        cluster.wait_until(|cluster| cluster.path().join("apiserver.key").exists());
        cluster.spawn("kubectl", &format!("proxy --address=127.0.0.1 --port={proxy}"));
        cluster.wait_until(Self::is_ready);
        cluster
    }

    fn is_ready(&self) -> bool {
        ["/readyz", "/api/v1/namespaces/default"].iter().all(|path| self.send("GET", path, "", "").is_ok())
    }

    /// Adds kube-controller-manager, so that workloads get Pods, and what is deleted takes its dependents with it.
    pub fn with_controllers(self) -> Self {
        let arguments =
            "--kubeconfig=kubeconfig --leader-elect=false --secure-port=0 --kube-api-qps=500 --kube-api-burst=500";
        self.spawn("kube-controller-manager", arguments);
        self.wait_until(|cluster| cluster.get("/api/v1/namespaces/default/serviceaccounts/default").is_some());
        self
    }

    /// Kills the API server, and returns once a new one serves the same data at the same address.
    pub fn restart_api_server(&self) {
        for (command, server) in self.servers.lock().expect("a lock").iter_mut() {
            if Path::new(command.get_program()).ends_with("kube-apiserver") {
                server.kill().and_then(|()| server.wait()).expect("a server that ends");
                *server = command.spawn().expect("a server that starts");
            }
        }
        self.wait_until(Self::is_ready);
    }

    /// The host and port at which the API is served over plain HTTP, as to the administrator.
    pub fn plain_address(&self) -> &str {
        self.proxy.trim_start_matches("http://")
    }

    fn write_configuration(&self, port: u16) {
        let token: String = std::iter::repeat_with(fastrand::alphanumeric).take(32).collect();
        let server = json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority": self.path().join("apiserver.crt")});
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "clusters": [{"name": "test", "cluster": server}],
        });
        let audit = json!({
            "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
            "rules": [{"level": "Request", "verbs": ["patch"], "users": ["admin"]}],
        });
        let tokens = format!("{token},admin,admin,system:masters\n");
        for (name, text) in
            [("kubeconfig", kubeconfig.to_string()), ("audit.json", audit.to_string()), ("tokens.csv", tokens)]
        {
            fs::write(self.path().join(name), text).expect("a writable folder");
        }
    }

    fn spawn(&self, program: &str, arguments: &str) {
        let log = File::create(self.path().join(format!("{program}.log"))).expect("a log file");
        let mut command = self.command(tool("CLUSTER_BIN", "cluster/bin").join(program));
        command
            .args(arguments.split(' '))
            .current_dir(self.path())
            .stdout(log.try_clone().expect("a handle"))
            .stderr(log);
        let server = command.spawn().unwrap_or_else(|error| panic!("{program}: {error}; run `./dev tool cluster`"));
        self.servers.lock().expect("a lock").push((command, server));
    }

    fn wait_until(&self, is_ready: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_ready(self) {
            let has_exited = self
                .servers
                .lock()
                .expect("a lock")
                .iter_mut()
                .any(|(_, server)| !matches!(server.try_wait(), Ok(None)));
            if has_exited || start.elapsed() > START_TIMEOUT {
                let logs = ["etcd.log", "kube-apiserver.log", "kubectl.log", "kube-controller-manager.log"]
                    .map(|log| fs::read_to_string(self.path().join(log)));
                panic!("the cluster did not start:\n{}", logs.into_iter().flatten().collect::<String>());
            }
            thread::sleep(Duration::from_millis(200));
        }
    }

    /// A scratch folder that goes with the cluster.
    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    /// The kubeconfig of the cluster's administrator.
    pub fn kubeconfig(&self) -> PathBuf {
        self.path().join("kubeconfig")
    }

    /// Any program, set up to reach this cluster and no other, and to leave the user's Helm folders alone.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in env::vars_os() {
            if ["HELM_", "ETCD_", "KUBE"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        for name in ["KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"] {
            command.env(name, self.path().join(name));
        }
        command.env("KUBECONFIG", self.kubeconfig()).env("HELM_QPS", "1000").env("HELM_BURST_LIMIT", "1000");
        command
    }

    /// Helm, set up likewise.
    pub fn helm_command(&self, helm: Helm) -> Command {
        self.command(match helm {
            Helm::V3 => tool("HELM3", "helm3/bin/helm"),
            Helm::V4 => tool("HELM4", "helm4/bin/helm"),
        })
    }

    /// Runs Helm. Gives its standard output, or its standard error if it fails.
    pub fn helm(&self, helm: Helm, arguments: &[&str]) -> Result<String, String> {
        run(self.helm_command(helm).args(arguments))
    }

    /// Runs kubectl, likewise.
    pub fn kubectl(&self, arguments: &[&str]) -> Result<String, String> {
        run(self.command(tool("CLUSTER_BIN", "cluster/bin").join("kubectl")).args(arguments))
    }

    /// Reads an object or a list, with `managedFields`. `None` if there is no such thing.
    pub fn get(&self, path: &str) -> Option<Value> {
        match self.send("GET", path, "", "") {
            Ok(body) => Some(serde_json::from_str(&body).expect("JSON from the server")),
            Err(error) if error.starts_with("404") => None,
            Err(error) => panic!("GET {path}: {error}"),
        }
    }

    /// Sends one request to the API. Gives the response's body, or its status and body if it is not a success.
    pub fn send(&self, method: &str, path: &str, content_type: &str, body: &str) -> Result<String, String> {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.proxy));
        let request = request.header("Content-Type", content_type).body(body).expect("a valid request");
        let mut response = self.agent.run(request).map_err(|error| error.to_string())?;
        let body = response.body_mut().with_config().read_to_string().map_err(|error| error.to_string())?;
        if response.status().is_success() { Ok(body) } else { Err(format!("{}: {body}", response.status())) }
    }

    /// The address and body of every PATCH request so far, oldest first.
    pub fn patches(&self) -> Vec<(String, Value)> {
        let log = fs::read_to_string(self.path().join("audit.log")).expect("the audit log");
        let events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        events
            .map(|mut event| {
                (event["requestURI"].as_str().unwrap_or_default().to_owned(), event["requestObject"].take())
            })
            .collect()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // The data is disposable, so there is no need for a graceful shutdown.
        for (_, server) in self.servers.get_mut().unwrap_or_else(PoisonError::into_inner).iter_mut().rev() {
            let _ = server.kill();
            let _ = server.wait();
        }
    }
}

fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
