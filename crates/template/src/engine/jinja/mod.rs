//! Jinja templates, run by minijinja in a frame of the engine, so that they and Go templates can call each other.

mod calls;
mod chains;
mod environment;
mod errors;
mod flows;
mod nesting;
mod render;
mod run;
mod values;

use std::any::Any;

use super::Engine;
use super::report::{self, Fault};
use super::state::Files;
use crate::syntax::{ParseError, Site};
use crate::{Error, Extra, Failure, Frame, Template};

/// The only way to minijinja, so that a program without it links none of it.
#[derive(Clone, Copy)]
pub(crate) struct Jinja {
    add: fn(&mut Files, &str, &Template) -> Result<(), ParseError>,
    run: fn(&mut Engine<'_>) -> Result<(), Fault>,
}

impl Jinja {
    pub const LINKED: Self = Self { add: environment::add, run: render::run };
}

impl Engine<'_> {
    fn linked_jinja(&self) -> Option<Jinja> {
        <dyn Any>::downcast_ref(self.context.extras.jinja?).copied()
    }

    pub(super) fn add_jinja(&mut self, name: &str, template: &Template) -> Result<(), Error> {
        let Some(jinja) = self.linked_jinja() else {
            let failure = Failure::Needs(Extra::Jinja);
            let frame = Frame::new(Some(name), name, b"", 0..0);
            let wording = format!("{name}: {failure}");
            return Err(Error::new(failure, vec![frame], wording));
        };
        (jinja.add)(&mut self.jinja, name, template).map_err(|error| report::parse_error(name, template, error))
    }

    /// Writes the output of the Jinja file in the top frame.
    pub(super) fn run_jinja(&mut self) -> Result<(), Fault> {
        let needs = || Fault::at(Site::default(), Failure::Needs(Extra::Jinja));
        (self.linked_jinja().ok_or_else(needs)?.run)(self)
    }
}
