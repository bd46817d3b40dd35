//! Reviews one pair of releases under the rules of their tool.

use std::sync::Arc;

use chartroom_model::{
    self as model, Assumption, DeployTool, Finding, FindingKind, Problem, ReleaseAction, ReleaseReview, Review,
    Severity, UpgradeFlags,
};
use chartroom_review::{Deployer, Installed};
use chartroom_session::{Against, Job, ReviewOptions, helm_version};

use super::charts::Charts;
use super::options::Options;
use super::outside::Shared;
use super::pairing::Pair;
use super::release::ChartSource;
use super::side::{Loaded, Side};

pub(super) struct Reviewing<'a> {
    pub shared: &'a Arc<Shared>,
    pub charts: &'a Charts<'a>,
    pub options: &'a Options,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Usual,
    ClientSide,
    Uninstall,
}

impl Reviewing<'_> {
    pub fn review(&self, loaded: &mut Loaded, pair: Pair) -> ReleaseReview {
        let release = pair.release();
        let unwraps = self.charts.get(&release.chart).is_ok_and(|package| package.is_wrapper);
        let side = |release| Side::new(release, self.charts, unwraps);
        let new = side(release);
        let old = if let Pair::Both { old, .. } = pair { Some(side(old)) } else { None };
        let helm = helm_version(self.options.render.helm);
        let mut notes = Vec::new();
        let (action, outcome) = match (pair, &old) {
            (Pair::Unknown { obstacle, .. }, _) => (ReleaseAction::None, Err(obstacle.clone().into())),
            (Pair::Uninstall { why, .. }, _) => {
                let warn = |why| format!("Flux uninstalls the release and installs it afresh, because {why}");
                notes.extend(why.map(|why| Finding::new(FindingKind::DeletedObject, Severity::Warning, warn(why))));
                (ReleaseAction::Uninstall, self.plan(loaded, Some(&new), &new, Mode::Uninstall).map(Some))
            }
            (Pair::Orphan(_), _) => {
                let message = "the release is no longer declared, and nothing uninstalls it: it keeps running";
                let severity = if release.tool == DeployTool::Chart { Severity::Info } else { Severity::Warning };
                notes.push(Finding::new(FindingKind::KeptObject, severity, message));
                (ReleaseAction::Orphan, self.unchanged(loaded, &new, true))
            }
            (_, Some(old)) if old.is_like(&new, helm) => {
                (ReleaseAction::None, self.unchanged(loaded, &new, self.options.describes_unchanged))
            }
            (_, old) => {
                notes.extend(
                    release.caveats.findings.iter().cloned().chain(old.as_ref().and_then(|old| held_back(old, &new))),
                );
                let action = if old.is_some() { ReleaseAction::Upgrade } else { ReleaseAction::Install };
                (action, self.upgrade(loaded, old.as_ref(), &new, &mut notes).map(Some))
            }
        };
        let mut result = conclude(pair, action, outcome, notes, new.package.is_ok());
        let is_gone = !matches!(pair, Pair::Install(_) | Pair::Both { .. });
        result.at.iter_mut().filter(|_| is_gone).for_each(|at| at.side = model::Side::Installed);
        let declared = result.at.clone();
        for finding in result.findings_mut() {
            for at in &mut finding.at {
                let side = old.as_ref().filter(|_| at.side == model::Side::Installed).unwrap_or(&new);
                side.values.iter().for_each(|values| values.restore(at));
            }
            new.values.iter().for_each(|values| values.restore_texts(finding));
            if finding.place_in_project().is_none() {
                finding.at.extend(declared.iter().filter(|at| !finding.at.contains(at)).cloned().collect::<Vec<_>>());
            }
        }
        result.summarise();
        result
    }

    /// The tool does nothing, so all that can be wrong is that the release does not render.
    fn unchanged(&self, loaded: &mut Loaded, side: &Side, describes: bool) -> Result<Option<Review>, Problem> {
        let Options { render, env, show_secrets, .. } = self.options;
        if !describes && side.release.post_renderers.is_empty() {
            let (chart, spec) = side.load(loaded, render, *show_secrets)?;
            if Job::quick(chart, &spec, env.clone()).is_ok_and(|job| job.render().manifest.is_ok()) {
                return Ok(None);
            }
        }
        let mut review =
            self.plan(loaded, Some(side), side, Mode::Usual).or_else(|_| self.plan(loaded, None, side, Mode::Usual))?;
        review.findings.clear();
        Ok(Some(review))
    }

    /// A change that mends a broken release has no installed side to compare with.
    fn upgrade(
        &self,
        loaded: &mut Loaded,
        old: Option<&Side>,
        new: &Side,
        notes: &mut Vec<Finding>,
    ) -> Result<Review, Problem> {
        match self.plan(loaded, old, new, Mode::Usual) {
            Err(problem) if old.is_some() && problem.review.is_none() => {
                let review = self.plan(loaded, None, new, Mode::Usual)?;
                let message = format!("the base cannot be compared with, so this is shown as an install: {problem}");
                notes.push(Finding::new(FindingKind::RenderError, Severity::Warning, message));
                Ok(review)
            }
            Ok(review) if old.is_some_and(|old| is_invalid(&review) && self.was_applied_client_side(loaded, old)) => {
                let mut review = self.plan(loaded, old, new, Mode::ClientSide)?;
                let why =
                    "Server-side apply would refuse the base too, so the release is taken to be applied client-side.";
                review.assumptions.insert(0, Assumption { why: why.into(), objects: Vec::new() });
                Ok(review)
            }
            outcome => outcome,
        }
    }

    /// Helm 4 goes on patching a release that Helm 3 installed, and only a patch lets unknown fields pass.
    fn was_applied_client_side(&self, loaded: &mut Loaded, old: &Side) -> bool {
        let mut is_refused = |mode| self.plan(loaded, None, old, mode).is_ok_and(|review| is_invalid(&review));
        is_refused(Mode::Usual) && !is_refused(Mode::ClientSide)
    }

    fn plan(&self, loaded: &mut Loaded, old: Option<&Side>, new: &Side, mode: Mode) -> Result<Review, Problem> {
        let Options { render, env, show_secrets, describes_unchanged, .. } = self.options;
        let mut job = |side: &Side| {
            let (chart, spec) = side.load(loaded, render, *show_secrets)?;
            Job::new(chart, &spec, env.clone()).map_err(|failure| failure.explain(*show_secrets))
        };
        let mut next = job(new)?;
        let previous = old.map(job).transpose()?;
        next.options.skip_schema_validation |= previous.as_ref().is_some_and(|job| job.options.skip_schema_validation);
        let installed = previous.as_ref().map_or(Installed::Nothing, |job| Installed::Chart {
            chart: &job.chart,
            values: job.user.clone(),
            manifest: None,
        });
        let release = new.release;
        let deployer = Deployer {
            declares_values: true,
            crds: release.crds,
            pruning: release.pruning,
            uninstalls: mode == Mode::Uninstall,
            installed_post_renderer: old.and_then(|old| old.post_renderer(self.shared)),
            post_renderer: new.post_renderer(self.shared),
            secrets: old.into_iter().chain([new]).flat_map(|side| &side.release.caveats.secrets).cloned().collect(),
        };
        let against = Against {
            installed,
            latest: None,
            live: &[],
            is_live_complete: false,
            cluster: None,
            verdicts: Default::default(),
        };
        let options = ReviewOptions {
            show_secrets: *show_secrets,
            describes_untouched: *describes_unchanged,
            ..ReviewOptions::default()
        };
        let server_side = if mode == Mode::ClientSide { Some(false) } else { release.flags.server_side };
        let plan = next.plan_by(deployer, against, UpgradeFlags { server_side, ..release.flags }, options);
        let mut review = plan.map_err(|failure| failure.explain(*show_secrets))?.review;
        if next.options.skip_schema_validation && !release.skips_schema {
            let why = "The values are not checked against the chart's schema, which refers to a file on a server.";
            review.assumptions.insert(0, Assumption { why: why.into(), objects: Vec::new() });
        }
        Ok(review)
    }
}

fn is_invalid(review: &Review) -> bool {
    review.findings.iter().any(|it| it.kind == FindingKind::InvalidManifest && it.severity == Severity::Error)
}

/// Why Flux will not carry out a change yet.
fn held_back(old: &Side, new: &Side) -> Option<Finding> {
    let why = match (&old.package, &new.package) {
        _ if new.release.is_suspended => "the release is suspended, so nothing happens until it is resumed",
        (Ok(before), Ok(after))
            if new.release.waits_for_version && before.version == after.version && before.files != after.files =>
        {
            "the chart changes and its version does not, so Flux keeps the chart that it has; raise `version` in Chart.yaml"
        }
        _ => return None,
    };
    Some(Finding::new(FindingKind::NotApplied, Severity::Warning, why))
}

fn conclude(
    pair: Pair,
    action: ReleaseAction,
    outcome: Result<Option<Review>, Problem>,
    notes: Vec<Finding>,
    has_chart: bool,
) -> ReleaseReview {
    let release = pair.release();
    let mut result = ReleaseReview::new(&release.name, &release.namespace, release.tool, &release.target, action);
    result.at.extend(release.spot.at());
    match outcome {
        Ok(review) => result.review = review,
        Err(Problem { message, mut findings, review, .. }) => {
            if findings.is_empty() {
                findings.push(Finding::new(FindingKind::RenderError, Severity::Error, &message));
            }
            result.review = review.map(|review| *review);
            result.findings = if result.review.is_some() { Vec::new() } else { findings };
            result.error = Some(message);
        }
    }
    match &mut result.review {
        Some(review) => {
            review.findings.splice(..0, notes);
            let assumptions =
                release.caveats.unread.iter().map(|it| Assumption { why: it.why.clone(), objects: Vec::new() });
            review.assumptions.splice(..0, assumptions);
        }
        None => result.findings.extend(notes),
    }
    if let Some(doubt) = doubt(pair, has_chart, result.error.is_some()) {
        let is_doubtful = |it: &&mut Finding| {
            use FindingKind::{InvalidManifest, ProjectFile, RenderError, Schema};
            it.severity == Severity::Error && matches!(it.kind, RenderError | Schema | InvalidManifest | ProjectFile)
        };
        for finding in result.findings_mut().filter(is_doubtful) {
            // A release that the change leaves alone is no reason to look, or to fail a job.
            finding.severity = if action == ReleaseAction::None { Severity::Info } else { Severity::Warning };
            finding.message += doubt;
        }
    }
    result
}

/// What to add to an error that may not be one, and is therefore a warning.
fn doubt(pair: Pair, has_chart: bool, has_failed: bool) -> Option<&'static str> {
    let release = pair.release();
    match pair {
        Pair::Unknown { .. } => None,
        Pair::Uninstall { .. } | Pair::Orphan(_) if has_failed => Some("; so its objects are not known"),
        _ if matches!(release.chart, ChartSource::Unreachable(_)) && release.error.is_none() => Some(""),
        _ if !release.caveats.unread.is_empty() && has_chart => {
            Some("; the values that a review cannot read may mend this")
        }
        _ => None,
    }
}
