//! What the engine holds while it runs.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use chartroom_value::{Entry, Flow, IntType, List, MapType, Str, Value};
use rustc_hash::FxHashMap;

use crate::operand::Operand;
use crate::trace::{Place, Recorder};
use crate::units::{Unit, Units};
use crate::{Context, Template};

/// One render of a set of template files, which share their `define`s and whatever they change in their values.
pub struct Engine<'a> {
    pub(crate) context: Context<'a>,
    pub(super) files: Vec<(String, Rc<Template>)>,
    pub(super) units: Units,
    /// What the `tpl` calls under way define, outermost first.
    pub(super) inline_units: Vec<Units>,
    /// How many `include`s of each name are under way.
    pub(super) inclusions: FxHashMap<Str, u32>,
    pub(super) frames: Vec<Frame>,
    pub(super) stack: Vec<Operand>,
    pub(super) locals: Vec<Operand>,
    pub(super) loops: Vec<Turns>,
    pub(super) arguments: Vec<Value>,
    pub(super) output: Vec<u8>,
    pub(super) recorder: Option<Box<Recorder>>,
    pub(super) watcher: Option<Watcher>,
    pub(super) jinja: Files,
    pub(super) refuses_missing_keys: bool,
}

/// Looks at a render as it goes, for [`crate::inspect`]. A program that makes none links none of that.
#[derive(Clone)]
pub struct Watcher(pub(super) Rc<RefCell<dyn Watch>>);

pub(super) trait Watch {
    /// The running frame is about to resume. The engine must be left as it is found.
    fn before_instruction(&mut self, engine: &mut Engine<'_>);
}

/// How a template came to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entered {
    File,
    Template,
    Include,
    /// By `tpl`, with the flow of its text.
    Inline {
        source: Flow,
        defines: bool,
    },
}

/// A template that is running.
#[derive(Clone)]
pub(super) struct Frame {
    pub unit: Rc<Unit>,
    pub entered: Entered,
    /// The next instruction, while another frame runs.
    pub resume: u32,
    /// Where its locals and its output start.
    pub locals: usize,
    pub(super) output: usize,
    /// The nearest call that is written in a file.
    pub(super) caller: Place,
    /// The flow of the name that it was called by.
    pub name: Flow,
}

/// What is left of a `range`.
pub(super) struct Turns {
    pub(super) items: Items,
    pub(super) flow: Flow,
}

pub(super) enum Items {
    List(List, Range<usize>),
    Bytes(Str, Range<usize>),
    Map(std::vec::IntoIter<(Str, Entry)>, MapType),
    Count(Range<i64>, IntType),
}

/// The Jinja files of one render.
#[derive(Default)]
pub(crate) struct Files {
    /// A `minijinja::Environment`. Naming the type would link its destructor into every program.
    pub(crate) environment: Option<Box<dyn Any>>,
    /// How many are running, each on the call stack.
    pub(crate) running: u32,
}
