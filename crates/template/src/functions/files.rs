//! The methods of `.Files`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chartroom_value::{List, Map, MapType, Str, Value, go, yaml};

use super::glob::Glob;
use super::{Library, Role};
use crate::Context;
use crate::failure::{Failure, Result};

pub(super) fn register(library: &mut Library) {
    let files = MapType::Files.name();
    library.method(files, "Get", |files, name| read(&files, name).unwrap_or_default()).role(Role::Inspect);
    library
        .method(files, "GetBytes", |files, name| Value::Bytes(read(&files, name).unwrap_or_default()))
        .role(Role::Inspect);
    library.method(files, "Lines", lines).role(Role::Gather);
    library.method(files, "Glob", glob).role(Role::Gather);
    library.method(files, "AsConfig", |files| by_base_name(&files, |bytes| bytes.clone()));
    library.method(files, "AsSecrets", |files| by_base_name(&files, |bytes| STANDARD.encode(bytes).into()));
}

fn read(files: &Value, name: Str) -> Option<Str> {
    if let Value::Bytes(bytes) = files.as_map()?.get(name)? { Some(bytes) } else { None }
}

fn lines(context: &mut Context<'_>, files: Value, name: Str) -> Result<List> {
    let Some(text) = read(&files, name) else { return Ok(List::of_strings::<Str>([])) };
    if text.is_empty() {
        return Err(Failure::new("runtime error: index out of range [-1]"));
    }
    context.budget.spend_bytes(text.len())?;
    Ok(List::of_strings(text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n')))
}

fn glob(context: &mut Context<'_>, files: Value, pattern: Str) -> Result<Map> {
    let mut entries = files.as_map().map(Map::snapshot).unwrap_or_default();
    let name_bytes: u64 = entries.iter().map(|(name, _)| name.len() as u64 + 16).sum();
    context.budget.spend_steps(name_bytes.saturating_mul(pattern.len() as u64 + 1) / 16)?;
    let glob = Glob::new(&pattern.lossy());
    entries.retain(|(name, _)| glob.matches(&name.lossy()));
    Ok(entries.into_iter().collect::<Map>().with_type(MapType::Files))
}

fn by_base_name(files: &Value, encode: fn(&Str) -> Str) -> Vec<u8> {
    let encoded = Map::new();
    for (name, entry) in files.as_map().map(Map::snapshot).unwrap_or_default() {
        if let Value::Bytes(bytes) = &entry.value {
            encoded.insert(go::path::base(&name), encode(bytes));
        }
    }
    let mut text = yaml::to_yaml(&encoded.into()).unwrap_or_default();
    text.pop_if(|last| *last == b'\n');
    text
}
