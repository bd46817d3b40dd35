//! From text to lists of strings, and back.

use bstr::ByteSlice;
use chartroom_value::{Entry, List, ListType, Map, MapType, Str, Value, go};

use super::Library;
use super::convert::to_string;
use crate::Context;
use crate::failure::Result;

pub(super) fn register(library: &mut Library) {
    library.add("splitList SEPARATOR TEXT", "The parts of the text, as a list.", split_list);
    library.add("split SEPARATOR TEXT", "The parts of the text, as a map with the keys `_0`, `_1` and so on.", split);
    library.add("splitn SEPARATOR COUNT TEXT", "Like `split`, into at most this many parts.", splitn);
    library.add("join SEPARATOR LIST", "The items as one text, leaving out nils.", join);
    library.add("toStrings LIST", "Each item as a string, leaving out nils.", to_strings);
    library.add("sortAlpha LIST", "The items as strings, in byte order.", sort_alpha);
}

/// `strings.SplitN`, where a negative `most` sets no bound. Each part is to take `part_size` bytes of a container.
fn parts(context: &mut Context<'_>, separator: &[u8], most: i64, text: &[u8], part_size: usize) -> Result<Vec<Str>> {
    let most = usize::try_from(most).unwrap_or(usize::MAX);
    let count = if separator.is_empty() { go::runes(text).count() } else { text.find_iter(separator).count() + 1 };
    let count = count.min(most);
    context.budget.afford(count as u64, part_size)?;
    context.budget.spend_steps(count as u64)?;
    context.budget.spend_bytes(text.len())?;
    if !separator.is_empty() {
        return Ok(text.splitn_str(count, separator).map(Str::from).collect());
    }
    let mut rest = text;
    let mut take = |is_last| rest.split_off(..if is_last { rest.len() } else { go::decode_rune(rest).1 });
    Ok((1..=count).filter_map(|number| take(number == count)).map(Str::from).collect())
}

fn split_list(context: &mut Context<'_>, separator: Str, text: Str) -> Result<List> {
    parts(context, &separator, -1, &text, size_of::<Value>()).map(List::of_strings)
}

fn split(context: &mut Context<'_>, separator: Str, text: Str) -> Result<Map> {
    splitn(context, separator, -1, text)
}

fn splitn(context: &mut Context<'_>, separator: Str, most: i64, text: Str) -> Result<Map> {
    let parts = parts(context, &separator, most, &text, size_of::<(Str, Entry)>())?;
    let numbered = parts.into_iter().enumerate().map(|(index, part)| (format!("_{index}"), Value::Str(part)));
    Ok(numbered.collect::<Map>().with_type(MapType::Strings))
}

/// A value that is no list counts as a list of one.
fn strings(context: &mut Context<'_>, list: &Value) -> Result<Vec<Str>> {
    Ok(match list {
        Value::Nil => Vec::new(),
        Value::List(list) => list.items().iter().filter(|item| !item.is_nil()).map(to_string).collect(),
        Value::Bytes(bytes) => {
            context.budget.afford(bytes.len() as u64, size_of::<Value>())?;
            context.budget.spend_steps(bytes.len() as u64)?;
            bytes.iter().map(|byte| byte.to_string().into()).collect()
        }
        other => vec![to_string(other)],
    })
}

fn join(context: &mut Context<'_>, separator: Str, list: Value) -> Result<Vec<u8>> {
    let strings = strings(context, &list)?;
    context.budget.afford(strings.len() as u64, separator.len())?;
    Ok(bstr::join(separator, strings))
}

fn to_strings(context: &mut Context<'_>, list: Value) -> Result<List> {
    match list {
        Value::List(list) if list.ty() == ListType::Strings => Ok(list),
        other => strings(context, &other).map(List::of_strings),
    }
}

/// A `[]string` is sorted in place, for everyone who holds it.
fn sort_alpha(context: &mut Context<'_>, list: Value) -> Result<List> {
    let list = if list.is_nil() { List::of_strings(["<nil>"]) } else { to_strings(context, list)? };
    list.items_mut().sort_unstable_by(|left, right| left.as_str().cmp(&right.as_str()));
    Ok(list)
}
