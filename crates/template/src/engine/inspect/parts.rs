//! From a place in the text to the part of an action that is there, and to the values that it had.

use std::ops::Range;

use super::outline::Outline;
use super::replay::Replay;
use super::samples::{Moment, Samples, Sampling};
use crate::Engine;
use crate::syntax::{Action, Instruction, Kind, Op, Site, Slot};

/// Something in an action that has a value: a dot, a variable, a field, a stage of a pipeline or a condition.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its text.
    pub range: Range<usize>,
    /// Whether it also takes the value of the stage before it.
    pub is_piped: bool,
    moment: Moment,
    /// The variable that has the value, which is otherwise on top of the stack.
    variable: Option<Slot>,
}

impl Part {
    fn new(site: Site, moment: Moment) -> Self {
        Self { range: site.range(), is_piped: false, moment, variable: None }
    }
}

impl Outline {
    /// The action and the index of the token that has `offset`, or else ends there.
    pub(super) fn token_at(&self, offset: usize) -> Option<(&Action, usize)> {
        let action = &self.actions[self.action_at(offset.try_into().ok()?)?];
        let index = action.tokens.iter().rposition(|token| token.site.start as usize <= offset)?;
        (offset <= action.tokens[index].site.end as usize).then_some((action, index))
    }

    /// The part at `offset`.
    pub fn part_at(&self, offset: usize) -> Option<Part> {
        let (action, index) = self.token_at(offset)?;
        let site = action.tokens[index].site;
        let after = |site: Site, is_wanted: fn(Op) -> bool| {
            let found = self.find(|it| it.site.start == site.start && is_wanted(it.op))?;
            Some(Part::new(site, Moment::After(found)))
        };
        let following = action.tokens.get(index + 1).map(|token| token.kind);
        match action.tokens[index].kind {
            Kind::Variable if matches!(following, Some(Kind::Declare | Kind::Assign | Kind::Comma)) => {
                let declared = || after(site, |op| matches!(op, Op::Store { .. }));
                self.loop_variable(action, index).or_else(declared)
            }
            Kind::Dot | Kind::Variable => after(site, |op| matches!(op, Op::Load(_))),
            Kind::Field => self.field(action, index),
            Kind::OpenParen | Kind::CloseParen => {
                let partner = action.partner(index)?;
                let whole = action.tokens[index.min(partner)].site.to(action.tokens[index.max(partner)].site);
                after(whole, |op| matches!(op, Op::Unbox))
            }
            Kind::Word => match self.word(action, index) {
                b"if" | b"with" | b"range" | b"else" => {
                    let test = self.find_in(action, |op| matches!(op, Op::Branch { .. } | Op::Range { .. }))?;
                    Some(Part::new(site.to(self.test(action)?), Moment::Before(test)))
                }
                b"and" | b"or" => self.decision(action, index).or_else(|| self.call(site)),
                _ => self.call(site),
            },
            _ => None,
        }
    }

    /// The values that `part` has in a replay.
    pub fn values_of(&self, part: &Part, sampling: Sampling, replay: Replay) -> Samples {
        let variable = part.variable;
        let read = move |engine: &mut Engine<'_>| {
            let operand = match variable {
                Some(slot) => engine.locals.get(engine.running().locals + slot.0 as usize),
                None => engine.stack.last(),
            };
            Ok(operand.map(|operand| operand.value.clone()).unwrap_or_default())
        };
        self.sample(part.moment, read, sampling, replay)
    }

    fn find_in(&self, action: &Action, is_wanted: fn(Op) -> bool) -> Option<u32> {
        self.find(|it| is_wanted(it.op) && action.site.range().contains(&(it.site.start as usize)))
    }

    fn loop_variable(&self, action: &Action, index: usize) -> Option<Part> {
        let is_own = action.tokens[..index].iter().all(|token| token.kind != Kind::OpenParen);
        let next = self.find_in(action, |op| matches!(op, Op::Next(_))).filter(|_| is_own)?;
        let Op::Next(slots) = self.instructions()[next as usize].op else { return None };
        let slots = self.template.code.loops[slots as usize];
        let variable = if action.tokens[index + 1].kind == Kind::Comma { slots.key } else { slots.item };
        Some(Part { variable, ..Part::new(action.tokens[index].site, Moment::After(next)) })
    }

    fn field(&self, action: &Action, index: usize) -> Option<Part> {
        let site = action.tokens[index].site;
        let is_taken = |it: &Instruction| matches!(it.op, Op::Field { start, .. } | Op::Method { start, .. } if start == site.start + 1);
        let found = self.find(is_taken)?;
        let (end, is_piped) = match self.instructions()[found as usize].op {
            Op::Method { call, .. } => (action.end_of_stage(index), call.piped),
            _ => (site.end, false),
        };
        let whole = Site { start: action.start_of_chain(index), end, ..site };
        Some(Part { is_piped, ..Part::new(whole, Moment::After(found)) })
    }

    fn call(&self, name: Site) -> Option<Part> {
        let found = self.find(|it| it.site.start == name.start && matches!(it.op, Op::Call { .. }))?;
        let Instruction { op: Op::Call { call, .. }, site } = self.instructions()[found as usize] else { return None };
        Some(Part { is_piped: call.piped, ..Part::new(site, Moment::After(found)) })
    }

    /// `and` and `or` are no calls. The instruction after their first operand knows where they end.
    fn decision(&self, action: &Action, index: usize) -> Option<Part> {
        let operand = action.tokens.get(index + 1)?.site;
        let first = self.find(|it| it.site.start == operand.start && matches!(it.op, Op::Decide { .. }))?;
        let Op::Decide { piped, end, .. } = self.instructions()[first as usize].op else { return None };
        let whole = Site { end: action.end_of_stage(index), ..action.tokens[index].site };
        Some(Part { is_piped: piped, ..Part::new(whole, Moment::Before(end)) })
    }
}
