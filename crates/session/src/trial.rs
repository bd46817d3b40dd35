//! What the reader of a shared review will see.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use chartroom_chart::{Chart, Step, ValuePath};
use chartroom_explain::{Explainer, leaves};
use chartroom_model::{Problem, Review, Shared};

use crate::charts::{helm_version, load_spec_files};
use crate::job::Job;
use crate::reviewer::{Reviewer, fingerprints};

const MAX_NAMED: usize = 3;

/// Tries out several versions of one shared review, and keeps their charts parsed.
pub struct Bench {
    reviewer: Reviewer,
    chart: Option<Rc<Chart>>,
}

#[derive(Default)]
pub struct Trial {
    /// The keys of the values that flow into Secret data.
    pub traced: HashSet<Vec<String>>,
    /// What the templates write: for an upgrade its new side, and then the installed one.
    pub manifests: Vec<String>,
    review: Option<Review>,
    failure: Option<String>,
}

fn keys(path: &ValuePath) -> Vec<String> {
    path.0.iter().map_while(|step| if let Step::Key(key) = step { Some(key.clone()) } else { None }).collect()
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
            Err(failure) => return Trial::failed(failure.unexplained()),
        };
        let installed = &shared.spec.installed;
        if **installed == Default::default() {
            return self.render(chart, shared);
        }
        let plan = match self.reviewer.unmasked_plan(&chart, &shared.spec) {
            Ok(plan) => plan,
            Err(problem) => return Trial { failure: Some(problem.message), ..self.render(chart, shared) },
        };
        let documents = plan.manifest.resources.iter().chain(&plan.manifest.hooks);
        let documents: Vec<_> = documents.map(|document| String::from_utf8_lossy(document.text())).collect();
        // Live objects hold what the installed templates made of a secret, so that manifest is needed too.
        let is_rendered = installed.manifest.is_none() && installed.release.is_none() && !installed.live.is_empty();
        let history = is_rendered.then(|| self.reviewer.history(&chart, &shared.spec, true).ok()).flatten();
        let old_manifest = history.and_then(|history| Some(history.deployed()?.manifest.clone()));
        Trial {
            traced: plan.secret_values.iter().map(keys).collect(),
            manifests: [documents.join("\n---\n")].into_iter().chain(old_manifest).collect(),
            review: Some(plan.review),
            failure: None,
        }
    }

    fn render(&self, chart: Rc<Chart>, shared: &Shared) -> Trial {
        let render = match Job::new(chart.clone(), &shared.spec.render, self.reviewer.env.clone()) {
            Ok(job) => job.renderer().traced(),
            Err(failure) => return Trial::failed(failure.unexplained()),
        };
        let explainer = Explainer::new(&chart, &render);
        let secrets = explainer.secrets();
        let values = render.computed_values.iter().flat_map(leaves);
        let traced =
            values.filter(|(path, entry)| secrets.paths.contains(path) || secrets.origins.contains(&entry.origin));
        Trial {
            traced: traced.map(|(path, _)| keys(&path)).collect(),
            failure: render.manifest.as_ref().err().map(ToString::to_string),
            ..Trial::default()
        }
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
    fn failed(problem: Problem) -> Self {
        Self { failure: Some(problem.message), ..Self::default() }
    }

    pub fn fingerprints(&self) -> BTreeMap<String, String> {
        self.review.iter().flat_map(fingerprints).collect()
    }

    /// How this differs from the trial of the real inputs, or from the review that the sender was `shown`.
    pub fn caveat(&self, real: &Self, shown: Option<&Review>) -> Option<String> {
        if let Some(failure) = &self.failure {
            return (shown.is_some() || real.failure.is_none())
                .then(|| format!("Its reader will get an error: {failure}"));
        }
        let (ours, theirs) = (claims(shown.or(real.review.as_ref())?), claims(self.review.as_ref()?));
        let subjects: BTreeSet<_> = ours.symmetric_difference(&theirs).map(|(subject, _)| *subject).collect();
        let named = subjects.iter().take(MAX_NAMED).copied().collect::<Vec<_>>().join(", ");
        let more = subjects.len().checked_sub(MAX_NAMED + 1).map(|more| format!(" and {} more", more + 1));
        (!subjects.is_empty())
            .then(|| format!("Its reader will see another outcome for {named}{}.", more.unwrap_or_default()))
    }
}
