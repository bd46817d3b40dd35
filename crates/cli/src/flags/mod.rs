//! Flags that several commands share.

mod capabilities;
mod chart;
mod cluster;
mod deploy;
mod fail_on;
mod habits;
mod limits;
mod offline;
mod render;
mod review;
mod share;
mod values;

use std::env;
use std::path::PathBuf;

pub use capabilities::CapabilityFlags;
pub use chart::{AccessFlags, ChartFlags, SourceFlags};
use chartroom_agent::Connection;
use chartroom_model::{Helm, ReleaseName, RenderOptions};
use chartroom_value::HelmVersion;
use clap::Args;
use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
pub use cluster::ClusterFlags;
pub use deploy::{ApplyFlags, DryRunFlag, ProposalFlags, SummaryFlags, WaitFlags};
pub use fail_on::FailOn;
pub use habits::{Deferred, like_helm};
pub use limits::LimitFlags;
pub use offline::OfflineFlags;
pub use render::RenderFlags;
pub use review::{EXIT_ON_CHANGES, MergeFlags, ReportFlags, StrategyFlags};
pub use share::ShareFlags;
pub use values::{ValueFlags, read_files, values_spec};

/// The flags that may come before the command too.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalFlags {
    /// Behave as Helm 3.19 or Helm 4.2
    #[arg(long = "helm-version", global = true, value_name = "MAJOR", default_value = "4", value_parser = helm_version())]
    pub helm: HelmVersion,
    /// The release's namespace [default: that of the Kubernetes context, or "default"]
    #[arg(short, long, global = true, env = "HELM_NAMESPACE")]
    namespace: Option<String>,
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE", value_parser = OsStringValueParser::new().map(PathBuf::from))]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, global = true, value_name = "NAME", env = "HELM_KUBECONTEXT")]
    kube_context: Option<String>,
    /// Print more: rendered text that is not valid YAML, and each step in a cluster
    #[arg(long, global = true, default_value = habits::switch_in("HELM_DEBUG"))]
    pub debug: bool,
}

/// Where a release goes, as far as one source says.
#[derive(Clone)]
pub struct Target {
    pub kubeconfig: Option<String>,
    pub context: Option<String>,
    pub namespace: Option<String>,
}

impl Target {
    /// This, with the gaps filled from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            kubeconfig: self.kubeconfig.or(other.kubeconfig),
            context: self.context.or(other.context),
            namespace: self.namespace.or(other.namespace),
        }
    }
}

impl GlobalFlags {
    /// What was typed, without what only comes from Helm's variables.
    pub fn typed(&self) -> Target {
        let typed = |value: &Option<String>, variable| {
            value.clone().filter(|it| !it.is_empty() && env::var(variable).as_ref() != Ok(it))
        };
        Target {
            kubeconfig: self.kubeconfig.as_ref().map(|path| path.display().to_string()).filter(|it| !it.is_empty()),
            context: typed(&self.kube_context, "HELM_KUBECONTEXT"),
            namespace: typed(&self.namespace, "HELM_NAMESPACE"),
        }
    }

    /// The part of a spec that these flags give.
    pub fn options(&self) -> RenderOptions {
        RenderOptions {
            helm: if self.helm == HelmVersion::V3 { Helm::V3 } else { Helm::V4 },
            release: ReleaseName { name: None, namespace: self.namespace.clone().filter(|name| !name.is_empty()) },
            fallback: ReleaseName { name: None, namespace: self.namespace() },
            ..RenderOptions::default()
        }
    }

    /// These flags, overruled by what `target` names.
    pub fn aimed_at(&self, target: Target) -> Self {
        Self {
            kubeconfig: target.kubeconfig.map(Into::into).or_else(|| self.kubeconfig.clone()),
            kube_context: target.context.or_else(|| self.kube_context.clone()),
            namespace: target.namespace.or_else(|| self.namespace.clone()),
            ..*self
        }
    }

    /// The name of the Kubernetes context.
    pub fn context(&self) -> Option<String> {
        self.connection().context_name()
    }

    fn connection(&self) -> Connection {
        Connection {
            kubeconfig: self.kubeconfig.clone().filter(|path| !path.as_os_str().is_empty()),
            context: self.kube_context.clone().filter(|name| !name.is_empty()),
            ..Connection::default()
        }
    }

    pub fn names_namespace(&self) -> bool {
        self.namespace.as_ref().is_some_and(|name| !name.is_empty())
    }

    pub fn namespace(&self) -> Option<String> {
        let given = self.namespace.clone().filter(|name| !name.is_empty());
        given.or_else(|| self.connection().namespace())
    }
}

fn helm_version() -> impl TypedValueParser<Value = HelmVersion> {
    PossibleValuesParser::new(["3", "4"]).map(|major| if major == "3" { HelmVersion::V3 } else { HelmVersion::V4 })
}
