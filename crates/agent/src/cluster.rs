//! A connection to one cluster.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use chartroom_template::KubeVersion;
use chartroom_value::HelmVersion;
use kube::client::AuthError;
use serde::{Deserialize, Serialize};
use tokio::runtime::{Builder, Runtime};

use crate::api::Call;
use crate::connection::unusable;
use crate::discovery::Resource;
use crate::error::Context;
use crate::object::{Object, text};
use crate::{Connection, Error, ErrorKind, Event, Progress, Result};

/// A cluster that has answered. Clones share the connection, and may be used from several threads.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) link: Arc<Link>,
    /// Which Helm to behave as.
    pub helm: HelmVersion,
    pub(crate) kube_version: KubeVersion,
    /// Kinds that the cluster will serve once a plan's `crds/` are installed.
    pub(crate) expected: Arc<[Resource]>,
    pub(crate) interrupt: Arc<AtomicBool>,
    observer: Arc<dyn Fn(Event) + Send + Sync>,
}

pub(crate) struct Link {
    pub client: kube::Client,
    pub runtime: Runtime,
    pub server: String,
    context: String,
    /// By API version.
    pub resources: Mutex<BTreeMap<String, Vec<Resource>>>,
}

/// What tells one cluster from another. It holds no credentials.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterIdentity {
    /// The kubeconfig's context; empty within a pod.
    pub context: String,
    /// The API server's address.
    pub server: String,
    /// The UID of the `kube-system` namespace, if the user may read it.
    pub uid: Option<String>,
    /// Such as `v1.34.3`.
    pub kube_version: String,
}

impl ClusterIdentity {
    /// A cluster can have several addresses, and a new cluster can take an old one's.
    pub fn is_same(&self, other: &Self) -> bool {
        self.uid.as_ref().zip(other.uid.as_ref()).map_or(self.server == other.server, |(own, other)| own == other)
    }
}

impl fmt::Display for ClusterIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.context {
            "" | "-" => f.write_str(&self.server),
            context => write!(f, "{context} ({})", self.server),
        }
    }
}

impl Cluster {
    /// Reads the kubeconfig, and checks that the API server answers.
    pub fn connect(connection: &Connection, helm: HelmVersion) -> Result<Self> {
        Self::reach(connection, helm).context("kubernetes cluster unreachable")
    }

    fn reach(connection: &Connection, helm: HelmVersion) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::other)?;
        let (client, server, context) = runtime.block_on(async {
            let (config, context) = connection.configure().await?;
            let url = &config.cluster_url;
            let host = url.authority().and_then(|all| all.as_str().rsplit('@').next()).unwrap_or_default();
            let server =
                format!("{}://{host}{}", url.scheme_str().unwrap_or("https"), url.path().trim_end_matches('/'));
            let plugin = config.auth_info.exec.clone();
            let client = kube::Client::try_from(config).map_err(|error| match (error, plugin) {
                (kube::Error::Auth(AuthError::AuthExecStart(cause)), Some(plugin)) => {
                    let message =
                        format!("cannot run the credential plugin {}: {cause}", plugin.command.unwrap_or_default());
                    Error::new(ErrorKind::Connection, message).advising(plugin.install_hint)
                }
                (error, _) => unusable(error),
            })?;
            Ok::<_, Error>((client, server, context))
        })?;
        let mut cluster = Self {
            link: Arc::new(Link { client, runtime, server, context, resources: Mutex::default() }),
            helm,
            kube_version: KubeVersion::of_server("", "", ""),
            expected: Arc::default(),
            interrupt: Arc::default(),
            observer: Arc::new(drop),
        };
        let version = cluster.send(&Call { is_repeatable: false, ..Call::get("/version") })?;
        let [git, major, minor] = ["gitVersion", "major", "minor"].map(|name| text(&version[name]));
        cluster.kube_version = KubeVersion::of_server(git, major, minor);
        Ok(cluster)
    }

    /// The same cluster, telling `observer` of each step.
    pub fn observed(&self, observer: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { observer: Arc::new(observer), ..self.clone() }
    }

    /// The same cluster, on which an operation stops once `flag` is set, and marks its revision failed.
    pub fn interruptible(&self, flag: Arc<AtomicBool>) -> Self {
        Self { interrupt: flag, ..self.clone() }
    }

    /// For what must be finished even after an interrupt.
    pub(crate) fn steadfast(&self) -> Self {
        self.interruptible(Arc::default())
    }

    /// The namespace of the context or of the pod, or else `default`.
    pub fn default_namespace(&self) -> &str {
        self.link.client.default_namespace()
    }

    /// Which cluster this is.
    pub fn identity(&self) -> Result<ClusterIdentity> {
        let system = match self.get("/api/v1/namespaces/kube-system") {
            Err(error) if error.kind == ErrorKind::Api(403) => None,
            answer => answer?,
        };
        Ok(ClusterIdentity {
            context: self.link.context.clone(),
            server: self.link.server.clone(),
            uid: system.map(|namespace| text(&namespace["metadata"]["uid"]).to_owned()),
            kube_version: self.kube_version.as_str().into(),
        })
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.observer)(event);
    }

    pub(crate) fn warn(&self, message: impl fmt::Display) {
        self.tell(Event::Warning { message: message.to_string() });
    }

    pub(crate) fn report(&self, object: &Object, progress: Progress, detail: &str) {
        let namespace = object.identity.namespace.clone();
        self.tell(Event::Object { object: object.identity.to_string(), namespace, progress, detail: detail.into() });
    }
}
