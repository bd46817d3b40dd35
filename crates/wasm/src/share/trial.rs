//! What the reader of a shared review will see.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use chartroom_chart::{Options, Step, ValuePath};
use chartroom_explain::{Explainer, leaves};
use chartroom_model::Review;
use chartroom_protocol::{Edit, Files, Problem, Proposal, Shared};

use crate::Session;
use crate::upgrade::{Reviewer, fingerprints, fixed_surroundings};

const MAX_NAMED: usize = 3;

/// A session of its own, so that the user's is left as it is.
pub struct Bench {
    session: Session,
    reviewer: Reviewer,
    files: Rc<Files>,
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
        let session = Session::new(fixed_surroundings(), Options::new);
        Self { session, reviewer: Reviewer::default(), files: Rc::default() }
    }

    pub fn try_out(&mut self, shared: &Shared) -> Trial {
        let before = std::mem::replace(&mut self.files, shared.files.clone());
        self.session.edit(Edit::between(&before, &shared.files));
        if *shared.past == Default::default() {
            return self.render(shared);
        }
        self.reviewer.recall(shared.past.clone());
        let proposal = Proposal { inputs: shared.inputs.clone(), flags: shared.flags, show_secrets: true };
        match self.reviewer.fixed_plan(&mut self.session, &proposal) {
            Ok(plan) => {
                let documents = plan.manifest.resources.iter().chain(&plan.manifest.hooks);
                let documents: Vec<_> = documents.map(|document| String::from_utf8_lossy(document.text())).collect();
                Trial {
                    traced: plan.secret_values.iter().map(keys).collect(),
                    manifests: [documents.join("\n---\n")].into_iter().chain(self.reviewer.fixed_past()).collect(),
                    review: Some(plan.review),
                    failure: None,
                }
            }
            Err(stop) => Trial { failure: Some(Problem::from(stop).message), ..self.render(shared) },
        }
    }

    fn render(&mut self, shared: &Shared) -> Trial {
        let (chart, _, render) = match self.session.run(&shared.inputs, true) {
            Ok(run) => run,
            Err(stop) => return Trial { failure: Some(Problem::from(stop).message), ..Trial::default() },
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
