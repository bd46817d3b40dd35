//! The reads of values that found no key, for a check of their spelling.

use std::collections::BTreeMap;
use std::ops::Range;

use chartroom_value::{Map, Str, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Outline;
use crate::Engine;
use crate::syntax::Kind;

/// One field that a template takes from a map among the values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueRead {
    /// The field's name in the text.
    pub range: Range<usize>,
    /// The file whose `.Values` the map is within. There is none if the read never ran.
    pub template: Option<String>,
    /// The keys that lead from there to the map.
    pub parents: Vec<Str>,
}

/// The maps within one `.Values`, by their identities, each with its parent's and its key there. Holding a map keeps its
/// identity its own.
type Parents = FxHashMap<usize, (Map, Option<(usize, Str)>)>;

#[derive(Default)]
pub(super) struct Reads {
    /// The starts of the fields that were ever found.
    found: FxHashSet<usize>,
    /// Those that were not, by their starts. `None` is for a map that is not among the values.
    missed: BTreeMap<usize, Option<ValueRead>>,
    /// By the identity of a `.Values`.
    parents: FxHashMap<usize, Parents>,
}

fn parents_within(values: Map) -> Parents {
    let mut pending = std::collections::VecDeque::from([values.clone()]);
    let mut parents = Parents::from_iter([(values.identity(), (values, None))]);
    while let Some(holder) = pending.pop_front() {
        for (key, entry) in holder.entries().iter() {
            if let Some(map) = entry.value.as_map().filter(|map| !parents.contains_key(&map.identity())) {
                parents.insert(map.identity(), (map.clone(), Some((holder.identity(), key.clone()))));
                pending.push_back(map.clone());
            }
        }
    }
    parents
}

impl Reads {
    /// The running template is about to take the field that is named at `range` from `receiver`.
    pub fn note(&mut self, engine: &Engine<'_>, receiver: &Value, range: Range<usize>) {
        let name = &engine.running().unit.template.source()[range.clone()];
        let Some(map) = receiver.as_map() else { return };
        if map.contains(name) || crate::engine::fields::method(receiver, name).is_some() {
            self.found.insert(range.start);
        } else if !self.missed.contains_key(&range.start) {
            let read = self.keys_of(engine, map).map(|parents| {
                let template = Some(engine.frames[0].unit.name.to_string());
                ValueRead { range: range.clone(), template, parents }
            });
            self.missed.insert(range.start, read);
        }
    }

    /// The way to `map` from the `.Values` of the file that is being rendered.
    fn keys_of(&mut self, engine: &Engine<'_>, map: &Map) -> Option<Vec<Str>> {
        let values = engine.locals.first()?.value.as_map()?.get("Values")?.as_map()?.clone();
        let parents = self.parents.entry(values.identity()).or_insert_with(|| parents_within(values));
        let steps = std::iter::successors(parents.get(&map.identity())?.1.as_ref(), |(up, _)| parents[up].1.as_ref());
        let mut keys: Vec<_> = steps.map(|(_, key)| key.clone()).collect();
        keys.reverse();
        Some(keys)
    }

    /// The reads that never found their key. For those that did not run, the text after `.Values` has to tell the way.
    pub fn unanswered(mut self, outline: &Outline) -> Vec<ValueRead> {
        for action in &outline.actions {
            let mut chain: Option<Vec<Str>> = None;
            for token in &action.tokens {
                let is_field = token.kind == Kind::Field;
                let range = token.site.start as usize + 1..token.site.end as usize;
                let name = &outline.source()[range.clone()];
                chain = chain.filter(|keys| is_field && !token.after_space && keys.len() < chartroom_value::MAX_DEPTH);
                match &mut chain {
                    Some(keys) => {
                        let read = || ValueRead { range: range.clone(), template: None, parents: keys.clone() };
                        self.missed.entry(range.start).or_default().get_or_insert_with(read);
                        keys.push(name.into());
                    }
                    None => chain = (is_field && name == b"Values").then(Vec::new),
                }
            }
        }
        self.missed.into_values().flatten().filter(|read| !self.found.contains(&read.range.start)).collect()
    }
}
