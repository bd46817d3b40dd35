//! Which kinds the cluster serves, and where.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use chartroom_template::{Capabilities, ObjectQuery};
use serde_json::{Value, json};

use crate::api::Call;
use crate::error::{Context, absent_if_not_found};
use crate::object::{CRD, entries_mut, items, text};
use crate::resource::{Resource, escaped, root_of};
use crate::{Cluster, Error, Result};

/// Asks for every group's kinds in one answer. A server before 1.30 gives only the groups' names.
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

impl Resource {
    /// Those that a CustomResourceDefinition brings.
    pub fn defined_by(crd: &Value) -> impl Iterator<Item = Self> {
        let spec = &crd["spec"];
        let served = items(&spec["versions"]).iter().filter(|version| crd["kind"] == CRD && version["served"] == true);
        served.map(|version| Self {
            api_version: format!("{}/{}", text(&spec["group"]), text(&version["name"])),
            kind: text(&spec["names"]["kind"]).into(),
            plural: text(&spec["names"]["plural"]).into(),
            is_namespaced: spec["scope"] != "Cluster",
        })
    }
}

impl Cluster {
    /// The same cluster as it will look once these CRDs are in it.
    pub(crate) fn expecting<'a>(&self, crds: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut cluster = self.clone();
        cluster.expected = crds.into_iter().flat_map(Resource::defined_by).collect();
        cluster
    }

    pub(crate) fn resource(&self, api_version: &str, kind: &str) -> Result<Option<Resource>> {
        let among = |resources: &[Resource]| {
            let is_wanted =
                |it: &&Resource| it.api_version == api_version && it.kind == kind && !it.plural.contains('/');
            resources.iter().find(is_wanted).cloned()
        };
        let known = self.resources.lock().unwrap_or_else(PoisonError::into_inner).get(api_version).cloned();
        // A kind that was missing may have come since.
        if let Some(resource) = known.and_then(|known| among(&known)).or_else(|| among(&self.expected)) {
            return Ok(Some(resource));
        }
        Ok(self.discover(api_version)?.and_then(|served| among(&served)))
    }

    /// `None` if the API version is not served.
    pub(crate) fn discover(&self, api_version: &str) -> Result<Option<Vec<Resource>>> {
        let Some(list) = self.get(&root_of(api_version))? else { return Ok(None) };
        let read = |resource: &Value| Resource {
            api_version: api_version.into(),
            kind: text(&resource["kind"]).into(),
            plural: text(&resource["name"]).into(),
            is_namespaced: resource["namespaced"] == true,
        };
        let served: Vec<_> = items(&list["resources"]).iter().map(read).collect();
        self.resources.lock().unwrap_or_else(PoisonError::into_inner).insert(api_version.into(), served.clone());
        Ok(Some(served))
    }

    /// What templates are told about the cluster.
    pub fn capabilities(&self) -> Result<Capabilities> {
        let mut names: BTreeSet<_> =
            self.expected.iter().flat_map(|it| [it.api_version.clone(), it.capability()]).collect();
        for root in ["/api", "/apis"] {
            let answer = self.send(&Call { accept: AGGREGATED, ..Call::get(root) });
            let answer = answer.context("could not get apiVersions from Kubernetes")?;
            items(&answer["items"]).iter().for_each(|group| add_aggregated(group, &mut names));
            let grouped = items(&answer["groups"]).iter().flat_map(|group| items(&group["versions"]));
            for api_version in items(&answer["versions"]).iter().chain(grouped.map(|it| &it["groupVersion"])).map(text)
            {
                names.insert(api_version.into());
                match self.discover(api_version) {
                    Ok(served) => names.extend(served.iter().flatten().map(Resource::capability)),
                    Err(error) if error.ends_everything() => return Err(error),
                    Err(error) => self.warn(format!("the API service {api_version} does not answer: {error}")),
                }
            }
        }
        Ok(Capabilities { kube_version: self.kube_version.clone(), api_versions: names.into_iter().collect() })
    }

    /// What a template's `lookup` finds.
    pub fn lookup(&self, query: &ObjectQuery) -> Result<Option<Value>> {
        let ObjectQuery { api_version, kind, namespace, name } = query;
        let Some(resource) = self.resource(api_version, kind)? else {
            let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
            return self.discover(api_version)?.map(|_| None).ok_or_else(|| {
                Error::other(format!(
                    "unable to get apiresource from unstructured: {group}/{version}, Kind={kind}: \
                     the server could not find the requested resource"
                ))
            });
        };
        let collection = resource.collection(namespace);
        if !name.is_empty() {
            return self.get(&format!("{collection}/{}", escaped(name)));
        }
        let mut list = absent_if_not_found(self.list(&collection, ""))?;
        // The items of a built-in kind's list leave their type out, and Helm's client puts it in.
        for item in list.iter_mut().filter_map(|list| list["items"].as_array_mut()).flatten() {
            entries_mut(item).extend([("apiVersion".into(), json!(api_version)), ("kind".into(), json!(kind))]);
        }
        Ok(list)
    }
}

fn add_aggregated(group: &Value, names: &mut BTreeSet<String>) {
    for version in items(&group["versions"]).iter().filter(|version| version["freshness"] != "Stale") {
        let api_version = format!("{}/{}", text(&group["metadata"]["name"]), text(&version["version"]));
        let api_version = api_version.trim_start_matches('/');
        let resources = items(&version["resources"]).iter();
        let all = resources.flat_map(|resource| items(&resource["subresources"]).iter().chain([resource]));
        let kinds = all.map(|it| text(&it["responseKind"]["kind"])).filter(|kind| !kind.is_empty());
        names.extend(kinds.map(|kind| format!("{api_version}/{kind}")).chain([api_version.to_owned()]));
    }
}
