//! Why an unused value has no effect.

use std::cmp::Reverse;

use chartroom_chart::{Change, Event, Switch, ValuePath};
use chartroom_model::At;
use chartroom_template::{Gate, Kind, Trace};
use chartroom_value::{Flow, Origin, Value};
use rustc_hash::FxHashMap;

use super::suggest::{Known, SearchBudget};
use super::{Suspect, Unused};
use crate::Explainer;
use crate::lines::{deciding, values_among};
use crate::paths::{entry_at, keys, path_of, shared_part};

/// How many causes of one choice are named.
const MAX_CAUSES: usize = 3;

/// What `helm get values` prints above the values, which YAML reads as a key.
const TITLES: [&str; 2] = ["USER-SUPPLIED VALUES", "COMPUTED VALUES"];

/// A clause, and the places that it names.
type Reason = (String, Vec<At>);

/// What decided a gate.
#[derive(Default)]
struct Causes {
    values: Vec<(ValuePath, Origin)>,
    missing_apis: Vec<String>,
}

impl Explainer<'_> {
    pub(super) fn reasons(&self, trace: &Trace, suspects: &[&Suspect]) -> Vec<Unused> {
        if suspects.is_empty() {
            return Vec::new();
        }
        let owners: FxHashMap<Flow, usize> = suspects
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.flows.iter().map(move |&flow| (flow, index)))
            .collect();
        let gates = trace.gates(|flow| owners.contains_key(&flow));
        let causes: Vec<_> = gates.iter().map(|gate| causes_of(trace, gate)).collect();
        let mut gates_of = vec![Vec::new(); suspects.len()];
        for (gate, causes) in gates.iter().zip(&causes) {
            gate.withheld.iter().for_each(|flow| gates_of[owners[flow]].push((gate, causes)));
        }
        let known = Known::new(self.render, trace);
        let budget = SearchBudget::default();
        let mut winners = FxHashMap::default();
        for event in &self.render.history.events {
            if let Change::Beat(loser) = &event.change {
                winners.entry(loser.origin).or_insert(event);
            }
        }
        let explain = |(suspect, gates): (&&Suspect, Vec<(&Gate, &Causes)>)| {
            let path = &suspect.path;
            let blocked = (self.in_disabled_subchart(path))
                .or_else(|| self.overridden(suspect, winners.get(&suspect.entry.origin)?))
                .or_else(|| self.gated(trace, path, &gates));
            let suggestion = known.suggestion(path, blocked.is_none(), &budget);
            let switched_off = blocked.is_some();
            let (mut reason, places) = blocked.unwrap_or_else(|| (unread(path, known.has(path)).into(), Vec::new()));
            if let Some(meant) = &suggestion {
                reason += &known.hint(path, meant);
            }
            let at = self.at(suspect.entry.origin).into_iter().chain(places).collect();
            Unused { path: path.clone(), reason, suggestion, switched_off, at }
        };
        suspects.iter().zip(gates_of).map(explain).collect()
    }

    fn in_disabled_subchart(&self, path: &ValuePath) -> Option<Reason> {
        let mut switches = self.render.history.switches.iter();
        let Switch { dependency, conditions, tags, .. } =
            switches.find(|it| !it.enabled && path.0.starts_with(&it.dependency.0))?;
        let reading = conditions.iter().chain(tags).find(|reading| reading.flag() == Some(false))?;
        let at = reading.entry.as_ref().and_then(|entry| self.at(entry.origin));
        let place = at.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
        Some((
            format!("the subchart `{dependency}` is switched off by `{}` (false){place}", reading.path),
            at.into_iter().collect(),
        ))
    }

    /// A subchart's own `global` loses to its parent's.
    fn overridden(&self, suspect: &Suspect, winner: &Event) -> Option<Reason> {
        if !suspect.flows.is_empty() {
            return None;
        }
        let at = self.at(winner.origin)?;
        Some((format!("it is overridden by `{}` at {at}", ValuePath(shared_part(&winner.path.0).to_vec())), vec![at]))
    }

    fn gated(&self, trace: &Trace, path: &ValuePath, gates: &[(&Gate, &Causes)]) -> Option<Reason> {
        let kinship = |cause: &ValuePath| cause.0.iter().zip(&path.0).take_while(|(a, b)| a == b).count();
        let rank = |&&(gate, causes): &&(&Gate, &Causes)| {
            let closest = causes.values.iter().map(|(cause, _)| kinship(cause)).max();
            // A choice made for the notes or a test says less than one made for an object.
            let file = trace.spot(gate.place).file;
            (file.ends_with("NOTES.txt"), causes.missing_apis.is_empty(), Reverse(closest), causes.values.len())
        };
        let has_cause =
            |&&(_, causes): &&(&Gate, &Causes)| !causes.values.is_empty() || !causes.missing_apis.is_empty();
        let (gate, causes) = gates.iter().filter(has_cause).min_by_key(rank)?;
        let at = self.at_place(trace, gate.place);
        if let Some(api) = causes.missing_apis.first() {
            let advice = "which the cluster must serve, or `--api-versions` name";
            return Some((format!("it needs the API `{api}` (asked for at {at}), {advice}"), vec![at]));
        }
        let mut values: Vec<_> = causes.values.iter().collect();
        values.sort_by_key(|(cause, _)| Reverse(kinship(cause)));
        values.truncate(MAX_CAUSES);
        let names: Vec<_> = values.iter().map(|(cause, _)| format!("`{cause}` ({})", self.state(cause))).collect();
        let reason = format!("it is switched off by {} at {at}", names.join(" and "));
        Some((reason, [at].into_iter().chain(values.iter().filter_map(|(_, origin)| self.at(*origin))).collect()))
    }

    /// A value in a word, which gives no secret away.
    fn state(&self, path: &ValuePath) -> &'static str {
        match self.render.computed_values.as_ref().and_then(|values| entry_at(values, &path.0)).map(|it| it.value) {
            None => "not set",
            Some(Value::Bool(true)) => "true",
            Some(Value::Bool(false)) => "false",
            Some(value) if value.is_truthy() => "set",
            Some(_) => "empty",
        }
    }
}

fn causes_of(trace: &Trace, gate: &Gate) -> Causes {
    let sources = deciding(trace, gate.cause);
    let missing_api = |&flow: &Flow| match trace.kind(flow) {
        Kind::Api { name, served: false } => Some(name.to_string()),
        _ => None,
    };
    Causes {
        values: values_among(trace, &sources)
            .into_iter()
            .map(|(flow, origin)| (path_of(trace, flow), origin))
            .collect(),
        missing_apis: sources.iter().filter_map(missing_api).collect(),
    }
}

fn unread(path: &ValuePath, is_known: bool) -> &'static str {
    match TITLES.contains(&&*path.to_string()) {
        true => "it is the title that `helm get values` prints, which Helm reads as a key; `-o yaml` leaves it out",
        false if keys(path).any(|key| key.starts_with(' ')) => {
            "the key starts with a space, as it does after `, ` in `--set`"
        }
        false if keys(path).any(|key| key.ends_with(' ')) => {
            "the key ends with a space, as it does before ` =` in `--set`"
        }
        false if is_known => "the chart has this key, but nothing reads it with these values",
        false => "nothing reads this key",
    }
}
