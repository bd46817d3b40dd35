//! The top of a value, as it was at one moment. Values change later, may be huge, and may contain themselves.

use chartroom_value::{Str, Value};

/// Nothing deeper is shown, which also bounds the recursion here.
const MAX_LEVELS: usize = 16;

/// As much of a value as fits in some lines.
#[derive(Clone, Debug, PartialEq)]
pub enum Excerpt {
    /// Anything that has no parts.
    Scalar(Value),
    /// The first entries of a map or fields of a struct, and how many more there are.
    Map(Vec<(Str, Excerpt)>, usize),
    /// The first items of a list, and how many more there are.
    List(Vec<Excerpt>, usize),
}

/// The first `limit` parts of a container, with how many it has.
fn parts(value: &Value, limit: usize) -> Option<(Vec<(Str, Value)>, usize)> {
    match value {
        Value::Map(map) => {
            let entries = map.entries();
            Some((
                entries.iter().take(limit).map(|(key, entry)| (key.clone(), entry.value.clone())).collect(),
                map.len(),
            ))
        }
        Value::List(list) => {
            Some((list.items().iter().take(limit).map(|item| (Str::default(), item.clone())).collect(), list.len()))
        }
        Value::Object(object) => {
            let fields = || object.fields().iter().filter(|field| field.is_exported());
            let first = fields().take(limit).map(|field| (field.name.into(), field.value.clone()));
            fields().next().map(|_| (first.collect(), fields().count()))
        }
        _ => None,
    }
}

fn width(value: &Value) -> usize {
    parts(value, 0).map_or(0, |(_, count)| count)
}

/// Takes the lines of all of `value` from `lines`, unless there are too few.
fn fits(value: &Value, lines: &mut usize, level: usize) -> bool {
    let count = width(value);
    if count > *lines || count > 0 && level == MAX_LEVELS {
        return false;
    }
    *lines -= count;
    parts(value, count).is_none_or(|(parts, _)| parts.iter().all(|(_, part)| fits(part, lines, level + 1)))
}

impl Excerpt {
    /// All of `value` if it has no more than `lines` parts, and otherwise its upper levels.
    pub(super) fn of(value: &Value, mut lines: usize) -> Self {
        Self::within(value, &mut lines, 0)
    }

    fn within(value: &Value, lines: &mut usize, level: usize) -> Self {
        let is_whole = fits(value, &mut lines.clone(), level);
        let is_closed = level == MAX_LEVELS || level > 0 && width(value) > *lines;
        let Some((parts, count)) = parts(value, if is_closed { 0 } else { *lines }) else {
            return Self::Scalar(value.clone());
        };
        *lines -= parts.len();
        let more = count - parts.len();
        let mut containers = parts.iter().filter(|(_, part)| width(part) > 0).count();
        let shown = parts.into_iter().map(|(key, part)| {
            // Each container gets an equal share of what is left, so that the first cannot crowd out the others.
            let share = if is_whole { *lines } else { *lines / containers.max(1) };
            containers -= usize::from(width(&part) > 0);
            let mut left = share;
            let excerpt = Self::within(&part, &mut left, level + 1);
            *lines -= share - left;
            (key, excerpt)
        });
        match value {
            Value::List(_) => Self::List(shown.map(|(_, item)| item).collect(), more),
            _ => Self::Map(shown.collect(), more),
        }
    }
}
