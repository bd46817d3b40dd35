//! `chartroom plan`, for the chart and the values that are in the page.

use anyhow::Result;
use chartroom_agent::{ApplyOptions, History, Planned, Proposal};
use chartroom_model::{Problem, ReleaseName};
use chartroom_protocol::{ClusterPlan, Planning};
use chartroom_session::{Job, ReviewOptions, helm_version, load_spec_files};
use chartroom_value::HelmVersion;

use super::Agent;
use super::agent::inspect;
use super::sharing::ShownPlan;
use crate::host;
use crate::serve::handler::problem;

/// A plan that fails is an answer too, since it has findings.
pub(super) fn plan(agent: &Agent, planning: Planning) -> Result<Result<ClusterPlan, Problem>> {
    Ok(attempt(agent, &planning).map_err(|error| problem(&error)))
}

fn attempt(agent: &Agent, planning: &Planning) -> Result<ClusterPlan> {
    let Planning { target, proposal: asked, .. } = planning;
    let helm = helm_version(asked.render.options.helm);
    let cluster = agent.connect(helm)?;
    let mut spec = asked.render.clone();
    let namespace = agent.namespace(&cluster, &target.namespace);
    spec.options.release = ReleaseName { name: Some(target.name.trim().into()), namespace: Some(namespace) };
    spec.options.kube_version = None;
    let env = host::env()?;
    let job = load_spec_files(&planning.files, None, helm).and_then(|chart| Job::new(chart, &spec, env));
    let job = job.map_err(|failure| failure.explain(asked.show_secrets))?;
    let proposal = Proposal {
        flags: asked.flags,
        review: ReviewOptions { show_secrets: asked.show_secrets, names_fields: true, ..ReviewOptions::default() },
        apply_options: ApplyOptions { create_namespace: planning.create_namespace, ..agent.apply_options.clone() },
        ..Proposal::new(&job)
    };
    let history = cluster.history_for(&proposal)?;
    let planned = match cluster.plan(&proposal, &history, &[]) {
        Ok(planned) => planned,
        Err(error) if asked.show_secrets => return Err(error.into()),
        Err(error) => return Err(masked(error, &history, helm)?.into()),
    };

    let spec = planned.offline(spec, proposal.flags, &history)?;
    let Planned { mut review, saved, .. } = planned;
    let shown = ShownPlan {
        files: planning.files.clone(),
        spec,
        options: proposal.review,
        review: review.clone(),
        fingerprints: Default::default(),
    };

    // They can run to megabytes, and the page draws what changes.
    review.objects.iter_mut().for_each(|object| object.after = None);
    (review.user_values, review.computed_values) = Default::default();
    Ok(ClusterPlan {
        cluster: saved.cluster.to_string(),
        is_refused: !saved.refusals.is_empty(),
        data_loss: saved.data_loss.clone(),
        id: agent.applier.as_ref().map(|applier| applier.hold(saved, &review)),
        review_id: agent.shown.hold(shown),
        review: review.into(),
    })
}

/// A render that fails may quote values that were carried over from the cluster.
fn masked(mut error: chartroom_agent::Error, history: &History, helm: HelmVersion) -> Result<chartroom_agent::Error> {
    if let Some(latest) = history.latest() {
        let inspection = inspect(&latest.release, &history.revisions, Vec::new(), helm, false)?;
        error.message = inspection.masked(&error.message);
        error.advice = error.advice.map(|advice| inspection.masked(&advice));
        error.findings = error.findings.into_iter().map(|finding| inspection.masked_finding(finding)).collect();
    }
    Ok(error)
}
