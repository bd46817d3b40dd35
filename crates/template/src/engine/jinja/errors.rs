//! minijinja's errors as the engine's.

use std::error::Error as _;
use std::iter::successors;
use std::rc::Rc;

use minijinja::{Error, ErrorKind};

use super::nesting::Checks;
use crate::engine::Engine;
use crate::engine::report::Fault;
use crate::engine::state::{Entered, Frame};
use crate::syntax::Site;
use crate::units::Unit;
use crate::{Failure, Limit, Template};

/// Each `{% include %}` wraps the error of the file that it ran.
fn chain(error: &Error) -> impl Iterator<Item = &Error> {
    successors(Some(error), |&error| error.source()?.downcast_ref())
}

pub(super) fn message(error: &Error) -> String {
    error.detail().map_or_else(|| error.kind().to_string(), str::to_owned)
}

pub(super) fn site(error: &Error, template: &Template) -> Site {
    let checks = Checks::of(template.source());
    let range = error.range().map(|range| checks.written_offset(range.start)..checks.written_offset(range.end));
    let range = range.unwrap_or_else(|| {
        let lines = template.source().split_inclusive(|&byte| byte == b'\n');
        let start = lines.take(error.line().unwrap_or(1).saturating_sub(1)).map(<[u8]>::len).sum();
        start..start
    });
    // minijinja points at `.b.c` in `a.b.c`.
    let (before, rest) = template.source().split_at_checked(range.start).unwrap_or_default();
    let in_chain = |byte: &&u8| rest.starts_with(b".") && (byte.is_ascii_alphanumeric() || b"_.".contains(byte));
    Site::new(range.start - before.iter().rev().take_while(in_chain).count(), range.end)
}

pub(super) fn failure(error: &Error, out_of_fuel: Limit) -> Failure {
    let cause = chain(error).last().unwrap_or(error);
    match (cause.kind(), cause.detail()) {
        (ErrorKind::OutOfFuel, _) => out_of_fuel.into(),
        (ErrorKind::InvalidOperation, Some("recursion limit exceeded")) => Limit::Calls(MAX_MACRO_CALLS).into(),
        _ => Failure::Message(message(cause)),
    }
}

/// Replaces the Jinja frame at `depth` by one for each file that minijinja was in, stopped where it was. The frames
/// above are those of a call that failed.
pub(super) fn locate(engine: &mut Engine<'_>, depth: usize, error: &Error, mut fault: Fault) -> Fault {
    let running = engine.frames[depth - 1].clone();
    let is_innermost = engine.frames.len() == depth;
    let mut frames = Vec::new();
    // The outermost error is the starter's.
    for error in chain(error).skip(1) {
        let Some(unit) = error.name().and_then(|name| engine.jinja_unit(name)) else { continue };
        let site = site(error, &unit.template);
        let unit = Rc::new(Unit { template: unit.template.stopped_at(site), ..unit });
        let mut frame: Frame = running.clone();
        frame.unit = unit;
        frame.resume = 1;
        if !frames.is_empty() {
            frame.entered = Entered::Template;
        }
        frames.push(frame);
        if is_innermost {
            fault.site = site;
            fault.nil_pointer = error.kind() == ErrorKind::UndefinedError;
        }
    }
    engine.frames[depth - 1].resume = 1;
    if !frames.is_empty() {
        engine.frames.splice(depth - 1..depth, frames);
    }
    fault
}

impl Engine<'_> {
    /// The file that minijinja knows as `name`, even if a `define` has taken that name.
    pub(super) fn jinja_unit(&self, name: &str) -> Option<Unit> {
        let file = self.files.iter().rposition(|(file, _)| file == name)?;
        let template = self.files[file].1.clone();
        Some(Unit { name: name.into(), body: template.code.top, template, file: Some(file as u32) })
    }
}

/// How deeply macros may nest. Loops and `{% include %}` take a share.
pub(super) const MAX_MACRO_CALLS: u32 = 32;
