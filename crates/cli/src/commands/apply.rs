//! `chartroom apply`

use anyhow::{Context, Result, ensure};
use chartroom_agent::SavedPlan;
use clap::Args;

use crate::flags::{ApplyFlags, ClusterFlags, GlobalFlags, SummaryFlags};
use crate::{local, report};

#[derive(Args)]
#[command(mut_arg("hide_secret", |arg| arg.hide(true)))]
pub struct Apply {
    /// What chartroom plan --out wrote
    #[arg(value_name = "FILE")]
    file: String,
    /// Go ahead even though the plan has a data-loss finding
    #[arg(long)]
    allow_data_loss: bool,
    #[command(flatten)]
    apply_options: ApplyFlags,
    #[command(flatten)]
    summary: SummaryFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Apply {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        self.summary.check(None)?;
        let mut plan = SavedPlan::read(&local::input(&self.file)?).context(self.file.clone())?;
        plan.apply_options = self.apply_options.over(plan.apply_options.clone());
        let (cluster, namespace) = self.cluster.connect_to_change(global)?;
        let planned = &plan.release.namespace;
        ensure!(
            !global.names_namespace() || namespace == *planned,
            "the plan is for the namespace {planned}, not {namespace}"
        );
        let revision = cluster.observed(report::progress(true)).apply(&plan, self.allow_data_loss)?;
        let done = if plan.is_install() { "installed" } else { "upgraded" };
        self.summary.say(&format!("Release {:?} has been {done} as planned.", plan.release.name))?;
        self.summary.print(revision, plan.helm(), false)
    }
}
