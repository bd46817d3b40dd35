//! `chartroom rollback`

use anyhow::{Result, ensure};
use chartroom_agent::ApplyOptions;
use chartroom_model::Strategy;
use chartroom_session::{asked_merge, merge_flags};
use clap::Args;

use crate::flags::{ApplyFlags, ClusterFlags, DryRunFlag, GlobalFlags, MergeFlags};
use crate::report;

#[derive(Args)]
#[command(mut_arg("take_ownership", |arg| arg.hide(true)), mut_arg("rollback_on_failure", |arg| arg.hide(true)))]
pub struct Rollback {
    /// The release's name
    name: String,
    /// The revision to return to [default: the one before the latest]
    revision: Option<u32>,
    #[command(flatten)]
    dry_run: DryRunFlag,
    /// Helm 3's, which chartroom refuses.
    #[arg(long, hide = true)]
    recreate_pods: bool,
    #[command(flatten)]
    merge: MergeFlags,
    #[command(flatten)]
    apply_options: ApplyFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Rollback {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        ensure!(!self.recreate_pods, "chartroom does not support Helm's flag --recreate-pods");
        ensure!(!self.apply_options.rollback_on_failure, "this command does not take --rollback-on-failure");
        let flags = self.merge.spec(Strategy::Default);
        let rollback = chartroom_agent::Rollback {
            revision: self.revision.filter(|&number| number > 0),
            merge: asked_merge(flags, global.helm)?,
            flags: merge_flags(flags),
            no_hooks: flags.no_hooks,
            dry_run: self.dry_run.mode().is_some(),
            apply_options: self.apply_options.over(ApplyOptions::default()),
        };
        let (cluster, namespace) = self.cluster.connect_to_change(global)?;
        cluster.rollback(&namespace, &self.name, &rollback)?;
        report::output(b"Rollback was a success! Happy Helming!\n")
    }
}
