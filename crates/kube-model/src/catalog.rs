//! The kinds that are known: those built into Kubernetes, and those of the CRDs that were given.

use std::collections::BTreeMap;

use chartroom_model::ObjectRef;
use serde_json::Value;

use crate::Error;
use crate::object::{at, entries, group_version, items, text};
use crate::schema::{KUBERNETES, Schema};

/// Kinds that Kubernetes has dropped and that were not namespaced.
const RETIRED_CLUSTER_KINDS: [&str; 1] = ["PodSecurityPolicy"];

/// The built-in kinds and some CRDs. The default has no CRDs.
#[derive(Clone, Debug, Default)]
pub struct Catalog<'a> {
    crds: BTreeMap<(&'a str, &'a str), &'a Value>,
}

/// Where an object's schema comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    BuiltIn,
    /// Another version of the same built-in kind, whose fields may differ.
    OtherVersion,
    Crd,
    Unknown,
}

#[derive(Clone, Copy)]
pub(crate) struct Kind<'a> {
    pub schema: Schema<'a>,
    pub source: Source,
}

impl Kind<'_> {
    pub fn is_built_in(self) -> bool {
        matches!(self.source, Source::BuiltIn | Source::OtherVersion)
    }
}

impl<'a> Catalog<'a> {
    /// Learns the CRDs among any objects. Of two for one kind, the later counts.
    pub fn new(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        let crds = objects.into_iter().filter(|object| object["kind"] == "CustomResourceDefinition");
        Self { crds: crds.map(|crd| ((text(at(crd, "spec.group")), text(at(crd, "spec.names.kind"))), crd)).collect() }
    }

    /// Whether objects of the kind live in a namespace; `None` without its CRD.
    pub fn is_namespaced(&self, group: &str, kind: &str) -> Option<bool> {
        if let Some(crd) = self.crds.get(&(group, kind)) {
            return Some(at(crd, "spec.scope") != "Cluster");
        }
        if RETIRED_CLUSTER_KINDS.contains(&kind) && matches!(group, "policy" | "extensions") {
            return Some(false);
        }
        newest_built_in(group, kind).map(|entry| entry["namespaced"] == true)
    }

    /// The identity of a manifest or a live object. An unknown kind is taken to be namespaced.
    pub fn identity(&self, object: &Value, default_namespace: &str) -> Result<ObjectRef, Error> {
        let required =
            |field| Some(text(at(object, field))).filter(|text| !text.is_empty()).ok_or(Error::Missing(field));
        let (group, _) = group_version(required("apiVersion")?);
        let kind = required("kind")?;
        let name = required("metadata.name").or_else(|error| required("metadata.generateName").or(Err(error)))?;
        let namespace = (self.is_namespaced(group, kind) != Some(false))
            .then(|| required("metadata.namespace").unwrap_or(default_namespace).to_owned());
        Ok(ObjectRef { group: group.to_owned(), kind: kind.to_owned(), namespace, name: name.to_owned() })
    }

    pub(crate) fn kind_of(&self, object: &Value) -> Kind<'a> {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let (group, version) = group_version(api_version);
        if let Some(entry) = KUBERNETES["kinds"][kind].get(api_version) {
            return Kind { schema: Schema::built_in(entry), source: Source::BuiltIn };
        }
        if let Some(entry) = newest_built_in(group, kind) {
            return Kind { schema: Schema::built_in(entry), source: Source::OtherVersion };
        }
        let versions = self.crds.get(&(group, kind)).map_or(&[][..], |crd| items(at(crd, "spec.versions")));
        let root = versions.iter().find(|each| each["name"] == version).map(|each| at(each, "schema.openAPIV3Schema"));
        match root.filter(|root| root.is_object()) {
            Some(root) => Kind { schema: Schema::custom(root), source: Source::Crd },
            None => Kind { schema: Schema::custom(&Value::Null), source: Source::Unknown },
        }
    }
}

/// The kinds of the retired `extensions` group have moved to several others.
fn newest_built_in(group: &str, kind: &str) -> Option<&'static Value> {
    entries(&KUBERNETES["kinds"][kind])
        .filter(|(api_version, _)| group == "extensions" || group_version(api_version).0 == group)
        .last()
        .map(|(_, entry)| entry)
}
