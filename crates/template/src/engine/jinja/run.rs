//! One Jinja file being rendered, and lending the engine to minijinja's callbacks meanwhile.

use chartroom_value::Flow;
use minijinja::{ErrorKind, State};
use scoped_tls_hkt::scoped_thread_local;

use super::flows::Reads;
use super::values::Variables;
use super::{environment, errors};
use crate::engine::report::Fault;
use crate::engine::{Engine, Operand};
use crate::syntax::{Site, Slot};
use crate::{Failure, Limit};

/// How many Jinja files may be running at once through `include` and `tpl`. Each uses the call stack.
const MAX_RUNNING: u32 = 10;

/// minijinja lets a unit of fuel pay for one instruction or for this much memory.
const BYTES_PER_FUEL: u64 = 64;

/// Runs the file of the same name. The closing print is the only chance to learn how much fuel it burnt.
const STARTER: &str = r#"{% include "" %}{{ none }}"#;

pub(super) struct Run<'e, 'h> {
    pub engine: &'e mut Engine<'h>,
    /// The lists, maps and structs that Jinja has handles to. The first is the dot.
    pub held: Vec<Operand>,
    pub reads: Reads,
    fuel_paid: u64,
    /// Why a callback failed. Some cannot tell minijinja, so all the later ones fail too.
    fault: Option<Fault>,
}

/// Hides the lifetimes of a [`Run`].
trait Lender {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut Run<'_, '_>));
}

impl Lender for Run<'_, '_> {
    fn lend(&mut self, borrower: &mut dyn FnMut(&mut Run<'_, '_>)) {
        borrower(self);
    }
}

scoped_thread_local!(static mut RUN: for<'a> &'a mut (dyn Lender + 'a));

/// Does `work` on the innermost run. It must not look into Jinja's lists and maps, which may call this again.
pub(super) fn with_run<T>(work: impl FnOnce(&mut Run<'_, '_>) -> Result<T, Fault>) -> Result<T, minijinja::Error> {
    let (mut work, mut result) = (Some(work), None);
    RUN.with(|lender| {
        lender.lend(&mut |run| {
            if let (Some(work), None) = (work.take(), &run.fault) {
                result = work(run).map_err(|fault| run.fault = Some(fault)).ok();
            }
        })
    });
    result.ok_or_else(|| ErrorKind::InvalidOperation.into())
}

/// The site is filled in when minijinja says where it stopped.
impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::at(Site::default(), failure)
    }
}

impl From<Limit> for Fault {
    fn from(limit: Limit) -> Self {
        Failure::from(limit).into()
    }
}

impl Run<'_, '_> {
    /// Charges the budget for what minijinja has done since the last call.
    pub fn pay_for_fuel(&mut self, state: &State) -> Result<(), Limit> {
        let burnt = state.fuel_levels().map_or(0, |(burnt, _)| burnt);
        self.engine.context.budget.spend_steps(burnt - std::mem::replace(&mut self.fuel_paid, burnt))
    }
}

/// The fuel that keeps minijinja within both budgets, and the limit to blame when it runs out.
fn fuel(engine: &Engine<'_>) -> Result<(u64, Limit), Limit> {
    let budget = &engine.context.budget;
    // The files that are already running may hold memory that the budget has not seen.
    let by_memory = budget.within_bytes(Some)? as u64 / BYTES_PER_FUEL / u64::from(engine.jinja.running + 1);
    Ok(match budget.steps_left() {
        steps if steps <= by_memory => (steps, Limit::Steps(budget.limits().steps)),
        _ => (by_memory, Limit::Steps(by_memory)),
    })
}

pub(super) fn run(engine: &mut Engine<'_>) -> Result<(), Fault> {
    if engine.jinja.running == MAX_RUNNING {
        return Err(Limit::Calls(MAX_RUNNING).into());
    }
    let (fuel, out_of_fuel) = fuel(engine)?;
    let mut environment = environment::of(&mut engine.jinja).clone();
    environment.set_fuel(Some(fuel));
    engine.context.budget.spend_steps(64 + engine.files.len() as u64)?;
    let (depth, name, locals) = (engine.frames.len(), engine.frame().unit.name.to_string(), engine.frame().locals);
    let (dot, traced) = (engine.locals[locals + Slot::DOT.0 as usize].clone(), engine.recorder.is_some());

    engine.jinja.running += 1;
    let mut run = Run { engine, held: vec![dot], reads: Reads::default(), fuel_paid: 0, fault: None };
    let outcome = RUN.set(&mut run, || {
        let (starter, variables) = (environment.template_from_named_str(&name, STARTER)?, Variables::value());
        if traced { starter.render_with_spans(variables) } else { Ok((starter.render(variables)?, Vec::new())) }
    });
    run.engine.jinja.running -= 1;

    match outcome {
        Ok((text, spans)) => {
            run.engine.context.budget.spend_bytes(text.len())?;
            run.record_pieces(&environment, &text, &spans);
            run.engine.output.extend_from_slice(text.as_bytes());
            Ok(())
        }
        Err(error) => {
            let mut fault = run.fault.take().unwrap_or_else(|| errors::failure(&error, out_of_fuel).into());
            if fault.flow == Flow::NONE {
                fault.flow = run.read_so_far();
            }
            Err(errors::locate(run.engine, depth, &error, fault))
        }
    }
}
