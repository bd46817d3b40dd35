//! The parts of a file that never ran, and what kept each out.

use std::ops::Range;
use std::rc::Rc;

use chartroom_value::{Str, Value, go};
use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::reads::{Reads, ValueRead};
use super::replay::{Replay, TemplateLine, WatchedFile, watched};
use crate::engine::state::Watch;
use crate::syntax::{Action, Op, Site};
use crate::{Engine, Template};

/// What a replay did with one file.
pub struct Coverage {
    /// Whether any template ran. One that does not parse keeps all from running.
    pub has_begun: bool,
    /// Whether the file was rendered by itself, as those are not whose name starts with `_`.
    pub is_rendered: bool,
    /// In the order of the text.
    pub unreached: Vec<Unreached>,
    /// The reads of values that found nothing, or that never ran.
    pub unanswered: Vec<ValueRead>,
}

/// Text that never ran.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreached {
    /// Its bytes.
    pub range: Range<usize>,
    /// What kept it out.
    pub cause: Cause,
}

/// Why some text never ran.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A test always went the other way.
    Test {
        /// The test, or the operand of its `and` or `or` that decided.
        deciding: Range<usize>,
        /// Whether that is all of the test that opens this very text.
        is_plain: bool,
        /// What it was, such as `false` or `empty`.
        outcome: &'static str,
    },
    /// Nothing called the template of this name.
    Uncalled(Str),
    /// Another file defines the same name, and wins.
    Replaced(Str, TemplateLine),
    /// A failure, a `break` or a `continue` came first.
    Left,
}

/// What became of one instruction.
#[derive(Clone, Copy, Default)]
struct Tally {
    has_run: bool,
    /// For a test, whether it ever went on to the next instruction, and whether it ever went elsewhere.
    has_stayed: bool,
    has_jumped: bool,
    /// For a test, what the value was.
    outcome: Option<&'static str>,
}

struct Counter {
    file: WatchedFile,
    template: Rc<Template>,
    tallies: Vec<Tally>,
    /// The instruction that has just run, if it is a test in this file.
    last_test: Option<usize>,
    /// The winners of the file's names that another file defines too. There are none until the render begins.
    replaced: Option<FxHashMap<Str, TemplateLine>>,
    reads: Reads,
}

fn outcome(value: &Value) -> &'static str {
    match value {
        Value::Bool(true) => "true",
        Value::Bool(false) => "false",
        Value::Nil => "not set",
        _ if value.is_truthy() => "set",
        Value::Int(..) | Value::Float(_) | Value::Complex(..) => "0",
        _ => "empty",
    }
}

impl Watch for Counter {
    fn before_instruction(&mut self, engine: &mut Engine<'_>) {
        self.replaced.get_or_insert_with(|| {
            let names = self.template.code.definitions.iter().map(|(name, _)| name);
            let winners = names.filter_map(|name| Some((name.clone(), engine.definition_of(name)?)));
            winners.filter(|(_, winner)| !self.file.has_name(&winner.template)).collect()
        });
        let index = engine.running().resume as usize;
        if let Some(test) = self.last_test.take() {
            let tally = &mut self.tallies[test];
            *(if index == test + 1 { &mut tally.has_stayed } else { &mut tally.has_jumped }) = true;
        }
        if !self.file.is_running(engine) {
            return;
        }
        let tally = &mut self.tallies[index];
        tally.has_run = true;
        match (self.template.code.instructions[index].op, engine.stack.last()) {
            (Op::Branch { .. } | Op::Range { .. } | Op::Decide { .. }, Some(tested)) => {
                let seen = outcome(&tested.value);
                let in_general = if tested.value.is_truthy() { "set" } else { "false or empty" };
                tally.outcome = Some(if tally.outcome.is_none_or(|before| before == seen) { seen } else { in_general });
                self.last_test = Some(index);
            }
            (Op::Field { start, end }, Some(receiver)) => {
                self.reads.note(engine, &receiver.value, start as usize..end as usize);
            }
            _ => {}
        }
    }
}

/// The actions that end an arm of a block and the whole block, by their indexes.
#[derive(Clone, Copy, Default)]
struct Ends {
    arm: usize,
    block: usize,
}

impl Outline {
    /// What a replay does with this file.
    pub fn coverage(&self, replay: Replay) -> Coverage {
        let counter = Counter {
            file: WatchedFile::of(self),
            template: self.template.clone(),
            tallies: vec![Tally::default(); self.instructions().len()],
            last_test: None,
            replaced: None,
            reads: Reads::default(),
        };
        watched(counter, replay, |counter| {
            let tallies = &counter.tallies;
            let is_loaded = counter.replaced.as_ref().filter(|_| !self.names.is_empty() && self.parses());
            let unreached = is_loaded.map(|replaced| self.unreached(tallies, replaced)).unwrap_or_default();
            Coverage {
                has_begun: counter.replaced.is_some(),
                is_rendered: tallies.first().is_some_and(|first| first.has_run),
                unreached,
                unanswered: std::mem::take(&mut counter.reads).unanswered(self),
            }
        })
    }

    fn ends(&self) -> Vec<Ends> {
        let mut ends = vec![Ends::default(); self.actions.len()];
        let mut blocks: Vec<Vec<usize>> = Vec::new();
        for (index, action) in self.actions.iter().enumerate() {
            match self.word(action, 0) {
                b"if" | b"with" | b"range" | b"define" | b"block" => blocks.push(vec![index]),
                b"else" => blocks.last_mut().into_iter().for_each(|arms| arms.push(index)),
                b"end" => {
                    let arms = blocks.pop().unwrap_or_default();
                    for (&arm, &next) in arms.iter().zip(arms.iter().skip(1).chain([&index])) {
                        ends[arm] = Ends { arm: next, block: index };
                    }
                }
                _ => {}
            }
        }
        ends
    }

    fn unreached(&self, tallies: &[Tally], replaced: &FxHashMap<Str, TemplateLine>) -> Vec<Unreached> {
        let ends = self.ends();
        let site = |action: usize| self.actions[action].site;
        let mut found = Vec::new();
        let mut add =
            |start: u32, end: u32, cause| found.push(Unreached { range: start as usize..end as usize, cause });
        for (index, (instruction, tally)) in self.instructions().iter().zip(tallies).enumerate() {
            let Some(opening) = self.action_at(instruction.site.start) else { continue };
            let action = &self.actions[opening];
            let Ends { arm, block } = ends[opening];
            match instruction.op {
                Op::Branch { .. } | Op::Range { .. } if tally.has_stayed != tally.has_jumped => {
                    let Some(test) = self.test(action) else { continue };
                    let deciding = self.deciding(index, test, tallies);
                    let is_plain = tally.has_jumped && deciding == test.range();
                    let cause = Cause::Test { deciding, is_plain, outcome: tally.outcome.unwrap_or_default() };
                    if tally.has_jumped {
                        add(action.site.end, site(arm).start, cause);
                    } else if arm != block {
                        add(site(arm).start, site(block).start, cause);
                    }
                }
                Op::Skip(_) if !tallies[index + 1].has_run => {
                    let name = self.defined_name(action);
                    let winner = replaced.get(&name).cloned();
                    let cause = winner.map_or(Cause::Uncalled(name.clone()), |winner| Cause::Replaced(name, winner));
                    add(action.site.end, site(block).start, cause);
                }
                _ => {}
            }
        }
        found.sort_by_key(|it| it.range.start);
        // A `block` in text that never ran was not called either.
        found.dedup_by(|inner, outer| inner.range.end <= outer.range.end);
        found.extend(self.left_behind(tallies, &found));
        found.retain(|it| !go::trim_space(&self.source()[it.range.clone()]).is_empty());
        found.sort_by_key(|it| it.range.start);
        found
    }

    fn defined_name(&self, action: &Action) -> Str {
        let quoted = action.tokens.get(1).map(|token| self.template.text(token.site));
        quoted.and_then(go::unquote).unwrap_or_default().into()
    }

    /// The operand that always decided the `and` or `or` which the instruction at `index` tests, or else all of `test`.
    fn deciding(&self, index: usize, test: Site, tallies: &[Tally]) -> Range<usize> {
        let Some(Op::Decided { stops_on }) = index.checked_sub(1).map(|last| self.instructions()[last].op) else {
            return test.range();
        };
        let earlier = self.instructions()[..index].iter().zip(&tallies[..index]).rev();
        let within = earlier.take_while(|(it, _)| it.site.start >= test.start);
        let is_own = |op| matches!(op, Op::Decide { piped: false, end, .. } if end as usize == index - 1);
        let operands: Vec<_> = within.filter(|(it, _)| is_own(it.op)).collect();
        // A true `and` and a false `or` take all of their operands.
        let Some((last, tally)) = operands.first().filter(|_| tallies[index].has_stayed == stops_on) else {
            return test.range();
        };
        match operands.iter().filter(|(_, tally)| tally.has_jumped).collect::<Vec<_>>()[..] {
            [(only, _)] if !tally.has_stayed => only.site.range(),
            [] => {
                let rest = &self.source()[last.site.end as usize..test.end as usize];
                test.end as usize - rest.trim_ascii_start().len()..test.end as usize
            }
            _ => test.range(),
        }
    }

    /// What else never ran of the templates that began to, given the text that is `explained`.
    fn left_behind(&self, tallies: &[Tally], explained: &[Unreached]) -> Vec<Unreached> {
        let mut left: Vec<Unreached> = Vec::new();
        let mut is_open = false;
        let mut done = 0;
        let mut end_of_definition = 0;
        for (index, (instruction, tally)) in self.instructions().iter().zip(tallies).enumerate() {
            let range = match instruction.op {
                Op::Skip(end) => {
                    end_of_definition = end_of_definition.max(end as usize);
                    is_open = false;
                    continue;
                }
                Op::Return => {
                    is_open = false;
                    continue;
                }
                Op::Jump(_) => continue,
                Op::Text => instruction.site.range(),
                _ => self.action_at(instruction.site.start).map_or(0..0, |at| self.actions[at].site.range()),
            };
            // Only the first instruction of an action tells whether that began.
            if range.start < done {
                continue;
            }
            done = range.end;
            let around = explained.get(explained.partition_point(|it| it.range.end <= range.start));
            let is_explained = around.is_some_and(|it| it.range.start <= range.start);
            let has_begun = index < end_of_definition || tallies[0].has_run;
            let is_left = !tally.has_run && !is_explained && has_begun;
            match left.last_mut() {
                Some(last) if is_left && is_open => last.range.end = range.end,
                _ if is_left => left.push(Unreached { range, cause: Cause::Left }),
                _ => {}
            }
            is_open = is_left;
        }
        left
    }
}
