//! A place in an object, with the checks that rules are made of.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;

use super::formats::Format;
use crate::json::{entries, is_zero, items, text};
use crate::path::{Path, Step};
use crate::prediction::{Refusal, RefusalKind};
use crate::quantity::Quantity;

/// What the checks of one object share.
pub(super) struct Report {
    /// The 34 of Kubernetes 1.34.
    pub minor: u64,
    /// Their paths have a position for every list item.
    pub refusals: RefCell<Vec<Refusal>>,
}

/// The way from the top of the object to a field. It becomes a [`Path`] only if the field is refused.
struct Trail<'a> {
    holder: Field<'a>,
    step: Hop<'a>,
}

enum Hop<'a> {
    Key(&'a str),
    Index(usize),
}

/// A field, which is null if the object lacks it. Only `required` and its like refuse a field for being absent.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub value: &'a Value,
    trail: Option<Rc<Trail<'a>>>,
    report: &'a Report,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value, report: &'a Report) -> Self {
        Self { value, trail: None, report }
    }

    fn child(&self, value: &'a Value, step: Hop<'a>) -> Self {
        Self { value, trail: Some(Rc::new(Trail { holder: self.clone(), step })), report: self.report }
    }

    /// The entry of a map, whose key may have dots.
    pub fn key(&self, name: &'a str) -> Self {
        self.child(&self.value[name], Hop::Key(name))
    }

    /// The field at `spec.selector` or the like.
    pub fn get(&self, fields: &'a str) -> Self {
        fields.split('.').fold(self.clone(), |holder, name| holder.key(name))
    }

    /// Each of the fields that `names` lists, between spaces.
    pub fn each(&self, names: &'a str) -> impl Iterator<Item = Self> + use<'a> {
        let holder = self.clone();
        names.split(' ').map(move |name| holder.get(name))
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let list = self.clone();
        items(self.value).iter().enumerate().map(move |(index, item)| list.child(item, Hop::Index(index)))
    }

    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let map = self.clone();
        entries(self.value).map(move |(name, child)| (name.as_str(), map.child(child, Hop::Key(name))))
    }

    /// The items of all the lists that `names` lists.
    pub fn items_of(&self, names: &'a str) -> impl Iterator<Item = Self> + use<'a> {
        self.each(names).flat_map(|list| list.items())
    }

    /// This field, then each that holds it.
    pub fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |field| field.trail.as_ref().map(|trail| &trail.holder))
    }

    /// Its key in the map that holds it. That of a list item is empty.
    pub fn name(&self) -> &'a str {
        match self.trail.as_deref() {
            Some(Trail { step: Hop::Key(name), .. }) => name,
            _ => "",
        }
    }

    pub fn is_within(&self, name: &str) -> bool {
        self.ancestors().any(|field| field.name() == name)
    }

    /// The whole object.
    pub fn object(&self) -> &'a Value {
        self.ancestors().last().map_or(self.value, |root| root.value)
    }

    pub fn path(&self) -> Path {
        let step = |field: &Self| match field.trail.as_ref()?.step {
            Hop::Key(name) => Some(Step::field(name)),
            Hop::Index(index) => Some(Step::Index(index)),
        };
        let mut steps: Vec<_> = self.ancestors().filter_map(step).collect();
        steps.reverse();
        Path(steps)
    }

    /// Whether the cluster has Kubernetes 1.`minor` or later.
    pub fn since(&self, minor: u64) -> bool {
        self.report.minor >= minor
    }

    pub fn is_set(&self) -> bool {
        !self.value.is_null()
    }

    /// Whether it is absent, empty, zero or false.
    pub fn is_zero(&self) -> bool {
        is_zero(self.value)
    }

    pub fn text(&self) -> &'a str {
        text(self.value)
    }

    pub fn number(&self) -> Option<i64> {
        self.value.as_i64()
    }

    /// In billionths.
    pub fn quantity(&self) -> Option<i128> {
        Some(Quantity::of(self.value)?.nanos)
    }

    pub fn len(&self) -> usize {
        items(self.value).len()
    }

    /// Whether it is one of `words`, which stand between spaces.
    pub fn is(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.value == word)
    }

    pub fn refuse_as(&self, kind: RefusalKind, why: impl Into<String>) {
        let reads_as_other = |text: &str| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
        let may_be_mistyped = self.value.as_str().is_some_and(reads_as_other);
        self.report.refusals.borrow_mut().push(Refusal { may_be_mistyped, ..Refusal::new(kind, self.path(), why) });
    }

    /// Refuses a number or a boolean that should be text.
    pub fn refuse_as_no_text(&self, why: String) {
        let refusal = Refusal::new(RefusalKind::Invalid, self.path(), why);
        self.report.refusals.borrow_mut().push(Refusal { may_be_mistyped: true, ..refusal });
    }

    pub fn refuse(&self, why: impl Into<String>) {
        self.refuse_as(RefusalKind::Invalid, why);
    }

    /// Refuses a field whose name does not outlive the object.
    pub fn refuse_missing(&self, name: &str, why: &str) {
        let mut path = self.path();
        path.0.push(Step::field(name));
        self.report.refusals.borrow_mut().push(Refusal::new(RefusalKind::Invalid, path, why));
    }

    pub fn refuse_if(&self, is_wrong: bool, why: &str) -> &Self {
        if is_wrong {
            self.refuse(why);
        }
        self
    }

    /// An empty map counts as set.
    pub fn required(&self) -> &Self {
        let is_blank = matches!(self.value, Value::Null | Value::String(_) | Value::Array(_)) && self.is_zero();
        self.refuse_if(is_blank, "It is required.")
    }

    /// If it is set, requires each of the fields that `names` lists.
    pub fn requires(&self, names: &'a str) -> &Self {
        if self.is_set() {
            self.each(names).for_each(|field| _ = field.required());
        }
        self
    }

    /// `when` ends the sentence "It must not be set".
    pub fn forbidden_if(&self, applies: bool, when: &str) -> &Self {
        if applies && self.is_set() {
            self.refuse(format!("It must not be set {when}."));
        }
        self
    }

    /// Requires the field if `is_needed`, and forbids it otherwise. `when` says when it is needed.
    pub fn set_only_if(&self, is_needed: bool, when: &str) -> &Self {
        if is_needed != self.is_set() {
            self.refuse(format!("It {} {when}.", if is_needed { "is required" } else { "may only be set" }));
        }
        self
    }

    pub fn format(&self, format: Format) -> &Self {
        if self.value.as_str().is_some_and(|text| !format.fits(text)) {
            self.refuse(format!("It must be {}.", format.description()));
        }
        self
    }

    /// Checks each item of a list.
    pub fn item_format(&self, format: Format) -> &Self {
        self.items().for_each(|item| _ = item.format(format));
        self
    }

    /// Checks each key of a map.
    pub fn key_format(&self, format: Format) -> &Self {
        for (name, _) in entries(self.value).filter(|(name, _)| !format.fits(name)) {
            self.key(name).refuse(format!("The key must be {}.", format.description()));
        }
        self
    }

    pub fn labels(&self) -> &Self {
        self.key_format(Format::QualifiedName).entries().for_each(|(_, label)| _ = label.format(Format::LabelValue));
        self
    }

    pub fn one_of(&self, words: &str) -> &Self {
        if self.is_set() && !self.is(words) {
            self.refuse(format!("It must be {}.", alternatives(words.split(' '))));
        }
        self
    }

    pub fn between(&self, least: i64, most: i64) -> &Self {
        if self.number().is_some_and(|number| number < least || number > most) {
            self.refuse(format!("It must be from {least} to {most}."));
        }
        self
    }

    pub fn at_least(&self, least: i64) -> &Self {
        if self.number().is_some_and(|number| number < least) {
            self.refuse(format!("It must be at least {least}."));
        }
        self
    }

    pub fn at_most_items(&self, most: usize) -> &Self {
        if self.len() > most {
            self.refuse(format!("It must have at most {most} items."));
        }
        self
    }

    pub fn at_most_bytes(&self, most: usize) -> &Self {
        if self.text().len() > most {
            self.refuse(format!("It must be at most {most} characters long."));
        }
        self
    }

    /// A port's number, or its name.
    pub fn port(&self) -> &Self {
        self.between(1, 65535).format(Format::PortName)
    }

    /// A count or a percentage.
    pub fn share(&self) -> &Self {
        self.at_least(0).format(Format::Percent)
    }

    /// The same, of at most 100%.
    pub fn share_of_whole(&self) -> &Self {
        let percent = self.text().strip_suffix('%').and_then(|digits| digits.parse::<u64>().ok());
        self.share().refuse_if(percent > Some(100), "It must be at most 100%.")
    }

    pub fn not_negative(&self) -> &Self {
        self.refuse_if(self.quantity().is_some_and(|amount| amount < 0), "It must not be negative.")
    }

    pub fn positive(&self) -> &Self {
        self.refuse_if(self.quantity().is_some_and(|amount| amount <= 0), "It must be more than zero.")
    }

    pub fn at_most_one_of(&self, names: &'a str) -> &Self {
        let mut set = names.split(' ').filter(|name| !self.value[name].is_null());
        if let (Some(first), Some(second)) = (set.next(), set.next()) {
            self.key(second).refuse(format!("It cannot be set together with `{first}`."));
        }
        self
    }

    pub fn exactly_one_of(&self, names: &'a str) -> &Self {
        if names.split(' ').all(|name| self.value[name].is_null()) {
            self.refuse(format!("It needs {}.", alternatives(names.split(' '))));
        }
        self.at_most_one_of(names)
    }

    /// Refuses an item whose `field` an earlier item has too.
    pub fn unique_by(&self, field: &'a str) -> &Self {
        if self.len() > 1 {
            unique(self.items().map(|item| item.get(field)));
        }
        self
    }
}

/// Refuses each of `fields` that has the value of an earlier one.
pub(super) fn unique<'a>(fields: impl Iterator<Item = Field<'a>>) {
    unique_as(fields.filter(|field| !field.is_zero()), "value", |field| field.value.to_string());
}

/// Refuses each of `fields` that has the `key` of an earlier one. `what` names that key.
pub(super) fn unique_as<'a, K: Ord>(
    fields: impl Iterator<Item = Field<'a>>,
    what: &str,
    key: impl Fn(&Field<'a>) -> K,
) {
    let mut seen = BTreeSet::new();
    for field in fields.filter(|field| !seen.insert(key(field))) {
        field.refuse(format!("An earlier item has the same {what}."));
    }
}

/// As in "`A`, `B` or `C`".
pub(super) fn alternatives(words: impl Iterator<Item = impl AsRef<str>>) -> String {
    let mut words: Vec<_> = words.map(|word| format!("`{}`", word.as_ref())).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}
