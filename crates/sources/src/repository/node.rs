//! YAML in which every value knows the line that someone typed, even after it has moved to another document.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use chartroom_model::{At, Finding, Severity, SourceKind};
use chartroom_value::yaml::{self, NodeKind, Pair, ScalarStyle, Stream};
use chartroom_value::{List, MAX_DEPTH, Map, Value};
use serde_json::{Value as Json, json};

use crate::place::{Place, Result};

/// What aliases may expand a text to, as a multiple of its size and in bytes besides.
const MAX_GROWTH: usize = 64;
const MAX_EXTRA_BYTES: usize = 16 << 20;
const NODE_BYTES: usize = 64;

/// A file of the repository.
pub(crate) struct File {
    /// From the repository's root.
    pub path: String,
    pub bytes: Vec<u8>,
    line_starts: OnceLock<Vec<usize>>,
}

impl File {
    pub fn new(path: &str, bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), bytes, line_starts: OnceLock::new() })
    }

    /// The offset of a line, which is counted from 1. Past the last line it is the file's length.
    pub fn line_start(&self, line: u32) -> usize {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(memchr::memchr_iter(b'\n', &self.bytes).map(|newline| newline + 1)).collect()
        });
        starts.get(line.saturating_sub(1) as usize).copied().unwrap_or(self.bytes.len())
    }

    pub fn mentions(&self, word: &str) -> bool {
        memchr::memmem::find(&self.bytes, word.as_bytes()).is_some()
    }

    pub fn spot(self: &Arc<Self>, line: u32) -> Spot {
        Spot { file: Some(self.clone()), line }
    }

    pub fn documents(self: &Arc<Self>) -> Result<Vec<Node>> {
        Node::parse(&self.bytes, Typing::Kubernetes, &|line| self.spot(line))
    }
}

/// A line of a file. The default is nowhere.
#[derive(Clone, Default)]
pub(crate) struct Spot {
    pub file: Option<Arc<File>>,
    pub line: u32,
}

impl Spot {
    pub fn path(&self) -> &str {
        self.file.as_ref().map_or("", |file| &file.path)
    }

    pub fn at(&self) -> Option<At> {
        Some(At::line(SourceKind::Project, &self.file.as_ref()?.path, self.line.max(1)))
    }

    pub fn finding(&self, severity: Severity, message: impl Display) -> Finding {
        let mut finding = Place::line(self.path(), self.line.max(1)).finding(severity, message);
        finding.at.retain(|at| !at.file.is_empty());
        finding
    }

    pub fn error(&self, message: impl Display) -> Box<Finding> {
        Box::new(self.finding(Severity::Error, message))
    }
}

/// Whose reading of `yes`, `off` and their kin applies.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Typing {
    /// They are booleans.
    Kubernetes,
    /// They are words.
    Helmfile,
}

#[derive(Clone, Default)]
pub(crate) struct Node {
    /// That of its key, if it has one.
    pub spot: Spot,
    pub kind: Kind,
}

#[derive(Clone, Default)]
pub(crate) enum Kind {
    #[default]
    Null,
    /// With `is_block`, its lines are those that follow the spot.
    Text {
        text: String,
        is_block: bool,
    },
    /// A number or a boolean.
    Plain {
        written: String,
        value: Json,
    },
    List(Vec<Node>),
    Map(BTreeMap<String, Node>),
}

static MISSING: Node = Node { spot: Spot { file: None, line: 0 }, kind: Kind::Null };

impl Node {
    /// The documents that are not empty. `spot_of` tells where each line of `text` was typed.
    pub fn parse(text: &[u8], typing: Typing, spot_of: &dyn Fn(u32) -> Spot) -> Result<Vec<Self>> {
        let room = text.len().saturating_mul(MAX_GROWTH).saturating_add(MAX_EXTRA_BYTES);
        let mut reader = Reader { typing, spot_of, first_line: 1, line_ends: Vec::new(), room };
        let mut roots = Vec::new();
        for document in Stream::new(text).documents() {
            reader.first_line = document.line;
            reader.line_ends = memchr::memchr_iter(b'\n', document.text).collect();
            let invalid = |line, cause| spot_of(line).error(format!("this is not valid YAML: {cause}"));
            for root in document.outline().map_err(|error| invalid(error.line, error.message))? {
                roots.push(reader.node(&root, reader.line(&root), 0)?);
            }
        }
        roots.retain(|root| !root.is_null());
        Ok(roots)
    }

    /// The documents in this text.
    pub fn embedded(&self, typing: Typing) -> Result<Vec<Self>> {
        let is_block = matches!(self.kind, Kind::Text { is_block: true, .. });
        let spot_of = |line| Spot { line: self.spot.line + if is_block { line } else { 0 }, ..self.spot.clone() };
        Self::parse(self.text().as_bytes(), typing, &spot_of)
    }

    pub fn of_text(text: impl Into<String>, spot: &Spot) -> Self {
        Self { spot: spot.clone(), kind: Kind::Text { text: text.into(), is_block: false } }
    }

    pub fn of_json(json: &Json, spot: &Spot) -> Self {
        let kind = match json {
            Json::Null => Kind::Null,
            Json::String(text) => return Self::of_text(text, spot),
            Json::Array(items) => Kind::List(items.iter().map(|item| Self::of_json(item, spot)).collect()),
            Json::Object(map) => {
                Kind::Map(map.iter().map(|(key, it)| (key.clone(), Self::of_json(it, spot))).collect())
            }
            other => Kind::Plain { written: other.to_string(), value: other.clone() },
        };
        Self { spot: spot.clone(), kind }
    }

    /// This value inside maps that have only `keys`, outermost first.
    pub fn under<'a>(self, keys: impl DoubleEndedIterator<Item = &'a str>) -> Self {
        keys.rfold(self, |inner, key| Self { spot: inner.spot.clone(), kind: Kind::Map([(key.into(), inner)].into()) })
    }

    pub fn json(&self) -> Json {
        match &self.kind {
            Kind::Null => Json::Null,
            Kind::Text { text, .. } => text.as_str().into(),
            Kind::Plain { value, .. } => value.clone(),
            Kind::List(items) => items.iter().map(Self::json).collect(),
            Kind::Map(entries) => entries.iter().map(|(key, node)| (key.clone(), node.json())).collect(),
        }
    }

    /// The value of a number or a boolean.
    pub fn json_scalar(&self) -> Option<&Json> {
        if let Kind::Plain { value, .. } = &self.kind { Some(value) } else { None }
    }

    /// As a Go template sees it. Unlike in Helm's values, whole numbers are integers.
    pub fn value(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Nil,
            Kind::Text { text, .. } => text.as_str().into(),
            Kind::Plain { value, .. } => value.as_i64().map_or_else(|| value.into(), Value::int),
            Kind::List(items) => items.iter().map(Self::value).collect::<List>().into(),
            Kind::Map(entries) => entries.iter().map(|(key, it)| (key.as_str(), it.value())).collect::<Map>().into(),
        }
    }

    /// The value of one key, or null.
    pub fn key(&self, key: &str) -> &Self {
        if let Kind::Map(entries) = &self.kind { entries.get(key).unwrap_or(&MISSING) } else { &MISSING }
    }

    /// The value at keys that are joined by dots, or null.
    pub fn get(&self, path: &str) -> &Self {
        path.split('.').fold(self, Self::key)
    }

    /// The same to change. What is not a map becomes one.
    pub fn entry(&mut self, key: &str) -> &mut Self {
        if !self.is_map() {
            self.kind = Kind::Map(BTreeMap::new());
        }
        let Kind::Map(entries) = &mut self.kind else { unreachable!("it has just been made a map") };
        entries.entry(key.into()).or_insert_with(|| Self { spot: self.spot.clone(), kind: Kind::Null })
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        if let Kind::Map(entries) = &mut self.kind { entries.remove(key) } else { None }
    }

    /// A scalar as it is written, or else nothing.
    pub fn text(&self) -> &str {
        if let Kind::Text { text, .. } | Kind::Plain { written: text, .. } = &self.kind { text } else { "" }
    }

    pub fn text_or<'a>(&'a self, default: &'a str) -> &'a str {
        if self.text().is_empty() { default } else { self.text() }
    }

    pub fn items(&self) -> &[Self] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    /// The items of a list, or a value alone as one item.
    pub fn one_or_many(&self) -> &[Self] {
        if matches!(self.kind, Kind::List(_) | Kind::Null) { self.items() } else { std::slice::from_ref(self) }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        if let Kind::Map(entries) = &self.kind { Some(entries) } else { None }.into_iter().flatten()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.kind, Kind::Map(_))
    }

    pub fn is_true(&self) -> bool {
        ["true", "yes", "on"].iter().any(|word| self.text().eq_ignore_ascii_case(word))
    }

    /// Whether it is an object of this kind, in this API group.
    pub fn is_a(&self, group: &str, kind: &str) -> bool {
        self.key("kind").text() == kind
            && self.key("apiVersion").text().split_once('/').map_or("", |(group, _)| group) == group
    }

    /// Lays `upper` over this. Maps merge, lists are joined if `joins_lists`, and anything else replaces.
    pub fn merge(&mut self, upper: &Self, joins_lists: bool) {
        match (&mut self.kind, &upper.kind) {
            (Kind::Map(_), Kind::Map(entries)) => {
                entries.iter().for_each(|(key, node)| self.entry(key).merge(node, joins_lists));
            }
            (Kind::List(items), Kind::List(more)) if joins_lists => items.extend_from_slice(more),
            _ => *self = upper.clone(),
        }
    }

    /// Calls `visit` on each string, but for keys.
    pub fn each_text(&self, visit: &mut dyn FnMut(&str)) {
        if let Kind::Text { text, .. } = &self.kind {
            visit(text);
        }
        self.items().iter().chain(self.entries().map(|(_, node)| node)).for_each(|node| node.each_text(visit));
    }

    /// A copy in which `fill` has rewritten each string and key that holds a template.
    pub fn filled(&self, fill: &mut dyn FnMut(&str, &Spot) -> Result<String>) -> Result<Self> {
        let kind = match &self.kind {
            Kind::Text { text, is_block } if text.contains("{{") => {
                let filled = fill(text, &self.spot)?;
                Kind::Text { is_block: *is_block && filled.lines().count() == text.lines().count(), text: filled }
            }
            Kind::List(items) => Kind::List(items.iter().map(|item| item.filled(fill)).collect::<Result<_>>()?),
            Kind::Map(entries) => {
                let entry = |(key, node): (&String, &Self)| {
                    let key = if key.contains("{{") { fill(key, &node.spot)? } else { key.clone() };
                    Ok((key, node.filled(fill)?))
                };
                Kind::Map(entries.iter().map(entry).collect::<Result<_>>()?)
            }
            other => other.clone(),
        };
        Ok(Self { spot: self.spot.clone(), kind })
    }
}

struct Reader<'a> {
    typing: Typing,
    spot_of: &'a dyn Fn(u32) -> Spot,
    /// The line that the present document starts on.
    first_line: u32,
    /// The offsets of that document's line feeds.
    line_ends: Vec<usize>,
    room: usize,
}

impl Reader<'_> {
    fn line(&self, node: &yaml::Node) -> u32 {
        self.first_line + self.line_ends.partition_point(|&end| end < node.range.start) as u32
    }

    fn node(&mut self, node: &yaml::Node, line: u32, depth: usize) -> Result<Node> {
        let spot = (self.spot_of)(line);
        let kind = &node.followed().kind;
        let size = NODE_BYTES + if let NodeKind::Scalar(scalar) = kind { scalar.text.len() } else { 0 };
        let room = self.room.checked_sub(size).filter(|_| depth <= MAX_DEPTH);
        self.room = room.ok_or_else(|| spot.error("this is too large or too deep, with its aliases"))?;
        let kind = match kind {
            NodeKind::Scalar(scalar) => {
                let is_block = scalar.style == ScalarStyle::Literal
                    && self.line(node.followed()) == line
                    && (self.spot_of)(line + 1).line == spot.line + 1;
                self.scalar(scalar, is_block)
            }
            NodeKind::List { items, .. } => {
                Kind::List(items.iter().map(|item| self.node(item, self.line(item), depth + 1)).collect::<Result<_>>()?)
            }
            NodeKind::Map { pairs, .. } => Kind::Map(self.entries(pairs, depth + 1)?),
            NodeKind::Alias { name, .. } => return Err(spot.error(format!("the anchor `{name}` contains itself"))),
        };
        Ok(Node { spot, kind })
    }

    fn scalar(&self, scalar: &yaml::Scalar, is_block: bool) -> Kind {
        let written = scalar.text.to_string();
        match scalar.value() {
            Value::Nil => Kind::Null,
            Value::Bool(flag)
                if self.typing == Typing::Kubernetes || written.eq_ignore_ascii_case(&flag.to_string()) =>
            {
                Kind::Plain { written, value: flag.into() }
            }
            value @ Value::Float(_) => {
                let exact = written.parse::<i64>().ok().filter(|number| number.to_string() == written);
                Kind::Plain {
                    value: exact.map_or_else(|| serde_json::to_value(&value).unwrap_or_default(), |it| json!(it)),
                    written,
                }
            }
            _ => Kind::Text { text: written, is_block },
        }
    }

    fn entries(&mut self, pairs: &[Pair], depth: usize) -> Result<BTreeMap<String, Node>> {
        let mut entries = BTreeMap::new();
        let mut merged = Vec::new();
        for pair in pairs {
            let node = self.node(&pair.value, self.line(&pair.key), depth)?;
            let key = match &pair.key.followed().kind {
                _ if pair.is_merge() => {
                    merged.extend_from_slice(node.one_or_many());
                    continue;
                }
                NodeKind::Scalar(key) if self.typing == Typing::Helmfile => key.text.to_string(),
                NodeKind::Scalar(key) => pair.name().as_ref().unwrap_or(&key.text).to_string(),
                _ => return Err(node.spot.error("a key must be text; a value that starts with `{{` needs quotes")),
            };
            entries.insert(key, node);
        }
        for (key, node) in merged.iter().flat_map(Node::entries) {
            entries.entry(key.clone()).or_insert_with(|| node.clone());
        }
        Ok(entries)
    }
}
