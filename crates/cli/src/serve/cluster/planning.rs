//! `chartroom plan`, for the chart and the values that are in the page.

use anyhow::{Error, Result, ensure};
use chartroom_agent::{ApplyOptions, History, Planned, Proposal};
use chartroom_chart::{Chart, File, Options, Setting, SizeLimits, UserValues, ValuesFile};
use chartroom_kube_model::Merge;
use chartroom_model::SourceKind;
use chartroom_protocol::{ClusterPlan, Inputs, MergeChoice, Planning, Problem};
use chartroom_review::Settings;
use chartroom_value::HelmVersion;

use super::{Agent, inspect, problem};
use crate::host;
use crate::job::load_chart;
use crate::report::Diagnosed;

/// A plan that fails is an answer too, since it has findings.
pub(super) fn plan(agent: &Agent, planning: Planning) -> Result<Result<ClusterPlan, Problem>> {
    Ok(attempt(agent, &planning).map_err(|error| problem(&error)))
}

fn attempt(agent: &Agent, planning: &Planning) -> Result<ClusterPlan> {
    let (asked, target) = (&planning.proposal, &planning.target);
    let helm = if asked.inputs.settings.helm_version == "3" { HelmVersion::V3 } else { HelmVersion::default() };
    let files = planning.files.iter().map(|(path, content)| File::new(path.clone(), content.bytes()));
    let chart = load_chart(files.collect(), helm, SizeLimits::default())?;
    let values = values(&asked.inputs, &chart)?;

    let cluster = agent.connect(helm)?;
    let mut settings = Settings::new(Options::new(helm), host::env()?);
    settings.options.release.name = target.name.trim().into();
    settings.options.release.namespace = agent.namespace(&cluster, &target.namespace);
    settings.show_secrets = asked.show_secrets;
    settings.flags.force_conflicts = asked.flags.merge == MergeChoice::ForceConflicts;
    settings.merge = match asked.flags.merge {
        MergeChoice::Auto => None,
        MergeChoice::ClientSide => Some(Merge::ClientSide),
        MergeChoice::ServerSide | MergeChoice::ForceConflicts => Some(Merge::ServerSide),
    };
    ensure!(settings.merge != Some(Merge::ServerSide) || helm.applies_server_side(), "server-side apply needs Helm 4");
    let conduct = ApplyOptions { create_namespace: planning.create_namespace, ..agent.conduct.clone() };
    let proposal = Proposal { strategy: asked.flags.strategy, conduct, ..Proposal::new(&chart, values, settings) };
    let history = cluster.history_for(&proposal)?;
    let Planned { mut review, saved, .. } = match cluster.plan(&proposal, &history, &[]) {
        Ok(planned) => planned,
        Err(error) if asked.show_secrets => return Err(error.into()),
        Err(error) => return Err(masked(error, &history, helm)?.into()),
    };

    // They can run to megabytes, and the page draws what changes.
    review.objects.iter_mut().for_each(|object| object.after = None);
    (review.user_values, review.computed_values) = Default::default();
    Ok(ClusterPlan {
        cluster: saved.cluster.to_string(),
        is_refused: !saved.refusals.is_empty(),
        data_loss: saved.data_loss.clone(),
        id: agent.applier.as_ref().map(|applier| applier.hold(saved, &review)),
        review: review.into(),
    })
}

/// `--set-file` reads the chart's files, as it does in the page, and never this machine's.
fn values(inputs: &Inputs, chart: &Chart) -> Result<UserValues> {
    let files = inputs.values.iter().map(|it| ValuesFile { name: it.name.clone(), text: it.text.as_str().into() });
    let settings = Setting::from_field(&inputs.set).map_err(Error::msg)?;
    let read_file = &mut |path: &str| File::read_among(chart.files(), path);
    let text_of = |name: &str| inputs.values.iter().find(|file| file.name == name).map(|file| file.text.as_str());
    let merged = UserValues::recording().merge(&files.collect::<Vec<_>>(), &settings, chart.helm(), read_file);
    Ok(merged.map_err(|error| Diagnosed::unreadable(error, SourceKind::Values, text_of))?)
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
