//! Finds the switches that stand between a key and the output.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chartroom_chart::ValuePath;
use chartroom_explain::{Write, deciding, path_of, values_among};
use chartroom_template::Kind;
use chartroom_value::{Map, Value};
use rustc_hash::FxHashMap;

use super::Search;
use super::data::{CLOSE_SIMILARITY, Displaced, probe};
use crate::keys::Candidate;
use crate::paths::{is_taken, last_key, sorted_set, value_at};
use crate::probe::Prober;
use crate::renders::Renders;

/// How many of a value's candidates may be behind a switch.
const MAX_CANDIDATES: usize = 3;

/// How many switches may stand one behind the other.
const MAX_DEPTH: usize = 3;

/// For each of `paths`, the switches that keep it from being used, nearest first, each with the value that opens it.
/// `values` must set all of `paths`.
pub fn closed_switches(renders: &Renders, values: &Map, paths: &[&ValuePath]) -> Vec<Vec<(ValuePath, bool)>> {
    let mut found = vec![Vec::new(); paths.len()];
    let Some(traced) = renders.traced(values) else { return found };
    for (path, found) in paths.iter().zip(&mut found) {
        let closed = traced.history.switches.iter().filter(|it| !it.enabled && path.0.starts_with(&it.dependency.0));
        let readings = closed.filter_map(|it| it.conditions.iter().chain(&it.tags).find(|it| it.flag() == Some(false)));
        found.extend(readings.map(|reading| (reading.path.clone(), true)));
    }
    let Some(trace) = traced.trace() else { return found };
    let positions: FxHashMap<_, _> = paths.iter().copied().zip(0..).collect();
    let values = trace.flows().filter(|flow| matches!(trace.kind(*flow), Kind::Value { present: true, .. }));
    let owners: FxHashMap<_, usize> =
        values.filter_map(|flow| Some((flow, *positions.get(&path_of(trace, flow))?))).collect();
    for gate in trace.gates(|flow| owners.contains_key(&flow)) {
        if trace.spot(gate.place).file.ends_with("NOTES.txt") {
            continue;
        }
        let causes =
            values_among(trace, &deciding(trace, gate.cause)).into_iter().map(|(flow, _)| path_of(trace, flow));
        let flipped = |cause: ValuePath| match value_at(&traced.computed, &cause.0) {
            Some(Value::Bool(flag)) => Some((cause, !flag)),
            None if matches!(last_key(&cause), "enabled" | "create") => Some((cause, true)),
            _ => None,
        };
        // `and` and `or` stop at the operand that decides, so only the last one that was read needs to change.
        let switches: Vec<_> = causes.filter_map(flipped).collect();
        let opens = switches.iter().any(|(_, flag)| *flag);
        for flow in &gate.withheld {
            found[owners[flow]].extend(switches.iter().filter(|(_, flag)| *flag == opens).cloned());
        }
    }
    for (path, switches) in paths.iter().zip(&mut found) {
        *switches = sorted_set(std::mem::take(switches));
        switches.retain(|(switch, _)| switch != *path);
        switches.sort_by_key(|(switch, flag)| {
            Reverse((switch.0.iter().zip(&path.0).take_while(|(a, b)| a == b).count(), *flag))
        });
    }
    found
}

impl Search<'_> {
    /// Tries the likeliest keys that landed nowhere again, with the switches that they need.
    pub(super) fn open_gates(&mut self, seekers: &mut [Displaced]) {
        let mut waiting = Vec::new();
        for (position, seeker) in seekers.iter().enumerate() {
            let setting = &self.settings[seeker.index];
            if !setting.is_open() || !seeker.kept.is_empty() || setting.lands_elsewhere {
                continue;
            }
            let own = Candidate { write: setting.write(), score: f32::MAX, similarity: 1.0 };
            let own = self.new.keys.expects(&setting.path.0, &setting.value).then_some(own);
            let silent = seeker
                .probed
                .iter()
                .take(MAX_CANDIDATES)
                .filter(|(it, landings)| landings.is_empty() && it.similarity >= CLOSE_SIMILARITY);
            waiting
                .extend(own.into_iter().chain(silent.map(|(it, _)| it.clone())).map(|candidate| (position, candidate)));
        }
        self.open_further(seekers, waiting, &[]);
    }

    /// Looks behind `opened` for one more switch for each of the `waiting` candidates.
    fn open_further(&mut self, seekers: &mut [Displaced], waiting: Vec<(usize, Candidate)>, opened: &[Write]) {
        if waiting.is_empty() || opened.len() == MAX_DEPTH {
            return;
        }
        let values = self.new.values.deep_copy();
        opened.iter().chain(waiting.iter().map(|(_, it)| &it.write)).for_each(|write| write.apply(&values));
        let paths = sorted_set(waiting.iter().map(|(_, candidate)| &candidate.write.path));
        let closed: FxHashMap<_, _> =
            paths.iter().copied().zip(closed_switches(&self.new.renders, &values, &paths)).collect();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (position, candidate) in &waiting {
            // A switch that the user has set is the user's decision.
            let mut free = closed[&candidate.write.path].iter().filter(|(switch, _)| !is_taken(&values, &switch.0));
            free.next()
                .inspect(|switch| groups.entry((*switch).clone()).or_default().push((*position, candidate.clone())));
        }
        for ((path, flag), mut group) in groups {
            group.retain(|(position, _)| self.settings[seekers[*position].index].is_open());
            if group.is_empty() {
                continue;
            }
            let switches = [opened, &[Write::new(path, Value::Bool(flag))]].concat();
            let values = self.new.values.deep_copy();
            switches.iter().for_each(|switch| switch.apply(&values));
            let objects = self.new.renders.objects(&values).unwrap_or_else(|| self.new.objects.clone());
            let added = objects.0.iter().filter(|(label, _)| !self.new.objects.0.contains_key(*label));
            let (known, novel): (Vec<_>, Vec<_>) = added.partition(|(_, object)| object.is_paired);
            // A switch may bring back what the old chart had. One that mostly adds other objects turns on a feature.
            if novel.len() > known.len() {
                continue;
            }
            let positions = sorted_set(group.iter().map(|(position, _)| *position));
            let fresh = |position: &usize| {
                let Displaced { index, wanted, .. } = &seekers[*position];
                Displaced {
                    index: *index,
                    wanted: wanted.clone(),
                    kept: Vec::new(),
                    candidates: Vec::new(),
                    probed: Vec::new(),
                }
            };
            let mut behind: Vec<_> = positions.iter().map(fresh).collect();
            let probes =
                group.iter().map(|(position, it)| (positions.partition_point(|other| other < position), it.clone()));
            probe(&Prober { values: &values, objects: &objects, ..self.new.prober() }, &mut behind, probes.collect());
            self.choose(&mut behind, &switches);
            group.retain(|(position, _)| self.settings[seekers[*position].index].is_open());
            self.open_further(seekers, group, &switches);
        }
    }
}
