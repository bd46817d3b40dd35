//! `chartroom uninstall`

use anyhow::Result;
use chartroom_agent::{ApplyOptions, Cascade, ErrorKind, UninstallOptions};
use clap::{Args, ValueEnum};

use crate::flags::{ClusterFlags, GlobalFlags, WaitFlags};
use crate::report;

#[derive(Args)]
pub struct Uninstall {
    /// The releases' names
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    /// Keep the records, and mark the release uninstalled
    #[arg(long)]
    keep_history: bool,
    /// Take a release that does not exist for uninstalled
    #[arg(long)]
    ignore_not_found: bool,
    /// What becomes of the objects' dependents
    #[arg(long, value_name = "HOW", default_value = "background")]
    cascade: Dependents,
    /// Run no hooks
    #[arg(long)]
    no_hooks: bool,
    /// Change nothing
    #[arg(long)]
    dry_run: bool,
    /// What the history is to say of the uninstall
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    waiting: WaitFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dependents {
    Background,
    Foreground,
    Orphan,
}

impl Uninstall {
    pub fn run(&self, global: &GlobalFlags) -> Result<()> {
        let Self { keep_history, no_hooks, dry_run, .. } = *self;
        let cascade = match self.cascade {
            Dependents::Background => Cascade::Background,
            Dependents::Foreground => Cascade::Foreground,
            Dependents::Orphan => Cascade::Orphan,
        };
        let description = self.description.clone().filter(|text| !text.is_empty());
        let apply_options = self.waiting.over(ApplyOptions { description, ..ApplyOptions::default() });
        let options = UninstallOptions { keep_history, cascade, no_hooks, dry_run, apply_options };
        let (cluster, namespace) = self.cluster.connect_to_change(global)?;
        for name in &self.names {
            let kept = match cluster.uninstall(&namespace, name, &options) {
                Err(error) if error.kind == ErrorKind::NoRelease && self.ignore_not_found => Vec::new(),
                kept => kept?,
            };
            let mut text: String = kept.iter().map(|object| format!("[{}] {}\n", object.kind, object.name)).collect();
            if !text.is_empty() {
                text = format!("These resources were kept due to the resource policy:\n{text}\n");
            }
            report::output(format!("{text}release \"{name}\" uninstalled\n").as_bytes())?;
        }
        Ok(())
    }
}
