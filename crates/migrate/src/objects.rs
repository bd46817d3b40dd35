//! Rendered objects as fields with texts, under the names that the old chart gave them.
//!
//! An object or a container that the new chart renames takes its old name here, so that a place can be compared
//! across the two charts by equality.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bstr::ByteSlice;
use chartroom_chart::{Output, split_documents};
use chartroom_value::{HelmVersion, Origin, Value, go, yaml};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::markers::{Markers, printed};
use crate::paths::{likeness, overlap, sorted_set, words};

/// Objects of different names that are less alike than this are not the same object.
const MIN_LIKENESS: f32 = 0.5;

/// How many lines above a YAML error may hold its cause.
const LINES_BEFORE_ERROR: usize = 2;

/// One document of a render.
pub struct Document {
    /// `Kind/name`.
    pub label: Rc<str>,
    pub kind: String,
    /// The name of the template that wrote it.
    pub template: String,
    text: Rc<[u8]>,
    data: Value,
    words: OnceCell<Vec<String>>,
}

/// A document's fields.
pub struct Object {
    pub document: Rc<Document>,
    /// Whether the old chart has this object too.
    pub is_paired: bool,
    /// The texts at each field. The items of a list go by their names, and those with none share `[]`.
    pub fields: FxHashMap<Rc<str>, Vec<String>>,
    /// The fields that hold a number or a boolean.
    pub typed_fields: FxHashSet<Rc<str>>,
    /// Whether it may have a marker.
    pub is_marked: bool,
}

/// The objects of one render, by their old `Kind/name`.
#[derive(Clone, Default)]
pub struct Objects(pub BTreeMap<Rc<str>, Rc<Object>>);

impl Objects {
    pub fn texts(&self, object: &str, field: &str) -> &[String] {
        self.0.get(object).and_then(|object| object.fields.get(field)).map_or(&[], Vec::as_slice)
    }

    /// What the variable at this field of `object` gets from a Secret among these.
    pub fn through_secret(&self, object: &str, variable: &str) -> Option<&[String]> {
        let name = self.texts(object, &format!("{variable}.valueFrom.secretKeyRef.name")).first()?;
        let key = self.texts(object, &format!("{variable}.valueFrom.secretKeyRef.key")).first()?;
        let secret = self.0.values().find(|it| it.document.kind == "Secret" && it.document.name() == name.as_str())?;
        secret.fields.get(format!(".data.{key}").as_str()).map(Vec::as_slice)
    }

    /// Whether `other` has each of these objects that the old chart has too.
    pub fn are_all_in(&self, other: &Self) -> bool {
        self.0.iter().all(|(label, object)| !object.is_paired || other.0.contains_key(label))
    }
}

/// Reads renders, and remembers the documents that they have in common.
#[derive(Default)]
pub struct Reader {
    /// What the old chart rendered, if these are renders of the new one.
    pub old: Objects,
    documents: FxHashMap<Rc<[u8]>, Rc<Document>>,
    objects: FxHashMap<(*const Document, Option<Rc<str>>), Rc<Object>>,
}

impl Reader {
    /// Fails with the lines around the first error in the YAML.
    pub fn read(&mut self, outputs: &[Output], helm: HelmVersion, markers: &Markers) -> Result<Objects, String> {
        let mut documents = Vec::new();
        for output in outputs.iter().filter(|output| !output.is_notes()) {
            for range in split_documents(&output.text, helm) {
                documents.push(self.document(&output.text[range], &output.template, markers)?);
            }
        }
        documents.retain(|document| !document.kind.is_empty());
        let partners = self.pair(&documents);
        let mut objects = Objects::default();
        for (document, partner) in documents.into_iter().zip(partners) {
            let label = partner.as_ref().map_or(&document.label, |partner| &partner.label).clone();
            let key = (Rc::as_ptr(&document), partner.as_ref().map(|partner| partner.label.clone()));
            let flatten = || Rc::new(Object::new(&document, partner.as_deref(), markers));
            let object = match markers.may_be_in(&document.text) && !self.documents.contains_key(&document.text) {
                true => flatten(),
                false => self.objects.entry(key).or_insert_with(flatten).clone(),
            };
            objects.0.entry(label).or_insert(object);
        }
        Ok(objects)
    }

    fn document(&mut self, text: &[u8], template: &str, markers: &Markers) -> Result<Rc<Document>, String> {
        if let Some(known) = self.documents.get(text) {
            return Ok(known.clone());
        }
        let data = yaml::parse_loose(&[text, b"\n"].concat(), Origin::NONE).map_err(|error| {
            let first = (error.line as usize).saturating_sub(1 + LINES_BEFORE_ERROR);
            text.lines()
                .skip(first)
                .take(LINES_BEFORE_ERROR + 2)
                .map(|line| line.to_str_lossy() + "\n")
                .collect::<String>()
        })?;
        let kind = child(&data, "kind").as_ref().and_then(printed).unwrap_or_default();
        let name = child(&data, "metadata").and_then(|metadata| name_of(&metadata, markers)).unwrap_or_default();
        let label = format!("{kind}/{name}").into();
        let document =
            Document { label, kind, template: template.into(), text: text.into(), data, words: OnceCell::new() };
        let document = Rc::new(document);
        // What a marker stands for changes from render to render.
        if !markers.may_be_in(text) {
            self.documents.insert(document.text.clone(), document.clone());
        }
        Ok(document)
    }

    /// For each of `documents`, the old chart's object of the same name, or else the most similar one that is left.
    fn pair(&self, documents: &[Rc<Document>]) -> Vec<Option<Rc<Document>>> {
        let mut left: BTreeMap<_, _> = self.old.0.iter().map(|(label, old)| (label, &old.document)).collect();
        let mut partners: Vec<_> = documents.iter().map(|new| left.remove(&new.label).cloned()).collect();
        let mut pairs = Vec::new();
        for (index, new) in documents.iter().enumerate().filter(|(index, _)| partners[*index].is_none()) {
            // If both charts have objects of both names, these are two components, and not one that was renamed.
            let is_in_old = self.old.0.values().any(|old| old.document.name() == new.name());
            let is_other = |old: &Document| {
                is_in_old && old.name() != new.name() && documents.iter().any(|it| it.name() == old.name())
            };
            let related = left.values().filter(|old| family(&old.kind) == family(&new.kind) && !is_other(old));
            pairs.extend(related.map(|old| (old.likeness(new), index, &old.label)));
        }
        pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, index, label) in pairs.into_iter().take_while(|(likeness, ..)| *likeness >= MIN_LIKENESS) {
            if partners[index].is_none() {
                partners[index] = left.remove(label).cloned();
            }
        }
        partners
    }
}

/// Kinds of one family keep their pods in the same fields, so a chart may swap one for another.
fn family(kind: &str) -> &str {
    if matches!(kind, "StatefulSet" | "DaemonSet") { "Deployment" } else { kind }
}

impl Document {
    pub fn name(&self) -> &str {
        &self.label[self.kind.len() + 1..]
    }

    /// The names that `.Capabilities.APIVersions` has for it, if it is a custom resource.
    pub fn custom_apis(&self) -> Vec<String> {
        let version = child(&self.data, "apiVersion").as_ref().and_then(printed).unwrap_or_default();
        let group = version.split('/').next().unwrap_or_default();
        let is_custom = group.contains('.') && !group.ends_with(".k8s.io");
        if is_custom { vec![format!("{version}/{}", self.kind), version] } else { Vec::new() }
    }

    fn likeness(&self, other: &Self) -> f32 {
        let file =
            |document: &Self| document.template.split_once('/').map_or("", |(_, rest)| rest).replace("templates", "");
        0.4 * likeness(self.name(), other.name())
            + 0.2 * likeness(&file(self), &file(other))
            + 0.4 * overlap(self.words(), other.words())
    }

    fn words(&self) -> &[String] {
        self.words.get_or_init(|| sorted_set(words(&self.text.to_str_lossy())))
    }
}

fn child(holder: &Value, key: impl AsRef<[u8]>) -> Option<Value> {
    holder.as_map()?.get(key)
}

fn name_of(item: &Value, markers: &Markers) -> Option<String> {
    Some(markers.unmarked(&printed(&child(item, "name")?)?).into_owned())
}

impl Object {
    fn new(document: &Rc<Document>, partner: Option<&Document>, markers: &Markers) -> Self {
        let is_secret = document.kind == "Secret";
        let mut flattener = Flattener {
            markers,
            is_secret,
            field: String::new(),
            fields: FxHashMap::default(),
            typed_fields: FxHashSet::default(),
        };
        flattener.add(&document.data, partner.map(|partner| partner.data.clone()));
        let is_marked = is_secret || markers.may_be_in(&document.text);
        let Flattener { fields, typed_fields, .. } = flattener;
        Self { document: document.clone(), is_paired: partner.is_some(), fields, typed_fields, is_marked }
    }
}

struct Flattener<'a> {
    markers: &'a Markers,
    is_secret: bool,
    field: String,
    fields: FxHashMap<Rc<str>, Vec<String>>,
    typed_fields: FxHashSet<Rc<str>>,
}

impl Flattener<'_> {
    /// Adds `value`, whose counterpart in the old object is `old`.
    fn add(&mut self, value: &Value, old: Option<Value>) {
        let length = self.field.len();
        match value {
            Value::Nil => {}
            Value::Map(map) => {
                for (key, entry) in map.entries().iter() {
                    self.field.extend([".", &self.markers.unmarked(&key.lossy())]);
                    self.add(&entry.value, old.as_ref().and_then(|old| child(old, key)));
                    self.field.truncate(length);
                }
            }
            Value::List(list) => {
                let old_items =
                    old.as_ref().and_then(Value::as_list).map(|old| old.items().to_vec()).unwrap_or_default();
                let old_names: Vec<_> = old_items.iter().map(|item| name_of(item, self.markers)).collect();
                let mut names: Vec<_> = list.items().iter().map(|item| name_of(item, self.markers)).collect();
                // A variable of another name is another setting.
                if !self.field.ends_with(".env") {
                    take_old_names(&mut names, &old_names);
                }
                let by_name: FxHashMap<_, _> = old_names.iter().zip(&old_items).rev().collect();
                for (item, name) in list.items().iter().zip(&names) {
                    self.field.extend(["[", name.as_deref().unwrap_or_default(), "]"]);
                    self.add(item, by_name.get(name).map(|old| (*old).clone()));
                    self.field.truncate(length);
                }
            }
            Value::Str(text) => self.add_text(text.to_string()),
            scalar => {
                self.typed_fields.insert(self.field.as_str().into());
                self.add_text(printed(scalar).unwrap_or_else(|| go::display(scalar).to_string()));
            }
        }
    }

    fn add_text(&mut self, mut text: String) {
        let mut field: Rc<str> = self.field.as_str().into();
        if let Some(key) = self.field.strip_prefix(".stringData.").filter(|_| self.is_secret) {
            field = format!(".data.{key}").into();
        } else if self.is_secret
            && field.starts_with(".data.")
            && let Ok(bytes) = BASE64_STANDARD.decode(&text)
        {
            text = String::from_utf8_lossy(&bytes).into_owned();
        }
        // A digest follows any change elsewhere, so it tells nothing of its own.
        let is_digest =
            field.contains(".annotations.") && text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_digest {
            self.fields.entry(field).or_default().push(text);
        }
    }
}

/// Gives renamed items their old names. That needs a word in common, unless one name went and one came.
fn take_old_names(names: &mut [Option<String>], old_names: &[Option<String>]) {
    let current = sorted_set(names.iter().flatten().cloned());
    let earlier = sorted_set(old_names.iter().flatten());
    let mut gone: Vec<_> = earlier.iter().filter(|old| current.binary_search(old).is_err()).collect();
    let came: Vec<_> = names.iter_mut().flatten().filter(|name| earlier.binary_search(&&**name).is_err()).collect();
    let is_only_pair = gone.len() == 1 && came.len() == 1;
    for name in came {
        let scores = gone.iter().map(|old| likeness(old, name)).enumerate();
        let best = scores.max_by(|one, other| one.1.total_cmp(&other.1));
        if let Some((index, _)) = best.filter(|(_, score)| is_only_pair || *score >= MIN_LIKENESS) {
            name.clone_from(gone.swap_remove(index));
        }
    }
}
