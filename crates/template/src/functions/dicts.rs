//! Sprig's map functions. `set`, `unset` and the merges change their first argument for everyone who holds it.

use chartroom_value::{Entry, List, MAX_DEPTH, Map, MapType, Origin, Str, Value, go};

use super::{Library, Rest, Role};
use crate::failure::{Failure, Result};
use crate::{Context, Limit};

pub(super) fn register(library: &mut Library) {
    library.add("dict KEY VALUE...", "A map of these keys and values.", dict).role(Role::Dict);
    library.add("get MAP KEY", "The value at KEY, or \"\".", get).role(Role::Get);
    library.add("hasKey MAP KEY", "Whether MAP has KEY, even as null.", has_key).role(Role::Get);
    library.add("dig KEYS... FALLBACK MAP", "The value down these keys, or FALLBACK.", dig).role(Role::Dig);
    library.add("pluck KEY MAPS...", "The value at KEY in each map that has it.", pluck).role(Role::Pluck);
    library.add("set MAP KEY VALUE", "Sets KEY in MAP itself, and returns MAP.", set).role(Role::Set);
    library.add("unset MAP KEY", "Deletes KEY from MAP itself, and returns MAP.", unset).role(Role::Inspect);
    library.add("keys MAPS...", "The keys of all the maps. Helm's order is random.", keys).role(Role::Entries);
    library.add("values MAP", "The values of MAP. Helm's order is random.", values).role(Role::Entries);
    library.add("pick MAP KEYS...", "A new map with only these keys.", pick).role(Role::Gather);
    library.add("omit MAP KEYS...", "A new map without these keys.", omit).role(Role::Gather);
    library
        .add("merge MAP SOURCES...", "Fills what is missing or empty in MAP itself from the sources.", merge)
        .alias("mustMerge")
        .role(Role::Inspect);
    library
        .add("mergeOverwrite MAP SOURCES...", "Writes the sources over MAP itself, map by map.", merge_overwrite)
        .alias("mustMergeOverwrite")
        .role(Role::Inspect);
}

/// The key that `dict` makes of a value.
pub(crate) fn key_of(value: &Value) -> Str {
    match value {
        Value::Str(text) | Value::Bytes(text) => text.clone(),
        other => go::display(other),
    }
}

fn dict(context: &mut Context<'_>, Rest(arguments): Rest<Value>) -> Result<Map> {
    let map = Map::new();
    let mut arguments = arguments.into_iter();
    while let Some(key) = arguments.next() {
        context.budget.weigh(&key)?;
        map.insert(key_of(&key), arguments.next().unwrap_or_else(|| "".into()));
    }
    Ok(map)
}

fn get(map: Map, key: Str) -> Value {
    map.get(key).unwrap_or_else(|| "".into())
}

fn has_key(map: Map, key: Str) -> bool {
    map.contains(key)
}

fn wrong_type(value: &Value, wanted: &str) -> Failure {
    let found = if value.is_nil() { "nil" } else { value.type_name() };
    Failure::new(format!("interface conversion: interface {{}} is {found}, not {wanted}"))
}

fn dig(Rest(arguments): Rest<Value>) -> Result<Value> {
    let [keys @ .., fallback, root] = &arguments[..] else { return Err(too_few_for_dig()) };
    let plain_map = |value: &Value| {
        let map = value.as_map().filter(|map| map.ty() == MapType::Any);
        map.cloned().ok_or_else(|| wrong_type(value, MapType::Any.name()))
    };
    if keys.is_empty() {
        return Err(too_few_for_dig());
    }
    plain_map(root)?;
    let keys: Vec<_> =
        keys.iter().map(|key| key.as_str().ok_or_else(|| wrong_type(key, "string"))).collect::<Result<_>>()?;
    let mut found = root.clone();
    for key in keys {
        match plain_map(&found)?.get(key) {
            Some(value) => found = value,
            None => return Ok(fallback.clone()),
        }
    }
    Ok(found)
}

fn too_few_for_dig() -> Failure {
    Failure::new("dig needs at least three arguments")
}

fn pluck(key: Str, Rest(maps): Rest<Map>) -> List {
    maps.iter().filter_map(|map| map.get(&key)).collect()
}

fn store(context: &mut Context<'_>, map: &Map, key: Str, entry: Entry) -> Result<()> {
    context.cycles.note(map, &key, &entry.value);
    map.insert_entry(key, entry);
    Ok(context.budget.spend_bytes(2 * size_of::<(Str, Entry)>())?)
}

fn set(context: &mut Context<'_>, map: Map, key: Str, value: Value) -> Result<Map> {
    if map.is_nil() {
        return Err(Failure::new("assignment to entry in nil map"));
    }
    store(context, &map, key, Entry::new(value, Origin::NONE))?;
    Ok(map)
}

fn unset(map: Map, key: Str) -> Map {
    map.remove(key);
    map
}

fn keys(context: &mut Context<'_>, Rest(maps): Rest<Map>) -> Result<List> {
    context.budget.afford(maps.iter().map(|map| map.len() as u64).sum(), size_of::<Value>())?;
    Ok(List::of_strings(maps.iter().flat_map(|map| map.entries().keys().cloned().collect::<Vec<_>>())))
}

fn values(map: Map) -> List {
    map.entries().values().map(|entry| entry.value.clone()).collect()
}

fn pick(map: Map, Rest(keys): Rest<Str>) -> Map {
    keys.into_iter().filter_map(|key| map.entry(&key).map(|entry| (key, entry))).collect()
}

fn omit(map: Map, Rest(keys): Rest<Str>) -> Map {
    let kept: Map = map.snapshot().into_iter().collect();
    keys.iter().for_each(|key| _ = kept.remove(key));
    kept
}

fn merge(context: &mut Context<'_>, target: Map, sources: Rest<Map>) -> Result<Map> {
    merge_all(context, target, sources, false)
}

fn merge_overwrite(context: &mut Context<'_>, target: Map, sources: Rest<Map>) -> Result<Map> {
    merge_all(context, target, sources, true)
}

fn merge_all(context: &mut Context<'_>, mut target: Map, Rest(sources): Rest<Map>, overwrite: bool) -> Result<Map> {
    for source in sources.iter().filter(|source| !source.is_nil()) {
        if target.is_nil() {
            target = Map::new();
        }
        merge_into(context, &target, source, overwrite, 0)?;
    }
    Ok(target)
}

/// A source's maps are adopted rather than copied, so merging a later source changes an earlier one.
fn merge_into(context: &mut Context<'_>, target: &Map, source: &Map, overwrite: bool, depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(Limit::Nesting.into());
    }
    context.budget.spend_steps(source.len() as u64 + 1)?;
    for (key, entry) in source.snapshot() {
        let present = target.get(&key).unwrap_or_default();
        let both_maps = present.as_map().zip(entry.value.as_map());
        if let Some((inner_target, inner_source)) = both_maps.filter(|(inner, _)| !inner.is_nil()) {
            merge_into(context, inner_target, inner_source, overwrite, depth + 1)?;
        }
        let replaces =
            if present.is_truthy() { overwrite && both_maps.is_none() } else { overwrite || !entry.value.is_nil() };
        if replaces {
            if matches!(target.ty(), MapType::Files | MapType::Strings) && source.ty() != target.ty() {
                return Err(Failure::new(format!(
                    "cannot merge a {} into a {}",
                    source.ty().name(),
                    target.ty().name()
                )));
            }
            store(context, target, key, entry)?;
        }
    }
    Ok(())
}
