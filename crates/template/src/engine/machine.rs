//! The instruction loop, and entering and leaving templates.

use std::ops::Range;
use std::rc::Rc;

use chartroom_value::{Entry, Flow, IntType, ListType, MapType, Value, go};
use memchr::memmem;

use super::Engine;
use super::report::Fault;
use super::state::{Entered, Frame, Items, Turns};
use crate::capabilities::printed_kube_version;
use crate::operand::Operand;
use crate::syntax::{Instruction, Loop, Op, Site, Slot};
use crate::trace::{Moment, Place, Skipped};
use crate::units::Unit;
use crate::{Error, Failure, Limit, Syntax, Template};

/// What Go prints for nil. Helm erases it from files and from the results of `tpl`, even where it is literal text.
const NO_VALUE: &[u8] = b"<no value>";

impl Turns {
    fn over(collection: Operand, slots: Loop) -> Result<Option<Self>, Failure> {
        let items = match collection.value {
            Value::Int(..) if slots.key.is_some() => {
                let shown = go::display(&collection.value);
                return Err(Failure::new(format!("can't use {shown} to iterate over more than one variable")));
            }
            Value::Int(count, ty) => (count > 0).then_some(Items::Count(0..count, ty)),
            Value::List(list) => (!list.is_empty()).then(|| Items::List(list.clone(), 0..list.len())),
            Value::Bytes(bytes) => (!bytes.is_empty()).then(|| Items::Bytes(bytes.clone(), 0..bytes.len())),
            Value::Map(map) => (!map.is_empty()).then(|| Items::Map(map.snapshot().into_iter(), map.ty())),
            Value::Nil => None,
            other => return Err(Failure::new(format!("range can't iterate over {}", go::display(&other)))),
        };
        Ok(items.map(|items| Self { items, flow: collection.flow }))
    }

    fn len(&self) -> usize {
        if let Items::Map(entries, _) = &self.items { entries.len() } else { 0 }
    }

    fn next(&mut self) -> Option<(Value, Operand)> {
        let flow = self.flow;
        let position = |index: usize| Value::int(index as i64);
        Some(match &mut self.items {
            Items::List(list, indexes) => {
                let index = indexes.next()?;
                (position(index), Operand { value: list.get(index)?, flow, boxed: list.ty() == ListType::Any })
            }
            Items::Bytes(bytes, indexes) => {
                let index = indexes.next()?;
                (position(index), Operand::new(Value::Int(bytes[index].into(), IntType::Uint8), flow))
            }
            Items::Map(entries, ty) => {
                let (key, Entry { value, flow, .. }) = entries.next()?;
                (key.into(), Operand { value, flow, boxed: matches!(ty, MapType::Any | MapType::Values(_)) })
            }
            Items::Count(numbers, ty) => (Value::Nil, Operand::new(Value::Int(numbers.next()?, *ty), flow)),
        })
    }
}

/// Whether the running frame is still the same one.
pub(super) enum Progress {
    Continue,
    Switched,
}

impl Engine<'_> {
    /// Runs `unit` to its end.
    pub(super) fn run(&mut self, unit: Rc<Unit>, dot: Operand, entered: Entered) -> Result<(), Error> {
        let floor = self.frames.len();
        let started = self.enter(unit, dot, entered).map_err(|limit| Fault::at(Site::default(), limit.into()));
        started.and_then(|()| self.run_down_to(floor)).map_err(|fault| self.report(fault))
    }

    /// Runs until `floor` frames are left. A fault leaves the frames in place, for its report.
    pub(super) fn run_down_to(&mut self, floor: usize) -> Result<(), Fault> {
        while let Some(frame) = self.frames[floor..].last() {
            let template = frame.unit.template.clone();
            if template.syntax() == Syntax::Jinja {
                self.run_jinja()?;
            }
            self.run_frame(&template)?;
        }
        Ok(())
    }

    fn run_frame(&mut self, template: &Template) -> Result<(), Fault> {
        let top = self.frames.len() - 1;
        let locals = self.frames[top].locals;
        let watcher = self.watcher.clone();
        loop {
            if let Some(watcher) = &watcher {
                std::hint::cold_path();
                watcher.0.borrow_mut().before_instruction(self);
            }
            let index = self.frames[top].resume;
            self.frames[top].resume = index + 1;
            let instruction = &template.code.instructions[index as usize];
            self.context.budget.spend_steps(1).map_err(|limit| Fault::at(instruction.site, limit.into()))?;
            if let Progress::Switched = self.step(template, instruction, locals)? {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn step(&mut self, template: &Template, instruction: &Instruction, locals: usize) -> Result<Progress, Fault> {
        let code = &template.code;
        let site = instruction.site;
        let fault = |failure: Failure| Fault::at(site, failure);
        let limit = |limit: Limit| Fault::at(site, limit.into());
        match instruction.op {
            Op::Text => {
                let text = template.text(site);
                self.context.budget.spend_bytes(text.len()).map_err(limit)?;
                self.record_output(None);
                self.output.extend_from_slice(text);
            }
            Op::Print => {
                let operand = self.pop();
                self.print(&operand).map_err(limit)?;
            }
            Op::Pop => _ = self.pop(),
            Op::Constant(index) => self.stack.push(Operand::new(code.constants[index as usize].clone(), Flow::NONE)),
            Op::Load(slot) => self.stack.push(self.locals[locals + slot.0 as usize].clone()),
            Op::Store { slot, assigns } => {
                let mut operand = Operand { boxed: false, ..self.top().clone() };
                if assigns && let Some((recorder, moment)) = self.recording() {
                    operand.flow = recorder.assigned(moment, operand.flow);
                }
                self.locals[locals + slot.0 as usize] = operand;
            }
            Op::Field { start, end } => {
                self.take_field(template, &template.source()[start as usize..end as usize], site)?
            }
            Op::Method { start, end, call } => {
                self.call_method(template, &template.source()[start as usize..end as usize], call, site)?;
            }
            Op::Call { function, call } => return self.call_function(template, function, call, site),
            Op::Unbox => self.top().boxed = false,
            Op::Decide { stops_on, piped, end } => self.decide(stops_on, piped, end),
            Op::Decided { stops_on } => {
                let flow = self.top().flow;
                let overrules = !stops_on && !self.top().value.is_truthy();
                if let Some((recorder, moment)) = self.recording() {
                    self.top().flow = recorder.decided(moment, flow, overrules);
                }
            }
            Op::Branch { dot, otherwise, end } => {
                let condition = Operand { boxed: false, ..self.pop() };
                let holds = condition.value.is_truthy();
                let flow = condition.flow;
                if let Some(slot) = dot {
                    self.locals[locals + slot.0 as usize] = condition;
                }
                self.branch(flow, holds, otherwise, end);
            }
            Op::Jump(target) | Op::Skip(target) => self.jump(target),
            Op::Range { index, otherwise } => {
                let collection = self.pop();
                let slots = code.loops[index as usize];
                let flow = collection.flow;
                let turns = Turns::over(collection, slots).map_err(fault)?;
                self.context.budget.spend_steps(turns.as_ref().map_or(0, Turns::len) as u64).map_err(limit)?;
                self.branch(flow, turns.is_some(), otherwise, slots.end);
                self.loops.extend(turns);
            }
            Op::Next(index) => self.next_turn(code.loops[index as usize], locals),
            Op::Break(index) => self.leave_loop(code.loops[index as usize]),
            Op::Template(name) => {
                let name = code.text(name);
                let missing = || fault(Failure::new(format!("template {} not defined", go::quote(&name))));
                let unit = self.unit(&name).ok_or_else(missing)?;
                let dot = self.pop();
                self.enter(unit, dot, Entered::Template).map_err(limit)?;
                return Ok(Progress::Switched);
            }
            Op::Fail(message) => return Err(fault(Failure::new(code.text(message)))),
            Op::Return => {
                self.leave().map_err(limit)?;
                return Ok(Progress::Switched);
            }
        }
        Ok(Progress::Continue)
    }

    pub(super) fn pop(&mut self) -> Operand {
        self.stack.pop().expect("the compiler balances the stack")
    }

    pub(super) fn top(&mut self) -> &mut Operand {
        self.stack.last_mut().expect("the compiler balances the stack")
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("instructions run in a frame")
    }

    fn jump(&mut self, target: u32) {
        self.frame().resume = target;
    }

    fn print(&mut self, operand: &Operand) -> Result<(), Limit> {
        let mut flow = operand.flow;
        if matches!(operand.value, Value::List(_) | Value::Map(_)) {
            self.context.budget.weigh(&operand.value)?;
            if let Some(recorder) = &mut self.recorder {
                flow = recorder.whole(std::slice::from_ref(operand));
            }
        }
        self.record_output(Some(flow));
        let before = self.output.len();
        match &operand.value {
            Value::Str(text) => self.output.extend_from_slice(text),
            Value::Nil => self.output.extend_from_slice(NO_VALUE),
            // Go prints what a pointer points to, so no `&` shows.
            value @ Value::Object(object) if object.text().is_none() => {
                let text = printed_kube_version(value).unwrap_or_else(|| go::display(value));
                self.output.extend_from_slice(text.strip_prefix(b"&").unwrap_or(&text));
            }
            value => go::write(&mut self.output, value),
        }
        self.context.budget.spend_bytes(self.output.len() - before)
    }

    fn decide(&mut self, stops_on: bool, piped: bool, end: u32) {
        let operand = self.pop();
        if operand.value.is_truthy() == stops_on {
            self.record_skip(operand.flow, None, end);
            self.stack.truncate(self.stack.len() - usize::from(piped));
            self.stack.push(operand);
            self.jump(end);
        } else if let Some((recorder, moment)) = self.recording() {
            recorder.considered(moment, operand.flow, end);
        }
    }

    /// Goes on into the first part of a block if `holds`, and to `otherwise` if not.
    fn branch(&mut self, condition: Flow, holds: bool, otherwise: u32, end: u32) {
        if condition != Flow::NONE {
            if holds {
                self.record_skip(condition, Some(otherwise), end);
            } else {
                self.record_skip(condition, None, otherwise);
            }
            if let Some((recorder, moment)) = self.recording() {
                recorder.branched(moment, condition, end);
            }
        }
        if !holds {
            self.jump(otherwise);
        }
    }

    fn next_turn(&mut self, slots: Loop, locals: usize) {
        let Some((key, item)) = self.loops.last_mut().and_then(Turns::next) else { return self.leave_loop(slots) };
        let locals = &mut self.locals[locals..];
        if let Some(slot) = slots.key {
            locals[slot.0 as usize] = Operand::new(key, item.flow);
        }
        if let Some(slot) = slots.item {
            locals[slot.0 as usize] = item.clone();
        }
        locals[slots.dot.0 as usize] = item;
    }

    fn leave_loop(&mut self, slots: Loop) {
        self.loops.pop();
        self.jump(slots.end);
    }

    pub(super) fn enter(&mut self, unit: Rc<Unit>, dot: Operand, entered: Entered) -> Result<(), Limit> {
        let budget = &mut self.context.budget;
        if self.frames.len() > budget.limits().calls as usize {
            return Err(Limit::Calls(budget.limits().calls));
        }
        let locals = self.locals.len();
        let slots = unit.body.slots as usize;
        budget.spend_steps(slots as u64)?;
        budget.afford((locals + slots) as u64, size_of::<Operand>())?;
        self.locals.resize(locals + slots, Operand::default());
        let dot = Operand { boxed: false, ..dot };
        self.locals[locals + Slot::ROOT.0 as usize] = dot.clone();
        self.locals[locals + Slot::DOT.0 as usize] = dot;
        let caller = self.recording().map(|(_, moment)| moment.place).unwrap_or_default();
        let resume = unit.body.start;
        let output = self.output.len();
        self.frames.push(Frame { unit, entered, resume, locals, output, caller, name: Flow::NONE });
        Ok(())
    }

    fn leave(&mut self) -> Result<(), Limit> {
        let depth = self.frames.len();
        let frame = self.frames.pop().expect("instructions run in a frame");
        self.locals.truncate(frame.locals);
        let erases = matches!(frame.entered, Entered::File | Entered::Inline { .. });
        let erased = if erases { erase_no_value(&mut self.output, frame.output) } else { Vec::new() };
        let text = &self.output[frame.output..];
        let passage = match &mut self.recorder {
            Some(recorder) => recorder.left(depth, frame.output, text, &erased, frame.name),
            None => Flow::NONE,
        };
        match frame.entered {
            Entered::File => {
                if let Some(recorder) = &mut self.recorder {
                    recorder.rendered(&frame.unit.name, passage);
                }
                return Ok(());
            }
            Entered::Template => {
                if let Some((recorder, moment)) = self.recording() {
                    recorder.wrote(moment, frame.output, Some(passage));
                }
                return Ok(());
            }
            Entered::Include => *self.inclusions.entry(frame.unit.name.clone()).or_insert(1) -= 1,
            Entered::Inline { defines, .. } => {
                self.inline_units.truncate(self.inline_units.len() - usize::from(defines))
            }
        }
        self.context.budget.spend_bytes(text.len())?;
        self.stack.push(Operand::new(text.into(), passage));
        self.output.truncate(frame.output);
        Ok(())
    }

    /// The recorder and where the render is, if it is traced.
    #[inline]
    pub(super) fn recording(&mut self) -> Option<(&mut crate::trace::Recorder, Moment)> {
        let recorder = self.recorder.as_deref_mut()?;
        let frame = self.frames.last()?;
        let instruction = frame.resume.saturating_sub(1);
        let offset = frame.unit.template.code.instructions[instruction as usize].site.start;
        let inline = match frame.entered {
            Entered::Inline { source, .. } => Some(source),
            _ => frame.unit.file.is_none().then_some(Flow::NONE),
        };
        let place = frame.unit.file.map_or(frame.caller, |file| Place::new(file, offset));
        Some((recorder, Moment { depth: self.frames.len(), instruction, place, inline }))
    }

    #[inline]
    fn record_output(&mut self, printed: Option<Flow>) {
        let start = self.output.len();
        if let Some((recorder, moment)) = self.recording() {
            recorder.wrote(moment, start, printed);
        }
    }

    /// Notes that `cause` kept the instructions up to `end` from running; they start at `start`, or next.
    #[inline]
    fn record_skip(&mut self, cause: Flow, start: Option<u32>, end: u32) {
        let Some((_, moment)) = self.recording() else { return };
        let instructions = start.unwrap_or(moment.instruction + 1)..end;
        if let (Some(recorder), Some(frame)) = (&mut self.recorder, self.frames.last())
            && cause != Flow::NONE
            && !instructions.is_empty()
        {
            let template = frame.unit.template.clone();
            let locals = self.locals[frame.locals..].to_vec();
            recorder.skipped(moment, cause, Skipped::Code { template, instructions, locals });
        }
    }
}

/// Erases [`NO_VALUE`] from `output[start..]`, and returns the ranges that it had there.
fn erase_no_value(output: &mut Vec<u8>, start: usize) -> Vec<Range<usize>> {
    let erased: Vec<_> = memmem::find_iter(&output[start..], NO_VALUE).map(|at| at..at + NO_VALUE.len()).collect();
    let Some(first) = erased.first() else { return erased };
    let mut kept = start + first.start;
    for (index, gap) in erased.iter().enumerate() {
        let following = start + gap.end..erased.get(index + 1).map_or(output.len(), |next| start + next.start);
        output.copy_within(following.clone(), kept);
        kept += following.len();
    }
    output.truncate(kept);
    erased
}
