//! How two renders differ, in a form that can be compared across versions of a chart.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::objects::{Object, Objects};
use crate::paths::sorted_set;

/// How two renders differ.
#[derive(Clone, Default)]
pub struct Effect {
    /// Objects that came (true) or went.
    pub objects: Vec<(bool, Rc<str>)>,
    /// Lines that came or went, each with its object and field.
    pub lines: Vec<(bool, Rc<str>, Rc<str>, String)>,
}

fn lines_of<'o>(object: &'o Object, field: &str) -> impl Iterator<Item = &'o str> + use<'o> {
    object.fields.get(field).into_iter().flatten().flat_map(|text| text.split('\n')).map(str::trim)
}

impl Effect {
    pub fn between(before: &Objects, after: &Objects) -> Self {
        let mut effect = Self::default();
        for (came, from, to) in [(true, before, after), (false, after, before)] {
            for (label, object) in &to.0 {
                let Some(other) = from.0.get(label) else {
                    effect.objects.push((came, label.clone()));
                    continue;
                };
                let fields = object.fields.iter().filter(|_| !Rc::ptr_eq(object, other));
                for (field, _) in fields.filter(|(field, texts)| other.fields.get(*field) != Some(texts)) {
                    let known: FxHashSet<_> = lines_of(other, field).collect();
                    let lines = lines_of(object, field).filter(|line| !known.contains(line));
                    effect.lines.extend(lines.map(|line| (came, label.clone(), field.clone(), line.to_owned())));
                }
            }
        }
        effect.lines.sort();
        effect
    }

    /// The objects that came, went or changed.
    pub fn touched(&self) -> Vec<Rc<str>> {
        sorted_set(
            self.objects.iter().map(|(_, label)| label).chain(self.lines.iter().map(|(_, label, ..)| label)).cloned(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.lines.is_empty()
    }

    /// What two effects can have in common, in objects and in lines. With `is_reversed`, those of the opposite change.
    fn features(&self, is_reversed: bool) -> [FxHashSet<u64>; 2] {
        let mut objects = FxHashSet::default();
        let mut features = FxHashSet::default();
        for (came, label) in &self.objects {
            let kind = label.split('/').next().unwrap_or_default();
            // An object counts for something even under another name.
            for (weight, name) in [kind, kind, label, label].into_iter().enumerate() {
                objects.insert(FxBuildHasher.hash_one((*came != is_reversed, name, weight)));
            }
        }
        for (came, object, field, line) in &self.lines {
            features.insert(FxBuildHasher.hash_one((*came != is_reversed, object, field)));
            features.insert(FxBuildHasher.hash_one((*came != is_reversed, object, field, line)));
        }
        [objects, features]
    }

    /// How much `other`, or with `is_reversed` its opposite, is like this one, from 0 to 1.
    pub fn agreement(&self, other: &Self, is_reversed: bool) -> f32 {
        let [objects, lines] = self.features(false);
        let [other_objects, other_lines] = other.features(is_reversed);
        let share = |own: &FxHashSet<u64>, others: &FxHashSet<u64>| {
            2.0 * own.intersection(others).count() as f32 / (own.len() + others.len()).max(1) as f32
        };
        match (objects.len() + other_objects.len(), lines.len() + other_lines.len()) {
            (0, _) => share(&lines, &other_lines),
            (_, 0) => share(&objects, &other_objects),
            // Two versions agree on which objects a feature has far more often than on their lines.
            _ => 0.7 * share(&objects, &other_objects) + 0.3 * share(&lines, &other_lines),
        }
    }

    /// Whether `objects` already are as this effect would leave them.
    pub fn is_in(&self, objects: &Objects) -> bool {
        let has_novel = |label: &str| {
            objects.0.values().any(|it| !it.is_paired && label.split('/').next() == Some(&it.document.kind))
        };
        let has_line = |object: &str, field: &str, line: &str| {
            objects.0.get(object).is_some_and(|it| lines_of(it, field).any(|own| own == line))
        };
        self.objects.iter().all(|(came, label)| {
            if *came { objects.0.contains_key(label) } else { !objects.0.contains_key(label) && !has_novel(label) }
        }) && self.lines.iter().all(|(came, object, field, line)| has_line(object, field, line) == *came)
    }
}
