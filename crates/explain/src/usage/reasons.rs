//! Why an unused value has no effect.

use std::cmp::Reverse;

use chartroom_chart::{Change, Event, Switch, ValuePath};
use chartroom_kube_model::Catalog;
use chartroom_model::{At, Severity};
use chartroom_template::{FlowSet, Gate, Kind, Trace};
use chartroom_value::{Flow, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::suggest::{Known, SearchBudget};
use super::{Suspect, Unused};
use crate::lines::{deciding, values_among};
use crate::paths::{entry_at, keys, path_from, path_of, shared_part};
use crate::{Explainer, Renderer};

/// How many causes of one choice are named.
const MAX_CAUSES: usize = 3;

/// What `helm get values` prints above the values, which YAML reads as a key.
const TITLES: [&str; 2] = ["USER-SUPPLIED VALUES", "COMPUTED VALUES"];

/// What keeps a value from being used.
#[derive(Default)]
struct Obstacle {
    /// A clause.
    reason: String,
    /// The places that it names.
    at: Vec<At>,
    /// The values that it names, each with its state, outermost first.
    switches: Vec<String>,
    /// The API that the cluster would have to serve.
    missing_api: Option<String>,
}

/// What decided a gate.
struct Causes {
    values: Vec<ValuePath>,
    /// Each with whether it is served.
    apis: Vec<(String, bool)>,
}

/// A value's path, and its nodes in the trace.
type Traced<'a> = (&'a ValuePath, &'a [Flow]);

impl Explainer<'_> {
    pub(super) fn reasons(
        &self,
        trace: &Trace,
        live: &FlowSet,
        suspects: &[&Suspect],
        renderer: &Renderer,
    ) -> Vec<Unused> {
        if suspects.is_empty() {
            return Vec::new();
        }
        let mut known = Known::new(self.render, trace);
        suspects.iter().filter(|it| it.is_wrappers && !it.has_default).for_each(|it| known.forget(&it.path));
        let budget = SearchBudget::default();
        let mut winners = FxHashMap::default();
        for event in &self.render.history.events {
            if let Change::Beat(loser) = &event.change {
                winners.entry(loser.origin).or_insert(event);
            }
        }
        let traced: Vec<_> = suspects.iter().map(|it| (&it.path, &*it.flows)).collect();
        let explain = |(suspect, gated): (&&Suspect, Option<Option<Obstacle>>)| {
            let path = &suspect.path;
            let obstacle = (self.in_disabled_subchart(path))
                .or_else(|| self.overridden(suspect, winners.get(&suspect.entry.origin)?))
                .or(gated.flatten());
            let switched_off = obstacle.is_some();
            let unread = || Obstacle { reason: unread(path, known.has(path)).into(), ..Obstacle::default() };
            let Obstacle { mut reason, at, switches, missing_api } = obstacle.unwrap_or_else(unread);
            let is_offline_only = missing_api.is_some_and(|api| is_built_in(&api, renderer));
            if is_offline_only {
                reason += ". A cluster of this version does, so only `helm template` leaves it out";
            }
            Unused {
                path: path.clone(),
                reason,
                suggestion: known.suggestion(path, !switched_off, &budget),
                switched_off,
                is_wrappers: suspect.is_wrappers,
                at: self.at(suspect.entry.origin).into_iter().chain(at).collect(),
                switches,
                severity: if is_offline_only { Severity::Info } else { Severity::Warning },
            }
        };
        let mut unused: Vec<_> = suspects.iter().zip(self.gated(trace, &traced)).map(explain).collect();
        self.vet_suggestions(trace, live, &known, &mut unused);
        unused
    }

    /// Keeps the suggested keys that the chart reads, or would read if it were switched on, and words them.
    fn vet_suggestions(&self, trace: &Trace, live: &FlowSet, known: &Known, unused: &mut [Unused]) {
        let suggested: Vec<_> =
            unused.iter_mut().filter_map(|it| it.suggestion.take().map(|meant| (meant, it))).collect();
        let nodes: Vec<_> = suggested.iter().map(|(meant, _)| known.nodes(meant)).collect();
        let is_live = |flows: &[Flow]| flows.iter().any(|&flow| live.contains(flow));
        let waiting =
            suggested.iter().zip(&nodes).map(|((meant, _), it)| (meant, if is_live(it) { &[][..] } else { *it }));
        let gated = self.gated(trace, &waiting.collect::<Vec<_>>());
        let switches = self.render.history.switches.iter();
        let conditions: FxHashSet<_> =
            switches.flat_map(|it| it.conditions.iter().chain(&it.tags)).map(|it| &it.path).collect();
        for (((meant, unused), flows), gated) in suggested.into_iter().zip(nodes).zip(gated) {
            // The trace has no node for a default of null, and each subchart has its own for a global.
            let is_untraced = flows.is_empty() || keys(&meant).any(|key| key == "global");
            let works = is_live(flows) || is_untraced || conditions.contains(&meant);
            let obstacle = match works {
                true => None,
                false if let Some(obstacle) = self.in_disabled_subchart(&meant) => Some(obstacle),
                false if let Some(obstacle) = gated => obstacle,
                false => continue,
            };
            unused.reason += &known.hint(&unused.path, &meant);
            if let Some(obstacle) = obstacle.filter(|_| !unused.switched_off) {
                unused.reason += &format!(" Even there, {}", obstacle.reason);
            }
            unused.suggestion = Some(meant);
        }
    }

    fn in_disabled_subchart(&self, path: &ValuePath) -> Option<Obstacle> {
        let mut switches = self.render.history.switches.iter();
        let Switch { dependency, conditions, tags, .. } =
            switches.find(|it| !it.enabled && path.0.starts_with(&it.dependency.0))?;
        let reading = conditions.iter().chain(tags).find(|reading| reading.flag() == Some(false))?;
        let at = reading.entry.as_ref().and_then(|entry| self.at(entry.origin));
        let place = at.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
        let reason = format!("the subchart `{dependency}` is switched off by `{}` (false){place}", reading.path);
        Some(Obstacle { reason, at: at.into_iter().collect(), ..Obstacle::default() })
    }

    /// A subchart's own `global` loses to its parent's.
    fn overridden(&self, suspect: &Suspect, winner: &Event) -> Option<Obstacle> {
        if !suspect.flows.is_empty() {
            return None;
        }
        let at = self.at(winner.origin)?;
        let reason = format!("it is overridden by `{}` at {at}", ValuePath(shared_part(&winner.path.0).to_vec()));
        Some(Obstacle { reason, at: vec![at], ..Obstacle::default() })
    }

    /// For each of `values` that skipped code would have read, why it was skipped, if a value or an API decided that.
    fn gated(&self, trace: &Trace, values: &[Traced]) -> Vec<Option<Option<Obstacle>>> {
        let wanted: FxHashSet<_> = values.iter().flat_map(|(_, flows)| *flows).copied().collect();
        let gates = if wanted.is_empty() { Vec::new() } else { trace.gates(|flow| wanted.contains(&flow)) };
        let causes: Vec<_> = gates.iter().map(|gate| causes_of(trace, gate)).collect();
        let mut gates_of = FxHashMap::<Flow, Vec<usize>>::default();
        for (position, gate) in gates.iter().enumerate() {
            gate.withheld.iter().for_each(|flow| gates_of.entry(*flow).or_default().push(position));
        }
        let choose = |(path, flows): &Traced| {
            let rank = |&position: &usize| {
                let Causes { values, apis } = &causes[position];
                let closest = values.iter().map(|cause| kinship(cause, path)).max();
                // A choice made for the notes or a test says less than one made for an object.
                let is_notes = trace.spot(gates[position].place).file.ends_with("NOTES.txt");
                let lacks_api = apis.iter().any(|(_, served)| !served);
                (values.is_empty() && apis.is_empty(), is_notes, !lacks_api, Reverse(closest), values.len())
            };
            flows.iter().filter_map(|flow| gates_of.get(flow)).flatten().copied().min_by_key(rank)
        };
        let chosen: Vec<_> = values.iter().map(choose).collect();
        let mut distinct: Vec<_> = chosen.iter().flatten().copied().collect();
        distinct.sort_unstable();
        distinct.dedup();
        let distinct_gates: Vec<_> = distinct.iter().map(|&position| &gates[position]).collect();
        let switches = trace.switches(&distinct_gates, |flow| wanted.contains(&flow));
        let obstacle = |((path, flows), position): (&Traced, Option<usize>)| {
            let position = position?;
            let behind = &switches[distinct.partition_point(|&other| other < position)];
            let further = flows.iter().filter_map(|flow| behind.get(flow)).min_by_key(|switches| switches.len());
            let further = further.into_iter().flatten().map(|steps| path_from(steps));
            Some(self.obstacle(path, self.at_place(trace, gates[position].place), &causes[position], further))
        };
        values.iter().zip(chosen).map(obstacle).collect()
    }

    /// Words the `causes` of the choice `at`, and the `further` switches behind it.
    fn obstacle(
        &self,
        path: &ValuePath,
        at: At,
        causes: &Causes,
        further: impl Iterator<Item = ValuePath>,
    ) -> Option<Obstacle> {
        let missing = causes.apis.iter().find(|(_, served)| !served);
        let api = missing.or(causes.apis.first().filter(|_| causes.values.is_empty()));
        let mut values = if api.is_some() { Vec::new() } else { causes.values.clone() };
        values.sort_by_key(|cause| Reverse(kinship(cause, path)));
        values.truncate(MAX_CAUSES);
        for switch in further.filter(|switch| !path.0.starts_with(&switch.0)) {
            if !values.contains(&switch) {
                values.push(switch);
            }
        }
        let name = |switch: &ValuePath| format!("`{switch}` ({})", self.state(switch));
        let names = values.iter().map(name).collect::<Vec<_>>().join(" and ");
        let mut reason = match api {
            Some((api, false)) => {
                format!(
                    "it needs the API `{api}` (asked for at {at}), which the cluster must serve, or `--api-versions` name"
                )
            }
            Some((api, true)) => format!("it is only for clusters that lack the API `{api}` (asked for at {at})"),
            None if values.is_empty() => return None,
            None => format!("it is switched off by {names} at {at}"),
        };
        if api.is_some() && !values.is_empty() {
            reason += &format!("; it is also switched off by {names}");
        }
        let computed = self.render.computed_values.as_ref();
        let places = values.iter().filter_map(|switch| self.at(entry_at(computed?, &switch.0)?.origin));
        let at = [at].into_iter().chain(places).collect();
        let missing_api = missing.filter(|_| values.is_empty()).map(|(api, _)| api.clone());
        values.sort_by_key(|switch| switch.0.len());
        Some(Obstacle { reason, at, switches: values.iter().map(name).collect(), missing_api })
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

/// How many keys two paths start with alike.
fn kinship(one: &ValuePath, other: &ValuePath) -> usize {
    one.0.iter().zip(&other.0).take_while(|(a, b)| a == b).count()
}

fn is_built_in(api: &str, renderer: &Renderer) -> bool {
    Catalog::new(renderer.options.capabilities.kube_version.as_str(), []).built_in_apis().contains(api)
}

fn causes_of(trace: &Trace, gate: &Gate) -> Causes {
    let sources = deciding(trace, gate.cause);
    let api = |&flow: &Flow| match trace.kind(flow) {
        Kind::Api { name, served } => Some((name.to_string(), *served)),
        _ => None,
    };
    Causes {
        values: values_among(trace, &sources).into_iter().map(|(flow, _)| path_of(trace, flow)).collect(),
        apis: sources.iter().filter_map(api).collect(),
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
