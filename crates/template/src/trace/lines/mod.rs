//! Where each line of a rendered file came from.
//!
//! Text from `include` and `toYaml` usually passes through `nindent` or `trim` before it is written, and functions
//! do not say which bytes they kept. So a line is followed into such text by finding the same line there.

mod parsed;

use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_value::yaml::{self, Node, NodeKind};
use chartroom_value::{Entry, Flow, Str, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Graph, Kind, Passage, Piece, Place, Trace};

/// How many includes deep a line is followed.
const MAX_DEPTH: usize = 48;
/// A value made from more parts than this is not searched for text.
const MAX_PARTS: usize = 512;

/// With one of these in a text that `tpl` runs, an action may print a constant that another line holds.
const BINDING_WORDS: [&str; 5] = ["=", "with ", "range ", "set ", "merge"];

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

/// The lines of a text that was written, parsed or run.
#[derive(Default)]
struct Text<'a> {
    lines: Vec<Line>,
    /// The indexes of the lines with each trimmed content, which in a parsed text is also [`bare`].
    by_content: FxHashMap<&'a [u8], Vec<usize>>,
    /// For a text that `tpl` ran: the offsets of its line breaks, and whether it has one of [`BINDING_WORDS`].
    breaks: Vec<usize>,
    has_bindings: bool,
}

/// A flow split into the texts within it, the parts of parsed texts, and everything else.
#[derive(Default)]
struct Parts {
    texts: Vec<Flow>,
    parsed: Vec<Flow>,
    others: Vec<Flow>,
}

/// Works out lines, remembering the texts that many lines share.
pub struct Lines<'a> {
    graph: &'a Graph,
    texts: FxHashMap<Flow, Rc<Text<'a>>>,
    parts: FxHashMap<Flow, Rc<Parts>>,
    parses: FxHashMap<Flow, Rc<parsed::Sources>>,
    /// The joined history of some lines of a parsed text.
    spans: FxHashMap<(Flow, Range<usize>), Line>,
    narrowed: FxHashMap<Flow, Vec<Flow>>,
}

/// For each text, the line after the last match, since equal lines come in the same order as in their source.
type Cursors = FxHashMap<Flow, usize>;

impl Trace {
    /// For asking where lines came from.
    pub fn lines(&self) -> Lines<'_> {
        Lines {
            graph: &self.graph,
            texts: FxHashMap::default(),
            parts: FxHashMap::default(),
            parses: FxHashMap::default(),
            spans: FxHashMap::default(),
            narrowed: FxHashMap::default(),
        }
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
            let mut offset = 0;
            let mut cursors = Cursors::default();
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
        line.absorb(self.inline_source(piece, offset, depth));
        let skip = if piece.literal { offset + segment.len() - segment.trim_ascii_start().len() } else { 0 };
        if !content.is_empty() {
            let place = piece.place.map(|place| Place { offset: place.offset + skip as u32, ..place });
            line.places.extend(place);
            line.deepest.extend(place);
        }
        line.guards.push(piece.guard);
        line
    }

    /// The history of the lines of a text given to `tpl` that wrote what is `offset` bytes into `piece`.
    fn inline_source(&mut self, piece: &Piece, offset: usize, depth: usize) -> Line {
        let (flow, instruction) = piece.inline;
        let all = Line { flows: vec![flow], ..Line::default() };
        let (&Kind::Inline(index), true) = (self.graph.kind(flow), depth < MAX_DEPTH) else { return all };
        let template = &self.graph.inlines[index as usize];
        let Range { start, end } = template.code.instructions[instruction as usize].site.range();
        let text = self.text(flow, depth + 1);
        if piece.literal {
            return text.lines.get(line_of(&text.breaks, start + offset)).cloned().unwrap_or(all);
        }
        if text.has_bindings {
            return all;
        }
        let source = template.source();
        let first = line_of(&text.breaks, source[..source.len().min(start + 2)].rfind("{{").unwrap_or(0));
        let after = end.saturating_sub(2);
        let last = line_of(&text.breaks, source[after..].find("}}").map_or(source.len(), |at| after + at));
        let Some(lines) = text.lines.get(first..=last) else { return all };
        let mut line = Line::default();
        lines
            .iter()
            .for_each(|it| line.absorb(Line { flows: it.flows.clone(), guards: it.guards.clone(), ..Line::default() }));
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
                line.flows.extend(parts.parsed.iter().flat_map(|&part| self.narrowed(part, depth + 1)));
                line.flows.extend(&parts.others);
                return line;
            }
        }
        let mut line = Line::default();
        if parts.parsed.is_empty() {
            line.flows = self.narrowed(flow, depth);
            return line;
        }
        parts.parsed.iter().for_each(|&part| line.absorb(self.part(part, content, depth + 1)));
        line.flows.extend(parts.texts.iter().flat_map(|&text| self.narrowed(text, depth + 1)));
        line.flows.extend(&parts.others);
        line
    }

    fn parts(&mut self, flow: Flow) -> Rc<Parts> {
        let graph = self.graph;
        let split = || {
            let mut parts = Parts::default();
            let mut pending = vec![flow];
            let mut seen = FxHashSet::default();
            while let Some(flow) = pending.pop() {
                if seen.len() + pending.len() > MAX_PARTS {
                    return Parts::default();
                }
                match graph.kind(flow) {
                    _ if !seen.insert(flow) => {}
                    Kind::Parsed(_) | Kind::Part(_) => parts.parsed.push(flow),
                    Kind::Mix | Kind::Json(_) => pending.extend(graph.inputs(flow).iter().rev()),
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
                let flows = yaml_flows(text, &operand.value, operand.flow, flow);
                let mut cursors = Cursors::default();
                let line = |(line, own): (&[u8], Flow)| match own == flow {
                    true => Line { flows: vec![flow], ..Line::default() },
                    false => self.follow(own, line.trim_ascii(), &mut cursors, depth),
                };
                (text, text.split_str("\n").zip(flows).map(line).collect())
            }
            Kind::Parsed(index) => self.input_lines(flow, &graph.parsed[index as usize], depth),
            Kind::Inline(index) => self.input_lines(flow, graph.inlines[index as usize].source(), depth),
            _ => return Rc::default(),
        };
        let mut text = Text { lines, ..Text::default() };
        if let Kind::Inline(_) = graph.kind(flow) {
            let mut actions = content.split_str("{{").skip(1).map(|it| it.rsplit_once_str("}}").map_or(it, |it| it.0));
            text.has_bindings = actions.any(|action| BINDING_WORDS.iter().any(|word| action.contains_str(word)));
            text.breaks = memchr::memchr_iter(b'\n', content).collect();
        } else {
            let key = if let Kind::Parsed(_) = graph.kind(flow) { bare } else { <[u8]>::trim_ascii };
            for (index, line) in content.split_str("\n").map(key).enumerate().take(text.lines.len()) {
                if !line.is_empty() {
                    text.by_content.entry(line).or_default().push(index);
                }
            }
        }
        self.texts.entry(flow).or_insert(Rc::new(text)).clone()
    }

    /// The history of each line of `text`, which is the input of `flow`.
    fn input_lines(&mut self, flow: Flow, text: &'a Str, depth: usize) -> (&'a Str, Vec<Line>) {
        let source = self.graph.inputs(flow).first().copied().unwrap_or_default();
        let mut cursors = Cursors::default();
        let line = |line: &[u8]| match line.trim_ascii() {
            [] => Line::default(),
            content => self.follow(source, content, &mut cursors, depth),
        };
        (text, text.split_str("\n").map(line).collect())
    }
}

/// A line without what `toYaml` may spell otherwise than the text that it was read from: an item's dash and quotes.
fn bare(line: &[u8]) -> &[u8] {
    match line.trim_ascii() {
        [b'-', b' ', rest @ ..] => rest.trim_ascii().trim_with(|letter| matches!(letter, '"' | '\'')),
        content => content,
    }
}

fn line_of(breaks: &[usize], offset: usize) -> usize {
    breaks.partition_point(|&at| at < offset)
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
                    let is_as_written = |entry: &Entry| match (&pair.value.kind, &entry.value) {
                        (NodeKind::Scalar(written), Value::Str(text)) => written.text == *text,
                        _ => true,
                    };
                    let entry = pair.name().and_then(|key| map.entry(key)).filter(is_as_written);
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
        let first = line_of(&self.breaks, bytes.start);
        let last = line_of(&self.breaks, bytes.end.saturating_sub(1).max(bytes.start));
        self.flows[first..=last].fill(flow);
    }
}
