//! The further conditions that stand behind a gate, and that would still keep a value out once it is open.

use std::ops::Range;

use chartroom_value::Flow;
use rustc_hash::FxHashMap;

use super::{Gate, MAX_STEPS, Walker};
use crate::Template;
use crate::functions::Role;
use crate::operand::Operand;
use crate::syntax::Op;
use crate::trace::{Kind, Skipped, Step, Trace};

/// How much walking all the gates of one question may take.
const MAX_WATCHED_STEPS: usize = 500_000;

/// The paths of values whose truth must change.
type Switches = Vec<Vec<Step>>;

/// Follows a walk, and notes the switches in the way of each value that it reads.
#[derive(Default)]
pub(super) struct Watcher {
    /// One for each template that is being walked, outermost first.
    frames: Vec<Frame>,
    /// The instructions of the outermost template whose reads count.
    skipped: Range<u32>,
    /// For each value, the switches of the read that has the fewest.
    reads: FxHashMap<Flow, Switches>,
}

#[derive(Default)]
struct Frame {
    index: u32,
    /// What each instruction of the present action has left on the stack.
    results: FxHashMap<u32, Operand>,
    /// The parts of the enclosing blocks, each with the switches that would let it run.
    parts: Vec<(Range<u32>, Switches)>,
}

/// The condition of one `if` or `with`. An expression is named by the index of its last instruction.
struct Condition<'a> {
    trace: &'a Trace,
    template: &'a Template,
    results: &'a FxHashMap<u32, Operand>,
}

impl Trace {
    /// For each of `gates` and each `wanted` value behind it, the paths of all the switches that keep the value from
    /// being read. Only conditions made of values, `and`, `or` and `not` are understood.
    pub fn switches(&self, gates: &[&Gate], wanted: impl Fn(Flow) -> bool) -> Vec<FxHashMap<Flow, Switches>> {
        let mut walker = Walker::new(self, &wanted);
        walker.steps = MAX_STEPS - MAX_WATCHED_STEPS;
        let mut watchers: FxHashMap<_, _> = gates.iter().map(|it| ((it.place, it.cause), Watcher::default())).collect();
        for choice in &self.graph.choices {
            if let Skipped::Code { template, instructions, locals } = &choice.skipped
                && let Some(watcher) = watchers.get_mut(&(choice.place, choice.cause))
            {
                let reads = std::mem::take(&mut watcher.reads);
                walker.watcher = Some(Watcher { frames: Vec::new(), skipped: instructions.clone(), reads });
                walker.walk(template, with_condition(template, instructions), locals.clone(), 0);
                *watcher = walker.watcher.take().unwrap_or_default();
            }
        }
        gates.iter().map(|gate| watchers[&(gate.place, gate.cause)].reads.clone()).collect()
    }
}

/// A skipped part of a block, from the start of the block's condition. `and` and `or` stop at the operand that
/// decides, so the render has not looked at all of that condition.
fn with_condition(template: &Template, part: &Range<u32>) -> Range<u32> {
    let opens_part = |&index: &u32| match template.code.instructions[index as usize].op {
        Op::Branch { otherwise, .. } => index + 1 == part.start || otherwise == part.start,
        _ => false,
    };
    (0..part.start).rfind(opens_part).map_or(part.start, |branch| action_start(template, branch))..part.end
}

/// The first instruction of the action that the one at `index` belongs to.
fn action_start(template: &Template, index: u32) -> u32 {
    let is_in_expression = |&index: &u32| {
        matches!(
            template.code.instructions[index as usize].op,
            Op::Constant(_)
                | Op::Load(_)
                | Op::Store { .. }
                | Op::Field { .. }
                | Op::Method { .. }
                | Op::Call { .. }
                | Op::Unbox
                | Op::Decide { .. }
                | Op::Decided { .. }
        )
    };
    (0..index).rev().take_while(is_in_expression).last().unwrap_or(index)
}

impl Walker<'_> {
    /// Tells the watcher, if there is one, that the instruction at `index` is next.
    pub(super) fn watch(&mut self, template: &Template, index: u32, calls: usize, stack: &[Operand]) {
        let Some(watcher) = &mut self.watcher else { return };
        // What a template reads is known from its first walk, but not the conditions of its later callers.
        self.included.clear();
        watcher.frames.resize_with(calls + 1, Frame::default);
        let frame = &mut watcher.frames[calls];
        frame.index = index;
        frame.parts.retain(|(part, _)| index < part.end);
        frame.results.extend(index.checked_sub(1).zip(stack.last().cloned()));
        match template.code.instructions[index as usize].op {
            Op::Branch { otherwise, end, .. } => {
                let condition = Condition { trace: self.trace, template, results: &frame.results };
                for (part, truth) in [(index + 1..otherwise, true), (otherwise..end, false)] {
                    frame.parts.extend(condition.needs(index - 1, truth).map(|switches| (part, switches)));
                }
                frame.results.clear();
            }
            Op::Text => frame.results.clear(),
            _ => {}
        }
    }
}

impl Watcher {
    pub fn read(&mut self, flow: Flow) {
        if !self.frames.first().is_some_and(|frame| self.skipped.contains(&frame.index)) {
            return;
        }
        let mut switches = Switches::new();
        for frame in &self.frames {
            for switch in frame.parts.iter().filter(|(part, _)| part.contains(&frame.index)).flat_map(|it| &it.1) {
                if !switches.contains(switch) {
                    switches.push(switch.clone());
                }
            }
        }
        if self.reads.get(&flow).is_none_or(|known| switches.len() < known.len()) {
            self.reads.insert(flow, switches);
        }
    }
}

impl Condition<'_> {
    fn op(&self, index: u32) -> Op {
        self.template.code.instructions[index as usize].op
    }

    /// The switches that would give the expression this `truth`, if they are known.
    fn needs(&self, index: u32, truth: bool) -> Option<Switches> {
        match self.op(index) {
            Op::Unbox | Op::Store { .. } => self.needs(index.checked_sub(1)?, truth),
            Op::Call { function, .. } if function.names[0] == "not" => self.needs(index.checked_sub(1)?, !truth),
            Op::Decided { stops_on } => {
                let is_own = |&earlier: &u32| matches!(self.op(earlier), Op::Decide { end, .. } if end == index);
                let ends = (action_start(self.template, index)..index).filter(is_own).chain([index]);
                let operands: Vec<_> = ends.map(|end| self.needs(end.checked_sub(1)?, truth)).collect();
                match truth == stops_on {
                    // One operand is enough, and one that is not understood may be that one already.
                    true => operands.into_iter().collect::<Option<Vec<_>>>()?.into_iter().min_by_key(Vec::len),
                    false => Some(operands.into_iter().flatten().flatten().collect()),
                }
            }
            _ => {
                let path = self.path(index)?;
                Some(if self.results.get(&index)?.value.is_truthy() == truth { Vec::new() } else { vec![path] })
            }
        }
    }

    /// The value that the expression is, which need not exist.
    fn path(&self, index: u32) -> Option<Vec<Step>> {
        let flow = self.results.get(&index)?.flow;
        let known = matches!(self.trace.kind(flow), Kind::Value { .. }).then(|| self.trace.path(flow));
        match self.op(index) {
            Op::Unbox => self.path(index.checked_sub(1)?),
            Op::Load(_) => known,
            Op::Call { function, .. } if function.role == Role::Get => known,
            Op::Field { start, end } => known.or_else(|| {
                let key = Step::Key(self.template.source()[start as usize..end as usize].into());
                let holder = self.path(index.checked_sub(1)?).filter(|_| flow == Flow::NONE)?;
                Some([holder, vec![key]].concat())
            }),
            _ => None,
        }
    }
}
