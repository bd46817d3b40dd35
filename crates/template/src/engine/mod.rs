//! Runs a chart's templates.

mod calls;
mod fields;
mod inline;
mod jinja;
mod machine;
mod report;

use std::rc::Rc;

use chartroom_value::{Flow, Map, Str, Value};
use rustc_hash::FxHashMap;

pub(crate) use fields::field;
pub(crate) use jinja::Jinja;
use machine::{Entered, Frame, Turns};

use crate::syntax::Body;
use crate::trace::Recorder;
use crate::{Context, Error, Syntax, Template, Trace};

/// A value on the stack or in a variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Operand {
    pub value: Value,
    pub flow: Flow,
    /// Whether Go would hold it as an `interface {}`. A boxed nil has no fields and fits no typed parameter.
    pub boxed: bool,
}

impl Operand {
    pub fn new(value: Value, flow: Flow) -> Self {
        Self { value, flow, boxed: false }
    }
}

/// Something that can be run by name: a file or a `define`.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub name: Str,
    pub template: Rc<Template>,
    /// The index of its file. The text given to `tpl` has none.
    pub file: Option<u32>,
    pub body: Body,
}

/// Units by name.
#[derive(Debug, Default)]
pub(crate) struct Units(FxHashMap<Str, Rc<Unit>>);

impl Units {
    pub fn get(&self, name: &[u8]) -> Option<&Rc<Unit>> {
        self.0.get(name)
    }

    fn define(&mut self, unit: Unit) {
        if !unit.body.blank || !self.0.contains_key(&unit.name) {
            self.0.insert(unit.name.clone(), Rc::new(unit));
        }
    }
}

/// One render of a set of template files, which share their `define`s and whatever they change in their values.
pub struct Engine<'a> {
    pub(crate) context: Context<'a>,
    files: Vec<(String, Rc<Template>)>,
    units: Units,
    /// What the `tpl` calls under way define, outermost first.
    inline_units: Vec<Units>,
    /// How many `include`s of each name are under way.
    inclusions: FxHashMap<Str, u32>,
    frames: Vec<Frame>,
    stack: Vec<Operand>,
    locals: Vec<Operand>,
    loops: Vec<Turns>,
    arguments: Vec<Value>,
    output: Vec<u8>,
    recorder: Option<Box<Recorder>>,
    jinja: jinja::Files,
}

impl<'a> Engine<'a> {
    /// An engine with no files.
    pub fn new(context: Context<'a>) -> Self {
        Self {
            context,
            files: Vec::new(),
            units: Units::default(),
            inline_units: Vec::new(),
            inclusions: FxHashMap::default(),
            frames: Vec::new(),
            stack: Vec::new(),
            locals: Vec::new(),
            loops: Vec::new(),
            arguments: Vec::new(),
            output: Vec::new(),
            recorder: None,
            jinja: jinja::Files::default(),
        }
    }

    /// Adds a file, or reports its syntax error. Its `define`s replace those of earlier files.
    pub fn add(&mut self, name: &str, template: &Rc<Template>) -> Result<(), Error> {
        if let Some(error) = template.error(self.context.helm) {
            return Err(report::parse_error(name, template, error));
        }
        if template.syntax() == Syntax::Jinja {
            self.add_jinja(name, template)?;
        }
        let file = Some(self.files.len() as u32);
        self.files.push((name.to_owned(), template.clone()));
        let top = (name.into(), template.code.top);
        for (name, body) in [top].into_iter().chain(template.code.definitions.iter().cloned()) {
            self.units.define(Unit { name, template: template.clone(), file, body });
        }
        Ok(())
    }

    /// Traces what follows. `values` must be the map that the top chart's templates see as `.Values`.
    pub fn trace(&mut self, values: &Map) {
        self.recorder = Some(Box::new(Recorder::new(values)));
    }

    /// The text of the file `name`, with `dot` as `.`.
    pub fn render(&mut self, name: &str, dot: &Map) -> Result<Vec<u8>, Error> {
        let dot = Operand::new(dot.clone().into(), Flow::NONE);
        let unit = self.unit(name.as_bytes()).ok_or_else(|| report::no_such_file(name))?;
        self.run(unit, dot, Entered::File).inspect_err(|_| self.abandon())?;
        Ok(std::mem::take(&mut self.output))
    }

    /// Ends the render. The trace is missing if none was asked for, or if it grew too large to keep.
    pub fn finish(self) -> Option<Trace> {
        self.recorder?.finish(self.files, self.units, self.context.cycles)
    }

    fn unit(&self, name: &[u8]) -> Option<Rc<Unit>> {
        self.inline_units.iter().rev().chain([&self.units]).find_map(|units| units.get(name)).cloned()
    }

    /// Forgets the calls that an error cut short.
    fn abandon(&mut self) {
        self.inline_units.clear();
        self.inclusions.clear();
        self.frames.clear();
        self.stack.clear();
        self.locals.clear();
        self.loops.clear();
        self.output.clear();
    }
}
