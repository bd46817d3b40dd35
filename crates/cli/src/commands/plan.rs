//! `chartroom plan`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use chartroom_agent::{Intent, Proposal};
use chartroom_session::{Job, mark_seen};
use clap::Args;

use crate::flags::{GlobalFlags, ProposalFlags, ReportFlags, ShareFlags, StrategyFlags};
use crate::{host, report};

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
        self.flags.will_deploy(self.out.is_some());
        let options = self.report.options();
        let (chart, spec) = self.flags.checked(false)?.read(global)?;
        let mut job = Job::new(chart, &spec, host::env()?).map_err(|failure| failure.explain(options.show_secrets))?;
        let (cluster, namespace) = self.flags.cluster.connect(global)?;
        job.options.release.namespace = namespace;
        let proposal = Proposal {
            review: options,
            ..self.flags.proposal(&job, Intent::InstallOrUpgrade, self.strategy.strategy())
        };
        let history = cluster.history_for(&proposal)?;
        let planned = cluster.plan(&proposal, &history, &discussion.comments)?;
        let offline = || anyhow::Ok(planned.offline(spec.clone(), proposal.flags, &history)?);
        let saved = &planned.saved;
        let mut review = planned.review.clone();
        if !discussion.ticks.is_empty() {
            mark_seen(&mut review, &job.chart, &offline()?, &discussion)?;
        }
        let status = self.report.print(&review, &self.flags.render)?;
        if let Some(path) = &self.out {
            chartroom_remote::save(path, &saved.to_bytes()?, chartroom_remote::Destination::Private)?;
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
        self.share.save(&review, discussion, &job.chart, offline)?;
        Ok(status)
    }
}
