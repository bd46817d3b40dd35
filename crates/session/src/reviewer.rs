//! Reviews upgrades offline. It keeps the installed side read, since a keystroke rarely changes that.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_chart::{Chart, Options};
use chartroom_model::{
    Assumption, Comment, Comparison, DryRunAnswer, Files, Problem, RenderEnv, RenderOptions, RenderSpec, Review,
    UpgradeFlags, UpgradeSpec,
};
use chartroom_review::{Plan, Settings, Timeline};
use chartroom_value::HelmVersion;

use crate::charts::{files_of, load_spec_files};
use crate::failure::{Failure, on_installed_side};
use crate::fingerprints::Fingerprints;
use crate::installed::{Installed, without_titles};
use crate::job::{Job, options};
use crate::plan::{Against, ReviewOptions};

const OUTDATED: &str = "These have changed since the API server tried them, so its answers no longer count.";

/// Reviews upgrades with one clock and one source of randomness.
pub struct Reviewer {
    pub(crate) env: RenderEnv,
    charts: Vec<(Arc<Files>, Rc<Chart>)>,
    last: Option<Resolved>,
    /// Tells whether the answers of a dry run still hold.
    checker: Option<Box<Reviewer>>,
}

/// An installed side, with all that it was read under.
struct Resolved {
    installed: Installed,
    options: RenderOptions,
    show_secrets: bool,
    /// For the simulated revisions.
    settings: Settings,
}

impl Reviewer {
    /// A reviewer that has read nothing yet.
    pub fn new(env: RenderEnv) -> Self {
        Self { env, charts: Vec::new(), last: None, checker: None }
    }

    /// A reviewer whose plans come out the same for everyone and on any day. They are compared, and never applied.
    ///
    /// Saved "Seen" marks hash a render with this seed and time, so changing either clears every mark.
    pub fn fixed() -> Self {
        let seed = std::array::from_fn(|index| index as u8);
        Self::new(RenderEnv::fixed(seed, 1_767_225_600))
    }

    /// The files of an installed chart that is loaded already, for a spec. It will not be loaded again.
    pub fn add_chart(&mut self, chart: Chart) -> Arc<Files> {
        let files = Arc::new(files_of(chart.files()));
        self.charts.push((files.clone(), chart.into()));
        files
    }

    /// Reviews the upgrade to `chart`, and quotes `comments` in the review.
    pub fn review(
        &mut self,
        chart: &Rc<Chart>,
        spec: &UpgradeSpec,
        options: ReviewOptions,
        comments: &[Comment],
    ) -> Result<Review, Problem> {
        let mut answers = spec.installed.dry_run.clone();
        let mut outdated = Vec::new();
        if !spec.installed.steps.is_empty() {
            answers.clear();
        } else if !answers.is_empty()
            && let Ok(fixed) = self.checker.get_or_insert_with(|| Self::fixed().into()).unmasked_plan(chart, spec, &[])
        {
            let now = Fingerprints::of(&fixed);
            outdated.extend(answers.extract_if(.., |answer| answer.fingerprint != now.of_write(&answer.object)));
        }
        let mut plan = self.plan(chart, spec, options, &answers)?;
        if !outdated.is_empty() {
            let objects = outdated.iter().map(|answer| plan.mask.name(&answer.object.to_string())).collect();
            plan.review.assumptions.push(Assumption { why: OUTDATED.into(), objects });
        }
        plan.quote(comments);
        Ok(plan.review)
    }

    /// The same upgrade under each of the four strategies.
    pub fn compare(
        &mut self,
        chart: &Rc<Chart>,
        spec: &UpgradeSpec,
        show_secrets: bool,
    ) -> Result<Comparison, Problem> {
        let (job, resolved) = self.prepare(chart, spec, show_secrets)?;
        let against = resolved.installed.against(&resolved.settings)?;
        let options = ReviewOptions { show_secrets, ..ReviewOptions::default() };
        Ok(Plan::compare(|strategy| {
            let flags = UpgradeFlags { strategy, ..spec.flags };
            job.plan_by(resolved.installed.rules.deployer(), against.clone(), flags, options).map_err(|failure| {
                let Problem { message, findings, .. } = failure.explain(show_secrets);
                chartroom_review::Failure { message, findings, error: None, review: None }
            })
        }))
    }

    /// The revisions before the upgrade.
    pub fn history(&mut self, chart: &Rc<Chart>, spec: &UpgradeSpec, show_secrets: bool) -> Result<&Timeline, Problem> {
        let resolved = self.resolve(chart, spec, show_secrets)?;
        resolved.installed.timeline(&resolved.settings)
    }

    /// Each object's anchor, and a digest of what happens to it. Ask a [`Reviewer::fixed`] one.
    pub fn fingerprints(&mut self, chart: &Rc<Chart>, spec: &UpgradeSpec) -> Result<Vec<(String, String)>, Problem> {
        Ok(Fingerprints::of(&self.unmasked_plan(chart, spec, &[])?).by_anchor)
    }

    pub(crate) fn unmasked_plan(
        &mut self,
        chart: &Rc<Chart>,
        spec: &UpgradeSpec,
        answers: &[DryRunAnswer],
    ) -> Result<Plan, Problem> {
        self.plan(chart, spec, ReviewOptions { show_secrets: true, ..ReviewOptions::default() }, answers)
    }

    /// `answers` are those of a dry run that are to overrule the prediction.
    pub(crate) fn plan(
        &mut self,
        chart: &Rc<Chart>,
        spec: &UpgradeSpec,
        options: ReviewOptions,
        answers: &[DryRunAnswer],
    ) -> Result<Plan, Problem> {
        let (job, Resolved { installed, settings, .. }) = self.prepare(chart, spec, options.show_secrets)?;
        let verdicts = answers.iter().filter(|it| it.is_tried).map(|it| (it.object.clone(), it.refusal.is_none()));
        let against = Against { verdicts: verdicts.collect(), ..installed.against(settings)? };
        let plan = job.plan_by(installed.rules.deployer(), against, spec.flags, options);
        let mut plan = plan.map_err(|failure| installed.rules.doubted(failure.explain(options.show_secrets)))?;
        let assumptions = installed.assumptions().map(|why| Assumption { why: why.into(), objects: Vec::new() });
        plan.review.assumptions.splice(..0, assumptions);
        plan.review.take_dry_run(answers, |finding| plan.mask.finding(finding));
        installed.rules.annotate(&mut plan.review);
        Ok(plan)
    }

    /// The new side, with the installed chart if there is one.
    pub(crate) fn sides(
        &mut self,
        chart: &Rc<Chart>,
        spec: &UpgradeSpec,
        show_secrets: bool,
    ) -> Result<(Job, Option<Rc<Chart>>), Problem> {
        let (job, resolved) = self.prepare(chart, spec, show_secrets)?;
        Ok((job, resolved.installed.chart().cloned()))
    }

    /// The new side, under the name that the installed side gives the release.
    fn prepare(
        &mut self,
        chart: &Rc<Chart>,
        spec: &UpgradeSpec,
        show_secrets: bool,
    ) -> Result<(Job, &Resolved), Problem> {
        // The upgrade must not draw the passwords of a simulated revision.
        let mut env = self.env.clone();
        env.seed.reverse();
        let resolved = self.resolve(chart, spec, show_secrets)?;
        let options = RenderOptions { release: resolved.installed.release.clone(), ..spec.render.options.clone() };
        let render = RenderSpec { values: without_titles(&spec.render.values)?, options };
        let job = Job::new(chart.clone(), &render, env).map_err(|failure| failure.explain(show_secrets))?;
        Ok((job, resolved))
    }

    fn resolve(&mut self, chart: &Rc<Chart>, spec: &UpgradeSpec, show_secrets: bool) -> Result<&Resolved, Problem> {
        let asked = &spec.render.options;
        let still_holds = |last: &Resolved| {
            Arc::ptr_eq(&last.installed.spec, &spec.installed)
                && last.options == *asked
                && last.show_secrets == show_secrets
                && (!last.installed.borrows_chart() || Rc::ptr_eq(&last.installed.next, chart))
        };
        if let Some(last) = self.last.take().filter(still_holds) {
            return Ok(self.last.insert(last));
        }
        let helm = chart.helm();
        let charts = self.load_charts(&spec.installed.charts, helm);
        let charts =
            charts.map_err(|failure| on_installed_side("in the installed chart: ", failure.explain(show_secrets)))?;
        let installed = Installed::read(spec.installed.clone(), charts, chart, asked, show_secrets)?;
        let named = RenderOptions { release: installed.release.clone(), ..asked.clone() };
        let settings =
            Settings { show_secrets, ..Settings::new(options(&named, helm, Options::new(helm))?, self.env.clone()) };
        Ok(self.last.insert(Resolved { installed, options: asked.clone(), show_secrets, settings }))
    }

    /// Loads those of `wanted` that are new, and forgets the rest.
    fn load_charts(&mut self, wanted: &[Arc<Files>], helm: HelmVersion) -> Result<Vec<Rc<Chart>>, Failure> {
        let known = std::mem::take(&mut self.charts);
        for files in wanted {
            let chart = match known.iter().find(|(same, chart)| same == files && chart.helm() == helm) {
                Some((_, chart)) => chart.clone(),
                None => load_spec_files(files, self.charts.last().map(|(_, chart)| &**chart), helm)?,
            };
            self.charts.push((files.clone(), chart));
        }
        Ok(self.charts.iter().map(|(_, chart)| chart.clone()).collect())
    }
}
