//! A manifest's objects, each with its address in the cluster.

use chartroom_kube_model::Catalog;
pub(crate) use chartroom_kube_model::json::{items, make_map as entries_mut, text};
use chartroom_model::ObjectRef;
use chartroom_release::Release;
use chartroom_template::ObjectQuery;
use chartroom_value::{Origin, SyntaxError, yaml};
use serde_json::{Value, json};

use crate::resource::{Resource, escaped};
use crate::{Cluster, Error, Event, Progress, Result};

pub(crate) const CRD: &str = "CustomResourceDefinition";
pub(crate) const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

#[derive(Clone)]
pub(crate) struct Object {
    pub identity: ObjectRef,
    pub resource: Resource,
    /// As in the manifest, but for the namespace, which is the one that it will have.
    pub json: Value,
}

impl Object {
    pub fn kind(&self) -> &str {
        &self.identity.kind
    }

    pub fn namespace(&self) -> &str {
        self.identity.namespace.as_deref().unwrap_or_default()
    }

    /// One with only a `generateName` can be created, and never found again.
    pub fn has_name(&self) -> bool {
        !text(&self.json["metadata"]["name"]).is_empty()
    }

    /// Helm's client sends no request about one object without a name.
    pub fn require_name(&self) -> Result<()> {
        if self.has_name() { Ok(()) } else { Err(Error::other("resource name may not be empty")) }
    }

    pub fn collection(&self) -> String {
        self.resource.collection(self.namespace())
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.collection(), escaped(&self.identity.name))
    }

    pub fn query(&self) -> ObjectQuery {
        let api_version = self.resource.api_version.clone();
        let kind = self.kind().into();
        ObjectQuery { api_version, kind, namespace: self.namespace().into(), name: self.identity.name.clone() }
    }

    /// Its counterpart in another manifest, in whichever API version.
    pub fn among<'a>(&self, objects: &'a [Self]) -> Option<&'a Self> {
        objects.iter().find(|other| other.identity == self.identity)
    }

    /// As Helm's errors about ownership name it.
    pub fn described(&self) -> String {
        format!("{} {:?} in namespace {:?}", self.kind(), self.identity.name, self.namespace())
    }

    /// As Helm's errors about server-side apply name it.
    pub fn qualified(&self) -> String {
        let version = self.resource.api_version.rsplit('/').next().unwrap_or_default();
        format!("{}/{} {}/{version}, Kind={}", self.namespace(), self.identity.name, self.identity.group, self.kind())
    }
}

/// The objects in a stream of YAML documents, with lists taken apart.
pub(crate) fn parse(manifest: &str) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    documents(manifest)?.into_iter().for_each(|document| flatten(document, &mut objects));
    Ok(objects)
}

pub(crate) fn documents(manifest: &str) -> Result<Vec<Value>> {
    // Go's own wording can quote the document, which may be a Secret.
    let unreadable = |error: SyntaxError| Error::other(format!("line {} of a document: {}", error.line, error.message));
    // The splitter can lose a last line that has no line break.
    let manifest = [manifest, if manifest.ends_with('\n') { "" } else { "\n" }].concat();
    let documents = yaml::split_documents(manifest.as_bytes()).map_err(unreadable)?.into_iter();
    documents.map(|(_, text)| Ok(json!(yaml::parse_loose(&text, Origin::NONE).map_err(unreadable)?))).collect()
}

pub(crate) fn flatten(mut document: Value, objects: &mut Vec<Value>) {
    match document.get_mut("items").map(Value::take) {
        None if document.is_null() => {}
        None => objects.push(document),
        Some(Value::Array(items)) => {
            for mut item in items {
                let fields = entries_mut(&mut item);
                fields.entry("apiVersion").or_insert(document["apiVersion"].clone());
                fields.entry("kind").or_insert(text(&document["kind"]).trim_end_matches("List").into());
                flatten(item, objects);
            }
        }
        Some(_) if text(&document["kind"]).ends_with("List") => {}
        Some(other) => {
            document["items"] = other;
            objects.push(document);
        }
    }
}

impl Cluster {
    /// Fails if the cluster does not serve one of the kinds.
    pub(crate) fn objects(&self, manifest: &str, namespace: &str) -> Result<Vec<Object>> {
        parse(manifest)?.into_iter().map(|json| self.locate(json, namespace)).collect()
    }

    pub(crate) fn locate(&self, mut json: Value, namespace: &str) -> Result<Object> {
        let mut identity = Catalog::default().identity(&json, namespace).map_err(Error::other)?;
        let api_version = text(&json["apiVersion"]);
        let own = text(&json["metadata"]["namespace"]);
        let Some(resource) = self.resource(api_version, &identity.kind)? else {
            let ObjectRef { name, kind, .. } = identity;
            return Err(Error::other(format!(
                "resource mapping not found for name: {name:?} namespace: {own:?} from \"\": no matches for kind \
                 {kind:?} in version {api_version:?}\nensure CRDs are installed first"
            )));
        };
        // Helm's client would drop the whole section without a word, or with it the marks of ownership.
        for section in ["labels", "annotations"] {
            let mut fields = json["metadata"][section].as_object().into_iter().flatten();
            if let Some((key, _)) = fields.find(|(_, value)| !value.is_string() && !value.is_null()) {
                return Err(Error::other(format!("{identity}: metadata.{section}[{key:?}] must be a string")));
            }
        }
        identity.namespace = resource.is_namespaced.then(|| if own.is_empty() { namespace } else { own }.to_owned());
        place(&mut json, &identity);
        Ok(Object { identity, resource, json })
    }

    pub(crate) fn live(&self, object: &Object) -> Result<Option<Value>> {
        if object.has_name() { self.get(&object.path()) } else { Ok(None) }
    }

    pub(crate) fn report(&self, object: &Object, progress: Progress, detail: &str) {
        let namespace = object.identity.namespace.clone();
        self.tell(Event::Object { object: object.identity.to_string(), namespace, progress, detail: detail.into() });
    }

    /// Those objects of a revision's manifest that are in the cluster, whole and with Secret data unmasked.
    pub fn live_objects(&self, release: &Release) -> Result<Vec<Value>> {
        let mut found = Vec::new();
        for json in parse(&release.manifest)? {
            if self.resource(text(&json["apiVersion"]), text(&json["kind"]))?.is_some() {
                found.extend(self.live(&self.locate(json, &release.namespace)?)?);
            }
        }
        Ok(found)
    }
}

/// Gives the object the namespace of its identity, or none.
pub(crate) fn place(json: &mut Value, identity: &ObjectRef) {
    let metadata = entries_mut(&mut json["metadata"]);
    match &identity.namespace {
        Some(namespace) => metadata.insert("namespace".into(), json!(namespace)),
        None => metadata.remove("namespace"),
    };
}

/// Removes the metadata that changes with any write, even one that leaves the object as it was.
pub(crate) fn drop_bookkeeping(object: &mut Value) {
    let bookkeeping = ["generation", "managedFields", "resourceVersion"];
    entries_mut(&mut object["metadata"]).retain(|name, _| !bookkeeping.contains(&name.as_str()));
}
