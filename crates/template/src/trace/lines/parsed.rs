//! Follows the parts of what `fromYaml` or `fromJson` gave back into the text that they were read from.
//!
//! In the graph each part comes from all of that text, which is quick to record and never misses a value. Only when a
//! line is asked about is the part's own stretch of the text looked up.

use std::ops::Range;
use std::rc::Rc;

use chartroom_value::yaml::{self, Node, NodeKind};
use chartroom_value::{Flow, Str, Value, json};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Line, Lines, MAX_DEPTH, bare, line_of};
use crate::trace::recorder::flows_within;
use crate::trace::{Graph, Kind, Step};

/// A flow that is made from more nodes than this is left as it is.
const MAX_NARROWED: usize = 8192;
/// How many nodes may stand between `toJson` and `fromJson`.
const MAX_DETOUR: usize = 64;
/// A content that is on more lines of one part than this does not tell which of them it came from.
const MAX_MATCHES: usize = 8;

/// Where the parts of one parse came from. A part that is not listed may have come from anywhere in the text.
pub(super) enum Sources {
    /// The lines of the text that each part was written on.
    Lines(FxHashMap<Flow, Range<usize>>),
    /// The text is what `toJson` wrote: each part's value and flow there, and what else bears on the text.
    Entries(FxHashMap<Flow, (Value, Flow)>, Vec<Flow>),
}

/// The node of each part, by its holder and its step.
type Children = FxHashMap<(Flow, Step), Flow>;

impl Lines<'_> {
    /// Flows that stand for `flow`, in which each parsed part has given way to the values of its own lines.
    pub fn narrow(&mut self, flow: Flow) -> Vec<Flow> {
        self.narrowed(flow, 0)
    }

    pub(super) fn narrowed(&mut self, flow: Flow, depth: usize) -> Vec<Flow> {
        let graph = self.graph;
        if !graph.has_parsed_input(flow) || depth >= MAX_DEPTH {
            return vec![flow];
        }
        if let Some(known) = self.narrowed.get(&flow) {
            return known.clone();
        }
        let mut found = Vec::new();
        let mut pending = vec![flow];
        let mut seen = FxHashSet::default();
        while let Some(next) = pending.pop() {
            if seen.len() + pending.len() > MAX_NARROWED {
                found = vec![flow];
                break;
            }
            match graph.kind(next) {
                _ if !seen.insert(next) => {}
                _ if !graph.has_parsed_input(next) => found.push(next),
                Kind::Parsed(_) | Kind::Part { .. } => {
                    let Line { flows, guards, .. } = self.part(next, b"", depth + 1);
                    found.extend(flows.into_iter().chain(guards));
                }
                Kind::Mix | Kind::Passage(_) | Kind::Yaml(_) | Kind::Json(_) | Kind::Inline(_) => {
                    pending.extend(graph.inputs(next).iter().rev());
                }
                _ => found.push(next),
            }
        }
        keep_first(&mut found);
        self.narrowed.entry(flow).or_insert(found).clone()
    }

    /// The history of `content`, which is one line of what the parsed `part` is printed as.
    pub(super) fn part(&mut self, part: Flow, content: &[u8], depth: usize) -> Line {
        let graph = self.graph;
        let mut root = part;
        while let Kind::Part(_) = graph.kind(root) {
            root = graph.inputs(root)[0];
        }
        let all = || Line { flows: vec![part], ..Line::default() };
        let (Kind::Parsed(index), true) = (graph.kind(root), depth < MAX_DEPTH) else { return all() };
        let sources =
            self.parses.entry(root).or_insert_with(|| Rc::new(graph.sources_of(root, &graph.parsed[*index as usize])));
        match &*sources.clone() {
            Sources::Lines(spans) => spans.get(&part).map_or_else(all, |span| self.span(root, span, content, depth)),
            Sources::Entries(entries, others) => entries.get(&part).map_or_else(all, |(value, flow)| {
                let mut line = self.follow(*flow, content, &mut FxHashMap::default(), depth + 1);
                let mut within = others.clone();
                // The line of a key that holds others shows nothing of them.
                if !matches!(graph.kind(part), Kind::Part(Step::Key(key)) if bare(content).strip_suffix(b":") == Some(key)) {
                    flows_within(value, &mut within);
                }
                within.retain(|flow| *flow != Flow::NONE);
                line.flows.extend(within.into_iter().flat_map(|flow| self.narrowed(flow, depth + 1)));
                keep_first(&mut line.flows);
                line
            }),
        }
    }

    /// The history of `content` within these lines of the text that `root` was read from.
    fn span(&mut self, root: Flow, span: &Range<usize>, content: &[u8], depth: usize) -> Line {
        let text = self.text(root, depth + 1);
        let same = text.by_content.get(bare(content)).map_or(&[][..], Vec::as_slice);
        let same = &same[same.partition_point(|it| *it < span.start)..same.partition_point(|it| *it < span.end)];
        let joined = |indexes: &mut dyn Iterator<Item = usize>| {
            let mut line = Line::default();
            indexes.filter_map(|index| text.lines.get(index)).for_each(|it| line.absorb(it.clone()));
            keep_first(&mut line.flows);
            keep_first(&mut line.guards);
            line
        };
        if (1..=MAX_MATCHES).contains(&same.len()) {
            return joined(&mut same.iter().copied());
        }
        self.spans.entry((root, span.clone())).or_insert_with(|| joined(&mut span.clone())).clone()
    }
}

fn keep_first(flows: &mut Vec<Flow>) {
    if flows.len() > 1 {
        let mut seen = FxHashSet::default();
        flows.retain(|flow| seen.insert(*flow));
    }
}

impl Graph {
    fn sources_of(&self, root: Flow, text: &Str) -> Sources {
        // The nodes of the parts were made right after the root's.
        let part = |flow: Flow| match self.kind(flow) {
            Kind::Part(step) => Some(((self.inputs(flow)[0], step.clone()), flow)),
            _ => None,
        };
        let children: Children = (root.0 + 1..self.nodes.len() as u32).map(Flow).map_while(part).collect();
        if let Some((value, flow, others)) = self.written_as_json(root, text) {
            let mut entries = FxHashMap::default();
            add_entries(&children, root, value, flow, &mut entries);
            return Sources::Entries(entries, others);
        }
        let mut spans = FxHashMap::default();
        let documents = yaml::outline(text).unwrap_or_default();
        // An alias takes its value from other lines.
        if let Some(top) = documents.first().filter(|top| !has_alias(top)) {
            let breaks: Vec<_> = memchr::memchr_iter(b'\n', text).collect();
            add_spans(&children, &breaks, root, top.range.start, top, &mut spans);
        }
        Sources::Lines(spans)
    }

    /// The value that `toJson` made `text` of, if that is still as it was, with its flow and the text's other inputs.
    fn written_as_json(&self, root: Flow, text: &Str) -> Option<(&Value, Flow, Vec<Flow>)> {
        let mut pending = self.inputs(root).to_vec();
        let mut others = Vec::new();
        let mut found = None;
        for _ in 0..MAX_DETOUR {
            let Some(flow) = pending.pop() else {
                let (value, flow): (&Value, Flow) = found?;
                return json::parse(text).is_ok_and(|read| read.same_data(value)).then_some((value, flow, others));
            };
            match self.kind(flow) {
                Kind::Mix | Kind::Passage(_) => pending.extend(self.inputs(flow)),
                Kind::Json(index) if found.is_none() && *self.documents[*index as usize].1 == *text.trim_ascii() => {
                    let (operand, _) = &self.documents[*index as usize];
                    found = Some((&operand.value, operand.flow));
                }
                _ => others.push(flow),
            }
        }
        None
    }
}

/// An item of a list has no flow of its own, and takes that of the list.
fn add_entries(
    children: &Children,
    part: Flow,
    value: &Value,
    flow: Flow,
    entries: &mut FxHashMap<Flow, (Value, Flow)>,
) {
    entries.insert(part, (value.clone(), flow));
    let inner: Vec<_> = match value {
        Value::Map(map) => map.snapshot().into_iter().map(|(key, it)| (Step::Key(key), it.value, it.flow)).collect(),
        Value::List(list) => {
            list.items().iter().enumerate().map(|(at, it)| (Step::Index(at), it.clone(), flow)).collect()
        }
        _ => Vec::new(),
    };
    for (step, value, flow) in inner {
        if let Some(child) = children.get(&(part, step)) {
            add_entries(children, *child, &value, flow, entries);
        }
    }
}

/// `part` is written from `start`, where its key is, to the end of `node`.
fn add_spans(
    children: &Children,
    breaks: &[usize],
    part: Flow,
    start: usize,
    node: &Node,
    spans: &mut FxHashMap<Flow, Range<usize>>,
) {
    let lines = line_of(breaks, start)..line_of(breaks, node.range.end.saturating_sub(1).max(start)) + 1;
    // A key that is written twice may have taken either value.
    let span = spans.entry(part).or_insert(lines.clone());
    *span = span.start.min(lines.start)..span.end.max(lines.end);
    let inner: Vec<_> = match &node.kind {
        NodeKind::Map { pairs, .. } => {
            pairs.iter().filter_map(|it| Some((Step::Key(it.name()?), it.key.range.start, &it.value))).collect()
        }
        NodeKind::List { items, .. } => {
            items.iter().enumerate().map(|(index, item)| (Step::Index(index), item.range.start, item)).collect()
        }
        _ => Vec::new(),
    };
    for (step, start, node) in inner {
        if let Some(child) = children.get(&(part, step)) {
            add_spans(children, breaks, *child, start, node, spans);
        }
    }
}

fn has_alias(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Alias { .. } => true,
        NodeKind::Scalar(_) => false,
        NodeKind::List { items, .. } => items.iter().any(has_alias),
        NodeKind::Map { pairs, .. } => {
            pairs.iter().any(|it| it.is_merge() || has_alias(&it.key) || has_alias(&it.value))
        }
    }
}
