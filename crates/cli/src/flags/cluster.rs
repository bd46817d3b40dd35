//! The flags of every command that contacts a cluster.

use std::env;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, bail};
use chartroom_agent::{Cluster, Connection};
use clap::Args;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::GlobalFlags;
use super::habits::switch_in;
use crate::report;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// The API server's address, instead of the kubeconfig's
    #[arg(long, value_name = "URL", env = "HELM_KUBEAPISERVER")]
    kube_apiserver: Option<String>,
    /// A bearer token, instead of the kubeconfig's credentials
    #[arg(long, value_name = "TOKEN", env = "HELM_KUBETOKEN", hide_env_values = true)]
    kube_token: Option<String>,
    /// The authority that signed the API server's certificate
    #[arg(long, value_name = "FILE", env = "HELM_KUBECAFILE")]
    kube_ca_file: Option<String>,
    /// The name to expect in that certificate
    #[arg(long, value_name = "NAME", env = "HELM_KUBETLS_SERVER_NAME")]
    kube_tls_server_name: Option<String>,
    /// Do not check that certificate [env: HELM_KUBEINSECURE_SKIP_TLS_VERIFY]
    #[arg(long, default_value = switch_in("HELM_KUBEINSECURE_SKIP_TLS_VERIFY"))]
    kube_insecure_skip_tls_verify: bool,
    /// The user to impersonate
    #[arg(long, value_name = "NAME", env = "HELM_KUBEASUSER")]
    kube_as_user: Option<String>,
    /// A group to impersonate; repeat it for more [env: HELM_KUBEASGROUPS, with commas]
    #[arg(long, value_name = "NAME")]
    kube_as_group: Vec<String>,
    /// Requests go one at a time, so Helm's rate limits have nothing to do. Nor is its output coloured here.
    #[arg(long = "qps", aliases = ["burst-limit", "color", "colour"], hide = true)]
    _idle: Option<String>,
}

impl ClusterFlags {
    pub fn connection(&self, global: &GlobalFlags) -> Result<Connection> {
        if let Some(driver) = env::var("HELM_DRIVER").ok().filter(|it| !matches!(&**it, "" | "secret" | "secrets")) {
            bail!("chartroom keeps releases in Secrets only, and HELM_DRIVER is {driver}");
        }
        let given = |flag: &Option<String>| flag.clone().filter(|text| !text.is_empty());
        // Only the variable is split: a group's name may hold commas, as those from LDAP do.
        let listed = env::var("HELM_KUBEASGROUPS").unwrap_or_default();
        let groups = match &self.kube_as_group[..] {
            [] => listed.trim_matches([',', ' ']).split(',').map(String::from).collect(),
            typed => typed.to_vec(),
        };
        Ok(Connection {
            server: given(&self.kube_apiserver),
            token: given(&self.kube_token),
            ca_file: given(&self.kube_ca_file).map(Into::into),
            tls_server_name: given(&self.kube_tls_server_name),
            skips_tls_verify: self.kube_insecure_skip_tls_verify,
            as_user: given(&self.kube_as_user),
            as_groups: groups.into_iter().filter(|name| !name.is_empty()).collect(),
            ..global.connection()
        })
    }

    /// The cluster, which reports to standard error, and the namespace to work in.
    pub fn connect(&self, global: &GlobalFlags) -> Result<(Cluster, String)> {
        let cluster =
            Cluster::connect(&self.connection(global)?, global.helm)?.observed(report::progress(global.debug));
        let namespace = global.namespace().unwrap_or_else(|| cluster.default_namespace().into());
        Ok((cluster, namespace))
    }

    /// The same for a command that writes. One interrupt lets it mark its revision failed; a second ends it at once.
    pub fn connect_to_change(&self, global: &GlobalFlags) -> Result<(Cluster, String)> {
        let (cluster, namespace) = self.connect(global)?;
        let is_interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 1, is_interrupted.clone())?;
            flag::register(signal, is_interrupted.clone())?;
        }
        Ok((cluster.interruptible(is_interrupted), namespace))
    }
}
