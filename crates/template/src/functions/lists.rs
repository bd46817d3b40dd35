//! Sprig's list functions. Each fails on what is not a list, whether or not it is called as `must...`.

use chartroom_value::{IntType, List, ListType, Value};

use super::convert::to_int64;
use super::{Library, Rest, Role};
use crate::Context;
use crate::failure::{Failure, Result};

pub(super) fn register(library: &mut Library) {
    let gather = Role::Gather;
    library.add("list ITEMS...", "A list of the arguments.", list).alias("tuple").role(gather);
    let append = library.add("append LIST ITEM", "A new list with ITEM at the end.", append);
    append.alias("mustAppend").alias("push").alias("mustPush").role(gather);
    library.add("prepend LIST ITEM", "A new list with ITEM in front.", prepend).alias("mustPrepend").role(gather);
    library.add("concat LISTS...", "One list with the items of all.", concat).role(gather);
    library.add("first LIST", "The first item, or nil.", first).alias("mustFirst").role(Role::Inspect);
    library.add("last LIST", "The last item, or nil.", last).alias("mustLast").role(Role::Inspect);
    library.add("rest LIST", "All items but the first.", rest).alias("mustRest").role(gather);
    library.add("initial LIST", "All items but the last.", initial).alias("mustInitial").role(gather);
    library.add("reverse LIST", "The items from last to first.", reverse).alias("mustReverse").role(gather);
    library.add("compact LIST", "The items that are not empty.", compact).alias("mustCompact").role(gather);
    library.add("chunk SIZE LIST", "Lists of SIZE items each.", chunk).alias("mustChunk").role(gather);
    library.add("slice LIST FROM TO", "The items from FROM up to TO.", slice).alias("mustSlice").role(Role::Inspect);
    library.add("uniq LIST", "The items, each once.", uniq).alias("mustUniq");
    library.add("without LIST ITEMS...", "The list less these items.", without).alias("mustWithout");
    library.add("has ITEM LIST", "Whether LIST holds ITEM, of the same Go type.", has).alias("mustHas");
}

/// `value` as a list, or Sprig's complaint, which starts with `refusal`.
fn as_list(value: &Value, refusal: &str) -> Result<List> {
    match value {
        Value::List(list) => Ok(list.clone()),
        Value::Bytes(bytes) => Ok(bytes.iter().map(|&byte| Value::Int(byte.into(), IntType::Uint8)).collect()),
        Value::Nil => Err(Failure::new("runtime error: invalid memory address or nil pointer dereference")),
        other => Err(Failure::new(format!("{refusal} {}", other.kind()))),
    }
}

fn list(Rest(items): Rest<Value>) -> List {
    List::new(ListType::Any, items)
}

fn append(list: Value, item: Value) -> Result<List> {
    Ok(as_list(&list, "Cannot push on type")?.items().iter().cloned().chain([item]).collect())
}

fn prepend(list: Value, item: Value) -> Result<List> {
    Ok([item].into_iter().chain(as_list(&list, "Cannot prepend on type")?.items().iter().cloned()).collect())
}

fn concat(context: &mut Context<'_>, Rest(lists): Rest<Value>) -> Result<List> {
    let mut items = Vec::new();
    for list in &lists {
        let list = as_list(list, "Cannot concat type")?;
        context.budget.afford((items.len() + list.len()) as u64, size_of::<Value>())?;
        items.extend_from_slice(&list.items());
    }
    Ok(List::appended(ListType::Any, items))
}

fn first(list: Value) -> Result<Value> {
    Ok(as_list(&list, "Cannot find first on type")?.get(0).unwrap_or_default())
}

fn last(list: Value) -> Result<Value> {
    Ok(as_list(&list, "Cannot find last on type")?.items().last().cloned().unwrap_or_default())
}

fn remainder(split: Option<(&Value, &[Value])>) -> List {
    split.map_or_else(|| List::nil(ListType::Any), |(_, others)| others.iter().cloned().collect())
}

fn rest(list: Value) -> Result<List> {
    Ok(remainder(as_list(&list, "Cannot find rest on type")?.items().split_first()))
}

fn initial(list: Value) -> Result<List> {
    Ok(remainder(as_list(&list, "Cannot find initial on type")?.items().split_last()))
}

fn reverse(list: Value) -> Result<List> {
    Ok(as_list(&list, "Cannot find reverse on type")?.items().iter().rev().cloned().collect())
}

fn compact(context: &mut Context<'_>, list: Value) -> Result<List> {
    let list = as_list(&list, "Cannot compact on type")?;
    context.budget.spend_steps(list.len() as u64)?;
    Ok(list.items().iter().filter(|item| item.is_truthy()).cloned().collect())
}

fn chunk(context: &mut Context<'_>, size: i64, list: Value) -> Result<List> {
    let list = as_list(&list, "Cannot chunk type")?;
    let items = list.items();
    let chunks = match usize::try_from(size.min(u32::MAX.into())) {
        Ok(size @ 1..) => items.chunks(size).map(|chunk| Value::List(chunk.iter().cloned().collect())).collect(),
        // Sprig's count of chunks comes to zero here before the negative size can do harm.
        Err(_) if items.len() > 1 && items.len() as u64 - 1 <= size.unsigned_abs() => Vec::new(),
        // Or to one, which is the last and so takes the remainder.
        Err(_) if items.len() == 1 && size < -1 => vec![Value::List(items.iter().cloned().collect())],
        _ => return Err(Failure::new("runtime error: makeslice: len out of range")),
    };
    context.budget.spend_on(&Value::List(list.clone()))?;
    Ok(List::new(ListType::Lists, chunks))
}

fn slice(value: Value, Rest(bounds): Rest<Value>) -> Result<Value> {
    let list = as_list(&value, "list should be type of slice or array but")?;
    if list.is_empty() {
        return Ok(Value::Nil);
    }
    let bound = |index: usize, default| bounds.get(index).map_or(Some(default), |it| to_int64(it).try_into().ok());
    let range = bound(0, 0).zip(bound(1, list.len())).map(|(from, to)| from..to);
    let part = range.and_then(|range| match &value {
        Value::Bytes(bytes) => bytes.get(range).map(|part| Value::Bytes(part.into())),
        _ => list.slice(range).map(Value::List),
    });
    part.ok_or_else(|| Failure::new("reflect.Value.Slice: slice index out of bounds"))
}

/// Whether `items` has `item`, paying for the search.
fn search(context: &mut Context<'_>, items: &[Value], item: &Value) -> Result<bool> {
    context.budget.spend_steps(items.len() as u64 / 4)?;
    Ok(items.contains(item))
}

fn uniq(context: &mut Context<'_>, list: Value) -> Result<List> {
    let mut kept = Vec::new();
    for item in as_list(&list, "Cannot find uniq on type")?.items().iter() {
        if !search(context, &kept, item)? {
            kept.push(item.clone());
        }
    }
    Ok(List::new(ListType::Any, kept))
}

fn without(context: &mut Context<'_>, list: Value, Rest(unwanted): Rest<Value>) -> Result<List> {
    let mut kept = Vec::new();
    for item in as_list(&list, "Cannot find without on type")?.items().iter() {
        if !search(context, &unwanted, item)? {
            kept.push(item.clone());
        }
    }
    Ok(List::new(ListType::Any, kept))
}

fn has(item: Value, list: Value) -> Result<bool> {
    Ok(!list.is_nil() && as_list(&list, "Cannot find has on type")?.items().contains(&item))
}
