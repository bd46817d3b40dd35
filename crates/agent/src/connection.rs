//! Which cluster to talk to, and as whom.

use std::path::PathBuf;
use std::{env, fs};

use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig};

use crate::error::with_causes;
use crate::{Error, ErrorKind, Result};

/// Helm's `--kube*` flags. The default is the current context of the user's kubeconfig.
#[derive(Clone, Default)]
pub struct Connection {
    /// The file to read instead of `$KUBECONFIG` or `~/.kube/config`.
    pub kubeconfig: Option<PathBuf>,
    /// The context to use instead of the current one.
    pub context: Option<String>,
    /// The API server's address.
    pub server: Option<String>,
    /// A bearer token.
    pub token: Option<String>,
    /// The authority that signed the server's certificate.
    pub ca_file: Option<PathBuf>,
    /// The name to expect in that certificate.
    pub tls_server_name: Option<String>,
    /// Whether to accept any certificate.
    pub skips_tls_verify: bool,
    /// The user to impersonate.
    pub as_user: Option<String>,
    /// The groups to impersonate.
    pub as_groups: Vec<String>,
}

impl Connection {
    /// The client's settings, and the name of the context that they come from, if any.
    pub(crate) async fn configure(&self) -> Result<(Config, String)> {
        let is_named = self.kubeconfig.is_some() || env::var_os("KUBECONFIG").is_some_and(|list| !list.is_empty());
        let has_file = is_named || env::home_dir().is_some_and(|home| home.join(".kube/config").exists());
        let is_in_pod = env::var_os("KUBERNETES_SERVICE_HOST").is_some();
        let (mut config, context) = if !has_file && is_in_pod && self.server.is_none() {
            (Config::incluster().map_err(unusable)?, String::new())
        } else {
            let file = match &self.kubeconfig {
                Some(path) => Kubeconfig::read_from(path),
                None if has_file => Kubeconfig::read(),
                None => Ok(Kubeconfig::default()),
            };
            self.choose(file.map_err(unusable)?).await?
        };
        // The library would send a token file's last line break too.
        let filed = config.auth_info.token_file.as_ref().and_then(|path| fs::read_to_string(path).ok());
        if let Some(token) = filed.filter(|token| token != token.trim()) {
            config.auth_info.token = Some(token.trim().to_owned().into());
        }
        if let Some(token) = &self.token {
            config.auth_info = kube::config::AuthInfo { token: Some(token.clone().into()), ..Default::default() };
        }
        config.auth_info.impersonate = self.as_user.clone().or(config.auth_info.impersonate);
        if !self.as_groups.is_empty() {
            config.auth_info.impersonate_groups = Some(self.as_groups.clone());
        }
        // The library's own retries go on for minutes, and cannot be interrupted.
        config.default_retry = false;
        Ok((config, context))
    }

    async fn choose(&self, mut file: Kubeconfig) -> Result<(Config, String)> {
        let mut context = self.context.clone().or(file.current_context.clone()).filter(|name| !name.is_empty());
        if context.is_none() && self.server.is_some() {
            let bare = r#"{"clusters": [{"name": "-", "cluster": {}}], "contexts": [{"name": "-", "context": {"cluster": "-"}}]}"#;
            (file, context) = (Kubeconfig::from_yaml(bare).map_err(unusable)?, Some("-".into()));
        }
        let Some(context) = context else {
            return Err(Error::new(ErrorKind::Connection, "the kubeconfig has no current context")
                .advising("Name a cluster with --kubeconfig, --kube-context or KUBECONFIG.".to_owned()));
        };
        if !file.contexts.iter().any(|known| known.name == context) {
            return Err(Error::new(ErrorKind::Connection, format!("context {context:?} does not exist")));
        }
        for cluster in file.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
            cluster.server = self.server.clone().or(cluster.server.take());
            cluster.tls_server_name = self.tls_server_name.clone().or(cluster.tls_server_name.take());
            if self.skips_tls_verify {
                cluster.insecure_skip_tls_verify = Some(true);
            }
            if let Some(path) = &self.ca_file {
                cluster.certificate_authority = Some(path.to_string_lossy().into_owned());
                cluster.certificate_authority_data = None;
            }
        }
        let options = KubeConfigOptions { context: Some(context.clone()), ..Default::default() };
        Ok((Config::from_custom_kubeconfig(file, &options).await.map_err(unusable)?, context))
    }
}

pub(crate) fn unusable(error: impl std::error::Error) -> Error {
    // After its first line, a syntax error quotes the kubeconfig, with its credentials.
    Error::new(ErrorKind::Connection, with_causes(&error).lines().next().unwrap_or_default())
}
