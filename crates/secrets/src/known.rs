//! The secrets of one render or one upgrade, gathered from its values, its objects and its trace.

use std::collections::BTreeMap;

use chartroom_value::Str;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::forms::{Reading, Why, range_of, within};
use crate::names::{could_be_a_password, could_be_a_token, is_named_secret, is_public_name, is_reference};
use crate::search::{MIN_WORD_BYTES, Search, automaton, automaton_for_files, decoded, plain_start, stands_alone};
use crate::walk::{Place, each_leaf};

/// A shorter number in a Secret is a port or a size.
const MIN_SECRET_DIGITS: usize = 6;
/// A longer text is no word of a chart.
const MAX_WORD_BYTES: usize = 128;

/// What is known of one secret text.
#[derive(Clone, Copy, Default)]
struct Evidence {
    /// Its name or its form says that it is secret.
    is_sure: bool,
    /// Somewhere it goes by the name of a user, a host or the like.
    is_public: bool,
}

/// The keys of some values, as a tree. A key stands for all that is within it.
#[derive(Clone, Default)]
pub(crate) struct Paths {
    is_member: bool,
    within: BTreeMap<String, Paths>,
}

impl Paths {
    pub fn covers(&self, keys: &[&str]) -> bool {
        self.is_member || keys.first().and_then(|key| self.within.get(*key)).is_some_and(|it| it.covers(&keys[1..]))
    }

    fn list(&self) -> Vec<Vec<String>> {
        let below = self.within.iter().flat_map(|(key, inner)| {
            inner.list().into_iter().map(move |keys| [key.clone()].into_iter().chain(keys).collect())
        });
        self.is_member.then(Vec::new).into_iter().chain(below).collect()
    }
}

/// Gathers secrets. The order of the calls matters only where a method says so.
#[derive(Clone, Default)]
pub struct Secrets {
    traced: Paths,
    /// For a word that flows into a Secret, the rendered lines that the trace takes it to.
    traced_lines: FxHashMap<String, FxHashSet<String>>,
    texts: FxHashMap<String, Evidence>,
    data: FxHashSet<String>,
    values: Vec<Value>,
    names: FxHashSet<String>,
    chart_files: Vec<(String, Str)>,
}

/// What [`Secrets`] comes to, once all is gathered.
pub(crate) struct Known {
    pub traced: Paths,
    /// Finds the secrets that are hidden wherever they are.
    pub search: Search,
    /// The others, which are too short or too ordinary for that.
    pub words: Vec<Word>,
}

/// A secret that other text may share by accident.
pub(crate) struct Word {
    pub text: String,
    pub is_sure: bool,
    /// Whether it is only a user name, a host or the like.
    pub is_plain: bool,
    /// The rendered lines that the trace takes it to.
    pub lines: FxHashSet<String>,
}

/// Whether `text` is a user name, a host, a port or the like, which a Secret holds without making a secret of it.
pub fn is_plain_word(name: &str, text: &str) -> bool {
    let is_small_number = text.len() < MIN_SECRET_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_opaque = could_be_a_password(text) || text.contains("://") && text.split('/').any(could_be_a_password);
    is_small_number || matches!(text, "true" | "false") || is_public_name(name) && !is_opaque
}

fn is_code(path: &str) -> bool {
    path.ends_with("Chart.yaml") || path.split('/').any(|part| part == "templates")
}

/// For each of `secrets`, given with whether it is sure, whether a chart or an object's name has that word anyway.
///
/// Hiding such a word everywhere would hide too much, and the gaps would give it away.
pub fn ordinary_words<'a>(
    secrets: &[(&str, bool)],
    names: impl Iterator<Item = &'a str>,
    chart_files: impl Iterator<Item = (&'a str, &'a [u8])>,
) -> Vec<bool> {
    let mut ordinary = vec![false; secrets.len()];
    let is_candidate = |index: &usize| {
        let (text, is_sure) = secrets[*index];
        (1..=MAX_WORD_BYTES).contains(&text.len()) && !(is_sure && could_be_a_password(text))
    };
    let candidates: Vec<_> = (0..secrets.len()).filter(is_candidate).collect();
    let Some(words) = automaton_for_files(&candidates.iter().map(|index| secrets[*index].0).collect::<Vec<_>>()) else {
        return ordinary;
    };
    let files = chart_files.filter(|(path, _)| is_code(path) || path.contains("values."));
    let texts = names.map(|name| (true, name.as_bytes())).chain(files.map(|(path, text)| (is_code(path), text)));
    for (is_code, text) in texts {
        for found in words.find_overlapping_iter(text).filter(|found| stands_alone(text, &found.range())) {
            let index = candidates[found.pattern()];
            let (word, is_sure) = secrets[index];
            // A chart's values may hold a real password, so they vouch only for what does not look like one.
            ordinary[index] |= match is_sure {
                true => is_code && !word.contains(|it: char| it.is_ascii_digit()),
                false => is_code || !could_be_a_password(word),
            };
        }
    }
    ordinary
}

/// The words of a text that does not parse, without YAML's marks for aliases, anchors and tags.
fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| it.is_whitespace() || "\"'=,:{}[]".contains(it));
    words.map(|word| word.trim_start_matches(['*', '&', '!'])).filter(|word| word.len() >= MIN_WORD_BYTES)
}

/// What a line of YAML or a setting gives as a value. A merge key's alias and a template's expression are none.
fn written_value(line: &str) -> Option<&str> {
    let line = Some(line.trim()).filter(|line| !line.starts_with("<<") && !line.contains("{{"))?;
    line.split_once([':', '=']).map(|(_, value)| value).or(line.strip_prefix("- "))
}

impl Secrets {
    /// Notes that the value at `keys` flows into a Secret, on whichever side it is set.
    pub fn add_traced(&mut self, keys: impl IntoIterator<Item = impl Into<String>>) {
        keys.into_iter().fold(&mut self.traced, |paths, key| paths.within.entry(key.into()).or_default()).is_member =
            true;
    }

    /// The keys of the values that flow into a Secret.
    pub fn traced(&self) -> Vec<Vec<String>> {
        self.traced.list()
    }

    /// Notes that the trace takes the secret `word` to a rendered `line`.
    pub fn add_traced_line(&mut self, word: &str, line: &str) {
        self.traced_lines.entry(word.into()).or_default().insert(line.trim().into());
    }

    /// Takes in a chart's or a user's values.
    pub fn add_values(&mut self, values: Value) {
        self.values.push(values);
    }

    /// Notes the name of a release, a namespace or an object.
    pub fn add_name(&mut self, name: &str) {
        self.names.insert(name.into());
    }

    /// Notes one of a chart's files, whose words are no secrets.
    pub fn add_chart_file(&mut self, path: &str, text: &Str) {
        self.chart_files.push((path.into(), text.clone()));
    }

    /// Takes in a Kubernetes object, or a list of them.
    pub fn add_object(&mut self, object: &Value) {
        if object["type"] == chartroom_release::SECRET_TYPE || object["kind"] == "CustomResourceDefinition" {
            return;
        }
        if let Some(items) = object["items"].as_array() {
            return items.iter().for_each(|item| self.add_object(item));
        }
        let mut place = Place { object: object["kind"].as_str().map(|kind| (kind, 0)), ..Place::default() };
        each_leaf(object, &mut place, &mut |place, text| self.add_leaf(place, text, false));
    }

    /// Takes in a text that does not parse, with the parser's `message` about it.
    pub fn add_unreadable(&mut self, text: &str, message: &str) {
        // Nothing tells where its values would go, so whatever looks like a password counts as one.
        for word in words_of(text).filter(|word| could_be_a_password(word)) {
            self.note(word, Why::Unreadable, "");
        }
        // So does any value that the message quotes. A password that starts with `*` is read as an alias.
        let quotations = ['\'', '"', '`'].into_iter().flat_map(|quote| message.split(quote).skip(1).step_by(2));
        let quoted: FxHashSet<_> = quotations.flat_map(words_of).collect();
        for value in text.lines().filter_map(written_value) {
            let is_key = |word: &str| value[range_of(word, value).end..].starts_with("\":");
            for word in words_of(value).filter(|word| quoted.contains(word) && !is_key(word)) {
                self.note(word, Why::Unreadable, "");
            }
        }
        for (range, why) in within(text, Reading::Config) {
            // Errors quote parts of a value: YAML reads `*word` as an alias, and `--set` ends a value at a comma.
            let parts = text[range.clone()].trim_start_matches(['*', '&', '!']).split(',');
            parts.take_while(|part| !part.contains('=')).for_each(|part| self.note(part, why, ""));
            self.note(&text[range], why, "");
        }
    }

    /// Takes in the values of a stored revision, once its objects are known. No trace tells where they went.
    pub fn add_stored_values(&mut self, user: Value, computed: Value) {
        self.follow_by_text(&user, &computed);
        self.values.extend([user, computed]);
    }

    /// Stands in for a trace: a value is taken to flow into the Secret data, known by now, that has its text.
    pub fn follow_by_text(&mut self, user: &Value, computed: &Value) {
        let all = self.data.iter().map(String::as_str).collect::<Vec<_>>().join("\n");
        let mut found = Vec::new();
        for (values, is_users) in [(user, true), (computed, false)] {
            each_leaf(values, &mut Place::default(), &mut |place, text| {
                let is_part = is_users && !is_plain_word(place.name(), text) && text.len() >= MIN_WORD_BYTES;
                if self.data.contains(text.trim())
                    || decoded(text).is_some_and(|plain| self.data.contains(plain.trim()))
                    || is_part && all.contains(text)
                {
                    found.push(place.keys.clone());
                }
            });
        }
        found.into_iter().for_each(|keys| self.add_traced(keys));
    }

    fn add_leaf(&mut self, place: &Place, text: &str, is_traced: bool) {
        if place.is_secret_data() {
            let is_encoded = place.object.is_some_and(|(_, depth)| place.keys[depth] == "data");
            let plain = is_encoded.then(|| decoded(text)).flatten();
            let plain = plain.as_deref().unwrap_or(text);
            let why = if is_named_secret(place.name(), plain) { Why::Named } else { Why::Data };
            self.data.insert(plain.trim().into());
            self.note(plain, why, place.name());
            return self.add_forms(plain);
        }
        match place.sign(text) {
            Some(why) => self.note(text, why, ""),
            // A list of whole manifests is traced if one of them is a Secret, and the rest of it is no secret.
            None if is_traced && place.object.is_none() && !is_reference(text) => {
                self.note(text, Why::Traced, place.name())
            }
            None => {}
        }
        if !place.is_in_schema() {
            self.add_forms(text);
        }
    }

    fn add_forms(&mut self, text: &str) {
        within(text, Reading::Config).into_iter().for_each(|(range, why)| self.note(&text[range], why, ""));
    }

    fn note(&mut self, text: &str, why: Why, name: &str) {
        let text = text.trim();
        let inner = decoded(text).filter(|inner| inner.trim().len() >= MIN_WORD_BYTES);
        for text in inner.as_deref().map(str::trim).into_iter().chain([text]).filter(|text| !text.is_empty()) {
            let evidence = self.texts.entry(text.into()).or_default();
            evidence.is_sure |= why.is_sure();
            evidence.is_public |= is_plain_word(name, text);
        }
    }

    /// For each of `secrets`, whether it starts with a plain word that nothing else has. Only then is that word in a
    /// render a copy that a template has cut short.
    fn have_own_starts(&self, secrets: &[String], values: &[Value]) -> Vec<bool> {
        let start = |text| plain_start(text).filter(|_| self.texts[text].is_sure || could_be_a_password(text));
        let starts: Vec<_> = secrets.iter().enumerate().filter_map(|(index, it)| Some((index, start(it)?))).collect();
        let mut is_own = vec![false; secrets.len()];
        let Some(words) = automaton_for_files(&starts.iter().map(|(_, start)| start).collect::<Vec<_>>()) else {
            return is_own;
        };
        starts.iter().for_each(|(index, _)| is_own[*index] = true);
        let mut rule_out =
            |text: &[u8]| words.find_overlapping_iter(text).for_each(|found| is_own[starts[found.pattern()].0] = false);
        self.names.iter().for_each(|name| rule_out(name.as_bytes()));
        self.chart_files.iter().filter(|(path, _)| is_code(path)).for_each(|(_, text)| rule_out(text));
        let whole = automaton(secrets);
        for values in values {
            each_leaf(values, &mut Place::default(), &mut |_, text| {
                if words.is_match(text) && !whole.as_ref().is_some_and(|whole| whole.is_match(text)) {
                    rule_out(text.as_bytes());
                }
            });
        }
        is_own
    }

    pub(crate) fn settle(mut self) -> Known {
        let all_values = std::mem::take(&mut self.values);
        for values in &all_values {
            each_leaf(values, &mut Place::default(), &mut |place, text| {
                let is_traced = self.traced.covers(&place.keys);
                self.add_leaf(place, text, is_traced);
                for key in place.keys.iter().filter(|key| is_traced && could_be_a_token(key)) {
                    self.note(key, Why::Traced, "");
                }
            });
        }
        let texts: Vec<_> = self.texts.iter().map(|(text, evidence)| (&**text, evidence.is_sure)).collect();
        let files = self.chart_files.iter().map(|(path, text)| (&**path, &text[..]));
        let ordinary = ordinary_words(&texts, self.names.iter().map(String::as_str), files);
        let mut searched = Vec::new();
        let mut words = Vec::new();
        for ((text, evidence), is_ordinary) in self.texts.iter().zip(ordinary) {
            let is_plain = evidence.is_public && !evidence.is_sure;
            if !is_ordinary && !is_plain && text.len() >= MIN_WORD_BYTES {
                searched.push(text.clone());
                continue;
            }
            let is_followed = evidence.is_sure || !is_plain && !self.names.iter().any(|name| name.contains(text));
            let lines = self.traced_lines.remove(text).filter(|_| is_followed).unwrap_or_default();
            words.push(Word { text: text.clone(), is_sure: evidence.is_sure, is_plain, lines });
        }
        let have_own_starts = self.have_own_starts(&searched, &all_values);
        Known { traced: self.traced, search: Search::with_plain_starts(searched, &have_own_starts), words }
    }
}
