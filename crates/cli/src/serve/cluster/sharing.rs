//! Shares and reports a plan that the page was shown. What the plan read from the cluster stays here, so the page
//! gets secrets only if its user leaves them in.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, bail};
use chartroom_chart::Chart;
use chartroom_model::{Discussion, Files, Parcel, Review, Sending, Shared, UpgradeSpec};
use chartroom_protocol::Aspect;
use chartroom_review::report::{self, Format};
use chartroom_session::{ReviewOptions, Reviewer, helm_version, load_spec_files, mark_seen, portable, send};
use serde_json::{Value, json};

use crate::host;

/// Enough for several tabs.
const MAX_PLANS: u32 = 16;

/// The latest plans, by number.
#[derive(Default)]
pub(super) struct ShownPlans(Mutex<BTreeMap<u32, Arc<ShownPlan>>>);

pub(super) struct ShownPlan {
    pub files: Arc<Files>,
    /// The plan with what the cluster answered written into it.
    pub spec: UpgradeSpec,
    pub options: ReviewOptions,
    pub review: Review,
    pub fingerprints: OnceLock<Vec<(String, String)>>,
}

impl ShownPlans {
    /// Gives the plan's number.
    pub fn hold(&self, plan: ShownPlan) -> u32 {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let id = held.last_key_value().map_or(1, |(last, _)| last + 1);
        held.retain(|other, _| id - other < MAX_PLANS);
        held.insert(id, plan.into());
        id
    }

    fn get(&self, id: u32) -> Result<(Arc<ShownPlan>, Rc<Chart>)> {
        let plan = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&id).cloned();
        let plan = plan.context("That plan is no longer held. Plan again.")?;
        let chart = load_spec_files(&plan.files, None, helm_version(plan.spec.render.options.helm));
        Ok((plan, chart.map_err(|failure| failure.explain(false))?))
    }

    /// The plan takes the place of all in `sending` but its comments.
    pub fn share(&self, id: u32, mut sending: Sending) -> Result<Parcel> {
        let (plan, chart) = self.get(id)?;
        let Shared { discussion, left_out, .. } = sending.shared;
        let shared = portable(&chart, &plan.spec, &plan.review)?;
        sending.shared = Shared { files: plan.files.clone(), discussion, left_out, ..shared };
        Ok(send(&sending, Some(&plan.review))?)
    }

    /// What the worker would answer for an offline review.
    pub fn answer(&self, id: u32, aspect: Aspect, discussion: &Discussion) -> Result<Value> {
        let (plan, chart) = self.get(id)?;
        let format = match aspect {
            Aspect::Markdown => Format::Markdown,
            Aspect::Html => Format::Html,
            Aspect::Fingerprints => {
                if plan.fingerprints.get().is_none() {
                    _ = plan.fingerprints.set(Reviewer::fixed().fingerprints(&chart, &plan.spec)?);
                }
                return Ok(json!(plan.fingerprints.get()));
            }
            _ => bail!("a plan has no such part"),
        };
        let mut review = plan.review.clone();
        // The plan's mask is gone by now, and the same review made again knows the same secrets.
        if !discussion.comments.is_empty() {
            let again = Reviewer::new(host::env()?).review(&chart, &plan.spec, plan.options, &discussion.comments)?;
            review.comments = again.comments;
        }
        mark_seen(&mut review, &chart, &plan.spec, discussion)?;
        Ok(report::render(&review, format, None)?.into())
    }
}
