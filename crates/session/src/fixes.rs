//! Gives findings their fixes, and makes those.

use std::cell::LazyCell;
use std::rc::Rc;

use chartroom_chart::{Chart, Render, UserValues};
use chartroom_explain::{Explainer, keys};
use chartroom_migrate::{Fixer, ProvenFix};
use chartroom_model::{
    Comment, Finding, Fix, NamedFile, Problem, RenderEnv, RenderSpec, Review, UpgradeSpec, ValuesSpec,
};
use chartroom_secrets::Mask;
use serde_json::json;

use crate::job::{Job, user_values};
use crate::plan::ReviewOptions;
use crate::reviewer::Reviewer;

/// So many findings of one report are given fixes. Making the fixes has no such limit.
const MAX_OFFERED: usize = 32;

/// One fix can bring another finding to light, as a key that is spelled right brings its `1.10`.
const MAX_ROUNDS: usize = 4;

/// The user's files after some fixes.
#[derive(Clone, Debug)]
pub struct Fixed {
    /// All the files, in their order, changed or not.
    pub files: Vec<NamedFile>,
    /// For each fix, its value's path and its title. They quote no value.
    pub made: Vec<String>,
}

/// A finding's fix, for the owner of the files to look at. They are unmasked.
#[derive(Clone, Debug)]
pub struct Offer {
    /// The finding. Its fix has a title and no edits.
    pub finding: Finding,
    /// All the files after the fix, in their order, changed or not.
    pub files: Vec<NamedFile>,
}

/// A job with what its fixes are looked for in.
struct Subject<'a> {
    job: Job,
    /// The chart that the values were written for, if that is another.
    old: Option<Rc<Chart>>,
    /// What the job's values were merged from.
    values: &'a ValuesSpec,
}

impl Subject<'_> {
    fn with_fixer<T>(&self, most: usize, tries_switches: bool, work: impl FnOnce(&Fixer) -> T) -> T {
        let Self { job, values, .. } = self;
        let old_job = self.old.clone().map(|chart| Job { chart, ..job.clone() });
        let old = old_job.as_ref().map(Job::renderer);
        let merge = |files: &[NamedFile]| {
            let spec = ValuesSpec { files: files.to_vec(), ..(*values).clone() };
            user_values(UserValues::recording(), &spec, job.chart.helm(), job.chart.files()).ok()
        };
        let check = |user| Job { user, ..job.clone() }.findings(true).0;
        work(&Fixer {
            renderer: &job.renderer(),
            old: old.as_ref(),
            files: &values.files,
            merge: &merge,
            check: &check,
            most,
            tries_switches,
        })
    }

    /// Gives `findings` their fixes. One that would show what `mask` hides has its title alone.
    fn offer(&self, findings: &mut [Finding], offers_switches: bool, mask: impl FnOnce() -> Mask) {
        let mask = LazyCell::new(mask);
        self.with_fixer(MAX_OFFERED, offers_switches, |fixer| {
            for remedy in fixer.remedies(findings) {
                let finding = &mut findings[remedy.finding];
                let bare = Finding { fix: fixer.fix(&remedy), ..Finding::new(finding.kind, finding.severity, "") };
                finding.fix = mask.finding(bare).fix;
                if let Some(fix) = finding.fix.as_mut().filter(|_| writes_secret(&remedy, &mask)) {
                    fix.edits.clear();
                }
            }
        });
    }

    /// The fixes of `findings`, switches included, each made by itself.
    fn offers(&self, findings: &[Finding]) -> Vec<Offer> {
        self.with_fixer(MAX_OFFERED, true, |fixer| {
            let offer = |remedy: ProvenFix| {
                let files = fixer.edited(&[&remedy])?;
                let fix = Fix { title: remedy.title, edits: Vec::new(), switches_on: remedy.switches_on };
                Some(Offer { finding: Finding { fix: Some(fix), ..findings[remedy.finding].clone() }, files })
            };
            fixer.remedies(findings).into_iter().filter_map(offer).collect()
        })
    }

    /// Makes the fixes of `findings`, as far as they go together. Switching a feature on is left to the user.
    fn fix(&self, findings: Vec<Finding>) -> Option<Fixed> {
        self.with_fixer(usize::MAX, false, |fixer| {
            let remedies = fixer.remedies(&findings);
            let (files, made) = fixer.edited_together(remedies.iter().collect())?;
            let words = |remedy: &&ProvenFix| match &findings[remedy.finding].path {
                Some(path) => format!("`{path}`: {}", remedy.title),
                None => format!("the values: {}", remedy.title),
            };
            Some(Fixed { files, made: made.iter().map(words).collect() })
        })
    }
}

fn mask_of(job: &Job, render: &Render, show_secrets: bool) -> Mask {
    Explainer::new(&job.chart, render).showing_secrets(show_secrets).mask().clone()
}

fn writes_secret(remedy: &ProvenFix, mask: &Mask) -> bool {
    remedy.written().any(|(path, value)| {
        let value = json!(value);
        mask.value(keys(path).map(String::as_str), &value) != value
    })
}

/// Makes fixes until none is left. `round` makes those of the findings that some files have.
fn in_rounds(
    files: &[NamedFile],
    mut round: impl FnMut(&[NamedFile]) -> Result<Option<Fixed>, Problem>,
) -> Result<Fixed, Problem> {
    let mut fixed = Fixed { files: files.to_vec(), made: Vec::new() };
    for _ in 0..MAX_ROUNDS {
        let Some(Fixed { files, made }) = round(&fixed.files)? else { break };
        fixed.files = files;
        fixed.made.extend(made);
    }
    Ok(fixed)
}

impl Job {
    /// [`Job::findings`], with their fixes. The job's values were merged from `values`.
    pub fn findings_with_fixes(&self, values: &ValuesSpec, options: ReviewOptions) -> (Vec<Finding>, Render) {
        let ReviewOptions { show_secrets, offers_switches, .. } = options;
        let (mut findings, render) = self.findings(show_secrets);
        let mask = || mask_of(self, &render, show_secrets);
        Subject { job: self.clone(), old: None, values }.offer(&mut findings, offers_switches, mask);
        (findings, render)
    }
}

/// The fixes of the findings of a render. Those are unmasked too.
pub fn offers(chart: &Rc<Chart>, spec: &RenderSpec, env: &RenderEnv) -> Result<Vec<Offer>, Problem> {
    let job = Job::new(chart.clone(), spec, env.clone()).map_err(|failure| failure.explain(true))?;
    let (findings, _) = job.findings(true);
    Ok(Subject { job, old: None, values: &spec.values }.offers(&findings))
}

/// Makes the fixes of the findings of a render.
pub fn fix(chart: &Rc<Chart>, spec: &RenderSpec, env: &RenderEnv) -> Result<Fixed, Problem> {
    in_rounds(&spec.values.files, |files| {
        let mut spec = spec.clone();
        spec.values.files = files.to_vec();
        let job = Job::new(chart.clone(), &spec, env.clone()).map_err(|failure| failure.explain(false))?;
        let (findings, _) = job.findings(true);
        Ok(Subject { job, old: None, values: &spec.values }.fix(findings))
    })
}

impl Reviewer {
    /// [`Reviewer::review`], with the fixes of its findings.
    pub fn review_with_fixes(
        &mut self,
        chart: &Rc<Chart>,
        spec: &UpgradeSpec,
        options: ReviewOptions,
        comments: &[Comment],
    ) -> Result<Review, Problem> {
        let planned = self.plan(chart, spec, options, &[]);
        let subject = self.sides(chart, spec, options.show_secrets).ok().map(|(job, old)| Subject {
            job,
            old,
            values: &spec.render.values,
        });
        match planned {
            Ok(mut plan) => {
                plan.quote(comments);
                subject
                    .inspect(|subject| subject.offer(&mut plan.review.findings, options.offers_switches, || plan.mask));
                Ok(plan.review)
            }
            Err(mut problem) => {
                if let Some((subject, review)) = subject.zip(problem.review.as_mut()) {
                    // The values are those of the old chart, so that is the one to tell which of them are secret.
                    let job = Job { chart: subject.old.as_ref().unwrap_or(chart).clone(), ..subject.job.clone() };
                    subject.offer(&mut review.findings, options.offers_switches, || {
                        mask_of(&job, &job.renderer().traced(), options.show_secrets)
                    });
                }
                Err(problem)
            }
        }
    }

    /// The fixes of the findings of a review, or of its failure. The findings are masked as the review's are.
    pub fn offers(&mut self, chart: &Rc<Chart>, spec: &UpgradeSpec, show_secrets: bool) -> Result<Vec<Offer>, Problem> {
        let (job, old) = self.sides(chart, spec, show_secrets)?;
        let options = ReviewOptions { show_secrets, ..ReviewOptions::default() };
        let (findings, old) = match self.review(chart, spec, options, &[]) {
            Ok(review) => (review.findings, old),
            // The fix for a refusal would be a whole migration, which `Reviewer::migrate` gives with its account.
            Err(problem) => (problem.findings, None),
        };
        Ok(Subject { job, old, values: &spec.render.values }.offers(&findings))
    }

    /// Makes the fixes of the findings of a review. The installed values stay as they are.
    pub fn fix(&mut self, chart: &Rc<Chart>, spec: &UpgradeSpec) -> Result<Fixed, Problem> {
        in_rounds(&spec.render.values.files, |files| {
            let mut spec = spec.clone();
            spec.render.values.files = files.to_vec();
            let (job, old) = self.sides(chart, &spec, false)?;
            let subject = Subject { job, old, values: &spec.render.values };
            let options = ReviewOptions { show_secrets: true, ..ReviewOptions::default() };
            let findings = self
                .review(chart, &spec, options, &[])
                .map_or_else(|problem| problem.findings, |review| review.findings);
            Ok(subject.fix(findings))
        })
    }
}
