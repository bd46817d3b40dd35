//! `tpl`: running text as a template.

use std::cell::RefCell;
use std::rc::Rc;

use chartroom_value::{Flow, Str, go};
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::Engine;
use super::machine::Progress;
use super::report::INLINE_NAME;
use super::state::Entered;
use crate::operand::Operand;
use crate::units::{Unit, Units};
use crate::{Failure, Position, Syntax, Template};

/// How much text the cache of parses may hold before it starts afresh.
const CACHED_BYTES: usize = 4 << 20;

/// What one cached parse costs besides its text.
const ENTRY_BYTES: usize = 256;

#[derive(Default)]
struct Parses {
    units: FxHashMap<Str, Rc<Unit>>,
    bytes: usize,
}

thread_local! {
    static PARSES: RefCell<Parses> = RefCell::default();
}

fn parse(text: &Str) -> Rc<Unit> {
    PARSES.with_borrow_mut(|parses| {
        if let Some(unit) = parses.units.get(text) {
            return unit.clone();
        }
        let template = Template::parse(text.clone(), Syntax::Go);
        let unit = Rc::new(Unit { name: INLINE_NAME.into(), body: template.code.top, template, file: None });
        parses.bytes += text.len() + ENTRY_BYTES;
        if parses.bytes > CACHED_BYTES {
            *parses = Parses::default();
        } else {
            parses.units.insert(text.clone(), unit.clone());
        }
        unit
    })
}

impl Engine<'_> {
    pub(super) fn start_inline(&mut self, text: Str, source: Flow, dot: Operand) -> Result<Progress, Failure> {
        if memmem::find(&text, b"{{").is_none() && memmem::find(&text, b"<no value>").is_none() {
            self.context.budget.spend_steps(text.len() as u64 / 64)?;
            self.stack.push(Operand::new(text.into(), source));
            return Ok(Progress::Continue);
        }
        // Instructions take several times the room of their source.
        self.context.budget.afford(text.len() as u64, 16)?;
        self.context.budget.spend_steps(text.len() as u64 / 4)?;
        let unit = parse(&text);
        if let Some(error) = unit.template.error(self.context.helm) {
            let quoted = go::quote(&text);
            let line = Position::of(&text, error.offset).line;
            let message = format!("cannot parse template {quoted}: template: {INLINE_NAME}:{line}: {}", error.message);
            return Err(Failure::new(message));
        }
        let mut defined = Units::default();
        for (name, body) in &unit.template.code.definitions {
            if !body.blank || self.unit(name).is_none() {
                defined.define(Unit { name: name.clone(), template: unit.template.clone(), file: None, body: *body });
            }
        }
        let defines = !defined.is_empty();
        if defines {
            // Each lookup searches these in turn.
            self.context.budget.spend_steps(self.inline_units.len() as u64 * 16)?;
            self.inline_units.push(defined);
        }
        let source = self.recorder.as_mut().map_or(source, |recorder| recorder.inline(&unit.template, source));
        self.enter(unit, dot, Entered::Inline { source, defines })?;
        Ok(Progress::Switched)
    }
}
