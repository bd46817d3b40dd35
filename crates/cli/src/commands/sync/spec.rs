//! Turns a release of Skaffold's into a chart, a spec and the options to deploy them with.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use chartroom_agent::{Intent, Proposal};
use chartroom_chart::Chart;
use chartroom_model::{RenderSpec, Strategy};
use chartroom_remote::Versions;
use chartroom_session::{Job, load_chart};
use chartroom_sources::skaffold::{Images, Release};
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::flags::{
    ChartFlags, ClusterFlags, GlobalFlags, ProposalFlags, StrategyFlags, Target, like_helm, read_files, values_spec,
};

/// Words that Skaffold passes on to Helm, read as `chartroom upgrade` reads its flags.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct HelmWords {
    #[command(flatten)]
    flags: ProposalFlags,
    #[command(flatten)]
    strategy: StrategyFlags,
    #[command(flatten)]
    global: GlobalFlags,
    /// A missing release is installed anyway, and no notes are printed.
    #[arg(short = 'i', long = "install", alias = "hide-notes")]
    _install: bool,
}

impl HelmWords {
    /// The error is the first line of clap's, since the rest is the usage of a command that nobody typed.
    pub fn read(words: &[String]) -> Result<Self> {
        let matches = like_helm(Self::command()).try_get_matches_from(words);
        let read = matches.and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
            let text = error.to_string();
            let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
            anyhow!("chartroom sync does not support these flags: {cause}")
        })?;
        read.flags.check()?;
        read.flags.render.check_for_cluster(false)?;
        let stray = read.flags.render.chart_argument();
        ensure!(stray.is_none(), "{:?} is not a flag", stray.unwrap_or_default());
        Ok(read)
    }

    pub fn target(&self) -> Target {
        self.global.typed()
    }
}

/// What the command line and the environment say about every release.
pub struct Common<'a> {
    pub global: &'a GlobalFlags,
    /// Where the user sends every release, as far as that is said.
    pub target: Target,
    /// The words after `--`.
    pub extra_words: &'a [String],
    /// Those words, read.
    pub extra: &'a HelmWords,
    pub images: &'a Images,
    pub is_dry: bool,
}

/// A release, for either an install or an upgrade. Its keys overrule the file's `flags`, and the user's flags both.
pub struct ReleaseSpec<'a> {
    release: &'a Release,
    common: &'a Common<'a>,
    /// The file's flags.
    listed: HelmWords,
    /// The file's flags and then the user's.
    joined: HelmWords,
    pub global: GlobalFlags,
}

impl<'a> ReleaseSpec<'a> {
    /// `words` is the list in `flags` that applies.
    pub fn new(release: &'a Release, words: &[String], common: &'a Common<'a>) -> Result<Self> {
        let read =
            |words: &[String]| HelmWords::read(words).map_err(|cause| anyhow!("{}: {cause}", release.flags.place));
        let listed = read(words)?;
        let joined = read(&[words, common.extra_words].concat())?;
        let own =
            Target { namespace: given(&release.namespace), context: given(&release.kube_context), kubeconfig: None };
        let mut global = common.global.aimed_at(common.target.clone().or(own).or(listed.target()));
        global.debug |= joined.global.debug;
        Ok(Self { release, common, listed, joined, global })
    }

    pub fn cluster_flags(&self) -> &ClusterFlags {
        &self.joined.flags.cluster
    }

    fn chart_flags(&self) -> ChartFlags {
        let mut flags = self.joined.flags.render.chart.clone();
        let extra = &self.common.extra.flags.render.chart.source;
        flags.source.repo = extra.repo.clone().or(given(&self.release.repo)).or(flags.source.repo);
        flags.source.version = extra.version.clone().or(given(&self.release.version)).or(flags.source.version);
        flags
    }

    /// Whether the chart is a remote one with no version.
    pub fn floats(&self) -> bool {
        self.chart_flags().source.reference(&self.release.chart).floats()
    }

    /// Loads the chart. The dependencies that a local one lacks go into its folder, or in a dry run into memory.
    pub fn chart(&self) -> Result<Chart> {
        let mut flags = self.chart_flags();
        // A dry run refuses the same charts as the run that it foretells.
        flags.source.access.will_deploy = true;
        let helm = self.global.helm;
        let sizes = self.joined.flags.render.limits.sizes();
        let folder = Path::new(&self.release.chart);
        let versions = if self.release.builds_dependencies { Versions::Locked } else { Versions::Newest };
        if folder.is_dir() && self.common.is_dry && (self.release.builds_dependencies || flags.dependency_update) {
            let files = flags.source.access.files_with_dependencies(folder, versions, helm, sizes)?;
            return Ok(load_chart(files, helm, sizes).map_err(|failure| failure.explain(false))?);
        }
        if folder.is_dir() && self.release.builds_dependencies {
            flags.source.access.build_dependencies(folder, helm, sizes)?;
        }
        flags.load(&self.release.chart, helm, sizes)
    }

    /// Reads the values files.
    pub fn render(&self, namespace: &str) -> Result<RenderSpec> {
        let release = self.release;
        let before = &self.listed.flags.render.values;
        let after = &self.common.extra.flags.render.values;
        let names: Vec<_> = before.files().chain(&release.values_files).chain(after.files()).cloned().collect();
        let mut files = read_files(&names)?;
        files.extend(release.overrides.clone());
        let settings = [before.settings(), release.settings.clone(), after.settings()].concat();
        let mut options = self.joined.flags.render.options(&self.global)?;
        options.release.name = Some(release.name.clone());
        options.release.namespace = Some(namespace.into());
        options.images = self.common.images.by_repository();
        Ok(RenderSpec { values: values_spec(files, settings, self.global.helm)?, options })
    }

    pub fn proposal<'j>(&self, job: &'j Job) -> Proposal<'j> {
        // Given no values, Helm keeps the installed ones, so taking the last one out of the file would do nothing.
        let strategy = match self.joined.strategy.strategy() {
            Strategy::Default if job.user.values.is_empty() => Strategy::ResetValues,
            chosen => chosen,
        };
        let mut proposal = self.joined.flags.proposal(job, Intent::InstallOrUpgrade, strategy);
        proposal.apply_options.create_namespace |= self.release.create_namespace;
        if self.release.wait && !self.common.extra.flags.names_wait() {
            proposal.apply_options.wait = true;
            proposal.apply_options.legacy_wait = false;
        }
        proposal
    }
}

fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}
