//! Replaces the secrets in a YAML or JSON text, and leaves its layout and its other bytes alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_release::SECRET_TYPE;
use chartroom_value::Value;
use chartroom_value::yaml::{self, Node, NodeKind, Scalar, ScalarStyle};
use serde_json::json;

use super::Redactor;
use super::ledger::{decoded, replaced};
use super::signs::{Why, holds_secrets, is_named_secret, is_reference};

/// Objects within strings within objects are read this deep.
const MAX_NESTING: usize = 3;
/// A shorter number that goes into a Secret is a port or a size.
const MIN_TRACED_DIGITS: usize = 6;

/// What a text is.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Values,
    /// A chart's own values, whose comments are its manual.
    Defaults,
    Objects,
}

/// What the way to a node says of it.
#[derive(Clone, Default)]
pub struct Way {
    pub keys: Vec<String>,
    /// The name of a variable whose value this is.
    pub variable: Option<String>,
    /// Of the enclosing object.
    label: String,
    within: Within,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Nothing,
    SecretList,
    EncodedData,
    PlainData,
    Record,
}

pub fn pairs(node: &Node) -> impl Iterator<Item = (String, &Node)> {
    let pairs = if let NodeKind::Map { pairs, .. } = &node.kind { &**pairs } else { &[] };
    pairs.iter().map(|pair| (pair.name().map(|name| name.lossy().into_owned()).unwrap_or_default(), &pair.value))
}

pub fn text_of(node: &Node) -> Option<String> {
    if let NodeKind::Scalar(scalar) = &node.followed().kind { Some(scalar.text.lossy().into_owned()) } else { None }
}

fn field<'a>(node: &'a Node, name: &str) -> Option<&'a Node> {
    pairs(node).filter(|(key, _)| key == name).last().map(|(_, value)| value)
}

fn name_of(object: &Node) -> Option<String> {
    text_of(field(field(object, "metadata")?, "name")?)
}

/// As `Kind/name`.
pub fn label(object: &Node) -> Option<String> {
    Some(format!("{}/{}", text_of(field(object, "kind")?)?, name_of(object)?))
}

struct Walk<'a> {
    redactor: &'a mut Redactor,
    scope: Scope,
    text: &'a str,
    /// Each scalar by its start: its end, and what replaces it.
    scalars: BTreeMap<usize, (usize, Option<String>)>,
    followed: BTreeSet<usize>,
}

impl Redactor {
    /// `text` without its secrets, or `None` if it has none.
    pub(super) fn yaml(&mut self, text: &str, scope: Scope, way: &Way) -> Option<String> {
        let Ok(roots) = yaml::outline(text.as_bytes()) else { return self.unreadable(text, scope, way) };
        let mut walk = Walk { redactor: self, scope, text, scalars: BTreeMap::new(), followed: BTreeSet::new() };
        roots.iter().for_each(|root| walk.node(root, way));
        let (mut edits, mut done) = (Vec::new(), 0);
        for (start, (end, with)) in walk.scalars.into_iter().chain([(text.len(), (text.len(), None))]) {
            edits.extend(self.comments(text, done.min(start)..start, scope));
            edits.extend(with.map(|with| (start..end, with)));
            done = end;
        }
        replaced(text, edits)
    }

    fn comments(&mut self, text: &str, gap: Range<usize>, scope: Scope) -> Option<(Range<usize>, String)> {
        let comments = gap.start + text[gap.clone()].find('#')?..gap.end;
        self.ledger.place = "a comment".into();
        let cleaned = match scope {
            Scope::Values => self.ledger.clean(&text[comments.clone()], true),
            Scope::Defaults => self.ledger.without_copies(&text[comments.clone()]),
            // They name the templates.
            Scope::Objects if text[comments.clone()].starts_with("# Source: ") => None,
            Scope::Objects => self.ledger.clean(&text[comments.clone()], true),
        };
        Some((comments, cleaned?))
    }

    fn unreadable(&mut self, text: &str, scope: Scope, way: &Way) -> Option<String> {
        self.ledger.place.clear();
        if scope != Scope::Objects || self.nesting > 0 && !way.keys.is_empty() {
            return self.ledger.clean(text, true);
        }
        // Several runs of `kubectl get -o json` leave nothing between their objects.
        let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
        let documents: Result<Vec<_>, _> =
            values.map(|value| value.map(|it: serde_json::Value| it.to_string())).collect();
        match documents.map(|documents| documents.join("\n---\n")) {
            Ok(joined) if yaml::outline(joined.as_bytes()).is_ok() => self.yaml(&joined, scope, way),
            _ => self.ledger.hide(text, Why::Unreadable).map(|_| String::new()),
        }
    }

    /// One value, whose text is `text`.
    pub(super) fn value(&mut self, text: &str, is_number: bool, scope: Scope, way: &Way) -> Option<String> {
        let key = way.keys.last().map_or("", String::as_str);
        self.ledger.place = [way.label.clone(), way.keys.join(".")].join(" ").trim().into();
        if way.within == Within::Record {
            return self.record(text);
        }
        let plain = if way.within == Within::EncodedData { decoded(text) } else { Some(text.into()) };
        let encode = |text: String| if way.within == Within::EncodedData { BASE64_STANDARD.encode(text) } else { text };
        if let Some(plain) = plain.as_ref().filter(|_| scope == Scope::Objects)
            && let Some(derived) = self.derived.get(&way.label, key, plain)
        {
            self.ledger.recognise(plain, derived);
            return (derived != plain).then(|| encode(derived.clone()));
        }
        let Some(why) = self.why(text, is_number, scope, way) else { return self.prose(text, key, way) };
        match plain {
            Some(plain) => self.ledger.hide(&plain, why).map(encode),
            None => self.ledger.hide(text, why),
        }
    }

    fn why(&self, text: &str, is_number: bool, scope: Scope, way: &Way) -> Option<Why> {
        let [key, parent] = [0, 1].map(|back| way.keys.iter().nth_back(back).map_or("", String::as_str));
        let is_pointer = way.keys.iter().any(|key| key.starts_with("existing") || key.ends_with("Ref"));
        let is_named = is_named_secret(way.variable.as_deref().unwrap_or(key), text) && !is_pointer;
        let is_traced = (1..=way.keys.len()).any(|length| {
            let is_own = length == way.keys.len() || key == "value" || chartroom_explain::looks_secret(key);
            is_own && self.clues.traced.contains(&way.keys[..length])
        });
        let is_among_secrets = (holds_secrets(key) || holds_secrets(parent)) && !key.to_lowercase().ends_with("name");
        Some(match scope {
            _ if scope != Scope::Objects && is_reference(text) => return None,
            _ if matches!(way.within, Within::EncodedData | Within::PlainData) => Why::Data,
            _ if way.label.starts_with("CustomResourceDefinition/") => return None,
            Scope::Objects if key.contains("checksum") && key.contains("secret") => Why::Checksum,
            _ if is_named => Why::Named,
            Scope::Objects => return None,
            _ if is_number && text.len() < MIN_TRACED_DIGITS => return None,
            _ if is_traced => Why::Traced,
            Scope::Values if is_among_secrets && !is_pointer && text.contains(|it: char| it.is_ascii_digit()) => {
                Why::Named
            }
            _ => return None,
        })
    }

    /// A text that is no secret, but may hold some.
    fn prose(&mut self, text: &str, key: &str, way: &Way) -> Option<String> {
        if !way.label.is_empty() && matches!(key, "apiVersion" | "kind" | "name" | "namespace") {
            return None;
        }
        if way.label.starts_with("CustomResourceDefinition/") {
            return self.ledger.without_copies(text);
        }
        let is_object = text.contains("kind: Secret") || text.starts_with('{') && text.contains("\"kind\":");
        if !is_object || self.nesting >= MAX_NESTING {
            return self.ledger.clean(text, true);
        }
        if text.contains("{{") && text.contains("kind: Secret") {
            return self.template(text);
        }
        self.nesting += 1;
        let cleaned = self.yaml(text, Scope::Objects, &Way { keys: vec![key.into()], ..Way::default() });
        self.nesting -= 1;
        cleaned
    }
}

impl Walk<'_> {
    fn node(&mut self, node: &Node, way: &Way) {
        match &node.kind {
            NodeKind::Scalar(scalar) => self.scalar(node, scalar, way),
            NodeKind::List { items, .. } => items.iter().for_each(|item| self.node(item, way)),
            NodeKind::Map { pairs, .. } => {
                // So that a `#` in a key is not taken for a comment.
                for Range { start, end } in pairs.iter().map(|pair| pair.key.range.clone()) {
                    self.scalars.entry(start).or_insert((end, None));
                }
                self.map(node, way);
            }
            NodeKind::Alias { target, .. } => {
                let Some(target) = target else { return };
                let is_data = way.within != Within::Nothing && self.followed.insert(target.range.start);
                if is_data || matches!(target.kind, NodeKind::Scalar(_)) {
                    self.node(target, way);
                }
            }
        }
    }

    fn map(&mut self, map: &Node, way: &Way) {
        let text = |name| field(map, name).and_then(text_of);
        let kind = if way.within == Within::SecretList { Some("Secret".into()) } else { text("kind") };
        let mut outer = way.clone();
        if let Some((kind, name)) = kind.as_ref().zip(name_of(map)).filter(|_| self.scope == Scope::Objects) {
            outer = Way { label: format!("{kind}/{name}"), ..Way::default() };
            self.redactor.names.insert(name);
        }
        let (variable, is_record) = (text("name"), text("type").as_deref() == Some(SECRET_TYPE));
        for (key, value) in pairs(map) {
            let within = match (kind.as_deref(), &*key) {
                _ if !matches!(way.within, Within::Nothing | Within::SecretList) => way.within,
                (Some("SecretList"), "items") => Within::SecretList,
                (Some("Secret"), "data") if is_record => Within::Record,
                (Some("Secret"), "data") => Within::EncodedData,
                (Some("Secret"), "stringData") => Within::PlainData,
                _ => Within::Nothing,
            };
            let mut inner = Way { within, variable: variable.clone().filter(|_| key == "value"), ..outer.clone() };
            inner.keys.extend(Some(key).filter(|key| key != "<<"));
            self.node(value, &inner);
        }
    }

    fn scalar(&mut self, node: &Node, scalar: &Scalar, way: &Way) {
        let (Range { start, end }, value) = (node.range.clone(), scalar.value());
        if start == end || self.scalars.get(&start).is_some_and(|(_, with)| with.is_some()) {
            return;
        }
        let is_number = matches!(value, Value::Float(_));
        let is_text = !matches!(value, Value::Nil | Value::Bool(_));
        let with = is_text.then(|| self.redactor.value(&scalar.text.lossy(), is_number, self.scope, way)).flatten();
        let written = &self.text[start..end];
        let with = with.map(|with| {
            let properties = written.split_whitespace().take_while(|word| word.starts_with(['&', '!']));
            let anchor = properties.filter(|word| word.starts_with('&')).map(|word| format!("{word} "));
            let stays_number = is_number && with.bytes().all(|byte| byte.is_ascii_digit());
            let is_block = matches!(scalar.style, ScalarStyle::Literal | ScalarStyle::Folded);
            let body = if stays_number { with } else { json!(with).to_string() };
            anchor.chain([body]).chain(is_block.then(|| written[written.trim_end().len()..].into())).collect()
        });
        self.scalars.insert(start, (end, with));
    }
}
