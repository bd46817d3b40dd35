//! Go's values as Jinja sees them, and back.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use chartroom_value::{Entry, Flow, MAX_DEPTH, Map, Origin, Str, Value as Go, go};
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};

use super::run::{Run, with_run};
use crate::capabilities::printed_kube_version;
use crate::engine::calls::wrong_count;
use crate::engine::fields::method;
use crate::engine::report::Fault;
use crate::operand::{Operand, field};
use crate::{Failure, Function, Library, Limit};

/// Up to here a `float64` holds every whole number.
const MAX_EXACT_FLOAT: f64 = (1u64 << 53) as f64;

/// Stands for a list, map or struct of the run, which minijinja cannot hold because it is not `Send`.
#[derive(Debug)]
struct Handle {
    index: usize,
    repr: ObjectRepr,
    /// How many steps down it was found. This ends minijinja's walks over a map that contains itself.
    depth: usize,
}

pub(super) fn is_handle(value: &Value) -> bool {
    value.downcast_object_ref::<Handle>().is_some()
}

/// The fields of the dot, and `root`.
#[derive(Debug)]
pub(super) struct Variables;

impl Variables {
    pub fn value() -> Value {
        Value::from_object(Self)
    }
}

impl Object for Variables {
    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        let name = name.as_str()?;
        let found = with_run(|run| {
            run.looked_up(name);
            let dot = run.held[0].clone();
            match &dot.value {
                Go::Map(map) if map.contains(name) => run.member(0, &name.into(), 0),
                _ if name == "root" => Ok(Some(run.expose(dot, 0)?)),
                // A name that the dot lacks is mostly a function's, and no read of the values.
                Go::Map(_) if Library::get().function(name.as_bytes()).is_some() => Ok(None),
                _ => run.member(0, &name.into(), 0),
            }
        });
        found.unwrap_or_else(|error| Some(error.into()))
    }
}

impl Object for Handle {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        self.repr
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        with_run(|run| run.member(self.index, key, self.depth + 1)).unwrap_or_else(|error| Some(error.into()))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        with_run(|run| Ok(run.enumerate(self.index)?)).unwrap_or(Enumerator::Empty)
    }

    fn is_true(self: &Arc<Self>) -> bool {
        with_run(|run| Ok(run.inspect(self.index).value.is_truthy())).unwrap_or(false)
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        let found = with_run(|run| Ok(method(&run.held[self.index].value, name.as_bytes())))?;
        let found = found.ok_or(ErrorKind::UnknownMethod)?;
        call_method(state, name, found, self.index, arguments)
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // An error here would panic in `to_string`. The run keeps the fault.
        f.write_str(&text(&Value::from_dyn_object(self.clone())).unwrap_or_default())
    }
}

impl Run<'_, '_> {
    /// Hands `operand` to Jinja, which counts as reading it.
    pub fn expose(&mut self, operand: Operand, depth: usize) -> Result<Value, Limit> {
        let budget = &mut self.engine.context.budget;
        budget.spend_steps(1)?;
        let scalar = match &operand.value {
            Go::Nil => Value::from(()),
            Go::Bool(flag) => Value::from(*flag),
            Go::Int(number, ty) if ty.widen(*number) == i128::from(*number) => Value::from(*number),
            Go::Int(number, _) => Value::from(*number as u64),
            Go::Float(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT_FLOAT => (*number as i64).into(),
            Go::Float(number) => Value::from(*number),
            Go::Str(text) | Go::Bytes(text) => {
                budget.spend_bytes(text.len())?;
                str::from_utf8(text).map_or_else(|_| Value::from_bytes(text.to_vec()), Value::from)
            }
            Go::List(_) => return self.hold(operand, ObjectRepr::Seq, depth),
            Go::Map(_) => return self.hold(operand, ObjectRepr::Map, depth),
            Go::Object(_) | Go::Complex(..) => return self.hold(operand, ObjectRepr::Plain, depth),
        };
        self.read(operand.flow, None);
        Ok(scalar)
    }

    fn hold(&mut self, operand: Operand, repr: ObjectRepr, depth: usize) -> Result<Value, Limit> {
        if depth > MAX_DEPTH {
            return Err(Limit::Nesting);
        }
        self.engine.context.budget.spend_bytes(2 * size_of::<Operand>())?;
        let index = self.held.len();
        self.read(operand.flow, Some(index));
        self.held.push(operand);
        Ok(Value::from_object(Handle { index, repr, depth }))
    }

    /// The held value at `index`, read for its own sake and not on the way to a member.
    pub fn inspect(&mut self, index: usize) -> Operand {
        let operand = self.held[index].clone();
        self.read(operand.flow, None);
        operand
    }

    fn member(&mut self, index: usize, key: &Value, depth: usize) -> Result<Option<Value>, Fault> {
        let holder = self.held[index].clone();
        self.passed_through(index);
        // As in Go, a method without parameters reads like a field.
        if let Some(name) = key.as_str()
            && let Some(method) = method(&holder.value, name.as_bytes()).filter(|method| method.params.len() == 1)
        {
            let result = self.call(name, method, vec![holder], None)?;
            return Ok(Some(self.expose(result, depth)?));
        }
        let (value, flow) = match &holder.value {
            Go::Map(map) => {
                // YAML's numeric keys are strings by now.
                let key = if key.is_number() { key.to_string().into() } else { Cow::from(key.as_str().unwrap_or("")) };
                let recorder = self.engine.recorder.as_mut();
                let flow = recorder.map_or(Flow::NONE, |recorder| recorder.entry(map, holder.flow, key.as_bytes()));
                (map.get(&*key), flow)
            }
            Go::List(list) => (key.as_usize().and_then(|index| list.get(index)), holder.flow),
            Go::Object(_) => {
                let found = key.as_str().and_then(|name| field(&holder, name.as_bytes()).ok());
                (found.map(|found| found.value), holder.flow)
            }
            _ => (None, holder.flow),
        };
        let Some(value) = value else {
            self.read(flow, None);
            return Ok(None);
        };
        Ok(Some(self.expose(Operand::new(value, flow), depth)?))
    }

    fn enumerate(&mut self, index: usize) -> Result<Enumerator, Limit> {
        Ok(match self.inspect(index).value {
            Go::List(list) => Enumerator::Seq(list.len()),
            Go::Map(map) => {
                self.engine.context.budget.spend_steps(map.len() as u64)?;
                let entries = map.snapshot();
                entries.iter().for_each(|(_, entry)| self.read(entry.flow, None));
                Enumerator::Values(entries.iter().map(|(key, _)| Value::from(&*key.lossy())).collect())
            }
            _ => Enumerator::NonEnumerable,
        })
    }

    fn container_text(&mut self, operand: Operand) -> Result<String, Fault> {
        let text = match &operand.value {
            Go::List(_) | Go::Map(_) => {
                let to_json = Library::get().function(b"mustToRawJson").expect("the library has it");
                let json = self.call("toJson", to_json, vec![operand], None)?;
                self.read(json.flow, None);
                go::display(&json.value)
            }
            value => printed_kube_version(value).unwrap_or_else(|| go::display(value)),
        };
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

/// What `{{ value }}` prints.
pub(super) fn text(value: &Value) -> Result<Cow<'_, str>, Error> {
    Ok(match value.kind() {
        ValueKind::Undefined | ValueKind::None => "".into(),
        ValueKind::Bool => if value.is_true() { "true" } else { "false" }.into(),
        ValueKind::String => value.as_str().unwrap_or_default().into(),
        ValueKind::Number | ValueKind::Bytes => value.to_string().into(),
        _ => {
            let operand = to_go(value, 0)?;
            with_run(|run| run.container_text(operand))?.into()
        }
    })
}

/// A handle gives back what it stands for. Jinja's own lists and maps are copied.
pub(super) fn to_go(value: &Value, depth: usize) -> Result<Operand, Error> {
    let length = value.as_bytes().map_or(0, <[u8]>::len);
    with_run(|run| {
        let budget = &mut run.engine.context.budget;
        budget.spend_steps(1)?;
        budget.spend_bytes(length + size_of::<Entry>())?;
        if depth > MAX_DEPTH { Err(Limit::Nesting.into()) } else { Ok(()) }
    })?;
    if let Some(handle) = value.downcast_object_ref::<Handle>() {
        return with_run(|run| Ok(run.inspect(handle.index)));
    }
    let converted = match value.kind() {
        ValueKind::Undefined | ValueKind::None => Go::Nil,
        ValueKind::Bool => value.is_true().into(),
        ValueKind::Number => match value.as_i64() {
            Some(number) if value.is_integer() => Go::int(number),
            _ => Go::Float(value.to_string().parse().unwrap_or(f64::NAN)),
        },
        ValueKind::String | ValueKind::Bytes => value.as_bytes().unwrap_or_default().into(),
        ValueKind::Seq | ValueKind::Iterable => {
            let items = value.try_iter()?.checked().map(|item| Ok(to_go(&item?, depth + 1)?.value));
            Go::List(items.collect::<Result<_, Error>>()?)
        }
        ValueKind::Map => {
            let entries = value.try_iter()?.checked().map(|key| entry(value, &key?, depth + 1));
            entries.collect::<Result<Map, Error>>()?.into()
        }
        ValueKind::Plain => return Err(Error::new(ErrorKind::InvalidOperation, "expected a value; found a function")),
        _ => return Err(Error::new(ErrorKind::InvalidOperation, value.to_string())),
    };
    Ok(Operand::new(converted, Flow::NONE))
}

fn entry(map: &Value, key: &Value, depth: usize) -> Result<(Str, Entry), Error> {
    let name = go::display(&to_go(key, depth)?.value);
    let mut operand = to_go(&map.get_item(key)?, depth)?;
    with_run(|run| {
        run.assume_flow(&mut operand);
        Ok((name, Entry { value: operand.value, origin: Origin::NONE, flow: operand.flow }))
    })
}

/// `receiver.name(arguments)`, where `receiver` is the index of a held value.
fn call_method(
    state: &State,
    name: &str,
    called: &'static Function,
    receiver: usize,
    arguments: &[Value],
) -> Result<Value, Error> {
    let mut operands = operands(name, arguments)?;
    with_run(|run| {
        if let Some(complaint) = wrong_count(called.params.len() - 1, called.variadic, operands.len(), false) {
            return Err(wrong_number(name, &complaint));
        }
        operands.insert(0, run.held[receiver].clone());
        run.call_for_jinja(state, name, called, operands)
    })
}

pub(super) fn operands(name: &str, arguments: &[Value]) -> Result<Vec<Operand>, Error> {
    if arguments.iter().any(Value::is_kwargs) {
        return Err(Error::new(ErrorKind::InvalidOperation, format!("{name} takes no keyword arguments")));
    }
    arguments.iter().map(|argument| to_go(argument, 0)).collect()
}

pub(super) fn wrong_number(name: &str, complaint: &str) -> Fault {
    Failure::new(format!("wrong number of args for {name}: {complaint}")).into()
}
