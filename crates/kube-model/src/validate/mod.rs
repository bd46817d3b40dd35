//! Everything for which Helm or the API server refuses an object, whatever the cluster holds.
//!
//! The manifest is first read against its schema (`shape`). It then gets the server's defaults, and is held to the
//! hand-written `rules` of a built-in kind, or to the CRD of a `custom` one.

mod custom;
mod expressions;
mod field;
mod formats;
mod listed;
mod rules;
mod shape;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use self::field::{Field, Report};
use crate::catalog::{Catalog, Kind, Source};
use crate::json::{is_zero, items, text};
use crate::object::check_depth;
use crate::path::{Path, Step};
use crate::prediction::{Assumption, AssumptionKind, Refusal, RefusalKind};
use crate::schema::Schema;
use crate::server::as_stored;
use crate::tables::NEWEST_MINOR;
use crate::upgrade::Merge;

/// From this version on, Helm leaves unknown fields to the server, which only warns unless it is asked to apply.
const SERVER_CHECKS_FIELDS: u64 = 25;
const SERVER_CHECKS_STATEFULSET_PODS: u64 = 34;

/// What the cluster will make of one object. Its sentences never quote a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Validation {
    /// Why it will be refused.
    pub refusals: Vec<Refusal>,
    /// What is wrong with it, and yet no certain reason to refuse it.
    pub ignored: Vec<Refusal>,
    /// What could not be checked.
    pub assumptions: Vec<Assumption>,
}

/// One write, at each stage that the server checks.
pub(crate) struct Submission<'a> {
    pub kind: Kind<'a>,
    pub merge: Merge,
    /// What Helm sends.
    pub manifest: &'a Value,
    /// That, merged into what exists.
    pub merged: &'a Value,
    /// That, with the server's defaults.
    pub result: &'a Value,
    /// What the write replaces, or null.
    pub before: &'a Value,
    /// Whether `before` was read from a cluster, which has therefore accepted it.
    pub is_live: bool,
}

impl Catalog<'_> {
    /// Checks a manifest as if Helm were to create the object.
    pub fn validate(&self, manifest: &Value, merge: Merge) -> Validation {
        let refused = |refusal| Validation { refusals: vec![refusal], ..Validation::default() };
        if let Err(error) = check_depth(manifest) {
            let why = format!("It is not checked: {error}.");
            let assumption = Assumption::new(AssumptionKind::Unchecked, Path::default(), why);
            return Validation { assumptions: vec![assumption], ..Validation::default() };
        }
        if let Some(name) = ["apiVersion", "kind"].into_iter().find(|name| text(&manifest[name]).is_empty()) {
            return refused(Refusal::new(RefusalKind::Invalid, Path::dotted(name), "It is required."));
        }
        if let Some(refusal) = self.unserved(text(&manifest["apiVersion"]), text(&manifest["kind"])) {
            return refused(refusal);
        }
        let kind = self.kind_of(manifest);
        let result = &as_stored(manifest, &Value::Null, kind);
        self.check(&Submission {
            kind,
            merge,
            manifest,
            merged: manifest,
            result,
            before: &Value::Null,
            is_live: false,
        })
    }

    pub(crate) fn check(&self, submission: &Submission) -> Validation {
        let &Submission { kind, manifest, merged, result, before, is_live, .. } = submission;
        let is_applied = submission.merge == Merge::ServerSide;
        let live = if is_live { before } else { &Value::Null };
        let mut validation = Validation { assumptions: self.lacks(kind, manifest), ..Validation::default() };

        let deprecation = self.deprecation(text(&manifest["apiVersion"]), text(&manifest["kind"]));
        validation
            .ignored
            .extend(deprecation.map(|why| Refusal::new(RefusalKind::RemovedApi, Path::dotted("apiVersion"), why)));

        let schema = if kind.source == Source::OtherVersion { Schema::custom(&Value::Null) } else { kind.schema };
        let refuses_unknown = (is_applied || self.minor < SERVER_CHECKS_FIELDS) && self.minor <= NEWEST_MINOR;
        for mut refusal in self.gather(manifest, schema, |root| shape::check(root, live, schema, is_applied)) {
            if refusal.kind == RefusalKind::UnknownField && !refuses_unknown {
                refusal.why += if is_applied { "" } else { " The server drops it." };
                validation.ignored.push(refusal);
            } else if refusal.kind == RefusalKind::Invalid && refusal.path.fields().next() == Some("metadata") {
                validation.refusals.push(Refusal { kind: RefusalKind::Unreadable, ..refusal });
            } else {
                validation.refusals.push(refusal);
            }
        }
        // The server stops here too, and what the rules would add mostly follows from the same slip.
        if !validation.refusals.is_empty() {
            return validation;
        }
        if kind.source == Source::Crd && is_applied {
            validation.refusals.extend(self.gather(merged, schema, |root| custom::check_nulls(root, schema)));
        }
        let mut broken = |object: &Value, before: &Value| {
            self.gather(object, schema, |root| {
                rules::check(root, before, kind, is_applied);
                if kind.source == Source::Crd {
                    validation.assumptions.extend(custom::check(root, before, schema));
                }
            })
        };
        let mut refusals = broken(result, before);
        // Kubernetes lets an update keep a value that only a later rule would refuse.
        if is_live && !refusals.is_empty() {
            let tolerated = broken(before, before);
            refusals.retain(|refusal| !tolerated.contains(refusal));
        }
        for mut refusal in refusals {
            if self.minor < SERVER_CHECKS_STATEFULSET_PODS && is_about_pods(kind, &refusal.path) {
                refusal.why += " The server takes the StatefulSet, but will refuse its pods or claims.";
                validation.ignored.push(refusal);
            } else {
                validation.refusals.push(refusal);
            }
        }
        validation
    }

    /// The first refusal of each field, with list items named as reviews name them.
    fn gather(&self, object: &Value, schema: Schema, check: impl FnOnce(&Field)) -> Vec<Refusal> {
        let report = Report { minor: self.minor, refusals: Default::default() };
        check(&Field::root(object, &report));
        let mut refusals = report.refusals.into_inner();
        let mut seen = BTreeSet::new();
        refusals.retain(|refusal| seen.insert(refusal.path.clone()));
        let mut lists = BTreeMap::new();
        refusals.iter_mut().for_each(|refusal| refusal.path = named(&refusal.path, object, schema, &mut lists));
        refusals
    }

    fn lacks(&self, kind: Kind, manifest: &Value) -> Vec<Assumption> {
        let api_version = text(&manifest["apiVersion"]);
        let (lack, why) = match kind.source {
            Source::BuiltIn | Source::Crd => return Vec::new(),
            Source::Unknown if !self.is_built_in(api_version, text(&manifest["kind"])) => (
                AssumptionKind::Crd,
                "The kind's CRD was not given, so its defaults, list types and validation are not known.",
            ),
            _ => (
                AssumptionKind::ApiVersion,
                "The schema of this API version is not known, so only the object's metadata is checked.",
            ),
        };
        vec![Assumption::new(lack, Path::default(), why)]
    }
}

/// Whether the field is in what a StatefulSet makes its pods and claims from.
fn is_about_pods(kind: Kind, path: &Path) -> bool {
    let fields: Vec<_> = path.fields().collect();
    kind.schema.type_name() == "StatefulSet"
        && match fields[..] {
            ["spec", "template", "spec", "restartPolicy" | "activeDeadlineSeconds"] => false,
            ["spec", "template", "spec", ..] | ["spec", "volumeClaimTemplates", ..] => true,
            _ => false,
        }
}

/// Whether Helm can read the manifest into the kind's Go type.
pub(crate) fn has_right_types(manifest: &Value, schema: Schema) -> bool {
    let report = Report { minor: NEWEST_MINOR, refusals: Default::default() };
    shape::check(&Field::root(manifest, &report), &Value::Null, schema, false);
    report.refusals.into_inner().iter().all(|refusal| refusal.kind == RefusalKind::UnknownField)
}

/// Replaces each position with the item's keys, where those tell it from the others. `lists` remembers the steps of
/// each list, since one list can have thousands of faults.
fn named(path: &Path, object: &Value, schema: Schema, lists: &mut BTreeMap<Path, Vec<Step>>) -> Path {
    let mut named = Path::default();
    path.0.iter().fold((object, schema), |(value, schema), step| match step {
        Step::Index(index) => {
            let steps = lists.entry(named.clone()).or_insert_with(|| distinct_steps(value, schema));
            named.0.push(steps.get(*index).unwrap_or(step).clone());
            (&value[*index], schema.item())
        }
        _ => {
            named.0.push(step.clone());
            let name = step.to_string();
            (&value[&name], schema.field(&name))
        }
    });
    named
}

fn distinct_steps(list: &Value, schema: Schema) -> Vec<Step> {
    let mut seen = BTreeSet::new();
    let step = |(index, item): (usize, &Value)| match schema.step_at(index, item) {
        Step::Item(keys) if keys.keys().any(|name| !is_zero(&item[name])) && seen.insert(keys.clone()) => {
            Step::Item(keys)
        }
        _ => Step::Index(index),
    };
    items(list).iter().enumerate().map(step).collect()
}
