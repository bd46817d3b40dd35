//! Anything that a Go template can hold.

use std::any::Any;
use std::rc::Rc;

use crate::{List, Map, Object, Str};

/// The Go type of an integer, which templates can observe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntType {
    /// Literals and lengths.
    Int,
    /// Numbers from `--set` and from arithmetic.
    Int64,
    /// A byte of a string.
    Uint8,
    /// The counter of `derivePassword`.
    Uint32,
    /// A part of a semantic version. The value holds its bits.
    Uint64,
    /// `time.Duration`, in nanoseconds.
    Duration,
    /// `time.Month`, from 1.
    Month,
    /// `time.Weekday`, from Sunday as 0.
    Weekday,
}

impl IntType {
    /// The name that `typeOf` prints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Duration => "time.Duration",
            Self::Month => "time.Month",
            Self::Weekday => "time.Weekday",
            _ => self.kind(),
        }
    }

    /// The name that `kindOf` prints.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Int | Self::Month | Self::Weekday => "int",
            Self::Int64 | Self::Duration => "int64",
            Self::Uint8 => "uint8",
            Self::Uint32 => "uint32",
            Self::Uint64 => "uint64",
        }
    }

    /// The number that `bits` stand for in this type.
    pub fn widen(self, bits: i64) -> i128 {
        if self == Self::Uint64 { i128::from(bits as u64) } else { i128::from(bits) }
    }
}

/// A Go value. Cloning is cheap and keeps Go's aliasing; `==` is `reflect.DeepEqual`.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// The nil interface.
    #[default]
    Nil,
    /// `bool`
    Bool(bool),
    /// Any integer.
    Int(i64, IntType),
    /// `float64`, as every number from a values file is.
    Float(f64),
    /// `complex128`, which only a literal can make.
    Complex(f64, f64),
    /// `string`
    Str(Str),
    /// `[]uint8`
    Bytes(Str),
    /// Any other slice.
    List(List),
    /// Any map.
    Map(Map),
    /// A struct, or a pointer to one.
    Object(Rc<dyn Object>),
}

const _: () = assert!(size_of::<Value>() <= 24);

impl Value {
    /// A Go `int`.
    pub fn int(number: i64) -> Self {
        Self::Int(number, IntType::Int)
    }

    /// A Go `int64`.
    pub fn int64(number: i64) -> Self {
        Self::Int(number, IntType::Int64)
    }

    /// A struct.
    pub fn object(object: impl Object) -> Self {
        Self::Object(Rc::new(object))
    }

    /// The name that `typeOf` and `%T` print.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nil => "<nil>",
            Self::Int(_, ty) => ty.name(),
            Self::Bytes(_) => "[]uint8",
            Self::List(list) => list.ty().name(),
            Self::Map(map) => map.ty().name(),
            Self::Object(object) => object.type_name(),
            _ => self.kind(),
        }
    }

    /// The name that `kindOf` prints.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Nil => "invalid",
            Self::Bool(_) => "bool",
            Self::Int(_, ty) => ty.kind(),
            Self::Float(_) => "float64",
            Self::Complex(..) => "complex128",
            Self::Str(_) => "string",
            Self::Bytes(_) | Self::List(_) => "slice",
            Self::Map(_) => "map",
            Self::Object(object) if object.type_name().starts_with('*') => "ptr",
            Self::Object(_) => "struct",
        }
    }

    /// Whether `if` takes its first branch. Sprig's `empty` is the opposite.
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Nil => false,
            Self::Bool(flag) => *flag,
            Self::Int(number, _) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Complex(real, imaginary) => *real != 0.0 || *imaginary != 0.0,
            Self::Str(text) | Self::Bytes(text) => !text.is_empty(),
            Self::List(list) => !list.is_empty(),
            Self::Map(map) => !map.is_empty(),
            Self::Object(_) => true,
        }
    }

    /// Whether this is the nil interface.
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    /// The string, if this is one.
    pub fn as_str(&self) -> Option<&Str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// The list, if this is one.
    pub fn as_list(&self) -> Option<&List> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    /// The map, if this is one.
    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The struct, if this is a `T`.
    pub fn as_object<T: Object>(&self) -> Option<&T> {
        if let Self::Object(object) = self { (&**object as &dyn Any).downcast_ref() } else { None }
    }

    /// Whether the two are the same in JSON, which has one kind of number, of list and of map.
    pub fn same_data(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(whole, ty), Self::Float(float)) | (Self::Float(float), Self::Int(whole, ty)) => {
                ty.widen(*whole) as f64 == *float
            }
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.items().iter().zip(b.items().iter()).all(|(a, b)| a.same_data(b))
            }
            (Self::Map(a), Self::Map(b)) => {
                let a = a.entries();
                let b = b.entries();
                a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| a.value.same_data(&b.value))
            }
            _ => self == other,
        }
    }

    /// A value that shares no list or map with this one.
    pub fn deep_copy(&self) -> Self {
        match self {
            Self::List(list) => Self::List(list.deep_copy()),
            Self::Map(map) => Self::Map(map.deep_copy()),
            other => other.clone(),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil, Self::Nil) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a, a_type), Self::Int(b, b_type)) => a == b && a_type == b_type,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Complex(a, ai), Self::Complex(b, bi)) => a == b && ai == bi,
            (Self::Str(a), Self::Str(b)) | (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => {
                a.type_name() == b.type_name() && a.fields() == b.fields() && a.text() == b.text()
            }
            _ => false,
        }
    }
}

macro_rules! convert {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

convert!(bool => Bool, f64 => Float, List => List, Map => Map);
convert!(Str => Str, &str => Str, String => Str, &[u8] => Str, Vec<u8> => Str);
