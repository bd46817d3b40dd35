//! What a render read, decided and wrote.
//!
//! The trace is a graph. Each [`Flow`] is a node, made after the nodes that it was computed from; the leaves are
//! computed values. Text that a template wrote is a [`Passage`] of pieces, each with its place and its flow.

mod calls;
mod gates;
mod lines;
mod query;
mod recorder;

use std::ops::Range;
use std::rc::Rc;

use chartroom_value::{Flow, Origin, Str};
pub use gates::Gate;
pub use lines::{Line, Lines};
pub use query::{FlowSet, Reach, Spot};
pub(crate) use recorder::{Moment, Recorder};
use rustc_hash::FxHashMap;

use crate::Template;
use crate::cycles::CycleBreaker;
use crate::operand::Operand;
use crate::units::Units;

/// A position in a template file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    file: u32,
    offset: u32,
}

impl Place {
    pub(crate) fn new(file: u32, offset: u32) -> Self {
        Self { file, offset }
    }
}

/// One step down into the values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Into a map.
    Key(Str),
    /// Into a list.
    Index(usize),
}

/// What a node of the trace stands for.
#[derive(Clone, Debug)]
pub enum Kind {
    /// A computed value, or a key that a template asked for and did not find.
    Value {
        /// The map or list that holds it. The top of the values has none.
        parent: Flow,
        /// Its key there.
        step: Step,
        /// Where the key was written.
        origin: Origin,
        /// Whether the key exists.
        present: bool,
    },
    /// Something computed from its inputs.
    Mix,
    /// The test of an `if`, `with` or `range`. Its inputs are the value tested and the enclosing test.
    Condition(Place),
    /// The text that a template wrote.
    Passage(u32),
    /// A value written out as YAML.
    Yaml(u32),
    /// A value written out as JSON.
    Json(u32),
    /// A map or a list that was read from YAML or JSON. Its input is that text.
    Parsed(u32),
    /// Something within that. Its input is the map or the list that holds it.
    Part(Step),
    /// A text that `tpl` runs.
    Inline(u32),
    /// The answer to `.Capabilities.APIVersions.Has`.
    Api {
        /// What was asked for.
        name: Str,
        /// The answer.
        served: bool,
    },
    /// The result of a function that reads randomness or the clock.
    Unstable {
        /// Its name.
        function: &'static str,
        /// Where it was called.
        place: Place,
    },
    /// The result of `lookup`.
    Lookup,
}

#[derive(Debug)]
struct Node {
    kind: Kind,
    /// A range of [`Graph::links`].
    inputs: Range<u32>,
}

/// A run of output, which ends where the next begins.
#[derive(Clone, Copy, Debug)]
struct Piece {
    start: u32,
    /// The text or the action that wrote it. Text given to `tpl` has no place of its own.
    place: Option<Place>,
    /// Whether it is the template's own text, so that its lines follow those of the file.
    literal: bool,
    /// What was printed.
    flow: Flow,
    /// Inside text given to `tpl`: the node of that text, and the instruction of it that wrote this.
    inline: (Flow, u32),
    /// The innermost condition that it was written under.
    guard: Flow,
}

#[derive(Debug)]
struct Passage {
    text: Str,
    pieces: Vec<Piece>,
}

/// What a choice passed over.
#[derive(Debug)]
pub(crate) enum Skipped {
    /// Instructions that did not run, with the variables that they would have seen.
    Code { template: Rc<Template>, instructions: Range<u32>, locals: Vec<Operand> },
    /// A value that was computed and then not chosen.
    Value(Operand),
}

#[derive(Debug)]
struct Choice {
    place: Place,
    cause: Flow,
    skipped: Skipped,
}

#[derive(Debug, Default)]
struct Graph {
    nodes: Vec<Node>,
    links: Vec<Flow>,
    passages: Vec<Passage>,
    /// The values that were written as YAML or JSON, with their text.
    documents: Vec<(Operand, Str)>,
    /// The texts that were read as YAML or JSON.
    parsed: Vec<Str>,
    /// For each node, whether any of its text may come from one of those.
    from_parsed: Vec<bool>,
    /// The texts that `tpl` ran.
    inlines: Vec<Rc<Template>>,
    /// The node of each map in the values, by its identity. Holding the map keeps the identity its own.
    maps: FxHashMap<usize, (Flow, chartroom_value::Map)>,
    /// The nodes of keys that were asked for and not found.
    missing: FxHashMap<(Flow, Str), Flow>,
    /// The passage of each rendered file.
    outputs: FxHashMap<Str, Flow>,
    /// Flows that steered the render, whether or not they reach the output.
    decisions: Vec<Flow>,
    choices: Vec<Choice>,
    /// The operands of the call that failed, and the condition that it was under.
    failure: Option<(Flow, Flow)>,
}

/// The record of one render.
pub struct Trace {
    graph: Graph,
    files: Vec<(String, Rc<Template>)>,
    units: Units,
    /// The variables of skipped code may still need the maps that these would cut.
    _cycles: CycleBreaker,
}
