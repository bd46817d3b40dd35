//! Builds syntax trees from events.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::dialect::{Events, Stop, fault, with_events};
use super::events::{Event, Kind};
use super::{Node, NodeKind, Pair, Scalar, ScalarStyle, resolve};
use crate::syntax_error::Fault;
use crate::{MAX_DEPTH, Str, Value};

/// Picks the keys of the top map whose values are needed.
pub(super) type Wanted = fn(&[u8]) -> bool;

/// The first document, if there is one. Like go-yaml, this does not look at what follows it.
///
/// With `wanted`, other keys of the top map are left out when nothing in them could make decoding fail.
pub(super) fn first_document(text: &[u8], wanted: Option<Wanted>) -> Result<Option<Node>, Fault> {
    let (root, needs_all) = with_events(text, |events| {
        events.next()?;
        let mut composer = Composer::new(events, wanted);
        Ok((composer.document()?, composer.needs_all))
    })?;
    if needs_all { first_document(text, None) } else { Ok(root) }
}

pub(super) fn all_documents(text: &[u8]) -> Result<Vec<Node>, Fault> {
    with_events(text, |events| {
        events.next()?;
        std::iter::from_fn(|| Composer::new(events, None).document().transpose()).collect()
    })
}

struct Anchor {
    /// Where its node starts.
    offset: usize,
    /// The node, once it is complete.
    node: Option<Rc<Node>>,
    /// The levels in the node, through aliases too.
    height: usize,
}

struct Composer<'a, 'text> {
    events: &'a mut Events<'text>,
    anchors: BTreeMap<Str, Anchor>,
    /// The greatest depth reached inside the node under way.
    deepest: usize,
    /// Where the collection that closed last ends.
    closed_at: usize,
    /// go-yaml reports a scalar that does not fit its tag only if the syntax is sound.
    mistagged: Option<Fault>,
    wanted: Option<Wanted>,
    /// Whether something that was left out turned out to matter.
    needs_all: bool,
}

impl<'a, 'text> Composer<'a, 'text> {
    fn new(events: &'a mut Events<'text>, wanted: Option<Wanted>) -> Self {
        Self { events, anchors: BTreeMap::new(), deepest: 0, closed_at: 0, mistagged: None, wanted, needs_all: false }
    }

    fn document(&mut self) -> Result<Option<Node>, Stop> {
        if self.events.next()?.kind == Kind::StreamEnd {
            return Ok(None);
        }
        let root = self.node(0)?;
        if self.needs_all {
            return Ok(None);
        }
        self.events.next()?;
        self.mistagged.take().map_or(Ok(root), |fault| Err(fault.into()))
    }

    /// The next node, which is inside `depth` collections, or nothing at the end of a collection.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Stop> {
        let event = self.events.next()?;
        let (kind, mut range) = (event.kind, event.range.clone());
        let name = (!event.anchor.is_empty()).then(|| Str::from(event.anchor));
        let scalar = match kind {
            Kind::Scalar(style) => Some(scalar(&event, style, &mut self.mistagged)),
            Kind::Alias => return self.alias(name.unwrap_or_default(), range, depth).map(Some),
            Kind::ListStart { .. } | Kind::MapStart { .. } if depth == MAX_DEPTH => {
                return Err(Fault::too_deep(range.start).into());
            }
            Kind::ListStart { .. } | Kind::MapStart { .. } => None,
            _ => {
                self.closed_at = range.end;
                return Ok(None);
            }
        };
        if let Some(name) = &name {
            self.anchors.insert(name.clone(), Anchor { offset: range.start, node: None, height: 0 });
        }
        let outer_deepest = std::mem::replace(&mut self.deepest, depth + usize::from(scalar.is_none()));
        let kind = match scalar {
            Some(scalar) => NodeKind::Scalar(scalar),
            None => self.collection(kind, &mut range, depth + 1)?,
        };
        let node = Node { range, kind };
        // A child may have taken the name over.
        if let Some(anchor) = name.and_then(|name| self.anchors.get_mut(&name))
            && anchor.offset == node.range.start
        {
            (anchor.node, anchor.height) = (Some(Rc::new(node.clone())), self.deepest - depth);
        }
        self.deepest = self.deepest.max(outer_deepest);
        Ok(Some(node))
    }

    fn alias(&mut self, name: Str, range: std::ops::Range<usize>, depth: usize) -> Result<Node, Stop> {
        let Some(anchor) = self.anchors.get(&name) else {
            return Err(fault(range.start, format!("unknown anchor '{name}' referenced")).into());
        };
        self.deepest = self.deepest.max(depth + anchor.height);
        if self.deepest > MAX_DEPTH {
            return Err(Fault::too_deep(range.start).into());
        }
        Ok(Node { range, kind: NodeKind::Alias { name, target: anchor.node.clone() } })
    }

    fn collection(&mut self, start: Kind, range: &mut std::ops::Range<usize>, depth: usize) -> Result<NodeKind, Stop> {
        let bracketed =
            range.start < range.end && matches!(start, Kind::ListStart { flow } | Kind::MapStart { flow } if flow);
        let kind = if let Kind::MapStart { flow } = start {
            let mut pairs = Vec::new();
            while !self.needs_all
                && let Some(key) = self.node(depth)?
            {
                if depth == 1 && self.is_unwanted(&key) {
                    self.needs_all = !self.skim()?;
                } else if let Some(value) = self.node(depth)? {
                    range.end = value.range.end;
                    pairs.push(Pair { key, value });
                }
            }
            NodeKind::Map { pairs: pairs.into(), flow }
        } else {
            let mut items = Vec::new();
            while let Some(item) = self.node(depth)? {
                range.end = item.range.end;
                items.push(item);
            }
            NodeKind::List { items: items.into(), flow: bracketed }
        };
        if bracketed {
            range.end = self.closed_at;
        }
        Ok(kind)
    }

    fn is_unwanted(&self, key: &Node) -> bool {
        let NodeKind::Scalar(Scalar { resolved: Value::Str(name), is_merge: false, .. }) = &key.kind else {
            return false;
        };
        self.wanted.is_some_and(|wanted| !wanted(name))
    }

    /// Reads past a value of the top map. Gives up, with `false`, on anything that decoding could refuse or that
    /// another value could refer to.
    fn skim(&mut self) -> Result<bool, Stop> {
        #[derive(Clone, Copy, PartialEq)]
        enum Due {
            Item,
            Key,
            Value,
        }
        let (mut due, mut outer) = (Due::Item, Vec::new());
        loop {
            let event = self.events.next()?;
            if !event.anchor.is_empty() || !event.tag.is_empty() || outer.len() == MAX_DEPTH - 1 {
                return Ok(false);
            }
            match event.kind {
                Kind::Scalar(ScalarStyle::Plain) if !resolve::fits_json(event.text, due == Due::Key) => {
                    return Ok(false);
                }
                Kind::ListStart { .. } | Kind::MapStart { .. } if due == Due::Key => return Ok(false),
                Kind::ListStart { .. } | Kind::MapStart { .. } => {
                    outer.push(due);
                    due = if matches!(event.kind, Kind::MapStart { .. }) { Due::Key } else { Due::Item };
                    continue;
                }
                Kind::CollectionEnd => due = outer.pop().unwrap_or(Due::Item),
                _ => {}
            }
            due = match due {
                _ if outer.is_empty() => return Ok(true),
                Due::Item => Due::Item,
                Due::Key => Due::Value,
                Due::Value => Due::Key,
            };
        }
    }
}

fn scalar(event: &Event<'_>, style: ScalarStyle, mistagged: &mut Option<Fault>) -> Scalar {
    let text = Str::from(event.text);
    let plain = style == ScalarStyle::Plain && event.tag.is_empty();
    let resolved = if plain {
        resolve::plain(&text)
    } else {
        resolve::tagged(event.tag, &text).unwrap_or_else(|message| {
            mistagged.get_or_insert(fault(event.range.start, message));
            None
        })
    };
    let is_merge = text == "<<" && (plain || matches!(event.tag, b"!" | b"tag:yaml.org,2002:merge"));
    Scalar { style, resolved: resolved.unwrap_or_else(|| Value::Str(text.clone())), text, is_merge }
}
