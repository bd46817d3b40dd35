//! Calling the library and Go templates from Jinja.

use chartroom_value::{Flow, Value as Go};
use memchr::memmem;
use minijinja::{Error, State, Value};

use super::run::{Run, with_run};
use super::values::{operands, to_go, wrong_number};
use crate::engine::calls::{convert, wrong_count};
use crate::engine::report::Fault;
use crate::functions::{Param, Role};
use crate::operand::Operand;
use crate::syntax::Site;
use crate::trace::Place;
use crate::{Failure, Function};

/// `piped | name(arguments)`: Jinja puts the piped value first, and Go last.
pub(super) fn filter(
    state: &State,
    name: &str,
    called: &'static Function,
    mut all: Vec<Value>,
) -> Result<Value, Error> {
    let first_argument = all.len().min(1);
    all.rotate_left(first_argument);
    function(state, name, called, &all)
}

/// `name(arguments)`
pub(super) fn function(
    state: &State,
    name: &str,
    called: &'static Function,
    arguments: &[Value],
) -> Result<Value, Error> {
    if let ([keywords], Role::Dict) = (arguments, called.role)
        && keywords.is_kwargs()
    {
        let map = to_go(keywords, 0)?;
        return with_run(|run| Ok(run.expose(map, 0)?));
    }
    let operands = operands(name, arguments)?;
    with_run(|run| {
        if !run.engine.context.helm.has_function(name) {
            return Err(Failure::new(format!("function \"{name}\" not defined")).into());
        }
        run.call_for_jinja(state, name, called, operands)
    })
}

/// Makes `operand` fit `param`. A number takes the parameter's type, as a literal does in Go.
fn fit(operand: &mut Operand, param: Param) -> Result<(), String> {
    if param.accepts(&operand.value) {
        return Ok(());
    }
    let is_number = matches!(operand.value, Go::Int(..) | Go::Float(_));
    let literal = is_number.then(|| chartroom_value::go::display(&operand.value));
    convert(operand, param, literal.as_deref())
}

fn has_entries(value: &Go) -> bool {
    match value {
        Go::List(list) => list.items().iter().any(|item| matches!(item, Go::Map(_) | Go::List(_))),
        other => other.as_map().is_some(),
    }
}

impl Run<'_, '_> {
    pub fn call_for_jinja(
        &mut self,
        state: &State,
        name: &str,
        function: &'static Function,
        operands: Vec<Operand>,
    ) -> Result<Value, Fault> {
        self.pay_for_fuel(state)?;
        let place = function.unstable.then(|| self.first_mention(state.name(), name)).flatten();
        let result = self.call(name, function, operands, place)?;
        Ok(self.expose(result, 0)?)
    }

    /// minijinja does not tell a function where it was called.
    fn first_mention(&self, file: &str, name: &str) -> Option<Place> {
        self.engine.recorder.as_ref()?;
        let unit = self.engine.jinja_unit(file)?;
        Some(Place::new(unit.file?, memmem::find(unit.template.source(), name.as_bytes())? as u32))
    }

    /// The result of `function`, which the template calls `name`.
    pub fn call(
        &mut self,
        name: &str,
        function: &'static Function,
        mut operands: Vec<Operand>,
        place: Option<Place>,
    ) -> Result<Operand, Fault> {
        let params = function.params;
        if let Some(complaint) = wrong_count(params.len(), function.variadic, operands.len(), false) {
            return Err(wrong_number(name, &complaint));
        }
        let in_call = |failure| Fault::in_call(Site::default(), name.as_bytes(), failure);
        for (index, operand) in operands.iter_mut().enumerate() {
            fit(operand, params[index.min(params.len() - 1)]).map_err(|message| in_call(Failure::new(message)))?;
        }
        if let (Role::Include | Role::Tpl, [text, dot]) = (function.role, &mut operands[..]) {
            self.assume_flow(dot);
            let engine = &mut *self.engine;
            let text = text.value.as_str().cloned().unwrap_or_default();
            let floor = engine.frames.len();
            let started = match function.role {
                Role::Tpl => engine.start_inline(text, Flow::NONE, dot.clone()),
                _ => engine.start_include(text, Flow::NONE, dot.clone()),
            };
            started.map_err(in_call)?;
            return engine.run_down_to(floor).map(|()| engine.pop());
        }
        self.engine.arguments.clear();
        self.engine.arguments.extend(operands.iter().map(|operand| operand.value.clone()));
        let result = self.engine.compute(function).map_err(in_call)?;
        // Entries can reach other templates, without the piece that this call is for.
        if has_entries(&result) {
            operands.iter_mut().for_each(|operand| self.assume_flow(operand));
        }
        let flow = self.engine.recording().map_or(Flow::NONE, |(recorder, mut moment)| {
            moment.place = place.unwrap_or(moment.place);
            recorder.called(moment, function, &operands, &result)
        });
        Ok(Operand::new(result, flow))
    }
}
