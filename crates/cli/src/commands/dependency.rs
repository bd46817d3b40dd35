//! `chartroom dependency`

use std::path::PathBuf;

use anyhow::Result;
use chartroom_chart::SizeLimits;
use chartroom_remote::Versions;
use clap::{Args, Subcommand};

use crate::flags::{AccessFlags, GlobalFlags};

#[derive(Subcommand)]
pub enum Dependency {
    /// Fetch the versions in Chart.lock
    Build(Target),
    /// Fetch the newest versions that Chart.yaml allows, and write them to Chart.lock
    #[command(alias = "up")]
    Update(Target),
}

#[derive(Args)]
pub struct Target {
    /// The chart's folder
    #[arg(default_value = ".")]
    chart: PathBuf,
    #[command(flatten)]
    access: AccessFlags,
}

impl Dependency {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        let (target, versions) = match self {
            Self::Build(target) => (target, Versions::Locked),
            Self::Update(target) => (target, Versions::Newest),
        };
        target.access.fetch_dependencies(&target.chart, versions, global.helm, SizeLimits::default())
    }
}
