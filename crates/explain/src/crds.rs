//! CustomResourceDefinitions in files. They are large, so each is parsed only once an object needs it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use bstr::ByteSlice;
use chartroom_chart::{Document, Manifest, split_documents};
use chartroom_kube_model::Catalog;
use chartroom_kube_model::json::{at, items, text};
use chartroom_model::{NamedFile, Problem};
use chartroom_value::yaml::{self, Head};
use chartroom_value::{HelmVersion, Origin};
use serde_json::{Value, json};

pub(crate) const CRD: &str = "CustomResourceDefinition";

/// The CRDs that `--crds` gives.
#[derive(Default)]
pub struct Crds(Vec<Definition>);

struct Definition {
    name: String,
    text: Vec<u8>,
    json: OnceCell<Value>,
}

impl Crds {
    /// Reads YAML or JSON, with any number of documents and lists. Other objects are passed over.
    pub fn read(files: &[NamedFile]) -> Result<Self, Problem> {
        let mut crds = Vec::new();
        for file in files {
            let whole = file.content.bytes();
            let whole = whole.strip_prefix("\u{feff}".as_bytes()).unwrap_or(whole);
            let known = crds.len();
            for range in split_documents(whole, HelmVersion::default()) {
                let document = &whole[range.clone()];
                let Head { kind, name, .. } = yaml::head(document).map_err(|error| {
                    let line = memchr::memchr_iter(b'\n', &whole[..range.start]).count() + error.line.max(1) as usize;
                    Problem::new(format!("{}:{line}: {}", file.name, error.message))
                })?;
                if kind == CRD {
                    crds.push(Definition { name, text: document.into(), json: OnceCell::new() });
                } else if kind.ends_with("List") {
                    let list = parse(document).unwrap_or_default();
                    crds.extend(items(&list["items"]).iter().filter(|item| item["kind"] == CRD).map(|crd| {
                        Definition {
                            name: text(at(crd, "metadata.name")).into(),
                            text: Vec::new(),
                            json: crd.clone().into(),
                        }
                    }));
                }
            }
            if crds.len() == known {
                return Err(Problem::new(format!("{} holds no {CRD}", file.name)));
            }
        }
        Ok(Self(crds))
    }

    /// Those that may define one of `kinds`.
    pub fn defining<'a>(&'a self, kinds: &CustomKinds) -> Vec<&'a Value> {
        let used = self.0.iter().filter(|crd| kinds.may_be_defined_by(&crd.name));
        used.map(|crd| crd.json.get_or_init(|| parse(&crd.text).unwrap_or_default())).collect()
    }
}

/// The kinds that are not built in among some objects, each as the start and the end of its CRD's name.
pub struct CustomKinds(BTreeSet<(String, String)>);

impl CustomKinds {
    /// From each object's group and kind.
    pub fn among<'a>(objects: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let catalog = Catalog::default();
        let custom =
            objects.filter(|(group, kind)| group.contains('.') && catalog.is_namespaced(group, kind).is_none());
        // A CRD's name is the plural, a dot and the group. Plurals keep all but the last two letters, as `indices` does.
        let ends = |(group, kind): (&str, &str)| {
            let stem = kind.chars().take(kind.chars().count().saturating_sub(2)).flat_map(char::to_lowercase);
            (stem.collect(), format!(".{group}"))
        };
        Self(custom.map(ends).collect())
    }

    /// Whether a CRD of this name may define one of them.
    pub fn may_be_defined_by(&self, name: &str) -> bool {
        self.0.iter().any(|(start, end)| name.starts_with(start) && name.ends_with(end))
    }
}

/// The chart's own CRDs that may define one of `kinds`: those in `crds/`, and then the templated ones.
pub(crate) fn in_chart(manifest: &Manifest, kinds: &CustomKinds) -> [Vec<Value>; 2] {
    if kinds.0.is_empty() {
        return Default::default();
    }
    let documents = manifest.resources.iter().chain(&manifest.hooks);
    let templated = documents.filter(|it| it.head.kind == CRD && kinds.may_be_defined_by(&it.head.name));
    let in_files = manifest.crds.iter().flat_map(|file| {
        split_documents(&file.data, HelmVersion::default()).into_iter().map(|range| &file.data[range])
    });
    let is_used = |document: &&[u8]| {
        let head = yaml::head(before_spec(document)).ok().filter(|head| !head.name.is_empty());
        head.or_else(|| yaml::head(document).ok()).is_some_and(|head| kinds.may_be_defined_by(&head.name))
    };
    [in_files.filter(is_used).filter_map(parse).collect(), templated.map(Document::text).filter_map(parse).collect()]
}

/// As CRDs are usually written, this is their type and their metadata.
pub(crate) fn before_spec(document: &[u8]) -> &[u8] {
    &document[..document.find("\nspec:").unwrap_or(document.len())]
}

pub(crate) fn parse(document: &[u8]) -> Option<Value> {
    Some(json!(yaml::parse_loose(&[document, b"\n"].concat(), Origin::NONE).ok()?))
}
