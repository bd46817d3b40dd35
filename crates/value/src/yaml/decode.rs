//! Turns a syntax tree into values: copies aliases, merges `<<`, and refuses what JSON cannot hold.

use std::collections::BTreeMap;

use super::dialect::fault;
use super::{Node, NodeKind, Pair, compose};
use crate::syntax_error::Fault;
use crate::{Entry, IntType, Map, Origin, ReadLimit, Str, Value, go, json};

/// Holds the error for a key that JSON cannot, since a later duplicate may yet replace the map that has it. No
/// real key is this one, which is not UTF-8.
const BAD_KEY: &[u8] = b"\xff";

/// Copies of a string share its memory, but whoever writes the values out pays for each.
const MAX_COPIED_MIB: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numbers {
    Floats,
    AsWritten,
}

pub(super) struct Decoder {
    base: Origin,
    numbers: Numbers,
    nodes: u32,
    copied_nodes: u32,
    copied_bytes: usize,
    /// The outermost alias that is being copied.
    copying: Option<usize>,
    first_bad_key: Option<usize>,
    first_non_finite: Option<usize>,
}

impl Decoder {
    pub fn new(base: Origin, numbers: Numbers) -> Self {
        Self {
            base,
            numbers,
            nodes: 1,
            copied_nodes: 0,
            copied_bytes: 0,
            copying: None,
            first_bad_key: None,
            first_non_finite: None,
        }
    }

    pub fn value(&mut self, node: &Node) -> Result<Value, Fault> {
        self.count()?;
        Ok(match &node.kind {
            NodeKind::Scalar(scalar) => {
                self.count_text(&scalar.text)?;
                if matches!(scalar.resolved, Value::Float(number) if !number.is_finite()) {
                    self.first_non_finite.get_or_insert(node.range.start);
                }
                if self.numbers == Numbers::Floats { scalar.value() } else { scalar.resolved.clone() }
            }
            NodeKind::List { items, .. } => {
                Value::List(items.iter().map(|item| self.value(item)).collect::<Result<_, _>>()?)
            }
            NodeKind::Map { pairs, .. } => {
                let map = Map::new();
                self.fill(&mut map.entries_mut(), pairs)?;
                Value::Map(map)
            }
            NodeKind::Alias { name, target } => {
                let target = target.as_ref().ok_or_else(|| contains_itself(node, name))?;
                let outer = self.copying;
                self.copying.get_or_insert(node.range.start);
                let copy = self.value(target)?;
                self.copying = outer;
                copy
            }
        })
    }

    /// go-yaml's guard: the share of nodes that aliases may make falls from 99% to 10% as the document grows.
    fn count(&mut self) -> Result<(), Fault> {
        self.nodes += 1;
        self.copied_nodes += u32::from(self.copying.is_some());
        if self.copied_nodes <= 100 || self.nodes <= 1000 {
            return Ok(());
        }
        let nodes = f64::from(self.nodes);
        let allowed = 0.99 - 0.89 * ((nodes - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
        if f64::from(self.copied_nodes) / nodes <= allowed {
            return Ok(());
        }
        let fault = fault(self.copying.unwrap_or(0), "document contains excessive aliasing");
        let percent = (allowed * 100.0).round() as u32;
        let message = format!("{}: copies passed the limit of {percent}% of its values", fault.message);
        Err(Fault { message, limit: Some(ReadLimit::Aliases), ..fault })
    }

    fn count_text(&mut self, text: &[u8]) -> Result<(), Fault> {
        let Some(alias) = self.copying else { return Ok(()) };
        self.copied_bytes += text.len();
        if self.copied_bytes <= MAX_COPIED_MIB << 20 {
            return Ok(());
        }
        let fault = Fault::new(alias, format!("aliases passed the limit of {MAX_COPIED_MIB} MiB of copied text"));
        Err(Fault { limit: Some(ReadLimit::Aliases), ..fault })
    }

    fn fill(&mut self, entries: &mut BTreeMap<Str, Entry>, pairs: &[Pair]) -> Result<(), Fault> {
        for pair in pairs {
            if pair.is_merge() {
                self.merge(entries, &pair.value)?;
                continue;
            }
            let offset = pair.key.range.start;
            let key = self.value(&pair.key)?;
            if matches!(key, Value::Map(_) | Value::List(_)) {
                return Err(fault(offset, format!("invalid map key: {}", self.go_syntax(&pair.key)?)));
            }
            let value = self.value(&pair.value)?;
            let (name, value) = match pair.name() {
                Some(name) => (name, value),
                None => (BAD_KEY.into(), self.bad_key(pair)?.into()),
            };
            entries.insert(name, Entry::new(value, self.base.at(offset)));
        }
        Ok(())
    }

    fn merge(&mut self, entries: &mut BTreeMap<Str, Entry>, sources: &Node) -> Result<(), Fault> {
        let sources =
            if let NodeKind::List { items, .. } = &sources.kind { items } else { std::slice::from_ref(sources) };
        for source in sources.iter().rev() {
            let Value::Map(map) = self.value(source)? else {
                return Err(fault(source.range.start, "map merge requires map or sequence of maps as the value"));
            };
            entries.extend(std::mem::take(&mut *map.entries_mut()));
        }
        Ok(())
    }

    fn bad_key(&mut self, pair: &Pair) -> Result<String, Fault> {
        // Describing every one would take time without bound, and Helm reports any of them.
        if self.first_bad_key.is_some() {
            return Ok("unsupported map key".into());
        }
        self.first_bad_key = Some(pair.key.range.start);
        let key = self.go_syntax(&pair.key)?;
        let value = self.go_syntax(&pair.value)?;
        let key_type = if key == "<nil>" { "%!s(<nil>)" } else { "uint64" };
        Ok(format!("unsupported map key of type: {key_type}, key: {key}, value: {value}"))
    }

    /// Go's `%#v` of what go-yaml makes of `node`.
    fn go_syntax(&self, node: &Node) -> Result<String, Fault> {
        let mut decoder = Self { first_bad_key: Some(0), ..Self::new(Origin::NONE, Numbers::AsWritten) };
        let value = decoder.value(node)?;
        let mut text = String::new();
        write_go_syntax(&mut text, &value);
        Ok(if value.is_nil() { "<nil>".into() } else { text })
    }

    /// Fails if the finished `value` still holds a key or a number that JSON cannot.
    pub fn check_fits_json(&self, value: &Value) -> Result<(), Fault> {
        if let Some(offset) = self.first_bad_key
            && let Some(message) = find(value, &|value| value.as_map()?.get(BAD_KEY)?.as_str().map(Str::to_string))
        {
            let cause = "a key is null, or an integer too large for Helm; put it in quotes";
            return Err(Fault { go_text: message, ..Fault::new(offset, cause) });
        }
        let non_finite =
            |value: &Value| if let Value::Float(number) = value { json::check_finite(*number).err() } else { None };
        if let Some(offset) = self.first_non_finite
            && let Some(message) = find(value, &non_finite)
        {
            return Err(Fault::new(offset, message));
        }
        Ok(())
    }
}

fn contains_itself(alias: &Node, name: &Str) -> Fault {
    fault(alias.range.start, format!("anchor '{name}' value contains itself"))
}

fn find(value: &Value, test: &dyn Fn(&Value) -> Option<String>) -> Option<String> {
    test(value).or_else(|| match value {
        Value::List(list) => list.items().iter().find_map(|item| find(item, test)),
        Value::Map(map) => map.entries().values().find_map(|entry| find(&entry.value, test)),
        _ => None,
    })
}

fn write_go_syntax(text: &mut String, value: &Value) {
    match value {
        Value::Nil => text.push_str("interface {}(nil)"),
        Value::Str(string) => text.push_str(&go::quote(string)),
        Value::Int(bits, IntType::Uint64) => text.push_str(&format!("{bits:#x}")),
        Value::List(list) => {
            text.push_str("[]interface {}{");
            for (index, item) in list.items().iter().enumerate() {
                text.push_str(if index == 0 { "" } else { ", " });
                write_go_syntax(text, item);
            }
            text.push('}');
        }
        Value::Map(map) => {
            text.push_str("map[interface {}]interface {}{");
            for (index, (key, entry)) in map.entries().iter().enumerate() {
                text.push_str(if index == 0 { "" } else { ", " });
                write_go_syntax(text, &Value::Str(key.clone()));
                text.push(':');
                write_go_syntax(text, &entry.value);
            }
            text.push('}');
        }
        _ => text.push_str(&go::display(value).lossy()),
    }
}

/// The first document's value, and where it starts.
pub(super) fn read(text: &[u8], base: Origin, numbers: Numbers) -> Result<(Value, usize), Fault> {
    let Some(root) = compose::first_document(text)? else { return Ok((Value::Nil, 0)) };
    let mut decoder = Decoder::new(base, numbers);
    let value = decoder.value(&root)?;
    decoder.check_fits_json(&value)?;
    Ok((value, root.range.start))
}
