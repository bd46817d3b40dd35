//! What the API server said when it tried a plan's writes. A shared plan carries this, since its reader has no cluster.

use serde::{Deserialize, Serialize};

use crate::finding::{Finding, FindingKind, Severity};
use crate::object::ObjectRef;
use crate::review::{Assumption, Review};

const UNTRIED: &str = "The API server could not try these, because they need something that is not there yet, or a \
                       webhook takes no dry runs.";

/// The answer to one write. Drafts store this, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DryRunAnswer {
    /// What was written: an object, a hook, a CRD or the release's record.
    pub object: ObjectRef,
    /// The answer holds while what is written has this fingerprint. It is empty until the plan is shared.
    pub fingerprint: String,
    /// Whether the server could try the write at all.
    pub is_tried: bool,
    /// The kind of the refusal, if there is one.
    pub refusal: Option<FindingKind>,
    /// The refusal in words.
    pub message: String,
    /// The field that it names.
    pub path: Option<String>,
}

impl DryRunAnswer {
    /// Says that the server took the write.
    pub fn accepted(object: ObjectRef) -> Self {
        Self { object, fingerprint: String::new(), is_tried: true, refusal: None, message: String::new(), path: None }
    }

    /// The refusal, if there is one.
    pub fn finding(&self) -> Option<Finding> {
        let finding = Finding::new(self.refusal?, Severity::Error, &self.message);
        Some(Finding { path: self.path.clone(), ..finding.of(&self.object) })
    }
}

impl Review {
    /// Adds the server's refusals, each through `mask`, and names what it could not try.
    pub fn take_dry_run(&mut self, answers: &[DryRunAnswer], mask: impl Fn(Finding) -> Finding) {
        for finding in answers.iter().filter_map(DryRunAnswer::finding).map(mask) {
            let refused = self.objects.iter_mut().filter(|it| Some(&it.object_ref) == finding.object_ref.as_ref());
            refused.for_each(|object| object.refused = true);
            // A prediction that agrees says it better.
            let agrees = |it: &Finding| {
                let is_about = it.object_ref == finding.object_ref && it.severity == Severity::Error;
                is_about && (it.kind == finding.kind || it.kind == FindingKind::Ownership)
            };
            if !self.findings.iter().any(agrees) {
                let place = self.findings.iter().take_while(|it| it.kind == FindingKind::DroppedValue).count();
                self.findings.insert(place, finding);
            }
        }
        let untried: Vec<_> = answers.iter().filter(|it| !it.is_tried).map(|it| it.object.to_string()).collect();
        if !untried.is_empty() {
            self.assumptions.push(Assumption { why: UNTRIED.into(), objects: untried });
        }
        self.summarise();
    }
}
