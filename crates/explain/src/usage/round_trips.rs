//! Dead values in a chart that writes its values out as YAML or JSON and reads them back. To the trace, that uses them
//! all, so the output must say which are doubtful.

use bstr::ByteSlice;
use chartroom_chart::{Options, ValuePath};
use chartroom_template::{Kind, Trace};
use chartroom_value::{Flow, Value, go};
use rustc_hash::FxHashSet;

use super::Suspect;
use crate::paths::{charts_along, keys, path_of};
use crate::{Explainer, Renderer, Write};

/// How many values are searched for in the output.
const MAX_SEARCHED: usize = 200;

/// How many renders the keys that the chart lacks may take, and how many those that it has.
const MAX_REPLAYS: [usize; 2] = [12, 6];

/// A key that no chart reads.
const UNKNOWN_KEY: &str = "chartroomUnknownKey";

impl Explainer<'_> {
    /// Adds to `cleared` those of the values that seem to be `read` which have no effect all the same.
    pub(super) fn clear_round_trips<'s>(
        &self,
        trace: &Trace,
        read: &'s [Suspect],
        cleared: &mut Vec<&'s Suspect>,
        renderer: &Renderer,
    ) {
        let Some(top) = self.render.resolved.as_ref().filter(|_| !read.is_empty()) else { return };
        let written = written_maps(trace);
        let mut candidates = Vec::new();
        for suspect in read {
            let Some(map) = suspect.flows.iter().find_map(|&flow| outermost(trace, flow, &written)) else { continue };
            let map = path_of(trace, map);
            let is_all_values = charts_along(top, &map).len() > map.0.len();
            if is_all_values || !suspect.has_default {
                candidates.push((suspect, map, is_all_values));
            }
        }
        candidates.sort_by_key(|(suspect, ..)| suspect.has_default);
        candidates.truncate(MAX_SEARCHED);
        candidates.retain(|(suspect, _, is_all_values)| self.is_doubtful(suspect, *is_all_values));
        if candidates.is_empty() || !self.ignores_unknown_keys(candidates.iter().map(|(_, map, _)| map), renderer) {
            return;
        }
        for (has_default, mut replays) in [false, true].into_iter().zip(MAX_REPLAYS) {
            let group = candidates.iter().map(|(suspect, ..)| *suspect).filter(|it| it.has_default == has_default);
            self.clear(&group.collect::<Vec<_>>(), cleared, &mut replays, renderer);
        }
    }

    /// Whether the output has no sign of a value.
    fn is_doubtful(&self, suspect: &Suspect, is_all_values: bool) -> bool {
        let is_shown = |text: &[u8]| self.render.outputs.iter().any(|output| output.text.contains_str(text));
        let shows_key = || keys(&suspect.path).last().is_some_and(|key| is_shown(key.as_bytes()));
        let shows_value = || first_scalar(&suspect.entry.value).is_none_or(|it| is_shown(&go::display(&it)));
        match suspect.entry.value {
            Value::Bool(_) => !suspect.has_default && (is_all_values || !shows_key()),
            _ if !suspect.entry.value.is_truthy() => false,
            _ if suspect.has_default => !shows_value(),
            _ if is_all_values => !shows_key() || !shows_value(),
            _ => !shows_key() && !shows_value(),
        }
    }

    /// Tells `maps` that are read back from those that are hashed or encoded, in which every key counts.
    fn ignores_unknown_keys<'p>(&self, maps: impl Iterator<Item = &'p ValuePath>, renderer: &Renderer) -> bool {
        let user = self.render.user_values.deep_copy();
        maps.for_each(|map| Write::new(map.join([UNKNOWN_KEY]), "unknown".into()).apply(&user));
        let options = Options { skip_schema_validation: true, ..renderer.options.clone() };
        self.renders_alike(&user, options, renderer) == Some(true)
    }
}

fn parent_of(trace: &Trace, flow: Flow) -> Option<Flow> {
    match trace.kind(flow) {
        Kind::Value { parent, .. } => Some(*parent).filter(|parent| *parent != Flow::NONE),
        _ => None,
    }
}

/// The maps of values that a function has read whole. Its result then comes from each map, followed by the map's keys.
fn written_maps(trace: &Trace) -> FxHashSet<Flow> {
    let results = trace.flows().filter(|&flow| matches!(trace.kind(flow), Kind::Mix));
    let neighbours = results.flat_map(|flow| trace.inputs(flow).windows(2));
    neighbours.filter(|pair| parent_of(trace, pair[1]) == Some(pair[0])).map(|pair| pair[0]).collect()
}

/// The outermost of `maps` that holds the value `flow`.
fn outermost(trace: &Trace, flow: Flow, maps: &FxHashSet<Flow>) -> Option<Flow> {
    let holders = std::iter::successors(parent_of(trace, flow), |&flow| parent_of(trace, flow));
    holders.filter(|holder| maps.contains(holder)).last()
}

fn first_scalar(value: &Value) -> Option<Value> {
    match value {
        Value::List(list) => list.items().iter().find_map(first_scalar),
        Value::Map(map) => map.entries().values().find_map(|entry| first_scalar(&entry.value)),
        scalar => Some(scalar.clone()),
    }
}
