//! Unique stand-ins for the texts and numbers of a value, which show where a chart puts it.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use chartroom_value::{Map, Origin, Value, go, yaml};

/// A text marker is its number between these. They are lower case, so that `lower` and name patterns let them pass.
const OPENING: &str = "zq";
const CLOSING: &str = "qz";

/// A number marker is its number plus this. It stays below a million, from where Helm prints an exponent.
const FIRST_NUMBER: usize = 731_000;

/// The markers of one render.
#[derive(Default)]
pub struct Markers {
    /// For each marker, the probe that it belongs to and the text that it stands in for.
    entries: Vec<(usize, Rc<str>)>,
}

/// How a template prints a text or a number. Other values, and the empty text, cannot be marked.
pub fn printed(value: &Value) -> Option<String> {
    match value {
        Value::Str(text) if !text.is_empty() => Some(text.lossy().into_owned()),
        Value::Float(number) => Some(go::float::format(*number, b'f', None, 64).to_string()),
        Value::Int(number, _) => Some(number.to_string()),
        _ => None,
    }
}

/// Whether `value` has anything to mark.
pub fn can_mark(value: &Value) -> bool {
    let mut markers = Markers::default();
    markers.mark(0, value);
    !markers.entries.is_empty()
}

impl Markers {
    /// A copy of `value` with markers of the probe `owner`.
    pub fn mark(&mut self, owner: usize, value: &Value) -> Value {
        match value {
            Value::List(list) => Value::List(list.items().iter().map(|item| self.mark(owner, item)).collect()),
            Value::Map(map) => {
                let entries = map.snapshot();
                // An item's name tells its place in the list, so it stays if there is anything else to mark.
                let keeps_name = entries.iter().any(|(key, entry)| *key != "name" && can_mark(&entry.value));
                let marked = entries.into_iter().map(|(key, entry)| match keeps_name && key == "name" {
                    true => (key, entry.value),
                    false => (key, self.mark(owner, &entry.value)),
                });
                marked.collect::<Map>().into()
            }
            scalar => printed(scalar).map_or_else(|| scalar.clone(), |text| self.mark_scalar(owner, scalar, &text)),
        }
    }

    fn mark_scalar(&mut self, owner: usize, value: &Value, text: &str) -> Value {
        let index = self.entries.len();
        self.entries.push((owner, text.into()));
        let number = FIRST_NUMBER + index;
        let word = format!("{OPENING}{index}{CLOSING}");
        match value {
            Value::Float(_) => Value::Float(number as f64),
            Value::Int(_, kind) => Value::Int(number as i64, *kind),
            _ if text.bytes().all(|byte| byte.is_ascii_digit()) => number.to_string().into(),
            // A block of YAML is often pasted among other keys or items, where a bare word would not parse.
            _ if text.contains('\n') => match yaml::parse(text.as_bytes(), Origin::NONE) {
                Ok(Value::Map(_)) => format!("{word}: {word}\n").into(),
                Ok(Value::List(_)) => format!("- {word}\n").into(),
                _ => word.into(),
            },
            _ => word.into(),
        }
    }

    /// Whether `text` may have a marker. It is quicker than a search.
    pub fn may_be_in(&self, text: &[u8]) -> bool {
        let may_be_number =
            || (0..=self.entries.len() / 1000).any(|it| text.contains_str((FIRST_NUMBER / 1000 + it).to_string()));
        !self.entries.is_empty() && (text.contains_str(CLOSING) || text.contains_str("QZ") || may_be_number())
    }

    /// Each marker in `text`, with its probe and the text that it stands in for.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, usize, &Rc<str>)> {
        let bytes = text.as_bytes();
        let mut found = Vec::new();
        let mut start = 0;
        while let Some(gap) = bytes[start..].iter().position(u8::is_ascii_digit) {
            start += gap;
            let end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let has = |range: Range<usize>, word: &str| {
                bytes.get(range).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
            };
            let is_word = start >= OPENING.len()
                && has(start - OPENING.len()..start, OPENING)
                && has(end..end + CLOSING.len(), CLOSING);
            let number = text[start..end].parse::<usize>().ok();
            let (range, index) = match is_word {
                true => (start - OPENING.len()..end + CLOSING.len(), number),
                false => (start..end, number.and_then(|number| number.checked_sub(FIRST_NUMBER))),
            };
            found.extend(index.and_then(|index| self.entries.get(index)).map(|(owner, real)| (range, *owner, real)));
            start = end;
        }
        found
    }

    /// `text` with the real values in place of the markers.
    pub fn unmarked<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let found = if self.entries.is_empty() { Vec::new() } else { self.find(text) };
        if found.is_empty() {
            return text.into();
        }
        let mut real = String::new();
        let mut copied = 0;
        for (range, _, value) in found {
            real.extend([text.get(copied..range.start).unwrap_or_default(), value]);
            copied = range.end;
        }
        (real + &text[copied..]).into()
    }
}
