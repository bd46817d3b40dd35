//! Go's structs, and pointers to them: times, versions, certificates and Helm's built-in objects.

use std::any::Any;
use std::fmt::Debug;

use crate::{Str, Value};

/// An immutable struct. Its methods are in the template engine's table, under its type name.
pub trait Object: Any + Debug {
    /// The name that `typeOf` prints. A leading `*` makes it a pointer.
    fn type_name(&self) -> &'static str;

    /// The fields, in the order of their declaration.
    fn fields(&self) -> &[Field] {
        &[]
    }

    /// What its `String` method returns, if it has one.
    fn text(&self) -> Option<Str> {
        None
    }

    /// What its own marshaller writes in place of the fields, if it has one.
    fn marshal(&self) -> Option<Value> {
        None
    }
}

/// One field of a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The Go name. Only names with a capital letter are exported.
    pub name: &'static str,
    /// The value.
    pub value: Value,
    /// The key in JSON and in `toYaml`.
    pub json_name: &'static str,
    /// Whether JSON leaves the field out when it is empty.
    pub omit_empty: bool,
}

impl Field {
    /// A field with no JSON tag.
    pub fn new(name: &'static str, value: impl Into<Value>) -> Self {
        Self { name, value: value.into(), json_name: name, omit_empty: false }
    }

    /// A field tagged `json:"json_name,omitempty"`.
    pub fn optional(name: &'static str, json_name: &'static str, value: impl Into<Value>) -> Self {
        Self { name, value: value.into(), json_name, omit_empty: true }
    }

    /// Whether templates and marshallers can see the field.
    pub fn is_exported(&self) -> bool {
        self.name.starts_with(|first: char| first.is_ascii_uppercase())
    }
}

/// A struct that is only its fields.
#[derive(Clone, Debug)]
pub struct Record {
    /// The name that `typeOf` prints.
    pub type_name: &'static str,
    /// The fields.
    pub fields: Vec<Field>,
}

impl Object for Record {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }
}
