//! Reads what `kubectl get` and `helm get` print.

use bstr::ByteSlice;
use chartroom_chart::split_documents;
use chartroom_value::{HelmVersion, Origin, SyntaxError, yaml};
use serde_json::{Value, json};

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
    let (file, mut objects) = (file.strip_prefix(BOM).unwrap_or(file), Vec::new());
    let (mut line, mut counted) = (1, 0);
    for range in split_documents(file, HelmVersion::default()) {
        line += file[counted..range.start].find_iter("\n").count();
        counted = range.start;
        let start = file[..range.start].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let is_indented = file[start..range.start].iter().all(|byte| *byte == b' ');
        for document in parse(&file[if is_indented { start } else { range.start }..range.end], line)? {
            flatten(document, &mut objects).ok_or(Error::NotAnObject(line))?;
        }
    }
    Ok(objects)
}

/// Several runs of `kubectl get -o json` leave nothing between their objects.
fn parse(document: &[u8], first_line: usize) -> Result<Vec<Value>, Error> {
    let as_json = serde_json::Deserializer::from_slice(document).into_iter().collect::<Result<_, _>>();
    let syntax =
        |error: SyntaxError| Error::Syntax { line: first_line + error.line as usize - 1, cause: error.message };
    as_json.or_else(|_| Ok(vec![json!(yaml::parse_loose(&[document, b"\n"].concat(), Origin::NONE).map_err(syntax)?)]))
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

/// A values file without the title that `helm get values` prints. The lines keep their numbers.
pub fn values(file: &[u8]) -> Result<Vec<u8>, Error> {
    let file = file.strip_prefix(BOM).unwrap_or(file);
    let mut is_first = true;
    let mut kept = Vec::with_capacity(file.len());
    for line in file.lines_with_terminator() {
        match line.trim_ascii() {
            USER_TITLE if is_first => kept.push(b'\n'),
            COMPUTED_TITLE if is_first => return Err(Error::ComputedValues),
            _ => kept.extend(line),
        }
        is_first &= line.trim_ascii().is_empty() || line.starts_with(b"#") || line.starts_with(b"---");
    }
    Ok(kept)
}

/// The name and namespace of the release that `objects` belong to, if that is just one.
pub fn owner(objects: &[Value]) -> Option<(&str, &str)> {
    let mut owners = objects.iter().filter_map(|object| {
        let annotations = &object["metadata"]["annotations"];
        annotations["meta.helm.sh/release-name"].as_str().zip(annotations["meta.helm.sh/release-namespace"].as_str())
    });
    owners.next().filter(|first| owners.all(|other| other == *first))
}
