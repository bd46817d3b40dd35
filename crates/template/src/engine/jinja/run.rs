//! One Jinja file being rendered, and lending the engine to minijinja's callbacks meanwhile.

use chartroom_value::Flow;
use minijinja::{ErrorKind, State};
use rustc_hash::FxHashSet;
use scoped_tls_hkt::scoped_thread_local;

use crate::engine::Engine;
use crate::engine::report::Fault;
use crate::operand::Operand;
use crate::syntax::Site;
use crate::{Failure, Limit};

pub(super) struct Run<'e, 'h> {
    pub engine: &'e mut Engine<'h>,
    /// The lists, maps and structs that Jinja has handles to. The first is the dot.
    pub held: Vec<Operand>,
    pub reads: Reads,
    pub fuel_paid: u64,
    /// Why a callback failed. Some cannot tell minijinja, so all the later ones fail too.
    pub fault: Option<Fault>,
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

/// Makes `run` the innermost one while `work` goes on.
pub(super) fn lending<T>(run: &mut Run<'_, '_>, work: impl FnOnce() -> T) -> T {
    RUN.set(run, work)
}

/// Does `work` on the innermost run. It must not look into Jinja's lists and maps, which may call this again.
pub(super) fn with_run<T>(work: impl FnOnce(&mut Run<'_, '_>) -> Result<T, Fault>) -> Result<T, minijinja::Error> {
    let mut work = Some(work);
    let mut result = None;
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

#[derive(Default)]
pub(super) struct Reads {
    /// The flows read since the last print.
    pub(super) recent: Vec<Flow>,
    /// The held value that the last of them is, until it turns out to be only a step towards a member.
    pub(super) holder: Option<usize>,
    /// The names that were looked for among the built-in variables since the last print.
    pub(super) built_ins: FxHashSet<String>,
    /// Everything read before `recent[counted..]`.
    pub(super) so_far: Flow,
    pub(super) counted: usize,
    pub(super) prints: Vec<Print>,
}

/// Text that `{{ }}` wrote, to the output or into a macro's result.
pub(super) struct Print {
    pub(super) text: String,
    pub(super) reads: Flow,
    pub(super) built_ins: FxHashSet<String>,
}
