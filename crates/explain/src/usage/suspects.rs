//! Sorts the values by what the trace saw of them.

use chartroom_chart::{Change, ValuePath};
use chartroom_template::{FlowSet, Kind, Trace};
use chartroom_value::{Entry, Flow, Origin};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Explainer;
use crate::paths::{entry_at, keys, leaves, path_of, shared_part};

/// A value that may have no effect.
pub(super) struct Suspect {
    pub path: ValuePath,
    pub entry: Entry,
    /// Its nodes in the trace: one for each chart that sees it.
    pub flows: Vec<Flow>,
    /// Whether the trace saw it used.
    pub is_read: bool,
    pub has_default: bool,
    /// Whether it is in the `values.yaml` of a wrapper chart, and not among the user's values.
    pub is_wrappers: bool,
}

pub(super) struct Suspects {
    /// The nodes that the render used.
    pub live: FlowSet,
    /// What the trace did not see used.
    pub unread: Vec<Suspect>,
    /// The same, where it equals its default.
    pub repeats: Vec<Suspect>,
    /// What it saw used, less what equals its default.
    pub read: Vec<Suspect>,
}

impl Explainer<'_> {
    pub(super) fn suspects(&self, trace: &Trace) -> Suspects {
        let history = &self.render.history;
        let readings = history.switches.iter().flat_map(|switch| switch.conditions.iter().chain(&switch.tags));
        let switching: FxHashSet<_> = readings.filter(|it| it.flag().is_some()).map(|reading| &reading.path).collect();
        let mut defaults = FxHashMap::default();
        let mut deleting = FxHashSet::default();
        for event in &history.events {
            match &event.change {
                Change::Beat(loser) if !self.is_users(loser.origin) => _ = defaults.insert(&event.path, &loser.value),
                Change::Deleted(_) => _ = deleting.insert(event.origin),
                _ => {}
            }
        }
        let values = [leaves(&self.render.user_values), self.wrapper_values()].concat();
        let mut flows: FxHashMap<Origin, Vec<Flow>> = values.iter().map(|(_, it)| (it.origin, Vec::new())).collect();
        flows.remove(&Origin::NONE);
        for flow in trace.flows() {
            if let Kind::Value { origin, .. } = trace.kind(flow) {
                flows.entry(*origin).and_modify(|flows| flows.push(flow));
            }
        }
        let mut suspects = Suspects { live: trace.live(), unread: Vec::new(), repeats: Vec::new(), read: Vec::new() };
        for (path, entry) in values {
            if switching.contains(&path) || deleting.contains(&entry.origin) || entry.value.as_map().is_some() {
                continue;
            }
            // YAML aliases and `--set-json` give several keys one origin.
            let is_own = |flow: &Flow| shared_part(&path_of(trace, *flow).0) == shared_part(&path.0);
            let flows: Vec<_> = flows.get(&entry.origin).into_iter().flatten().copied().filter(is_own).collect();
            let is_read = flows.iter().any(|&flow| suspects.live.contains(flow));
            let default = defaults.get(&path);
            let group = match (is_read, default.is_some_and(|default| default.same_data(&entry.value))) {
                (true, true) => continue,
                (true, false) => &mut suspects.read,
                (false, true) => &mut suspects.repeats,
                (false, false) => &mut suspects.unread,
            };
            let is_wrappers = entry_at(&self.render.user_values, &path.0).is_none();
            group.push(Suspect { path, entry, flows, is_read, has_default: default.is_some(), is_wrappers });
        }
        suspects
    }

    /// What the top chart gives its enabled dependencies, if that is most of its `values.yaml`. Such a chart is how its
    /// user writes values. The user of any other chart could not act on a finding in it.
    fn wrapper_values(&self) -> Vec<(ValuePath, Entry)> {
        let (Some(top), Some(computed)) = (&self.render.resolved, &self.render.computed_values) else {
            return Vec::new();
        };
        if top.subcharts.is_empty() {
            return Vec::new();
        }
        let defaults = self.chart.defaults();
        let count = |name: &[u8]| defaults.get(name).map_or(0, |it| size(&it));
        let given: usize = top.subcharts.iter().map(|subchart| count(subchart.name.as_bytes())).sum();
        if 2 * given < size(&defaults.clone().into()) - count(b"global") {
            return Vec::new();
        }
        let mut values = leaves(&defaults);
        values.retain(|(path, entry)| {
            keys(path).next().is_some_and(|key| top.subcharts.iter().any(|subchart| subchart.name == *key))
                && !entry.value.is_nil()
                && entry_at(computed, &path.0).is_some_and(|winner| winner.origin == entry.origin)
        });
        values
    }
}

/// How many leaves a value has.
fn size(value: &chartroom_value::Value) -> usize {
    value.as_map().map_or(1, |map| map.entries().values().map(|entry| size(&entry.value)).sum())
}
