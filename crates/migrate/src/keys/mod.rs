//! The keys that a chart has, and which of them may be the new home of a value.

mod hints;
mod rank;

use bstr::ByteSlice;
use chartroom_chart::{History, Resolved, Step, ValuePath, coalesce, resolve};
use chartroom_explain::{Renderer, Write};
use chartroom_value::{Map, Value};
use rustc_hash::FxHashMap;

pub use self::hints::{Hints, Reads};
pub use self::rank::{Candidate, Ranker};
use crate::paths::keys_of;

/// How many levels of switched-off subcharts are looked into.
const MAX_SUBCHART_DEPTH: usize = 3;

/// A key that the chart has a default for, or that a template names.
pub struct Key {
    pub path: ValuePath,
    /// Nil where there is none. A map's entries are keys of their own.
    pub default: Value,
    pub has_children: bool,
    /// Whether a template seems to fail if it is set, as charts do for keys that they have renamed.
    pub is_refused: bool,
    /// The texts that templates compare it with.
    pub choices: Vec<String>,
    /// The comment above its default.
    pub comment: String,
}

/// A template's text, with the keys that its lines name.
pub struct Template {
    pub text: String,
    /// A line's index, and the index of a key.
    pub mentions: Vec<(usize, usize)>,
}

/// All the keys of a chart and of its subcharts, also of those that are switched off.
#[derive(Default)]
pub struct Keys {
    pub all: Vec<Key>,
    /// By the names that they render under.
    pub templates: FxHashMap<String, Template>,
    indexes: FxHashMap<Vec<Step>, usize>,
}

impl Key {
    /// A template tests for all choices but one, which a comment such as "Allowed values: a or b" may name.
    fn add_listed_choices(&mut self) {
        let listed = self.comment.rsplit_once(':').map_or("", |(_, listed)| listed);
        let words: Vec<_> =
            listed.split(|it: char| !it.is_alphanumeric()).filter(|it| !matches!(*it, "" | "or" | "and")).collect();
        if self.choices.iter().any(|choice| words.contains(&&**choice)) {
            let unknown: Vec<_> = words.into_iter().map(String::from).filter(|it| !self.choices.contains(it)).collect();
            self.choices.extend(unknown);
        }
    }
}

impl Keys {
    pub fn new(renderer: &Renderer) -> Self {
        let mut keys = Self::default();
        let switches = Map::new();
        let mut conditions = Vec::new();
        let mut resolved = None;
        for _ in 0..MAX_SUBCHART_DEPTH {
            let mut history = History::recording();
            resolved = resolve(renderer.chart, &switches, &renderer.options, &mut history).ok();
            let defaults =
                resolved.as_ref().and_then(|chart| coalesce(chart, &Map::new(), &mut History::default()).ok());
            keys.add_defaults(&defaults.unwrap_or_default(), &ValuePath::default(), renderer);
            conditions.extend(history.switches.iter().flat_map(|it| &it.conditions).map(|it| it.path.clone()));
            let closed: Vec<_> = history.switches.iter().filter(|switch| !switch.enabled).collect();
            for reading in closed.iter().flat_map(|switch| switch.conditions.iter().chain(&switch.tags)) {
                Write::new(reading.path.clone(), Value::Bool(true)).apply(&switches);
            }
            if closed.is_empty() {
                break;
            }
        }
        conditions.iter().for_each(|path| _ = keys.add(&path.0));
        resolved.inspect(|chart| keys.add_templates(chart, &ValuePath::default(), renderer));
        keys.all.iter_mut().filter(|key| !key.choices.is_empty()).for_each(Key::add_listed_choices);
        keys
    }

    pub fn index(&self, path: &[Step]) -> Option<usize> {
        self.indexes.get(path).copied()
    }

    pub fn get(&self, path: &[Step]) -> Option<&Key> {
        self.index(path).map(|index| &self.all[index])
    }

    /// How many of the first steps of `path` the chart has keys for.
    pub fn known_length(&self, path: &[Step]) -> usize {
        (1..=path.len()).take_while(|length| self.indexes.contains_key(&path[..*length])).count()
    }

    /// Whether the chart has this key with a default of a type like that of `value`, or an open map that holds it.
    pub fn expects(&self, path: &[Step], value: &Value) -> bool {
        let length = self.known_length(path);
        let Some(key) = self.get(&path[..length]).filter(|key| !key.is_refused) else { return false };
        match (&key.default, value) {
            (Value::Map(_) | Value::Nil, _) if length < path.len() => !key.has_children,
            _ if length < path.len() => false,
            (_, Value::Nil) => true,
            (Value::Map(_) | Value::Nil, _) if key.has_children => matches!(value, Value::Map(_)),
            (Value::Bool(_), _) => matches!(value, Value::Bool(_) | Value::Str(_)),
            (default, Value::List(_)) => matches!(default, Value::List(_)) || !default.is_truthy(),
            _ => true,
        }
    }

    fn add(&mut self, path: &[Step]) -> usize {
        if let Some(index) = self.index(path) {
            return index;
        }
        if path.len() > 1 {
            let parent = self.add(&path[..path.len() - 1]);
            self.all[parent].has_children = true;
        }
        let path = ValuePath(path.to_vec());
        self.indexes.insert(path.0.clone(), self.all.len());
        self.all.push(Key {
            path,
            default: Value::Nil,
            has_children: false,
            is_refused: false,
            choices: Vec::new(),
            comment: String::new(),
        });
        self.all.len() - 1
    }

    fn add_defaults(&mut self, defaults: &Map, holder: &ValuePath, renderer: &Renderer) {
        for (name, entry) in defaults.entries().iter() {
            let mut path = holder.join([name.lossy()]);
            // A subchart's globals are set at the top.
            if *name == "global" {
                path = ValuePath::default().join(["global"]);
            }
            let index = self.add(&path.0);
            let key = &mut self.all[index];
            if key.default.is_nil() {
                key.default = entry.value.clone();
                let above = renderer.chart.sources().locate(entry.origin).and_then(|location| {
                    let lines = location.source.text[..location.offset].rsplit_str("\n").skip(1);
                    lines.map(<[u8]>::trim_ascii).take_while(|line| line.starts_with(b"#")).find(|line| line.len() > 3)
                });
                key.comment = above.unwrap_or_default().to_str_lossy().into_owned();
            }
            if let Some(inner) = entry.value.as_map() {
                self.add_defaults(inner, &path, renderer);
            }
        }
    }

    fn add_templates(&mut self, chart: &Resolved, section: &ValuePath, renderer: &Renderer) {
        for file in renderer.chart.files() {
            let Some(name) = file.path.strip_prefix(chart.folder()).filter(|name| name.starts_with("templates/"))
            else {
                continue;
            };
            let text = file.data.to_str_lossy().into_owned();
            let mut mentions = Vec::new();
            // A library's helpers read the values of the chart that calls them.
            let lines: Vec<_> = text.lines().filter(|_| !chart.metadata().is_library()).collect();
            for (number, line) in lines.iter().enumerate() {
                let fails =
                    lines[number..].iter().take(2).any(|line| line.contains(" fail ") || line.contains("{{fail "));
                for (start, opening) in line.match_indices(".Values.") {
                    let named = &line[start + opening.len()..];
                    let rest = named.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_' || it == '.');
                    let names = named[..named.len() - rest.len()].split('.').filter(|name| !name.is_empty());
                    let path = if named.starts_with("global") {
                        ValuePath::default().join(names)
                    } else {
                        section.join(names)
                    };
                    if keys_of(&path.0).next().is_some() {
                        let index = self.add(&path.0);
                        mentions.push((number, index));
                        let is_only_test = line[..start].trim_end_matches(['$', ' ']).ends_with("if")
                            && rest.trim_start_matches([' ', '-']).starts_with("}}");
                        let key = &mut self.all[index];
                        key.is_refused |= fails && is_only_test && key.default.is_nil() && !key.has_children;
                        let choices = &mut key.choices;
                        choices.extend(compared_text(&line[..start], rest).filter(|it| !choices.contains(it)));
                    }
                }
            }
            self.templates.insert(format!("{}/{name}", chart.full_path), Template { text, mentions });
        }
        for subchart in &chart.subcharts {
            self.add_templates(subchart, &section.join([&*subchart.name]), renderer);
        }
    }
}

/// The text in `eq .Values.key "text"` or `eq "text" .Values.key`, given what is `before` and `after` the key.
fn compared_text(before: &str, after: &str) -> Option<String> {
    let before = before.trim_end_matches('$').trim_end();
    let compares = |code: &str| code.ends_with("eq") || code.ends_with("ne");
    let text = match before.strip_suffix('"').and_then(|before| before.rsplit_once('"')) {
        Some((code, text)) if compares(code.trim_end()) => text,
        _ if compares(before) => after.trim_start().strip_prefix('"')?.split('"').next()?,
        _ => return None,
    };
    Some(text.to_owned()).filter(|text| !text.is_empty())
}
