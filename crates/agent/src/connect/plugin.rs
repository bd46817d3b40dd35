//! Runs a kubeconfig's `exec` credential plugin.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use chartroom_net::Identity;
use chartroom_value::{Origin, yaml};
use serde_json::{Value, json};

use super::grant::Grant;
use super::kubeconfig::Exec;
use crate::error::{Error, Result};

const API_VERSIONS: [&str; 2] = ["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"];

pub(super) struct Plugin {
    pub program: PathBuf,
    pub exec: Exec,
    /// What the plugin is told about the cluster, if it asks.
    pub cluster: Option<Value>,
}

impl Plugin {
    /// No error quotes the plugin's arguments, variables or output, as any of them may hold a credential.
    pub fn run(&self) -> Result<Grant> {
        let Exec { api_version, args, env, install_hint, .. } = &self.exec;
        if !API_VERSIONS.contains(&api_version.as_str()) {
            return Err(self.failure(&format!("has the invalid apiVersion {api_version:?}")));
        }
        let is_interactive = self.is_interactive()?;
        let mut info =
            json!({"apiVersion": api_version, "kind": "ExecCredential", "spec": {"interactive": is_interactive}});
        if let Some(cluster) = &self.cluster {
            info["spec"]["cluster"] = cluster.clone();
        }
        let output = Command::new(&self.program)
            .args(args)
            .envs(env.iter().map(|variable| (&variable.name, &variable.value)))
            .env("KUBERNETES_EXEC_INFO", info.to_string())
            .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
            // This is where a plugin tells the user how to log in.
            .stderr(Stdio::inherit())
            .output();
        let hint = Some(install_hint.replace(|c: char| c.is_control() && !c.is_whitespace(), ""));
        let unstarted =
            |error| self.failure(&format!("cannot be run: {error}")).advising(hint.filter(|it| !it.is_empty()));
        let output = output.map_err(unstarted)?;
        if !output.status.success() {
            return Err(self.failure(&format!("failed ({})", output.status)));
        }
        let answer = match output.stdout.trim_ascii_start() {
            text @ [b'{', ..] => serde_json::from_slice(text).ok(),
            text => yaml::parse_loose(text, Origin::NONE).ok().map(|answer| json!(answer)),
        };
        self.read(&answer.unwrap_or_default())
    }

    fn is_interactive(&self) -> Result<bool> {
        match &*self.exec.interactive_mode {
            "Never" => Ok(false),
            "Always" if !io::stdin().is_terminal() => Err(self.failure("needs a terminal as standard input")),
            "" | "IfAvailable" | "Always" => Ok(io::stdin().is_terminal()),
            other => Err(self.failure(&format!("has the invalid interactiveMode {other:?}"))),
        }
    }

    fn read(&self, answer: &Value) -> Result<Grant> {
        let version = &self.exec.api_version;
        if !answer["status"].is_object() || answer["apiVersion"].as_str().is_some_and(|own| own != version) {
            return Err(self.failure(&format!("did not print an ExecCredential of {version}")));
        }
        let field = |name: &str| answer["status"][name].as_str().filter(|text| !text.is_empty());
        let identity = match (field("clientCertificateData"), field("clientKeyData")) {
            (Some(certificate), Some(key)) => Some(Identity { certificate: certificate.into(), key: key.into() }),
            (None, None) if field("token").is_some() => None,
            _ => return Err(self.failure("gave neither a token nor a certificate with its key")),
        };
        let expiry = field("expirationTimestamp").map(str::parse::<jiff::Timestamp>).transpose();
        let expiry = expiry.map_err(|_| self.failure("gave an expirationTimestamp that is no time"))?;
        // Go writes the year 1 for a time that is not set.
        let expiry = expiry.filter(|time| time.as_second() >= 0);
        Ok(Grant { identity, expiry, ..Grant::bearer(field("token").unwrap_or_default()) })
    }

    fn failure(&self, what: &str) -> Error {
        Error::connection(format!("the credential plugin {} {what}", self.exec.command))
    }
}
