//! What the reader of a shared review will see.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use chartroom_chart::Chart;
use chartroom_explain::Explainer;
use chartroom_model::{RenderSpec, Review, Shared, ValuesSpec};

use crate::charts::{helm_version, load_spec_files};
use crate::fingerprints::Fingerprints;
use crate::job::Job;
use crate::reviewer::Reviewer;

const MAX_NAMED: usize = 3;

/// Tries out several versions of one shared review, and keeps their charts parsed.
pub struct Bench {
    reviewer: Reviewer,
    chart: Option<Rc<Chart>>,
}

#[derive(Default)]
pub struct Trial {
    /// The keys of the values that flow into Secret data. No keys at all stand for every value.
    pub traced: HashSet<Vec<String>>,
    /// What the templates write: for an upgrade its new side, and then the installed one.
    pub manifests: Vec<String>,
    pub fingerprints: Fingerprints,
    review: Option<Review>,
    failure: Option<String>,
}

impl Bench {
    pub fn new() -> Self {
        Self { reviewer: Reviewer::fixed(), chart: None }
    }

    pub fn try_out(&mut self, shared: &Shared) -> Trial {
        let chart = match load_spec_files(
            &shared.files,
            self.chart.as_deref(),
            helm_version(shared.spec.render.options.helm),
        ) {
            Ok(chart) => self.chart.insert(chart).clone(),
            Err(failure) => {
                let failure = Some(failure.unexplained().message);
                return Trial { traced: [Vec::new()].into(), failure, ..Trial::default() };
            }
        };
        let installed = &shared.spec.installed;
        if **installed == Default::default() {
            return self.render(chart, shared);
        }
        let mut plan = match self.reviewer.unmasked_plan(&chart, &shared.spec, &[]) {
            Ok(plan) => plan,
            Err(problem) => return Trial { failure: Some(problem.message), ..self.render(chart, shared) },
        };
        let fingerprints = Fingerprints::of(&plan);
        if !installed.dry_run.is_empty() {
            plan = self.reviewer.unmasked_plan(&chart, &shared.spec, &installed.dry_run).unwrap_or(plan);
        }
        let documents = plan.manifest.resources.iter().chain(&plan.manifest.hooks);
        let documents: Vec<_> = documents.map(|document| String::from_utf8_lossy(document.text())).collect();
        // Live objects hold what the installed templates made of a secret, so that manifest is needed too.
        let is_rendered = installed.manifest.is_none() && installed.release.is_none() && !installed.live.is_empty();
        let history = is_rendered.then(|| self.reviewer.history(&chart, &shared.spec, true).ok()).flatten();
        let old_manifest = history.and_then(|history| Some(history.deployed()?.manifest.clone()));
        Trial {
            traced: plan.secret_values.into_iter().collect(),
            manifests: [documents.join("\n---\n")].into_iter().chain(old_manifest).collect(),
            fingerprints,
            review: Some(plan.review),
            failure: None,
        }
    }

    /// The keys of the values that flow into Secret data in other environments, or with files that are switched off.
    /// It follows [`Bench::try_out`].
    pub fn trace_other_files(&self, shared: &Shared) -> HashSet<Vec<String>> {
        let all = shared.all_values();
        let names = || all.files.iter().map(|file| file.name.clone());
        let off = &shared.environments.off;
        let with_one_more = off.iter().map(|more| names().filter(|it| it == more || !off.contains(it)).collect());
        let named = shared.environments.named.iter().map(|(_, files)| files.clone());
        let sets: BTreeSet<Vec<_>> =
            named.chain(with_one_more).chain((off.len() > 1).then(|| names().collect())).collect();
        let specs = sets.iter().map(|files| RenderSpec { values: all.with_files(files), ..shared.spec.render.clone() });
        specs.filter_map(|spec| Some(self.trace(self.chart.as_ref()?, &spec).0)).flatten().collect()
    }

    /// With no plan, each side is rendered by itself to see which values flow into a Secret.
    fn render(&self, chart: Rc<Chart>, shared: &Shared) -> Trial {
        let installed = &shared.spec.installed;
        let (mut traced, failure) = self.trace(&chart, &shared.spec.render);
        for files in &installed.charts {
            let spec = RenderSpec { values: installed.values.clone(), ..shared.spec.render.clone() };
            let old = load_spec_files(files, Some(&chart), chart.helm());
            traced.extend(old.iter().flat_map(|old| self.trace(old, &spec).0));
        }
        Trial { traced, failure, ..Trial::default() }
    }

    /// The keys of the values that flow into Secret data, and why the render fails if it does.
    fn trace(&self, chart: &Rc<Chart>, spec: &RenderSpec) -> (HashSet<Vec<String>>, Option<String>) {
        let job = |spec: &RenderSpec| Job::new(chart.clone(), spec, self.reviewer.env.clone());
        let (job, failure) = match job(spec) {
            Ok(job) => (Ok(job), None),
            Err(failure) => {
                // One mistake must not hide where the other values go.
                let loads = |values| job(&RenderSpec { values, ..RenderSpec::default() }).is_ok();
                let mut values = spec.values.clone();
                values.files.retain(|file| loads(ValuesSpec { files: vec![file.clone()], ..ValuesSpec::default() }));
                values.settings.retain(|it| loads(ValuesSpec { settings: vec![it.clone()], ..ValuesSpec::default() }));
                (job(&RenderSpec { values, ..RenderSpec::default() }), Some(failure.unexplained().message))
            }
        };
        let Ok(job) = job else { return ([Vec::new()].into(), failure) };
        let render = job.renderer().traced();
        let traced = Explainer::new(chart, &render).secrets().traced().into_iter().collect();
        (traced, failure.or(render.manifest.as_ref().err().map(ToString::to_string)))
    }
}

/// What a review says will happen, and to what, without any value.
fn claims(review: &Review) -> BTreeSet<(&str, String)> {
    let objects = review.objects.iter().flat_map(|object| {
        let fields = object.fields.iter().map(|field| format!("{:?}", field.fate));
        let claims = fields.chain([format!("{:?} {}", object.action, object.refused)]);
        claims.map(|claim| (&*object.object, claim))
    });
    let findings = review.findings.iter().map(|finding| {
        let subject = finding.object.as_deref().or(finding.path.as_deref()).unwrap_or("the release");
        (subject, finding.kind.name().to_owned())
    });
    let hooks = review.hooks.iter().map(|hook| (&*hook.object, hook.event.clone()));
    objects.chain(findings).chain(hooks).collect()
}

impl Trial {
    /// The lines of the review's diffs.
    pub fn lines(&self) -> HashSet<&str> {
        let hunks = self.review.iter().flat_map(|review| &review.objects).flat_map(|object| &object.hunks);
        hunks.flat_map(|hunk| &hunk.lines).map(|line| line.text.trim()).collect()
    }

    /// How this differs from the trial of the real inputs, or from the review that the sender was `shown`.
    pub fn caveat(&self, real: &Self, shown: Option<&Review>) -> Option<String> {
        if let Some(failure) = &self.failure {
            return (shown.is_some() || real.failure.is_none())
                .then(|| format!("Its reader will get an error: {failure}"));
        }
        let ours = claims(shown.or(real.review.as_ref())?);
        let theirs = claims(self.review.as_ref()?);
        let subjects: BTreeSet<_> = ours.symmetric_difference(&theirs).map(|(subject, _)| *subject).collect();
        let named = subjects.iter().take(MAX_NAMED).copied().collect::<Vec<_>>().join(", ");
        let more = subjects.len().checked_sub(MAX_NAMED + 1).map(|more| format!(" and {} more", more + 1));
        (!subjects.is_empty())
            .then(|| format!("Its reader will see another outcome for {named}{}.", more.unwrap_or_default()))
    }
}
