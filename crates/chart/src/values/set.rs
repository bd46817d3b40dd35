//! The language of `--set` and its kin: `a.b[0].c=value,d={x,y}`.

use chartroom_model::{SetKind, Setting};
use chartroom_value::{Entry, HelmVersion, List, ListType, MAX_DEPTH, Map, Origin, Str, Value, json};

use crate::files::quote;
use crate::{Change, Error, ErrorKind, History, Result, Step, ValuePath};

const MAX_INDEX: usize = 65_536;
const MAX_DOTS: usize = 30;
/// How many nulls all settings together may add to lists on the way to their indexes.
pub(super) const MAX_PADDING: usize = 1 << 20;

/// Whether `argument` is a whole JSON object, and not `key=JSON`.
pub fn is_json_object(kind: SetKind, argument: &[u8]) -> bool {
    kind == SetKind::Json && chartroom_value::go::trim_space(argument).starts_with(b"{")
}

pub(super) struct Surroundings<'a> {
    pub helm: HelmVersion,
    pub history: &'a mut History,
    pub read_file: &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
    pub padding_left: &'a mut usize,
}

pub(super) fn apply(setting: &Setting, base: Origin, values: &Map, surroundings: Surroundings) -> Result<()> {
    let Setting { kind, text } = setting;
    let mut parser = Parser { kind: *kind, text, rest: text, base, path: ValuePath::default(), surroundings };
    while !parser.rest.is_empty() {
        if let Err(cause) = parser.assign_in_map(values, 0) {
            let detail = if *kind == SetKind::Json { format!(" {text}") } else { String::new() };
            let column = text[..parser.offset()].chars().count().max(1);
            let error = Error::new(ErrorKind::Values, cause).at(kind.flag(), 1, column);
            return Err(error.after(format!("failed parsing {} data{detail}: ", kind.flag())));
        }
    }
    Ok(())
}

/// How an assignment ended.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Complete,
    /// The text ran out. Helm accepts that, but does not add the list items that were under way.
    CutShort,
}

type Parsed<T = End> = Result<T, String>;

struct Parser<'a, 's> {
    kind: SetKind,
    text: &'a str,
    rest: &'a str,
    base: Origin,
    path: ValuePath,
    surroundings: Surroundings<'s>,
}

impl Parser<'_, '_> {
    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    /// Reads through the first unescaped one of `stops`. Gives what came before it, and the stop if there was one.
    fn until(&mut self, stops: &str) -> (String, Option<char>) {
        let mut word = String::new();
        let mut chars = self.rest.chars();
        let stop = loop {
            match chars.next() {
                Some('\\') if self.kind != SetKind::Literal => word.extend(chars.next()),
                Some(c) if !stops.contains(c) => word.push(c),
                stop => break stop,
            }
        };
        self.rest = chars.as_str();
        (word, stop)
    }

    fn assign_in_map(&mut self, map: &Map, dots: usize) -> Parsed {
        let origin = self.base.at(self.offset());
        let (name, stop) = self.until(if self.kind == SetKind::Literal { "=[." } else { "=[.," });
        let key = Str::from(&*name);
        let old = map.entry(&key);
        self.enter(Step::from(&key))?;
        let (value, end) = match stop {
            None if name.is_empty() => (None, End::CutShort),
            None => return Err(format!("key {} has no value", quote(name))),
            Some(',') => return Err(format!("key {} has no value (cannot end with ,)", quote(name))),
            Some('=') => {
                let (value, end) = self.value()?;
                self.note(origin, old, Change::Beat);
                (Some(value), end)
            }
            Some('.') => {
                if dots == MAX_DOTS {
                    return Err(format!(
                        "value name nested level is greater than maximum supported nested level of {MAX_DOTS}"
                    ));
                }
                let inner = match old.as_ref().map(|old| &old.value) {
                    None => Map::new(),
                    Some(Value::Map(inner)) => inner.clone(),
                    Some(other) => return Err(wrong_type(other, "map[string]interface {}")),
                };
                self.note(origin, old, |old| Change::Joined(old.origin));
                match self.assign_in_map(&inner, dots + 1)? {
                    End::Complete if inner.is_empty() => return Err(format!("key map {} has no value", quote(name))),
                    end => ((!inner.is_empty()).then(|| inner.into()), end),
                }
            }
            Some(_) => match self.index()? {
                None => (None, End::CutShort),
                Some(index) => {
                    let mut items = old.as_ref().map_or(Ok(Vec::new()), |old| items_of(&old.value))?;
                    self.note(origin, old, |old| Change::Joined(old.origin));
                    let end = self.assign_in_list(&mut items, index, dots)?;
                    (Some(List::new(ListType::Any, items).into()), end)
                }
            },
        };
        self.path.0.pop();
        if let Some(value) = value.filter(|_| !key.is_empty()) {
            map.insert_entry(key, Entry::new(value, origin));
        }
        Ok(end)
    }

    fn assign_in_list(&mut self, items: &mut Vec<Value>, index: usize, dots: usize) -> Parsed {
        let origin = self.base.at(self.offset());
        let (junk, stop) = self.until("=[.");
        if !junk.is_empty() {
            let runes: Vec<_> = junk.chars().map(|rune| format!("{rune:?}")).collect();
            return Err(format!("unexpected data at end of array index: [{}]", runes.join(" ")));
        }
        self.enter(Step::Index(index))?;
        let old = items.get(index).cloned();
        let item = match stop {
            None => None,
            Some('=') => {
                self.note(origin, old.map(|old| Entry::new(old, Origin::NONE)), Change::Beat);
                Some(self.value()?.0)
            }
            Some('.') => {
                let inner = old.as_ref().and_then(Value::as_map).cloned().unwrap_or_default();
                if let Some(slot) = items.get_mut(index) {
                    *slot = inner.clone().into();
                }
                (self.assign_in_map(&inner, dots)? == End::Complete).then(|| inner.into())
            }
            Some(_) => match self.index()? {
                None => None,
                Some(next) => {
                    let mut inner = old.filter(|old| !old.is_nil()).map_or(Ok(Vec::new()), |old| items_of(&old))?;
                    let end = self.assign_in_list(&mut inner, next, dots)?;
                    (end == End::Complete).then(|| List::new(ListType::Any, inner).into())
                }
            },
        };
        self.path.0.pop();
        item.map_or(Ok(End::CutShort), |item| self.store(items, index, item))
    }

    fn store(&mut self, items: &mut Vec<Value>, index: usize, item: Value) -> Parsed {
        if index > MAX_INDEX {
            return Err(format!("index of {index} is greater than maximum supported index of {MAX_INDEX}"));
        }
        let left = &mut *self.surroundings.padding_left;
        *left = left
            .checked_sub(index.saturating_sub(items.len()))
            .ok_or_else(|| format!("indexes passed the limit of {MAX_PADDING} skipped list items"))?;
        items.resize(items.len().max(index + 1), Value::Nil);
        items[index] = item;
        Ok(End::Complete)
    }

    fn enter(&mut self, step: Step) -> Parsed<()> {
        self.path.0.push(step);
        if self.path.0.len() > MAX_DEPTH {
            return Err(format!("the key passed the limit of {MAX_DEPTH} nested levels"));
        }
        Ok(())
    }

    fn note(&mut self, origin: Origin, old: Option<Entry>, change: fn(Entry) -> Change) {
        if let Some(old) = old {
            self.surroundings.history.record(&self.path, origin, || change(old));
        }
    }

    /// Reads what follows a `[`. Gives nothing if the text runs out and this Helm lets that pass.
    fn index(&mut self) -> Parsed<Option<usize>> {
        let (digits, stop) = self.until("]");
        if stop.is_none() {
            let forgiven = self.surroundings.helm.forgives_unclosed_index();
            return if forgiven { Ok(None) } else { Err("error parsing index: EOF".into()) };
        }
        match digits.parse::<i64>() {
            Ok(index) if index < 0 => Err(format!("negative {index} index not allowed")),
            Ok(index) => Ok(Some(usize::try_from(index).unwrap_or(usize::MAX))),
            Err(_) => Err(format!("error parsing index: strconv.Atoi: parsing {}: invalid syntax", quote(digits))),
        }
    }

    /// Reads what follows a `=`, and the comma after it.
    fn value(&mut self) -> Parsed<(Value, End)> {
        let kind = self.kind;
        let value = match kind {
            SetKind::Literal => std::mem::take(&mut self.rest).into(),
            SetKind::Json => self.json()?,
            _ if self.rest.is_empty() => return Ok(("".into(), End::CutShort)),
            _ if self.eat('{') => self.list()?,
            _ => {
                let (word, _) = self.until(",");
                self.scalar(word)?
            }
        };
        Ok((value, End::Complete))
    }

    fn json(&mut self) -> Parsed<Value> {
        self.rest = self.rest.trim_start();
        if self.rest.is_empty() || self.eat(',') {
            return Ok(Value::Nil);
        }
        let (value, length) = json::parse_prefix(self.rest.as_bytes()).map_err(|error| error.to_string())?;
        attribute(&value, self.base.at(self.offset()));
        self.rest = self.rest[length..].trim_start();
        self.eat(',');
        Ok(value)
    }

    fn list(&mut self) -> Parsed<Value> {
        let mut items = Vec::new();
        loop {
            let (word, stop) = self.until(",}");
            let stop = stop.ok_or("list must terminate with '}'")?;
            items.push(self.scalar(word)?);
            if stop == '}' {
                self.eat(',');
                return Ok(List::new(ListType::Any, items).into());
            }
        }
    }

    fn scalar(&mut self, word: String) -> Parsed<Value> {
        Ok(match self.kind {
            SetKind::File => (self.surroundings.read_file)(&word)?.into(),
            SetKind::Typed => match &*word.to_ascii_lowercase() {
                "true" => true.into(),
                "false" => false.into(),
                "null" => Value::Nil,
                digits if digits.len() > 1 && digits.starts_with('0') => word.into(),
                digits => digits.parse().map_or_else(|_| word.into(), Value::int64),
            },
            _ => word.into(),
        })
    }
}

/// Gives every key of a JSON value the origin of the value as a whole.
pub(super) fn attribute(value: &Value, origin: Origin) {
    match value {
        Value::List(list) => list.items().iter().for_each(|item| attribute(item, origin)),
        Value::Map(map) => {
            for entry in map.entries_mut().values_mut() {
                entry.origin = origin;
                attribute(&entry.value, origin);
            }
        }
        _ => {}
    }
}

fn items_of(value: &Value) -> Parsed<Vec<Value>> {
    value.as_list().map(|list| list.items().to_vec()).ok_or_else(|| wrong_type(value, "[]interface {}"))
}

fn wrong_type(found: &Value, wanted: &str) -> String {
    let found = if found.is_nil() { "nil" } else { found.type_name() };
    format!("unable to parse key: interface conversion: interface {{}} is {found}, not {wanted}")
}
