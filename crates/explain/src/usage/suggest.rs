//! The key that an unknown one was probably meant to be.

use std::cell::Cell;
use std::collections::BTreeMap;

use chartroom_chart::{Change, History, Render, Resolved, ValuePath, coalesce};
use chartroom_template::{Kind, Step, Trace};
use chartroom_value::{Flow, Map};
use rustc_hash::FxHashMap;

use crate::paths::{keys, path_of};

/// A shorter key is part of too many others.
const SHORTEST_PART: usize = 5;

/// How many known keys may be looked at for all suggestions, and how many more for each unknown key.
const SHARED_LOOKS: usize = 200_000;
const LOOKS_PER_KEY: usize = 100;

/// Bounds the search, which would otherwise compare every unknown key with every known one.
pub(super) struct SearchBudget {
    looks: Cell<usize>,
    /// Whether a section was passed over for the present key, so that what was found may not be the best.
    is_short: Cell<bool>,
}

impl Default for SearchBudget {
    fn default() -> Self {
        Self { looks: Cell::new(SHARED_LOOKS), is_short: Cell::new(false) }
    }
}

impl SearchBudget {
    /// The keys of `section`, or none if there are too many to look at.
    fn children<'k>(&self, section: &'k Known) -> impl Iterator<Item = (&'k String, &'k Known)> + use<'k> {
        let left = self.looks.get().checked_sub(section.children.len());
        match left {
            Some(left) => self.looks.set(left),
            None => self.is_short.set(true),
        }
        left.map(|_| &section.children).into_iter().flatten()
    }
}

/// The keys that a chart has defaults for or asks for.
#[derive(Default)]
pub(super) struct Known {
    children: BTreeMap<String, Known>,
    /// If this is a subchart's section, the subchart's own name, which an alias hides.
    subchart: Option<String>,
    /// Whether its default is `{}`, so that it may hold any key.
    is_open: bool,
    /// Whether its default is a scalar or a list, so that it holds no key.
    is_closed: bool,
    /// Its nodes in the trace.
    nodes: Vec<Flow>,
}

impl Known {
    pub fn new(render: &Render, trace: &Trace) -> Self {
        let mut known = Self::default();
        if let Some(chart) = &render.resolved {
            known.add_map(&coalesce(chart, &Map::new(), &mut History::default()).unwrap_or_default());
            known.add_subcharts(chart);
        }
        for event in render.history.events.iter().filter(|event| event.change == Change::Dropped) {
            known.add(&event.path);
        }
        for flow in trace.flows().filter(|&flow| matches!(trace.kind(flow), Kind::Value { present: false, .. })) {
            known.add(&path_of(trace, flow));
        }
        let mut children = FxHashMap::<Flow, Vec<_>>::default();
        for flow in trace.flows() {
            if let Kind::Value { parent, step, .. } = trace.kind(flow) {
                children.entry(*parent).or_default().push((step, flow));
            }
        }
        let top = children.get(&Flow::NONE).into_iter().flatten();
        top.for_each(|(_, flow)| known.add_node(*flow, &children));
        known
    }

    /// Gives this key the node `flow`, and likewise those within it.
    fn add_node(&mut self, flow: Flow, children: &FxHashMap<Flow, Vec<(&Step, Flow)>>) {
        self.nodes.push(flow);
        for (step, flow) in children.get(&flow).into_iter().flatten() {
            if let Step::Key(key) = step
                && let Some(child) = self.children.get_mut(&*key.lossy())
            {
                child.add_node(*flow, children);
            }
        }
    }

    /// The nodes of `path`, or of the nearest known key above it.
    pub fn nodes(&self, path: &ValuePath) -> &[Flow] {
        let mut keys = keys(path);
        let descent = std::iter::successors(Some(self), |known| known.children.get(keys.next()?));
        descent.last().map_or(&[], |known| &known.nodes)
    }

    /// Takes out `path`, and the keys above it that hold nothing else.
    pub fn forget(&mut self, path: &ValuePath) {
        fn forget(known: &mut Known, keys: &[&String]) {
            let [key, rest @ ..] = keys else { return };
            let Some(child) = known.children.get_mut(*key) else { return };
            forget(child, rest);
            if child.children.is_empty() && child.subchart.is_none() {
                known.children.remove(*key);
            }
        }
        forget(self, &keys(path).collect::<Vec<_>>());
    }

    fn add(&mut self, path: &ValuePath) {
        keys(path).fold(self, |known, key| known.children.entry(key.clone()).or_default());
    }

    fn add_map(&mut self, map: &Map) {
        for (key, entry) in map.entries().iter() {
            let child = self.children.entry(key.to_string()).or_default();
            child.is_closed = entry.value.as_map().is_none() && !entry.value.is_nil();
            if let Some(inner) = entry.value.as_map() {
                child.is_open = inner.is_empty();
                child.add_map(inner);
            }
        }
    }

    fn add_subcharts(&mut self, chart: &Resolved) {
        for subchart in &chart.subcharts {
            let section = self.children.entry(subchart.name.clone()).or_default();
            section.subchart = Some(subchart.metadata().name.clone());
            section.add_subcharts(subchart);
        }
    }

    fn find<'k>(&self, mut keys: impl Iterator<Item = &'k String>) -> Option<&Self> {
        keys.try_fold(self, |known, key| known.children.get(key))
    }

    pub fn has(&self, path: &ValuePath) -> bool {
        self.find(keys(path)).is_some()
    }

    /// The known path that `path` is probably meant to be.
    pub fn suggestion(&self, path: &ValuePath, may_rearrange: bool, budget: &SearchBudget) -> Option<ValuePath> {
        budget.looks.set(budget.looks.get() + LOOKS_PER_KEY);
        budget.is_short.set(false);
        let found = self.respelt(path, budget).or_else(|| may_rearrange.then(|| self.rearranged(path, budget))?);
        found.filter(|_| !budget.is_short.get())
    }

    /// The known path that is spelt most like `path`, key by key.
    fn respelt(&self, path: &ValuePath, budget: &SearchBudget) -> Option<ValuePath> {
        let (cost, mut found) = self.closest(&keys(path).cloned().collect::<Vec<_>>(), budget)?;
        found.reverse();
        (cost > 0).then(|| ValuePath::default().join(found))
    }

    /// The cheapest respelling of `keys`, last key first. A map with no known children may hold anything.
    fn closest(&self, keys: &[String], budget: &SearchBudget) -> Option<(usize, Vec<String>)> {
        let [key, rest @ ..] = keys else { return Some((0, Vec::new())) };
        if self.children.is_empty() {
            return (!self.is_closed).then(|| (0, keys.iter().rev().cloned().collect()));
        }
        let through = |(name, child): (&String, &Self)| {
            let is_hidden_name = child.subchart.as_deref().is_some_and(|own| *key == own && name != key);
            let cost = if is_hidden_name { 1 } else { spelling_cost(key, name)? };
            let (further, mut found) = child.closest(rest, budget)?;
            found.push(name.clone());
            Some((cost + further, found))
        };
        let exact = self.children.get_key_value(key).and_then(through).filter(|(cost, _)| *cost == 0);
        exact.or_else(|| budget.children(self).filter_map(through).min_by_key(|(cost, _)| *cost))
    }

    /// The one known path that has the keys of an unknown `path` in another arrangement.
    fn rearranged(&self, path: &ValuePath, budget: &SearchBudget) -> Option<ValuePath> {
        let wanted: Vec<_> = keys(path).cloned().collect();
        if self.has(path) {
            return None;
        }
        let is_joined = |typed: &str, known: &str| typed == known;
        let is_lengthened = |typed: &str, known: &str| {
            typed.len() >= SHORTEST_PART && (known.starts_with(typed) || known.ends_with(typed))
        };
        (self.renamed(&wanted, 2, is_joined, budget))
            .or_else(|| self.moved(&wanted, budget))
            .or_else(|| self.renamed(&wanted, 1, is_lengthened, budget))
    }

    /// With a section's name in place of `count` keys: `redis-ha` for `redis.ha`, or `storageSpec` for `storage`.
    fn renamed(
        &self,
        wanted: &[String],
        count: usize,
        fits: fn(&str, &str) -> bool,
        budget: &SearchBudget,
    ) -> Option<ValuePath> {
        let mut found = Vec::new();
        for start in 0..wanted.len().saturating_sub(count) {
            let before = &wanted[..start];
            let after = &wanted[start + count..];
            let Some(holder) = self.find(before.iter()) else { break };
            let typed = folded(&wanted[start..start + count].concat());
            let sections = budget.children(holder).filter(|(name, section)| {
                // A word in front makes another thing of it: `dnsConfig` is no `config`, unless its keys say so.
                let may_hold = section.is_open && folded(name).starts_with(&typed);
                **name != wanted[start]
                    && fits(&typed, &folded(name))
                    && (may_hold || section.find(after.iter()).is_some())
            });
            found.extend(sections.map(|(name, _)| [before, std::slice::from_ref(name), after].concat()));
        }
        only(found)
    }

    /// With a key left out or added, as wrong indentation does.
    fn moved(&self, wanted: &[String], budget: &SearchBudget) -> Option<ValuePath> {
        let mut found = Vec::new();
        for gap in 0..wanted.len() {
            let (before, after) = wanted.split_at(gap);
            let Some(holder) = self.find(before.iter()) else { break };
            let deeper = budget.children(holder).filter(|(_, child)| child.find(after.iter()).is_some());
            found.extend(deeper.map(|(name, _)| [before, std::slice::from_ref(name), after].concat()));
            if after.len() > 1 && holder.find(after[1..].iter()).is_some() {
                found.push([before, &after[1..]].concat());
            }
        }
        only(found)
    }

    /// The end of a sentence that offers `meant` for `path`.
    pub fn hint(&self, path: &ValuePath, meant: &ValuePath) -> String {
        let same = keys(path).zip(keys(meant)).take_while(|(typed, known)| typed == known).count();
        let is_subchart = self.find(keys(meant).take(same + 1)).is_some_and(|section| section.subchart.is_some());
        match keys(meant).nth(same).filter(|_| is_subchart) {
            Some(key) => format!("; the subchart's key is `{key}`, so did you mean `{meant}`?"),
            None => format!("; did you mean `{meant}`?"),
        }
    }
}

fn only(mut found: Vec<Vec<String>>) -> Option<ValuePath> {
    found.dedup();
    <[_; 1]>::try_from(found).ok().map(|[only]| ValuePath::default().join(only))
}

/// A key without what tells `a-b`, `a_b` and `aB` apart.
fn folded(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}

/// How far `typed` is from `known`, if it is near enough to be a slip.
pub(crate) fn spelling_cost(typed: &str, known: &str) -> Option<usize> {
    if typed == known {
        return Some(0);
    }
    let [typed, known] = [typed, known].map(folded);
    let allowed = (typed.len().min(known.len()) / 4).min(2);
    let comparable = typed.len().abs_diff(known.len()) <= allowed && typed.len() <= 256;
    comparable.then(|| strsim::osa_distance(&typed, &known)).filter(|&slips| slips <= allowed).map(|slips| slips + 1)
}
