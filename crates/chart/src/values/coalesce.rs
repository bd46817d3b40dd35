//! Fills values in from charts' defaults, and hands globals down.
//!
//! Which maps end up shared matters as much as what they hold: globals are copied only one map deep, so whatever
//! is merged or `set` below that shows in the parent and in every sibling.

use chartroom_value::{Entry, HelmVersion, MAX_DEPTH, Map, Str, Value};

use crate::error::show;
use crate::{Change, Error, ErrorKind, History, Resolved, Result, Step, ValuePath};

const GLOBAL: &str = "global";

/// The values that templates see: a copy of `user`, filled in from the defaults of every enabled chart.
pub fn coalesce(chart: &Resolved, user: &Map, history: &mut History) -> Result<Map> {
    let values = user.deep_copy();
    let mut coalescer = Coalescer { helm: chart.helm, top: &chart.name, path: ValuePath::default(), history };
    coalescer.chart(&chart, &values, Nulls::Delete)?;
    Ok(values)
}

/// What `helm get values --all` prints. A stored release has no subcharts, so only its own `defaults` count.
pub fn coalesce_stored(defaults: &Map, user: &Map, helm: HelmVersion) -> Map {
    let values = user.deep_copy();
    let mut coalescer = Coalescer { helm, top: "", path: ValuePath::default(), history: &mut History::default() };
    for (key, default) in defaults.entries().iter() {
        coalescer.default(&values, key, default, Nulls::Delete, || false);
    }
    values
}

/// Fills `upper` in from `lower`, as an upgrade does with new and reused values. A null takes its key away.
pub fn coalesce_tables(upper: &Map, lower: &Map, helm: HelmVersion) {
    let history = &mut History::default();
    Coalescer { helm, top: "", path: ValuePath::default(), history }.tables(upper, &lower.deep_copy(), Nulls::Delete);
}

/// A chart, as far as coalescing cares.
pub(crate) trait Layer: Sized {
    fn name(&self) -> &str;
    fn defaults(&self) -> &Map;
    fn subcharts(&self) -> impl Iterator<Item = Self>;
}

impl Layer for &Resolved {
    fn name(&self) -> &str {
        &self.name
    }

    fn defaults(&self) -> &Map {
        &self.defaults
    }

    fn subcharts(&self) -> impl Iterator<Item = Self> {
        self.subcharts.iter()
    }
}

/// What a null does to the default beneath it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nulls {
    /// Both go.
    Delete,
    /// The null stays, to act in a later pass.
    Keep,
}

pub(crate) struct Coalescer<'a> {
    pub helm: HelmVersion,
    /// The top chart's name, with which warnings begin a path.
    pub top: &'a str,
    pub path: ValuePath,
    pub history: &'a mut History,
}

impl Coalescer<'_> {
    /// Fills `values` in from the defaults of `chart` and its subcharts.
    pub fn chart(&mut self, chart: &impl Layer, values: &Map, nulls: Nulls) -> Result<()> {
        for (key, default) in chart.defaults().entries().iter() {
            // A null in a subchart's section is left for the subchart's own defaults to meet.
            let is_section = || chart.subcharts().any(|subchart| *key == subchart.name());
            self.within(key, |this| this.default(values, key, default, nulls, is_section));
        }
        for subchart in chart.subcharts() {
            let key = Str::from(subchart.name());
            let section = values.entries_mut().entry(key.clone()).or_insert_with(empty_map).value.clone();
            let Value::Map(section) = section else {
                let shown = match section {
                    Value::Bool(flag) => flag.to_string(),
                    Value::Nil => "%!t(<nil>)".into(),
                    other => format!("%!t({}={})", other.type_name(), show(&other)),
                };
                return Err(Error::new(ErrorKind::Values, format!("type mismatch on {key}: {shown}")));
            };
            self.within(&key, |this| {
                this.within(&GLOBAL.into(), |this| this.inherit_globals(&section, values));
                this.chart(&subchart, &section, nulls)
            })?;
        }
        Ok(())
    }

    fn default(&mut self, values: &Map, key: &Str, default: &Entry, nulls: Nulls, is_section: impl Fn() -> bool) {
        let Some(given) = values.entry(key) else {
            if let Some(copy) = self.copy_default(default, nulls) {
                values.insert_entry(key.clone(), copy);
            }
            return;
        };
        if given.value.is_nil() && nulls == Nulls::Delete {
            self.delete(values, key, &given, default);
        } else if let Some((upper, _)) = self.history.meet(&self.path, &given, default) {
            let nulls = if is_section() { Nulls::Keep } else { nulls };
            if let Some(Entry { value: Value::Map(lower), .. }) = self.copy_default(default, nulls) {
                self.tables(upper, &lower, nulls);
            }
        } else if given.value.as_map().is_some() && !default.value.is_nil() {
            self.history.warn(format!("skipped value for {}.{}: Not a table.", self.top, self.path));
        }
    }

    /// A copy of a default that shares nothing with the chart, less the nulls that this Helm drops.
    fn copy_default(&mut self, default: &Entry, nulls: Nulls) -> Option<Entry> {
        let copy = Entry { value: default.value.deep_copy(), ..*default };
        let drops = nulls == Nulls::Delete && self.helm.drops_null_defaults();
        (!drops || self.survives_dropping_nulls(&copy)).then_some(copy)
    }

    fn survives_dropping_nulls(&mut self, entry: &Entry) -> bool {
        match &entry.value {
            Value::Nil => self.history.record(&self.path, entry.origin, || Change::Dropped),
            Value::Map(map) => {
                map.entries_mut().retain(|key, inner| {
                    !matches!(inner.value, Value::Nil | Value::Map(_))
                        || self.within(key, |this| this.survives_dropping_nulls(inner))
                });
            }
            _ => {}
        }
        !entry.value.is_nil()
    }

    /// Fills `upper` in from `lower`, whose maps it adopts without copying.
    pub fn tables(&mut self, upper: &Map, lower: &Map, nulls: Nulls) {
        // Imports can make a map contain itself, which their caller then reports.
        if upper.identity() == lower.identity() || self.path.0.len() > 2 * MAX_DEPTH {
            return;
        }
        let beneath = lower.snapshot();
        if nulls == Nulls::Keep && self.helm.writes_nulls_into_weaker_map() {
            let entries = upper.entries();
            let given_nulls = entries.iter().filter(|(_, entry)| entry.value.is_nil());
            lower.entries_mut().extend(given_nulls.map(|(key, entry)| (key.clone(), entry.clone())));
        }
        for (key, default) in beneath {
            match upper.entry(&key) {
                Some(given) => self.within(&key, |this| this.contest(upper, &key, &given, &default, nulls)),
                None => drop(upper.insert_entry(key, default)),
            }
        }
    }

    fn contest(&mut self, upper: &Map, key: &Str, given: &Entry, default: &Entry, nulls: Nulls) {
        let deletable = !default.value.is_nil() || !self.helm.drops_null_defaults();
        if given.value.is_nil() && nulls == Nulls::Delete && deletable {
            return self.delete(upper, key, given, default);
        }
        if let Some((upper, lower)) = self.history.meet(&self.path, given, default) {
            return self.tables(upper, lower, nulls);
        }
        // Helm goes on to print the default, which may be a secret.
        let Self { top, path, history, .. } = self;
        match (&given.value, &default.value) {
            (Value::Nil, _) | (_, Value::Nil) => {}
            (_, Value::Map(_)) => history.warn(format!("cannot overwrite table with non table for {top}.{path}")),
            (Value::Map(_), _) => {
                history.warn(format!("destination for {top}.{path} is a table. Ignoring non-table value"))
            }
            _ => {}
        }
    }

    fn delete(&mut self, values: &Map, key: &Str, null: &Entry, default: &Entry) {
        values.remove(key);
        self.history.record(&self.path, null.origin, || Change::Deleted(default.clone()));
    }

    fn inherit_globals(&mut self, section: &Map, parent: &Map) {
        let [own, inherited] = [section, parent].map(|values| values.entry(GLOBAL).unwrap_or_else(empty_map));
        let (Value::Map(globals), Value::Map(from_parent)) = (&own.value, &inherited.value) else {
            let side = if own.value.as_map().is_none() { "destination" } else { "source" };
            return self.history.warn(format!("skipping globals because {side} global is not a table."));
        };
        for (key, entry) in from_parent.snapshot() {
            self.within(&key, |this| this.inherit(globals, &key, entry));
        }
        let origin = own.origin.max(inherited.origin);
        section.insert_entry(GLOBAL.into(), Entry { origin, ..own });
    }

    fn inherit(&mut self, globals: &Map, key: &Str, mut entry: Entry) {
        if let Value::Map(map) = &mut entry.value {
            *map = map.shallow_copy();
        }
        if let Some(own) = globals.entry(key) {
            if own.value.as_map().is_some() != entry.value.as_map().is_some() {
                self.history.meet(&self.path, &own, &entry);
                let warning = format!("{}.{} is a table in only one of the two charts. Skipping.", self.top, self.path);
                return self.history.warn(warning);
            }
            if let Some((upper, lower)) = self.history.meet(&self.path, &entry, &own) {
                self.tables(upper, lower, Nulls::Keep);
            }
        }
        self.history.record(&self.path, entry.origin, || Change::Inherited);
        globals.insert_entry(key.clone(), entry);
    }

    fn within<T>(&mut self, key: &Str, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.0.push(Step::from(key));
        let result = work(self);
        self.path.0.pop();
        result
    }
}

fn empty_map() -> Entry {
    Entry { value: Map::new().into(), ..Entry::default() }
}
