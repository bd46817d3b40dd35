//! Plans that come out the same for everyone and on any day, and so can be compared. They are never shown or applied.

use chartroom_chart::UserValues;
use chartroom_model::{ObjectReview, Review};
use chartroom_protocol::{Proposal, Surroundings};
use chartroom_review::Plan;
use serde_json::json;

use super::Reviewer;
use super::release::Release;
use crate::stop::Stop;
use crate::{Session, inputs};

const FINGERPRINT_DIGITS: usize = 12;

/// Ticks rest on these, so a change here takes every tick away.
pub fn fixed_surroundings() -> Surroundings {
    Surroundings {
        seed: std::array::from_fn(|index| index as u8),
        now: 1_767_225_600,
        nanoseconds: 0,
        time_zone: "UTC".into(),
    }
}

/// Each object's anchor, and a digest of what happens to it. `review` is that of a fixed plan.
pub fn fingerprints(review: &Review) -> Vec<(String, String)> {
    let of = |object: &ObjectReview| {
        let fields: Vec<_> =
            object.fields.iter().map(|it| (&it.path, &it.old, &it.live, &it.new, &it.result)).collect();
        let facts = json!([object.action, object.refused, object.after, fields]).to_string();
        (object.anchor(&review.namespace), chartroom_share::digest(facts.as_bytes())[..FINGERPRINT_DIGITS].to_owned())
    };
    review.objects.iter().map(of).collect()
}

impl Reviewer {
    /// Nothing in it is masked.
    pub fn fixed_plan(&mut self, session: &mut Session, proposal: &Proposal) -> Result<Plan, Stop> {
        let proposal = &Proposal { show_secrets: true, ..proposal.clone() };
        let helm = inputs::helm_version(&proposal.inputs.settings);
        let chart = session.chart(helm)?;
        let release = match self.fixed.take().filter(|release| release.suits(proposal, &chart)) {
            Some(release) => release,
            None => Release::read(self.past.clone(), self.load_charts(helm)?, &chart, proposal, &fixed_surroundings())?,
        };
        let release = &*self.fixed.insert(release);
        let values = inputs::user_values(UserValues::recording(), &proposal.inputs, helm, chart.files())?;
        let plan = release.planner(&chart, proposal.flags.merge)?(values, proposal.flags.strategy);
        Ok(plan.map_err(|failure| release.problem(failure))?)
    }

    /// The installed manifest of the last fixed plan, if it was rendered here for live objects to be compared with.
    pub fn fixed_past(&self) -> Option<String> {
        let installed = &self.past.installed;
        let is_stored = [&installed.manifest, &installed.release].iter().any(|text| !text.trim().is_empty());
        let release = self.fixed.as_ref().filter(|_| !is_stored && !self.past.live.trim().is_empty())?;
        Some(release.timeline().ok()?.deployed()?.manifest.clone())
    }
}
