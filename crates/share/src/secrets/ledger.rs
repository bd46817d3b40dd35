//! The secrets found so far, and their stand-ins. Equal texts get equal stand-ins, and different ones different.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_model::Suspect;

use super::signs::{self, Why};

/// It is base64 too, so it fits wherever a secret did.
const STAND_IN: &str = "LeftOut";
/// A number stands in for a number. Helm prints those from a million on in another way.
const FIRST_NUMBER: u32 = 990_000;
const MAX_STAND_IN_BYTES: usize = 64;
/// A shorter secret is not looked for elsewhere.
const MIN_WORD_BYTES: usize = 4;
/// A shorter one is not looked for within a longer word.
const MIN_PART_BYTES: usize = 8;
/// A longer one is looked for a line at a time.
const MAX_PART_BYTES: usize = 4096;

struct Entry {
    suspect: Suspect,
    stand_in: String,
    is_sure: bool,
    /// Whether it is an ordinary word of the charts, and so is secret only where it was found.
    is_common: bool,
    is_met: bool,
}

#[derive(Default)]
pub struct Ledger {
    /// Where the walk is: the input, and the place in it.
    pub source: String,
    pub place: String,
    /// The stand-ins that the review came with.
    earlier: u32,
    kept: BTreeSet<u32>,
    entries: Vec<Entry>,
    by_text: BTreeMap<String, usize>,
    /// Each way in which a secret is written, with its entry and its stand-in.
    forms: BTreeMap<String, (usize, String)>,
    search: Option<AhoCorasick>,
}

/// What `text` stands for, if it is the base64 of a text.
pub fn decoded(text: &str) -> Option<String> {
    let plain = String::from_utf8(BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?).ok()?;
    plain.chars().all(|it| !it.is_control() || it.is_whitespace()).then_some(plain)
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn could_be_a_password(word: &str) -> bool {
    let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    let kinds = kinds.iter().filter(|is_of_kind| word.as_bytes().iter().any(is_of_kind)).count();
    let is_version_or_host = word.contains("://") || word.contains('.') && !word.contains(char::is_uppercase);
    kinds > 1 && !is_version_or_host && word.len() >= MIN_PART_BYTES && !word.contains(char::is_whitespace)
}

fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let neighbours = [range.start.checked_sub(1), Some(range.end)];
    !neighbours.into_iter().flatten().any(|index| text.as_bytes().get(index).is_some_and(u8::is_ascii_alphanumeric))
}

/// `text` with each range replaced. Of two that overlap, the earlier and then the longer counts, and covers both.
pub fn replaced(text: &str, mut edits: Vec<(Range<usize>, String)>) -> Option<String> {
    edits.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
    let (mut result, mut done) = (String::new(), 0);
    for (range, with) in &edits {
        if range.start >= done {
            result.extend([&text[done..range.start], with]);
        }
        done = done.max(range.end);
    }
    (!edits.is_empty()).then(|| result + &text[done..])
}

impl Ledger {
    pub fn new(earlier: u32, kept: &[u32]) -> Self {
        Self { earlier: earlier.min(FIRST_NUMBER), kept: kept.iter().copied().collect(), ..Self::default() }
    }

    fn is_stand_in(&self, text: &str) -> bool {
        let number = match text.strip_prefix(STAND_IN) {
            Some(rest) => rest.trim_end_matches('x').parse().ok(),
            None => text.parse::<u32>().ok().and_then(|number| number.checked_sub(FIRST_NUMBER)),
        };
        number.is_some_and(|number| (1..=self.earlier).contains(&number))
    }

    /// Notes a secret, and gives its stand-in unless it is to stay.
    pub fn hide(&mut self, text: &str, why: Why) -> Option<String> {
        let secret = text.trim();
        if secret.is_empty() || self.is_stand_in(secret) {
            return None;
        }
        let (index, stand_in) = self.note(secret, why)?;
        let entry = &mut self.entries[index];
        entry.is_sure |= why.is_sure();
        if why == Why::Traced && entry.is_common && !entry.is_sure {
            return None;
        }
        self.meet(index).then(|| stand_in + &text[text.trim_end().len()..])
    }

    fn note(&mut self, secret: &str, why: Why) -> Option<(usize, String)> {
        let inner = decoded(secret).filter(|inner| inner.trim().len() >= MIN_WORD_BYTES);
        let (index, stand_in) = match inner {
            Some(inner) if self.is_stand_in(inner.trim()) => return None,
            Some(inner) => {
                let (index, stand_in) = self.note(inner.trim(), why)?;
                (index, BASE64_STANDARD.encode(stand_in + &inner[inner.trim_end().len()..]))
            }
            None => {
                let index = self.by_text.get(secret).copied().unwrap_or_else(|| self.add(secret, why));
                (index, self.entries[index].stand_in.clone())
            }
        };
        self.forms.insert(secret.into(), (index, stand_in.clone()));
        Some((index, stand_in))
    }

    fn add(&mut self, secret: &str, why: Why) -> usize {
        let index = self.entries.len();
        let number = self.earlier + index as u32 + 1;
        // Charts check that keys are long enough.
        let length = secret.len().min(MAX_STAND_IN_BYTES).next_multiple_of(4);
        let stand_in = match is_number(secret) {
            true => (FIRST_NUMBER + number).to_string(),
            false => format!("{:x<length$}", format!("{STAND_IN}{number:05}")),
        };
        let in_address = |byte: u8| match byte {
            b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let quoted = serde_json::json!(secret).to_string();
        let is_opaque = |line: &&str| line.len() >= 4 * MIN_PART_BYTES && !line.contains(' ');
        let lines = secret.lines().map(str::trim).filter(is_opaque).map(str::to_owned);
        for form in lines.chain([quoted[1..quoted.len() - 1].into(), secret.bytes().map(in_address).collect()]) {
            self.forms.entry(form).or_insert((index, stand_in.clone()));
        }
        self.forms.entry(BASE64_STANDARD.encode(secret)).or_insert((index, BASE64_STANDARD.encode(&stand_in)));
        let suspect =
            Suspect { number, source: self.source.clone(), place: self.place.clone(), why: why.words().into() };
        self.entries.push(Entry { suspect, stand_in, is_sure: false, is_common: false, is_met: false });
        self.by_text.insert(secret.into(), index);
        index
    }

    /// Notes that the templates write `derived` for `text`. Through `lookup`, that may be a secret's own stand-in.
    pub fn recognise(&mut self, text: &str, derived: &str) {
        if let Some((index, stand_in)) = self.forms.get(text.trim())
            && (stand_in == derived.trim() || self.kept.contains(&self.entries[*index].suspect.number))
        {
            self.entries[*index].is_met = true;
        }
    }

    /// Whether the entry is left out.
    fn meet(&mut self, index: usize) -> bool {
        self.entries[index].is_met = true;
        !self.kept.contains(&self.entries[index].suspect.number)
    }

    /// Ends the gathering. `structure` is what would break if a word in it changed, and `rest` the charts' other files.
    pub fn settle<'a>(&mut self, structure: impl Iterator<Item = &'a str>, rest: impl Iterator<Item = &'a str>) {
        let texts: Vec<_> = self.by_text.iter().filter(|(text, _)| text.len() <= MAX_PART_BYTES).collect();
        let words = AhoCorasick::new(texts.iter().map(|(text, _)| text)).ok();
        for (text, is_structure) in structure.map(|text| (text, true)).chain(rest.map(|text| (text, false))) {
            for found in words.iter().flat_map(|words| words.find_overlapping_iter(text)) {
                let (word, &index) = texts[found.pattern()];
                let entry = &mut self.entries[index];
                let is_ordinary = match entry.is_sure {
                    true => is_structure && !word.contains(|it: char| it.is_ascii_digit()),
                    false => is_structure || !could_be_a_password(word),
                };
                entry.is_common |= is_ordinary && stands_alone(text, &found.range());
            }
        }
        let forms = self.forms.iter().filter(|(form, (index, _))| {
            (MIN_WORD_BYTES..=MAX_PART_BYTES).contains(&form.len()) && !self.entries[*index].is_common
        });
        let mut search = AhoCorasick::builder();
        self.search = search.match_kind(MatchKind::LeftmostLongest).build(forms.map(|(form, _)| form)).ok();
    }

    /// The stand-ins for the copies in `text` of secrets that were found elsewhere.
    fn copies(&mut self, text: &str) -> Vec<(Range<usize>, String)> {
        let found = self.search.iter().flat_map(|search| search.find_iter(text)).map(|found| found.range());
        let is_whole = |range: &Range<usize>| {
            range.len() >= MIN_PART_BYTES && !is_number(&text[range.clone()]) || stands_alone(text, range)
        };
        let found: Vec<_> = found.filter(is_whole).collect();
        let edit = |range: Range<usize>| {
            let (index, stand_in) = self.forms[&text[range.clone()]].clone();
            self.meet(index).then_some((range, stand_in))
        };
        found.into_iter().filter_map(edit).collect()
    }

    /// `text` without such copies.
    pub fn without_copies(&mut self, text: &str) -> Option<String> {
        replaced(text, self.copies(text))
    }

    /// `text` without those, and without what gives itself away.
    pub fn clean(&mut self, text: &str, by_name: bool) -> Option<String> {
        let mut edits = self.copies(text);
        let has_place = !self.place.is_empty();
        for (range, why) in signs::within(text, by_name) {
            if !has_place && !self.by_text.contains_key(&text[range.clone()]) {
                self.place = format!("line {}", text[..range.start].matches('\n').count() + 1);
            }
            edits.extend(self.hide(&text[range.clone()], why).map(|stand_in| (range, stand_in)));
        }
        // Base64 hides a secret's text when it encodes more than the secret, as it does for basic authentication.
        for word in text.split(|it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it)) {
            let word = word.trim_end_matches('=').rfind('=').map_or(word, |equals| &word[equals + 1..]);
            let inner = Some(word).filter(|word| word.len() >= MIN_PART_BYTES && word.len() % 4 == 0).and_then(decoded);
            if let Some(cleaned) = inner.and_then(|inner| self.clean(&inner, by_name)) {
                let start = word.as_ptr().addr() - text.as_ptr().addr();
                edits.push((start..start + word.len(), BASE64_STANDARD.encode(cleaned)));
            }
        }
        replaced(text, edits)
    }

    pub fn forget_meetings(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.is_met = false);
    }

    /// Those that were met since.
    pub fn suspects(&self) -> Vec<Suspect> {
        self.entries.iter().filter(|entry| entry.is_met).map(|entry| entry.suspect.clone()).collect()
    }

    /// The highest number that a stand-in has.
    pub fn last_number(&self) -> u32 {
        let numbers = self.suspects().into_iter().map(|suspect| suspect.number);
        numbers.filter(|number| !self.kept.contains(number)).max().unwrap_or(self.earlier)
    }
}
