//! Calling functions: Go's argument checks, the budget, and `include`.

use chartroom_value::{Flow, List, ListType, Map, MapType, Str, Value, go};

use super::Engine;
use super::machine::Progress;
use super::report::Fault;
use super::state::Entered;
use crate::functions::{Param, Role};
use crate::operand::Operand;
use crate::syntax::{Call, Site};
use crate::{Failure, Function, Template};

/// Helm refuses an `include` once more than this many of the same name are under way.
const MAX_NESTED_INCLUDES: u32 = 1000;

impl Engine<'_> {
    pub(super) fn call_function(
        &mut self,
        template: &Template,
        function: &'static Function,
        call: Call,
        site: Site,
    ) -> Result<Progress, Fault> {
        if !matches!(function.role, Role::Include | Role::Tpl) {
            return self.invoke(template, function, call, None, site).map(|()| Progress::Continue);
        }
        self.check_arguments(template, function, call, None, site)?;
        let dot = self.pop();
        let text = self.pop();
        let flow = text.flow;
        let text = text.value.as_str().cloned().unwrap_or_default();
        let started = if function.role == Role::Tpl {
            self.start_inline(text, flow, dot)
        } else {
            self.start_include(text, flow, dot)
        };
        started.map_err(|failure| Fault { flow, ..Fault::in_call(site, function.names[0].as_bytes(), failure) })
    }

    pub(super) fn start_include(&mut self, name: Str, flow: Flow, dot: Operand) -> Result<Progress, Failure> {
        let Some(unit) = self.unit(&name) else {
            let name = go::quote(&name);
            return Err(Failure::new(format!("template: no template {name} associated with template \"gotpl\"")));
        };
        let under_way = self.inclusions.entry(name).or_default();
        if *under_way > MAX_NESTED_INCLUDES {
            let name = &unit.name;
            let message = format!("rendering template has a nested reference name: {name}: unable to execute template");
            return Err(Failure::new(message));
        }
        *under_way += 1;
        self.enter(unit, dot, Entered::Include)?;
        self.frame().name = flow;
        Ok(Progress::Switched)
    }

    /// Replaces the arguments on the stack, and the receiver below them if this is a `method`, by the result.
    pub(super) fn invoke(
        &mut self,
        template: &Template,
        function: &'static Function,
        call: Call,
        method: Option<&[u8]>,
        site: Site,
    ) -> Result<(), Fault> {
        let base = self.check_arguments(template, function, call, method, site)?;
        self.apply(function, base).map_err(|(failure, flow)| Fault {
            flow,
            ..Fault::in_call(site, method.unwrap_or_else(|| function_name(template, site)), failure)
        })
    }

    /// Replaces the checked operands from `base` up by the result of `function`.
    pub(super) fn apply(&mut self, function: &'static Function, base: usize) -> Result<(), (Failure, Flow)> {
        let traced = self.recorder.is_some().then(|| self.stack[base..].to_vec());
        self.arguments.clear();
        self.arguments.extend(self.stack.drain(base..).map(|operand| operand.value));
        let outcome = self.compute(function);
        let flow = match (traced, self.recording(), &outcome) {
            (Some(operands), Some((recorder, moment)), Ok(result)) => {
                recorder.called(moment, function, &operands, result)
            }
            (Some(operands), Some((recorder, _)), Err(_)) => recorder.mix(operands.iter().map(|operand| operand.flow)),
            _ => Flow::NONE,
        };
        self.stack.push(Operand::new(outcome.map_err(|failure| (failure, flow))?, flow));
        Ok(())
    }

    pub(super) fn compute(&mut self, function: &Function) -> Result<Value, Failure> {
        if function.role.reads_deeply() {
            self.arguments.iter().try_for_each(|argument| self.context.budget.weigh(argument))?;
        }
        if function.unstable
            && let Some(file) = self.frames.first()
        {
            self.context.host.start_draw(&[&file.unit.name, function.names[0].as_bytes()].concat());
        }
        let result = (function.body)(&mut self.context, &mut self.arguments)?;
        if function.role.allocates() {
            self.context.budget.spend_on(&result)?;
        }
        Ok(result)
    }

    /// Puts the arguments in order, converts them to the parameters' types, and returns where they start.
    fn check_arguments(
        &mut self,
        template: &Template,
        function: &Function,
        call: Call,
        method: Option<&[u8]>,
        site: Site,
    ) -> Result<usize, Fault> {
        let receivers = usize::from(method.is_some());
        let params = &function.params[receivers..];
        let count = call.count as usize;
        if let Some(complaint) = wrong_count(params.len(), function.variadic, count, call.piped) {
            let name = method.unwrap_or_else(|| function_name(template, site));
            let site = if method.is_some() { site } else { Site { end: site.start + name.len() as u32, ..site } };
            let name = String::from_utf8_lossy(name);
            return Err(Fault::at(site, Failure::new(format!("wrong number of args for {name}: {complaint}"))));
        }
        let first = self.stack.len() - count;
        let operands = &mut self.stack[first..];
        if call.piped {
            operands[0].boxed = false;
            operands.rotate_left(1);
        }
        for (index, (operand, argument)) in operands.iter_mut().zip(template.code.arguments(call)).enumerate() {
            let param = params[index.min(params.len() - 1)];
            if !param.accepts(&operand.value) {
                let literal = argument.literal.then(|| template.text(argument.site));
                convert(operand, param, literal).map_err(|message| Fault {
                    flow: operand.flow,
                    ..Fault::at(argument.site, Failure::new(message))
                })?;
            }
        }
        Ok(first - receivers)
    }
}

/// The name that the call at `site` uses, which may be an alias.
fn function_name(template: &Template, site: Site) -> &[u8] {
    let text = template.text(site);
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next().unwrap_or(text)
}

pub(super) fn wrong_count(params: usize, variadic: bool, count: usize, piped: bool) -> Option<String> {
    match variadic {
        true if count + 1 < params => Some(format!("want at least {} got {}", params - 1, count - usize::from(piped))),
        false if count != params => Some(format!("want {params} got {count}")),
        _ => None,
    }
}

impl Param {
    #[inline]
    pub(super) fn accepts(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Any, _) | (Self::Str, Value::Str(_)) | (Self::Bool, Value::Bool(_)) => true,
            (Self::Float, Value::Float(_)) => true,
            (Self::Int(wanted), Value::Int(_, ty)) => wanted == *ty,
            (Self::Map, Value::Map(map)) => map.ty() == MapType::Any,
            (Self::Named(name), value) => name == value.type_name(),
            _ => false,
        }
    }

    fn type_name(self) -> &'static str {
        match self {
            Self::Any => "interface {}",
            Self::Bool => "bool",
            Self::Int(ty) => ty.name(),
            Self::Float => "float64",
            Self::Str => "string",
            Self::Map => MapType::Any.name(),
            Self::Named(name) => name,
        }
    }
}

/// Makes `operand` fit `param` where Go would. `literal` is its source text, if it is one.
pub(super) fn convert(operand: &mut Operand, param: Param, literal: Option<&[u8]>) -> Result<(), String> {
    let expected = param.type_name();
    operand.value = match (param, &operand.value, literal) {
        (Param::Map, Value::Map(map), _) if matches!(map.ty(), MapType::Values(_)) => {
            map.clone().with_type(MapType::Any).into()
        }
        (Param::Map, Value::Nil, _) if !operand.boxed => Map::nil().into(),
        (Param::Named("[]interface {}"), Value::Nil, _) if !operand.boxed => List::nil(ListType::Any).into(),
        (Param::Float, Value::Int(number, _), Some(_)) => Value::Float(*number as f64),
        (Param::Int(ty), Value::Int(number, _), Some(_)) if *number >= 0 || !ty.kind().starts_with('u') => {
            Value::Int(*number, ty)
        }
        (Param::Int(ty), Value::Float(number), Some(_)) if (*number as i64) as f64 == *number => {
            Value::Int(*number as i64, ty)
        }
        (_, _, Some(literal)) => {
            let literal = String::from_utf8_lossy(literal);
            return Err(match param {
                Param::Int(_) => format!("expected integer; found {literal}"),
                Param::Float => format!("expected float; found {literal}"),
                Param::Str | Param::Bool => format!("expected {expected}; found {literal}"),
                _ => format!("can't handle {literal} for arg of type {expected}"),
            });
        }
        (_, Value::Nil, _) if !operand.boxed => return Err(format!("invalid value; expected {expected}")),
        (_, value, _) => {
            let got = if value.is_nil() { "interface {}" } else { value.type_name() };
            return Err(format!("wrong type for value; expected {expected}; got {got}"));
        }
    };
    Ok(())
}
