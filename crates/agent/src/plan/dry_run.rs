//! Has the API server try a plan's writes, which shows what no prediction can: permissions, quotas, admission
//! policies, and every rule of validation.

use chartroom_model::{Assumption, Finding, FindingKind, ObjectRef, Severity};
use chartroom_review::Plan;
use serde_json::Value;

use super::snapshot::Snapshot;
use crate::deploy::{CrdFile, Deployment};
use crate::object::{Object, RESOURCE_POLICY, items, text};
use crate::transition::Transition;
use crate::write::{MANAGER, Writer};
use crate::{Cascade, Error, ErrorKind, Result};

/// The predicted findings that a dry run confirms or refutes.
const TESTED: [FindingKind; 3] = [FindingKind::Conflict, FindingKind::ImmutableField, FindingKind::InvalidManifest];
const IMMUTABILITY: [&str; 5] =
    ["immutable", "may not change", "cannot change", "Forbidden: updates to", "may not be changed"];
const UNTRIED: &str = "The API server could not try these, because they need something that is not there yet, or a \
                       webhook takes no dry runs.";

/// Adds the server's verdicts to the review, and gives its refusals.
pub(super) fn try_out(
    deployment: &Deployment,
    transition: &Transition,
    crds: &[CrdFile],
    snapshot: &Snapshot,
    plan: &mut Plan,
) -> Result<Vec<String>> {
    let (cluster, release) = (transition.cluster.observed(drop), &deployment.revision.release);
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
    if deployment.base.is_none() && deployment.conduct.create_namespace {
        coming.push(ObjectRef {
            group: String::new(),
            kind: "Namespace".into(),
            namespace: None,
            name: release.namespace.clone(),
        });
    }
    let mut trial = Trial { plan, coming, untried: Vec::new(), refusals: Vec::new() };
    let record =
        ObjectRef { group: String::new(), kind: "Secret".into(), namespace: None, name: release.secret_name() };
    trial.note(&record, cluster.claim(deployment.revision, true))?;
    // A hook is deleted before it is created, so the one that is there now is no obstacle.
    let fresh = Writer { is_server_side: false, ..writer };
    for (object, writer) in crds.iter().map(|crd| (crd, writer)).chain(hooks.iter().map(|hook| (hook, fresh))) {
        let refusal = writer.create(object).err().filter(|error| !error.has_reason("AlreadyExists"));
        trial.note(&object.identity, refusal.map_or(Ok(()), Err))?;
    }
    for object in &transition.new {
        let answer = match snapshot.live(object)? {
            None => writer.create(object),
            Some(live) => update(transition, writer, object, &live),
        };
        trial.note(&object.identity, answer.map(drop))?;
    }
    for object in transition.leaving() {
        if snapshot.live(object)?.is_some_and(|live| live["metadata"]["annotations"][RESOURCE_POLICY] != "keep") {
            trial.note(&object.identity, writer.delete(object, Cascade::Background).map(drop))?;
        }
    }
    if !trial.untried.is_empty() {
        trial.plan.review.assumptions.push(Assumption { why: UNTRIED.into(), objects: trial.untried });
    }
    trial.plan.review.summarise();
    Ok(trial.refusals)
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

struct Trial<'a> {
    plan: &'a mut Plan,
    /// Everything that the plan writes.
    coming: Vec<ObjectRef>,
    untried: Vec<String>,
    refusals: Vec<String>,
}

impl Trial<'_> {
    fn note(&mut self, identity: &ObjectRef, answer: Result<()>) -> Result<()> {
        let refusal = match answer {
            Err(error) if !matches!(error.kind, ErrorKind::Api(_) | ErrorKind::Other) => return Err(error),
            Err(error) if self.is_premature(identity, &error) => {
                self.untried.push(identity.to_string());
                return Ok(());
            }
            answer => answer.err().map(|error| self.finding(identity, &error)),
        };
        let review = &mut self.plan.review;
        let is_about =
            |finding: &Finding| finding.object_ref.as_ref() == Some(identity) && finding.severity == Severity::Error;
        let is_foreign = review.findings.iter().any(|it| is_about(it) && it.kind == FindingKind::Ownership);
        if let Some(object) = review.objects.iter_mut().find(|object| object.object_ref == *identity) {
            object.refused = refusal.is_some() || is_foreign;
        }
        match refusal {
            None => review.findings.retain(|it| !(is_about(it) && TESTED.contains(&it.kind))),
            Some(finding) => {
                self.refusals.push(finding.message.clone());
                // A prediction that agrees says it better.
                if !is_foreign && !review.findings.iter().any(|it| is_about(it) && it.kind == finding.kind) {
                    let place = review.findings.iter().take_while(|it| it.kind == FindingKind::DroppedValue).count();
                    review.findings.insert(place, finding);
                }
            }
        }
        Ok(())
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

    fn finding(&self, identity: &ObjectRef, error: &Error) -> Finding {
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
        self.plan.mask.finding(Finding { path, ..Finding::new(kind, Severity::Error, message).of(identity) })
    }
}
