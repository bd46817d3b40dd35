//! Reads what `kubectl get` and `helm get` print.

use bstr::ByteSlice;
use chartroom_value::SyntaxError;
use chartroom_value::yaml::{Document, MAX_JSON_BYTES, Stream};
use serde_json::Value;

use crate::object::text;

/// The most that a file of objects may hold.
pub const MAX_INPUT_BYTES: usize = 128 << 20;

const BOM: &[u8] = "\u{feff}".as_bytes();
const USER_TITLE: &[u8] = b"USER-SUPPLIED VALUES:";
const COMPUTED_TITLE: &[u8] = b"COMPUTED VALUES:";

/// What is wrong with a file. The caller names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is neither YAML nor JSON.
    #[error("line {line}: {cause}")]
    Syntax {
        /// From 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A document is not a Kubernetes object.
    #[error(
        "line {0}: expected a Kubernetes object with apiVersion, kind and metadata.name, as kubectl get -o yaml prints"
    )]
    NotAnObject(usize),
    /// It is larger than [`MAX_INPUT_BYTES`].
    #[error("the file is larger than {} MiB", MAX_INPUT_BYTES >> 20)]
    TooLarge,
    /// It has the computed values, where the user's own are needed.
    #[error("these are computed values; give what helm get values prints without --all")]
    ComputedValues,
}

/// The objects in YAML or JSON: one, a list, or several documents of either.
pub fn objects(file: &[u8]) -> Result<Vec<Value>, Error> {
    if file.len() > MAX_INPUT_BYTES {
        return Err(Error::TooLarge);
    }
    let syntax = |error: SyntaxError| Error::Syntax { line: error.line as usize, cause: error.message };
    let stream = Stream::new(file);
    let mut room = MAX_JSON_BYTES;
    let mut objects = Vec::new();
    for document in stream.documents() {
        let values = document.to_json(&mut room).map_err(syntax)?;
        check_separated(document, values.len())?;
        for value in values {
            flatten(value, &mut objects).ok_or(Error::NotAnObject(document.line as usize))?;
        }
    }
    Ok(objects)
}

/// Appending one run of `kubectl get -o yaml` to another makes one map, in which only the last object survives. A
/// manifest may be like that, since Helm stores whatever a template wrote.
fn check_separated(document: Document<'_>, values: usize) -> Result<(), Error> {
    let lines = (document.line as usize..).zip(document.text.lines());
    let mut starts = lines.filter(|(_, line)| line.starts_with(b"apiVersion:"));
    match starts.nth(values) {
        Some((line, _)) if !document.text.starts_with(b"# Source: ") => {
            Err(Error::Syntax { line, cause: "another object starts here; put a line of --- before it".into() })
        }
        _ => Ok(()),
    }
}

fn flatten(mut value: Value, objects: &mut Vec<Value>) -> Option<()> {
    let kind = text(&value["kind"]).strip_suffix("List").map(Value::from);
    match (&mut value, kind) {
        (Value::Null, _) => {}
        (Value::Array(items), _) => items.drain(..).try_for_each(|item| flatten(item, objects))?,
        (Value::Object(list), Some(kind)) if list.contains_key("items") => {
            // The API leaves the type out of a list's items.
            let mut items = list.remove("items")?;
            for item in items.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
                item.entry("apiVersion").or_insert(list.get("apiVersion")?.clone());
                item.entry("kind").or_insert(kind.clone());
            }
            flatten(items, objects)?;
        }
        _ => {
            let parts = [&value["apiVersion"], &value["kind"], &value["metadata"]["name"]];
            parts.iter().all(|part| !text(part).is_empty()).then_some(())?;
            objects.push(value);
        }
    }
    Some(())
}

/// A values file without the title that `helm get values` prints. The lines keep their numbers. A file with no title
/// is left as it is, for Helm's own rules to read.
pub fn values(file: &[u8]) -> Result<Vec<u8>, Error> {
    let stream = Stream::new(file);
    let text = stream.text();
    let mut start = 0;
    for line in text.lines_with_terminator() {
        match line.trim_ascii() {
            USER_TITLE => return Ok([&text[..start], b"\n", &text[start + line.len()..]].concat()),
            COMPUTED_TITLE => return Err(Error::ComputedValues),
            [] | [b'#', ..] | [b'-', b'-', b'-', ..] => start += line.len(),
            _ => break,
        }
    }
    Ok(file.strip_prefix(BOM).unwrap_or(file).to_vec())
}

/// The name and namespace of the release that `objects` belong to, if that is just one.
pub fn owner(objects: &[Value]) -> Option<(&str, &str)> {
    let mut owners = objects.iter().filter_map(|object| {
        let annotations = &object["metadata"]["annotations"];
        annotations["meta.helm.sh/release-name"].as_str().zip(annotations["meta.helm.sh/release-namespace"].as_str())
    });
    owners.next().filter(|first| owners.all(|other| other == *first))
}
