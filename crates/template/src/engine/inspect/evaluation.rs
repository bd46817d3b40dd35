//! Evaluates an expression in the scope of a place, each time that the render passes there.
//!
//! It runs in an engine of its own, on copies of the variables. So `set` and `randAlphaNum` leave the render alone.

use std::mem::swap;
use std::rc::Rc;

use chartroom_value::{HelmVersion, List, Map, Value};
use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::replay::Replay;
use super::samples::{Moment, Samples, Sampling};
use crate::engine::report::INLINE_NAME;
use crate::engine::state::Entered;
use crate::operand::Operand;
use crate::syntax::{Action, Op, Surroundings};
use crate::units::Unit;
use crate::{Context, Engine, Limits, SeededHost, Template};

/// For all the runs of one expression together. It is typed key by key, so a runaway one must end soon.
const LIMITS: Limits = Limits { steps: 5_000_000, bytes: 64 << 20, calls: 2000 };

/// An expression at a place in a template.
pub struct Expression {
    /// Where its scope is that of the template.
    pub offset: usize,
    /// The variables there.
    pub variables: Vec<String>,
    instruction: u32,
    compiled: Result<Rc<Template>, String>,
}

impl Outline {
    /// The pipeline `text` as the line sees it that has `cursor`, which is before the action there has run. A variable
    /// that this action declares is known too.
    pub fn expression_at(&self, cursor: usize, text: &str, helm: HelmVersion) -> Expression {
        let text = text.trim();
        let braced = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        let text = braced.map_or(text, |inner| inner.trim_start_matches("- ").trim_end_matches(" -"));
        let Some(action) = self.action_near(cursor) else { return self.expression_from(cursor, text, helm) };
        let mut before = self.expression_from(action.site.start as usize, text, helm);
        let after = self.expression_from(action.site.end as usize, text, helm);
        let declared: Vec<_> = after.variables.iter().filter(|it| !before.variables.contains(it)).cloned().collect();
        before.variables.extend(declared);
        match (&before.compiled, &after.compiled) {
            (Err(_), Ok(_)) => Expression { variables: before.variables, ..after },
            _ => before,
        }
    }

    /// The values of `expression` in a replay, or why it cannot be read. `host` serves the expression alone.
    pub fn evaluate(
        &self,
        expression: &Expression,
        host: SeededHost,
        sampling: Sampling,
        replay: Replay,
    ) -> Result<Samples, String> {
        let template = expression.compiled.clone()?;
        let unit = Rc::new(Unit { name: INLINE_NAME.into(), body: template.code.top, template, file: None });
        let mut evaluator = Evaluator { unit, host, steps: LIMITS.steps, copies: Copies::default() };
        let read = move |engine: &mut Engine<'_>| evaluator.run(engine);
        Ok(self.sample(Moment::Before(expression.instruction), read, sampling, replay))
    }

    /// The action that has `cursor`, or that only spaces part from it.
    fn action_near(&self, cursor: usize) -> Option<&Action> {
        let (before, after) = self.source().split_at_checked(cursor)?;
        let is_space = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let previous = cursor.checked_sub(1 + before.iter().rev().take_while(is_space).count());
        let next = cursor + after.iter().take_while(is_space).count();
        let found = [Some(cursor), previous, Some(next)].into_iter().flatten().find_map(|at| self.action_at(at as u32));
        found.map(|index| &self.actions[index])
    }

    /// In the scope of the first text or pipeline from `offset` on.
    fn expression_from(&self, offset: usize, text: &str, helm: HelmVersion) -> Expression {
        let texts = self.instructions().iter().filter(|it| matches!(it.op, Op::Text));
        let next_text = texts.map(|it| it.site.range()).find(|range| range.end > offset);
        let mut later = self.actions.iter().filter(|action| action.site.start as usize >= offset);
        let next_pipeline = later.find_map(|action| match self.word(action, 0) {
            b"end" | b"define" => None,
            b"else" => action.tokens.get(2),
            _ => action.tokens.first(),
        });
        let next_pipeline = next_pipeline.map(|token| token.site.start as usize);
        let source = self.source();
        let (start, opening) = match (next_text, next_pipeline) {
            (Some(text), pipeline) if pipeline.is_none_or(|start| text.start < start) => (text.start, "{{"),
            (_, Some(start)) => (start, ""),
            _ => (source.len(), "{{"),
        };
        let beginning = [&source[..start], opening.as_bytes()].concat();
        let surroundings = Surroundings::after(&beginning);
        let instruction = surroundings.instruction();
        let variables = surroundings.variables();
        let compiled = surroundings.compile(text).and_then(|it| it.error(helm).map_or(Ok(it), Err));
        let offset = start.max(offset);
        Expression { offset, variables, instruction, compiled: compiled.map_err(|error| error.message) }
    }
}

struct Evaluator {
    unit: Rc<Unit>,
    host: SeededHost,
    /// What is left for this run and the later ones.
    steps: u64,
    copies: Copies,
}

impl Evaluator {
    fn run(&mut self, render: &mut Engine<'_>) -> Result<Value, String> {
        let instructions = &self.unit.template.code.instructions;
        let may_change = instructions.iter().any(|it| matches!(it.op, Op::Call { .. }));
        let visible = &render.locals[render.running().locals..];
        self.copies = Copies::default();
        let mut locals = vec![Operand::default(); self.unit.body.slots as usize];
        for instruction in instructions {
            if let Op::Load(slot) = instruction.op
                && let Some(operand) = visible.get(slot.0 as usize)
            {
                let value = if may_change { self.copies.of(&operand.value) } else { operand.value.clone() };
                locals[slot.0 as usize] = Operand { value, ..*operand };
            }
        }

        let limits = Limits { steps: self.steps, ..LIMITS };
        let mut engine = Engine::new(Context::new(render.context.helm, &mut self.host, limits, render.context.extras));
        swap_templates(&mut engine, render);
        let entered = engine.enter(self.unit.clone(), Operand::default(), Entered::Template);
        engine.locals = locals;
        let outcome = entered.map_err(|limit| limit.to_string()).and_then(|()| {
            engine.run_down_to(0).map_err(|fault| {
                let error = engine.report(fault);
                match error.frames.iter().rfind(|frame| !frame.inline) {
                    _ if error.is_limit() => "the expression takes too much time or memory".into(),
                    Some(frame) => format!("{}, in {}:{}", error.failure, frame.file, frame.line),
                    None => error.failure.to_string(),
                }
            })
        });
        swap_templates(&mut engine, render);
        self.steps = engine.context.budget.steps_left();
        // The engine's own would take what `set` stored out of the result.
        self.copies.cycles = std::mem::take(&mut engine.context.cycles);
        outcome.map(|()| engine.pop().value)
    }
}

/// Lends one engine's templates to another, or takes them back. Those that a `tpl` defines are not lent, since a
/// failure would leave more of them behind.
fn swap_templates(one: &mut Engine<'_>, other: &mut Engine<'_>) {
    swap(&mut one.files, &mut other.files);
    swap(&mut one.units, &mut other.units);
    swap(&mut one.jinja, &mut other.jinja);
}

/// Copies values so that what they share stays shared. They may contain themselves, and nest to any depth.
#[derive(Default)]
struct Copies {
    maps: FxHashMap<usize, Map>,
    /// By the address and the number of the items.
    lists: FxHashMap<(usize, usize), List>,
    /// The copies whose parts are still the originals.
    unfinished: Vec<Value>,
    cycles: crate::cycles::CycleBreaker,
}

impl Copies {
    fn of(&mut self, value: &Value) -> Value {
        let copy = self.shallow(value);
        while let Some(container) = self.unfinished.pop() {
            match container {
                Value::Map(map) => map.entries_mut().values_mut().for_each(|it| it.value = self.shallow(&it.value)),
                Value::List(list) => list.items_mut().iter_mut().for_each(|item| *item = self.shallow(item)),
                _ => {}
            }
        }
        copy
    }

    fn shallow(&mut self, value: &Value) -> Value {
        match value {
            Value::Map(map) => {
                let copy = self.maps.entry(map.identity()).or_insert_with(|| {
                    let copy = map.shallow_copy();
                    self.unfinished.push(copy.clone().into());
                    copy
                });
                copy.clone().with_type(map.ty()).into()
            }
            Value::List(list) if !list.is_empty() => {
                let items = list.items();
                let copy = self.lists.entry((items.as_ptr() as usize, items.len())).or_insert_with(|| {
                    let copy = List::new(list.ty(), items.to_vec());
                    self.unfinished.push(copy.clone().into());
                    copy
                });
                copy.clone().into()
            }
            other => other.clone(),
        }
    }
}

impl Drop for Copies {
    /// A copy that contains itself would otherwise never be freed.
    fn drop(&mut self) {
        self.maps.values().for_each(|map| drop(std::mem::take(&mut *map.entries_mut())));
    }
}
