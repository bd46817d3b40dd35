//! Where a field is within an object.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A field's place, printed as `spec.containers[name=web].image`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Path(pub Vec<Step>);

/// One level of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// A field or map key.
    Field(String),
    /// The list item with these keys.
    Item(BTreeMap<String, Key>),
    /// This member of a set.
    Member(Key),
    /// The item at this position in a list without keys.
    Index(usize),
}

/// A value that identifies a list item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Key {
    /// A whole number.
    Number(i64),
    /// A string, or the JSON of anything else.
    Text(String),
}

impl From<&Value> for Key {
    fn from(value: &Value) -> Self {
        match value {
            Value::String(text) => Self::Text(text.clone()),
            _ => value.as_i64().map_or_else(|| Self::Text(value.to_string()), Self::Number),
        }
    }
}

impl Path {
    /// The path of fields with no dot in their names: `spec.selector`.
    pub fn dotted(fields: &str) -> Self {
        Self(fields.split('.').map(Step::field).collect())
    }

    /// Whether this is `ancestor` or lies within it.
    pub fn starts_with(&self, ancestor: &Self) -> bool {
        self.0.starts_with(&ancestor.0)
    }

    /// The names of the fields on the way, without the list items.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| if let Step::Field(name) = step { Some(name.as_str()) } else { None })
    }

    /// Runs `visit` with the path one step longer.
    pub(crate) fn within<T>(&mut self, step: Step, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.0.push(step);
        let result = visit(self);
        self.0.pop();
        result
    }

    /// The path itself, then each that holds it.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = &[Step]> {
        (1..=self.0.len()).rev().map(|length| &self.0[..length])
    }
}

impl std::borrow::Borrow<[Step]> for Path {
    fn borrow(&self) -> &[Step] {
        &self.0
    }
}

impl Step {
    pub(crate) fn field(name: &str) -> Self {
        Self::Field(name.to_owned())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Field(name) if !is_plain(name) => write!(f, "[{name:?}]")?,
                Step::Field(name) if position > 0 => write!(f, ".{name}")?,
                Step::Field(name) => f.write_str(name)?,
                _ => write!(f, "[{step}]")?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => f.write_str(name),
            Self::Member(key) => write!(f, "={key}"),
            Self::Index(index) => write!(f, "{index}"),
            Self::Item(keys) => keys.iter().enumerate().try_for_each(|(position, (name, key))| {
                write!(f, "{}{name}={key}", if position > 0 { "," } else { "" })
            }),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}
