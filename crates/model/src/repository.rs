//! What a change to a repository does to each of its releases.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::words::count;
use crate::{At, Finding, FindingKind, Review, Severity};

/// What declares a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum DeployTool {
    /// A HelmRelease.
    Flux,
    /// An Application or an ApplicationSet.
    Argocd,
    /// A helmfile.
    Helmfile,
    /// A `skaffold.yaml`.
    Skaffold,
    /// Only its `Chart.yaml`.
    Chart,
}

/// What its tool does to a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ReleaseAction {
    /// It is new.
    Install,
    /// Its chart or its values change.
    Upgrade,
    /// It is removed.
    Uninstall,
    /// It is no longer declared, and keeps running.
    Orphan,
    /// Nothing.
    None,
}

/// One release of a repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReleaseReview {
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// What declares it.
    pub source: DeployTool,
    /// The cluster's folder or name, or the helmfile with its environment. It may be empty.
    pub target: String,
    /// What happens to it, as its inputs tell.
    pub action: ReleaseAction,
    /// Where it is declared.
    pub at: Vec<At>,
    /// The answer in a few words.
    pub headline: String,
    /// Why its objects are not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What is known, where there is no review to hold it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// Its review. Beside an error, it covers the values alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
}

impl ReleaseReview {
    /// A release of which nothing more is known yet.
    pub fn new(name: &str, namespace: &str, source: DeployTool, target: &str, action: ReleaseAction) -> Self {
        Self {
            name: name.into(),
            namespace: namespace.into(),
            source,
            target: target.into(),
            action,
            at: Vec::new(),
            headline: String::new(),
            error: None,
            findings: Vec::new(),
            review: None,
        }
    }

    /// Its findings, wherever they are.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.review.iter().flat_map(|review| &review.findings))
    }

    /// The same, to change. Call [`Self::summarise`] afterwards.
    pub fn findings_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.findings.iter_mut().chain(self.review.iter_mut().flat_map(|review| &mut review.findings))
    }

    /// That of its worst finding.
    pub fn severity(&self) -> Option<Severity> {
        self.all_findings().map(|finding| finding.severity).min()
    }

    /// Whether it is known not to render.
    pub fn has_failed(&self) -> bool {
        self.error.is_some() && self.severity() == Some(Severity::Error)
    }

    /// Whether a report has anything to say of it.
    pub fn is_notable(&self) -> bool {
        self.action != ReleaseAction::None || self.has_failed()
    }

    /// Whether anything stored may go.
    pub fn loses_data(&self) -> bool {
        self.all_findings().any(|it| it.kind == FindingKind::DataLoss && it.severity != Severity::Info)
    }

    /// Works out its headline, and its review's summary.
    pub fn summarise(&mut self) {
        let fails = self.severity() == Some(Severity::Error);
        self.review.iter_mut().for_each(Review::summarise);
        let objects = self.review.as_ref().map(|review| review.summary.counts.sentences(review.changed, fails));
        self.headline = match (self.action, objects) {
            _ if self.has_failed() && self.review.is_some() => "It does not render.".into(),
            _ if self.error.is_some() => "It could not be reviewed.".into(),
            (ReleaseAction::Orphan, _) => "It is no longer declared, and keeps running.".into(),
            (ReleaseAction::None, _) | (_, None) => "No changes.".into(),
            _ if self.review.as_ref().is_some_and(|review| !review.changed) && !fails => {
                "Nothing changes in what a review can read.".into()
            }
            (_, Some(objects)) => objects,
        };
        if let Some(Review { summary, new_chart, .. }) = &mut self.review {
            summary.verdict.clone_from(&self.headline);
            if self.error.is_some() || self.action == ReleaseAction::Uninstall {
                summary.headline = self.headline.trim_end_matches('.').into();
            }
            match self.action {
                ReleaseAction::Uninstall => summary.title = format!("Uninstall {} with {new_chart}", self.name),
                ReleaseAction::Orphan | ReleaseAction::None => {
                    summary.title = format!("Leave {} with {new_chart}", self.name)
                }
                ReleaseAction::Install | ReleaseAction::Upgrade => {}
            }
        }
    }
}

/// The review of a whole repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RepositoryReview {
    /// Whether any release has an action.
    pub changed: bool,
    /// The answer, in a few sentences.
    pub verdict: String,
    /// What kept releases from being found.
    pub findings: Vec<Finding>,
    /// Every release that either side installs.
    pub releases: Vec<ReleaseReview>,
}

impl RepositoryReview {
    /// Works out the verdict.
    pub fn new(releases: Vec<ReleaseReview>, findings: Vec<Finding>) -> Self {
        let number = |is_counted: &dyn Fn(&ReleaseReview) -> bool| releases.iter().filter(|it| is_counted(it)).count();
        let changed = number(&|it| it.action != ReleaseAction::None);
        let will_fail = |it: &ReleaseReview| it.review.is_some() && it.severity() == Some(Severity::Error);
        let tallies = [
            (number(&will_fail), "will fail"),
            (number(&ReleaseReview::loses_data), "may lose data"),
            (number(&|it| it.is_notable() && it.error.is_some() && !will_fail(it)), "could not be reviewed"),
        ];
        let is_partial = findings.iter().any(|finding| finding.severity != Severity::Info);
        let mut sentences = vec![match (changed, releases.len()) {
            (_, 0) if is_partial => "No release could be read.".into(),
            (0, _) if is_partial => "It is not known whether this changes a release.".into(),
            (_, 0) => "No release was found.".into(),
            (0, all) => format!("No change to {}.", count(all, "release")),
            (changed, all) => format!("This changes {changed} of {}.", count(all, "release")),
        }];
        sentences
            .extend(tallies.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}.")));
        if is_partial {
            sentences.push("Some declarations cannot be read.".into());
        }
        Self { changed: changed > 0, verdict: sentences.join(" "), findings, releases }
    }

    /// The findings of the repository, and then those of each release.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.releases.iter().flat_map(ReleaseReview::all_findings))
    }

    /// Whether a release does not render, or a declaration cannot be read.
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|it| it.severity == Severity::Error)
            || self.releases.iter().any(ReleaseReview::has_failed)
    }
}
