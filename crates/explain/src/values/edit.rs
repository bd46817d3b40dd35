//! Changes one value in the text of a values file, leaving every other byte, and so every comment, as it is.

use std::fmt;
use std::ops::Range;

use chartroom_value::yaml::{self, Node, NodeKind, Pair};
use chartroom_value::{HelmVersion, Map, Origin, SyntaxError, Value, json};

/// Why a file was left as it was.
#[derive(Clone, Debug)]
pub enum EditError {
    /// The new value is not YAML.
    Value(SyntaxError),
    /// The file is not YAML.
    File(SyntaxError),
    /// The edit would change another value too, as it does under an anchor, or would not take effect.
    Entangled,
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(error) => write!(f, "the value is not valid YAML: {}", error.message),
            Self::File(error) => write!(f, "line {} of the values is not valid YAML: {}", error.line, error.message),
            Self::Entangled => {
                f.write_str("this value is tied to others by an anchor or a repeated key: edit the text")
            }
        }
    }
}

/// `text` with the value at `keys` set to `value`, which is YAML as the user typed it.
pub fn set_value(text: &str, keys: &[String], value: &str, helm: HelmVersion) -> Result<String, EditError> {
    let wanted = yaml::parse(value.as_bytes(), Origin::NONE).map_err(EditError::Value)?;
    let file = File::read(text, helm)?;
    let expected = file.values.deep_copy();
    store(&expected, keys, Some(wanted.clone()));
    // As typed if that reads the same in its place, so that `2.10` is still there to be reported and quoted.
    let as_typed = Some(value.trim().to_owned()).filter(|typed| !typed.is_empty() && !typed.contains('\n'));
    let written = [yaml::to_yaml(&wanted), json::to_json(&wanted, json::Style::Raw)];
    let spellings = as_typed.into_iter().chain(written.into_iter().flatten().flat_map(String::from_utf8));
    let mut attempts = spellings.map(|spelling| file.with(keys, spelling.trim_end_matches('\n'), &wanted));
    attempts.find(|edited| file.reads_as(edited, &expected)).ok_or(EditError::Entangled)
}

/// `text` without the value at `keys`, and without the maps above it that would be left empty.
pub fn remove_value(text: &str, keys: &[String], helm: HelmVersion) -> Result<String, EditError> {
    let file = File::read(text, helm)?;
    let trail = file.trail(keys);
    if keys.is_empty() || trail.len() < keys.len() {
        return Ok(text.to_owned());
    }
    let depth = trail.iter().rposition(|(siblings, ..)| siblings.len() > 1).unwrap_or(0);
    let (_, flow, pair) = trail[depth];
    let range = pair.key.range.start..pair.value.range.end.max(pair.key.range.end);
    let edited = if flow {
        let (before, after) = (&text[..range.start], text[range.end..].trim_start());
        match after.strip_prefix(',') {
            Some(rest) => [before, rest.trim_start_matches(' ')].concat(),
            None => [before.trim_end().trim_end_matches(','), after].concat(),
        }
    } else {
        [&text[..file.line_start(range.start)], &text[file.next_line(range.end)..]].concat()
    };
    let expected = file.values.deep_copy();
    store(&expected, &keys[..=depth], None);
    if file.reads_as(&edited, &expected) { Ok(edited) } else { Err(EditError::Entangled) }
}

fn store(map: &Map, keys: &[String], value: Option<Value>) {
    match (keys, value) {
        ([], _) => {}
        ([key], Some(value)) => map.insert(&**key, value),
        ([key], None) => _ = map.remove(key),
        ([key, rest @ ..], value) => {
            let inner = map.get(key).and_then(|inner| inner.as_map().cloned()).unwrap_or_default();
            store(&inner, rest, value);
            map.insert(&**key, inner);
        }
    }
}

struct File<'a> {
    text: &'a str,
    helm: HelmVersion,
    /// The document whose values win, and those values.
    root: Option<Node>,
    values: Map,
}

impl<'a> File<'a> {
    fn read(text: &'a str, helm: HelmVersion) -> Result<Self, EditError> {
        let mut documents = yaml::outline(text.as_bytes()).map_err(EditError::File)?;
        let mut maps = yaml::parse_values(text.as_bytes(), Origin::NONE).map_err(EditError::File)?;
        documents.retain(|root| matches!(root.kind, NodeKind::Map { .. }));
        maps.retain(|map| !map.is_empty());
        if !helm.merges_values_documents() {
            documents.truncate(1);
            maps.truncate(1);
        }
        Ok(Self { text, helm, root: documents.pop(), values: maps.pop().unwrap_or_default() })
    }

    fn reads_as(&self, edited: &str, expected: &Map) -> bool {
        File::read(edited, self.helm).is_ok_and(|file| file.values == *expected)
    }

    /// The pairs on the way to `keys`, as far as they are written, each with its siblings and whether it is in braces.
    fn trail(&self, keys: &[String]) -> Vec<(&[Pair], bool, &Pair)> {
        let (mut node, mut trail) = (self.root.as_ref(), Vec::new());
        for key in keys {
            let Some(NodeKind::Map { pairs, flow }) = node.map(|node| &node.kind) else { break };
            let Some(pair) = pairs.iter().rfind(|pair| pair.name().is_some_and(|name| name == &**key)) else { break };
            trail.push((&**pairs, *flow, pair));
            node = Some(&pair.value);
        }
        trail
    }

    fn line_start(&self, offset: usize) -> usize {
        let bom = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
        self.text[..offset].rfind('\n').map_or(bom.min(offset), |newline| newline + 1)
    }

    /// The start of the line after the text that ends at `offset`.
    fn next_line(&self, offset: usize) -> usize {
        let last = self.text.floor_char_boundary(offset.saturating_sub(1));
        self.text[last..].find('\n').map_or(self.text.len(), |newline| last + newline + 1)
    }

    /// The text with `spelling`, which spells `value`, at `keys`.
    fn with(&self, keys: &[String], spelling: &str, value: &Value) -> String {
        let trail = self.trail(keys);
        let (missing, last) = (&keys[trail.len()..], trail.last());
        let is_block = matches!(value, Value::Map(_) | Value::List(_)) && !spelling.starts_with(['[', '{']);
        let column = |pair: &Pair| pair.key.range.start - self.line_start(pair.key.range.start);
        let holder = last.map(|(.., pair)| &pair.value).or(self.root.as_ref());
        match (holder.map(|node| (node, &node.kind)), last) {
            (Some((node, NodeKind::Map { pairs, flow: true })), _)
                if !missing.is_empty() && (!pairs.is_empty() || last.is_none_or(|it| it.1)) =>
            {
                let (end, comma) = pairs.last().map_or((node.range.end - 1, ""), |pair| (pair.value.range.end, ", "));
                self.splice(end..end, &format!("{comma}{}", in_braces(missing, spelling)))
            }
            (Some((node, NodeKind::Map { pairs, flow: false })), _) if !missing.is_empty() => self.insert_lines(
                self.next_line(node.range.end),
                &on_lines(missing, spelling, is_block, column(&pairs[0])),
            ),
            (Some((node, _)), Some(&(_, true, _))) if missing.is_empty() => self.splice(node.range.clone(), spelling),
            (Some((node, _)), Some(&(_, true, _))) => {
                self.splice(node.range.clone(), &format!("{{{}}}", in_braces(missing, spelling)))
            }
            (Some((node, kind)), Some(&(.., pair))) => {
                let colon = self.text[pair.key.range.end..]
                    .find(':')
                    .map_or(pair.key.range.end, |at| pair.key.range.end + at + 1);
                let end = self.text[..node.range.end.max(colon)].trim_end_matches(['\r', '\n']).len();
                let indent = column(pair);
                let mut new = after_key(missing, spelling, is_block, indent);
                if matches!(kind, NodeKind::Alias { .. }) && !missing.is_empty() {
                    new = format!("\n{:indent$}  <<: {}{new}", "", &self.text[node.range.clone()]);
                }
                // A comment after the old value stays on the key's line.
                let line_end = self.text[..self.next_line(end)].trim_end_matches(['\r', '\n']).len().max(end);
                let (first, more) = new.split_at(new.find('\n').unwrap_or(new.len()));
                self.splice(colon..line_end, &[first, &self.text[end..line_end], more].concat())
            }
            _ => self.insert_lines(self.text.len(), &on_lines(missing, spelling, is_block, 0)),
        }
    }

    fn insert_lines(&self, offset: usize, lines: &str) -> String {
        let opening = if self.line_start(offset) == offset { "" } else { "\n" };
        self.splice(offset..offset, &format!("{opening}{lines}\n"))
    }

    fn splice(&self, range: Range<usize>, new: &str) -> String {
        let new = if self.text.contains("\r\n") { new.replace('\n', "\r\n") } else { new.to_owned() };
        [&self.text[..range.start], &new, &self.text[range.end..]].concat()
    }
}

fn spelt_key(key: &str) -> String {
    let plain = yaml::to_yaml(&key.into()).ok().and_then(|text| String::from_utf8(text).ok());
    let plain =
        plain.map(|text| text.trim_end().to_owned()).filter(|text| !text.contains(['\n', ',', '[', ']', '{', '}']));
    plain.unwrap_or_else(|| serde_json::Value::from(key).to_string())
}

/// `a: {b: value}`
fn in_braces(keys: &[String], spelling: &str) -> String {
    let opening: Vec<_> = keys.iter().map(|key| spelt_key(key) + ": ").collect();
    format!("{}{spelling}{}", opening.join("{"), "}".repeat(keys.len().saturating_sub(1)))
}

/// Nested keys, a line each, the first `indent` columns in.
fn on_lines(keys: &[String], spelling: &str, is_block: bool, indent: usize) -> String {
    let [key, rest @ ..] = keys else { return String::new() };
    format!("{:indent$}{}:{}", "", spelt_key(key), after_key(rest, spelling, is_block, indent))
}

/// What follows the colon of a key that is `indent` columns in.
fn after_key(keys: &[String], spelling: &str, is_block: bool, indent: usize) -> String {
    let indented = |text: &str, by: usize| text.replace('\n', &format!("\n{:by$}", ""));
    match keys {
        [] if is_block => indented(&format!("\n{spelling}"), indent + 2),
        [] => indented(&format!(" {spelling}"), indent),
        _ => format!("\n{}", on_lines(keys, spelling, is_block, indent + 2)),
    }
}
