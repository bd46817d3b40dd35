//! The live fields that a plan rests on. Others, such as a status or a label that the chart does not set, may change
//! before it is applied.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use chartroom_kube_model::Live;
use chartroom_model::{Action, FieldFate};
use chartroom_template::ObjectQuery;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::snapshot::Snapshot;
use crate::draft::Draft;
use crate::object::{Object, drop_bookkeeping, entries_mut, text};
use crate::transition::Transition;
use crate::{Error, Result, Revision};

/// Stands for the object itself among its fields.
const EXISTENCE: &str = "";
/// Comes before the path of a field that may not be written. Saved plans hold it, so it cannot change.
const MANAGER_OF: &str = "who may write ";
const MAX_NAMED_FIELDS: usize = 3;

/// A digest of each field by its path. A plan need not hold another release's Secret to notice a change in it.
type Fields = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Precondition {
    on: Basis,
    api_version: String,
    kind: String,
    namespace: String,
    /// Empty for a list.
    name: String,
    fields: Fields,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Basis {
    /// An object of either manifest.
    Object,
    /// An answer to `lookup`, less its status.
    Lookup,
    /// One whose status a template read.
    LookupWithStatus,
}

impl Precondition {
    fn new(on: Basis, query: ObjectQuery, fields: Fields) -> Self {
        let ObjectQuery { api_version, kind, namespace, name } = query;
        Self { on, api_version, kind, namespace, name, fields }
    }

    fn query(&self) -> ObjectQuery {
        let Self { api_version, kind, namespace, name, .. } = self.clone();
        ObjectQuery { api_version, kind, namespace, name }
    }

    /// What has changed, if anything has.
    fn breach(&self, now: &Fields) -> Option<String> {
        let what = if self.name.is_empty() {
            format!("the list of kind {}", self.kind)
        } else {
            format!("{}/{}", self.kind, self.name)
        };
        let what = if self.on == Basis::Object { what } else { format!("{what}, which a template looks up,") };
        let paths = self.fields.keys().chain(now.keys().filter(|path| !self.fields.contains_key(*path)));
        let changed: Vec<_> = paths.filter(|path| self.fields.get(*path) != now.get(*path)).collect();
        // An edit of a field also makes its author the field's manager, which is not worth saying twice.
        let name = |path: &&String| match path.strip_prefix(MANAGER_OF) {
            Some(field) if changed.iter().any(|other| *other == field) => None,
            Some(field) => Some(format!("the manager of {field}")),
            None => Some(path.to_string()),
        };
        let paths: Vec<_> = changed.iter().filter_map(name).collect();
        Some(match paths.len() {
            0 => return None,
            _ if now.is_empty() => format!("{what} was deleted"),
            _ if self.fields.is_empty() => format!("{what} was created"),
            count => {
                let more = if count > MAX_NAMED_FIELDS {
                    format!(" and {} more", count - MAX_NAMED_FIELDS)
                } else {
                    String::new()
                };
                format!("{what} changed in {}{more}", paths[..count.min(MAX_NAMED_FIELDS)].join(", "))
            }
        })
    }
}

/// What the render of `revision` looked up. That must be all that the snapshot was asked so far.
pub(super) fn of_lookups(draft: &Draft, revision: &Revision, snapshot: &Snapshot) -> Vec<Precondition> {
    let answers = snapshot.answers();
    let blind = |query: &ObjectQuery| Ok(snapshot.fetch(query)?.map(without_status));
    let has_status = answers.values().flatten().any(|answer| without_status(answer.clone()) != *answer);
    let output = |revision: &Revision| (revision.release.manifest.clone(), revision.release.hooks.clone());
    let reads_status = has_status && !draft.revision(&blind).is_ok_and(|other| output(&other) == output(revision));
    let on = if reads_status { Basis::LookupWithStatus } else { Basis::Lookup };
    let mut all: Vec<_> =
        answers.into_iter().map(|(query, answer)| Precondition::new(on, query, of_answer(on, answer))).collect();
    all.sort();
    all
}

/// For each object, the fields that the plan would write, or that have drifted from the chart.
pub(super) fn of_objects(transition: &Transition, snapshot: &Snapshot) -> Result<Vec<Precondition>> {
    let staying = transition.new.iter().map(|object| (object, Some(&object.json)));
    let precondition = |(object, new): (&Object, Option<&Value>)| {
        let Some(live) = snapshot.live(object)? else {
            return Ok(Precondition::new(Basis::Object, object.query(), Fields::new()));
        };
        let old = object.among(&transition.old).map(|old| &old.json);
        let prediction = transition.upgrade.predict(old, new, Live::Present(&live)).map_err(Error::other)?;
        let mut fields = Fields::from([(EXISTENCE.into(), String::new())]);
        if new.is_none() {
            fields.insert("its resource policy".into(), digest(&json!(prediction.action)));
        }
        if prediction.action == Action::Delete {
            let mut contents = without_status(live.clone());
            entries_mut(&mut contents).remove("metadata");
            add_leaves(&contents, "", &mut fields);
        }
        let is_beside_the_chart = |kind, new: &Option<Value>| kind == FieldFate::KeptDrift && new.is_none();
        for change in prediction.changes.iter().filter(|change| !is_beside_the_chart(change.kind, &change.new)) {
            fields.insert(change.path.to_string(), digest(&json!([change.live, change.result])));
        }
        for refusal in &prediction.refusals {
            fields.insert(format!("{MANAGER_OF}{}", refusal.path), String::new());
        }
        Ok(Precondition::new(Basis::Object, object.query(), fields))
    };
    staying.chain(transition.leaving().map(|object| (object, None))).map(precondition).collect()
}

/// What is no longer as the plan found it.
pub(super) fn breaches(preconditions: &[Precondition], transition: &Transition) -> Result<Vec<String>> {
    let snapshot = Snapshot::of(transition.cluster);
    let objects: BTreeMap<_, _> = (of_objects(transition, &snapshot)?.into_iter())
        .map(|it| ([it.api_version, it.kind, it.namespace, it.name], it.fields))
        .collect();
    let mut found = Vec::new();
    for then in preconditions {
        let now = match then.on {
            Basis::Object => {
                let key = [&then.api_version, &then.kind, &then.namespace, &then.name].map(String::clone);
                objects.get(&key).cloned().unwrap_or_default()
            }
            on => of_answer(on, snapshot.ask(&then.query())?),
        };
        found.extend(then.breach(&now));
    }
    Ok(found)
}

fn of_answer(on: Basis, answer: Option<Value>) -> Fields {
    let Some(answer) = answer else { return Fields::new() };
    let mut answer = if on == Basis::Lookup { without_status(answer) } else { answer };
    for_each_object(&mut answer, drop_bookkeeping);
    let mut fields = Fields::from([(EXISTENCE.into(), String::new())]);
    match answer["items"].as_array() {
        Some(items) => fields.extend(items.iter().map(|item| {
            let [namespace, name] = ["namespace", "name"].map(|field| text(&item["metadata"][field]));
            (format!("{namespace}/{name}").trim_start_matches('/').to_owned(), digest(item))
        })),
        None => add_leaves(&answer, "", &mut fields),
    }
    fields
}

fn without_status(mut answer: Value) -> Value {
    for_each_object(&mut answer, |object| drop(entries_mut(object).remove("status")));
    answer
}

fn for_each_object(answer: &mut Value, mut edit: impl FnMut(&mut Value)) {
    match answer.get_mut("items").and_then(Value::as_array_mut) {
        Some(items) => items.iter_mut().for_each(edit),
        None => edit(answer),
    }
}

/// Two levels are enough to name what changed: `data.password`.
fn add_leaves(value: &Value, path: &str, fields: &mut Fields) {
    match value.as_object().filter(|_| !path.contains('.')) {
        Some(map) => map
            .iter()
            .for_each(|(name, child)| add_leaves(child, format!("{path}.{name}").trim_start_matches('.'), fields)),
        None => drop(fields.insert(path.into(), digest(value))),
    }
}

fn digest(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    BASE64_STANDARD_NO_PAD.encode(Sha256::digest(value.to_string()))
}
