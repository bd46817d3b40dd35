//! What Helm adds for reaching other templates, the cluster and `.Values`.

use chartroom_value::{HelmVersion, Map, Str, Value, yaml};

use super::{Library, Role};
use crate::failure::{Failure, Result};
use crate::{Context, ObjectQuery};

pub(super) fn register(library: &mut Library) {
    library.add("include NAME DOT", "The text of the template NAME, run on DOT.", by_the_engine).role(Role::Include);
    library.add("tpl TEXT DOT", "TEXT run as a template on DOT.", by_the_engine).role(Role::Tpl);
    let summary = "A live object, or a list of them if NAME is empty. Empty without a cluster.";
    library.add("lookup API_VERSION KIND NAMESPACE NAME", summary, lookup).role(Role::Lookup);
    for helm in [HelmVersion::V3, HelmVersion::V4] {
        let values = helm.values_type_name();
        library.method(values, "AsMap", as_map).role(Role::Inspect);
        library.method(values, "YAML", to_yaml).role(Role::Yaml);
        library.method(values, "Table", table).role(Role::Inspect);
        library.method(values, "PathValue", path_value);
    }
}

/// These run templates, so the engine carries them out and only their signature is used.
fn by_the_engine(_: Str, _: Value) -> Result<Value> {
    Err(Failure::new("only a template can call this function"))
}

fn lookup(context: &mut Context<'_>, api_version: Str, kind: Str, namespace: Str, name: Str) -> Result<Map> {
    let [api_version, kind, namespace, name] = [api_version, kind, namespace, name].map(|text| text.to_string());
    let found = context.host.lookup(&ObjectQuery { api_version, kind, namespace, name }).map_err(Failure::new)?;
    context.budget.spend_on_containers(&found.clone().into())?;
    Ok(found.deep_copy())
}

fn receiver(values: &Value) -> Map {
    values.as_map().cloned().unwrap_or_default()
}

fn as_map(values: Value) -> Map {
    let values = receiver(&values);
    if values.is_empty() { Map::new() } else { values.with_type(Default::default()) }
}

fn to_yaml(values: Value) -> Result<Vec<u8>> {
    yaml::to_yaml(&values).map_err(Failure::new)
}

fn table(values: Value, path: Str) -> Result<Map> {
    let values = receiver(&values);
    let inner = path.split(|&byte| byte == b'.').try_fold(values.clone(), |map, key| match map.get(key) {
        Some(Value::Map(inner)) => Ok(inner),
        _ => Err(Failure::new(format!("\"{}\" is not a table", Str::from(key)))),
    });
    Ok(inner?.with_type(values.ty()))
}

fn path_value(values: Value, path: Str) -> Result<Value> {
    if path.is_empty() {
        return Err(Failure::new("YAML path cannot be empty"));
    }
    let (parent, key) = match memchr::memrchr(b'.', &path) {
        Some(dot) => (table(values, path[..dot].into()).ok(), &path[dot + 1..]),
        None => (Some(receiver(&values)), &path[..]),
    };
    let found = parent.and_then(|parent| parent.get(key)).filter(|value| value.as_map().is_none());
    found.ok_or_else(|| Failure::new(format!("\"{}\" is not a value", Str::from(key))))
}
