//! The cluster, for the page. It is contacted only within a request, and each request reads the kubeconfig afresh.

mod applying;
mod planning;
mod releases;
mod sharing;

use std::sync::Arc;

use anyhow::Result;
use applying::Applier;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use chartroom_agent::{ApplyOptions, Cluster, Connection, ErrorKind, Revision};
use chartroom_chart::{Options, SizeLimits};
use chartroom_model::Problem;
use chartroom_release::Release;
use chartroom_review::{Inspection, Record, Settings};
use chartroom_value::HelmVersion;
use serde_json::Value;
use sharing::ShownPlans;

use super::action;
use crate::host;
use crate::report;

/// In JSON, a byte of a chart takes up to this many.
const JSON_GROWTH: u64 = 4;
/// What the page may hear of a failure to connect. The rest can quote the kubeconfig or a credential plugin's output.
const PLAIN_CAUSES: [(&str, &str); 7] = [
    ("no current context", "the kubeconfig has no current context"),
    ("failed to read kubeconfig", "the kubeconfig cannot be read"),
    ("credential plugin", "the kubeconfig's credential plugin failed"),
    ("Connection refused", "the connection was refused"),
    ("certificate", "a certificate was not accepted"),
    ("failed to lookup address", "its name was not found"),
    ("no answer in time", "it does not answer"),
];

pub struct Agent {
    connection: Result<Connection, String>,
    helm: HelmVersion,
    /// That of `--namespace`, or of the context at the start.
    namespace: Option<String>,
    conduct: ApplyOptions,
    /// There is none without `--allow-apply`.
    applier: Option<Applier>,
    shown: ShownPlans,
}

impl Agent {
    /// A `connection` that cannot be had is an error only once the page asks for the cluster.
    pub fn new(connection: Result<Connection>, helm: HelmVersion, namespace: Option<String>) -> Self {
        let connection = connection.map_err(|error| error.to_string());
        Self {
            connection,
            helm,
            namespace,
            conduct: ApplyOptions::default(),
            applier: None,
            shown: ShownPlans::default(),
        }
    }

    pub fn allowing_apply(self, conduct: ApplyOptions) -> Result<Self> {
        Ok(Self { conduct, applier: Some(Applier::new()?), ..self })
    }

    fn connect(&self, helm: HelmVersion) -> Result<Cluster> {
        let connection = self.connection.as_ref().map_err(|message| anyhow::anyhow!("{message}"))?;
        Ok(Cluster::connect(connection, helm)?.observed(report::progress(false)))
    }

    fn namespace(&self, cluster: &Cluster, typed: &str) -> String {
        let typed = Some(typed.trim()).filter(|name| !name.is_empty());
        typed.or(self.namespace.as_deref()).unwrap_or(cluster.default_namespace()).into()
    }
}

pub(super) fn routes(agent: Agent) -> Router {
    let agent = Arc::new(agent);
    let whole_chart = DefaultBodyLimit::max((SizeLimits::default().chart * JSON_GROWTH) as usize);
    Router::new()
        .route("/cluster/releases", action(&agent, releases::list))
        .route("/cluster/release", action(&agent, releases::open))
        .route("/cluster/plan", action(&agent, planning::plan).layer(whole_chart))
        .route(
            "/cluster/share",
            action(&agent, |agent, (id, sending)| agent.shown.share(id, sending)).layer(whole_chart),
        )
        .route(
            "/cluster/review",
            action(&agent, |agent, (id, aspect, discussion)| agent.shown.answer(id, aspect, &discussion))
                .layer(whole_chart),
        )
        .route("/applying", action(&agent, applying::under_way))
        .route("/cluster/apply", action(&agent, applying::start))
        .route("/cluster/progress", action(&agent, applying::progress))
}

fn inspect(
    release: &Release,
    history: &[Revision],
    live: Vec<Value>,
    helm: HelmVersion,
    show_secrets: bool,
) -> Result<Inspection> {
    let mut options = Options::new(helm);
    (options.release.name, options.release.namespace) = (release.name.clone(), release.namespace.clone());
    let settings = Settings { show_secrets, ..Settings::new(options, host::env()?) };
    let manifests = history.iter().map(|it| &*it.release.manifest).filter(|it| *it != release.manifest);
    Ok(Inspection::new(&Record::from(release), &manifests.collect::<Vec<_>>(), live, helm, &settings)?)
}

/// An error as the page may hear of it.
pub(super) fn problem(error: &anyhow::Error) -> Problem {
    let message = format!("{error:#}");
    let Some(in_cluster) = error.downcast_ref::<chartroom_agent::Error>() else {
        let findings = error.downcast_ref::<Problem>().map(|it| it.findings.clone()).unwrap_or_default();
        return Problem { findings, ..Problem::new(message) };
    };
    let advice = in_cluster.advice.as_ref().map(|advice| format!("\n{advice}")).unwrap_or_default();
    if in_cluster.kind != ErrorKind::Connection {
        return Problem { findings: in_cluster.findings.clone(), ..Problem::new(message + &advice) };
    }
    report::error(error);
    let cause = PLAIN_CAUSES.iter().find(|(sign, _)| message.contains(sign)).map(|(_, cause)| format!(": {cause}"));
    let cause = cause.unwrap_or_default();
    Problem::new(format!("The cluster cannot be reached{cause}. The terminal of chartroom serve says more.{advice}"))
}
