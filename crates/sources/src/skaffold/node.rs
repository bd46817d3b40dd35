//! YAML as Skaffold reads it, with the line of each key.

use std::collections::BTreeMap;

use chartroom_value::yaml::{self, NodeKind, Pair, Stream};
use chartroom_value::{List, MAX_DEPTH, Map, Value, go};

use crate::place::{Place, Result};

/// What aliases may expand a file to, in bytes of keys and text.
const MAX_SIZE: usize = 16 << 20;
const NODE_SIZE: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Node {
    /// That of its key, if it has one.
    pub line: u32,
    pub kind: Kind,
}

#[derive(Clone, Default)]
pub(crate) enum Kind {
    #[default]
    Null,
    Scalar {
        written: String,
        value: Value,
    },
    List(Vec<Node>),
    Map(BTreeMap<String, Node>),
}

impl Node {
    pub fn value(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Nil,
            Kind::Scalar { value, .. } => value.clone(),
            Kind::List(items) => items.iter().map(Self::value).collect::<List>().into(),
            Kind::Map(entries) => {
                let map = Map::new();
                entries.iter().for_each(|(key, node)| map.insert(key.as_str(), node.value()));
                map.into()
            }
        }
    }

    /// Whether Go would take this for a field that was left out.
    pub fn is_unset(&self) -> bool {
        match &self.kind {
            Kind::Null => true,
            Kind::Scalar { value, .. } => !value.is_truthy(),
            Kind::List(items) => items.is_empty(),
            Kind::Map(entries) => entries.values().all(Self::is_unset),
        }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        if let Kind::Map(entries) = &mut self.kind { entries.get_mut(key) } else { None }
    }

    /// Turns nested values into one map, whose keys are paths as `--set` takes them.
    pub fn flatten(&mut self) {
        fn visit(path: String, node: Node, flat: &mut BTreeMap<String, Node>) {
            match node.kind {
                Kind::Map(entries) => {
                    entries.into_iter().for_each(|(key, it)| visit(format!("{path}.{key}"), it, flat))
                }
                Kind::List(items) => (0..).zip(items).for_each(|(at, it)| visit(format!("{path}[{at}]"), it, flat)),
                _ => drop(flat.insert(path, node)),
            }
        }
        if let Kind::Map(entries) = &mut self.kind {
            std::mem::take(entries).into_iter().for_each(|(key, node)| visit(key, node, entries));
        }
    }
}

/// The documents that are not empty.
pub(crate) fn documents(file: &str, text: &[u8]) -> Result<Vec<Node>> {
    let mut reader = Reader { file, first_line: 1, line_ends: Vec::new(), size: 0 };
    let mut roots = Vec::new();
    for document in Stream::new(text).documents() {
        reader.first_line = document.line;
        reader.line_ends = memchr::memchr_iter(b'\n', document.text).collect();
        for root in document.outline().map_err(|error| Place::line(file, error.line).error(error.message))? {
            roots.push(reader.node(&root, 0)?);
        }
    }
    roots.retain(|root| !matches!(root.kind, Kind::Null));
    Ok(roots)
}

struct Reader<'a> {
    file: &'a str,
    /// The line that the present document starts on.
    first_line: u32,
    /// The offsets of that document's line feeds.
    line_ends: Vec<usize>,
    size: usize,
}

impl Reader<'_> {
    fn line(&self, node: &yaml::Node) -> u32 {
        self.first_line + self.line_ends.partition_point(|&end| end < node.range.start) as u32
    }

    fn refuse<T>(&self, line: u32, cause: &str) -> Result<T> {
        Err(Place::line(self.file, line).error(cause))
    }

    fn node(&mut self, node: &yaml::Node, depth: usize) -> Result<Node> {
        let line = self.line(node);
        self.size += NODE_SIZE;
        if self.size > MAX_SIZE || depth > MAX_DEPTH {
            return self.refuse(line, "too large or too deep, with its aliases");
        }
        let kind = match &node.followed().kind {
            NodeKind::Scalar(scalar) => {
                self.size += scalar.text.len();
                typed(scalar)
            }
            NodeKind::List { items, .. } => {
                Kind::List(items.iter().map(|item| self.node(item, depth + 1)).collect::<Result<_>>()?)
            }
            NodeKind::Map { pairs, .. } => Kind::Map(self.entries(pairs, depth + 1)?),
            NodeKind::Alias { name, .. } => return self.refuse(line, &format!("the anchor {name} contains itself")),
        };
        Ok(Node { line, kind })
    }

    fn entries(&mut self, pairs: &[Pair], depth: usize) -> Result<BTreeMap<String, Node>> {
        let mut entries = BTreeMap::new();
        let mut merged = Vec::new();
        for pair in pairs {
            let line = self.line(&pair.key);
            let node = self.node(&pair.value, depth)?;
            match (&pair.key.followed().kind, node.kind) {
                (_, Kind::List(sources)) if pair.is_merge() => merged.extend(sources),
                (_, kind) if pair.is_merge() => merged.push(Node { line, kind }),
                (NodeKind::Scalar(key), kind) => {
                    self.size += key.text.len();
                    if let Some(first) = entries.insert(key.text.to_string(), Node { line, kind }) {
                        return self
                            .refuse(line, &format!("{}: the key is repeated from line {}", key.text, first.line));
                    }
                }
                _ => return self.refuse(line, "a key must be text; a value that starts with {{ needs quotes"),
            }
        }
        for Node { line, kind } in merged {
            let Kind::Map(source) = kind else { return self.refuse(line, "<<: expected a map") };
            source.into_iter().for_each(|(key, node)| _ = entries.entry(key).or_insert(node));
        }
        Ok(entries)
    }
}

/// Unlike Helm, Skaffold keeps integers whole, and takes `yes` and `off` for words.
fn typed(scalar: &yaml::Scalar) -> Kind {
    let written = scalar.text.to_string();
    let integer = go::int::parse(written.replace('_', "").as_bytes()).and_then(|number| number.try_into().ok());
    let value = match (scalar.value(), integer) {
        (Value::Nil, _) => return Kind::Null,
        (Value::Bool(flag), _) if !written.eq_ignore_ascii_case(&flag.to_string()) => written.as_str().into(),
        (Value::Float(_), Some(integer)) => Value::int64(integer),
        (value, _) => value,
    };
    Kind::Scalar { written, value }
}
