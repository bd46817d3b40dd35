//! Helm's decisions about one object: whether to create, adopt, patch, keep or delete it.

use chartroom_model::Action;
use chartroom_value::HelmVersion;
use serde_json::Value;

use crate::client_side::Patch;
use crate::json::{at, text};
use crate::object::{Error, check_depth, without_bookkeeping};
use crate::path::{Path, Step};
use crate::prediction::{Assumption, AssumptionKind, Prediction, Refusal, RefusalKind};
use crate::server::as_stored;
use crate::upgrade::{Live, Operation, Upgrade};
use crate::write::Write;

impl Upgrade<'_> {
    /// Predicts the fate of one object, given its documents in the old and the new manifest as Helm stores them.
    pub fn predict(&self, old: Option<&Value>, new: Option<&Value>, live: Live) -> Result<Prediction, Error> {
        self.predict_knowing(old, new, live, None)
    }

    /// The same, where a dry run has shown whether the API server accepts the write.
    pub fn predict_knowing(
        &self,
        old: Option<&Value>,
        new: Option<&Value>,
        live: Live,
        is_accepted: Option<bool>,
    ) -> Result<Prediction, Error> {
        let present = if let Live::Present(live) = live { Some(live) } else { None };
        [old, new, present].into_iter().flatten().try_for_each(check_depth)?;
        let manifest = new.or(old).ok_or(Error::NoManifest)?;
        let mut prediction = Prediction {
            identity: self.identity(manifest, present)?,
            action: Action::None,
            why: String::new(),
            after: None,
            changes: Vec::new(),
            refusals: self.flag_refusal().into_iter().collect(),
            ignored: Vec::new(),
            assumptions: Vec::new(),
        };
        if matches!(live, Live::Unknown) {
            let why = match old {
                Some(_) => "The live object was not given, so it is taken to be as the old manifest left it.",
                None => "The live object was not given, so it is taken not to exist yet.",
            };
            prediction.assumptions.push(Assumption::new(AssumptionKind::LiveObject, Path::default(), why));
        }
        let write = Write::new(self, old, manifest, present, &prediction.identity);
        let current = match live {
            Live::Present(live) => Some(without_bookkeeping(live)),
            Live::Unknown => write.old_as_stored().cloned(),
            Live::Absent => None,
        };
        match (new, &current) {
            (None, _) => remove(current.as_ref(), &mut prediction),
            (Some(_), None) => write.create(&mut prediction),
            (Some(new), Some(current)) => {
                prediction.refusals.extend(self.ownership_refusals(old, new, current));
                write.update(current, &mut prediction);
            }
        }
        match is_accepted {
            // A dry run accepts a node port of any number, which the real write then refuses.
            Some(true) => prediction.refusals.retain(|it| {
                let is_node_port = matches!(it.path.fields().last(), Some("nodePort" | "healthCheckNodePort"));
                is_node_port || matches!(it.kind, RefusalKind::Flags | RefusalKind::Ownership)
            }),
            Some(false) if prediction.refusals.is_empty() => {
                prediction.refusals.push(Refusal::new(
                    RefusalKind::Server,
                    Path::default(),
                    "The API server refuses it.",
                ));
            }
            _ => {}
        }
        if old.is_none() && self.operation != Operation::Rollback {
            prediction.refusals.extend(lookup_refusal(manifest, self.version));
        }
        if !prediction.refusals.is_empty() {
            prediction.after = current;
        }
        Ok(prediction)
    }

    /// The object that the API server made of a manifest which it accepted.
    pub fn as_created(&self, manifest: &Value) -> Option<Value> {
        Some(as_stored(&self.target(manifest).ok()?, &Value::Null, self.catalog.kind_of(manifest)))
    }

    /// The patch that Helm sends client-side. `live` is to be whole, as the server returned it.
    pub fn patch(&self, old: Option<&Value>, new: &Value, live: &Value) -> Result<Patch, Error> {
        [old, Some(new), Some(live)].into_iter().flatten().try_for_each(check_depth)?;
        Ok(Write::new(self, old, new, Some(live), &self.identity(new, Some(live))?).patch(live).0)
    }

    fn flag_refusal(&self) -> Option<Refusal> {
        let why = match self.is_server_side() {
            true if self.flags.force_replace => "Helm refuses --force-replace with server-side apply.",
            false if self.flags.force_conflicts => "Helm refuses --force-conflicts without server-side apply.",
            _ => return None,
        };
        Some(Refusal::new(RefusalKind::Flags, Path::default(), why))
    }

    fn ownership_refusals(&self, old: Option<&Value>, new: &Value, live: &Value) -> Vec<Refusal> {
        if self.operation == Operation::Rollback {
            let why =
                "It exists but is not in the latest manifest, and this Helm cannot roll back over such an object.";
            let is_refused = old.is_none() && !self.version.adopts_on_rollback();
            return is_refused
                .then(|| Refusal::new(RefusalKind::Ownership, Path::default(), why))
                .into_iter()
                .collect();
        }
        // To this check, an object in another API version is a new one.
        if self.flags.take_ownership || old.is_some_and(|old| old["apiVersion"] == new["apiVersion"]) {
            return Vec::new();
        }
        let why = "The object exists and this does not mark it as the release's; --take-ownership adopts it.";
        self.ownership()
            .into_iter()
            .filter(|(section, name, value)| live["metadata"][section][name] != *value)
            .map(|(section, name, _)| Path(["metadata", section, name].map(Step::field).into()))
            .map(|path| Refusal::new(RefusalKind::Ownership, path, why))
            .collect()
    }
}

/// Why Helm cannot look up an object that is new to the release, as it does before it writes anything.
pub fn lookup_refusal(manifest: &Value, helm: HelmVersion) -> Option<Refusal> {
    let [has_name, has_prefix] = ["name", "generateName"].map(|field| !text(&manifest["metadata"][field]).is_empty());
    let why = match (has_prefix, has_name, helm.knows_generated_names()) {
        (true, true, true) => "It cannot be set together with `name`.",
        (true, false, false) => "Helm 3 needs a `name`, except in a hook.",
        _ => return None,
    };
    Some(Refusal::new(RefusalKind::Unreadable, Path::dotted("metadata.generateName"), why))
}

fn remove(live: Option<&Value>, prediction: &mut Prediction) {
    let (action, why) = match live {
        None => (Action::None, "It leaves the chart, and is already gone from the cluster."),
        Some(live) if text(&at(live, "metadata.annotations")["helm.sh/resource-policy"]) == "keep" => {
            prediction.after = Some(live.clone());
            (Action::Keep, "It leaves the chart, but its `helm.sh/resource-policy` keeps it in the cluster.")
        }
        Some(_) => (Action::Delete, "It leaves the chart, so Helm deletes it."),
    };
    prediction.action = action;
    prediction.why = why.into();
}
