//! Reviews a repository's release away from its repository, under the rules that its spec carries.
//!
//! A browser cannot run kustomize, so what post-renderers did is recorded where it can, and is done again here.

use std::rc::Rc;

use chartroom_model::{
    Assumption, DeployTool, DeployerSpec, Finding, InstalledSpec, PostRendered, Problem, ReleaseAction, ReleaseReview,
    Review, Severity,
};
use chartroom_review::{Deployer, PostRenderer};
use serde_json::Value;

const REPLAYED: &str = "The post-renderers make the changes that they made to the repository's own values. After an \
                        edit here, kustomize may make others.";

/// The fields that tell an object or an item from others.
const IDENTITY: [&str; 5] = ["apiVersion", "kind", "metadata", "name", "namespace"];

/// The rules of a spec, if it has any.
pub(crate) struct Rules(Option<DeployerSpec>);

impl Rules {
    pub fn read(spec: &InstalledSpec) -> Result<Self, Problem> {
        let read = (!spec.deployer.is_empty()).then(|| serde_json::from_str(&spec.deployer)).transpose();
        read.map(Self).map_err(|error| Problem::new(format!("the rules of this release's tool are damaged: {error}")))
    }

    pub fn deployer(&self) -> Deployer {
        let Some(spec) = &self.0 else { return Deployer::default() };
        Deployer {
            declares_values: true,
            crds: spec.crds,
            pruning: spec.pruning,
            uninstalls: spec.uninstalls,
            installed_post_renderer: replaying(&spec.installed_post_render),
            post_renderer: replaying(&spec.post_render),
            secrets: spec.secrets.clone(),
        }
    }

    /// Adds what only the repository tells.
    pub fn annotate(&self, review: &mut Review) {
        let Some(spec) = &self.0 else { return };
        self.doubt(&mut review.findings);
        review.findings.splice(..0, spec.notes.iter().map(|it| Finding::new(it.kind, it.severity, &it.message)));
        let is_replayed = !spec.post_render.is_empty() || !spec.installed_post_render.is_empty();
        let assumptions = spec.assumptions.iter().map(String::as_str).chain(is_replayed.then_some(REPLAYED));
        review.assumptions.splice(..0, assumptions.map(|why| Assumption { why: why.into(), objects: Vec::new() }));
        review.summarise();
        if spec.uninstalls {
            let mut release = ReleaseReview::new(&review.release, "", DeployTool::Chart, "", ReleaseAction::Uninstall);
            release.review = Some(review.clone());
            release.summarise();
            release.review.into_iter().for_each(|summarised| review.summary = summarised.summary);
            review.summary.headline.insert_str(0, "This uninstalls the release. ");
        }
    }

    pub fn doubted(&self, mut problem: Problem) -> Problem {
        self.doubt(&mut problem.findings);
        problem.review.iter_mut().for_each(|review| self.annotate(review));
        problem
    }

    fn doubt(&self, findings: &mut [Finding]) {
        if let Some(why) = self.0.as_ref().and_then(|spec| spec.doubt.as_ref()) {
            findings.iter_mut().for_each(|finding| finding.doubt(Severity::Warning, why));
        }
    }
}

/// What a post-renderer did, which gave `results` for `objects`.
pub fn post_rendered(objects: &[Value], results: &[Option<Value>]) -> Vec<PostRendered> {
    let changed = objects.iter().zip(results).filter(|(object, result)| Some(*object) != result.as_ref());
    let record = |(object, result): (&Value, &Option<Value>)| {
        let mut before = object.clone();
        let mut after = result.as_ref().unwrap_or(object).clone();
        prune(&mut before, &mut after);
        PostRendered { before, after: if result.is_some() { after } else { Value::Null } }
    };
    changed.map(record).collect()
}

fn are_named(lists: &[&[Value]]) -> bool {
    lists.iter().all(|items| {
        let is_first = |(index, item): (usize, &Value)| items[..index].iter().all(|it| it["name"] != item["name"]);
        items.iter().all(|item| item["name"].is_string()) && items.iter().enumerate().all(is_first)
    })
}

/// Takes out what both have in common, so that no secret is recorded for nothing.
fn prune(before: &mut Value, after: &mut Value) {
    match (before, after) {
        (Value::Object(before), Value::Object(after)) => before.retain(|key, old| {
            let Some(new) = after.get_mut(key) else { return true };
            let is_kept = old != new || IDENTITY.contains(&&**key);
            prune(old, new);
            is_kept || after.remove(key).is_none()
        }),
        (Value::Array(before), Value::Array(after)) if are_named(&[before, after]) => {
            for old in before {
                let name = old["name"].clone();
                after.iter_mut().filter(|new| new["name"] == name).for_each(|new| prune(old, new));
            }
        }
        (Value::Array(before), Value::Array(after)) if after.starts_with(before) => {
            after.drain(..before.len());
            before.clear();
        }
        _ => {}
    }
}

/// Does to `now` what turned `before` into `after`.
fn replay(before: &Value, after: &Value, now: &mut Value) {
    match (before, after, now) {
        _ if before == after => {}
        (Value::Object(_) | Value::Null, Value::Object(entries), Value::Object(now)) => {
            now.retain(|key, _| before.get(key).is_none() || entries.contains_key(key));
            for (key, new) in entries.iter().filter(|(key, new)| before.get(key) != Some(new)) {
                replay(&before[key], new, now.entry(key).or_insert(Value::Null));
            }
        }
        (Value::Array(before), Value::Array(after), Value::Array(now)) if before.is_empty() => {
            now.extend_from_slice(after);
        }
        (Value::Array(before), Value::Array(after), Value::Array(now)) if are_named(&[before, after]) => {
            let find = |items: &[Value], like: &Value| items.iter().find(|it| it["name"] == like["name"]).cloned();
            let replayed = |new: &Value| {
                let Some(old) = find(before, new) else { return Some(new.clone()) };
                let mut item = find(now, new)?;
                replay(&old, new, &mut item);
                Some(item)
            };
            let added = now.iter().filter(|it| find(before, it).is_none() && find(after, it).is_none());
            *now = after.iter().filter_map(replayed).chain(added.cloned()).collect();
        }
        (.., now) => now.clone_from(after),
    }
}

fn replaying(records: &[PostRendered]) -> Option<PostRenderer> {
    let records = Some(records.to_vec()).filter(|records| !records.is_empty())?;
    let replayed = move |mut object: Value| {
        let is_same = |record: &&PostRendered| {
            ["/kind", "/metadata/name", "/metadata/namespace"]
                .iter()
                .all(|it| record.before.pointer(it) == object.pointer(it))
        };
        let Some(PostRendered { before, after }) = records.iter().find(is_same) else { return Some(object) };
        replay(before, after, &mut object);
        Some(object).filter(Value::is_object)
    };
    Some(Rc::new(move |objects| Ok(objects.into_iter().map(&replayed).collect())))
}
