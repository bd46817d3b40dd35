//! Orders the new chart's keys by how likely each is to be a value's new home. Only a render decides.

use chartroom_chart::{Step, ValuePath};
use chartroom_explain::Write;
use chartroom_value::{Map, Value};
use rustc_hash::FxHashMap;

use super::{Hints, Key, Keys};
use crate::paths::{keys_of, last_key, sorted_set, words};

/// This many of a value's places give hints.
const MAX_PLACES: usize = 4;

/// This many of the best keys are given shapes.
const MAX_KEYS: usize = 48;

/// One way to write a value in the new chart's terms.
#[derive(Clone)]
pub struct Candidate {
    pub write: Write,
    pub score: f32,
    /// How much the names alone agree, from 0 to 1.
    pub similarity: f32,
}

/// A set of words by their numbers, with its weight.
#[derive(Default)]
struct Words {
    numbers: Vec<u32>,
    weight: f32,
}

/// The words of a path's last key, of its last two, and of all.
struct Name([Words; 3]);

pub struct Ranker<'a> {
    old: &'a Keys,
    new: &'a Keys,
    numbers: FxHashMap<String, u32>,
    /// A word that few keys have weighs more.
    weights: Vec<f32>,
    names: Vec<Name>,
    /// Whether the old chart has each of the new chart's keys too.
    is_old: Vec<bool>,
}

/// A value's path, split into the part to rename and the keys that it takes along.
struct Reading {
    stem: Name,
    tail: Vec<Step>,
    penalty: f32,
}

impl<'a> Ranker<'a> {
    pub fn new(old: &'a Keys, new: &'a Keys) -> Self {
        let mut numbers = FxHashMap::default();
        let mut counts = Vec::<f32>::new();
        for word in new.all.iter().flat_map(|key| sorted_set(keys_of(&key.path.0).flat_map(words))) {
            let next = numbers.len() as u32;
            let number = *numbers.entry(word).or_insert(next) as usize;
            counts.resize(counts.len().max(number + 1), 0.0);
            counts[number] += 1.0;
        }
        let weights = counts.iter().map(|count| 1.0 + (new.all.len() as f32 / count).ln() / 3.0).collect();
        let is_old = new.all.iter().map(|key| old.index(&key.path.0).is_some()).collect();
        let mut ranker = Self { old, new, numbers, weights, names: Vec::new(), is_old };
        ranker.names = new.all.iter().map(|key| ranker.name(&key.path.0)).collect();
        ranker
    }

    fn words<'k>(&self, names: impl Iterator<Item = &'k str>) -> Words {
        let all = sorted_set(names.flat_map(words));
        let numbers = sorted_set(all.iter().filter_map(|word| self.numbers.get(word).copied()));
        let unknown = (all.len() - numbers.len()) as f32;
        Words { weight: unknown + numbers.iter().map(|number| self.weights[*number as usize]).sum::<f32>(), numbers }
    }

    fn name(&self, path: &[Step]) -> Name {
        // Every feature has an `enabled`, so a switch goes by the name of its feature.
        let path = match path {
            [feature @ .., Step::Key(last)] if !feature.is_empty() && matches!(&**last, "enabled" | "create") => {
                feature
            }
            _ => path,
        };
        Name([1, 2, path.len()].map(|count| self.words(keys_of(&path[path.len().saturating_sub(count)..]))))
    }

    fn overlap(&self, first: &Words, second: &Words) -> f32 {
        let mut common = 0.0;
        for number in &first.numbers {
            if second.numbers.contains(number) {
                common += self.weights[*number as usize];
            }
        }
        if common == 0.0 { 0.0 } else { 2.0 * common / (first.weight + second.weight) }
    }

    fn similarity(&self, Name([last, two, all]): &Name, Name([other_last, other_two, other_all]): &Name) -> f32 {
        let whole = self.overlap(all, other_all);
        if whole == 0.0 {
            return 0.0;
        }
        let ends = [(last, other_last), (two, other_last), (last, other_two), (two, other_two)];
        (whole + ends.into_iter().map(|(one, other)| self.overlap(one, other)).fold(0.0, f32::max)) / 2.0
    }

    /// The likeliest ways to write the `value` of the old key `path`, best first. `places` has the objects that it
    /// reached, each with the word that names its field there.
    pub fn candidates(
        &self,
        path: &ValuePath,
        value: &Value,
        places: &[(&str, &str)],
        hints: &Hints,
    ) -> Vec<Candidate> {
        let places = &places[..places.len().min(MAX_PLACES)];
        let readings = self.readings(path, places.first().map(|(_, word)| *word));
        let near: Vec<_> = places.iter().map(|(object, word)| hints.behind(object, Some(word))).collect();
        let behind: Vec<_> = places.iter().map(|(object, _)| hints.behind(object, None)).collect();
        let labels: Vec<_> = places.iter().map(|(_, word)| self.words([*word].into_iter())).collect();
        let object_names = self.words(places.iter().filter_map(|(object, _)| object.split('/').nth(1)));
        let old = self.old.get(&path.0[..self.old.known_length(&path.0)]);

        let mut scored = Vec::new();
        for (index, (key, name)) in self.new.all.iter().zip(&self.names).enumerate() {
            let mut hinted = 1.2 * f32::from(near.iter().any(|keys| keys.contains(&index)))
                + 0.8 * f32::from(behind.iter().any(|keys| keys.contains(&index)))
                + self.overlap(&object_names, &name.0[2])
                + labels.iter().map(|label| self.overlap(label, &name.0[0])).fold(0.0, f32::max);
            hinted -= 0.5 * f32::from(self.is_old[index]);
            let is_global = |path: &ValuePath| keys_of(&path.0).next() == Some("global");
            hinted -= 1.5 * f32::from(is_global(&key.path) && !is_global(path));
            let is_switch = matches!(key.default, Value::Bool(_)) || !key.choices.is_empty();
            hinted += f32::from(is_switch && matches!(value, Value::Bool(_)));
            if let Some(old) = old {
                hinted += 0.4 * f32::from(old.default.is_truthy() && !old.has_children && old.default == key.default);
                hinted += 0.6 * f32::from(!old.comment.is_empty() && old.comment == key.comment);
            }
            for reading in readings.iter().filter(|reading| can_take(key, reading, value)) {
                let similarity = self.similarity(&reading.stem, name);
                // A block of settings seldom takes keys that it has no default for, unless the old one did too.
                let is_closed =
                    key.has_children && reading.penalty > 0.0 && !near.iter().any(|keys| keys.contains(&index));
                scored.push((
                    4.0 * similarity + hinted - reading.penalty - 0.6 * f32::from(is_closed),
                    similarity,
                    key,
                    reading,
                ));
            }
        }
        scored.retain(|(score, ..)| *score > 1.0);
        scored.sort_by(|one, other| other.0.total_cmp(&one.0));

        let mut candidates = Vec::<Candidate>::new();
        for (score, similarity, key, reading) in scored.into_iter().take(MAX_KEYS) {
            for (write, penalty) in shapes(key, &reading.tail, path, value) {
                let is_same = |other: &Candidate| other.write.path == write.path && other.write.value == write.value;
                if (write.path != *path || write.value != *value) && !candidates.iter().any(is_same) {
                    candidates.push(Candidate { write, score: score - penalty, similarity });
                }
            }
        }
        candidates.sort_by(|one, other| other.score.total_cmp(&one.score));
        candidates
    }

    fn readings(&self, path: &ValuePath, field: Option<&str>) -> Vec<Reading> {
        let steps = &path.0[..];
        let known = self.old.known_length(steps);
        let split = |length: usize, penalty| Reading {
            stem: self.name(&steps[..length]),
            tail: steps[length..].to_vec(),
            penalty,
        };
        let mut readings = vec![split(steps.len(), if known < steps.len() { 0.5 } else { 0.0 })];
        for length in (1..steps.len()).filter(|length| *length == known || length + 2 >= steps.len()) {
            readings.push(split(length, if length == known { 0.0 } else { 0.4 }));
        }
        // A setting that had a key of its own may have become an entry of an open map, under its field's name.
        if let Some(field) = field.filter(|field| known == steps.len() && *field != last_key(path)) {
            readings.push(Reading { stem: self.name(steps), tail: vec![Step::Key(field.into())], penalty: 1.2 });
        }
        readings
    }
}

fn can_take(key: &Key, reading: &Reading, value: &Value) -> bool {
    match &key.default {
        _ if key.is_refused => false,
        Value::List(_) if reading.tail.len() == 1 => true,
        Value::Map(_) | Value::Nil if !reading.tail.is_empty() => true,
        _ if !reading.tail.is_empty() || key.has_children => false,
        Value::Bool(_) => !matches!(value, Value::List(_) | Value::Float(_) | Value::Int(..)),
        Value::Nil | Value::Map(_) => true,
        _ => !matches!(value, Value::Bool(_)) || !key.choices.is_empty() || !key.default.is_truthy(),
    }
}

/// The ways to write `value` under `key`, each with a penalty for how far it strays from the user's own.
fn shapes(key: &Key, tail: &[Step], from: &ValuePath, value: &Value) -> Vec<(Write, f32)> {
    let at_key = |value: Value| Write::new(key.path.clone(), value);
    let list = |items: Vec<Value>| Value::List(items.into_iter().collect());
    let named = |name: &Value| Value::from(Map::from_iter([("name", name.clone())]));
    if !tail.is_empty() {
        if key.default.as_list().is_none() {
            return vec![(Write::new(ValuePath([&key.path.0, tail].concat()), value.clone()), 0.0)];
        }
        let text = if value.as_str().is_some() { value.clone() } else { chartroom_value::go::display(value).into() };
        let item = Map::from_iter([("name", last_key(from).into()), ("value", text)]);
        let is_scalar = !matches!(value, Value::List(_) | Value::Map(_) | Value::Nil);
        return Vec::from_iter(is_scalar.then(|| (Write { appends: true, ..at_key(list(vec![item.into()])) }, 0.6)));
    }
    let Some(items) = value.as_list().map(|list| list.items().to_vec()) else {
        return match (&key.default, value) {
            (Value::List(_), Value::Str(_)) => {
                vec![(at_key(list(vec![value.clone()])), 0.6), (at_key(list(vec![named(value)])), 1.2)]
            }
            (Value::List(_), _) => vec![(at_key(list(vec![value.clone()])), 1.2)],
            (Value::Map(_), _) if value.as_map().is_none() => vec![(at_key(value.clone()), 1.5)],
            _ => vec![(at_key(value.clone()), 0.0)],
        };
    };
    let entry = |item: &Value, key: &str| item.as_map().and_then(|map| map.get(key));
    let has_only = |count: usize| items.iter().all(|item| item.as_map().is_some_and(|map| map.len() == count));
    let mut found = Vec::new();
    if matches!(key.default, Value::List(_)) || !key.default.is_truthy() {
        found.push((at_key(value.clone()), if key.default.as_str().is_some() { 1.0 } else { 0.0 }));
    }
    if key.default.as_list().is_some() && items.iter().all(|item| item.as_str().is_some()) {
        found.push((at_key(list(items.iter().map(named).collect())), 0.8));
    }
    if key.default.as_list().is_some() && has_only(1) {
        found.extend(
            items.iter().map(|item| entry(item, "name")).collect::<Option<_>>().map(|names| (at_key(list(names)), 0.8)),
        );
    }
    if key.default.as_map().is_some() && has_only(2) {
        let pair = |item: &Value| Some((entry(item, "name")?.as_str()?.clone(), entry(item, "value")?));
        found.extend(items.iter().map(pair).collect::<Option<Map>>().map(|map| (at_key(map.into()), 0.0)));
    }
    if let ([only], Value::Nil | Value::Str(_) | Value::Float(_)) = (&items[..], &key.default) {
        found.extend(only.as_map().is_none().then(|| (at_key(only.clone()), 0.3)));
    }
    found
}
