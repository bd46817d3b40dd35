//! Which values the code that did not run would have read.
//!
//! Skipped instructions are walked once, taking every branch, with the variables as they were. Fields are followed
//! into the real values and nothing is changed. Whatever cannot be known without running is nil.

mod switches;

use std::ops::Range;
use std::rc::Rc;

use chartroom_value::{Entry, Flow, Map, MapType, Origin, Value};
use rustc_hash::FxHashMap;

use super::{Choice, Place, Skipped, Trace};
use crate::Template;
use crate::functions::Role;
use crate::operand::{Operand, field};
use crate::syntax::{Op, Slot};

/// How much walking one question may take, and how many includes deep it goes.
const MAX_STEPS: usize = 5_000_000;
const MAX_CALLS: usize = 12;
const MAX_NESTING: usize = 32;

/// A choice that kept values from being used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gate {
    /// Where the choice was made.
    pub place: Place,
    /// What decided it.
    pub cause: Flow,
    /// The wanted values that the other way would have read.
    pub withheld: Vec<Flow>,
}

impl Trace {
    /// The choices that withheld some `wanted` value, in the order that they were made.
    pub fn gates(&self, wanted: impl Fn(Flow) -> bool) -> Vec<Gate> {
        let holds_wanted = self.dependents(super::Reach::Data, &wanted);
        let mut walker = Walker::new(self, &wanted);
        let mut gates = Vec::new();
        for choice in &self.graph.choices {
            match &choice.skipped {
                Skipped::Code { template, instructions, locals } => {
                    walker.walk(template, instructions.clone(), locals.clone(), 0);
                }
                Skipped::Value(operand) => {
                    if holds_wanted.contains(operand.flow) {
                        self.sources([operand.flow], super::Reach::Data).into_iter().for_each(|flow| walker.read(flow));
                    }
                    walker.read_within(&operand.value, 0);
                }
            }
            let withheld = walker.take_found(0);
            if !withheld.is_empty() {
                gates.push(Gate { place: choice.place, cause: choice.cause, withheld });
            }
        }
        gates
    }

    /// What decided each choice that passed over text with one of `labels`.
    pub fn causes_of_skipping(&self, labels: &[String]) -> Vec<Flow> {
        let has_label = |text: &[u8]| labels.iter().any(|label| memchr::memmem::find(text, label.as_bytes()).is_some());
        let skips_label = |choice: &&Choice| match &choice.skipped {
            Skipped::Code { template, instructions, .. } => {
                let skipped = &template.code.instructions[instructions.start as usize..instructions.end as usize];
                skipped.iter().any(|it| matches!(it.op, Op::Text) && has_label(template.text(it.site)))
            }
            Skipped::Value(_) => false,
        };
        self.graph.choices.iter().filter(skips_label).map(|choice| choice.cause).collect()
    }
}

struct Walker<'a> {
    trace: &'a Trace,
    wanted: &'a dyn Fn(Flow) -> bool,
    found: Vec<Flow>,
    /// What each template read, by its address and the identity of its dot. The dot is held to keep that unique.
    included: FxHashMap<(usize, usize), (Value, Vec<Flow>)>,
    steps: usize,
    watcher: Option<switches::Watcher>,
}

impl<'a> Walker<'a> {
    fn new(trace: &'a Trace, wanted: &'a dyn Fn(Flow) -> bool) -> Self {
        Self { trace, wanted, found: Vec::new(), included: FxHashMap::default(), steps: 0, watcher: None }
    }

    fn walk(&mut self, template: &Template, instructions: Range<u32>, mut locals: Vec<Operand>, calls: usize) {
        let code = &template.code;
        let mut stack: Vec<Operand> = Vec::new();
        let bind = |locals: &mut Vec<Operand>, slot: Slot, operand| locals[slot.0 as usize] = operand;
        let mut index = instructions.start;
        while index < instructions.end && self.takes_step() {
            self.watch(template, index, calls, &stack);
            let op = code.instructions[index as usize].op;
            index += 1;
            let mut pop = || stack.pop().unwrap_or_default();
            let pushed = match op {
                Op::Constant(constant) => Some(Operand::new(code.constants[constant as usize].clone(), Flow::NONE)),
                Op::Load(slot) => Some(locals[slot.0 as usize].clone()),
                Op::Field { start, end } => Some(self.field(&pop(), &template.source()[start as usize..end as usize])),
                Op::Store { slot, .. } => {
                    let operand = pop();
                    bind(&mut locals, slot, operand.clone());
                    Some(operand)
                }
                Op::Call { function, call } => {
                    let mut arguments = stack.split_off(stack.len().saturating_sub(call.count as usize));
                    if call.piped && !arguments.is_empty() {
                        arguments.rotate_left(1);
                    }
                    Some(self.call(function.role, arguments, calls))
                }
                Op::Method { call, .. } => {
                    stack.truncate(stack.len().saturating_sub(call.count as usize + 1));
                    Some(Operand::default())
                }
                Op::Print => {
                    self.read_within(&pop().value, 0);
                    None
                }
                Op::Branch { dot: Some(slot), .. } => {
                    bind(&mut locals, slot, pop());
                    None
                }
                Op::Range { index, .. } => {
                    self.read_within(&pop().value, 0);
                    let slots = code.loops[index as usize];
                    let bound = [Some(slots.dot), slots.key, slots.item].into_iter().flatten();
                    bound.for_each(|slot| bind(&mut locals, slot, Operand::default()));
                    None
                }
                Op::Template(name) => {
                    self.include(&code.text(name), pop(), calls);
                    None
                }
                Op::Pop | Op::Decide { .. } | Op::Branch { .. } => {
                    pop();
                    None
                }
                Op::Skip(end) => {
                    index = end;
                    None
                }
                Op::Return => break,
                Op::Text | Op::Unbox | Op::Decided { .. } | Op::Jump(_) | Op::Next(_) | Op::Break(_) | Op::Fail(_) => {
                    None
                }
            };
            stack.extend(pushed);
        }
    }

    fn takes_step(&mut self) -> bool {
        self.steps += 1;
        self.steps <= MAX_STEPS
    }

    fn read(&mut self, flow: Flow) {
        if (self.wanted)(flow) {
            self.found.push(flow);
            self.watcher.iter_mut().for_each(|watcher| watcher.read(flow));
        }
    }

    fn read_within(&mut self, value: &Value, depth: usize) {
        if depth > MAX_NESTING || !self.takes_step() {
            return;
        }
        match value {
            // `$` and `.Values` are passed around everywhere, and seldom to be read whole.
            Value::Map(map) if matches!(map.ty(), MapType::Values(_)) => {}
            Value::List(list) => list.items().iter().for_each(|item| self.read_within(item, depth + 1)),
            Value::Map(map) => map.entries().values().for_each(|entry| {
                self.read(entry.flow);
                self.read_within(&entry.value, depth + 1);
            }),
            _ => {}
        }
    }

    /// What was found since there were `before` finds, each once.
    fn take_found(&mut self, before: usize) -> Vec<Flow> {
        let mut found = self.found.split_off(before);
        found.sort_unstable();
        found.dedup();
        found
    }

    fn field(&mut self, receiver: &Operand, name: &[u8]) -> Operand {
        let Value::Map(map) = &receiver.value else { return Operand::default() };
        let flow = self.trace.graph.known_entry(map, receiver.flow, name).unwrap_or_default();
        self.read(flow);
        Operand::new(field(receiver, name).unwrap_or_default().value, flow)
    }

    fn call(&mut self, role: Role, arguments: Vec<Operand>, calls: usize) -> Operand {
        let mut follow = |holder: &Operand, keys: &[Operand]| {
            keys.iter().fold(holder.clone(), |holder, key| match &key.value {
                Value::Str(key) => self.field(&holder, key),
                _ => Operand::default(),
            })
        };
        match (role, &arguments[..]) {
            (Role::Get, [holder, keys @ ..]) | (Role::Dig, [keys @ .., _, holder]) => follow(holder, keys),
            (Role::Dict, _) => {
                let entry = |pair: &[Operand]| {
                    let entry = Entry { value: pair[1].value.clone(), origin: Origin::NONE, flow: pair[1].flow };
                    Some((pair[0].value.as_str()?.clone(), entry))
                };
                Operand::new(arguments.chunks_exact(2).filter_map(entry).collect::<Map>().into(), Flow::NONE)
            }
            (Role::Include, [name, dot]) => {
                self.include(name.value.as_str().map_or(&[], |name| name), dot.clone(), calls);
                Operand::default()
            }
            (Role::Compute | Role::Yaml | Role::Json | Role::Parse | Role::Entries, _) => {
                arguments.iter().for_each(|argument| self.read_within(&argument.value, 0));
                Operand::default()
            }
            (Role::Tpl, _) => Operand::default(),
            // The result may be any of the containers that went in, or hold them all.
            _ => {
                let is_container = |argument: &Operand| matches!(argument.value, Value::Map(_) | Value::List(_));
                let mut containers: Vec<_> = arguments.into_iter().filter(is_container).collect();
                containers.retain(|container| container.value.is_truthy());
                match containers.len() {
                    0 | 1 => containers.pop().unwrap_or_default(),
                    _ => Operand::new(Value::List(containers.into_iter().map(|it| it.value).collect()), Flow::NONE),
                }
            }
        }
    }

    fn include(&mut self, name: &[u8], dot: Operand, calls: usize) {
        let Some(unit) = self.trace.units.get(name).filter(|_| calls < MAX_CALLS) else { return };
        let Some(identity) = dot.value.as_map().map(Map::identity) else { return self.read_within(&dot.value, 0) };
        let key = (Rc::as_ptr(unit) as usize, identity);
        if !self.included.contains_key(&key) {
            let before = self.found.len();
            let mut locals = vec![dot.clone(); 2];
            locals.resize(unit.body.slots as usize, Operand::default());
            let instructions = unit.body.start..unit.template.code.instructions.len() as u32;
            self.walk(&unit.template, instructions, locals, calls + 1);
            let found = self.take_found(before);
            self.included.insert(key, (dot.value, found));
        }
        self.found.extend(&self.included[&key].1);
    }
}
