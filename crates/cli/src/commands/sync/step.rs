//! What `sync` does about one release.

use anyhow::{Result, bail};
use chartroom_agent::{Cluster, Decision, DryRun};
use chartroom_model::{Finding, FindingKind, Severity};
use chartroom_session::Job;

use super::spec::ReleaseSpec;
use crate::{host, report};

/// When an installed release is upgraded.
#[derive(Clone, Copy)]
pub struct Rule {
    /// Always or never, or with `None` when it changed.
    pub upgrades: Option<bool>,
    /// The key or the variable that says so.
    pub source: &'static str,
}

pub struct Step<'a> {
    cluster: Cluster,
    namespace: String,
    spec: ReleaseSpec<'a>,
    job: Job,
    rule: Rule,
}

impl<'a> Step<'a> {
    /// Finds the cluster, and reads the chart and the values.
    pub fn prepare(name: &str, [install, upgrade]: [ReleaseSpec<'a>; 2], rule: Rule) -> Result<Self> {
        let (cluster, namespace) = upgrade.cluster_flags().connect_to_change(&upgrade.global)?;
        let spec = if cluster.history(&namespace, name)?.is_vacant() { install } else { upgrade };
        let render = spec.render(&namespace)?;
        let job = Job::new(spec.chart()?.into(), &render, host::env()?).map_err(|failure| failure.explain(false))?;
        let step = Self { cluster, namespace, spec, job, rule };
        if step.job.chart.metadata().deprecated {
            report::warnings(&["this chart is deprecated".into()]);
        }
        if step.spec.floats() {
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
    pub fn take(&self, is_dry: bool, allows_data_loss: bool) -> Result<()> {
        let proposal = self.spec.proposal(&self.job);
        let history = self.cluster.history_for(&proposal)?;
        let decision = self.cluster.decide(&proposal, &history);
        let source = self.rule.source;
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
        let findings = decision.review.as_ref().map_or(&[][..], |review| &review.findings);
        let (stopping, others): (Vec<_>, _) = findings.iter().partition(|it| !allows_data_loss && destroys_data(it));
        self.warn_of_losses(&others);
        if !stopping.is_empty() {
            let losses: String = stopping.iter().map(|finding| format!("\n  {}", finding.message)).collect();
            let advice = "To go ahead, add --allow-data-loss.";
            if !is_dry {
                bail!("the upgrade loses data:{losses}\nThis release was not changed. {advice}");
            }
            self.alarm(&format!("the run would stop here, since the upgrade loses data:{losses}\n{advice}"));
        }
        if !is_dry {
            let revision = self.cluster.deploy(&proposal, &history)?;
            return self.say(&format!("deployed revision {}", revision.number()));
        }
        // Only a warning, since what is missing may come with an earlier release.
        if let Err(error) = self.cluster.dry_run(&proposal, &history, DryRun::Server) {
            self.alarm(&format!("as the cluster is now, that would fail: {error}"));
        }
        Ok(())
    }

    fn warn_of_losses(&self, findings: &[&Finding]) {
        for finding in findings.iter().filter(|finding| finding.severity != Severity::Info) {
            match finding.kind {
                FindingKind::UnstableField if is_about(finding, "Secret") => {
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

/// Whether storage goes: a claim, a volume, a namespace or a CRD's objects. What a Secret or a ConfigMap loses is only
/// a warning, since a chart that draws its password anew must still take a change of values.
fn destroys_data(finding: &Finding) -> bool {
    match finding.kind {
        FindingKind::DataLoss => {
            finding.severity != Severity::Info && !is_about(finding, "Secret") && !is_about(finding, "ConfigMap")
        }
        FindingKind::DeletedObject => is_about(finding, "PersistentVolume"),
        _ => false,
    }
}

/// Whether the finding's object is of this kind of the core group.
fn is_about(finding: &Finding, kind: &str) -> bool {
    finding.object_ref.as_ref().is_some_and(|object| object.group.is_empty() && object.kind == kind)
}
