//! Finds where keys put their values, for many keys in one render.

use std::collections::BTreeMap;
use std::rc::Rc;

use chartroom_chart::Step;
use chartroom_explain::Write;
use chartroom_value::Map;
use rustc_hash::FxHashSet;

use crate::keys::Keys;
use crate::markers::Markers;
use crate::objects::{Document, Objects};
use crate::paths::{keys_of, last_key};
use crate::renders::Renders;

/// What joins the parts of an image or an address.
const SEPARATORS: [char; 3] = [':', '/', '@'];

/// What the field of a variable ends with if it has the value by way of a Secret.
pub const FROM_SECRET: &str = ".valueFrom";

/// How far back from a value its label is looked for, in bytes and in lines.
const MAX_LOOK_BACK: usize = 200;

/// Where one text or number of a value is in a render.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The old `Kind/name`.
    pub object: Rc<str>,
    pub field: Rc<str>,
    /// In a text of several lines, the first word of the line that encloses this one.
    pub section: String,
    /// The word that introduces the value, as in `--port=80` or `port: 80`.
    pub label: String,
    /// The punctuation just before the value.
    pub before: String,
    /// The text or number.
    pub text: Rc<str>,
}

/// The places of a value, each with the separator that follows it there.
pub type Landings = BTreeMap<Place, Option<char>>;

/// A chart with real values, to which probes are added.
pub struct Prober<'a> {
    pub renders: &'a Renders<'a>,
    pub keys: &'a Keys,
    pub values: &'a Map,
    /// What `values` give.
    pub objects: &'a Objects,
}

impl Prober<'_> {
    /// Where each of `probes` lands. `None` for one whose markers break the render.
    pub fn locate(&self, probes: &[&Write]) -> Vec<Option<Landings>> {
        let mut found = vec![None; probes.len()];
        let mut batches = self.batches(probes);
        while let Some(batch) = batches.pop() {
            let mut markers = Markers::default();
            let values = self.values.deep_copy();
            for &index in &batch {
                Write { value: markers.mark(index, &probes[index].value), ..probes[index].clone() }.apply(&values);
            }
            let rendered = self.renders.marked(&values, &markers);
            match rendered {
                Ok(objects) if batch.len() == 1 || self.objects.are_all_in(&objects) => {
                    batch.iter().for_each(|&index| found[index] = Some(Landings::new()));
                    collect(&objects, &markers, &mut found);
                    // A key that overrides another hides that one's marker, so the hidden ones get another turn.
                    let is_hidden = |index: &usize| found[*index].as_ref().is_some_and(Landings::is_empty);
                    let hidden: Vec<_> = batch.iter().copied().filter(is_hidden).collect();
                    if !hidden.is_empty() && hidden.len() < batch.len() {
                        batches.push(hidden);
                    }
                }
                _ if batch.len() == 1 => {}
                failed => {
                    let hint = failed.err().unwrap_or_default();
                    let named: FxHashSet<_> = markers.find(&hint).into_iter().map(|(_, owner, _)| owner).collect();
                    let is_suspect = |index: &usize| match named.is_empty() {
                        true => hint.contains(&format!(".{}", last_key(&probes[*index].path))),
                        false => named.contains(index),
                    };
                    let (mut suspects, mut others): (Vec<_>, Vec<_>) = batch.iter().copied().partition(is_suspect);
                    if suspects.is_empty() || others.is_empty() {
                        others = batch;
                        suspects = others.split_off(others.len() / 2);
                    }
                    batches.extend([suspects, others]);
                }
            }
        }
        found
    }

    /// Groups the probes that can share a render. Keys that tend to change what others do are kept apart from those.
    fn batches(&self, probes: &[&Write]) -> Vec<Vec<usize>> {
        #[derive(Default)]
        struct Batch<'p> {
            class: u8,
            members: Vec<usize>,
            paths: FxHashSet<&'p [Step]>,
            appended: FxHashSet<&'p [Step]>,
            holders: FxHashSet<&'p [Step]>,
        }
        let mut batches = Vec::<Batch>::new();
        for (index, probe) in probes.iter().enumerate() {
            let path = &probe.path.0[..];
            let overrides = |key: &str| key == "global" || key.starts_with("existing") || key.ends_with("Override");
            let is_choice = self.keys.get(path).is_some_and(|key| !key.choices.is_empty());
            let class = if keys_of(path).any(overrides) { 2 } else { u8::from(is_choice) };
            let holders = (1..path.len()).map(|length| &path[..length]);
            let fits = |batch: &Batch| {
                let is_free = !batch.paths.contains(path) || probe.appends && batch.appended.contains(path);
                batch.class == class
                    && is_free
                    && !batch.holders.contains(path)
                    && !holders.clone().any(|it| batch.paths.contains(it))
            };
            let position = batches.iter().position(fits).unwrap_or_else(|| {
                batches.push(Batch { class, ..Batch::default() });
                batches.len() - 1
            });
            let batch = &mut batches[position];
            batch.members.push(index);
            batch.paths.insert(path);
            batch.appended.extend(probe.appends.then_some(path));
            batch.holders.extend(holders);
        }
        batches.into_iter().map(|batch| batch.members).collect()
    }
}

fn collect(objects: &Objects, markers: &Markers, found: &mut [Option<Landings>]) {
    for (label, object) in objects.0.iter().filter(|(_, object)| object.is_marked) {
        let readers = variables_from(&object.document, objects);
        for (field, text) in object.fields.iter().flat_map(|(field, texts)| texts.iter().map(move |text| (field, text)))
        {
            // This is how Go prints a map where a template expects a text.
            let is_garbled =
                |start: usize| text.starts_with("map[") || text[..start].ends_with(':') && text.contains("map[");
            for (range, owner, real) in markers.find(text).into_iter().filter(|(range, ..)| !is_garbled(range.start)) {
                let Some(landings) = &mut found[owner] else { continue };
                let (earlier, line) = text[..range.start].rsplit_once('\n').unwrap_or(("", &text[..range.start]));
                let near = &line[line.floor_char_boundary(line.len().saturating_sub(MAX_LOOK_BACK))..];
                let (word, before) = introduction(&markers.unmarked(near));
                let place = Place {
                    object: label.clone(),
                    field: field.clone(),
                    section: markers.unmarked(section(earlier, line)).into_owned(),
                    label: word,
                    before,
                    text: real.clone(),
                };
                let after =
                    text[range.end..].chars().next().filter(|it| SEPARATORS.contains(it) && !text.contains('\n'));
                for (object, field) in
                    readers.iter().filter(|(key, ..)| key == field).map(|(_, object, field)| (object, field))
                {
                    landings.insert(Place { object: object.clone(), field: field.clone(), ..place.clone() }, after);
                }
                landings.insert(place, after);
            }
        }
    }
}

/// The variables that containers take from `secret`: the Secret's field, and then each one's object and field. A chart
/// may rename a Secret's keys, and the variable still tells which is which.
fn variables_from(secret: &Document, objects: &Objects) -> Vec<(Rc<str>, Rc<str>, Rc<str>)> {
    let mut found = Vec::<(Rc<str>, Rc<str>, Rc<str>)>::new();
    for (label, object) in objects.0.iter().filter(|_| secret.kind == "Secret") {
        for (field, keys) in &object.fields {
            let Some(variable) = field.strip_suffix(".valueFrom.secretKeyRef.key") else { continue };
            if objects
                .texts(label, &format!("{variable}.valueFrom.secretKeyRef.name"))
                .iter()
                .any(|name| name == secret.name())
            {
                let place = |key: &String| {
                    (format!(".data.{key}").into(), label.clone(), format!("{variable}{FROM_SECRET}").into())
                };
                found.extend(keys.iter().map(place));
            }
        }
    }
    found
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.')
}

/// The word and the punctuation that `line` ends with. A word that is only another part of the same image or address
/// is left out, since it changes with the chart's defaults.
fn introduction(line: &str) -> (String, String) {
    let up_to_word = line.trim_end_matches(|letter: char| !letter.is_alphanumeric());
    let gap = &line[up_to_word.len()..];
    let word = &up_to_word[up_to_word.trim_end_matches(is_in_word).len()..];
    let is_label = gap.contains([' ', '\t', '=']) && word.contains(char::is_alphabetic);
    (if is_label { word.into() } else { String::new() }, gap.replace([' ', '\t', '"', '\''], ""))
}

/// The first word of the last of the `earlier` lines that is indented less than `line`.
fn section<'t>(earlier: &'t str, line: &str) -> &'t str {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let mut lines = earlier.rsplit('\n').take(MAX_LOOK_BACK);
    let parent = lines.find(|other| !other.trim().is_empty() && indentation(other) < indentation(line));
    // Only keys enclose settings. The indentation of a script says little.
    let key = parent.map(str::trim).and_then(|parent| parent.strip_suffix([':', '{']));
    key.and_then(|key| key.split(|letter| !is_in_word(letter)).find(|word| word.len() > 1)).unwrap_or_default()
}
