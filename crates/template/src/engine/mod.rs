//! Runs a chart's templates.

mod calls;
mod fields;
mod inline;
pub mod inspect;
mod jinja;
mod machine;
mod report;
mod state;

use std::rc::Rc;

use chartroom_value::{Flow, Map};
pub(crate) use jinja::Jinja;
use rustc_hash::FxHashMap;
pub use state::{Engine, Watcher};

use self::state::{Entered, Files};
use crate::operand::Operand;
use crate::trace::Recorder;
use crate::units::{Unit, Units};
use crate::{Context, Error, Syntax, Template, Trace};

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
            watcher: None,
            jinja: Files::default(),
            refuses_missing_keys: false,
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

    /// Go's `missingkey=error`.
    pub fn refuse_missing_keys(&mut self, refuses: bool) {
        self.refuses_missing_keys = refuses;
    }

    /// Traces what follows. `values` must be the map that the top chart's templates see as `.Values`.
    pub fn trace(&mut self, values: &Map) {
        self.recorder = Some(Box::new(Recorder::new(values)));
    }

    /// Shows `watcher` each instruction that follows.
    pub fn watch(&mut self, watcher: Option<Watcher>) {
        self.watcher = watcher;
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
