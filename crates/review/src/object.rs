//! A manifest's objects, parsed only when they must be: most documents are the same on both sides.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_chart::{Document, File, Hook, HookEvent, Manifest};
use chartroom_explain::checked_json;
use chartroom_kube_model::Catalog;
pub(crate) use chartroom_kube_model::json::{entries, group, items, text};
use chartroom_model::ObjectRef;
use chartroom_secrets::Secrets;
use chartroom_value::yaml::{self, Head, Stream};
use chartroom_value::{Origin, SyntaxError};
use serde_json::{Value, json};

use crate::request::Failure;

pub(crate) const CRD: &str = "CustomResourceDefinition";

/// The objects of one revision.
#[derive(Default)]
pub(crate) struct Objects {
    pub resources: Vec<Object>,
    pub hooks: Vec<Object>,
}

impl Objects {
    pub fn rendered(manifest: &Manifest) -> Result<Self, Failure> {
        Ok(Self { resources: Object::rendered(&manifest.resources)?, hooks: Object::rendered(&manifest.hooks)? })
    }

    pub fn stored(manifest: &str, hooks: &str) -> Result<Self, Failure> {
        let resources = Object::stored("the manifest", manifest.as_bytes())?;
        Ok(Self { resources, hooks: Object::stored("a hook", hooks.as_bytes())? })
    }

    /// Helm writes nothing, not even a revision, if an object lacks its name, its kind or its API version.
    pub fn require_identities(&self) -> Result<(), Failure> {
        let is_incomplete = |head: &Head| head.name.is_empty() || head.kind.is_empty() || head.api_version.is_empty();
        let mut incomplete = self.resources.iter().filter(|object| is_incomplete(&object.head));
        incomplete.try_for_each(|object| object.identity(&Catalog::default(), "").map(drop))
    }

    /// Takes in the names of all, and the data of the Secrets.
    pub fn add_secrets(&self, secrets: &mut Secrets) -> Result<(), Failure> {
        for object in self.resources.iter().chain(&self.hooks) {
            secrets.add_name(&object.head.name);
            if object.head.kind == "Secret" {
                secrets.add_object(object.json()?);
            }
        }
        Ok(())
    }
}

/// One object of a manifest.
#[derive(Clone)]
pub(crate) struct Object {
    /// The name of the template that wrote it.
    pub template: String,
    pub head: Rc<Head>,
    /// Whether it is an item of a `List`.
    pub is_listed: bool,
    text: Text,
    json: OnceCell<Value>,
}

#[derive(Clone)]
enum Text {
    Rendered(Document),
    /// A document, and what a post-renderer made of it.
    Rewritten(Document, Rc<[u8]>),
    Stored(Rc<[u8]>),
}

impl Object {
    /// The objects in rendered documents.
    pub fn rendered(documents: &[Document]) -> Result<Vec<Self>, Failure> {
        let mut objects = Vec::new();
        for document in documents {
            let template = document.template.clone();
            let head = document.head.clone();
            Self { template, head, is_listed: false, text: Text::Rendered(document.clone()), json: OnceCell::new() }
                .add_to(&mut objects)?;
        }
        Ok(objects)
    }

    /// The objects in a stored manifest, or in a file that is called `name`.
    pub fn stored(name: &str, text: &[u8]) -> Result<Vec<Self>, Failure> {
        let stream = Stream::new(text);
        let mut objects = Vec::new();
        for document in stream.documents() {
            // Helm adds this line break when it stores a document.
            let mut document = document.text.strip_suffix(b"\n").unwrap_or(document.text);
            let mut template = name.to_owned();
            if let Some(rest) = document.strip_prefix(b"# Source: ") {
                let (source, body) = rest.split_once_str("\n").unwrap_or((rest, b""));
                template = source.trim_ascii().to_str_lossy().into_owned();
                document = body;
            }
            let head = Rc::new(yaml::head(document).map_err(|error| unreadable(&template, &error))?);
            Self { template, head, is_listed: false, text: Text::Stored(document.into()), json: OnceCell::new() }
                .add_to(&mut objects)?;
        }
        Ok(objects)
    }

    /// The objects in files of `crds/`. An upgrade does not read these, so one that is broken is passed over.
    pub fn in_files(files: &[File]) -> Vec<Self> {
        files.iter().filter_map(|file| Self::stored(&file.path, &file.data).ok()).flatten().collect()
    }

    /// A document of comments holds no object, and a list holds several.
    fn add_to(self, objects: &mut Vec<Self>) -> Result<(), Failure> {
        if !self.head.name.is_empty() && !self.head.kind.ends_with("List") {
            objects.push(self);
            return Ok(());
        }
        let json = self.json()?;
        match json["items"].as_array() {
            Some(items) => items.iter().try_for_each(|item| self.item(item).add_to(objects))?,
            None if json.is_null() || json == &json!({}) || json.get("items").is_some() => {}
            None => objects.push(self),
        }
        Ok(())
    }

    /// An item of a typed list may leave its own type out.
    fn item(&self, item: &Value) -> Self {
        let mut item = item.clone();
        if let Some(fields) = item.as_object_mut() {
            fields.entry("apiVersion").or_insert(self.head.api_version.as_str().into());
            fields.entry("kind").or_insert(self.head.kind.trim_end_matches("List").into());
        }
        let [api_version, kind, name, namespace] =
            [&item["apiVersion"], &item["kind"], &item["metadata"]["name"], &item["metadata"]["namespace"]]
                .map(|value| text(value).to_owned());
        let head = Rc::new(Head { api_version, kind, name, namespace, annotations: None });
        Self { template: self.template.clone(), head, is_listed: true, text: self.text.clone(), json: item.into() }
    }

    /// The object that a post-renderer turns this into.
    pub fn rewritten(self, json: Value) -> Self {
        let Some(document) = self.document().filter(|_| self.json().is_ok_and(|own| *own != json)) else { return self };
        let text = json.to_string().into_bytes();
        let head = yaml::head(&text).map_or_else(|_| self.head.clone(), Rc::new);
        let text = Text::Rewritten(document.clone(), text.into());
        Self { text, head, json: json.into(), ..self }
    }

    /// Makes it a hook that runs on `events`.
    pub fn set_events(&mut self, events: Vec<HookEvent>) {
        if let Text::Rendered(document) | Text::Rewritten(document, _) = &mut self.text {
            let plain =
                || Hook { events: Vec::new(), weight: 0, delete_policies: Vec::new(), output_log_policies: Vec::new() };
            document.hook.get_or_insert_with(plain).events = events;
        }
    }

    /// The document that it is in, if it was rendered here.
    pub fn document(&self) -> Option<&Document> {
        if let Text::Rendered(document) | Text::Rewritten(document, _) = &self.text { Some(document) } else { None }
    }

    /// The text of the document that it is in.
    pub fn text(&self) -> &[u8] {
        match &self.text {
            Text::Rendered(document) => document.text(),
            Text::Stored(text) | Text::Rewritten(_, text) => text,
        }
    }

    /// Whether the two are written alike, so that neither need be parsed.
    pub fn reads_like(&self, other: &Self) -> bool {
        // White space at the end can be part of a block scalar, but a stored document always ends in a line break.
        self.text().trim_ascii_end() == other.text().trim_ascii_end() && self.head.name == other.head.name
    }

    pub fn json(&self) -> Result<&Value, Failure> {
        if let Some(json) = self.json.get() {
            return Ok(json);
        }
        let value = yaml::parse_loose(&[self.text(), b"\n"].concat(), Origin::NONE);
        let json = json!(value.map_err(|error| unreadable(&self.template, &error))?);
        Ok(self.json.get_or_init(|| json))
    }

    /// As much of it as is worth validating.
    pub fn checked_json(&self) -> Option<Cow<'_, Value>> {
        match self.json.get() {
            None if self.head.kind == CRD => checked_json(self.text(), CRD).map(Cow::Owned),
            _ => self.json().ok().map(Cow::Borrowed),
        }
    }

    /// Whether the cluster deletes it some time after it has run.
    pub fn expires(&self) -> bool {
        self.head.kind == "Job" && self.json().is_ok_and(|job| !job["spec"]["ttlSecondsAfterFinished"].is_null())
    }

    pub fn identity(&self, catalog: &Catalog, namespace: &str) -> Result<ObjectRef, Failure> {
        let Head { api_version, kind, name, namespace: own, .. } = &*self.head;
        let outline = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": own}});
        let object = if name.is_empty() { self.json()? } else { &outline };
        catalog.identity(object, namespace).map_err(|error| Failure::manifest(&self.template, error))
    }

    /// The version of the chart called `name`, if the object is labelled with it.
    pub fn chart_version(&self, name: &str) -> Option<String> {
        let labels = &self.json().ok()?["metadata"]["labels"];
        let label = text(labels.get("helm.sh/chart").unwrap_or(&labels["chart"]));
        Some(label.strip_prefix(name)?.strip_prefix('-')?.replace('_', "+"))
            .filter(|version| version.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit()))
    }

    pub fn annotation(&self, name: &str) -> &str {
        self.head.annotations.iter().flatten().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    /// Helm reads a hook only when it runs, so one that is incomplete does not stop a review.
    pub fn hook_identity(&self, catalog: &Catalog, namespace: &str) -> ObjectRef {
        let Head { api_version, kind, name, .. } = &*self.head;
        let as_written =
            || ObjectRef { group: group(api_version).into(), kind: kind.clone(), namespace: None, name: name.clone() };
        self.identity(catalog, namespace).unwrap_or_else(|_| as_written())
    }

    pub fn runs_on(&self, event: HookEvent) -> bool {
        self.document().and_then(|document| document.hook.as_ref()).is_some_and(|hook| hook.events.contains(&event))
    }
}

/// Go's own wording can quote the document, which may be a Secret.
fn unreadable(template: &str, error: &SyntaxError) -> Failure {
    Failure::manifest(template, format!("line {} of the document: {}", error.line, error.message))
}
