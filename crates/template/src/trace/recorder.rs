//! Builds the trace as the engine runs.

use std::ops::Range;
use std::rc::Rc;

use chartroom_value::{Flow, Map, Origin, Str, Value};

use super::{Choice, Graph, Kind, Node, Passage, Piece, Place, Skipped, Step, Trace};
use crate::Template;
use crate::cycles::CycleBreaker;
use crate::operand::Operand;
use crate::units::Units;

/// Past this size the trace is given up, and the render goes on without it.
const MAX_TRACE_BYTES: usize = 384 << 20;

/// Where the render is.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// How many templates are running.
    pub depth: usize,
    pub instruction: u32,
    /// Inside text given to `tpl`, this is the place of the call.
    pub place: Place,
    /// Inside text given to `tpl`, the flow of that text.
    pub inline: Option<Flow>,
}

/// A flow that bears on a stretch of one running template's instructions.
struct Scoped {
    depth: usize,
    instructions: Range<u32>,
    flow: Flow,
}

pub(crate) struct Recorder {
    pub(super) graph: Graph,
    /// The conditions that are in force.
    guards: Vec<Scoped>,
    /// The operands that each `and` or `or` under way has looked at.
    considered: Vec<Scoped>,
    /// The pieces of the running templates, with their depths.
    pieces: Vec<(usize, Piece)>,
    pub(super) bytes: usize,
}

impl Recorder {
    pub fn new(values: &Map) -> Self {
        let mut recorder =
            Self { graph: Graph::default(), guards: Vec::new(), considered: Vec::new(), pieces: Vec::new(), bytes: 0 };
        recorder.graph.nodes.push(Node { kind: Kind::Mix, inputs: 0..0 });
        let top = recorder.value_node(Flow::NONE, Step::Index(0), Origin::NONE, true);
        recorder.label(&values.clone().into(), top);
        recorder
    }

    pub fn finish(self, files: Vec<(String, Rc<Template>)>, units: Units, cycles: CycleBreaker) -> Option<Trace> {
        (self.bytes <= MAX_TRACE_BYTES).then_some(Trace { graph: self.graph, files, units, _cycles: cycles })
    }

    /// Counts memory that is about to be used, and tells whether there is room.
    pub fn has_room(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes);
        self.bytes <= MAX_TRACE_BYTES
    }

    /// Gives each key under `value` a node. A map that several charts share keeps its first path.
    fn label(&mut self, value: &Value, node: Flow) {
        match value {
            Value::Map(map) if !self.graph.maps.contains_key(&map.identity()) => {
                self.graph.maps.insert(map.identity(), (node, map.clone()));
                for (key, entry) in map.entries_mut().iter_mut() {
                    entry.flow = self.value_node(node, Step::Key(key.clone()), entry.origin, true);
                    self.label(&entry.value, entry.flow);
                }
            }
            Value::List(list) => {
                for (index, item) in list.items().iter().enumerate() {
                    if matches!(item, Value::Map(_) | Value::List(_)) {
                        let item_node = self.value_node(node, Step::Index(index), Origin::NONE, true);
                        self.label(item, item_node);
                    }
                }
            }
            _ => {}
        }
    }

    fn value_node(&mut self, parent: Flow, step: Step, origin: Origin, present: bool) -> Flow {
        self.node(Kind::Value { parent, step, origin, present }, [])
    }

    pub(super) fn node(&mut self, kind: Kind, inputs: impl IntoIterator<Item = Flow>) -> Flow {
        let inputs = self.link(inputs);
        self.linked_node(kind, inputs)
    }

    fn link(&mut self, inputs: impl IntoIterator<Item = Flow>) -> Range<u32> {
        let links = &mut self.graph.links;
        let start = links.len();
        for input in inputs {
            if input != Flow::NONE && links[start..].last() != Some(&input) {
                links.push(input);
            }
        }
        start as u32..links.len() as u32
    }

    fn linked_node(&mut self, kind: Kind, inputs: Range<u32>) -> Flow {
        if !self.has_room(size_of::<Node>() + inputs.len() * size_of::<Flow>()) {
            self.graph.links.truncate(inputs.start as usize);
            return Flow::NONE;
        }
        let graph = &mut self.graph;
        if !graph.parsed.is_empty() && !matches!(kind, Kind::Condition(_)) {
            let links = &graph.links[inputs.start as usize..inputs.end as usize];
            if matches!(kind, Kind::Parsed(_)) || links.iter().any(|input| graph.has_parsed_input(*input)) {
                graph.from_parsed.resize(graph.nodes.len(), false);
                graph.from_parsed.push(true);
            }
        }
        self.graph.nodes.push(Node { kind, inputs });
        Flow(self.graph.nodes.len() as u32 - 1)
    }

    /// The flow of something computed from `inputs`.
    pub fn mix(&mut self, inputs: impl IntoIterator<Item = Flow>) -> Flow {
        let inputs = self.link(inputs);
        match inputs.len() {
            0 => Flow::NONE,
            1 => self.graph.links.pop().unwrap_or_default(),
            _ => self.linked_node(Kind::Mix, inputs),
        }
    }

    /// The flow of something computed from everything in `operands`, which have been weighed.
    pub fn whole(&mut self, operands: &[Operand]) -> Flow {
        let mut flows = Vec::new();
        for operand in operands {
            flows.push(operand.flow);
            flows_within(&operand.value, &mut flows);
        }
        self.mix(flows)
    }

    /// The flow of `map[key]`, where `map` has the flow `holder`.
    pub fn entry(&mut self, map: &Map, holder: Flow, key: &[u8]) -> Flow {
        if let Some(flow) = self.graph.known_entry(map, holder, key) {
            return flow;
        }
        let parent = self.graph.node_of(map, holder);
        let key = Str::from(key);
        let flow = self.value_node(parent, Step::Key(key.clone()), Origin::NONE, false);
        self.graph.missing.insert((parent, key), flow);
        flow
    }

    /// The innermost condition in force.
    pub(super) fn guard(&mut self, moment: Moment) -> Flow {
        let ended =
            |guard: &mut Scoped| guard.depth == moment.depth && !guard.instructions.contains(&moment.instruction);
        while self.guards.pop_if(ended).is_some() {}
        self.guards.last().map_or(Flow::NONE, |guard| guard.flow)
    }

    /// Notes that `flow` steered the render.
    pub fn decision(&mut self, flow: Flow) {
        if flow != Flow::NONE && self.has_room(size_of::<Flow>()) {
            self.graph.decisions.push(flow);
        }
    }

    /// A block that lasts until `end` tested `condition`.
    pub fn branched(&mut self, moment: Moment, condition: Flow, end: u32) {
        let outer = self.guard(moment);
        let flow = self.node(Kind::Condition(moment.place), [condition, outer]);
        self.decision(condition);
        self.guards.push(Scoped { depth: moment.depth, instructions: moment.instruction + 1..end, flow });
    }

    /// The flow of a value that is stored for later, which depends on the conditions that let it be.
    pub fn assigned(&mut self, moment: Moment, flow: Flow) -> Flow {
        let guard = self.guard(moment);
        self.mix([flow, guard])
    }

    /// An `and` or `or` that lasts until `end` passed over an operand.
    pub fn considered(&mut self, moment: Moment, flow: Flow, end: u32) {
        self.considered.push(Scoped { depth: moment.depth, instructions: moment.instruction..end, flow });
    }

    /// The flow of an `and` or `or` whose result has the flow `result`. The false operand of an `and` `overrules`
    /// the true ones before it.
    pub fn decided(&mut self, moment: Moment, result: Flow, overrules: bool) -> Flow {
        let belongs = |it: &mut Scoped| it.depth == moment.depth && it.instructions.end == moment.instruction;
        let earlier: Vec<_> = std::iter::from_fn(|| self.considered.pop_if(belongs)).map(|it| it.flow).collect();
        let earlier = self.mix(earlier);
        if overrules {
            self.skipped(moment, result, Skipped::Value(Operand::new(Value::Nil, earlier)));
            return result;
        }
        self.mix([result, earlier])
    }

    pub fn skipped(&mut self, moment: Moment, cause: Flow, skipped: Skipped) {
        let locals = if let Skipped::Code { locals, .. } = &skipped { locals.len() } else { 0 };
        if cause != Flow::NONE && self.has_room(size_of::<Choice>() + locals * size_of::<Operand>()) {
            self.graph.choices.push(Choice { place: moment.place, cause, skipped });
        }
    }

    /// The flow of `template` as `tpl` runs it, whose text has the flow `source`.
    pub fn inline(&mut self, template: &Rc<Template>, source: Flow) -> Flow {
        if source == Flow::NONE || !self.has_room(template.source().len()) {
            return Flow::NONE;
        }
        self.graph.inlines.push(template.clone());
        self.node(Kind::Inline(self.graph.inlines.len() as u32 - 1), [source])
    }

    /// Output from `start` on is the template's own text, or the value with the flow `printed`.
    pub fn wrote(&mut self, moment: Moment, start: usize, printed: Option<Flow>) {
        let piece = Piece {
            start: start as u32,
            place: moment.inline.is_none().then_some(moment.place),
            literal: printed.is_none(),
            flow: printed.unwrap_or_default(),
            inline: (moment.inline.unwrap_or_default(), moment.instruction),
            guard: self.guard(moment),
        };
        if self.has_room(2 * size_of::<Piece>()) {
            self.pieces.push((moment.depth, piece));
        }
    }

    /// The template at `depth` has written `text`, from `start` in the output and less the ranges `erased`.
    pub fn left(&mut self, depth: usize, start: usize, text: &[u8], erased: &[Range<usize>], name: Flow) -> Flow {
        while self.guards.pop_if(|guard| guard.depth >= depth).is_some() {}
        let first = self.pieces.iter().rposition(|(outer, _)| *outer < depth).map_or(0, |index| index + 1);
        let mut gaps = erased.iter().peekable();
        let mut removed = 0;
        let mut moved = |piece: Piece| {
            let offset = piece.start as usize - start;
            while let Some(gap) = gaps.next_if(|gap| gap.end <= offset) {
                removed += gap.len();
            }
            Piece { start: (gaps.peek().map_or(offset, |gap| offset.min(gap.start)) - removed) as u32, ..piece }
        };
        let pieces: Vec<_> = self.pieces.drain(first..).map(|(_, piece)| moved(piece)).collect();
        if !self.has_room(size_of::<Passage>() + text.len()) {
            return Flow::NONE;
        }
        let inputs = pieces.iter().flat_map(|piece| [piece.flow, piece.inline.0, piece.guard]).chain([name]);
        let flow = self.node(Kind::Passage(self.graph.passages.len() as u32), inputs);
        self.graph.passages.push(Passage { text: text.into(), pieces });
        flow
    }

    pub fn rendered(&mut self, file: &Str, passage: Flow) {
        self.graph.outputs.insert(file.clone(), passage);
    }

    pub fn failed(&mut self, moment: Moment, operands: Flow) {
        self.graph.failure = Some((operands, self.guard(moment)));
        self.guards.clear();
        self.considered.clear();
        self.pieces.clear();
    }
}

impl Graph {
    /// The node that stands for `map` itself.
    fn node_of(&self, map: &Map, holder: Flow) -> Flow {
        self.maps.get(&map.identity()).map_or(holder, |(node, _)| *node)
    }

    /// The flow of `map[key]`, unless it is a missing value that has no node yet.
    pub(super) fn known_entry(&self, map: &Map, holder: Flow, key: &[u8]) -> Option<Flow> {
        match map.entries().get(key) {
            // `.Values` is an entry that no source wrote.
            Some(entry) if entry.flow == Flow::NONE => {
                Some(entry.value.as_map().map_or(Flow::NONE, |inner| self.node_of(inner, Flow::NONE)))
            }
            Some(entry) => Some(entry.flow),
            None => {
                let parent = self.node_of(map, holder);
                match self.nodes[parent.0 as usize].kind {
                    Kind::Value { .. } => self.missing.get(&(parent, key.into())).copied(),
                    _ => Some(holder),
                }
            }
        }
    }
}

/// Collects the flows of all the entries in `value`.
pub(super) fn flows_within(value: &Value, flows: &mut Vec<Flow>) {
    match value {
        Value::List(list) => list.items().iter().for_each(|item| flows_within(item, flows)),
        Value::Map(map) => map.entries().values().for_each(|entry| {
            flows.push(entry.flow);
            flows_within(&entry.value, flows);
        }),
        _ => {}
    }
}
