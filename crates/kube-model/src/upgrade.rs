//! What all the objects of one upgrade share, and the marks that Helm puts on them.

use chartroom_model::ObjectRef;
use chartroom_value::HelmVersion;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalog::Catalog;
use crate::json::{at, child_map, make_map};
use crate::object::{Error, check_depth};
use crate::server_side::{HELM, managed_fields};

/// How Helm merges a manifest into a live object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Merge {
    /// Helm computes a patch.
    ClientSide,
    /// Helm sends the manifest, and the server merges it by `managedFields`.
    ServerSide,
}

impl Merge {
    /// What a new release gets.
    pub fn default_for(version: HelmVersion) -> Self {
        if version.applies_server_side() { Self::ServerSide } else { Self::ClientSide }
    }

    /// How Helm last wrote the object, if its `managedFields` tell. Going server-side removes Helm's `Update` entry,
    /// so where there are both, that one is the later.
    pub fn of_live(live: &Value) -> Option<Self> {
        let by_helm =
            |operation| managed_fields(live).any(|entry| entry["manager"] == HELM && entry["operation"] == operation);
        if by_helm("Update") { Some(Self::ClientSide) } else { by_helm("Apply").then_some(Self::ServerSide) }
    }
}

/// The Helm command. They differ over an object that exists but is not in the old manifest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    /// `helm install`.
    Install,
    /// `helm upgrade`.
    #[default]
    Upgrade,
    /// `helm rollback`.
    Rollback,
}

/// The flags that affect merging.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags {
    /// `--force-conflicts`.
    pub force_conflicts: bool,
    /// `--force-replace`, or Helm 3's `--force`.
    pub force_replace: bool,
    /// `--take-ownership`.
    pub take_ownership: bool,
}

/// What is known of the object in the cluster.
#[derive(Clone, Copy, Debug)]
pub enum Live<'a> {
    /// Nothing. It is assumed to be as the old manifest left it.
    Unknown,
    /// That it does not exist.
    Absent,
    /// The object, with or without `managedFields`.
    Present(&'a Value),
}

/// What all the objects of one upgrade share.
#[derive(Clone, Copy, Debug)]
pub struct Upgrade<'a> {
    /// The release's name.
    pub release: &'a str,
    /// The release's namespace.
    pub namespace: &'a str,
    /// The command.
    pub operation: Operation,
    /// The merge that is asked for. Helm 3 patches client-side regardless.
    pub merge: Merge,
    /// The merge in the installed release's record. With `None`, each object's `managedFields` decide.
    pub previous_merge: Option<Merge>,
    /// The flags.
    pub flags: Flags,
    /// Which Helm.
    pub version: HelmVersion,
    /// The kinds that are known.
    pub catalog: &'a Catalog<'a>,
}

impl<'a> Upgrade<'a> {
    /// An upgrade with no flags and the version's default merge.
    pub fn new(release: &'a str, namespace: &'a str, version: HelmVersion, catalog: &'a Catalog<'a>) -> Self {
        let operation = Operation::Upgrade;
        let merge = Merge::default_for(version);
        let flags = Flags::default();
        Self { release, namespace, operation, merge, previous_merge: None, flags, version, catalog }
    }

    /// The document that Helm creates, applies or replaces with: in its namespace, and marked as the release's.
    pub fn target(&self, manifest: &Value) -> Result<Value, Error> {
        check_depth(manifest)?;
        Ok(self.owned(placed(manifest, &self.identity(manifest, None)?)))
    }

    /// A live object shows whether an unknown kind is namespaced.
    pub(crate) fn identity(&self, manifest: &Value, live: Option<&Value>) -> Result<ObjectRef, Error> {
        let mut identity = self.catalog.identity(manifest, self.namespace)?;
        let is_unknown = self.catalog.is_namespaced(&identity.group, &identity.kind).is_none();
        if is_unknown && live.is_some_and(|live| at(live, "metadata.namespace").is_null()) {
            identity.namespace = None;
        }
        Ok(identity)
    }

    pub(crate) fn is_server_side(&self) -> bool {
        self.merge == Merge::ServerSide && self.version.applies_server_side()
    }

    /// What marks an object as the release's: each section of its metadata, with a key and its value.
    pub fn ownership(&self) -> [(&'static str, &'static str, &str); 3] {
        [
            ("labels", "app.kubernetes.io/managed-by", "Helm"),
            ("annotations", "meta.helm.sh/release-name", self.release),
            ("annotations", "meta.helm.sh/release-namespace", self.namespace),
        ]
    }

    pub(crate) fn owned(&self, mut manifest: Value) -> Value {
        for (section, name, value) in self.ownership() {
            let section = child_map(child_map(make_map(&mut manifest), "metadata"), section);
            // Helm reads the section as a map of strings on the way.
            section.values_mut().filter(|value| value.is_null()).for_each(|value| *value = "".into());
            section.insert(name.into(), value.into());
        }
        manifest
    }
}

/// The manifest with the namespace that it will have.
pub(crate) fn placed(manifest: &Value, identity: &ObjectRef) -> Value {
    let mut manifest = manifest.clone();
    let metadata = child_map(make_map(&mut manifest), "metadata");
    match &identity.namespace {
        Some(namespace) => metadata.insert("namespace".into(), namespace.as_str().into()),
        None => metadata.remove("namespace"),
    };
    manifest
}
