//! The few fields that Helm reads from every rendered document, which is also its only check of the YAML.

use bstr::ByteSlice;

use super::decode::{Decoder, Numbers};
use super::dialect::{self, CONVERTING, UNMARSHALING};
use super::{as_text, compose, skim};
use crate::syntax_error::Fault;
use crate::{Entry, Map, Origin, SyntaxError, Value, json};

/// Origins count from here, so that a field of the wrong type knows its place.
const BASE: Origin = Origin(1);

const TOP_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

const METADATA_TYPE: &str =
    r#"struct { Name string "json:\"name\""; Annotations map[string]string "json:\"annotations\"" }"#;

/// What identifies a manifest. Missing fields are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// `apiVersion`
    pub api_version: String,
    /// `kind`
    pub kind: String,
    /// `metadata.name`
    pub name: String,
    /// `metadata.namespace`, which Helm does not read here.
    pub namespace: String,
    /// `metadata.annotations`, in the order of their keys.
    pub annotations: Option<Vec<(String, String)>>,
}

/// Reads the head of a document, and fails when Helm does.
pub fn head(text: &[u8]) -> Result<Head, SyntaxError> {
    if let Some(head) = skim_head(text) {
        return Ok(head);
    }
    let text = dialect::to_utf8(text);
    read(&text).map_err(|fault| fault.locate(&text))
}

fn skim_head(text: &[u8]) -> Option<Head> {
    let excerpt = skim::excerpt(text, |key| field(key, &TOP_FIELDS).is_some())?;
    let mut reader = Reader::default();
    reader.top(skim::read(&excerpt, BASE, Numbers::AsWritten)?.as_map()?);
    reader.mismatch.is_none().then_some(reader.head)
}

fn read(text: &[u8]) -> Result<Head, Fault> {
    let converting = |fault: Fault| fault.wrap(CONVERTING);
    let Some(root) = compose::first_document(text).map_err(converting)? else {
        return Ok(Head::default());
    };
    let mut decoder = Decoder::new(BASE, Numbers::AsWritten);
    let value = decoder.value(&root).map_err(converting)?;
    let mut reader = Reader::default();
    match &value {
        Value::Nil => {}
        Value::Map(map) => reader.top(map),
        other => {
            let fault = json::wrong_type(other, "a map", "value of type util.SimpleHead");
            reader.mismatch = Some(Fault { offset: root.range.start, ..fault });
        }
    }
    decoder.check_fits_json(&value).map_err(converting)?;
    reader.mismatch.map_or(Ok(reader.head), |fault| Err(fault.wrap(UNMARSHALING)))
}

/// The field that Go's JSON decoder gives `key` to. It ignores case, even that of the Kelvin sign and the long s.
fn field(key: &[u8], names: &[&'static str]) -> Option<&'static str> {
    let fold = |character: char| match character {
        '\u{212a}' => 'k',
        'ſ' => 's',
        _ => character.to_ascii_lowercase(),
    };
    names.iter().copied().find(|name| key.chars().map(fold).eq(name.chars().map(fold)))
}

#[derive(Default)]
struct Reader {
    head: Head,
    /// The first field of the wrong type.
    mismatch: Option<Fault>,
}

impl Reader {
    fn top(&mut self, map: &Map) {
        for (key, entry) in map.entries_mut().iter_mut() {
            match (field(key, &TOP_FIELDS), &entry.value) {
                (Some("metadata"), Value::Nil) => {
                    self.head = Head { name: String::new(), annotations: None, ..self.head.clone() };
                }
                (Some("metadata"), Value::Map(metadata)) => self.metadata(metadata),
                (Some("metadata"), _) => self.refuse(entry, "metadata", "a map", METADATA_TYPE),
                (Some(name), _) => match self.text(entry, name) {
                    Some(text) if name == "kind" => self.head.kind = text,
                    Some(text) => self.head.api_version = text,
                    None => {}
                },
                (None, _) => {}
            }
        }
    }

    fn metadata(&mut self, map: &Map) {
        self.head.namespace = map.get("namespace").as_ref().and_then(as_text).unwrap_or_default().to_string();
        for (key, entry) in map.entries_mut().iter_mut() {
            match (field(key, &["name", "annotations"]), &entry.value) {
                (Some("name"), _) => {
                    if let Some(name) = self.text(entry, "metadata.name") {
                        self.head.name = name;
                    }
                }
                (Some(_), Value::Nil) => self.head.annotations = None,
                (Some(_), Value::Map(annotations)) => self.annotations(annotations),
                (Some(_), _) => self.refuse(entry, "metadata.annotations", "a map", "map[string]string"),
                (None, _) => {}
            }
        }
    }

    fn annotations(&mut self, map: &Map) {
        // `Annotations` and `annotations` add up.
        let mut all: std::collections::BTreeMap<_, _> = self.head.annotations.take().into_iter().flatten().collect();
        for (key, entry) in map.entries_mut().iter_mut() {
            all.insert(key.to_string(), self.text(entry, "metadata.annotations").unwrap_or_default());
        }
        self.head.annotations = Some(all.into_iter().collect());
    }

    /// Reads a string field. The entry is left a string too, since `.inf` is no error here.
    fn text(&mut self, entry: &mut Entry, path: &str) -> Option<String> {
        let text = as_text(&entry.value);
        match &text {
            Some(text) => entry.value = Value::Str(text.clone()),
            None if entry.value.is_nil() => {}
            None => self.refuse(entry, path, "a string", "string"),
        }
        text.map(|text| text.to_string())
    }

    fn refuse(&mut self, entry: &Entry, path: &str, expected: &str, go_type: &str) {
        let owner = if path.contains('.') { "" } else { "SimpleHead" };
        let fault = json::wrong_type(&entry.value, expected, &format!("struct field {owner}.{path} of type {go_type}"));
        let offset = (entry.origin.0 - BASE.0) as usize;
        let message = format!("{path}: {}", fault.message);
        self.mismatch.get_or_insert(Fault { offset, message, ..fault });
    }
}
