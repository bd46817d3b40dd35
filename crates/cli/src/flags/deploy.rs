//! The flags of the commands that install, upgrade or remove a release.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use chartroom_agent::{ApplyOptions, DryRun, Intent, Proposal, Revision};
use chartroom_model::Strategy;
use chartroom_session::Job;
use chartroom_template::parse_duration;
use chartroom_value::HelmVersion;
use clap::{Args, ValueEnum};

use super::{ClusterFlags, MergeFlags, RenderFlags};
use crate::report;
use crate::report::releases::{self, Format, Summary};

/// What `install`, `upgrade` and `plan` share.
#[derive(Args)]
#[command(mut_args = |arg| match arg.get_id().as_str() {
    "kube_version" | "api_versions" | "is_upgrade" | "generate_name" | "name_template" => arg.hide(true),
    _ => arg,
})]
pub struct ProposalFlags {
    /// Create the namespace when installing, if it is missing
    #[arg(long)]
    create_namespace: bool,
    /// Do not install what is in crds/
    #[arg(long)]
    skip_crds: bool,
    /// Labels for the release's records: key1=val1,key2=val2; null removes one
    #[arg(short, long, value_name = "KEY=VALUE", value_delimiter = ',', value_parser = label)]
    labels: Vec<(String, String)>,
    /// What the history is to say of this revision
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Include the notes of subcharts
    #[arg(long)]
    render_subchart_notes: bool,
    #[command(flatten)]
    pub render: RenderFlags,
    #[command(flatten)]
    merge: MergeFlags,
    #[command(flatten)]
    apply_options: ApplyFlags,
    #[command(flatten)]
    pub cluster: ClusterFlags,
    #[command(flatten)]
    foreign: ForeignFlags,
}

impl ProposalFlags {
    /// Checks the flags, and settles the release's name. Only an install may generate that.
    pub fn checked(&mut self, may_generate_name: bool) -> Result<&RenderFlags> {
        self.check()?;
        self.render.name_for_cluster(may_generate_name)?;
        Ok(&self.render)
    }

    /// Says whether the chart may be written to a cluster. It must come before the chart is fetched.
    pub fn will_deploy(&mut self, will: bool) {
        self.render.chart.source.access.will_deploy = will;
    }

    /// Refuses, by name, the flags of Helm's that chartroom lacks.
    pub fn check(&self) -> Result<()> {
        self.foreign.check()
    }

    pub fn names_wait(&self) -> bool {
        self.apply_options.waiting.wait.is_some()
    }

    pub fn proposal<'a>(&self, job: &'a Job, intent: Intent, strategy: Strategy) -> Proposal<'a> {
        let description = self.description.clone().filter(|text| !text.is_empty());
        let apply_options =
            ApplyOptions { create_namespace: self.create_namespace, description, ..ApplyOptions::default() };
        Proposal {
            flags: self.merge.spec(strategy),
            intent,
            labels: self.labels.iter().cloned().collect(),
            skip_crds: self.skip_crds,
            subchart_notes: self.render_subchart_notes,
            apply_options: self.apply_options.over(apply_options),
            ..Proposal::new(job)
        }
    }
}

fn label(text: &str) -> Result<(String, String), String> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("must be formatted as key=value".into())
}

/// Helm's flags that are refused by name, and those that have nothing to do here.
#[derive(Args)]
struct ForeignFlags {
    #[arg(long, hide = true)]
    post_renderer: Option<String>,
    #[arg(long, hide = true)]
    enable_dns: bool,
    #[arg(long, hide = true)]
    verify: bool,
    #[arg(long = "keyring", alias = "post-renderer-args", hide = true)]
    _idle_option: Option<String>,
    /// The API server validates, whatever Helm is told.
    #[arg(long = "disable-openapi-validation", hide = true)]
    _idle_switch: bool,
}

impl ForeignFlags {
    fn check(&self) -> Result<()> {
        let has_renderer = self.post_renderer.as_ref().is_some_and(|name| !name.is_empty());
        let flags = [("post-renderer", has_renderer), ("enable-dns", self.enable_dns), ("verify", self.verify)];
        match flags.iter().find(|(_, is_given)| *is_given) {
            Some((flag, _)) => bail!("chartroom does not support Helm's flag --{flag}"),
            None => Ok(()),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Waiting and failing")]
pub struct WaitFlags {
    /// Wait until the objects are ready, or gone; legacy judges as Helm 3 does, and hookOnly waits for hooks alone
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "watcher")]
    wait: Option<Wait>,
    /// How long any one wait may last, such as 90s or 10m [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Wait {
    #[value(alias = "true")]
    Watcher,
    Legacy,
    #[value(name = "hookOnly", alias = "false")]
    HookOnly,
}

impl WaitFlags {
    /// `apply_options`, changed by the flags that were given.
    pub fn over(&self, apply_options: ApplyOptions) -> ApplyOptions {
        let wait = self.wait.map_or(apply_options.wait, |how| how != Wait::HookOnly);
        let legacy_wait = self.wait.map_or(apply_options.legacy_wait, |how| how == Wait::Legacy);
        ApplyOptions { wait, legacy_wait, timeout: self.timeout.unwrap_or(apply_options.timeout), ..apply_options }
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    parse_duration(text.as_bytes())?.try_into().map(Duration::from_nanos).map_err(|_| "must not be negative".into())
}

#[derive(Args)]
#[command(next_help_heading = "Waiting and failing")]
pub struct ApplyFlags {
    #[command(flatten)]
    waiting: WaitFlags,
    /// With --wait, wait for Jobs to complete too
    #[arg(long)]
    wait_for_jobs: bool,
    /// Roll a failed upgrade back, or uninstall a failed install; implies --wait
    #[arg(long, visible_alias = "atomic")]
    pub rollback_on_failure: bool,
    /// Delete the objects that a failed upgrade or rollback created
    #[arg(long)]
    cleanup_on_fail: bool,
    /// The most revisions to keep, or 0 for all [default: $HELM_MAX_HISTORY, or 10]
    #[arg(long, value_name = "COUNT")]
    history_max: Option<isize>,
}

impl ApplyFlags {
    /// `apply_options`, changed by the flags that were given.
    pub fn over(&self, apply_options: ApplyOptions) -> ApplyOptions {
        let history_max = self.history_max.or_else(|| std::env::var("HELM_MAX_HISTORY").ok()?.parse().ok());
        self.waiting.over(ApplyOptions {
            wait_for_jobs: apply_options.wait_for_jobs || self.wait_for_jobs,
            rollback_on_failure: apply_options.rollback_on_failure || self.rollback_on_failure,
            cleanup_on_fail: apply_options.cleanup_on_fail || self.cleanup_on_fail,
            history_max: history_max.map_or(apply_options.history_max, |count| count.max(0).unsigned_abs()),
            ..apply_options
        })
    }
}

#[derive(Args)]
pub struct DryRunFlag {
    /// Change nothing; with server, lookup sees the cluster. Only chartroom plan tries the writes
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_missing_value = "client")]
    dry_run: Option<Mode>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    #[value(alias = "false")]
    None,
    #[value(alias = "true")]
    Client,
    Server,
}

impl DryRunFlag {
    pub fn mode(&self) -> Option<DryRun> {
        match self.dry_run? {
            Mode::None => None,
            Mode::Client => Some(DryRun::Client),
            Mode::Server => Some(DryRun::Server),
        }
    }
}

/// What is printed after an install or an upgrade.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct SummaryFlags {
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
    /// Leave the chart's notes out
    #[arg(long)]
    hide_notes: bool,
    /// In a dry run, leave Secrets out of the manifest
    #[arg(long)]
    hide_secret: bool,
}

impl SummaryFlags {
    pub fn check(&self, dry_run: Option<DryRun>) -> Result<()> {
        ensure!(!self.hide_secret || dry_run.is_some(), "hiding Kubernetes secrets requires a dry-run mode");
        Ok(())
    }

    /// Prints a line that is for people only.
    pub fn say(&self, line: &str) -> Result<()> {
        if self.output == Format::Table { report::output(format!("{line}\n").as_bytes()) } else { Ok(()) }
    }

    pub fn print(&self, revision: Revision, helm: HelmVersion, is_verbose: bool) -> Result<()> {
        let mut release = revision.release.as_written_by(helm);
        if self.hide_secret {
            release.manifest = releases::without_secrets(&release.manifest, helm);
        }
        let summary = Summary { release: &release, helm, is_verbose, hides_notes: self.hide_notes };
        self.output.print(&release, || summary.text())
    }
}
