//! `chartroom plan`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use chartroom_agent::{History, Intent, Planned, Proposal};
use chartroom_chart::UserValues;
use chartroom_kube_model::Merge;
use chartroom_protocol::{Installed, Past};
use chartroom_release::Status;
use chartroom_review::input;
use clap::Args;

use crate::flags::{GlobalFlags, ProposalFlags, ReportFlags, ShareFlags, StrategyFlags};
use crate::{local, report, shared};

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
    #[command(flatten)]
    share: ShareFlags,
}

impl Plan {
    pub fn run(mut self, global: &GlobalFlags) -> Result<ExitCode> {
        let discussion = self.share.discussion()?;
        let job = self.flags.gather(global, UserValues::recording(), false)?;
        let (cluster, namespace) = self.flags.cluster.connect(global)?;
        let proposal = self.flags.proposal(&job, namespace, Intent::InstallOrUpgrade)?;
        let mut proposal = Proposal { strategy: self.strategy.strategy(), ..proposal };
        self.report.configure(&mut proposal.settings);
        let history = cluster.history_for(&proposal)?;
        let Planned { review, saved, live, capabilities } = cluster.plan(&proposal, &history, &discussion.comments)?;
        let status = self.report.print(&review)?;
        if let Some(path) = &self.out {
            local::write_private(path, &saved.to_bytes()?)
                .with_context(|| format!("cannot write {}", path.display()))?;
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
        self.share.save(&review, discussion, || {
            let release = upgraded(&history).as_ref().map(shared::release).transpose()?.unwrap_or_default();
            let past = Past {
                installed: Installed { release, ..Installed::default() },
                live: shared::objects(&live),
                ..Past::default()
            };
            let mut settings = proposal.settings.clone();
            settings.options.capabilities = capabilities;
            shared::upgrade(&job, past, proposal.strategy, &settings)
        })?;
        Ok(status)
    }
}

/// What the upgrade starts from, unless it is an install.
fn upgraded(history: &History) -> Option<input::History> {
    let latest = history.latest().filter(|_| !history.is_vacant())?;
    let deployed = history.revisions.iter().rfind(|it| it.status() == Status::Deployed).unwrap_or(latest);
    Some(input::History {
        deployed: deployed.release.clone(),
        latest_revision: latest.number(),
        latest_merge: if latest.release.is_server_side() { Merge::ServerSide } else { Merge::ClientSide },
        is_pending: latest.status().is_pending(),
    })
}
