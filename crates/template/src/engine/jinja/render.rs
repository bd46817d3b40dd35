//! Renders one Jinja file within the budget.

use chartroom_value::Flow;

use super::run::{Reads, Run, lending};
use super::values::Variables;
use super::{environment, errors};
use crate::Limit;
use crate::engine::Engine;
use crate::engine::report::Fault;
use crate::syntax::Slot;

/// How many Jinja files may be running at once through `include` and `tpl`. Each uses the call stack.
const MAX_RUNNING: u32 = 10;

/// minijinja lets a unit of fuel pay for one instruction or for this much memory.
const BYTES_PER_FUEL: u64 = 64;

/// Runs the file of the same name. The closing print is the only chance to learn how much fuel it burnt.
const STARTER: &str = r#"{% include "" %}{{ none }}"#;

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
    let depth = engine.frames.len();
    let name = engine.frame().unit.name.to_string();
    let locals = engine.frame().locals;
    let dot = engine.locals[locals + Slot::DOT.0 as usize].clone();
    let traced = engine.recorder.is_some();

    engine.jinja.running += 1;
    let mut run = Run { engine, held: vec![dot], reads: Reads::default(), fuel_paid: 0, fault: None };
    let outcome = lending(&mut run, || {
        let starter = environment.template_from_named_str(&name, STARTER)?;
        let variables = Variables::value();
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
