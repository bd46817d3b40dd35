//! What every request about the cluster starts from.

use anyhow::Result;
use chartroom_agent::{ApplyOptions, Cluster, Connection, Revision};
use chartroom_chart::Options;
use chartroom_release::Release;
use chartroom_review::{Inspection, Record, Settings};
use chartroom_value::HelmVersion;
use serde_json::Value;

use super::applying::Applier;
use super::sharing::ShownPlans;
use crate::{host, report};

pub struct Agent {
    connection: Result<Connection, String>,
    pub(super) helm: HelmVersion,
    /// That of `--namespace`, or of the context at the start.
    pub(super) namespace: Option<String>,
    pub(super) apply_options: ApplyOptions,
    /// There is none without `--allow-apply`.
    pub(super) applier: Option<Applier>,
    pub(super) shown: ShownPlans,
}

impl Agent {
    /// A `connection` that cannot be had is an error only once the page asks for the cluster.
    pub fn new(connection: Result<Connection>, helm: HelmVersion, namespace: Option<String>) -> Self {
        let connection = connection.map_err(|error| error.to_string());
        Self {
            connection,
            helm,
            namespace,
            apply_options: ApplyOptions::default(),
            applier: None,
            shown: ShownPlans::default(),
        }
    }

    pub fn allowing_apply(self, apply_options: ApplyOptions) -> Result<Self> {
        Ok(Self { apply_options, applier: Some(Applier::new()?), ..self })
    }

    pub(super) fn connect(&self, helm: HelmVersion) -> Result<Cluster> {
        let connection = self.connection.as_ref().map_err(|message| anyhow::anyhow!("{message}"))?;
        Ok(Cluster::connect(connection, helm)?.observed(report::progress(false)))
    }

    pub(super) fn namespace(&self, cluster: &Cluster, typed: &str) -> String {
        let typed = Some(typed.trim()).filter(|name| !name.is_empty());
        typed.or(self.namespace.as_deref()).unwrap_or(cluster.default_namespace()).into()
    }
}

pub(super) fn inspect(
    release: &Release,
    history: &[Revision],
    live: Vec<Value>,
    helm: HelmVersion,
    show_secrets: bool,
) -> Result<Inspection> {
    let mut options = Options::new(helm);
    options.release.name = release.name.clone();
    options.release.namespace = release.namespace.clone();
    let settings = Settings { show_secrets, ..Settings::new(options, host::env()?) };
    let manifests = history.iter().map(|it| &*it.release.manifest).filter(|it| *it != release.manifest);
    Ok(Inspection::new(&Record::from(release), &manifests.collect::<Vec<_>>(), live, helm, &settings)?)
}
