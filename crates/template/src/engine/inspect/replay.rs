//! Repeating a render with a watcher.

use std::cell::RefCell;
use std::rc::Rc;

use super::outline::Outline;
use crate::engine::state::{Frame, Watch, Watcher};
use crate::units::Unit;
use crate::{Engine, Position};

/// Renders once more, exactly as before, with this watcher in the engine.
pub type Replay<'a> = &'a dyn Fn(Watcher);

/// Replays with `watch`, and then reads what it saw.
pub(super) fn watched<W: Watch + 'static, T>(watch: W, replay: Replay, read: impl FnOnce(&mut W) -> T) -> T {
    let shared = Rc::new(RefCell::new(watch));
    replay(Watcher(shared.clone()));
    read(&mut shared.borrow_mut())
}

/// A line of a template file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TemplateLine {
    /// The name that the file was added under.
    pub template: String,
    /// Counted from 1.
    pub line: u32,
}

impl Engine<'_> {
    /// The line of the instruction at `index` in the file of `unit`. Text given to `tpl` has none.
    pub(super) fn line_of(&self, unit: &Unit, index: u32) -> Option<TemplateLine> {
        let offset = unit.template.code.instructions.get(index as usize)?.site.start;
        let line = Position::of(unit.template.source(), offset as usize).line;
        Some(TemplateLine { template: self.files[unit.file? as usize].0.clone(), line })
    }

    /// The line of the `define` that `name` stands for, of all that have this name.
    pub(super) fn definition_of(&self, name: &[u8]) -> Option<TemplateLine> {
        let unit = self.units.get(name)?;
        self.line_of(unit, unit.body.start.saturating_sub(1))
    }

    pub(super) fn running(&self) -> &Frame {
        self.frames.last().expect("instructions run in a frame")
    }
}

/// Tells the file of an [`Outline`] from the engine's other files.
pub(super) struct WatchedFile {
    source: chartroom_value::Str,
    names: Vec<String>,
    /// By the index of a file in the engine.
    is_watched: Vec<bool>,
}

impl WatchedFile {
    pub fn of(outline: &Outline) -> Self {
        Self { source: outline.source().clone(), names: outline.names.clone(), is_watched: Vec::new() }
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    /// Whether the next instruction is one of the file's.
    pub fn is_running(&mut self, engine: &Engine<'_>) -> bool {
        if self.is_watched.len() != engine.files.len() {
            let files = engine.files.iter();
            self.is_watched = files.map(|(name, it)| self.has_name(name) && *it.source() == self.source).collect();
        }
        engine.running().unit.file.is_some_and(|file| self.is_watched[file as usize])
    }
}
