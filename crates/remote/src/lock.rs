//! `Chart.lock`, with the digest by which Helm tells whether it still belongs to `Chart.yaml`.

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Error, Result};
use chartroom_chart::Dependency;
use chartroom_value::json::{Style, to_json};
use chartroom_value::yaml::{self, typed};
use chartroom_value::{List, Map, Value};
use serde::Deserialize;

use crate::cache::Digest;
use crate::config::read_yaml;

/// What is read from the file.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LockFile {
    #[serde(deserialize_with = "typed::text")]
    digest: String,
    dependencies: Vec<LockEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LockEntry {
    #[serde(deserialize_with = "typed::text")]
    name: String,
    #[serde(deserialize_with = "typed::text")]
    repository: String,
    #[serde(deserialize_with = "typed::text")]
    version: String,
}

pub(crate) struct Lock {
    pub digest: String,
    pub pins: Vec<Dependency>,
}

impl Lock {
    pub fn new(wanted: &[Dependency], pins: Vec<Dependency>) -> Result<Self> {
        Ok(Self { digest: digest(wanted, &pins)?, pins })
    }

    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(file) = read_yaml::<LockFile>(path)?.filter(|it| !it.digest.is_empty() || !it.dependencies.is_empty())
        else {
            return Ok(None);
        };
        let pins = file.dependencies.iter().map(|entry| pin(&entry.name, &entry.repository, &entry.version));
        Ok(Some(Self { pins: pins.collect(), digest: file.digest }))
    }

    pub fn belongs_to(&self, wanted: &[Dependency]) -> Result<bool> {
        Ok(self.digest == digest(wanted, &self.pins)?)
    }

    pub fn text(&self) -> Result<Vec<u8>> {
        let now = jiff::Timestamp::from_second(SystemTime::UNIX_EPOCH.elapsed()?.as_secs().try_into()?)
            .map_err(Error::msg)?;
        let lock = map(vec![
            ("dependencies", List::from_iter(self.pins.iter().map(|pin| map(fields(pin)))).into()),
            ("digest", self.digest.as_str().into()),
            ("generated", now.to_string().into()),
        ]);
        Ok([yaml::to_yaml(&lock).map_err(Error::msg)?.trim_ascii_end(), b"\n"].concat())
    }
}

pub(crate) fn pin(name: &str, repository: &str, version: &str) -> Dependency {
    let mut pin = Dependency::default();
    pin.name = name.into();
    pin.repository = repository.into();
    pin.version = version.into();
    pin
}

/// The hash of both lists as Go writes them in JSON, where a struct's fields keep their order.
fn digest(wanted: &[Dependency], pins: &[Dependency]) -> Result<String> {
    let member = |(key, value): &(&str, Value)| {
        Ok(format!("\"{key}\":{}", String::from_utf8(to_json(value, Style::Compact).map_err(Error::msg)?)?))
    };
    let object = |dependency| Ok(format!("{{{}}}", joined(&fields(dependency), member)?));
    let json = format!("[[{}],[{}]]", joined(wanted, object)?, joined(pins, object)?);
    Ok(Digest::of(json.as_bytes()).to_string())
}

fn joined<'a, T>(items: &'a [T], write: impl Fn(&'a T) -> Result<String>) -> Result<String> {
    Ok(items.iter().map(write).collect::<Result<Vec<_>>>()?.join(","))
}

/// The fields that Go writes, in its order.
fn fields(dependency: &Dependency) -> Vec<(&'static str, Value)> {
    let text = |text: &str| (!text.is_empty()).then(|| Value::from(text));
    let list = |items: Vec<Value>| (!items.is_empty()).then(|| List::from_iter(items).into());
    let fields = [
        ("name", Some(dependency.name.as_str().into())),
        ("version", text(&dependency.version)),
        ("repository", Some(dependency.repository.as_str().into())),
        ("condition", text(&dependency.condition)),
        ("tags", list(dependency.tags.iter().flatten().map(|tag| tag.as_str().into()).collect())),
        ("enabled", dependency.enabled.then_some(Value::Bool(true))),
        ("import-values", list(dependency.import_values.clone().unwrap_or_default())),
        ("alias", text(&dependency.alias)),
    ];
    fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn map(fields: Vec<(&str, Value)>) -> Value {
    let map = Map::new();
    fields.into_iter().for_each(|(key, value)| map.insert(key, value));
    map.into()
}
