//! Finds the copies of known secrets in a text, however a chart has quoted, escaped or encoded them.
//!
//! Escapes nest without end: JSON within a shell command within YAML. So rather than list each way to write a secret,
//! the search takes the escapes and quotes out of both the secret and the text, and compares what is left.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::Engine;

use crate::forms::{Reading, Why, range_of, within};
use crate::names::could_be_a_password;

/// Shorter secrets are not searched for, since they match by accident.
pub(crate) const MIN_WORD_BYTES: usize = 4;
/// Shorter secrets are not found within a longer word.
const MIN_PART_BYTES: usize = 8;
/// A longer secret is found by its start, which keeps the automaton small.
const MAX_PATTERN_BYTES: usize = 256;
/// A longer secret is a key or a token, and shares its start with others of its kind.
const MAX_PASSWORD_BYTES: usize = 64;
/// Base64 within base64 is followed this deep.
const MAX_ENCODINGS: usize = 3;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_encode_padding(false).with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// What a part of a text is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// A copy of the secret with this index.
    Copy(usize),
    /// A secret that gives itself away.
    Sign(Why),
    /// The base64 of this text, which holds a secret.
    Encoded(String),
}

/// One way in which a secret shows.
struct Pattern {
    secret: usize,
    extent: Extent,
}

/// How far a copy reaches around the bytes that matched.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Exact,
    /// They are only the start of a long secret.
    Onwards,
    /// They are the start of a password, which a template may have cut short.
    Start,
    /// They are the middle of some base64.
    Base64,
}

/// Finds a set of secrets.
#[derive(Default)]
pub struct Search {
    secrets: Vec<String>,
    patterns: Vec<Pattern>,
    automaton: Option<AhoCorasick>,
}

/// What `text` stands for, if it is the base64 of a text.
pub fn decoded(text: &str) -> Option<String> {
    let text = Some(text.replace(['\r', '\n'], "")).filter(|text| text.len() % 4 == 0)?;
    readable(BASE64.decode(text).ok()?)
}

fn readable(bytes: Vec<u8>) -> Option<String> {
    String::from_utf8(bytes).ok().filter(|text| text.chars().all(|it| !it.is_control() || it.is_whitespace()))
}

/// Whether no letter or digit touches `range`.
pub(crate) fn stands_alone(text: &[u8], range: &Range<usize>) -> bool {
    let neighbours = [range.start.checked_sub(1), Some(range.end)];
    !neighbours.into_iter().flatten().any(|index| text.get(index).is_some_and(u8::is_ascii_alphanumeric))
}

/// An automaton that is quick to build, since most are used for one review. `None` if there is nothing to find.
pub(crate) fn automaton<P: AsRef<[u8]>>(patterns: &[P]) -> Option<AhoCorasick> {
    let mut builder = AhoCorasick::builder();
    builder.kind(Some(AhoCorasickKind::NoncontiguousNFA));
    (!patterns.is_empty()).then(|| builder.build(patterns).ok()).flatten()
}

/// An automaton of short words that is quick to run, since it reads all the files of a chart.
pub(crate) fn automaton_for_files<P: AsRef<[u8]>>(words: &[P]) -> Option<AhoCorasick> {
    (!words.is_empty()).then(|| AhoCorasick::new(words).ok()).flatten()
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

impl Search {
    /// For these secrets, which [`Found::Copy`] counts from 0.
    pub fn new(secrets: Vec<String>) -> Self {
        Self::with_plain_starts(secrets, &[])
    }

    /// Also finds a secret by its [`plain_start`], where `is_own` says that nothing else has that word.
    pub(crate) fn with_plain_starts(secrets: Vec<String>, is_own: &[bool]) -> Self {
        let mut needles = Vec::new();
        let mut patterns = Vec::new();
        for (secret, text) in secrets.iter().enumerate().filter(|(_, text)| text.len() >= MIN_WORD_BYTES) {
            let start = plain_start(text).filter(|_| is_own.get(secret) == Some(&true));
            let start = start.map(|start| (start.into(), Extent::Start));
            for (mut needle, mut extent) in needles_of(text).into_iter().chain(start) {
                if needle.len() > MAX_PATTERN_BYTES {
                    needle.truncate(MAX_PATTERN_BYTES);
                    extent = Extent::Onwards;
                }
                needles.push(needle);
                patterns.push(Pattern { secret, extent });
            }
        }
        Self { automaton: automaton(&needles), secrets, patterns }
    }

    pub(crate) fn secrets(&self) -> &[String] {
        &self.secrets
    }

    /// The secret parts of `text`, in no order. They may overlap.
    pub fn find(&self, text: &str, reading: Reading) -> Vec<(Range<usize>, Found)> {
        self.find_within(text, reading, MAX_ENCODINGS)
    }

    fn find_within(&self, text: &str, reading: Reading, encodings: usize) -> Vec<(Range<usize>, Found)> {
        let mut found = Vec::new();
        for (range, plain) in encoded_parts(text).filter(|_| encodings > 0) {
            if !self.find_within(&plain, reading, encodings - 1).is_empty() {
                found.push((range, Found::Encoded(plain)));
            }
        }
        self.copies(text, text.as_bytes(), &|range| range, &mut found);
        if self.automaton.is_some() && text.bytes().any(is_rewritten) {
            let bare = Bare::of(text.as_bytes(), true);
            self.copies(
                text,
                &bare.bytes,
                &|range| bare.spans[range.start].start..bare.spans[range.end - 1].end,
                &mut found,
            );
        }
        found.extend(within(text, reading).into_iter().map(|(range, why)| (range, Found::Sign(why))));
        found
    }

    /// Searches `view`, which is `text` or its bare form. `locate` leads from the one back to the other.
    fn copies(
        &self,
        text: &str,
        view: &[u8],
        locate: &dyn Fn(Range<usize>) -> Range<usize>,
        found: &mut Vec<(Range<usize>, Found)>,
    ) {
        let mut covered = 0;
        for hit in self.automaton.iter().flat_map(|automaton| automaton.find_overlapping_iter(view)) {
            let Pattern { secret, extent } = self.patterns[hit.pattern()];
            let is_distinct = hit.len() >= MIN_PART_BYTES && !view[hit.range()].iter().all(u8::is_ascii_digit);
            let Range { mut start, mut end } = locate(hit.range());
            if !is_distinct && !stands_alone(view, &hit.range()) || extent != Extent::Exact && end <= covered {
                continue;
            }
            let bytes = text.as_bytes();
            match extent {
                Extent::Exact => {}
                Extent::Onwards if bytes[start..].starts_with(self.secrets[secret].as_bytes()) => {
                    end = start + self.secrets[secret].len();
                }
                Extent::Onwards => end += bytes[end..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count(),
                Extent::Start => {
                    let pairs = bytes[start..].iter().zip(self.secrets[secret].as_bytes());
                    end = end.max(start + pairs.take_while(|(own, wanted)| own == wanted).count());
                }
                Extent::Base64 => {
                    start -= bytes[..start].iter().rev().take_while(|byte| is_base64(**byte)).count();
                    end += bytes[end..].iter().take_while(|byte| is_base64(**byte) || **byte == b'=').count();
                }
            }
            covered = covered.max(end);
            found.push((text.floor_char_boundary(start)..text.ceil_char_boundary(end), Found::Copy(secret)));
        }
    }
}

/// The start of a password, if it could as well be an ordinary word.
pub(crate) fn plain_start(secret: &str) -> Option<&str> {
    let is_one_word = !secret.contains(char::is_whitespace) && !secret.contains("://");
    let start = secret.get(..MIN_PART_BYTES).filter(|_| is_one_word && secret.len() <= MAX_PASSWORD_BYTES)?;
    (start != secret && !could_be_a_password(start)).then_some(start)
}

fn needles_of(secret: &str) -> Vec<(Vec<u8>, Extent)> {
    let bytes = secret.as_bytes();
    // A secret may itself hold what looks like an escape, and an escaped copy then unescapes to just that.
    let mut exact = vec![bytes.to_vec(), Bare::of(bytes, true).bytes, Bare::of(bytes, false).bytes];
    // A key is wrapped or cut where it is copied, but its long lines stay the same.
    let is_opaque = |line: &&str| line.len() >= 2 * MIN_PART_BYTES && could_be_a_password(line);
    exact.extend(secret.lines().map(str::trim).filter(is_opaque).map(|line| line.as_bytes().to_vec()));
    let is_password = bytes.len() <= MAX_PASSWORD_BYTES && could_be_a_password(secret);
    if is_password {
        exact.extend([bytes.to_ascii_lowercase(), bytes.to_ascii_uppercase()]);
        exact.push(base32::encode(base32::Alphabet::Rfc4648 { padding: false }, bytes).into_bytes());
    }
    exact.retain(|needle| needle.len() >= MIN_WORD_BYTES);
    exact.sort_unstable();
    exact.dedup();
    let mut needles: Vec<_> = exact.into_iter().map(|needle| (needle, Extent::Exact)).collect();
    let mut starts = (MIN_PART_BYTES..bytes.len()).filter_map(|length| secret.get(..length));
    let start = is_password.then(|| starts.find(|start| could_be_a_password(start))).flatten();
    needles.extend(start.map(|start| (start.into(), Extent::Start)));
    // Base64 that does not decode to text still has one of three forms of the secret, by where in a triple it starts.
    if (MIN_PART_BYTES..MAX_PATTERN_BYTES / 2).contains(&bytes.len()) {
        for rest in [bytes, &bytes[1..], &bytes[2..]] {
            needles.push((BASE64.encode(&rest[..rest.len() / 3 * 3]).into_bytes(), Extent::Base64));
        }
    }
    needles
}

/// The runs of base64 in `text` that stand for a text, with that text.
fn encoded_parts(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let runs = text.split(|it: char| !u8::try_from(it).is_ok_and(is_base64));
    runs.filter(|run| run.len() * 3 / 4 >= MIN_WORD_BYTES).filter_map(|run| {
        let Range { start, end } = range_of(run, text);
        let padding = text[end..].bytes().take(2).take_while(|byte| *byte == b'=').count();
        let is_whole = (run.len() + padding) % 4 == 0 || run.len() >= 2 * MIN_PART_BYTES;
        Some((start..end + padding, readable(is_whole.then(|| BASE64.decode(run).ok())??)?))
    })
}

/// Whether the bare form of a text with this byte can differ from the text.
fn is_rewritten(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"\\'\"%&+$".contains(&byte)
}

/// A text without its quotes and backslashes, with its escapes resolved and each run of white space as one space.
struct Bare {
    bytes: Vec<u8>,
    /// Where each byte is written in the text.
    spans: Vec<Range<usize>>,
}

impl Bare {
    fn of(text: &[u8], resolves_escapes: bool) -> Self {
        let mut bare = Self { bytes: Vec::with_capacity(text.len()), spans: Vec::with_capacity(text.len()) };
        let mut start = 0;
        while let Some(&byte) = text.get(start) {
            let escape = resolves_escapes.then(|| escape_at(&text[start..])).flatten();
            let length = escape.as_ref().map_or(1, |(length, _)| *length);
            for &byte in escape.as_ref().map_or(&[byte][..], |(_, meaning)| meaning) {
                bare.push(byte, start..start + length);
            }
            start += length;
        }
        bare
    }

    fn push(&mut self, byte: u8, span: Range<usize>) {
        // An address writes a space as `+`, and a container's variable writes `$` as `$$`.
        let byte = if byte.is_ascii_whitespace() || byte == b'+' { b' ' } else { byte };
        let is_repeat = matches!(byte, b' ' | b'$') && self.bytes.last() == Some(&byte);
        if !is_repeat && !matches!(byte, b'\\' | b'\'' | b'"') {
            self.bytes.push(byte);
            self.spans.push(span);
        }
    }
}

/// The length and the meaning of the escape that `text` starts with, in JSON, Go, YAML, an address or HTML.
fn escape_at(text: &[u8]) -> Option<(usize, Vec<u8>)> {
    let number = |digits: Range<usize>, radix| {
        let digits = text.get(digits).filter(|digits| digits.iter().all(u8::is_ascii_hexdigit))?;
        u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
    };
    let letter = |code: u32| Some(char::from_u32(code)?.to_string().into_bytes());
    match text {
        [b'\\', b'n' | b'r' | b't', ..] => Some((2, b" ".into())),
        [b'\\', b'x', ..] => Some((4, vec![number(2..4, 16)? as u8])),
        [b'\\', b'u', ..] => Some((6, letter(number(2..6, 16)?)?)),
        [b'\\', b'U', ..] => Some((10, letter(number(2..10, 16)?)?)),
        [b'%', ..] => Some((3, vec![number(1..3, 16)? as u8])),
        [b'&', ..] => {
            let end = text.iter().take(8).position(|byte| *byte == b';')?;
            let meaning = match &text[1..end] {
                b"amp" => b"&".into(),
                b"lt" => b"<".into(),
                b"gt" => b">".into(),
                b"quot" | b"apos" => Vec::new(),
                [b'#', ..] => letter(number(2..end, 10)?)?,
                _ => return None,
            };
            Some((end + 1, meaning))
        }
        _ => None,
    }
}
