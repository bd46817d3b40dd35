//! Hides secrets in texts, values and objects.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use aho_corasick::AhoCorasick;
use chartroom_model::MASK;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use crate::forms::Reading;
use crate::known::{Known, Secrets, Word};
use crate::search::{MIN_WORD_BYTES, automaton, stands_alone};
use crate::walk::{Place, text_of};

/// This annotation holds a copy of the whole object, from a time when the secrets may have been others.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// Encloses a fingerprint. YAML prints it as it is, and hardly any text has it.
const MARK: char = '\u{a66e}';

/// Hides what a set of [`Secrets`] knows, and whatever else gives itself away.
#[derive(Clone)]
pub struct Mask {
    /// `None` if secrets are shown.
    pub(crate) hidden: Option<Rc<Hidden>>,
    has_fingerprints: bool,
}

pub(crate) struct Hidden {
    pub known: Known,
    /// Finds [`Known::words`].
    words: Option<AhoCorasick>,
    /// The texts in which a search found nothing. Keys repeat, and both sides of a review share most of their values.
    harmless: RefCell<FxHashMap<Reading, FxHashSet<Box<str>>>>,
}

impl Hidden {
    /// Where `text` has a distinct secret, or one that gives itself away.
    fn search(&self, text: &str, reading: Reading) -> Vec<Range<usize>> {
        let mut harmless = self.harmless.borrow_mut();
        let harmless = harmless.entry(reading).or_default();
        if harmless.contains(text) {
            return Vec::new();
        }
        let found = self.known.search.find(text, reading);
        if found.is_empty() {
            harmless.insert(text.into());
        }
        found.into_iter().map(|(range, _)| range).collect()
    }

    /// Where `text` has one of the short or ordinary secrets as a whole word.
    pub fn words_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a Word)> {
        let found = self.words.iter().flat_map(move |words| words.find_overlapping_iter(text));
        let found = found.filter(|found| stands_alone(text.as_bytes(), &found.range()));
        found.map(|found| (found.range(), &self.known.words[found.pattern()]))
    }

    /// The secret parts of `text`, which is the value of `key`.
    pub fn ranges(&self, text: &str, key: &str, reading: Reading) -> Vec<Range<usize>> {
        let is_traced = |(range, word): &(Range<usize>, &Word)| {
            word.lines.iter().any(|rendered| {
                let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
                let line = text[start..].lines().next().unwrap_or_default().trim();
                rendered.contains(line) && (line != word.text || rendered.contains(key) || rendered.starts_with('-'))
            })
        };
        let mut found = self.search(text, reading);
        found.extend(self.words_in(text).filter(is_traced).map(|(range, _)| range));
        found
    }
}

/// `ranges` in order, with those that touch joined.
pub(crate) fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
    ranges
}

impl Mask {
    /// Hides `secrets`.
    pub fn new(secrets: Secrets) -> Self {
        let known = secrets.settle();
        let words = automaton(&known.words.iter().map(|word| &word.text).collect::<Vec<_>>());
        Self { hidden: Some(Rc::new(Hidden { known, words, harmless: RefCell::default() })), has_fingerprints: false }
    }

    /// Hides nothing, as `--show-secrets` asks.
    pub fn none() -> Self {
        Self { hidden: None, has_fingerprints: false }
    }

    /// A mask under which different secrets look different, so that a diff can tell which changed.
    /// [`Mask::without_fingerprints`] must follow.
    pub fn fingerprinting(&self) -> Self {
        Self { has_fingerprints: true, ..self.clone() }
    }

    /// A line of what [`Mask::fingerprinting`] gave, as it may be shown.
    pub fn without_fingerprints(line: &str) -> String {
        line.split(MARK).step_by(2).collect()
    }

    fn cover(&self, secret: &str) -> String {
        match self.has_fingerprints {
            true => format!("{MASK}{MARK}{:016x}{MARK}", FxBuildHasher.hash_one(secret)),
            false => MASK.into(),
        }
    }

    pub(crate) fn covering(&self, text: &str, ranges: Vec<Range<usize>>) -> String {
        if ranges.is_empty() && !text.contains(MARK) {
            return text.into();
        }
        let mut masked = String::new();
        let mut done = 0;
        let plain = |part: &str| if self.has_fingerprints { part.replace(MARK, "") } else { part.to_owned() };
        for Range { start, end } in joined(ranges) {
            masked += &plain(&text[done..start]);
            masked += &self.cover(&text[start..end]);
            done = end;
        }
        masked + &plain(&text[done..])
    }

    /// A text of the given kind.
    pub fn text(&self, text: &str, reading: Reading) -> String {
        self.covering(text, self.hidden.as_ref().map(|hidden| hidden.ranges(text, "", reading)).unwrap_or_default())
    }

    /// A key, a path or an object's name, which is hidden only where it holds a distinct secret.
    pub fn name(&self, name: &str) -> String {
        self.covering(name, self.hidden.as_ref().map(|hidden| hidden.search(name, Reading::Code)).unwrap_or_default())
    }

    /// What is at `keys` in a chart's values.
    pub fn value<'a>(&self, keys: impl IntoIterator<Item = &'a str>, value: &'a Value) -> Value {
        self.within(value, &mut Place::at(keys), true)
    }

    /// A Kubernetes object.
    pub fn object(&self, object: &Value) -> Value {
        let kind = object["kind"].as_str().unwrap_or_default();
        self.field(Place { object: Some((kind, 0)), ..Place::default() }, object)
    }

    /// What is at `place` in a Kubernetes object.
    pub fn field<'a>(&self, mut place: Place<'a>, value: &'a Value) -> Value {
        self.within(value, &mut place, false)
    }

    fn within<'a>(&self, value: &'a Value, place: &mut Place<'a>, is_values: bool) -> Value {
        let Some(hidden) = &self.hidden else { return value.clone() };
        match value {
            Value::Object(map) => {
                let mut masked = Map::new();
                for (key, inner) in map {
                    let mut name = if place.is_in_schema() { key.clone() } else { self.name(key) };
                    if masked.contains_key(&name) {
                        name = format!("{name} {}", masked.len() + 1);
                    }
                    masked.insert(name, place.in_map(map, key, |place| self.within(inner, place, is_values)));
                }
                masked.into()
            }
            Value::Array(items) => {
                let item = |index| place.in_list(items, index, |place| self.within(&items[index], place, is_values));
                (0..items.len()).map(item).collect()
            }
            Value::Bool(flag) if place.is_secret_data() => self.cover(&flag.to_string()).into(),
            leaf => self.leaf(hidden, leaf, place, is_values).map_or_else(|| leaf.clone(), Value::from),
        }
    }

    fn leaf(&self, hidden: &Hidden, leaf: &Value, place: &Place, is_values: bool) -> Option<String> {
        let text = text_of(leaf)?;
        let key = place.keys.last().copied().unwrap_or_default();
        let is_count = leaf.is_number() && text.len() < MIN_WORD_BYTES;
        let is_traced = is_values && !is_count && place.object.is_none() && hidden.known.traced.covers(&place.keys);
        if is_traced || place.is_secret_data() || key == LAST_APPLIED || place.sign(&text).is_some() {
            return Some(self.cover(&text));
        }
        if !is_values && matches!(place.keys[..], ["apiVersion" | "kind"]) {
            return None;
        }
        let reading = if place.is_in_schema() { Reading::Manual } else { Reading::Config };
        let ranges = hidden.ranges(&text, key, reading);
        (!ranges.is_empty() || text.contains(MARK)).then(|| self.covering(&text, ranges))
    }
}
