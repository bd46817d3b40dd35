//! The kinds that a cluster knows: those built into its version of Kubernetes, and those of the CRDs that were given.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_model::ObjectRef;
use serde_json::Value;

use crate::json::{at, entries, group, group_version, items, text};
use crate::object::Error;
use crate::path::Path;
use crate::prediction::{Refusal, RefusalKind};
use crate::schema::Schema;
use crate::tables::{KINDS, NEWEST_MINOR, exists_in};

/// The groups with no dot, in which no CRD can add a kind.
const CLOSED_GROUPS: [&str; 6] = ["", "apps", "autoscaling", "batch", "extensions", "policy"];

/// The built-in kinds and some CRDs. The default is the newest Kubernetes with no CRDs.
#[derive(Clone, Debug)]
pub struct Catalog<'a> {
    /// The 34 of Kubernetes 1.34.
    pub(crate) minor: u64,
    crds: BTreeMap<(&'a str, &'a str), &'a Value>,
    /// What the cluster is said to serve, as `group/version/Kind`.
    served: &'a [String],
}

impl Default for Catalog<'_> {
    fn default() -> Self {
        Self { minor: NEWEST_MINOR, crds: BTreeMap::new(), served: &[] }
    }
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
    pub is_namespaced: bool,
}

impl Kind<'_> {
    pub fn is_built_in(self) -> bool {
        matches!(self.source, Source::BuiltIn | Source::OtherVersion)
    }
}

impl<'a> Catalog<'a> {
    /// For a Kubernetes version such as `v1.34.3`. Learns the CRDs among any objects; of two for one kind, the later
    /// counts.
    pub fn new(kube_version: &str, objects: impl IntoIterator<Item = &'a Value>) -> Self {
        let minor = kube_version.trim_start_matches('v').strip_prefix("1.");
        let minor = minor.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        let crds = objects.into_iter().filter(|object| object["kind"] == "CustomResourceDefinition");
        Self {
            minor: minor.unwrap_or(NEWEST_MINOR),
            crds: crds.map(|crd| ((text(at(crd, "spec.group")), text(at(crd, "spec.names.kind"))), crd)).collect(),
            served: &[],
        }
    }

    /// Takes each `group/version/Kind` among `api_versions` as served, whatever the version of Kubernetes.
    pub fn serving(self, api_versions: &'a [String]) -> Self {
        Self { served: api_versions, ..self }
    }

    /// Whether objects of the kind live in a namespace; `None` without its CRD.
    pub fn is_namespaced(&self, group: &str, kind: &str) -> Option<bool> {
        match self.crds.get(&(group, kind)) {
            Some(crd) => Some(at(crd, "spec.scope") != "Cluster"),
            None => versions_of(group, kind).next().map(|(_, entry)| entry["namespaced"] == true),
        }
    }

    /// The identity of a manifest or a live object. An unknown kind is taken to be namespaced.
    pub fn identity(&self, object: &Value, default_namespace: &str) -> Result<ObjectRef, Error> {
        let required =
            |field| Some(text(at(object, field))).filter(|text| !text.is_empty()).ok_or(Error::Missing(field));
        let group = group(required("apiVersion")?);
        let kind = required("kind")?;
        let name = required("metadata.name").or_else(|error| required("metadata.generateName").or(Err(error)))?;
        let namespace = (self.is_namespaced(group, kind) != Some(false))
            .then(|| required("metadata.namespace").unwrap_or(default_namespace).to_owned());
        Ok(ObjectRef { group: group.to_owned(), kind: kind.to_owned(), namespace, name: name.to_owned() })
    }

    /// `.Capabilities.APIVersions` on a cluster with no CRDs and no extra APIs switched on.
    pub fn built_in_apis(&self) -> BTreeSet<String> {
        let mut apis = BTreeSet::new();
        for kind in KINDS.names() {
            for (api_version, entry) in entries(KINDS.get(kind)) {
                // Since 1.24 a new beta API is switched off, unless an earlier beta of it was on.
                let is_opt_in = api_version.contains("alpha")
                    || (api_version.contains("beta")
                        && entry["since"].as_u64() >= Some(24)
                        && !api_version.starts_with("flowcontrol."));
                if exists_in(entry, self.minor) && !is_opt_in {
                    apis.extend([api_version.clone(), format!("{api_version}/{kind}")]);
                }
            }
        }
        apis
    }

    /// Why the cluster has no such API, if that is certain.
    pub fn unserved(&self, api_version: &str, kind: &str) -> Option<Refusal> {
        let (group, version) = group_version(api_version);
        let minor = self.minor;
        let entry = &KINDS.get(kind)[api_version];
        let why = if let Some(crd) = self.crds.get(&(group, kind)) {
            let versions = items(at(crd, "spec.versions"));
            let is_served = versions.iter().any(|each| each["name"] == version && each["served"] != false);
            (!versions.is_empty() && !is_served).then(|| format!("The kind's CRD does not serve `{api_version}`."))?
        } else if entry.is_null() {
            let is_certain = CLOSED_GROUPS.contains(&group) || versions_of(group, kind).next().is_some();
            (is_certain && minor <= NEWEST_MINOR && !api_version.is_empty() && !kind.is_empty())
                .then(|| format!("Kubernetes 1.{minor} has no {kind} in `{api_version}`.{}", self.advice(kind)))?
        } else if exists_in(entry, minor) {
            return None;
        } else if let Some(removed) = entry["removed"].as_u64().filter(|removed| *removed <= minor) {
            let advice = self.advice(kind);
            format!("Kubernetes 1.{minor} does not serve {kind} as `{api_version}`, which went in 1.{removed}.{advice}")
        } else {
            let since = &entry["since"];
            format!("Kubernetes 1.{minor} does not serve {kind} as `{api_version}`, which came in 1.{since}.")
        };
        let is_vouched_for = self.served.contains(&format!("{api_version}/{kind}"));
        (!is_vouched_for).then(|| Refusal::new(RefusalKind::RemovedApi, Path::dotted("apiVersion"), why))
    }

    /// One sentence on when a served API will go, if it is deprecated.
    pub(crate) fn deprecation(&self, api_version: &str, kind: &str) -> Option<String> {
        let entry = &KINDS.get(kind)[api_version];
        let since = entry["deprecated"].as_u64().filter(|since| *since <= self.minor)?;
        exists_in(entry, self.minor).then(|| {
            let removed = &entry["removed"];
            let advice = self.advice(kind);
            format!("Kubernetes deprecates {kind} as `{api_version}` since 1.{since}, and removes it in 1.{removed}.{advice}")
        })
    }

    fn advice(&self, kind: &str) -> String {
        let is_current = |(_, entry): &(&String, &Value)| entry["$ref"].is_string() && exists_in(entry, self.minor);
        let current = entries(KINDS.get(kind)).filter(is_current).last();
        current.map(|(api_version, _)| format!(" Use `{api_version}`.")).unwrap_or_default()
    }

    pub(crate) fn is_built_in(&self, api_version: &str, kind: &str) -> bool {
        versions_of(group(api_version), kind).next().is_some()
    }

    pub(crate) fn kind_of(&self, object: &Value) -> Kind<'a> {
        let api_version = text(&object["apiVersion"]);
        let kind = text(&object["kind"]);
        let (group, version) = group_version(api_version);
        let is_namespaced = self.is_namespaced(group, kind) == Some(true);
        let described = || versions_of(group, kind).filter(|(_, entry)| entry["$ref"].is_string());
        if let Some((_, entry)) = described().find(|(each, _)| *each == api_version) {
            return Kind { schema: Schema::built_in(entry, self.minor), source: Source::BuiltIn, is_namespaced };
        }
        if let Some((_, entry)) = described().last() {
            return Kind { schema: Schema::built_in(entry, NEWEST_MINOR), source: Source::OtherVersion, is_namespaced };
        }
        let versions = self.crds.get(&(group, kind)).map_or(&[][..], |crd| items(at(crd, "spec.versions")));
        let root = versions.iter().find(|each| each["name"] == version).map(|each| at(each, "schema.openAPIV3Schema"));
        match root.filter(|root| root.is_object()) {
            Some(root) => Kind { schema: Schema::custom(root), source: Source::Crd, is_namespaced },
            None => Kind { schema: Schema::custom(&Value::Null), source: Source::Unknown, is_namespaced },
        }
    }
}

/// The API versions of a built-in kind. The kinds of the retired `extensions` group have moved to several others.
fn versions_of(wanted: &str, kind: &str) -> impl Iterator<Item = (&'static String, &'static Value)> {
    entries(KINDS.get(kind)).filter(move |(api_version, _)| wanted == "extensions" || group(api_version) == wanted)
}
