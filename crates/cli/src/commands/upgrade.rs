//! `chartroom upgrade`

use anyhow::{Context, Result};
use chartroom_agent::{Decision, Intent};
use chartroom_model::{FindingKind, Severity};
use chartroom_session::Job;
use clap::Args;

use super::install::deploy;
use crate::flags::{DryRunFlag, GlobalFlags, ProposalFlags, StrategyFlags, SummaryFlags};
use crate::report;

const FAILED: &str = "UPGRADE FAILED";

#[derive(Args)]
#[command(mut_arg("arguments", |arg| arg.value_name("NAME CHART").help("The release's name, and then the chart")))]
pub struct Upgrade {
    /// Install the release if it does not exist
    #[arg(short, long)]
    install: bool,
    /// Upgrade only if the chart, the values or the objects differ in more than randomness and time
    #[arg(long)]
    if_changed: bool,
    #[command(flatten)]
    dry_run: DryRunFlag,
    #[command(flatten)]
    flags: ProposalFlags,
    #[command(flatten)]
    strategy: StrategyFlags,
    #[command(flatten)]
    summary: SummaryFlags,
}

impl Upgrade {
    pub fn run(mut self, global: &GlobalFlags) -> Result<()> {
        let dry_run = self.dry_run.mode();
        let intent = if self.install { Intent::InstallOrUpgrade } else { Intent::Upgrade };
        self.summary.check(dry_run)?;
        self.flags.will_deploy(dry_run.is_none());
        let mut job = self.flags.checked(false)?.job(global, if self.if_changed { Job::new } else { Job::quick })?;
        let (cluster, namespace) = self.flags.cluster.connect_to_change(global)?;
        job.options.release.namespace = namespace;
        let proposal = self.flags.proposal(&job, intent, self.strategy.strategy());
        let mut history = cluster.history_for(&proposal).context(FAILED)?;
        let name = history.name.clone();
        if self.install && history.is_vacant() {
            self.summary.say(&format!("Release {name:?} does not exist. Installing it now."))?;
            return self.summary.print(deploy(&cluster, &proposal, &history, dry_run)?, global.helm, global.debug);
        }
        if self.if_changed {
            let decision = cluster.decide(&proposal, &history).context(FAILED)?;
            let reason = report::printable(&decision.reason);
            if let Some(latest) = history.revisions.pop_if(|_| !decision.changed) {
                self.summary.say(&format!("Release {name:?} is unchanged, and was not upgraded: {reason}."))?;
                return self.summary.print(latest, global.helm, global.debug);
            }
            self.summary.say(&format!("Release {name:?} needs an upgrade: {reason}."))?;
            warn_of_churn(&decision);
        }
        let revision = deploy(&cluster, &proposal, &history, dry_run).context(FAILED)?;
        self.summary.say(&format!("Release {name:?} has been upgraded. Happy Helming!"))?;
        self.summary.print(revision, global.helm, global.debug)
    }
}

/// Tells of the passwords and keys that the upgrade will draw anew.
fn warn_of_churn(decision: &Decision) {
    let findings = decision.review.iter().flat_map(|review| &review.findings);
    let churn = findings.filter(|it| it.kind == FindingKind::UnstableField && it.severity != Severity::Info);
    report::warnings(&churn.map(|finding| finding.message.clone()).collect::<Vec<_>>());
}
