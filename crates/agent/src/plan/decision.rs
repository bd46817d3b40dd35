//! Whether a release needs an upgrade, and why.

use chartroom_model::{Action, Review, Weight};
use chartroom_release::Status;

use super::snapshot::Snapshot;
use crate::{Cluster, History, Proposal, Result};

const MAX_NAMED: usize = 3;

/// Whether deploying a proposal would change anything but what is drawn anew on each render.
#[derive(Clone, Debug)]
pub struct Decision {
    /// Whether to deploy.
    pub changed: bool,
    /// Why, as a clause: `the chart changed from shop 1.0.0 to shop 1.1.0`.
    pub reason: String,
    /// The review behind it, without a dry run. An install has none.
    pub review: Option<Review>,
}

impl Cluster {
    /// The rule of `upgrade --if-changed`. It changes nothing; [`Self::deploy`] does, given the same `history`.
    pub fn decide(&self, proposal: &Proposal, history: &History) -> Result<Decision> {
        let draft = self.observed(drop).draft(proposal, history)?;
        let Some((base, latest)) = draft.base.zip(history.latest()) else {
            return Ok(Decision { changed: true, reason: "it is not installed".into(), review: None });
        };
        let draft = draft.on(self.capabilities()?);
        let snapshot = Snapshot::of(self);
        let revision = draft.revision(&|query| snapshot.fetch(query))?;
        let review = snapshot.review(&draft, &revision, Default::default())?.0.review;
        let mut reasons = Vec::new();
        if latest.status() != Status::Deployed {
            reasons.push(format!("revision {} is {}", latest.number(), latest.status()));
        }
        if review.changed {
            reasons.extend(differences(&review));
        }
        if revision.labels != latest.labels {
            reasons.push("its labels changed".into());
        }
        let changed = !reasons.is_empty();
        let unchanged = || format!("its chart, values and manifests are those of revision {}", base.number());
        Ok(Decision { changed, reason: if changed { reasons.join("; ") } else { unchanged() }, review: Some(review) })
    }
}

fn differences(review: &Review) -> Vec<String> {
    let mut reasons = Vec::new();
    if let Some(old) = review
        .old_chart
        .as_ref()
        .filter(|old| (&old.name, &old.version) != (&review.new_chart.name, &review.new_chart.version))
    {
        reasons.push(format!("the chart changed from {old} to {}", review.new_chart));
    }
    reasons.extend(
        some_of(review.value_changes.iter().map(|change| &change.path)).map(|paths| format!("values changed: {paths}")),
    );
    let objects = review.objects.iter().filter(|it| it.action != Action::None && it.weight != Weight::Unstable);
    reasons.extend(some_of(objects.map(|object| &object.object)).map(|objects| format!("objects differ: {objects}")));
    if reasons.is_empty() {
        reasons.push("the chart's files or hooks changed".into());
    }
    reasons
}

fn some_of<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let names: Vec<_> = names.map(String::as_str).collect();
    match names.len() {
        0 => None,
        1..=MAX_NAMED => Some(names.join(", ")),
        count => Some(format!("{} and {} more", names[..MAX_NAMED].join(", "), count - MAX_NAMED)),
    }
}
