//! Where each line of a rendered file came from.
//!
//! Text from `include` and `toYaml` usually passes through `nindent` or `trim` before it is written, and functions
//! do not say which bytes they kept. So a line is followed into such text by finding the same line there.

use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_value::yaml::{self, Node, NodeKind};
use chartroom_value::{Flow, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Graph, Kind, Passage, Piece, Place, Trace};

/// How many includes deep a line is followed.
const MAX_DEPTH: usize = 48;
/// A value made from more parts than this is not searched for text.
const MAX_PARTS: usize = 512;

/// The history of one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    /// What wrote its first visible character, then each call that led there, innermost first.
    pub places: Vec<Place>,
    /// The same for its most deeply included part, such as the name in `name: {{ include "name" . }}`.
    pub deepest: Vec<Place>,
    /// What its text was computed from.
    pub flows: Vec<Flow>,
    /// The conditions that it was written under.
    pub guards: Vec<Flow>,
}

impl Line {
    fn absorb(&mut self, part: Self) {
        if part.deepest.len() > self.deepest.len() {
            self.deepest = part.deepest;
        }
        if self.places.is_empty() {
            self.places = part.places;
        }
        for (known, new) in [(&mut self.flows, part.flows), (&mut self.guards, part.guards)] {
            for flow in new {
                if flow != Flow::NONE && known.last() != Some(&flow) {
                    known.push(flow);
                }
            }
        }
    }
}

/// The lines of a passage or a YAML document.
#[derive(Default)]
struct Text<'a> {
    lines: Vec<Line>,
    /// The indexes of the lines with each trimmed content.
    by_content: FxHashMap<&'a [u8], Vec<usize>>,
}

/// A flow split into the texts within it and everything else.
#[derive(Default)]
struct Parts {
    texts: Vec<Flow>,
    others: Vec<Flow>,
}

/// Works out lines, remembering the texts that many lines share.
pub struct Lines<'a> {
    graph: &'a Graph,
    texts: FxHashMap<Flow, Rc<Text<'a>>>,
    parts: FxHashMap<Flow, Rc<Parts>>,
}

/// For each text, the line after the last match, since equal lines come in the same order as in their source.
type Cursors = FxHashMap<Flow, usize>;

impl Trace {
    /// For asking where lines came from.
    pub fn lines(&self) -> Lines<'_> {
        Lines { graph: &self.graph, texts: FxHashMap::default(), parts: FxHashMap::default() }
    }
}

impl<'a> Lines<'a> {
    /// The lines that the file `name` rendered.
    pub fn of(&mut self, name: &str) -> Vec<Line> {
        match self.graph.outputs.get(name.as_bytes()).map(|&flow| self.graph.kind(flow)) {
            Some(&Kind::Passage(index)) => self.passage(&self.graph.passages[index as usize], 0),
            _ => Vec::new(),
        }
    }

    fn passage(&mut self, passage: &Passage, depth: usize) -> Vec<Line> {
        let mut lines = vec![Line::default()];
        for (index, piece) in passage.pieces.iter().enumerate() {
            let end = passage.pieces.get(index + 1).map_or(passage.text.len(), |next| next.start as usize);
            let (mut offset, mut cursors) = (0, Cursors::default());
            let text = passage.text.get(piece.start as usize..end).unwrap_or_default();
            for (number, segment) in text.split(|&byte| byte == b'\n').enumerate() {
                if number > 0 {
                    lines.push(Line::default());
                }
                // An action that prints nothing still explains the gap that it leaves.
                if text.is_empty() || !segment.trim_ascii().is_empty() {
                    let part = self.segment(piece, segment, offset, &mut cursors, depth);
                    lines.last_mut().expect("there is always a line").absorb(part);
                }
                offset += segment.len() + 1;
            }
        }
        lines
    }

    /// The part of a line that `piece` wrote, `offset` bytes into the piece.
    fn segment(&mut self, piece: &Piece, segment: &[u8], offset: usize, cursors: &mut Cursors, depth: usize) -> Line {
        let content = segment.trim_ascii();
        let mut line = self.follow(piece.flow, content, cursors, depth);
        let skip = if piece.literal { offset + segment.len() - segment.trim_ascii_start().len() } else { 0 };
        if !content.is_empty() {
            let place = piece.place.map(|place| Place { offset: place.offset + skip as u32, ..place });
            line.places.extend(place);
            line.deepest.extend(place);
        }
        line.guards.push(piece.guard);
        line
    }

    /// The history of `content`, which is one line of something with this flow.
    fn follow(&mut self, flow: Flow, content: &[u8], cursors: &mut Cursors, depth: usize) -> Line {
        if flow == Flow::NONE {
            return Line::default();
        }
        let parts = self.parts(flow);
        for &source in parts.texts.iter().filter(|_| depth < MAX_DEPTH) {
            let text = self.text(source, depth + 1);
            if let Some(matches) = text.by_content.get(content) {
                let cursor = cursors.entry(source).or_default();
                let index = matches[matches.partition_point(|index| index < cursor) % matches.len()];
                *cursor = index + 1;
                let mut line = text.lines[index].clone();
                line.flows.extend(&parts.others);
                return line;
            }
        }
        Line { flows: vec![flow], ..Line::default() }
    }

    fn parts(&mut self, flow: Flow) -> Rc<Parts> {
        let graph = self.graph;
        let split = || {
            let (mut parts, mut pending, mut seen) = (Parts::default(), vec![flow], FxHashSet::default());
            while let Some(flow) = pending.pop() {
                if seen.len() + pending.len() > MAX_PARTS {
                    return Parts::default();
                }
                match graph.kind(flow) {
                    _ if !seen.insert(flow) => {}
                    Kind::Mix => pending.extend(graph.inputs(flow).iter().rev()),
                    Kind::Passage(_) | Kind::Yaml(_) => parts.texts.push(flow),
                    _ => parts.others.push(flow),
                }
            }
            parts
        };
        self.parts.entry(flow).or_insert_with(|| Rc::new(split())).clone()
    }

    fn text(&mut self, flow: Flow, depth: usize) -> Rc<Text<'a>> {
        if let Some(text) = self.texts.get(&flow) {
            return text.clone();
        }
        let graph = self.graph;
        let (content, lines) = match *graph.kind(flow) {
            Kind::Passage(index) => {
                let passage = &graph.passages[index as usize];
                (&passage.text, self.passage(passage, depth))
            }
            Kind::Yaml(index) => {
                let (operand, text) = &graph.documents[index as usize];
                let (flows, mut cursors) = (yaml_flows(text, &operand.value, operand.flow, flow), Cursors::default());
                let line = |(line, own): (&[u8], Flow)| match own == flow {
                    true => Line { flows: vec![flow], ..Line::default() },
                    false => self.follow(own, line.trim_ascii(), &mut cursors, depth),
                };
                (text, text.split_str("\n").zip(flows).map(line).collect())
            }
            _ => return Rc::default(),
        };
        let mut text = Text { lines, by_content: FxHashMap::default() };
        for (index, line) in content.split_str("\n").enumerate().take(text.lines.len()) {
            if !line.trim_ascii().is_empty() {
                text.by_content.entry(line.trim_ascii()).or_default().push(index);
            }
        }
        self.texts.entry(flow).or_insert(Rc::new(text)).clone()
    }
}

/// The flow of the entry that each line of `text` shows. It is `whole` where `value` has changed since it was written.
fn yaml_flows(text: &[u8], value: &Value, own: Flow, whole: Flow) -> Vec<Flow> {
    let breaks: Vec<_> = memchr::memchr_iter(b'\n', text).collect();
    let mut marker = Marker { flows: vec![whole; breaks.len() + 1], breaks, whole };
    if let Some(root) = yaml::outline(text).unwrap_or_default().first() {
        marker.flows.fill(own);
        marker.mark(root, value);
    }
    marker.flows
}

struct Marker {
    breaks: Vec<usize>,
    flows: Vec<Flow>,
    whole: Flow,
}

impl Marker {
    fn mark(&mut self, node: &Node, value: &Value) {
        match (&node.kind, value) {
            (NodeKind::Map { pairs, .. }, Value::Map(map)) => {
                for pair in pairs.iter() {
                    let entry = pair.name().and_then(|key| map.entry(key));
                    self.fill(
                        pair.key.range.start..pair.value.range.end,
                        entry.as_ref().map_or(self.whole, |it| it.flow),
                    );
                    self.mark(&pair.value, &entry.unwrap_or_default().value);
                }
            }
            (NodeKind::List { items, .. }, Value::List(list)) => {
                items.iter().zip(list.items().iter()).for_each(|(node, item)| self.mark(node, item));
            }
            _ => {}
        }
    }

    fn fill(&mut self, bytes: Range<usize>, flow: Flow) {
        let line_of = |offset| self.breaks.partition_point(|&at| at < offset);
        let (first, last) = (line_of(bytes.start), line_of(bytes.end.saturating_sub(1).max(bytes.start)));
        self.flows[first..=last].fill(flow);
    }
}
