//! What a trace and the templates' text say about the keys behind an object.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_chart::{Change, ValuePath};
use chartroom_explain::path_of;
use chartroom_template::{Kind, Reach, Trace};
use chartroom_value::Flow;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Keys;
use crate::objects::Objects;
use crate::renders::Traced;

/// A key that a template names within this many lines of a field's name may be the one that fills it.
const NEAR_LINES: usize = 2;

/// The values that a render used.
#[derive(Default)]
pub struct Reads(FxHashSet<ValuePath>);

impl Reads {
    pub fn new(traced: Option<&Traced>) -> Self {
        let Some((traced, trace)) = traced.and_then(|traced| Some((traced, traced.trace()?))) else {
            return Self::default();
        };
        let live = trace.live();
        let values = live.iter().filter(|flow| matches!(trace.kind(*flow), Kind::Value { present: true, .. }));
        let readings = traced.history.switches.iter().flat_map(|it| it.conditions.iter().chain(&it.tags));
        let deletions = traced.history.events.iter().filter(|event| matches!(event.change, Change::Deleted(_)));
        let paths = values.map(|flow| as_users_path(path_of(trace, flow)));
        Self(paths.chain(readings.map(|it| it.path.clone())).chain(deletions.map(|it| it.path.clone())).collect())
    }

    pub fn has(&self, path: &ValuePath) -> bool {
        self.0.contains(path)
    }
}

/// A subchart's copy of a global has the path of the global.
fn as_users_path(mut path: ValuePath) -> ValuePath {
    let global = crate::paths::keys_of(&path.0).position(|key| key == "global");
    path.0.drain(..global.unwrap_or(0));
    path
}

/// Indexes of keys.
type KeySet = Rc<FxHashSet<usize>>;

/// Answers which keys of the new chart bear on an object, or on a word in it.
pub struct Hints<'a> {
    keys: &'a Keys,
    objects: Objects,
    traced: Option<Traced>,
    known: RefCell<FxHashMap<(String, Option<String>), KeySet>>,
    /// What each line of a template's output was computed from.
    lines: RefCell<FxHashMap<String, Vec<Vec<Flow>>>>,
}

impl<'a> Hints<'a> {
    /// `traced` is the render that gave `objects`.
    pub fn new(keys: &'a Keys, objects: Objects, traced: Option<Traced>) -> Self {
        Self { keys, objects, traced, known: RefCell::default(), lines: RefCell::default() }
    }

    /// The keys behind the lines of `object` that have `word`, or with no word behind all of it.
    pub fn behind(&self, object: &str, word: Option<&str>) -> KeySet {
        let mut known = self.known.borrow_mut();
        let entry = known.entry((object.to_owned(), word.map(str::to_owned)));
        entry.or_insert_with(|| self.find(object, word).into()).clone()
    }

    fn find(&self, object: &str, word: Option<&str>) -> FxHashSet<usize> {
        let mut found = FxHashSet::default();
        let written_by = self.objects.0.get(object).map(|object| &object.document.template);
        // An object that is not rendered yet may come from any template of its kind.
        let kind = format!("kind: {}", object.split('/').next().unwrap_or_default());
        for (name, template) in &self.keys.templates {
            if !written_by.map_or_else(|| template.text.lines().any(|line| line.trim() == kind), |own| own == name) {
                continue;
            }
            let lines = template.text.lines().enumerate();
            let with_word: Vec<_> =
                lines.filter(|(_, line)| word.is_some_and(|word| has_label(line.as_bytes(), word))).collect();
            let is_near = |line: usize| with_word.iter().any(|(other, _)| other.abs_diff(line) <= NEAR_LINES);
            found.extend(
                template.mentions.iter().filter(|(line, _)| word.is_none() || is_near(*line)).map(|(_, key)| *key),
            );
        }
        if let (Some(name), Some(traced)) = (written_by, &self.traced)
            && let Some(trace) = traced.trace()
        {
            let sources = match word {
                None => trace.sources([trace.output(name)], Reach::Control),
                Some(word) => trace.sources(self.flows_of_lines(traced, trace, name, word), Reach::Data),
            };
            for flow in sources.into_iter().filter(|flow| matches!(trace.kind(*flow), Kind::Value { .. })) {
                let path = as_users_path(path_of(trace, flow)).0;
                found.extend(self.keys.index(&path));
                found.extend(self.keys.index(&path[..path.len().saturating_sub(1)]).filter(|_| word.is_none()));
            }
        }
        found
    }

    fn flows_of_lines(&self, traced: &Traced, trace: &Trace, template: &str, word: &str) -> Vec<Flow> {
        let Some(output) = traced.execution.outputs.iter().find(|output| output.template == template) else {
            return Vec::new();
        };
        let mut lines = self.lines.borrow_mut();
        let flows = lines.entry(template.into());
        let flows = flows.or_insert_with(|| trace.lines().of(template).into_iter().map(|line| line.flows).collect());
        let with_word = flows.iter().enumerate().zip(output.text.lines()).filter(|(_, line)| has_label(line, word));
        // A variable has its value on the line after its name.
        let count = |line: &[u8]| if line.contains_str("name:") { 2 } else { 1 };
        with_word.flat_map(|((index, _), line)| flows[index..].iter().take(count(line)).flatten().copied()).collect()
    }
}

/// Whether `line` has `word` as a whole word, and not as a key that a template reads.
fn has_label(line: &[u8], word: &str) -> bool {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_');
    let is_whole =
        |start: usize| !line[..start].last().is_some_and(is_part) && !line.get(start + word.len()).is_some_and(is_part);
    !word.is_empty() && line.find_iter(word).any(is_whole)
}
