//! Upper and lower case, and the naming styles. Each rune maps to one rune, and a bad byte to U+FFFD.

use chartroom_value::{Str, go};

use super::Library;

pub(super) fn register(library: &mut Library) {
    library.add("upper TEXT", "The text in upper case.", upper);
    library.add("lower TEXT", "The text in lower case.", lower);
    library.add("title TEXT", "The text with a capital at the start of each word.", title);
    library.add("untitle TEXT", "The text with a small letter at the start of each word.", untitle);
    library.add("swapcase TEXT", "The text with upper and lower case exchanged.", swapcase);
    library.add("camelcase TEXT", "The words as `HttpServer`.", camelcase);
    library.add("snakecase TEXT", "The words as `http_server`.", |text: Str| join_words(&text, '_'));
    library.add("kebabcase TEXT", "The words as `http-server`.", |text: Str| join_words(&text, '-'));
}

fn chars(text: &[u8]) -> impl Iterator<Item = char> {
    go::runes(text).map(|(rune, _)| rune)
}

fn upper(text: Str) -> Vec<u8> {
    if text.is_ascii() { text.to_ascii_uppercase() } else { String::from_iter(chars(&text).map(go::to_upper)).into() }
}

fn lower(text: Str) -> Vec<u8> {
    if text.is_ascii() { text.to_ascii_lowercase() } else { String::from_iter(chars(&text).map(go::to_lower)).into() }
}

fn title(text: Str) -> String {
    let is_gap = |rune: char| rune.is_whitespace() || (rune.is_ascii() && !rune.is_ascii_alphanumeric() && rune != '_');
    change_initials(&text, is_gap, go::to_title)
}

fn untitle(text: Str) -> String {
    change_initials(&text, char::is_whitespace, go::to_lower)
}

fn change_initials(text: &[u8], is_gap: fn(char) -> bool, change: fn(char) -> char) -> String {
    let previous = [' '].into_iter().chain(chars(text));
    chars(text).zip(previous).map(|(rune, previous)| if is_gap(previous) { change(rune) } else { rune }).collect()
}

fn swapcase(text: Str) -> String {
    let previous = [' '].into_iter().chain(chars(&text));
    let swap = |(rune, previous): (char, char)| match rune {
        _ if go::is_upper(rune) || go::is_title(rune) => go::to_lower(rune),
        _ if !go::is_lower(rune) => rune,
        _ if previous.is_whitespace() => go::to_title(rune),
        _ => go::to_upper(rune),
    };
    chars(&text).zip(previous).map(swap).collect()
}

fn is_connector(rune: char) -> bool {
    rune == '-' || rune == '_' || rune.is_whitespace()
}

/// One connector goes from each gap between words. Capitals that follow a word's own first capital are lowered.
fn camelcase(text: Str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut any_word = false;
    let mut in_word = false;
    let mut in_capitals = false;
    for rune in chars(&text) {
        in_capitals = go::is_upper(rune) && (in_capitals || !in_word);
        if is_connector(rune) || in_word {
            out.push(if in_capitals { go::to_lower(rune) } else { rune });
        } else {
            if any_word {
                out.pop();
            }
            out.push(go::to_upper(rune));
            any_word = true;
        }
        in_word = !is_connector(rune);
    }
    // Sprig doubles the last character of a text that has only connectors.
    out.extend(out.chars().last().filter(|_| !any_word));
    out
}

/// What a word starts with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Connector,
    Punctuation,
    Capital,
    /// Any other letter, except a Chinese character.
    Small,
    Number,
    Other,
}

impl Class {
    fn of(rune: char) -> Self {
        match rune {
            '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}' => Self::Other,
            _ if is_connector(rune) => Self::Connector,
            _ if go::is_punct(rune) => Self::Punctuation,
            _ if go::is_upper(rune) => Self::Capital,
            _ if go::is_letter(rune) => Self::Small,
            _ if go::is_number(rune) => Self::Number,
            _ => Self::Other,
        }
    }
}

/// The runes with their offsets. U+FFFD and bad bytes count as part of the rune that follows them.
fn sound_runes(text: &[u8]) -> impl Iterator<Item = (usize, char)> {
    let mut start = 0;
    let mut end = 0;
    go::runes(text).filter_map(move |(rune, bytes)| {
        end += bytes.len();
        (rune != char::REPLACEMENT_CHARACTER).then(|| (std::mem::replace(&mut start, end), rune))
    })
}

/// Takes the first word, so that `HTTPServer2` gives `HTTP`, `Server` and `2`.
fn take_word<'a>(text: &mut &'a [u8]) -> Option<(Class, &'a [u8])> {
    let mut runes = sound_runes(text).peekable();
    let class = runes.next().map_or(Class::Other, |(_, rune)| Class::of(rune));
    let is_titled = class == Class::Capital && runes.peek().is_some_and(|&(_, rune)| Class::of(rune) == Class::Small);
    let continues = |rune| match class {
        Class::Punctuation => go::is_punct(rune),
        Class::Capital if is_titled => Class::of(rune) == Class::Small,
        _ => Class::of(rune) == class,
    };
    let mut last_start = 0;
    while let Some((start, _)) = runes.next_if(|&(_, rune)| continues(rune)) {
        last_start = start;
    }
    let length = match runes.next() {
        Some((_, rune)) if class == Class::Capital && Class::of(rune) == Class::Small => last_start,
        Some((start, _)) => start,
        None => text.len(),
    };
    text.split_off(..length).filter(|word| !word.is_empty()).map(|word| (class, word))
}

/// A number joins the small letters after it (`http_2xx`), or else the word before it (`http2_server`).
fn join_words(mut text: &[u8], connector: char) -> Vec<u8> {
    use Class::{Capital, Connector, Number, Punctuation, Small};
    let mut out = Vec::with_capacity(text.len());
    let mut words = std::iter::from_fn(|| take_word(&mut text)).peekable();
    let mut before = [Connector; 2];
    while let Some((class, word)) = words.next() {
        let is_apart = match (before, class) {
            ([_, Connector | Punctuation], _) | (_, Connector | Punctuation) => false,
            ([_, Number], Small) | ([Number, Small], Number) => false,
            (_, Number) => matches!(words.peek(), Some((Small, _))),
            _ => true,
        };
        if is_apart {
            go::push_rune(&mut out, connector);
        }
        if matches!(class, Capital | Connector) {
            for rune in chars(word) {
                let lowered = if go::is_upper(rune) { go::to_lower(rune) } else { rune };
                go::push_rune(&mut out, if is_connector(rune) { connector } else { lowered });
            }
        } else {
            out.extend_from_slice(word);
        }
        before = [before[1], class];
    }
    out
}
