//! Changes one value in the text of a values file, and keeps every other value and every comment.
//!
//! YAML has too many corners to foresee, so an edit is returned only once the edited text reads as intended.

mod layout;
mod moves;
mod print;
mod snippet;
mod tree;
mod writer;

use std::fmt;

use chartroom_chart::{Step, UserValues, ValuesFile};
use chartroom_value::yaml::{self, Node, NodeKind, ScalarStyle};
use chartroom_value::{HelmVersion, Map, SyntaxError, Value, json};

use self::layout::Layout;
pub use self::moves::{Move, OldKey, Write};
use self::snippet::{Snippet, Typed};
pub use self::writer::Edit;
use self::writer::Writer;
use crate::paths::entry_at;

/// `text` with `edits` made. They are in order and do not overlap, as [`ValuesEditor`] returns them.
pub fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        edited.extend([&text[copied..edit.range.start], &edit.text]);
        copied = edit.range.end;
    }
    edited + &text[copied..]
}

/// What to set a value to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewValue<'a> {
    /// Exactly this string.
    Text(&'a str),
    /// What this YAML reads as. It is written as it is spelled here wherever that reads the same.
    Yaml(&'a str),
}

impl<'a> NewValue<'a> {
    /// For text typed where any type may belong. It is YAML, unless YAML would read only a part of it as a string, or
    /// nothing at all, as with `pass #1` and `&Secret1`.
    pub fn guess(typed: &'a str) -> Self {
        let is_text = match yaml::outline(typed.as_bytes()).as_deref() {
            Ok([]) => !typed.trim().is_empty(),
            Ok([Node { kind: NodeKind::Scalar(scalar), .. }]) => {
                scalar.style == ScalarStyle::Plain && (scalar.text.is_empty() || scalar.value().as_str().is_some())
            }
            _ => false,
        };
        if is_text { Self::Text(typed.trim()) } else { Self::Yaml(typed) }
    }
}

/// Why a file was left as it was.
#[derive(Clone, Debug)]
pub enum EditError {
    /// The new value is not YAML.
    Value(SyntaxError),
    /// Helm cannot read the file, for this reason.
    File(String),
    /// The path leads past the end of a list, or into something that is no list.
    NoSuchItem,
    /// The edit would change another value too, as it does under an anchor, or would not take effect.
    Entangled,
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(error) => write!(f, "the value is not valid YAML: {}", error.message),
            Self::File(cause) => f.write_str(cause),
            Self::NoSuchItem => f.write_str("the file has no such item of a list"),
            Self::Entangled => {
                f.write_str("this value is tied to others by an anchor or a repeated key: edit the text")
            }
        }
    }
}

/// A values file, read for editing.
pub struct ValuesEditor<'a> {
    name: &'a str,
    layout: Layout<'a>,
    helm: HelmVersion,
    /// The documents that Helm reads.
    documents: Vec<Node>,
    values: Map,
}

impl<'a> ValuesEditor<'a> {
    /// Reads the file `name`. One that is JSON stays JSON.
    pub fn new(name: &'a str, text: &'a str, helm: HelmVersion) -> Result<Self, EditError> {
        let mut documents = yaml::outline(text.as_bytes()).map_err(|error| {
            EditError::File(format!("line {} of {name} is not valid YAML: {}", error.line, error.message))
        })?;
        if !helm.merges_values_documents() {
            documents.truncate(1);
        }
        let values = read(name, text, helm)?;
        // An empty file and `{}` are both YAML and JSON, so there the name decides.
        let is_json = match (name.ends_with(".json"), is_json(text)) {
            (true, is_valid) => is_valid || text.trim_start_matches('\u{feff}').trim().is_empty(),
            (false, is_valid) => is_valid && !values.is_empty(),
        };
        Ok(Self { name, layout: Layout { text, is_json }, helm, documents, values })
    }

    /// The edits that give `path` this value. An index just past the end of a list adds an item.
    pub fn set(&self, path: &[Step], value: NewValue) -> Result<Vec<Edit>, EditError> {
        let typed = match value {
            NewValue::Text(text) => Typed::text(text),
            NewValue::Yaml(text) => Typed::yaml(text).map_err(EditError::Value)?,
        };
        let expected = with_value(&self.values.clone().into(), path, &typed.value).ok_or(EditError::NoSuchItem)?;
        let expected = expected.as_map().ok_or(EditError::NoSuchItem)?;
        let is_intended = |values: &Map| same(values, expected);

        // The value belongs in the last document that has most of its path.
        let mut roots: Vec<_> = self.documents.iter().rev().map(Some).collect();
        roots.sort_by_key(|root| std::cmp::Reverse(self.layout.trail(*root, path).len()));
        if roots.is_empty() {
            roots.push(None);
        }
        let attempt = |write: &dyn Fn(&mut Writer)| self.verified(write, &is_intended);
        let in_document = |root: Option<&Node>| {
            let trail = self.layout.trail(root, path);
            let written = trail.last().filter(|_| trail.len() == path.len());
            let old = entry_at(&self.values, path).map(|entry| entry.value);
            let in_place = written.zip(old).filter(|(entry, _)| typed.can_update(entry.value));
            let spellings = typed.spellings(&self.layout, written.map(|entry| entry.value));
            in_place
                .and_then(|(entry, old)| attempt(&|writer| writer.update_from(entry, &old, &typed)))
                .or_else(|| spellings.iter().find_map(|it| attempt(&|writer| writer.set(root, path, it))))
                .or_else(|| {
                    // `<<` merges one level deep, so a key below a merged map needs that map written out.
                    let holder = path.get(..=trail.len())?;
                    let whole = Snippet::of(&entry_at(expected, holder)?.value, &self.layout);
                    attempt(&|writer| writer.set(root, holder, &whole))
                })
        };
        roots.into_iter().find_map(in_document).ok_or(EditError::Entangled)
    }

    /// The edits that take `path` out of every document, with the maps above it that would be left empty. There are
    /// none if the file does not set it.
    pub fn remove(&self, path: &[Step]) -> Result<Vec<Edit>, EditError> {
        if path.is_empty() || entry_at(&self.values, path).is_none() {
            return Ok(Vec::new());
        }
        let expected = without(&self.values, path, true);
        let write = |writer: &mut Writer| self.documents.iter().for_each(|root| writer.remove(root, path));
        self.verified(&write, &|values| same(&without(values, path, false), &expected)).ok_or(EditError::Entangled)
    }

    fn verified(&self, write: &dyn Fn(&mut Writer), is_intended: &dyn Fn(&Map) -> bool) -> Option<Vec<Edit>> {
        let mut writer = Writer::new(&self.layout);
        write(&mut writer);
        let edits = writer.finish()?;
        let edited = apply_edits(self.layout.text, &edits);
        let keeps_format = !self.layout.is_json || is_json(&edited);
        (keeps_format && is_intended(&read(self.name, &edited, self.helm).ok()?)).then_some(edits)
    }
}

fn read(name: &str, text: &str, helm: HelmVersion) -> Result<Map, EditError> {
    let file = ValuesFile { name: name.into(), text: text.into() };
    let merged = UserValues::default().merge(&[file], &[], helm, &mut |_| Ok(Vec::new()));
    merged.map(|user| user.values).map_err(|error| EditError::File(error.to_string()))
}

fn is_json(text: &str) -> bool {
    json::parse(text.trim_start_matches('\u{feff}').as_bytes()).is_ok()
}

fn same(first: &Map, second: &Map) -> bool {
    Value::from(first.clone()).same_data(&second.clone().into())
}

/// A copy of `holder` with `value` at `path`. `None` if a list on the way lacks the item.
fn with_value(holder: &Value, path: &[Step], value: &Value) -> Option<Value> {
    match path {
        [] => Some(value.clone()),
        [Step::Key(key), rest @ ..] => {
            let map = holder.as_map().map(Map::shallow_copy).unwrap_or_default();
            map.insert(&**key, with_value(&map.get(key).unwrap_or(Value::Nil), rest, value)?);
            Some(map.into())
        }
        [Step::Index(index), rest @ ..] => {
            let mut items = holder.as_list()?.items().to_vec();
            if *index == items.len() {
                items.push(Value::Nil);
            }
            let item = items.get_mut(*index)?;
            *item = with_value(item, rest, value)?;
            Some(Value::List(items.into_iter().collect()))
        }
    }
}

/// A copy of `values` without the empty maps on the way to `path`, and with `removes` without the value there.
fn without(values: &Map, path: &[Step], removes: bool) -> Map {
    fn prune(holder: &Value, path: &[Step], removes: bool) -> Value {
        match (holder, path) {
            (Value::Map(map), [Step::Key(key), rest @ ..]) => {
                let map = map.shallow_copy();
                let Some(inner) = map.get(key).map(|inner| prune(&inner, rest, removes)) else { return map.into() };
                if if rest.is_empty() { removes } else { inner.as_map().is_some_and(Map::is_empty) } {
                    map.remove(key);
                } else {
                    map.insert(&**key, inner);
                }
                map.into()
            }
            (Value::List(list), [Step::Index(index), rest @ ..]) if *index < list.len() => {
                let mut items = list.items().to_vec();
                if rest.is_empty() && removes {
                    items.remove(*index);
                } else {
                    items[*index] = prune(&items[*index], rest, removes);
                }
                Value::List(items.into_iter().collect())
            }
            _ => holder.clone(),
        }
    }
    prune(&values.clone().into(), path, removes).as_map().cloned().unwrap_or_default()
}
