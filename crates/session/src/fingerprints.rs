//! Digests of what an upgrade does to each object. A tick and a dry run's answer hold while theirs stays the same.

use std::collections::BTreeMap;

use chartroom_model::{ObjectRef, ObjectReview};
use chartroom_review::Plan;
use serde_json::json;

const DIGITS: usize = 12;

#[derive(Default)]
pub(crate) struct Fingerprints {
    /// Each object's anchor and fingerprint, in the review's order.
    pub by_anchor: Vec<(String, String)>,
    by_object: BTreeMap<ObjectRef, String>,
    /// One for all hooks and CRDs, which also stands for the release's record.
    rest: String,
}

fn digest(facts: &[u8]) -> String {
    chartroom_share::digest(facts)[..DIGITS].to_owned()
}

fn of_object(object: &ObjectReview) -> String {
    let fields: Vec<_> = object.fields.iter().map(|it| (&it.path, &it.old, &it.live, &it.new, &it.result)).collect();
    digest(json!([object.action, object.refused, object.after, fields]).to_string().as_bytes())
}

impl Fingerprints {
    /// `plan` is a fixed, unmasked one that has taken in no dry run.
    pub fn of(plan: &Plan) -> Self {
        let hooks = plan.manifest.hooks.iter().map(|hook| hook.text());
        let texts: Vec<&[u8]> = hooks.chain(plan.manifest.crds.iter().map(|file| &*file.data)).collect();
        let mut all = Self { rest: digest(&texts.concat()), ..Self::default() };
        for object in &plan.review.objects {
            let fingerprint = of_object(object);
            all.by_anchor.push((object.anchor(&plan.review.namespace), fingerprint.clone()));
            all.by_object.insert(object.object_ref.clone(), fingerprint);
        }
        all
    }

    pub fn of_write(&self, object: &ObjectRef) -> &str {
        self.by_object.get(object).unwrap_or(&self.rest)
    }
}
