//! Replaces the secrets in a YAML or JSON text, and leaves its layout and its other bytes alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_release::SECRET_TYPE;
use chartroom_secrets::{
    Place, Reading, Why, could_be_a_password, could_be_a_token, decoded, flag_name, is_plain_word, is_reference,
    value_in,
};
use chartroom_value::Value;
use chartroom_value::yaml::{self, Node, NodeKind, Scalar, ScalarStyle};
use serde_json::json;

use super::Redactor;
use super::nodes::{field, name_of, pairs, text_of};
use super::scope::{Position, Scope, Within};
use super::stand_ins::replaced;

/// Objects within strings within objects are read this deep.
const MAX_NESTING: usize = 3;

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
    pub(super) fn yaml(&mut self, text: &str, scope: Scope, position: &Position) -> Option<String> {
        let Ok(roots) = yaml::outline(text.as_bytes()) else { return self.unreadable(text, scope, position) };
        let mut walk = Walk { redactor: self, scope, text, scalars: BTreeMap::new(), followed: BTreeSet::new() };
        roots.iter().for_each(|root| walk.node(root, position));
        let mut edits = Vec::new();
        let mut done = 0;
        for (start, (end, with)) in walk.scalars.into_iter().chain([(text.len(), (text.len(), None))]) {
            edits.extend(self.comments(text, done.min(start)..start, scope));
            edits.extend(with.map(|with| (start..end, with)));
            done = end;
        }
        replaced(text, edits)
    }

    fn comments(&mut self, text: &str, gap: Range<usize>, scope: Scope) -> Option<(Range<usize>, String)> {
        let comments = gap.start + text[gap.clone()].find('#')?..gap.end;
        self.stand_ins.place = "a comment".into();
        let cleaned = match scope {
            Scope::Values => self.stand_ins.clean(&text[comments.clone()], Reading::Config),
            Scope::Defaults => self.stand_ins.clean(&text[comments.clone()], Reading::Manual),
            // They name the templates.
            Scope::Objects if text[comments.clone()].starts_with("# Source: ") => None,
            Scope::Objects => self.stand_ins.clean(&text[comments.clone()], Reading::Config),
        };
        Some((comments, cleaned?))
    }

    fn unreadable(&mut self, text: &str, scope: Scope, position: &Position) -> Option<String> {
        self.stand_ins.place.clear();
        if scope == Scope::Values {
            return self.unreadable_values(text);
        }
        if scope != Scope::Objects || self.nesting > 0 && !position.keys.is_empty() {
            return self.stand_ins.clean(text, Reading::Config);
        }
        // Several runs of `kubectl get -o json` leave nothing between their objects.
        let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
        let documents: Result<Vec<_>, _> =
            values.map(|value| value.map(|it: serde_json::Value| it.to_string())).collect();
        match documents.map(|documents| documents.join("\n---\n")) {
            Ok(joined) if yaml::outline(joined.as_bytes()).is_ok() => self.yaml(&joined, scope, position),
            _ => self.stand_ins.hide(text, Why::Unreadable, "").map(|_| String::new()),
        }
    }

    /// One value, whose text is `text`.
    pub(super) fn value(&mut self, text: &str, is_number: bool, scope: Scope, position: &Position) -> Option<String> {
        let key = position.keys.last().map_or("", String::as_str);
        self.stand_ins.place = [position.label.clone(), position.keys.join(".")].join(" ").trim().into();
        if position.within == Within::Record {
            return self.record(text);
        }
        let plain = if position.within == Within::EncodedData { decoded(text) } else { Some(text.into()) };
        let encode =
            |text: String| if position.within == Within::EncodedData { BASE64_STANDARD.encode(text) } else { text };
        if let Some(plain) = plain.as_ref().filter(|_| scope == Scope::Objects)
            && let Some(derived) = self.derived.get(&position.label, key, plain)
        {
            self.stand_ins.recognise(plain, derived);
            return (derived != plain).then(|| encode(derived.clone()));
        }
        let Some(why) = self.why(text, is_number, scope, position) else { return self.prose(text, key, position) };
        let name = position.variable.as_deref().unwrap_or(key);
        match plain {
            Some(plain) => self.stand_ins.hide(&plain, why, name).map(encode),
            None => self.stand_ins.hide(text, why, name),
        }
    }

    fn why(&self, text: &str, is_number: bool, scope: Scope, position: &Position) -> Option<Why> {
        let object = position.label.split_once('/').map(|(kind, _)| (kind, 0));
        let place = Place {
            variable: position.variable.as_deref(),
            object,
            ..Place::at(position.keys.iter().map(String::as_str))
        };
        // A traced list may hold whole manifests, of which only the Secrets are secret.
        let is_traced = |length: usize| {
            let is_known = length > 0 || scope == Scope::Values;
            is_known
                && (length == position.keys.len() || !position.is_in_manifest)
                && self.clues.traced.contains(&position.keys[..length])
        };
        match scope {
            _ if scope != Scope::Objects && is_reference(text) => None,
            _ if matches!(position.within, Within::EncodedData | Within::PlainData) => Some(Why::Data),
            _ if self.from_secrets.contains(text) && !self.stand_ins.is_ordinary(text) => Some(Why::Data),
            _ if let Some(why) = place.sign(text) => Some(why),
            Scope::Objects => None,
            _ if is_number && is_plain_word("", text) => None,
            _ if position.is_unreadable => Some(Why::Unreadable),
            _ => (0..=position.keys.len()).any(is_traced).then_some(Why::Traced),
        }
    }

    /// The stand-in for a key that is itself a secret, as in a map from tokens to their owners. It is the last of `keys`.
    pub(super) fn key(&mut self, keys: &[String]) -> Option<String> {
        let (key, above) = keys.split_last().filter(|(key, _)| could_be_a_password(key))?;
        let is_traced = |traced: &Vec<String>| traced.starts_with(keys) || keys.starts_with(traced);
        self.stand_ins.place = format!("a key in {}", above.join("."));
        match could_be_a_token(key) && self.clues.traced.iter().any(is_traced) {
            true => self.stand_ins.hide(key, Why::Traced, ""),
            false => self.stand_ins.clean(key, Reading::Code),
        }
    }

    /// Nothing tells where the values of a file that does not parse would go, so each of them counts as a secret.
    fn unreadable_values(&mut self, text: &str) -> Option<String> {
        let mut edits = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let uncommented =
                line.split(" #").next().filter(|_| !line.trim_start().starts_with('#')).unwrap_or_default();
            let mut done = 0;
            if let Some(range) = value_in(uncommented) {
                let key = line[..range.start].trim_matches([' ', '\t', '-', ':']);
                let value = line[range.clone()].trim_matches(['"', '\'']);
                let position = Position { keys: vec![key.into()], is_unreadable: true, ..Position::default() };
                let cleaned = self.value(value, value.parse::<u32>().is_ok(), Scope::Values, &position);
                let offset = start + range.start + line[range.clone()].find(value).unwrap_or_default();
                edits.extend(cleaned.map(|cleaned| (offset..offset + value.len(), cleaned)));
                done = range.end;
            }
            self.stand_ins.place = "a comment".into();
            edits.extend(
                self.stand_ins.clean(&line[done..], Reading::Config).map(|it| (start + done..start + line.len(), it)),
            );
            start += line.len();
        }
        replaced(text, edits)
    }

    /// A text that is no secret, but may hold some.
    fn prose(&mut self, text: &str, key: &str, position: &Position) -> Option<String> {
        if !position.label.is_empty() && matches!(key, "apiVersion" | "kind" | "name" | "namespace") {
            return None;
        }
        if position.label.starts_with("CustomResourceDefinition/") {
            return self.stand_ins.clean(text, Reading::Manual);
        }
        let is_object = text.contains("kind: Secret") || text.starts_with('{') && text.contains("\"kind\":");
        if !is_object || self.nesting >= MAX_NESTING {
            return self.stand_ins.clean(text, Reading::Config);
        }
        if text.contains("{{") && text.contains("kind: Secret") {
            return self.template(text);
        }
        self.nesting += 1;
        let cleaned = self.yaml(text, Scope::Objects, &Position { keys: vec![key.into()], ..Position::default() });
        self.nesting -= 1;
        cleaned
    }
}

impl Walk<'_> {
    fn node(&mut self, node: &Node, position: &Position) {
        match &node.kind {
            NodeKind::Scalar(scalar) => self.scalar(node, scalar, position),
            NodeKind::List { items, .. } => {
                let mut before = String::new();
                for item in items.iter() {
                    let text = text_of(item).unwrap_or_default();
                    self.node(
                        item,
                        &Position { variable: flag_name(&before, &text).map(str::to_owned), ..position.clone() },
                    );
                    before = text;
                }
            }
            NodeKind::Map { pairs, .. } => {
                // Every key is noted, so that a `#` in one is not taken for a comment.
                for key in pairs.iter().map(|pair| &pair.key) {
                    let keys = text_of(key)
                        .filter(|key| could_be_a_password(key))
                        .map(|key| [&position.keys[..], &[key]].concat());
                    let with = keys.and_then(|keys| self.redactor.key(&keys)).map(|with| json!(with).to_string());
                    self.scalars.entry(key.range.start).or_insert((key.range.end, with));
                }
                self.map(node, position);
            }
            NodeKind::Alias { target, .. } => {
                let Some(target) = target else { return };
                let is_data = position.within != Within::Nothing && self.followed.insert(target.range.start);
                if is_data || matches!(target.kind, NodeKind::Scalar(_)) {
                    self.node(target, position);
                }
            }
        }
    }

    fn map(&mut self, map: &Node, position: &Position) {
        let text = |name| field(map, name).and_then(text_of);
        let kind = if position.within == Within::SecretList { Some("Secret".into()) } else { text("kind") };
        let mut outer = position.clone();
        outer.is_in_manifest |= kind.is_some() && field(map, "metadata").is_some();
        if let Some((kind, name)) = kind.as_ref().zip(name_of(map)).filter(|_| self.scope == Scope::Objects) {
            outer = Position { label: format!("{kind}/{name}"), ..Position::default() };
            self.redactor.names.insert(name);
        }
        let variable = text("name");
        let is_record = text("type").as_deref() == Some(SECRET_TYPE);
        for (key, value) in pairs(map) {
            let within = match (kind.as_deref(), &*key) {
                _ if !matches!(position.within, Within::Nothing | Within::SecretList) => position.within,
                (Some("SecretList"), "items") => Within::SecretList,
                (Some("Secret"), "data") if is_record => Within::Record,
                (Some("Secret"), "data") => Within::EncodedData,
                (Some("Secret"), "stringData") => Within::PlainData,
                _ => Within::Nothing,
            };
            let mut inner = Position { within, variable: variable.clone().filter(|_| key == "value"), ..outer.clone() };
            inner.keys.extend(Some(key).filter(|key| key != "<<"));
            self.node(value, &inner);
        }
    }

    fn scalar(&mut self, node: &Node, scalar: &Scalar, position: &Position) {
        let Range { start, end } = node.range;
        let value = scalar.value();
        if start == end || self.scalars.get(&start).is_some_and(|(_, with)| with.is_some()) {
            return;
        }
        let is_number = matches!(value, Value::Float(_));
        let is_text = !matches!(value, Value::Nil | Value::Bool(_));
        let with =
            is_text.then(|| self.redactor.value(&scalar.text.lossy(), is_number, self.scope, position)).flatten();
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
