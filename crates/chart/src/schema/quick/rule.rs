//! Reads the common keywords of a schema, and fails on anything else.

use std::collections::BTreeMap;
use std::fmt;

use chartroom_value::Value;
use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

/// Larger integers may have been rounded.
pub const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// Keywords of some draft that this module leaves to the validator. It passes over any others, as that does.
const UNREAD: &str = "$anchor $dynamicAnchor $dynamicRef $recursiveAnchor $recursiveRef $vocabulary additionalItems \
    contains contentEncoding contentMediaType contentSchema dependencies dependentRequired dependentSchemas \
    exclusiveMaximum exclusiveMinimum format id maxContains maxProperties minContains minProperties multipleOf \
    prefixItems propertyNames unevaluatedItems unevaluatedProperties uniqueItems";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

#[derive(Default)]
pub struct Rule(pub Vec<Keyword>);

pub enum Keyword {
    Draft(String),
    Id(String),
    Reference(String),
    Types(Vec<Type>),
    /// Scalars only.
    Enum(Vec<Value>),
    Minimum(f64),
    Maximum(f64),
    Size(Type, std::ops::RangeInclusive<usize>),
    Pattern(String),
    Required(Vec<String>),
    One(One, Rule),
    Several(Several, Vec<Rule>),
    Named(Named, BTreeMap<String, Rule>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum One {
    Items,
    OtherProperties,
    Not,
    If,
    Then,
    Else,
}

pub enum Several {
    All,
    Any,
    ExactlyOne,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Named {
    Properties,
    PatternProperties,
    Definitions,
    Defs,
}

impl Rule {
    pub fn one(&self, wanted: One) -> Option<&Self> {
        self.0.iter().find_map(|keyword| match keyword {
            Keyword::One(role, rule) if *role == wanted => Some(rule),
            _ => None,
        })
    }

    pub fn named(&self, wanted: Named) -> Option<&BTreeMap<String, Self>> {
        self.0.iter().find_map(|keyword| match keyword {
            Keyword::Named(role, rules) if *role == wanted => Some(rules),
            _ => None,
        })
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Rule {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a schema")
    }

    fn visit_bool<E>(self, accepts: bool) -> Result<Self, E> {
        Ok(if accepts { self } else { Self(vec![Keyword::Types(Vec::new())]) })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut names = Vec::new();
        while let Some(name) = map.next_key()? {
            self.0.extend(read_keyword(name, &mut map)?);
            names.push(name);
        }
        self.0.shrink_to_fit();
        if are_distinct(&names) { Ok(self) } else { Err(doubt()) }
    }
}

fn doubt<E: de::Error>() -> E {
    E::custom("left to the validator")
}

/// The keyword, unless it is only a note. An argument of the wrong type is an error.
fn read_keyword<'de, A: MapAccess<'de>>(name: &str, map: &mut A) -> Result<Option<Keyword>, A::Error> {
    let exact = |number: f64| if number.abs() < MAX_EXACT { Ok(number) } else { Err(doubt()) };
    let scalar = |json: &Json| match Value::from(json) {
        Value::List(_) | Value::Map(_) => Err(doubt()),
        Value::Float(number) => exact(number).map(Value::Float),
        other => Ok(other),
    };
    Ok(Some(match name {
        "$schema" => Keyword::Draft(map.next_value()?),
        "$id" => Keyword::Id(map.next_value()?),
        "$ref" => Keyword::Reference(map.next_value()?),
        "type" => Keyword::Types(read_types(&map.next_value()?).ok_or_else(doubt)?),
        "const" => Keyword::Enum(vec![scalar(&map.next_value()?)?]),
        "enum" => Keyword::Enum(map.next_value::<Vec<Json>>()?.iter().map(scalar).collect::<Result<_, _>>()?),
        "minimum" => Keyword::Minimum(exact(map.next_value()?)?),
        "maximum" => Keyword::Maximum(exact(map.next_value()?)?),
        "minLength" => Keyword::Size(Type::String, map.next_value()?..=usize::MAX),
        "maxLength" => Keyword::Size(Type::String, 0..=map.next_value()?),
        "minItems" => Keyword::Size(Type::Array, map.next_value()?..=usize::MAX),
        "maxItems" => Keyword::Size(Type::Array, 0..=map.next_value()?),
        "pattern" => Keyword::Pattern(map.next_value()?),
        "required" => Keyword::Required(map.next_value()?),
        "items" => Keyword::One(One::Items, map.next_value()?),
        "additionalProperties" => Keyword::One(One::OtherProperties, map.next_value()?),
        "not" => Keyword::One(One::Not, map.next_value()?),
        "if" => Keyword::One(One::If, map.next_value()?),
        "then" => Keyword::One(One::Then, map.next_value()?),
        "else" => Keyword::One(One::Else, map.next_value()?),
        "allOf" => Keyword::Several(Several::All, map.next_value()?),
        "anyOf" => Keyword::Several(Several::Any, map.next_value()?),
        "oneOf" => Keyword::Several(Several::ExactlyOne, map.next_value()?),
        "properties" => Keyword::Named(Named::Properties, map.next_value()?),
        "patternProperties" => Keyword::Named(Named::PatternProperties, map.next_value()?),
        "definitions" => Keyword::Named(Named::Definitions, map.next_value()?),
        "$defs" => Keyword::Named(Named::Defs, map.next_value()?),
        "title" | "description" | "$comment" => return map.next_value::<String>().map(|_| None),
        "deprecated" | "readOnly" | "writeOnly" => return map.next_value::<bool>().map(|_| None),
        "examples" => return map.next_value::<Vec<IgnoredAny>>().map(|_| None),
        _ if name != "default" && UNREAD.split(' ').any(|unread| unread == name) => return Err(doubt()),
        _ => return map.next_value::<IgnoredAny>().map(|_| None),
    }))
}

fn read_types(argument: &Json) -> Option<Vec<Type>> {
    let names = argument.as_array().map_or(std::slice::from_ref(argument), Vec::as_slice);
    let read = |name: &Json| Type::deserialize(name).ok().filter(|_| name.is_string());
    names.iter().map(read).collect::<Option<Vec<_>>>().filter(|types| !types.is_empty() && are_distinct(types))
}

pub fn are_distinct<T: PartialEq>(items: &[T]) -> bool {
    const MAX_COMPARED: usize = 1000;
    items.len() <= MAX_COMPARED && items.iter().enumerate().all(|(index, item)| !items[..index].contains(item))
}
