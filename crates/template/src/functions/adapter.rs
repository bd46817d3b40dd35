//! Turns ordinary typed Rust functions into template functions, reading Go's signature off the Rust one.

use std::any::Any;
use std::mem::take;
use std::rc::Rc;

use chartroom_value::{IntType, List, Map, Object, Str, Value};

use crate::Context;
use crate::failure::Result;

/// The Go type of a parameter. The evaluator checks arguments against it before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Param {
    /// `interface {}`
    Any,
    Bool,
    Int(IntType),
    Float,
    Str,
    /// `map[string]interface {}`
    Map,
    /// Exactly the Go type of this name.
    Named(&'static str),
}

/// A Rust type that stands for a Go parameter type.
pub(crate) trait Argument: Sized {
    const PARAM: Param;
    const VARIADIC: bool = false;

    /// Takes from the front of arguments that have been checked against `PARAM`.
    fn take(arguments: &mut std::slice::IterMut<'_, Value>) -> Self;
}

/// All the remaining arguments: Go's `...T`.
pub(crate) struct Rest<T>(pub Vec<T>);

impl<T: Argument> Argument for Rest<T> {
    const PARAM: Param = T::PARAM;
    const VARIADIC: bool = true;

    fn take(arguments: &mut std::slice::IterMut<'_, Value>) -> Self {
        Self((0..arguments.len()).map(|_| T::take(arguments)).collect())
    }
}

/// A struct that functions take as `Rc<Self>`.
pub(crate) trait Named: Object {
    const TYPE_NAME: &'static str;
}

impl<T: Named> Argument for Rc<T> {
    const PARAM: Param = Param::Named(T::TYPE_NAME);

    fn take(arguments: &mut std::slice::IterMut<'_, Value>) -> Self {
        let Value::Object(object) = Value::take(arguments) else { unreachable!("the type name was checked") };
        (object as Rc<dyn Any>).downcast().expect("one Rust type has this type name")
    }
}

impl Argument for Value {
    const PARAM: Param = Param::Any;

    fn take(arguments: &mut std::slice::IterMut<'_, Value>) -> Self {
        arguments.next().map(take).unwrap_or_default()
    }
}

/// Go's `int64`. A plain `i64` stands for `int`.
pub(crate) struct Int64(pub i64);

/// Go's `time.Duration`, in nanoseconds.
pub(crate) struct Duration(pub i64);

macro_rules! arguments {
    ($($rust:ty: $param:expr, $pattern:pat => $taken:expr;)*) => {$(
        impl Argument for $rust {
            const PARAM: Param = $param;

            fn take(arguments: &mut std::slice::IterMut<'_, Value>) -> Self {
                let $pattern = Value::take(arguments) else { unreachable!("the type was checked") };
                $taken
            }
        }
    )*};
}

arguments! {
    bool: Param::Bool, Value::Bool(flag) => flag;
    i64: Param::Int(IntType::Int), Value::Int(number, _) => number;
    u32: Param::Int(IntType::Uint32), Value::Int(number, _) => number as u32;
    Int64: Param::Int(IntType::Int64), Value::Int(number, _) => Int64(number);
    Duration: Param::Int(IntType::Duration), Value::Int(number, _) => Duration(number);
    f64: Param::Float, Value::Float(number) => number;
    Str: Param::Str, Value::Str(text) => text;
    Map: Param::Map, Value::Map(map) => map;
}

/// What a function may return.
pub(crate) trait Outcome {
    fn into_result(self) -> Result<Value>;
}

impl<T: Outcome> Outcome for Result<T> {
    fn into_result(self) -> Result<Value> {
        self?.into_result()
    }
}

macro_rules! outcomes {
    ($($rust:ty),* => $convert:expr) => {$(
        impl Outcome for $rust {
            fn into_result(self) -> Result<Value> {
                Ok($convert(self))
            }
        }
    )*};
}

outcomes!(Value, bool, f64, Str, String, &'static str, Vec<u8>, List, Map => Value::from);
outcomes!(i64 => Value::int);
outcomes!(Int64 => |number: Int64| Value::int64(number.0));
outcomes!(Duration => |duration: Duration| Value::Int(duration.0, IntType::Duration));

/// A Rust function that a template can call. `Signature` only keeps the implementations apart.
pub(crate) trait Callable<Signature>: Send + Sync + 'static {
    const PARAMS: &'static [Param];
    const VARIADIC: bool;

    fn call(&self, context: &mut Context<'_>, arguments: &mut [Value]) -> Result<Value>;
}

/// Marks the signatures that start with the context.
pub(crate) struct WithContext;

macro_rules! callable {
    ($($argument:ident)*) => {
        impl<Func, Out, $($argument: Argument),*> Callable<fn($($argument),*) -> Out> for Func
        where
            Func: Fn($($argument),*) -> Out + Send + Sync + 'static,
            Out: Outcome,
        {
            const PARAMS: &'static [Param] = &[$($argument::PARAM),*];
            const VARIADIC: bool = false $(|| $argument::VARIADIC)*;

            fn call(&self, _: &mut Context<'_>, arguments: &mut [Value]) -> Result<Value> {
                let _remaining = &mut arguments.iter_mut();
                self($($argument::take(_remaining)),*).into_result()
            }
        }

        impl<Func, Out, $($argument: Argument),*> Callable<(WithContext, fn($($argument),*) -> Out)> for Func
        where
            Func: Fn(&mut Context<'_>, $($argument),*) -> Out + Send + Sync + 'static,
            Out: Outcome,
        {
            const PARAMS: &'static [Param] = &[$($argument::PARAM),*];
            const VARIADIC: bool = false $(|| $argument::VARIADIC)*;

            fn call(&self, context: &mut Context<'_>, arguments: &mut [Value]) -> Result<Value> {
                let _remaining = &mut arguments.iter_mut();
                self(context, $($argument::take(_remaining)),*).into_result()
            }
        }
    };
}

callable!();
callable!(A);
callable!(A B);
callable!(A B C);
callable!(A B C D);
callable!(A B C D E);
callable!(A B C D E F);
