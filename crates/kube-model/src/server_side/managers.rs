//! Who owns which fields: an object's `managedFields`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::json::{at, child_map, entries, items, make_map, text};
use crate::path::{Path, Step};

pub(crate) type FieldSet = BTreeSet<Path>;

pub(crate) const HELM: &str = "helm";

pub(crate) struct Manager {
    /// `None` for whoever changed an object that came without `managedFields`.
    pub name: Option<String>,
    /// Whether its operation is `Apply`, and not `Update`.
    pub applies: bool,
    pub fields: FieldSet,
}

impl Manager {
    pub fn all_of(live: &Value) -> Vec<Self> {
        let read = |entry: &Value| {
            let mut fields = FieldSet::new();
            read_fields(&entry["fieldsV1"], &mut Path::default(), &mut fields);
            Self { name: Some(text(&entry["manager"]).to_owned()), applies: entry["operation"] == "Apply", fields }
        };
        managed_fields(live).filter(|entry| entry["subresource"] != "status").map(read).collect()
    }

    pub fn is_helm(&self) -> bool {
        self.name.as_deref() == Some(HELM)
    }

    /// Whether it owns the field, something within it, or an atomic value that holds it.
    pub fn touches(&self, path: &Path) -> bool {
        let next_after = |ancestor: &[Step]| {
            let bounds = (std::ops::Bound::Excluded(ancestor), std::ops::Bound::Unbounded);
            self.fields.range::<[Step], _>(bounds).next().is_some_and(|next| next.0.starts_with(ancestor))
        };
        next_after(&path.0) || path.ancestors().any(|ancestor| self.fields.contains(ancestor) && !next_after(ancestor))
    }
}

pub(crate) fn managed_fields(live: &Value) -> impl Iterator<Item = &Value> {
    items(at(live, "metadata.managedFields")).iter()
}

fn read_fields(node: &Value, path: &mut Path, fields: &mut FieldSet) {
    if !path.0.is_empty() && (node.get(".").is_some() || entries(node).next().is_none()) {
        fields.insert(path.clone());
    }
    for (name, child) in entries(node) {
        if let Some(step) = read_step(name) {
            path.within(step, |path| read_fields(child, path, fields));
        }
    }
}

fn read_step(name: &str) -> Option<Step> {
    let (tag, rest) = name.split_once(':')?;
    let json = || serde_json::from_str::<Value>(rest).ok();
    match tag {
        "f" => Some(Step::field(rest)),
        "k" => Some(Step::Item(entries(&json()?).map(|(name, key)| (name.clone(), key.into())).collect())),
        "v" => Some(Step::Member((&json()?).into())),
        _ => None,
    }
}

/// As much of a missing CRD's schema as the owned paths give away: which lists have keys, and what those are.
pub(crate) fn infer_schema(managers: &[Manager]) -> Value {
    let mut root = json!({});
    for path in managers.iter().flat_map(|manager| &manager.fields) {
        path.0.iter().fold(make_map(&mut root), |schema, step| {
            match step {
                Step::Field(name) => return child_map(child_map(schema, "properties"), name),
                Step::Item(keys) => {
                    schema.insert("x-kubernetes-list-map-keys".into(), keys.keys().cloned().collect());
                    schema.insert("x-kubernetes-list-type".into(), "map".into())
                }
                _ => schema.insert("x-kubernetes-list-type".into(), "set".into()),
            };
            child_map(schema, "items")
        });
    }
    root
}
