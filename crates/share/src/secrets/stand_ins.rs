//! The secrets found so far, and their stand-ins. Equal texts get equal stand-ins, and different ones different.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use chartroom_model::Suspect;
use chartroom_secrets::{Found, Reading, Search, Why, decoded, is_named_secret, is_plain_word, ordinary_words};

use crate::received::{FIRST_NUMBER, STAND_IN};

const MAX_STAND_IN_BYTES: usize = 64;
/// Shorter base64 stands for itself, since many short words decode by accident.
const MIN_DECODED_BYTES: usize = 4;

struct Entry {
    suspect: Suspect,
    stand_in: String,
    is_sure: bool,
    /// Whether it is an ordinary word of the charts, and so is secret only where it was found.
    is_ordinary: bool,
    /// Whether it is a user name, a host or the like, which other text may share.
    is_plain: bool,
    is_used: bool,
}

#[derive(Default)]
pub struct StandIns {
    /// The input that is being walked.
    pub source: String,
    /// The place in it.
    pub place: String,
    /// The stand-ins that the review came with.
    earlier: u32,
    kept: BTreeSet<u32>,
    entries: Vec<Entry>,
    by_text: BTreeMap<String, usize>,
    /// Each secret, plain and in base64, with its entry and its stand-in.
    forms: BTreeMap<String, (usize, String)>,
    search: Search,
    /// The entry of each secret that is searched for.
    searched: Vec<usize>,
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `text` with each range replaced. Of two that overlap, the earlier and then the longer counts, and covers both.
pub fn replaced(text: &str, mut edits: Vec<(Range<usize>, String)>) -> Option<String> {
    edits.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
    let mut result = String::new();
    let mut done = 0;
    for (range, with) in &edits {
        if range.start >= done {
            result.extend([&text[done..range.start], with]);
        }
        done = done.max(range.end);
    }
    (!edits.is_empty()).then(|| result + &text[done..])
}

impl StandIns {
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

    /// Notes a secret that goes by `name`, and gives its stand-in unless it is to stay.
    pub fn hide(&mut self, text: &str, why: Why, name: &str) -> Option<String> {
        let secret = text.trim();
        if secret.is_empty() || self.is_stand_in(secret) {
            return None;
        }
        let (index, stand_in) = self.note(secret, why)?;
        let entry = &mut self.entries[index];
        entry.is_sure |= why.is_sure() || is_named_secret(name, secret);
        entry.is_plain |= is_plain_word(name, secret);
        if matches!(why, Why::Traced | Why::Unreadable) && entry.is_ordinary && !entry.is_sure {
            return None;
        }
        self.mark_used(index).then(|| stand_in + &text[text.trim_end().len()..])
    }

    fn note(&mut self, secret: &str, why: Why) -> Option<(usize, String)> {
        let inner = decoded(secret).filter(|inner| inner.trim().len() >= MIN_DECODED_BYTES);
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
            // The API server wants a registry login to be a JSON object. Spaces need no escaping wherever it is copied.
            false if secret.starts_with('{') && secret.contains("\"auths\"") => {
                format!("{{{}}}", " ".repeat(number as usize))
            }
            false => format!("{:x<length$}", format!("{STAND_IN}{number:05}")),
        };
        self.forms.entry(BASE64_STANDARD.encode(secret)).or_insert((index, BASE64_STANDARD.encode(&stand_in)));
        let suspect =
            Suspect { number, source: self.source.clone(), place: self.place.clone(), why: why.words().into() };
        self.entries.push(Entry {
            suspect,
            stand_in,
            is_sure: false,
            is_ordinary: false,
            is_plain: false,
            is_used: false,
        });
        self.by_text.insert(secret.into(), index);
        index
    }

    /// Notes that the templates write `derived` for `text`. Through `lookup`, that may be a secret's own stand-in.
    pub fn recognise(&mut self, text: &str, derived: &str) {
        if let Some((index, stand_in)) = self.forms.get(text.trim())
            && (stand_in == derived.trim() || self.kept.contains(&self.entries[*index].suspect.number))
        {
            self.entries[*index].is_used = true;
        }
    }

    /// Whether a secret is also an ordinary word of the charts.
    pub fn is_ordinary(&self, text: &str) -> bool {
        self.by_text.get(text.trim()).is_some_and(|index| self.entries[*index].is_ordinary)
    }

    /// Notes that the review holds this secret, and gives whether it is left out.
    fn mark_used(&mut self, index: usize) -> bool {
        self.entries[index].is_used = true;
        !self.kept.contains(&self.entries[index].suspect.number)
    }

    /// Ends the gathering. Words of the objects' `names` and of the charts' `files` are not searched for.
    pub fn settle<'a>(
        &mut self,
        names: impl Iterator<Item = &'a str>,
        files: impl Iterator<Item = (&'a str, &'a [u8])>,
    ) {
        let texts: Vec<_> = self.by_text.iter().map(|(text, index)| (&**text, self.entries[*index].is_sure)).collect();
        let mut searched = Vec::new();
        for ((text, &index), is_ordinary) in self.by_text.iter().zip(ordinary_words(&texts, names, files)) {
            let entry = &mut self.entries[index];
            entry.is_ordinary = is_ordinary;
            if !is_ordinary && (entry.is_sure || !entry.is_plain) {
                searched.push(text.clone());
                self.searched.push(index);
            }
        }
        self.search = Search::new(searched);
    }

    /// `text` without the copies of known secrets, and without what gives itself away. `None` if it has neither.
    pub fn clean(&mut self, text: &str, reading: Reading) -> Option<String> {
        let mut found = self.search.find(text, reading);
        found.sort_by_key(|(range, _)| range.start);
        let has_place = !self.place.is_empty();
        let mut line = 1;
        let mut counted = 0;
        let mut edits = Vec::new();
        for (range, what) in found {
            if !has_place {
                line += text[counted..range.start].matches('\n').count();
                counted = range.start;
                self.place = format!("line {line}");
            }
            let stand_in = match what {
                Found::Copy(secret) => {
                    let index = self.searched[secret];
                    self.mark_used(index).then(|| self.entries[index].stand_in.clone())
                }
                Found::Sign(why) => self.hide(&text[range.clone()], why, ""),
                Found::Encoded(plain) => self.clean(&plain, reading).map(|cleaned| BASE64_STANDARD.encode(cleaned)),
            };
            edits.extend(stand_in.map(|stand_in| (range, stand_in)));
        }
        replaced(text, edits)
    }

    pub fn forget_uses(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.is_used = false);
    }

    /// The secrets that were found since [`StandIns::forget_uses`].
    pub fn suspects(&self) -> Vec<Suspect> {
        self.entries.iter().filter(|entry| entry.is_used).map(|entry| entry.suspect.clone()).collect()
    }

    /// The highest number that a stand-in has.
    pub fn last_number(&self) -> u32 {
        let numbers = self.suspects().into_iter().map(|suspect| suspect.number);
        numbers.filter(|number| !self.kept.contains(number)).max().unwrap_or(self.earlier)
    }
}
