//! Go's slices: typed windows on a shared array.

use std::cell::{Ref, RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;

use crate::Value;
use crate::release::release;

/// The Go type of a list, which templates can observe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListType {
    /// `[]interface {}`
    Any,
    /// `[]string`
    Strings,
    /// `[]int`
    Ints,
    /// `[][]interface {}`, from `chunk`.
    Lists,
    /// `[]map[string]interface {}`, from a TOML array of tables.
    Maps,
    /// `.Capabilities.APIVersions`.
    VersionSet(crate::HelmVersion),
    /// Helm 3's `.Chart.Maintainers`.
    Maintainers,
    /// Helm 3's `.Chart.Dependencies`.
    Dependencies,
}

impl ListType {
    /// The name that `typeOf` prints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "[]interface {}",
            Self::Strings => "[]string",
            Self::Ints => "[]int",
            Self::Lists => "[][]interface {}",
            Self::Maps => "[]map[string]interface {}",
            Self::VersionSet(helm) => helm.version_set_type_name(),
            Self::Maintainers => "[]*chart.Maintainer",
            Self::Dependencies => "[]*chart.Dependency",
        }
    }
}

struct Array(RefCell<Vec<Value>>);

impl Drop for Array {
    fn drop(&mut self) {
        release(self.0.take().into_iter());
    }
}

/// A slice. Clones and sub-slices share their items.
#[derive(Clone)]
pub struct List {
    array: Rc<Array>,
    start: u32,
    end: u32,
    ty: ListType,
    nil: bool,
}

impl List {
    /// A list of the given Go type.
    pub fn new(ty: ListType, items: Vec<Value>) -> Self {
        // The budgets stop a render long before a list has 2^32 items.
        let end = items.len() as u32;
        Self { array: Rc::new(Array(RefCell::new(items))), start: 0, end, ty, nil: false }
    }

    /// Go's nil slice: empty, but `null` in JSON.
    pub fn nil(ty: ListType) -> Self {
        Self { nil: true, ..Self::new(ty, Vec::new()) }
    }

    /// What appending `items` to a nil slice gives: still nil if there are none.
    pub fn appended(ty: ListType, items: Vec<Value>) -> Self {
        Self { nil: items.is_empty(), ..Self::new(ty, items) }
    }

    /// A `[]string`.
    pub fn of_strings<S: Into<crate::Str>>(items: impl IntoIterator<Item = S>) -> Self {
        Self::new(ListType::Strings, items.into_iter().map(|item| Value::Str(item.into())).collect())
    }

    /// The Go type.
    pub fn ty(&self) -> ListType {
        self.ty
    }

    /// Whether this is a nil slice.
    pub fn is_nil(&self) -> bool {
        self.nil
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// The items.
    pub fn items(&self) -> Ref<'_, [Value]> {
        Ref::map(self.array.0.borrow(), |items| &items[self.start as usize..self.end as usize])
    }

    /// The items, to change for everyone who holds them.
    pub fn items_mut(&self) -> RefMut<'_, [Value]> {
        RefMut::map(self.array.0.borrow_mut(), |items| &mut items[self.start as usize..self.end as usize])
    }

    /// The item at `index`.
    pub fn get(&self, index: usize) -> Option<Value> {
        self.items().get(index).cloned()
    }

    /// `list[range]`, which may reach past the length into the rest of the array, as in Go.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        let capacity = self.array.0.borrow().len() - self.start as usize;
        (range.start <= range.end && range.end <= capacity).then(|| Self {
            start: self.start + range.start as u32,
            end: self.start + range.end as u32,
            ..self.clone()
        })
    }

    /// A list of the same type that shares nothing with this one.
    pub fn deep_copy(&self) -> Self {
        Self { nil: self.nil, ..Self::new(self.ty, self.items().iter().map(Value::deep_copy).collect()) }
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::new(ListType::Any, items.into_iter().collect())
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.nil == other.nil && *self.items() == *other.items()
    }
}

impl std::fmt::Debug for List {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.items().iter()).finish()
    }
}
