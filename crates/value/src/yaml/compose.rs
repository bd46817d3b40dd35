//! Builds syntax trees from events.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::dialect::{Events, Stop, fault, with_events};
use super::events::{Event, Kind};
use super::{Node, NodeKind, Pair, Scalar, ScalarStyle, resolve};
use crate::syntax_error::Fault;
use crate::{MAX_DEPTH, Str, Value};

/// The first document, if there is one. Like go-yaml, this does not look at what follows it.
pub(super) fn first_document(text: &[u8]) -> Result<Option<Node>, Fault> {
    with_events(text, |events| {
        events.next()?;
        Composer::new(events).document()
    })
}

pub(super) fn all_documents(text: &[u8]) -> Result<Vec<Node>, Fault> {
    with_events(text, |events| {
        events.next()?;
        std::iter::from_fn(|| Composer::new(events).document().transpose()).collect()
    })
}

/// The most keys and values that [`in_parts`] holds at once. An object that a cluster can store has fewer.
const MAX_HELD_NODES: usize = 1_000_000;

/// What [`in_parts`] hands over.
pub(super) enum Part {
    /// An item of a document that is a list, or of its `items`.
    Item(Node),
    /// The document that those items were taken out of.
    Rest(Node),
}

/// Reads every document, and hands the items of a list over one at a time, so that no large tree is ever held.
pub(super) fn in_parts<T>(
    text: &[u8],
    start: impl Fn() -> T,
    take: impl Fn(&mut T, Part) -> Result<(), Fault>,
) -> Result<T, Fault> {
    with_events(text, |events| {
        let mut taken = start();
        events.next()?;
        loop {
            let mut take_item = |item| take(&mut taken, Part::Item(item));
            let root = Composer { take_item: Some(&mut take_item), ..Composer::new(events) }.document()?;
            let Some(root) = root else { return Ok(taken) };
            take(&mut taken, Part::Rest(root))?;
        }
    })
}

type TakeItem<'a> = &'a mut dyn FnMut(Node) -> Result<(), Fault>;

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
    /// Where the items of the outer list go, if they are not to stay in the tree.
    take_item: Option<TakeItem<'a>>,
    /// Whether the node under way is below the top map's key `items`.
    is_in_items: bool,
    /// How many nodes the tree holds.
    held: usize,
}

impl<'a, 'text> Composer<'a, 'text> {
    fn new(events: &'a mut Events<'text>) -> Self {
        Self {
            events,
            anchors: BTreeMap::new(),
            deepest: 0,
            closed_at: 0,
            mistagged: None,
            take_item: None,
            is_in_items: false,
            held: 0,
        }
    }

    fn document(&mut self) -> Result<Option<Node>, Stop> {
        if self.events.next()?.kind == Kind::StreamEnd {
            return Ok(None);
        }
        let root = self.node(0)?;
        self.events.next()?;
        self.mistagged.take().map_or(Ok(root), |fault| Err(fault.into()))
    }

    /// The next node, which is inside `depth` collections, or nothing at the end of a collection.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Stop> {
        let event = self.events.next()?;
        let kind = event.kind;
        let mut range = event.range.clone();
        self.held += 1;
        if self.held > MAX_HELD_NODES && self.take_item.is_some() {
            return Err(Fault::new(range.start, "one object passed the limit of a million keys and values").into());
        }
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
            anchor.node = Some(Rc::new(node.clone()));
            anchor.height = self.deepest - depth;
        }
        self.deepest = self.deepest.max(outer_deepest);
        Ok(Some(node))
    }

    fn alias(&mut self, name: Str, range: Range<usize>, depth: usize) -> Result<Node, Stop> {
        let Some(anchor) = self.anchors.get(&name) else {
            return Err(fault(range.start, format!("unknown anchor '{name}' referenced")).into());
        };
        self.deepest = self.deepest.max(depth + anchor.height);
        if self.deepest > MAX_DEPTH {
            return Err(Fault::too_deep(range.start).into());
        }
        Ok(Node { range, kind: NodeKind::Alias { name, target: anchor.node.clone() } })
    }

    fn collection(&mut self, start: Kind, range: &mut Range<usize>, depth: usize) -> Result<NodeKind, Stop> {
        let bracketed =
            range.start < range.end && matches!(start, Kind::ListStart { flow } | Kind::MapStart { flow } if flow);
        let kind = if let Kind::MapStart { flow } = start {
            let mut pairs = Vec::new();
            while let Some(key) = self.node(depth)? {
                if depth == 1 {
                    self.is_in_items = matches!(&key.kind, NodeKind::Scalar(key) if key.text == "items");
                }
                if let Some(value) = self.node(depth)? {
                    range.end = value.range.end;
                    pairs.push(Pair { key, value });
                }
            }
            NodeKind::Map { pairs: pairs.into(), flow }
        } else {
            let mut items = Vec::new();
            let is_outer = depth == 1 || depth == 2 && self.is_in_items;
            let held = self.held;
            while let Some(item) = self.node(depth)? {
                range.end = item.range.end;
                match &mut self.take_item {
                    Some(take) if is_outer => {
                        take(item)?;
                        self.held = held;
                    }
                    _ => items.push(item),
                }
            }
            NodeKind::List { items: items.into(), flow: bracketed }
        };
        if bracketed {
            range.end = self.closed_at;
        }
        Ok(kind)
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
