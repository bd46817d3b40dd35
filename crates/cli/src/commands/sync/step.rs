//! What `sync` does about one release.

use std::path::Path;

use anyhow::Result;
use chartroom_agent::{Cluster, Decision, DryRun, Intent, Proposal};
use chartroom_model::{FindingKind, Severity, Strategy};
use chartroom_session::Job;
use chartroom_sources::skaffold::{Images, Release};

use super::helm::{Commands, HelmCommand};
use crate::report;

/// When an installed release is upgraded.
#[derive(Clone, Copy)]
pub struct Rule {
    /// Always or never, or with `None` when it changed.
    pub upgrades: Option<bool>,
    /// The key or the variable that says so.
    pub source: &'static str,
}

pub struct Step {
    cluster: Cluster,
    namespace: String,
    command: HelmCommand,
    job: Job,
    rule: Rule,
}

impl Step {
    /// Finds the cluster, and reads the chart and the values.
    pub fn prepare(release: &Release, commands: Commands, rule: Rule, images: &Images) -> Result<Self> {
        let Commands { install, upgrade } = commands;
        let (cluster, namespace) = upgrade.flags.cluster.connect_to_change(&upgrade.global)?;
        let mut command = if cluster.history(&namespace, &release.name)?.is_vacant() { install } else { upgrade };
        let (render, helm) = (&command.flags.render, command.global.helm);
        let reference = render.chart.source.reference(&release.chart);
        if release.builds_dependencies && Path::new(&release.chart).is_dir() {
            render.chart.source.access.build_dependencies(Path::new(&release.chart), helm, render.limits.sizes())?;
        }
        let floats = reference.floats();
        let mut job = command.flags.checked(false)?.job(&command.global, Job::new)?;
        job.options.release.namespace.clone_from(&namespace);
        job.options.images = images.by_repository();
        let step = Self { cluster, namespace, command, job, rule };
        if floats {
            let newest = &step.job.chart.metadata().version;
            step.alarm(&format!(
                "its remote chart has no version, so any run may bring a new one; to stay put, add version: {newest}"
            ));
        }
        Ok(step)
    }

    /// What tells it from every other release.
    pub fn identity(&self) -> Result<(String, String)> {
        Ok((self.cluster.identity()?.server, self.label()))
    }

    pub fn label(&self) -> String {
        format!("release {:?} in namespace {:?}", self.job.options.release.name, self.namespace)
    }

    /// Decides only now, since an earlier release may have changed what this one's templates see.
    pub fn take(&self, is_dry: bool) -> Result<()> {
        let proposal = self.proposal();
        let history = self.cluster.history_for(&proposal)?;
        let (decision, source) = (self.cluster.decide(&proposal, &history), self.rule.source);
        if !history.is_vacant() && self.rule.upgrades == Some(false) {
            self.say(&format!("skip, because {source} is false"))?;
            match decision {
                Ok(Decision { changed: false, .. }) => {}
                Ok(Decision { reason, .. }) => self.alarm(&format!("it changed, and is NOT upgraded: {reason}")),
                Err(error) => self.alarm(&format!("it is skipped, and may have changed: {error}")),
            }
            return Ok(());
        }
        let decision = decision?;
        let (verb, reason) = match (&decision.reason, decision.changed, self.rule.upgrades) {
            (reason, ..) if history.is_vacant() => ("install", reason.clone()),
            (reason, true, _) => ("upgrade", reason.clone()),
            (_, _, Some(true)) => ("upgrade", format!("{source} is true")),
            (reason, ..) => return self.say(&format!("unchanged: {reason}")),
        };
        self.say(&format!("{}{verb}, because {reason}", if is_dry { "would " } else { "" }))?;
        self.warn_of_losses(&decision);
        if !is_dry {
            let revision = self.cluster.deploy(&proposal, &history)?;
            return self.say(&format!("deployed revision {}", revision.number()));
        }
        // Only a warning, since what is missing may come with an earlier release.
        if let Err(error) = self.cluster.rehearse(&proposal, &history, DryRun::Server) {
            self.alarm(&format!("as the cluster is now, that would fail: {error}"));
        }
        Ok(())
    }

    fn proposal(&self) -> Proposal<'_> {
        // Given no values, Helm keeps the installed ones, so taking the last one out of the file would do nothing.
        let strategy = match self.command.strategy.strategy() {
            Strategy::Default if self.job.user.values.is_empty() => Strategy::ResetValues,
            chosen => chosen,
        };
        self.command.flags.proposal(&self.job, Intent::InstallOrUpgrade, strategy)
    }

    fn warn_of_losses(&self, decision: &Decision) {
        let findings = decision.review.iter().flat_map(|review| &review.findings);
        for finding in findings.filter(|finding| finding.severity != Severity::Info) {
            let is_secret = finding.object_ref.as_ref().is_some_and(|it| it.group.is_empty() && it.kind == "Secret");
            match finding.kind {
                FindingKind::UnstableField if is_secret => {
                    self.alarm(&format!("the upgrade will regenerate a password or key: {}", finding.message));
                }
                FindingKind::UnstableField | FindingKind::DataLoss | FindingKind::DroppedValue => {
                    report::warnings(&[format!("{}: {}", self.label(), finding.message)]);
                }
                _ => {}
            }
        }
    }

    fn say(&self, news: &str) -> Result<()> {
        let line = format!("{} ({}): {news}\n", self.job.options.release.name, self.namespace);
        report::output(report::printable(&line).as_bytes())
    }

    fn alarm(&self, message: &str) {
        report::alarm(&format!("{}: {message}", self.label()));
    }
}
