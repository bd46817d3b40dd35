//! Has the API server try a plan's writes, which shows what no prediction can: permissions, quotas, admission
//! policies, and every rule of validation.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_model::{DryRunAnswer, FindingKind, ObjectRef};
use chartroom_review::Plan;
use serde_json::Value;

use super::snapshot::Snapshot;
use crate::deploy::{CrdFile, Deployment};
use crate::object::{CRD, Object, RESOURCE_POLICY, items, text};
use crate::transition::Transition;
use crate::write::{MANAGER, Writer};
use crate::{Cascade, Error, ErrorKind, Result};

const IMMUTABILITY: [&str; 5] =
    ["immutable", "may not change", "cannot change", "Forbidden: updates to", "may not be changed"];

/// Has the server try each write of `plan`.
pub(super) fn try_out(
    deployment: &Deployment,
    transition: &Transition,
    crds: &[CrdFile],
    snapshot: &Snapshot,
    plan: &Plan,
) -> Result<DryRunResult> {
    let cluster = transition.cluster.observed(drop);
    let release = &deployment.revision.release;
    let writer = Writer { cluster: &cluster, is_dry: true, ..transition.writer() };
    let crds = crds.iter().flat_map(|file| &file.objects).map(|json| cluster.locate(json.clone(), &release.namespace));
    let crds = crds.collect::<Result<Vec<_>>>()?;
    let event = deployment.base.map_or("-install", |_| "-upgrade");
    let hooks =
        release.hooks.iter().filter(|hook| !deployment.no_hooks && hook.events.iter().any(|it| it.ends_with(event)));
    // A hook's kind may come from the manifest, and so be unknown until the hook runs.
    let hooks: Vec<_> =
        hooks.filter_map(|hook| cluster.objects(&hook.manifest, &release.namespace).ok()).flatten().collect();

    let mut coming: Vec<_> = transition.new.iter().chain(&crds).chain(&hooks).map(|it| it.identity.clone()).collect();
    if deployment.base.is_none() && deployment.apply_options.create_namespace {
        coming.push(ObjectRef {
            group: String::new(),
            kind: "Namespace".into(),
            namespace: None,
            name: release.namespace.clone(),
        });
    }
    // The server judges a custom resource by its CRD as it is now, and not as this plan leaves it.
    let redefined = plan
        .predictions
        .iter()
        .filter(|it| it.identity.kind == CRD && it.changes.iter().any(|it| it.path.fields().next() == Some("spec")));
    let redefined: BTreeSet<_> =
        redefined.map(|it| &it.identity.name).chain(crds.iter().map(|crd| &crd.identity.name)).collect();
    let mut result = DryRunResult { coming, ..DryRunResult::default() };
    let record =
        ObjectRef { group: String::new(), kind: "Secret".into(), namespace: None, name: release.secret_name() };
    if result.note(&record, cluster.claim(deployment.revision, true))? == Some(true) {
        result.answers.push(DryRunAnswer::accepted(record));
    }
    // A hook is deleted before it is created, so the one that is there now is no obstacle.
    let fresh = Writer { is_server_side: false, ..writer };
    for (object, writer) in crds.iter().map(|crd| (crd, writer)).chain(hooks.iter().map(|hook| (hook, fresh))) {
        let refusal = writer.create(object).err().filter(|error| !error.has_reason("AlreadyExists"));
        if result.note(&object.identity, refusal.map_or(Ok(()), Err))? == Some(false) {
            result.verdicts.insert(object.identity.clone(), false);
        }
    }
    for object in &transition.new {
        let answer = match snapshot.live(object)? {
            None => writer.create(object),
            Some(live) => update(transition, writer, object, &live),
        };
        let is_about_contents =
            answer.as_ref().err().is_none_or(|error| matches!(error.kind, ErrorKind::Api(400 | 422 | 500)));
        if is_about_contents && redefined.contains(&format!("{}.{}", object.resource.plural, object.identity.group)) {
            result.skip(&object.identity);
        } else if let Some(is_accepted) = result.note(&object.identity, answer.map(drop))? {
            result.verdicts.insert(object.identity.clone(), is_accepted);
        }
    }
    for object in transition.leaving() {
        if snapshot.live(object)?.is_some_and(|live| live["metadata"]["annotations"][RESOURCE_POLICY] != "keep") {
            result.note(&object.identity, writer.delete(object, Cascade::Background).map(drop))?;
        }
    }
    Ok(result)
}

fn update(transition: &Transition, writer: Writer, object: &Object, live: &Value) -> Result<Value> {
    let old = object.among(&transition.old).map(|old| &old.json);
    let is_with_helm = |cause: &Value| text(&cause["message"]).starts_with(&format!("conflict with {MANAGER:?}"));
    match writer.update(&transition.upgrade, old, object, live) {
        // The real run first takes over what Helm patched, which a dry run cannot.
        Err(error)
            if transition.takes_over()
                && error.kind == ErrorKind::Api(409)
                && causes(&error).iter().all(is_with_helm) =>
        {
            Writer { forces_conflicts: true, ..writer }.update(&transition.upgrade, old, object, live)
        }
        answer => answer,
    }
}

fn causes(error: &Error) -> &[Value] {
    error.status.as_ref().map_or(&[], |status| items(&status["details"]["causes"]))
}

/// The server's answers.
#[derive(Default)]
pub(super) struct DryRunResult {
    /// Whether it accepted each object that it could try. Of the hooks, only those that it refused.
    pub verdicts: BTreeMap<ObjectRef, bool>,
    /// Everything that the plan writes.
    coming: Vec<ObjectRef>,
    /// The refusals, not masked yet, what could not be tried, and the answer to the release's record.
    answers: Vec<DryRunAnswer>,
}

impl DryRunResult {
    /// Whether an answer differs from what `plan` foresaw, so that its consequences must be worked out again.
    pub fn contradicts(&self, plan: &Plan) -> bool {
        let foreseen: BTreeMap<_, _> =
            plan.predictions.iter().map(|it| (&it.identity, it.refusals.is_empty())).collect();
        self.verdicts.iter().any(|(identity, is_accepted)| foreseen.get(identity) != Some(is_accepted))
    }

    /// Adds the answers to the review, and gives them, masked like the review.
    pub fn add_to(mut self, plan: &mut Plan) -> Vec<DryRunAnswer> {
        plan.review.take_dry_run(&self.answers, |finding| plan.mask.finding(finding));
        for answer in &mut self.answers {
            if let Some(masked) = answer.finding().map(|finding| plan.mask.finding(finding)) {
                answer.message = masked.message;
                answer.path = masked.path;
            }
        }
        let accepted = self.verdicts.into_iter().filter(|(_, is_accepted)| *is_accepted).map(|(object, _)| object);
        self.answers.into_iter().chain(accepted.map(DryRunAnswer::accepted)).collect()
    }

    fn skip(&mut self, identity: &ObjectRef) {
        self.answers.push(DryRunAnswer { is_tried: false, ..DryRunAnswer::accepted(identity.clone()) });
    }

    /// Whether the write was accepted, unless it could not be tried.
    fn note(&mut self, identity: &ObjectRef, answer: Result<()>) -> Result<Option<bool>> {
        match answer {
            Ok(()) => Ok(Some(true)),
            Err(error) if !matches!(error.kind, ErrorKind::Api(_) | ErrorKind::Other) => Err(error),
            Err(error) if self.is_premature(identity, &error) => {
                self.skip(identity);
                Ok(None)
            }
            Err(error) => {
                self.answers.push(Self::refusal(identity, &error));
                Ok(Some(false))
            }
        }
    }

    /// Whether the refusal is only for want of something that the plan itself brings first.
    fn is_premature(&self, identity: &ObjectRef, error: &Error) -> bool {
        let words = error.status.as_ref().map_or("", |status| text(&status["message"]));
        let is_named = |other: &ObjectRef| {
            other != identity
                && [format!("{:?} not found", other.name), format!("with name {} was found", other.name)]
                    .iter()
                    .any(|it| words.contains(it))
        };
        let is_kind_missing = error.is_not_found() && !words.contains("not found");
        is_kind_missing || self.coming.iter().any(is_named) || words.contains("does not support dry run")
    }

    fn refusal(identity: &ObjectRef, error: &Error) -> DryRunAnswer {
        let kind = match error.kind {
            ErrorKind::Api(409) => FindingKind::Conflict,
            ErrorKind::Api(422) if IMMUTABILITY.iter().any(|words| error.message.contains(words)) => {
                FindingKind::ImmutableField
            }
            ErrorKind::Api(400 | 422) if !error.message.contains("denied") => FindingKind::InvalidManifest,
            ErrorKind::Api(500) if error.message.contains("typed patch object") => FindingKind::InvalidManifest,
            _ => FindingKind::Refused,
        };
        let message = format!("`{identity}`: the API server refuses it in a dry run: {}", error.message);
        let path = causes(error)
            .iter()
            .find_map(|cause| cause["field"].as_str())
            .map(|field| field.trim_start_matches('.').into());
        DryRunAnswer { refusal: Some(kind), message, path, ..DryRunAnswer::accepted(identity.clone()) }
    }
}
