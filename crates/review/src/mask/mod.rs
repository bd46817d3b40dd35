//! Hides Secret data and the values that flow into it, by where they are and by their text.

mod secrets;

use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;
use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_chart::ValuePath;
use chartroom_kube_model::{Key, Path, Step};
use chartroom_model::{Finding, MASK};
use chartroom_value::Value as GoValue;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::{FxBuildHasher, FxHashSet};
pub(crate) use secrets::{Secrets, each_text};
use serde_json::{Value, json};

use crate::object::entries;

/// It holds a copy of the whole object, from a time when the secrets may have been others.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// A shorter secret is hidden only where it is a whole string.
const MIN_WORD_BYTES: usize = 4;
/// A shorter one is not hidden where it is part of a longer word.
const MIN_PART_BYTES: usize = 8;
/// A longer one is searched for a line at a time.
const MAX_PART_BYTES: usize = 1024;
const URL_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// Encloses a fingerprint. YAML prints it as it is, and hardly any text has it.
const MARK: char = '\u{a66e}';

#[derive(Clone)]
pub(crate) struct Mask {
    /// `None` if secrets are shown.
    hidden: Option<Rc<Hidden>>,
    fingerprints: bool,
}

struct Hidden {
    paths: FxHashSet<ValuePath>,
    whole: FxHashSet<String>,
    parts: Option<NFA>,
}

impl Mask {
    pub fn new(secrets: Secrets) -> Self {
        Self { hidden: (!secrets.shown).then(|| Rc::new(Hidden::new(secrets))), fingerprints: false }
    }

    /// A mask under which different secrets look different, so that a diff can tell which changed.
    /// [`Mask::without_fingerprints`] must follow.
    pub fn fingerprinting(&self) -> Self {
        Self { fingerprints: true, ..self.clone() }
    }

    pub fn without_fingerprints(line: &str) -> String {
        line.split(MARK).step_by(2).collect()
    }

    fn cover(&self, secret: &str) -> String {
        if self.fingerprints { format!("{MASK}{MARK}{:x}{MARK}", FxBuildHasher.hash_one(secret)) } else { MASK.into() }
    }

    pub fn text(&self, text: &str) -> String {
        let text = if self.fingerprints { &text.replace(MARK, "") } else { text };
        let (mut masked, mut done) = (String::new(), 0);
        for Range { start, end } in self.hidden.iter().flat_map(|hidden| hidden.ranges(text)) {
            masked += &text[done..start];
            masked += &self.cover(&text[start..end]);
            done = end;
        }
        masked + &text[done..]
    }

    /// Hides secrets between backticks only: a gap in our own words would give its secret away.
    pub fn sentence(&self, sentence: &str) -> String {
        let part = |(index, part): (usize, &str)| if index % 2 == 0 { part.into() } else { self.text(part) };
        sentence.split('`').enumerate().map(part).collect::<Vec<_>>().join("`")
    }

    /// Hides the secret texts within `value`.
    pub fn data(&self, value: &Value) -> Value {
        self.leaves(value, &|leaf| match (leaf, &self.hidden) {
            (Value::String(text), _) => self.text(text).into(),
            (Value::Number(number), Some(hidden)) => {
                let digits = number.to_string();
                let is_secret = digits.len() >= MIN_WORD_BYTES && hidden.whole.contains(&digits);
                if is_secret { self.cover(&digits).into() } else { leaf.clone() }
            }
            _ => leaf.clone(),
        })
    }

    /// Hides everything within `value` but its keys.
    fn all(&self, value: &Value) -> Value {
        self.leaves(value, &|leaf| {
            if leaf.is_null() || leaf == "" { leaf.clone() } else { self.cover(&leaf.to_string()).into() }
        })
    }

    fn leaves(&self, value: &Value, hide: &dyn Fn(&Value) -> Value) -> Value {
        match value {
            _ if self.hidden.is_none() => value.clone(),
            Value::Array(items) => items.iter().map(|item| self.leaves(item, hide)).collect(),
            Value::Object(fields) => {
                let field = |(name, value): (&String, _)| {
                    (name.clone(), if name == LAST_APPLIED { self.whole(value) } else { self.leaves(value, hide) })
                };
                Value::Object(fields.iter().map(field).collect())
            }
            leaf => hide(leaf),
        }
    }

    fn whole(&self, value: &Value) -> Value {
        self.cover(&value.to_string()).into()
    }

    /// A Kubernetes object.
    pub fn object(&self, object: &Value) -> Value {
        let kind = crate::object::text(&object["kind"]);
        let field = |(name, value): (&String, _)| {
            (name.clone(), self.field(kind, &Path(vec![Step::Field(name.clone())]), value))
        };
        Value::Object(entries(object).map(field).collect())
    }

    /// What is at `path` in an object of `kind`.
    pub fn field(&self, kind: &str, path: &Path, value: &Value) -> Value {
        match path.fields().next() {
            _ if self.hidden.is_none() => value.clone(),
            Some("apiVersion" | "kind") => value.clone(),
            Some("data" | "stringData") if kind == "Secret" => self.all(value),
            _ if path.fields().any(|name| name == LAST_APPLIED) => self.whole(value),
            _ => self.data(value),
        }
    }

    /// A field's path, in which list items go by their values.
    pub fn path(&self, path: &Path) -> String {
        let key = |key: &Key| Key::Text(self.text(&key.to_string()));
        let step = |step: &Step| match step {
            Step::Item(keys) => Step::Item(keys.iter().map(|(name, value)| (name.clone(), key(value))).collect()),
            Step::Member(member) => Step::Member(key(member)),
            other => other.clone(),
        };
        Path(path.0.iter().map(step).collect()).to_string()
    }

    /// What is at `path` in a chart's values.
    pub fn value(&self, path: &ValuePath, value: &GoValue) -> Value {
        let Some(hidden) = &self.hidden else { return json!(value) };
        match value {
            _ if hidden.paths.contains(path) => self.all(&json!(value)),
            GoValue::Map(map) if !hidden.paths.is_empty() => {
                let entries = map.entries();
                let keys = entries.iter().map(|(key, entry)| (key.lossy().into_owned(), &entry.value));
                Value::Object(keys.map(|(key, value)| (key.clone(), self.value(&path.join([key]), value))).collect())
            }
            _ => self.data(&json!(value)),
        }
    }

    /// A finding that was worded without knowing every secret.
    pub fn finding(&self, mut finding: Finding) -> Finding {
        let excerpts = finding.excerpts.iter_mut().flat_map(|excerpt| &mut excerpt.lines);
        excerpts.chain(&mut finding.cause).chain([&mut finding.message]).for_each(|text| *text = self.text(text));
        finding
    }
}

impl Hidden {
    fn new(Secrets { paths, texts, data, names, .. }: Secrets) -> Self {
        let names = names.into_iter().collect::<Vec<_>>().join("\n");
        let words_of_names: FxHashSet<_> = words(&names).collect();
        let mut whole = FxHashSet::default();
        for secret in data.into_iter().chain(texts.into_iter().map(String::into_bytes)) {
            let text = String::from_utf8_lossy(&secret);
            let text = text.trim();
            let is_name = || words(text).all(|word| words_of_names.contains(word)) && is_word_of(text, &names);
            if matches!(text, "" | "true" | "false" | "0" | "1") || is_name() {
                continue;
            }
            let escaped = json!(text).to_string();
            whole.extend([text, &escaped[1..escaped.len() - 1]].map(str::to_owned));
            whole.insert(BASE64_STANDARD.encode(&secret));
            whole.insert(utf8_percent_encode(text, URL_QUERY).to_string().replace("%20", "+"));
            // A key or a certificate is indented where it is copied, but its long lines are still the same.
            let is_opaque = |line: &&str| line.len() >= 2 * MIN_PART_BYTES && !line.contains(' ');
            whole.extend(text.lines().map(str::trim).filter(is_opaque).map(str::to_owned));
        }
        let parts = whole.iter().filter(|text| (MIN_WORD_BYTES..=MAX_PART_BYTES).contains(&text.len()));
        Self { paths, parts: NFA::new(parts).ok(), whole }
    }

    /// The secret parts of `text`, in order and apart.
    fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        if self.whole.is_empty() {
            return Vec::new();
        }
        let mut found: Vec<_> = self.find(text).collect();
        // Base64 hides a secret's text when it encodes more than the secret, as it does for basic authentication.
        for word in text.split(|it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it)) {
            let word = word.trim_end_matches('=').rfind('=').map_or(word, |equals| &word[equals + 1..]);
            if word.len() >= MIN_PART_BYTES && word.len() % 4 == 0 {
                let decoded = secrets::decoded(word);
                if decoded != word && self.find(&decoded).next().is_some() {
                    let start = word.as_ptr().addr() - text.as_ptr().addr();
                    found.push(start..start + word.len());
                }
            }
        }
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            last.end = if overlaps { last.end.max(next.end) } else { last.end };
            overlaps
        });
        found
    }

    fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let parts = self.parts.iter().flat_map(move |parts| parts.try_find_overlapping_iter(text.into())).flatten();
        let parts = parts.map(|found| found.range());
        let parts = parts.filter(|range| range.len() >= MIN_PART_BYTES || stands_alone(text, range));
        self.whole.contains(text.trim()).then_some(0..text.len()).into_iter().chain(parts)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_word_of(word: &str, text: &str) -> bool {
    text.match_indices(word).any(|(start, _)| stands_alone(text, &(start..start + word.len())))
}

fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let neighbours = [range.start.checked_sub(1), Some(range.end)];
    !neighbours.into_iter().flatten().any(|index| text.as_bytes().get(index).is_some_and(u8::is_ascii_alphanumeric))
}
