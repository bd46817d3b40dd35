//! The flags that describe a cluster to a command that asks none.

use anyhow::Result;
use chartroom_model::RenderOptions;
use clap::Args;

use super::GlobalFlags;
use super::values::read_files;

#[derive(Args)]
pub struct CapabilityFlags {
    /// The Kubernetes version in .Capabilities [default: that of the Helm version]
    #[arg(long, value_name = "VERSION")]
    pub kube_version: Option<String>,
    /// API versions to add to .Capabilities
    #[arg(short, long, value_name = "GROUP/VERSION", value_delimiter = ',')]
    pub api_versions: Vec<String>,
    /// CRDs to validate custom resources against, besides the chart's own
    #[arg(long, value_name = "FILE")]
    crds: Vec<String>,
}

impl CapabilityFlags {
    /// The options that these flags and the global ones give.
    pub fn options(&self, global: &GlobalFlags) -> Result<RenderOptions> {
        Ok(RenderOptions {
            kube_version: self.kube_version.clone().filter(|text| !text.is_empty()),
            api_versions: self.api_versions.iter().filter(|name| !name.is_empty()).cloned().collect(),
            crds: read_files(&self.crds)?,
            ..global.options()
        })
    }
}
