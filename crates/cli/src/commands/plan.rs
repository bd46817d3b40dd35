//! `chartroom plan`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use chartroom_agent::{Intent, Planned, Proposal};
use chartroom_chart::UserValues;
use clap::Args;
use tempfile::NamedTempFile;

use crate::flags::{GlobalFlags, ProposalFlags, ReportFlags, StrategyFlags};
use crate::report;

#[derive(Args)]
#[command(mut_arg("arguments", |arg| arg.value_name("NAME CHART").help("The release's name, and then the chart")))]
pub struct Plan {
    /// Save the plan for chartroom apply. It holds Secret data, so only its owner can read it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A release that does not exist is planned as an install anyway.
    #[arg(short = 'i', long = "install", hide = true)]
    _install: bool,
    #[command(flatten)]
    flags: ProposalFlags,
    #[command(flatten)]
    strategy: StrategyFlags,
    #[command(flatten)]
    report: ReportFlags,
}

impl Plan {
    pub fn run(mut self, global: &GlobalFlags) -> Result<ExitCode> {
        let job = self.flags.gather(global, UserValues::recording(), false)?;
        let (cluster, namespace) = self.flags.cluster.connect(global)?;
        let proposal = self.flags.proposal(&job, namespace, Intent::InstallOrUpgrade)?;
        let mut proposal = Proposal { strategy: self.strategy.strategy(), ..proposal };
        self.report.configure(&mut proposal.settings);
        let Planned { review, saved } = cluster.plan(&proposal, &cluster.history_for(&proposal)?)?;
        let status = self.report.print(&review)?;
        if let Some(path) = &self.out {
            write_private(path, &saved.to_bytes()?).with_context(|| format!("cannot write {}", path.display()))?;
            let next = match (saved.refusals.is_empty(), saved.data_loss.is_empty()) {
                (false, _) => "It cannot succeed as it is, so chartroom apply will refuse it.".into(),
                (_, false) => {
                    format!("It loses data. To carry it out: chartroom apply {} --allow-data-loss", path.display())
                }
                _ => format!("To carry it out: chartroom apply {}", path.display()),
            };
            let _ = writeln!(
                std::io::stderr(),
                "{}",
                report::printable(&format!("\nSaved the plan for {}. {next}", saved.cluster))
            );
        }
        Ok(status)
    }
}

/// A temporary file has mode 0600 from the start, and replaces an earlier file whole, whatever that one's mode.
fn write_private(path: &Path, contents: &[u8]) -> Result<()> {
    anyhow::ensure!(path.metadata().map_or(true, |it| it.is_file()), "it is not a regular file");
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}
