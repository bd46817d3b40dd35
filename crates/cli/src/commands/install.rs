//! `chartroom install`

use anyhow::{Context, Result};
use chartroom_agent::{Cluster, DryRun, ErrorKind, History, Intent, Proposal, Revision, dry_run_install};
use chartroom_model::Strategy;
use chartroom_session::Job;
use clap::Args;

use crate::flags::{DryRunFlag, GlobalFlags, ProposalFlags, SummaryFlags};
use crate::report;

#[derive(Args)]
#[command(mut_arg("generate_name", |arg| arg.hide(false).help("Leave NAME out, and make one from the chart's and the time")))]
#[command(mut_arg("name_template", |arg| arg.hide(false)))]
#[command(mut_arg("server_side", |arg| arg.num_args(0..=1).require_equals(true).default_missing_value("true")))]
pub struct Install {
    /// Take the name of a release that failed, or that was uninstalled with its history kept
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    dry_run: DryRunFlag,
    #[command(flatten)]
    flags: ProposalFlags,
    #[command(flatten)]
    summary: SummaryFlags,
}

impl Install {
    pub fn run(mut self, global: &GlobalFlags) -> Result<()> {
        let revision = self.install(global).context("INSTALLATION FAILED")?;
        self.summary.print(revision, global.helm, global.debug)
    }

    fn install(&mut self, global: &GlobalFlags) -> Result<Revision> {
        let dry_run = self.dry_run.mode();
        let intent = if self.replace { Intent::Replace } else { Intent::Install };
        self.summary.check(dry_run)?;
        self.flags.will_deploy(dry_run.is_none());
        let mut job = self.flags.checked(true)?.job(global, Job::quick)?;
        if dry_run == Some(DryRun::Client) {
            return Ok(dry_run_install(&self.flags.proposal(&job, intent, Strategy::Default))?);
        }
        let (cluster, namespace) = self.flags.cluster.connect_to_change(global)?;
        job.options.release.namespace = namespace;
        let proposal = self.flags.proposal(&job, intent, Strategy::Default);
        let mut history = cluster.history_for(&proposal)?;
        // Helm's dry run does not mind a name that is in use.
        history.revisions.retain(|_| dry_run.is_none());
        Ok(deploy(&cluster, &proposal, &history, dry_run)?)
    }
}

pub fn deploy(
    cluster: &Cluster,
    proposal: &Proposal,
    history: &History,
    dry_run: Option<DryRun>,
) -> chartroom_agent::Result<Revision> {
    match dry_run {
        Some(mode) => cluster.dry_run(proposal, history, mode),
        None => cluster.deploy(proposal, history).inspect_err(|error| {
            if error.kind == ErrorKind::Interrupted {
                let _ = report::output(format!("Release {} has been cancelled.\n", history.name).as_bytes());
            }
        }),
    }
}
