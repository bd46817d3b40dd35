//! Small operations on paths, values and names.

use chartroom_chart::{Step, ValuePath};
use chartroom_value::{Map, Value};

/// The keys of `path`, down to its first list.
pub fn keys_of(path: &[Step]) -> impl Iterator<Item = &str> {
    path.iter().map_while(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
}

pub fn last_key(path: &ValuePath) -> &str {
    keys_of(&path.0).last().unwrap_or_default()
}

pub fn value_at(values: &Map, path: &[Step]) -> Option<Value> {
    chartroom_explain::entry_at(values, path).map(|entry| entry.value)
}

/// Whether `values` has something at `path`, or something other than a map on the way to it.
pub fn is_taken(values: &Map, path: &[Step]) -> bool {
    let mut holder = values.clone();
    for key in keys_of(path) {
        match holder.get(key) {
            None => return false,
            Some(Value::Map(inner)) => holder = inner,
            Some(_) => return true,
        }
    }
    !holder.is_empty()
}

/// The words of a name in lower case and in the singular: `podLabels` and `pod-label` both give `pod` and `label`.
pub fn words(name: &str) -> Vec<String> {
    let mut found = Vec::new();
    for part in name.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        let letters = part.as_bytes();
        let starts_word = |index: &usize| {
            let ends_capitals = letters.get(index + 1).is_some_and(u8::is_ascii_lowercase) && index + 2 < letters.len();
            letters[*index].is_ascii_uppercase() && (!letters[index - 1].is_ascii_uppercase() || ends_capitals)
        };
        let mut start = 0;
        for end in (1..letters.len()).filter(starts_word).chain([letters.len()]) {
            let word = part[start..end].to_ascii_lowercase();
            let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s'));
            found.extend(Some(singular.unwrap_or(&word).to_owned()).filter(|word| !word.is_empty()));
            start = end;
        }
    }
    found
}

/// The share of two sorted sets that they have in common, from 0 to 1.
pub fn overlap<T: Ord>(first: &[T], second: &[T]) -> f32 {
    let common = first.iter().filter(|item| second.binary_search(item).is_ok()).count();
    2.0 * common as f32 / (first.len() + second.len()).max(1) as f32
}

pub fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// How alike two names are, from 0 to 1.
pub fn likeness(first: &str, second: &str) -> f32 {
    overlap(&sorted_set(words(first)), &sorted_set(words(second)))
}

/// All of `names`, each between backticks.
pub fn listed(names: impl IntoIterator<Item = impl ToString>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.to_string())).collect::<Vec<_>>().join(" and ")
}
