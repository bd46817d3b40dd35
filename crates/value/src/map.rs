//! Go's maps: shared and mutable, because `set`, `unset` and `merge` change a map for everyone who holds it.

use std::cell::{Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::release::release;
use crate::{HelmVersion, Str, Value};

/// Where a key was written. Every values source is given its own range of numbers, and an origin is the start of
/// that range plus the key's byte offset in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin(pub u32);

impl Origin {
    /// The origin of keys that no source wrote.
    pub const NONE: Self = Self(0);

    /// The origin `offset` bytes into the source that starts here. Keys of an unnumbered source have none.
    pub fn at(self, offset: usize) -> Self {
        if self == Self::NONE { self } else { Self(self.0.saturating_add(offset as u32)) }
    }
}

/// What a value was computed from: a node of the template engine's trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flow(pub u32);

impl Flow {
    /// A constant, or anything in a render that is not traced.
    pub const NONE: Self = Self(0);
}

/// A map's value with its history. Move whole entries between maps, so that the history follows.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// The value.
    pub value: Value,
    /// Where its key was written.
    pub origin: Origin,
    /// What it was computed from.
    pub flow: Flow,
}

impl Entry {
    /// An entry whose key was written at `origin`.
    pub fn new(value: Value, origin: Origin) -> Self {
        Self { value, origin, flow: Flow::NONE }
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// The Go type of a map, which templates can observe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MapType {
    /// `map[string]interface {}`
    #[default]
    Any,
    /// `map[string]string`
    Strings,
    /// `.`, `.Values` and `.Template`, which have methods.
    Values(HelmVersion),
    /// `.Files`, whose values are [`Value::Bytes`].
    Files,
}

impl MapType {
    /// The name that `typeOf` prints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "map[string]interface {}",
            Self::Strings => "map[string]string",
            Self::Values(helm) => helm.values_type_name(),
            Self::Files => "engine.files",
        }
    }
}

#[derive(Default)]
struct Table(RefCell<BTreeMap<Str, Entry>>);

impl Drop for Table {
    fn drop(&mut self) {
        release(self.0.take().into_values().map(|entry| entry.value));
    }
}

/// A map with string keys, kept in byte order. Clones share their entries.
#[derive(Clone, Default)]
pub struct Map {
    table: Rc<Table>,
    ty: MapType,
    nil: bool,
}

impl Map {
    /// An empty `map[string]interface {}`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Go's nil map: empty, `null` in JSON, and not to be written to.
    pub fn nil() -> Self {
        Self { nil: true, ..Self::default() }
    }

    /// The same entries seen as another Go type.
    pub fn with_type(self, ty: MapType) -> Self {
        Self { ty, ..self }
    }

    /// The Go type.
    pub fn ty(&self) -> MapType {
        self.ty
    }

    /// Whether this is a nil map.
    pub fn is_nil(&self) -> bool {
        self.nil
    }

    /// Equal for maps that share their entries, while one of them lives.
    pub fn identity(&self) -> usize {
        Rc::as_ptr(&self.table) as usize
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries().len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    /// The entries. Let go of them before anything can change this map.
    pub fn entries(&self) -> Ref<'_, BTreeMap<Str, Entry>> {
        self.table.0.borrow()
    }

    /// The entries, to change for everyone who holds them.
    pub fn entries_mut(&self) -> RefMut<'_, BTreeMap<Str, Entry>> {
        self.table.0.borrow_mut()
    }

    /// The entries as they are now, for a loop that may change this map.
    pub fn snapshot(&self) -> Vec<(Str, Entry)> {
        self.entries().iter().map(|(key, entry)| (key.clone(), entry.clone())).collect()
    }

    /// The value at `key`.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.entries().get(key.as_ref()).map(|entry| entry.value.clone())
    }

    /// The entry at `key`.
    pub fn entry(&self, key: impl AsRef<[u8]>) -> Option<Entry> {
        self.entries().get(key.as_ref()).cloned()
    }

    /// Whether `key` is present, even with a nil value.
    pub fn contains(&self, key: impl AsRef<[u8]>) -> bool {
        self.entries().contains_key(key.as_ref())
    }

    /// Sets `key` to a value with no history.
    pub fn insert(&self, key: impl Into<Str>, value: impl Into<Value>) {
        self.insert_entry(key.into(), Entry::new(value.into(), Origin::NONE));
    }

    /// Sets `key`, and returns what it replaces.
    pub fn insert_entry(&self, key: Str, entry: Entry) -> Option<Entry> {
        self.entries_mut().insert(key, entry)
    }

    /// Deletes `key`, and returns what it held.
    pub fn remove(&self, key: impl AsRef<[u8]>) -> Option<Entry> {
        self.entries_mut().remove(key.as_ref())
    }

    /// A new map of the same type whose values are shared with this one.
    pub fn shallow_copy(&self) -> Self {
        Self { table: Rc::new(Table(RefCell::new(self.entries().clone()))), ..*self }
    }

    /// A map of the same type that shares nothing with this one.
    pub fn deep_copy(&self) -> Self {
        let copy = self.shallow_copy();
        for entry in copy.entries_mut().values_mut() {
            if matches!(entry.value, Value::Map(_) | Value::List(_)) {
                entry.value = entry.value.deep_copy();
            }
        }
        copy
    }
}

impl FromIterator<(Str, Entry)> for Map {
    fn from_iter<I: IntoIterator<Item = (Str, Entry)>>(entries: I) -> Self {
        Self { table: Rc::new(Table(RefCell::new(entries.into_iter().collect()))), ty: MapType::Any, nil: false }
    }
}

impl<K: Into<Str>> FromIterator<(K, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(pairs: I) -> Self {
        pairs.into_iter().map(|(key, value)| (key.into(), Entry::new(value, Origin::NONE))).collect()
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty
            && self.nil == other.nil
            && (self.identity() == other.identity() || *self.entries() == *other.entries())
    }
}

impl std::fmt::Debug for Map {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.entries().iter().map(|(key, entry)| (key, &entry.value))).finish()
    }
}
