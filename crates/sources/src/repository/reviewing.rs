//! Reviews one pair of releases under the rules of their tool.

use std::sync::Arc;

use chartroom_model::{
    self as model, Assumption, DeployTool, Finding, FindingKind, Problem, ReleaseAction, ReleaseReview, RenderSpec,
    Review, Severity, UpgradeFlags,
};
use chartroom_review::{Deployer, Installed};
use chartroom_session::{Against, Job, ReviewOptions, helm_version};

use super::charts::Charts;
use super::options::Options;
use super::outside::CachedOutside;
use super::pairing::Pair;
use super::recording::RecordedInputs;
use super::release::ChartSource;
use super::side::{Loaded, Side};
use super::values::Values;

const CLIENT_SIDE: &str =
    "Server-side apply would refuse the base too, so the release is taken to be applied client-side.";
const REMOTE_SCHEMA: &str =
    "The values are not checked against the chart's schema, which refers to a file on a server.";

pub(super) struct Reviewing<'a> {
    pub shared: &'a Arc<CachedOutside>,
    pub charts: &'a Charts,
    pub options: &'a Options,
}

/// What one thread keeps from one review to the next.
#[derive(Default)]
pub(super) struct ThreadState {
    loaded: Loaded,
    /// Whether reviews leave their `inputs` here.
    is_recording: bool,
    /// Those of the plan that the last review came from.
    inputs: Option<RecordedInputs>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Usual,
    ClientSide,
    Uninstall,
}

impl Reviewing<'_> {
    /// All that it takes to work out the review of `pair` elsewhere.
    pub fn open(&self, pair: Pair) -> Result<chartroom_model::Shared, Problem> {
        let mut state = ThreadState { is_recording: true, ..ThreadState::default() };
        let result = self.review(&mut state, pair);
        let inputs = state.inputs.ok_or_else(|| Problem::new(result.error.as_deref().unwrap_or_default()))?;
        inputs.shared(&result, self.options.sizes)
    }

    pub fn review(&self, state: &mut ThreadState, pair: Pair) -> ReleaseReview {
        let release = pair.release();
        let unwraps = self.charts.get(&release.chart).is_ok_and(|package| package.is_wrapper);
        let side = |release| Side::new(release, self.charts, unwraps);
        let new = side(release);
        let old = if let Pair::Both { old, .. } = pair { Some(side(old)) } else { None };
        let helm = helm_version(self.options.render.helm);
        let describes = self.options.describes_unchanged || state.is_recording;
        let mut notes = Vec::new();
        let (action, outcome) = match (pair, &old) {
            (Pair::Unknown { obstacle, .. }, _) => (ReleaseAction::None, Err(obstacle.clone().into())),
            (Pair::Uninstall { why, .. }, _) => {
                let warn = |why| format!("Flux uninstalls the release and installs it afresh, because {why}");
                notes.extend(why.map(|why| Finding::new(FindingKind::DeletedObject, Severity::Warning, warn(why))));
                (ReleaseAction::Uninstall, self.plan(state, Some(&new), &new, Mode::Uninstall).map(Some))
            }
            (Pair::Orphan(_), _) => {
                let message = "the release is no longer declared, and nothing uninstalls it: it keeps running";
                let severity = if release.tool == DeployTool::Chart { Severity::Info } else { Severity::Warning };
                notes.push(Finding::new(FindingKind::KeptObject, severity, message));
                (ReleaseAction::Orphan, self.unchanged(state, &new, true))
            }
            (_, Some(old)) if old.is_like(&new, helm) => (ReleaseAction::None, self.unchanged(state, &new, describes)),
            (_, old) => {
                notes.extend(
                    release.caveats.findings.iter().cloned().chain(old.as_ref().and_then(|old| held_back(old, &new))),
                );
                let action = if old.is_some() { ReleaseAction::Upgrade } else { ReleaseAction::Install };
                (action, self.upgrade(state, old.as_ref(), &new, &mut notes).map(Some))
            }
        };
        let doubt = doubt(pair, new.package.is_ok(), outcome.is_err());
        if let Some(inputs) = &mut state.inputs {
            inputs.annotate(&notes, &release.caveats, doubt);
        }
        let mut result = conclude(pair, action, outcome, notes, doubt);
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
    fn unchanged(&self, state: &mut ThreadState, side: &Side, describes: bool) -> Result<Option<Review>, Problem> {
        let Options { render, env, show_secrets, .. } = self.options;
        if !describes && side.release.post_renderers.is_empty() {
            let (chart, spec) = side.load(&mut state.loaded, render, *show_secrets)?;
            if Job::quick(chart, &spec, env.clone()).is_ok_and(|job| job.render().manifest.is_ok()) {
                return Ok(None);
            }
        }
        let mut review =
            self.plan(state, Some(side), side, Mode::Usual).or_else(|_| self.plan(state, None, side, Mode::Usual))?;
        review.findings.clear();
        Ok(Some(review))
    }

    /// A change that mends a broken release has no installed side to compare with.
    fn upgrade(
        &self,
        state: &mut ThreadState,
        old: Option<&Side>,
        new: &Side,
        notes: &mut Vec<Finding>,
    ) -> Result<Review, Problem> {
        match self.plan(state, old, new, Mode::Usual) {
            Err(problem) if old.is_some() && problem.review.is_none() => {
                let review = self.plan(state, None, new, Mode::Usual)?;
                let message = format!("the base cannot be compared with, so this is shown as an install: {problem}");
                notes.push(Finding::new(FindingKind::RenderError, Severity::Warning, message));
                Ok(review)
            }
            Ok(review) if old.is_some_and(|old| is_invalid(&review) && self.was_applied_client_side(state, old)) => {
                self.plan(state, old, new, Mode::ClientSide)
            }
            outcome => outcome,
        }
    }

    /// Helm 4 goes on patching a release that Helm 3 installed, and only a patch lets unknown fields pass.
    fn was_applied_client_side(&self, state: &mut ThreadState, old: &Side) -> bool {
        let inputs = state.inputs.take();
        let mut is_refused = |mode| self.plan(state, None, old, mode).is_ok_and(|review| is_invalid(&review));
        let was_client_side = is_refused(Mode::Usual) && !is_refused(Mode::ClientSide);
        state.inputs = inputs;
        was_client_side
    }

    fn plan(&self, state: &mut ThreadState, old: Option<&Side>, new: &Side, mode: Mode) -> Result<Review, Problem> {
        let Options { render, env, show_secrets, describes_unchanged, .. } = self.options;
        let release = new.release;
        let (chart, mut spec) = new.load(&mut state.loaded, render, *show_secrets)?;
        let before = old.map(|old| old.load(&mut state.loaded, render, *show_secrets)).transpose()?;
        spec.options.skip_schema_validation |= before.as_ref().is_some_and(|it| it.1.options.skip_schema_validation);
        let assumptions = [
            (mode == Mode::ClientSide).then_some(CLIENT_SIDE),
            (spec.options.skip_schema_validation && !release.skips_schema).then_some(REMOTE_SCHEMA),
        ];
        let assumptions = assumptions.into_iter().flatten().map(String::from);
        let server_side = if mode == Mode::ClientSide { Some(false) } else { release.flags.server_side };
        let flags = UpgradeFlags { server_side, ..release.flags };
        let mut deployer = Deployer {
            declares_values: true,
            crds: release.crds,
            pruning: release.pruning,
            uninstalls: mode == Mode::Uninstall,
            installed_post_renderer: old.and_then(|old| old.post_renderer(self.shared)),
            post_renderer: new.post_renderer(self.shared),
            secrets: old.into_iter().chain([new]).flat_map(|side| &side.release.caveats.secrets).cloned().collect(),
        };
        if state.is_recording {
            let shown = |side: &Side| side.values.as_ref().map(Values::spec_to_show).unwrap_or_default();
            let installed = before.as_ref().zip(old).map(|((chart, _), old)| (chart.clone(), shown(old)));
            let render = RenderSpec { values: shown(new), options: spec.options.clone() };
            let assumptions = assumptions.clone().collect();
            state.inputs =
                Some(RecordedInputs::record((chart.clone(), render), installed, flags, &mut deployer, assumptions));
        }
        let job = |(chart, spec)| Job::new(chart, &spec, env.clone()).map_err(|failure| failure.explain(*show_secrets));
        let next = job((chart, spec))?;
        let previous = before.map(job).transpose()?;
        let installed = previous.as_ref().map_or(Installed::Nothing, |job| Installed::Chart {
            chart: &job.chart,
            values: job.user.clone(),
            manifest: None,
        });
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
            is_brief: !describes_unchanged && !state.is_recording,
            ..ReviewOptions::default()
        };
        let plan = next.plan_by(deployer, against, flags, options);
        let mut review = plan.map_err(|failure| failure.explain(*show_secrets))?.review;
        review.assumptions.splice(..0, assumptions.map(|why| Assumption { why, objects: Vec::new() }));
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
    doubt: Option<&str>,
) -> ReleaseReview {
    let release = pair.release();
    let mut result = ReleaseReview::new(&release.name, &release.namespace, release.tool, &release.place(), action);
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
    if let Some(doubt) = doubt {
        // A release that the change leaves alone is no reason to look, or to fail a job.
        let severity = if action == ReleaseAction::None { Severity::Info } else { Severity::Warning };
        result.findings_mut().for_each(|finding| finding.doubt(severity, doubt));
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
