//! A connection to one cluster.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chartroom_template::KubeVersion;
use chartroom_value::HelmVersion;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::api::{Api, Call, Interrupt, warnings};
use crate::error::{Context, absent_if_not_found};
use crate::resource::{Resource, escaped};
use crate::{Connection, Error, ErrorKind, Event, Result};

const PAGE_SIZE: usize = 500;
const LIST_RESTARTS: u32 = 5;

/// A cluster that has answered. Clones share the connection, and may be used from several threads.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) api: Api,
    /// Which Helm to behave as.
    pub helm: HelmVersion,
    pub(crate) kube_version: KubeVersion,
    /// The kinds that it is known to serve, by API version.
    pub(crate) resources: Arc<Mutex<BTreeMap<String, Vec<Resource>>>>,
    /// Kinds that the cluster will serve once a plan's `crds/` are installed.
    pub(crate) expected: Arc<[Resource]>,
    pub(crate) interrupt: Interrupt,
    observer: Arc<dyn Fn(Event) + Send + Sync>,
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
        let mut cluster = Self {
            api: Api { target: Arc::new(connection.target()?) },
            helm,
            kube_version: KubeVersion::of_server("", "", ""),
            resources: Arc::default(),
            expected: Arc::default(),
            interrupt: Interrupt::default(),
            observer: Arc::new(drop),
        };
        let version = cluster.send(&Call { is_repeatable: false, ..Call::get("/version") })?;
        let [git, major, minor] = ["gitVersion", "major", "minor"].map(|it| version[it].as_str().unwrap_or_default());
        cluster.kube_version = KubeVersion::of_server(git, major, minor);
        Ok(cluster)
    }

    /// The same cluster, telling `observer` of each step.
    pub fn observed(&self, observer: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { observer: Arc::new(observer), ..self.clone() }
    }

    /// The same cluster, on which an operation stops once `flag` is set, and marks its revision failed.
    pub fn interruptible(&self, flag: Arc<AtomicBool>) -> Self {
        Self { interrupt: Interrupt(flag), ..self.clone() }
    }

    /// For what must be finished even after an interrupt.
    pub(crate) fn uninterruptible(&self) -> Self {
        self.interruptible(Arc::default())
    }

    /// The namespace of the context or of the pod, or else `default`.
    pub fn default_namespace(&self) -> &str {
        &self.api.target.namespace
    }

    /// Which cluster this is.
    pub fn identity(&self) -> Result<ClusterIdentity> {
        let system = match self.get("/api/v1/namespaces/kube-system") {
            Err(error) if error.kind == ErrorKind::Api(403) => None,
            answer => answer?,
        };
        Ok(ClusterIdentity {
            context: self.api.target.context.clone(),
            server: self.api.target.server.clone(),
            uid: system.map(|namespace| namespace["metadata"]["uid"].as_str().unwrap_or_default().into()),
            kube_version: self.kube_version.as_str().into(),
        })
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.observer)(event);
    }

    pub(crate) fn warn(&self, message: impl fmt::Display) {
        self.tell(Event::Warning { message: message.to_string() });
    }

    /// `None` if there is no such thing.
    pub(crate) fn get(&self, path: &str) -> Result<Option<Value>> {
        absent_if_not_found(self.send(&Call::get(path)))
    }

    /// A whole list, however many pages it has. `query` is empty, or starts with `&`.
    pub(crate) fn list(&self, path: &str, query: &str) -> Result<Value> {
        let mut items = Vec::new();
        let mut next = String::new();
        let mut restarts = 0;
        loop {
            let mut page = match self.send(&Call::get(&format!("{path}?limit={PAGE_SIZE}{query}{next}"))) {
                // The token has expired, and only a fresh start gives a consistent list.
                Err(error) if error.kind == ErrorKind::Api(410) && restarts < LIST_RESTARTS => {
                    items.clear();
                    next.clear();
                    restarts += 1;
                    continue;
                }
                page => page?,
            };
            let Some(fields) = page.as_object_mut() else { return Err(Error::other(format!("{path} is no list"))) };
            items.extend(fields.get_mut("items").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default());
            let Some(token) = page["metadata"]["continue"].as_str().filter(|token| !token.is_empty()) else {
                page["items"] = items.into();
                return Ok(page);
            };
            next = format!("&continue={}", escaped(token));
        }
    }

    pub(crate) fn send(&self, call: &Call) -> Result<Value> {
        let answer = serde_json::from_slice(&self.send_for_bytes(call)?).ok().filter(Value::is_object);
        answer.ok_or_else(|| Error::other(format!("the answer to {} is not a JSON object", self.api.describe(call))))
    }

    pub(crate) fn send_for_bytes(&self, call: &Call) -> Result<Vec<u8>> {
        let response = self.api.send(call, &self.interrupt)?;
        warnings(&response).for_each(|warning| self.warn(warning));
        Ok(response.into_body())
    }

    pub(crate) fn pause(&self, length: Duration) -> Result<()> {
        self.interrupt.pause(length)
    }
}
