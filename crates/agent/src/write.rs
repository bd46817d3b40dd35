//! Creates, updates or deletes one object, with the requests that Helm would send.

use chartroom_kube_model::Upgrade;
use chartroom_net::http::Method;
use chartroom_secrets::{Mask, Secrets};
use serde_json::{Value, json};

use crate::api::Call;
use crate::error::{Context, absent_if_not_found};
use crate::object::{Object, entries_mut, items, place, text};
use crate::{Cascade, Cluster, Error, ErrorKind, Result};

/// Helm's name in `managedFields`. Sharing it is what lets either tool take the next step.
pub(crate) const MANAGER: &str = "helm";
const TAKE_OVER_ATTEMPTS: usize = 5;

/// How to write.
#[derive(Clone, Copy)]
pub(crate) struct Writer<'a> {
    pub cluster: &'a Cluster,
    pub is_server_side: bool,
    pub forces_conflicts: bool,
    /// Whether the server is only to say what it would do.
    pub is_dry: bool,
}

impl Writer<'_> {
    fn address(&self, path: String) -> String {
        format!("{path}?fieldManager={MANAGER}{}", if self.is_dry { "&dryRun=All" } else { "" })
    }

    /// Server-side, this also applies over an object that exists.
    pub fn create(&self, object: &Object) -> Result<Value> {
        let created = match self.is_server_side {
            true => self.apply(object),
            false => self.cluster.send(&Call::with(Method::POST, &self.address(object.collection()), &object.json)),
        };
        created.map_err(|error| without_secrets(error, &[&object.json]))
    }

    /// `old` is the object's document in the installed manifest.
    pub fn update(&self, upgrade: &Upgrade, old: Option<&Value>, object: &Object, live: &Value) -> Result<Value> {
        let updated = if self.is_server_side {
            self.apply(object)
        } else if upgrade.flags.force_replace {
            let mut json = object.json.clone();
            json["metadata"]["resourceVersion"] = live["metadata"]["resourceVersion"].clone();
            self.cluster
                .send(&Call::with(Method::PUT, &self.address(object.path()), &json))
                .context("failed to replace object")
        } else {
            self.patch(upgrade, old, object, live)
        };
        updated.map_err(|error| without_secrets(error, &[&object.json, live]))
    }

    fn apply(&self, object: &Object) -> Result<Value> {
        let path = format!("{}&fieldValidation=Strict&force={}", self.address(object.path()), self.forces_conflicts);
        let call = Call::patch(&path, "application/apply-patch+yaml", &object.json);
        object.require_name().and_then(|()| self.cluster.send(&call)).map_err(|error| {
            let what = match error.kind {
                ErrorKind::Api(409) => "conflict occurred while applying object",
                ErrorKind::Interrupted => return error,
                _ => "server-side apply failed for object",
            };
            error.after(format!("{what} {}", object.qualified()))
        })
    }

    fn patch(&self, upgrade: &Upgrade, old: Option<&Value>, object: &Object, live: &Value) -> Result<Value> {
        let patch = upgrade.patch(old, &object.json, live).map_err(Error::other).context("failed to create patch")?;
        if patch.is_empty() {
            return Ok(live.clone());
        }
        let path = self.address(object.path());
        let answer = self.cluster.send(&Call::patch(&path, patch.patch_type.content_type(), &patch.body));
        answer.context(format!("cannot patch {:?} with kind {}", object.identity.name, object.kind()))
    }

    /// Makes the fields that Helm once patched count as applied, so that an apply can change and remove them.
    pub fn take_over(&self, object: &Object, live: &Value) -> Result<()> {
        let path = self.address(object.path());
        let mut live = live.clone();
        let mut attempts = 1;
        while let Some(entries) = as_applied(items(&live["metadata"]["managedFields"])) {
            let patch = json!([
                {"op": "replace", "path": "/metadata/managedFields", "value": entries},
                {"op": "replace", "path": "/metadata/resourceVersion", "value": live["metadata"]["resourceVersion"]},
            ]);
            match self.cluster.send(&Call::patch(&path, "application/json-patch+json", &patch)) {
                Err(error) if error.kind == ErrorKind::Api(409) && attempts < TAKE_OVER_ATTEMPTS => {
                    live = self.cluster.live(object)?.unwrap_or_default();
                    attempts += 1;
                }
                answer => {
                    let what = format!("failed to patch object to upgrade CSA field manager {}", object.qualified());
                    return answer.map(drop).context(what);
                }
            }
        }
        Ok(())
    }

    /// Whether there was anything to delete.
    pub fn delete(&self, object: &Object, cascade: Cascade) -> Result<bool> {
        if !object.has_name() {
            return Ok(false);
        }
        let options = json!({"propagationPolicy": cascade, "dryRun": if self.is_dry { &["All"][..] } else { &[] }});
        let answer = self.cluster.send_for_bytes(&Call::with(Method::DELETE, &object.path(), &options));
        Ok(absent_if_not_found(answer)?.is_some())
    }
}

/// The object with the label and annotations that mark it as the release's.
pub(crate) fn owned(object: &Object, upgrade: &Upgrade) -> Result<Object> {
    let mut json = upgrade.target(&object.json).map_err(Error::other)?;
    place(&mut json, &object.identity);
    Ok(Object { json, ..object.clone() })
}

/// The `managedFields` with Helm's `Update` entries folded into its `Apply` entry. `None` if there are none to fold.
fn as_applied(entries: &[Value]) -> Option<Vec<Value>> {
    let is_helms = |entry: &Value, operation: &str| {
        entry["manager"] == MANAGER && entry["operation"] == operation && text(&entry["subresource"]).is_empty()
    };
    let first_update = entries.iter().position(|entry| is_helms(entry, "Update"))?;
    let applied = entries.iter().position(|entry| is_helms(entry, "Apply")).unwrap_or(first_update);
    let mut folded = entries.to_vec();
    folded[applied]["operation"] = "Apply".into();
    for entry in
        entries.iter().filter(|it| is_helms(it, "Update") && it["apiVersion"] == entries[applied]["apiVersion"])
    {
        unite(&mut folded[applied]["fieldsV1"], &entry["fieldsV1"]);
    }
    folded.retain(|entry| !is_helms(entry, "Update"));
    Some(folded)
}

/// In a set of fields, a node is itself a member if it is empty or has the key `.`.
fn unite(into: &mut Value, other: &Value) {
    let Some(others) = other.as_object() else { return };
    if into.is_null() {
        *into = other.clone();
        return;
    }
    let fields = entries_mut(into);
    if fields.is_empty() != others.is_empty() {
        fields.insert(".".into(), json!({}));
    }
    others.iter().for_each(|(name, child)| unite(fields.entry(name).or_insert(Value::Null), child));
}

/// The server can quote a whole object that it refuses, and its words go to the terminal and into the record.
fn without_secrets(mut error: Error, objects: &[&Value]) -> Error {
    let mut secrets = Secrets::default();
    objects.iter().for_each(|object| secrets.add_object(object));
    error.message = Mask::new(secrets).message(&error.message);
    error
}
