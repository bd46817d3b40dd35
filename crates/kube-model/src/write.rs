//! Follows one create or update from Helm's request to the stored object.

use chartroom_model::{Action, FieldFate, ObjectRef};
use serde_json::Value;

use crate::catalog::{Kind, Source};
use crate::client_side::{Patch, PatchType, Remarks};
use crate::compare::same;
use crate::explain::{Stored, Story};
use crate::json::at;
use crate::object::without_bookkeeping;
use crate::path::Path;
use crate::prediction::{Assumption, AssumptionKind, Change, Prediction, Refusal, RefusalKind};
use crate::schema::Schema;
use crate::server;
use crate::server_side::{self, Conflict, Manager};
use crate::upgrade::{Merge, Operation, Upgrade, placed};
use crate::validate::Submission;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Patch,
    Apply,
    Replace,
}

pub(crate) struct Write<'a> {
    upgrade: &'a Upgrade<'a>,
    kind: Kind<'a>,
    /// As Helm reads it back from the release: without the ownership metadata.
    old: Option<Value>,
    stored_old: Option<Stored>,
    target: Value,
    /// The live object, if one was given.
    given: Option<&'a Value>,
}

impl<'a> Write<'a> {
    pub fn new(
        upgrade: &'a Upgrade<'a>,
        old: Option<&Value>,
        new: &Value,
        given: Option<&'a Value>,
        identity: &ObjectRef,
    ) -> Self {
        let old = old.map(|old| placed(old, identity));
        let stored_old =
            old.as_ref().map(|old| stored(&upgrade.owned(old.clone()), given, upgrade.catalog.kind_of(old)));
        let target = upgrade.owned(placed(new, identity));
        Self { upgrade, kind: upgrade.catalog.kind_of(new), old, stored_old, target, given }
    }

    pub fn old_as_stored(&self) -> Option<&Value> {
        self.stored_old.as_ref().map(|old| &old.defaulted)
    }

    pub fn create(&self, prediction: &mut Prediction) {
        let after = stored(&self.target, None, self.kind).defaulted;
        prediction.action = Action::Create;
        prediction.why = "It is new in the chart.".into();
        if self.old.is_some() {
            prediction.why = "It is missing from the cluster, so Helm creates it again.".into();
            prediction.changes.push(Change {
                path: Path::default(),
                kind: FieldFate::RevertedDrift,
                old: None,
                live: None,
                new: None,
                result: None,
                manager: None,
                why: prediction.why.clone(),
            });
        }
        self.check(&self.target, &after, &Value::Null, prediction);
        prediction.assumptions.extend(server::unallocated(self.kind.schema.type_name(), &after));
        prediction.after = Some(after);
    }

    pub fn update(&self, current: &Value, prediction: &mut Prediction) {
        let managers = self.given.map(Manager::all_of).unwrap_or_default();
        let inferred = (self.kind.source == Source::Unknown).then(|| server_side::infer_schema(&managers));
        let schema = inferred.as_ref().map_or(self.kind.schema, Schema::custom);
        // A live object is only ever read in the version that is being written.
        let mut live = current.clone();
        if live["apiVersion"] != self.target["apiVersion"] {
            let why = "The object changes API version; how the server converts its fields is not predicted.";
            prediction.assumptions.push(Assumption::new(AssumptionKind::ApiVersion, Path::dotted("apiVersion"), why));
            live["apiVersion"] = self.target["apiVersion"].clone();
        }

        let method = self.method();
        let (merged, conflicts) = match method {
            Method::Replace => (self.target.clone(), Vec::new()),
            Method::Apply => self.apply(&live, schema, &managers, prediction),
            Method::Patch => {
                let (patch, remarks) = self.patch(&live);
                prediction.refusals.extend(remarks.refusals);
                prediction.assumptions.extend(remarks.assumptions);
                let mut patched = live.clone();
                patch.apply(&mut patched, schema);
                (patched, Vec::new())
            }
        };
        let mut result = stored(&merged, self.given, self.kind).defaulted;
        server::carry_over(schema.type_name(), &mut result, &live);

        self.check(&merged, &result, &live, prediction);
        let is_bound = self.given.and_then(|live| at(live, "status.phase").as_str()).map(|phase| phase == "Bound");
        prediction.refusals.extend(server::immutable_changes(&live, &result, schema, is_bound));
        let story = Story {
            old: self.stored_old.as_ref(),
            live: current,
            new: &stored(&self.target, self.given, self.kind),
            result: &result,
            is_replaced: method == Method::Replace,
            managers: &managers,
            conflicts: &conflicts,
            forces_conflicts: self.upgrade.flags.force_conflicts,
            has_schema: self.kind.source != Source::Unknown,
        };
        prediction.changes = story.changes(schema);
        let is_unchanged = same(Some(current), Some(&result), schema) && prediction.refusals.is_empty();
        let (action, why) = match (&self.old, is_unchanged) {
            (_, true) => (Action::None, "The merge leaves it as it is."),
            (None, false) => (Action::Update, "It is new in the chart but already exists, so Helm tries to adopt it."),
            _ if method == Method::Replace => (Action::Update, "Helm replaces it with the new manifest."),
            _ => (Action::Update, "Helm merges the new manifest into it."),
        };
        prediction.action = action;
        prediction.why = why.into();
        if self.given.is_none() {
            // Whether the chart may set such a field depends on what the server once picked for it.
            let picked = server::unallocated(schema.type_name(), current).into_iter();
            prediction.assumptions.extend(
                picked.filter(|field| prediction.changes.iter().any(|change| change.path.starts_with(&field.path))),
            );
        } else if !is_unchanged {
            prediction.assumptions.extend(server::unallocated(schema.type_name(), &result));
        }
        prediction.after = Some(result);
    }

    fn method(&self) -> Method {
        if self.upgrade.is_server_side() {
            Method::Apply
        } else if self.upgrade.flags.force_replace {
            Method::Replace
        } else {
            Method::Patch
        }
    }

    pub fn patch(&self, live: &Value) -> (Patch, Remarks) {
        let Upgrade { operation, flags, .. } = self.upgrade;
        // With no old manifest, a rollback compares with the live object and an adoption with the new manifest.
        let old = self.old.as_ref().unwrap_or(if *operation == Operation::Rollback { live } else { &self.target });
        let mut remarks = Remarks::default();
        let patch = match PatchType::of(self.kind, &self.target) {
            PatchType::Strategic => Patch::strategic(old, live, &self.target, self.kind, &mut remarks),
            _ if *operation == Operation::Install && flags.take_ownership => {
                Patch::json_merge(live, &self.target, false)
            }
            PatchType::JsonMerge => Patch::json_merge(old, &self.target, true),
        };
        (patch, remarks)
    }

    fn apply(
        &self,
        live: &Value,
        schema: Schema,
        managers: &[Manager],
        prediction: &mut Prediction,
    ) -> (Value, Vec<Conflict>) {
        let previous = self.upgrade.previous_merge.or_else(|| self.given.and_then(Merge::of_live));
        let takes_over = previous == Some(Merge::ClientSide) && self.upgrade.operation == Operation::Upgrade;
        let assumed;
        let managers = if managers.is_empty() {
            if self.given.is_some() {
                let why = "The live object has no managedFields (kubectl prints them with --show-managed-fields), so \
                           Helm is taken to own what the old manifest set, and conflicts cannot be confirmed.";
                prediction.assumptions.push(Assumption::new(AssumptionKind::ManagedFields, Path::default(), why));
            }
            let stored_old = self.old_as_stored().unwrap_or(&Value::Null);
            // Client-side, Helm came to own the defaults as well.
            let sent =
                if takes_over { Some(stored_old.clone()) } else { self.old.clone().map(|old| self.upgrade.owned(old)) };
            assumed = server_side::assume_managers(&sent.unwrap_or_default(), stored_old, live, schema);
            &assumed
        } else {
            managers
        };
        let (merged, conflicts) =
            server_side::apply(live, &without_bookkeeping(&self.target), schema, managers, takes_over);
        for Conflict { path, manager } in conflicts.iter().filter(|_| !self.upgrade.flags.force_conflicts) {
            prediction.refusals.extend(manager.as_ref().map(|name| {
                let why =
                    format!("{name} owns the field and the chart sets another value; --force-conflicts overrides it.");
                Refusal { manager: manager.clone(), ..Refusal::new(RefusalKind::Conflict, path.clone(), why) }
            }));
        }
        (merged, conflicts)
    }

    /// Adds what the server's validation refuses, or why that cannot be told.
    fn check(&self, merged: &Value, result: &Value, before: &Value, prediction: &mut Prediction) {
        let validation = self.upgrade.catalog.check(&Submission {
            kind: self.kind,
            merge: if self.upgrade.is_server_side() { Merge::ServerSide } else { Merge::ClientSide },
            manifest: &self.target,
            merged,
            result,
            before,
            is_live: self.given.is_some(),
        });
        prediction.refusals.extend(validation.refusals);
        prediction.ignored.extend(validation.ignored);
        prediction.assumptions.extend(validation.assumptions);
    }
}

fn stored(manifest: &Value, live: Option<&Value>, kind: Kind) -> Stored {
    let mut written = without_bookkeeping(manifest);
    server::normalise(&mut written, live.unwrap_or(&Value::Null), kind);
    let mut defaulted = written.clone();
    server::fill_defaults(&mut defaulted, kind.schema);
    Stored { written, defaulted }
}
