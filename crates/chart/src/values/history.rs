//! What happened to values on their way to the templates.

use std::mem::{Discriminant, discriminant};

use chartroom_value::{Entry, Map, Origin, Value};
use rustc_hash::FxHashSet;

use crate::ValuePath;

/// Helm's warnings and, on request, a record of every merge.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// What Helm would print on standard error, each once.
    pub warnings: Vec<String>,
    /// In the order that they happened. Empty unless recording.
    pub events: Vec<Event>,
    /// One for each declared dependency of an enabled chart. Empty unless recording.
    pub switches: Vec<Switch>,
    recording: bool,
    // Helm merges the same defaults several times over.
    seen_events: FxHashSet<(ValuePath, Discriminant<Change>, Origin, Origin)>,
    seen_warnings: FxHashSet<String>,
}

/// Something that happened to one value.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Which value, with aliases applied.
    pub path: ValuePath,
    /// The key that prevailed: the winner, the null, or the one that was copied.
    pub origin: Origin,
    /// What that key did.
    pub change: Change,
}

/// What a key did.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// It replaced this entry, and all within it.
    Beat(Entry),
    /// Its map was merged with the weaker one whose key is here.
    Joined(Origin),
    /// It is a null, and went together with this default.
    Deleted(Entry),
    /// It is a null in a chart's defaults, which Helm 4 leaves out.
    Dropped,
    /// It came down from the parent chart's `global`.
    Inherited,
    /// `import-values` offered it to the parent chart from this path. A later event says if it lost.
    Imported(ValuePath),
}

/// How a dependency came to be on or off.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    /// Where the dependency's values are.
    pub dependency: ValuePath,
    /// The outcome.
    pub enabled: bool,
    /// What its tags looked at. Any that is true turns it on; failing that, any that is false turns it off.
    pub tags: Vec<Reading>,
    /// What its condition looked at, up to the first boolean, which overrules the tags.
    pub conditions: Vec<Reading>,
}

/// A value that a tag or a condition looked at.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// Where it looked.
    pub path: ValuePath,
    /// What it found.
    pub entry: Option<Entry>,
}

impl Reading {
    /// The boolean that it found. Anything else has no effect.
    pub fn flag(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.entry.as_ref()?.value { Some(flag) } else { None }
    }
}

impl History {
    /// A history that keeps events and switches too. The default one keeps only warnings.
    pub fn recording() -> Self {
        Self { recording: true, ..Self::default() }
    }

    /// Whether events and switches are kept.
    pub fn is_recording(&self) -> bool {
        self.recording
    }

    pub(crate) fn warn(&mut self, warning: String) {
        if self.seen_warnings.insert(warning.clone()) {
            self.warnings.push(warning);
        }
    }

    pub(crate) fn record(&mut self, path: &ValuePath, origin: Origin, change: impl FnOnce() -> Change) {
        if !self.recording {
            return;
        }
        let mut change = change();
        let other = match &mut change {
            Change::Beat(loser) | Change::Deleted(loser) => {
                loser.value = loser.value.deep_copy();
                Some(loser.origin)
            }
            Change::Joined(weaker) => Some(*weaker),
            Change::Dropped | Change::Inherited | Change::Imported(_) => None,
        };
        let met_itself = other == Some(origin) && origin != Origin::NONE;
        if !met_itself
            && self.seen_events.insert((path.clone(), discriminant(&change), origin, other.unwrap_or(origin)))
        {
            self.events.push(Event { path: path.clone(), origin, change });
        }
    }

    /// Records that `winner` met `loser`, and returns their maps if they are to be merged.
    pub(crate) fn meet<'a>(
        &mut self,
        path: &ValuePath,
        winner: &'a Entry,
        loser: &'a Entry,
    ) -> Option<(&'a Map, &'a Map)> {
        let maps = winner.value.as_map().zip(loser.value.as_map());
        self.record(path, winner.origin, || match maps {
            Some(_) => Change::Joined(loser.origin),
            None => Change::Beat(loser.clone()),
        });
        maps
    }
}
