//! YAML, JSON and TOML. Most of these hide an error or return its text, where the `must` forms fail.

use chartroom_value::json::{self, Style};
use chartroom_value::toml::{self, Moment};
use chartroom_value::{List, Map, Origin, ReadLimit, Str, SyntaxError, Value, yaml};

use super::{Library, Role};
use crate::failure::{Failure, Result};
use crate::time::{self, RFC_3339_NANO, Zone};
use crate::{Context, Limit};

pub(super) fn register(library: &mut Library) {
    register_yaml(library);
    register_json(library);
    library.add("toToml VALUE", "The value as TOML, or an error message.", |context: &mut Context<'_>, value| {
        to_toml(context, &value).map(|written| written.unwrap_or_else(String::into_bytes))
    });
    library.add("mustToToml VALUE", "The value as TOML.", |context: &mut Context<'_>, value| {
        to_toml(context, &value)?.map_err(Failure::new)
    });
    library.add("fromToml TEXT", "The map that this TOML holds, or one with the key `Error`.", from_toml);
}

fn register_yaml(library: &mut Library) {
    library
        .add("toYaml VALUE", "The value as YAML, or nothing if YAML cannot hold it.", |value: Value| {
            yaml::to_yaml(&value).map(without_final_newline).unwrap_or_default()
        })
        .role(Role::Yaml);
    library
        .add("mustToYaml VALUE", "The value as YAML.", |value: Value| {
            yaml::to_yaml(&value).map(without_final_newline).map_err(Failure::new)
        })
        .role(Role::Yaml);
    library
        .add("toYamlPretty VALUE", "The value as YAML, with lists indented and no folding.", |value: Value| {
            yaml::to_yaml_pretty(&value).map(without_final_newline).map_err(Failure::new)
        })
        .role(Role::Yaml);
    library
        .add(
            "fromYaml TEXT",
            "The map that this YAML holds, or one with the key `Error`.",
            |context: &mut Context<'_>, text: Str| paid(context, or_error_map(yaml::parse_map(&text, Origin::NONE))?),
        )
        .role(Role::Parse);
    library
        .add(
            "fromYamlArray TEXT",
            "The list that this YAML holds, or a list of one error message.",
            |context: &mut Context<'_>, text: Str| paid(context, or_error_list(yaml::parse_list(&text))?),
        )
        .role(Role::Parse);
}

fn register_json(library: &mut Library) {
    let or_empty = |style| move |value: Value| json::to_json(&value, style).unwrap_or_default();
    let must = |style| move |value: Value| json::to_json(&value, style).map_err(Failure::new);
    library
        .add("toJson VALUE", "The value as JSON, or nothing if JSON cannot hold it.", or_empty(Style::Compact))
        .role(Role::Json);
    library.add("mustToJson VALUE", "The value as JSON.", must(Style::Compact)).role(Role::Json);
    library.add(
        "toPrettyJson VALUE",
        "The value as indented JSON, or nothing if JSON cannot hold it.",
        or_empty(Style::Pretty),
    );
    library.add("mustToPrettyJson VALUE", "The value as indented JSON.", must(Style::Pretty));
    library
        .add("toRawJson VALUE", "The value as JSON, with `<`, `>` and `&` not escaped.", must(Style::Raw))
        .alias("mustToRawJson")
        .role(Role::Json);
    library
        .add("fromJson TEXT", "The map that this JSON holds, or one with the key `Error`.", from_json)
        .role(Role::Parse);
    library
        .add("mustFromJson TEXT", "The value that this JSON holds.", |context: &mut Context<'_>, text: Str| {
            match json::parse(&text) {
                Ok(value) => paid(context, value),
                Err(error) => Err(Failure::new(error_text(error)?)),
            }
        })
        .role(Role::Parse);
    library
        .add(
            "fromJsonArray TEXT",
            "The list that this JSON holds, or a list of one error message.",
            |context: &mut Context<'_>, text: Str| paid(context, or_error_list(json::parse_list(&text))?),
        )
        .role(Role::Parse);
}

fn without_final_newline(mut text: Vec<u8>) -> Vec<u8> {
    text.pop_if(|last| *last == b'\n');
    text
}

/// Pays for everything inside a value that was just read. The evaluator pays only for its top.
fn paid(context: &mut Context<'_>, value: impl Into<Value>) -> Result<Value> {
    fn pay(context: &mut Context<'_>, value: &Value) -> Result<(), Limit> {
        context.budget.spend_on(value)?;
        context.budget.spend_steps(1)?;
        match value {
            Value::List(list) => list.items().iter().try_for_each(|item| pay(context, item)),
            Value::Map(map) => map.entries().values().try_for_each(|entry| pay(context, &entry.value)),
            _ => Ok(()),
        }
    }
    let value = value.into();
    pay(context, &value)?;
    Ok(value)
}

/// Go's text for an error. Passing a limit ends the render instead, so that it is never taken for Helm's output.
fn error_text(error: SyntaxError) -> Result<String> {
    match error.limit {
        Some(ReadLimit::Nesting) => Err(Limit::Nesting.into()),
        Some(ReadLimit::Aliases) => Err(Limit::Aliases.into()),
        None => Ok(error.to_string()),
    }
}

fn or_error_map(outcome: Result<Map, SyntaxError>) -> Result<Map> {
    outcome.or_else(|error| Ok(Map::from_iter([("Error", Value::from(error_text(error)?))])))
}

fn or_error_list(outcome: Result<List, SyntaxError>) -> Result<List> {
    outcome.or_else(|error| Ok(List::from_iter([error_text(error)?.into()])))
}

fn from_json(context: &mut Context<'_>, text: Str) -> Result<Value> {
    let (map, error) = json::parse_map(&text);
    if let Some(error) = error {
        map.insert("Error", error_text(error)?);
    }
    paid(context, map)
}

/// The outer error is a panic in Go, and the inner one is what the encoder returns.
fn to_toml(context: &Context<'_>, value: &Value) -> Result<Result<Vec<u8>, String>> {
    if value.is_nil() {
        return Err(Failure::new("reflect: call of reflect.Value.Type on zero Value"));
    }
    Ok(toml::to_toml(value, context.helm))
}

fn from_toml(context: &mut Context<'_>, text: Str) -> Result<Value> {
    let make_time = |moment: Moment| {
        let time = time::parse(RFC_3339_NANO, moment.text.as_bytes(), Zone::utc()).ok()?;
        let zone = moment.local_zone.map_or_else(|| time.zone.clone(), |name| Zone::fixed(name.as_bytes(), 0));
        Some(Value::object(time.in_zone(zone)))
    };
    paid(context, or_error_map(toml::parse(&text, context.helm, &make_time))?)
}
