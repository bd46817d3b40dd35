//! From a rendered line to its template and values, and from a value to its lines.

use chartroom_chart::{Document, Render, ValuePath};
use chartroom_model::{Condition, Effect, LineExplanation, ValueUse};
use chartroom_template::{FlowSet, Kind, Line, Lines, Reach, Trace};
use chartroom_value::{Flow, Origin};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Explainer;
use crate::paths::{entry_at, keys, leaves, path_of, shared_part};

/// The lines of one document that a value bears on.
#[derive(Clone, Debug)]
pub struct AffectedDocument<'a> {
    /// The document.
    pub document: &'a Document,
    /// Each line's index in the document's text, from 0.
    pub lines: Vec<(usize, Effect)>,
}

/// The histories of documents' lines, worked out a template at a time.
pub(crate) struct Histories<'a> {
    render: &'a Render,
    lines: Lines<'a>,
    /// The lines of each template's output, and the offsets of its line breaks.
    templates: FxHashMap<String, (Vec<Line>, Vec<usize>)>,
}

impl<'a> Histories<'a> {
    pub fn new(render: &'a Render, trace: &'a Trace) -> Self {
        Self { render, lines: trace.lines(), templates: FxHashMap::default() }
    }

    pub fn of(&mut self, document: &Document) -> &[Line] {
        let (lines, breaks) = self.templates.entry(document.template.clone()).or_insert_with(|| {
            let outputs = &self.render.outputs;
            let output = outputs.binary_search_by(|output| output.template.cmp(&document.template)).ok();
            let breaks = output.map(|index| memchr::memchr_iter(b'\n', &outputs[index].text).collect());
            (self.lines.of(&document.template), breaks.unwrap_or_default())
        });
        let line_of = |offset| breaks.partition_point(|&at| at < offset);
        let first = line_of(document.offset());
        let last = line_of(document.offset() + document.text().len());
        lines.get(first..=last).unwrap_or_default()
    }
}

impl<'a> Explainer<'a> {
    /// The release's documents and then its hooks.
    pub(crate) fn documents(&self) -> impl Iterator<Item = &'a Document> + use<'a> {
        self.render.manifest.iter().flat_map(|manifest| manifest.resources.iter().chain(&manifest.hooks))
    }

    /// The trace's record of each line of `document`.
    pub fn histories(&self, document: &Document) -> Vec<Line> {
        self.render.trace.as_ref().map_or(Vec::new(), |trace| Histories::new(self.render, trace).of(document).to_vec())
    }

    /// Where the line at `index` of `document`'s text comes from.
    pub fn line(&self, document: &Document, index: usize) -> Option<LineExplanation> {
        let trace = self.render.trace.as_ref()?;
        Some(self.explain_line(trace, Histories::new(self.render, trace).of(document).get(index)?))
    }

    pub(crate) fn explain_line(&self, trace: &Trace, line: &Line) -> LineExplanation {
        let sources = trace.sources(line.flows.iter().copied(), Reach::Data);
        let function = |&flow: &Flow| match trace.kind(flow) {
            Kind::Unstable { function, .. } => Some((*function).to_owned()),
            _ => None,
        };
        let mut unstable: Vec<_> = sources.iter().filter_map(function).collect();
        unstable.sort_unstable();
        unstable.dedup();
        LineExplanation {
            chain: line.deepest.iter().map(|&place| self.at_place(trace, place)).collect(),
            values: self.value_uses(trace, &sources),
            conditions: self.conditions(trace, &line.guards),
            unstable,
        }
    }

    /// Each of `guards`, and the tests that enclose it.
    pub(crate) fn conditions(&self, trace: &Trace, guards: &[Flow]) -> Vec<Condition> {
        let mut seen = FxHashSet::default();
        let mut conditions = Vec::<Condition>::new();
        let mut lines = trace.lines();
        for &innermost in guards {
            let mut guard = Some(innermost);
            while let Some(flow) = guard.filter(|&flow| seen.insert(flow))
                && let (Kind::Condition(place), [tested, outer @ ..]) = (trace.kind(flow), trace.inputs(flow))
            {
                let at = self.at_place(trace, *place);
                let sources = deciding_among(trace, &lines.narrow(*tested));
                let api = |&flow: &Flow| match trace.kind(flow) {
                    Kind::Api { name, .. } => Some(name.to_string()),
                    _ => None,
                };
                if !conditions.iter().any(|known| known.at == at) {
                    let apis = sources.iter().filter_map(api).collect();
                    conditions.push(Condition { at, values: self.value_uses(trace, &sources), apis });
                }
                guard = outer.first().copied();
            }
        }
        conditions
    }

    /// The values among `sources`, the user's first.
    pub(crate) fn value_uses(&self, trace: &Trace, sources: &[Flow]) -> Vec<ValueUse> {
        let mut values = values_among(trace, sources);
        values.sort_by_cached_key(|&(flow, origin)| (!self.is_users(origin), origin == Origin::NONE, flow));
        let describe = |(flow, origin)| {
            let path = path_of(trace, flow);
            ValueUse { path: path.to_string(), keys: keys(&path).cloned().collect(), at: self.at(origin) }
        };
        values.into_iter().map(describe).collect()
    }

    /// The lines that the value at `path`, or anything within it, bears on.
    pub fn affected(&self, path: &ValuePath) -> Vec<AffectedDocument<'a>> {
        let (Some(trace), Some(computed)) = (&self.render.trace, &self.render.computed_values) else {
            return Vec::new();
        };
        // A global is copied into each subchart, and the copies keep its origin.
        let entry = entry_at(computed, &path.0).unwrap_or_default();
        let inner = entry.value.as_map().map(leaves).unwrap_or_default();
        let origins: FxHashSet<_> = inner.iter().map(|(_, leaf)| leaf.origin).chain([entry.origin]).collect();
        let mut seeds = FxHashSet::default();
        for flow in trace.flows() {
            if let Kind::Value { parent, origin, .. } = trace.kind(flow) {
                let is_copy =
                    |own: &[_]| origins.contains(origin) && shared_part(own).starts_with(shared_part(&path.0));
                if seeds.contains(parent)
                    || Some(path_of(trace, flow).0).is_some_and(|own| own == path.0 || is_copy(&own))
                {
                    seeds.insert(flow);
                }
            }
        }
        let [text, control] =
            [Reach::Data, Reach::Control].map(|reach| trace.dependents(reach, |it| seeds.contains(&it)));
        let touches = |set: &FlowSet, flows: &[Flow]| flows.iter().any(|&flow| set.contains(flow));
        let effect = |(index, line): (usize, &Line)| match touches(&text, &line.flows) {
            true => Some((index, Effect::Text)),
            false => (touches(&control, &line.flows) || touches(&control, &line.guards))
                .then_some((index, Effect::Condition)),
        };
        let mut histories = Histories::new(self.render, trace);
        let reached = self.documents().filter(|document| control.contains(trace.output(&document.template)));
        reached
            .map(|document| {
                let lines = histories.of(document).iter().enumerate().filter_map(effect).collect();
                AffectedDocument { document, lines }
            })
            .filter(|affected| !affected.lines.is_empty())
            .collect()
    }
}

/// What decided a test. A helper that prints `true` or nothing decides by its own conditions.
pub fn deciding(trace: &Trace, tested: Flow) -> Vec<Flow> {
    deciding_among(trace, &[tested])
}

fn deciding_among(trace: &Trace, tested: &[Flow]) -> Vec<Flow> {
    let mut sources = trace.sources(tested.iter().copied(), Reach::Data);
    let is_cause = |&flow: &Flow| matches!(trace.kind(flow), Kind::Value { .. } | Kind::Api { .. });
    if !sources.iter().any(is_cause) {
        sources = trace.sources(tested.iter().copied(), Reach::Control);
    }
    sources
}

/// The values among `sources` with their origins, less the maps that only hold others among them.
pub fn values_among(trace: &Trace, sources: &[Flow]) -> Vec<(Flow, Origin)> {
    let value = |&flow: &Flow| match trace.kind(flow) {
        Kind::Value { parent, origin, .. } if *parent != Flow::NONE => Some((flow, *parent, *origin)),
        _ => None,
    };
    let holders: FxHashSet<_> = sources.iter().filter_map(value).map(|(_, parent, _)| parent).collect();
    sources
        .iter()
        .filter_map(value)
        .filter(|(flow, ..)| !holders.contains(flow))
        .map(|(flow, _, origin)| (flow, origin))
        .collect()
}
