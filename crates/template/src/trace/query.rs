//! Questions about what depends on what.

use chartroom_value::Flow;
use rustc_hash::FxHashSet;

use super::{Graph, Kind, Place, Step, Trace};
use crate::Position;

/// Some of a trace's nodes.
#[derive(Clone, Debug)]
pub struct FlowSet(Vec<bool>);

impl FlowSet {
    /// Whether `flow` is in the set.
    pub fn contains(&self, flow: Flow) -> bool {
        flow != Flow::NONE && self.0.get(flow.0 as usize).is_some_and(|&member| member)
    }

    /// The members, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = Flow> {
        (1..self.0.len() as u32).map(Flow).filter(|&flow| self.contains(flow))
    }
}

/// Which dependencies to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Only what ends up in the value.
    Data,
    /// Also the conditions that let it be computed.
    Control,
}

/// A place in a template file, for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot<'a> {
    /// The name that the file was added under.
    pub file: &'a str,
    /// Where in it.
    pub position: Position,
}

impl Graph {
    pub(super) fn kind(&self, flow: Flow) -> &Kind {
        &self.nodes[flow.0 as usize].kind
    }

    pub(super) fn inputs(&self, flow: Flow) -> &[Flow] {
        let inputs = &self.nodes[flow.0 as usize].inputs;
        &self.links[inputs.start as usize..inputs.end as usize]
    }

    pub(super) fn has_parsed_input(&self, flow: Flow) -> bool {
        self.from_parsed.get(flow.0 as usize) == Some(&true)
    }

    fn follows(&self, flow: Flow, reach: Reach) -> bool {
        reach == Reach::Control || !matches!(self.kind(flow), Kind::Condition(_))
    }
}

impl Trace {
    /// Every node, each after those that it was computed from.
    pub fn flows(&self) -> impl Iterator<Item = Flow> + use<> {
        (1..self.graph.nodes.len() as u32).map(Flow)
    }

    /// What a node stands for.
    pub fn kind(&self, flow: Flow) -> &Kind {
        self.graph.kind(flow)
    }

    /// What a node was directly computed from.
    pub fn inputs(&self, flow: Flow) -> &[Flow] {
        self.graph.inputs(flow)
    }

    /// The way from the top of the values to a [`Kind::Value`].
    pub fn path(&self, mut flow: Flow) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Kind::Value { parent, step, .. } = self.kind(flow)
            && *parent != Flow::NONE
        {
            steps.push(step.clone());
            flow = *parent;
        }
        steps.reverse();
        steps
    }

    /// The node of all that the file `name` rendered.
    pub fn output(&self, name: &str) -> Flow {
        self.graph.outputs.get(name.as_bytes()).copied().unwrap_or_default()
    }

    /// The file and line of a place.
    pub fn spot(&self, place: Place) -> Spot<'_> {
        let (file, template) = &self.files[place.file as usize];
        Spot { file, position: Position::of(template.source(), place.offset as usize) }
    }

    /// The nodes that `roots` were computed from, themselves included, nearest first.
    pub fn sources(&self, roots: impl IntoIterator<Item = Flow>, reach: Reach) -> Vec<Flow> {
        let mut seen = FxHashSet::from_iter([Flow::NONE]);
        let mut is_new = |flow: &Flow| self.graph.follows(*flow, reach) && seen.insert(*flow);
        let mut found: Vec<_> = roots.into_iter().filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&flow) = found.get(next) {
            found.extend(self.inputs(flow).iter().copied().filter(&mut is_new));
            next += 1;
        }
        found
    }

    /// The nodes that are a seed, or were computed from one.
    pub fn dependents(&self, reach: Reach, is_seed: impl Fn(Flow) -> bool) -> FlowSet {
        let mut members = vec![false; self.graph.nodes.len()];
        for flow in self.flows().filter(|&flow| self.graph.follows(flow, reach)) {
            members[flow.0 as usize] = is_seed(flow) || self.inputs(flow).iter().any(|input| members[input.0 as usize]);
        }
        FlowSet(members)
    }

    /// The nodes that reached the output or steered the render, and the maps and lists that hold such values.
    pub fn live(&self) -> FlowSet {
        let graph = &self.graph;
        let mut members = vec![false; graph.nodes.len()];
        graph.outputs.values().chain(&graph.decisions).for_each(|flow| members[flow.0 as usize] = true);
        for index in (1..members.len()).rev() {
            if members[index] {
                let parent =
                    if let Kind::Value { parent, .. } = &graph.nodes[index].kind { Some(parent) } else { None };
                graph
                    .inputs(Flow(index as u32))
                    .iter()
                    .chain(parent)
                    .for_each(|input| members[input.0 as usize] = true);
            }
        }
        FlowSet(members)
    }

    /// If a template failed: the flow of what it failed on, and the condition that it was under.
    pub fn failure(&self) -> Option<(Flow, Flow)> {
        self.graph.failure
    }
}
