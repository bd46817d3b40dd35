//! Orders the keys that a template read by how likely each is to set a field. Only a render decides.
//!
//! A key that was not read cannot change the render by itself. It needs a switch, and that one was read.

use chartroom_chart::{Step as ValueStep, ValuePath};
use chartroom_explain::{Write, deciding, field_range, path_of, values_among};
use chartroom_kube_model::Step;
use chartroom_template::{Kind, Reach, Trace};
use chartroom_value::{Flow, Value, yaml};
use rustc_hash::{FxHashMap, FxHashSet};

use super::field::follow;
use super::goal::Goal;
use super::scene::Scene;
use crate::keys::Keys;
use crate::paths::{keys_of, last_key, overlap, sorted_set, value_at, words};

/// How many values a line may be made from before each of them says less about it.
const FEW_VALUES: f32 = 6.0;

/// A key that the template read.
#[derive(Clone)]
pub struct Lead {
    pub path: ValuePath,
    /// What it is now. Nil if it is missing.
    pub value: Value,
    pub score: f32,
    /// Whether the field's text is made from it.
    pub is_in_text: bool,
    /// Whether anything but its being read speaks for it.
    pub is_likely: bool,
}

/// What the trace and the names say about each key.
pub struct Evidence<'a> {
    scene: &'a Scene,
    /// The values in the text of the field's lines.
    in_text: FxHashSet<Flow>,
    /// The values that decided which text those lines have, and that they are written.
    steering: FxHashSet<Flow>,
    /// For a field that is absent, the values and the maps whose entries are beside its place.
    neighbours: FxHashSet<Flow>,
    /// The values that kept a text with the field's name from being written.
    withholding: FxHashSet<Flow>,
    /// The words of the field's last name, of its last two, and of all with the object's.
    names: [Vec<String>; 3],
}

fn words_of<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let is_telling = |word: &String| !matches!(&**word, "spec" | "metadata" | "enabled" | "create");
    sorted_set(names.flat_map(words).filter(is_telling))
}

fn values_of(trace: &Trace, sources: &[Flow]) -> impl Iterator<Item = Flow> + use<> {
    values_among(trace, sources).into_iter().map(|(flow, _)| flow)
}

impl<'a> Evidence<'a> {
    pub fn new(goal: &Goal, scene: &'a Scene) -> Self {
        let selectors = goal.field.0.iter().flat_map(|step| match step {
            Step::Item(keys) => keys.values().map(ToString::to_string).collect(),
            _ => Vec::new(),
        });
        let selectors: Vec<_> = selectors.collect();
        let mut names: Vec<_> = goal.field.fields().collect();
        // The `value` of a variable is known by the variable's name.
        if let [.., Step::Item(_), Step::Field(last)] = &goal.field.0[..]
            && last == "value"
        {
            names.pop();
            names.extend(selectors.last().map(String::as_str));
        }
        let last = |count: usize| words_of(names.iter().rev().take(count).copied());
        let all = names.iter().copied().chain(selectors.iter().map(String::as_str)).chain([&*goal.kind, &*goal.name]);
        let mut evidence = Self {
            scene,
            in_text: FxHashSet::default(),
            steering: FxHashSet::default(),
            neighbours: FxHashSet::default(),
            withholding: FxHashSet::default(),
            names: [last(1), last(2), words_of(all)],
        };
        let labels = match &scene.object {
            Some(object) => {
                let (found, _) = follow(&object.json, &goal.field.0);
                evidence.read_lines(&found, found.len() == goal.field.0.len());
                labels(&goal.field.0[found.len().min(goal.field.0.len() - 1)..])
            }
            None => vec![format!("kind: {}", goal.kind)],
        };
        let causes = scene.trace.causes_of_skipping(&labels).into_iter();
        evidence.withholding = causes.flat_map(|it| values_of(&scene.trace, &deciding(&scene.trace, it))).collect();
        evidence
    }

    /// Takes in the lines of `path`, which is the field if that `exists`, and else what should hold it.
    fn read_lines(&mut self, path: &[Step], exists: bool) {
        let Scene { trace, object: Some(object), first_line, .. } = self.scene else { return };
        let roots = yaml::outline(&object.text).unwrap_or_default();
        let range = roots.first().map_or(0..0, |root| field_range(root, path));
        let line_of = |offset: usize| first_line + object.text[..offset].iter().filter(|it| **it == b'\n').count();
        let lines = trace.lines().of(&object.template);
        let numbers = line_of(range.start)..=line_of(range.end.saturating_sub(1).max(range.start));
        let lines = lines.get(numbers).unwrap_or_default();
        let flows = || lines.iter().flat_map(|line| &line.flows).copied();
        let data = trace.sources(flows(), Reach::Data);
        if exists {
            self.in_text = values_of(trace, &data).collect();
            let guards = lines.iter().flat_map(|line| &line.guards).copied();
            self.steering = trace.sources(flows().chain(guards), Reach::Control).into_iter().collect();
            return;
        }
        for flow in data {
            if let Kind::Value { parent, .. } = trace.kind(flow) {
                self.neighbours.extend([flow, *parent]);
            }
        }
    }

    /// How much the names of `path` and of the field agree, from 0 to 6.
    fn similarity(&self, path: &ValuePath) -> f32 {
        let keys: Vec<_> = path.0.iter().filter_map(key_of).collect();
        let last = |count: usize| words_of(keys.iter().rev().take(count).copied());
        let [one, two, all] = [last(1), last(2), last(keys.len())];
        let [field_one, field_two, field_all] = &self.names;
        let ends = [(&one, field_one), (&two, field_two), (&one, field_two), (&two, field_one)];
        let end = ends.into_iter().map(|(own, other)| overlap(own, other)).fold(0.0, f32::max);
        let known = one.iter().filter(|word| field_all.contains(word)).count() as f32 / one.len().max(1) as f32;
        3.0 * end + known + 2.0 * overlap(&all, field_all)
    }

    /// The keys that were read, the likeliest first.
    pub fn leads(&self) -> Vec<Lead> {
        let Scene { trace, computed, .. } = self.scene;
        let weight = |set: &FxHashSet<Flow>, flow: Flow| match set.contains(&flow) {
            true => 0.4 + 0.6 * (FEW_VALUES / set.len() as f32).min(1.0),
            false => 0.0,
        };
        let mut leads = Vec::new();
        for flow in trace.live().iter().filter(|flow| matches!(trace.kind(*flow), Kind::Value { .. })) {
            let path = path_of(trace, flow);
            if !matches!(path.0.first(), Some(ValueStep::Key(_))) {
                continue;
            }
            let hinted = 6.0 * weight(&self.in_text, flow)
                + 1.5 * f32::from(self.steering.contains(&flow))
                + 2.5 * weight(&self.neighbours, flow)
                + 4.0 * weight(&self.withholding, flow);
            let global = keys_of(&path.0).position(|key| key == "global");
            let score = hinted + self.similarity(&path) - 2.0 * f32::from(global.is_some());
            let value = value_at(computed, &path.0).unwrap_or_default();
            let lead = Lead { path, value, score, is_in_text: self.in_text.contains(&flow), is_likely: score >= 1.5 };
            // A subchart's copy of a global gives way to the one at the top.
            if let Some(start) = global.filter(|start| *start > 0) {
                leads.push(Lead { path: ValuePath(lead.path.0[start..].to_vec()), score: score - 0.1, ..lead.clone() });
            }
            leads.push(lead);
        }
        leads.sort_by(|one, other| other.score.total_cmp(&one.score));
        let mut seen = FxHashSet::default();
        leads.retain(|lead| seen.insert(lead.path.clone()));
        leads
    }

    /// The switches that may stand in the way, each with its other value and its score.
    pub fn switches(&self, leads: &[Lead], keys: &Keys, templates: &[String]) -> Vec<(f32, Write)> {
        let Scene { trace, subcharts, object, .. } = self.scene;
        let mut similarities = FxHashMap::default();
        let mut behind = FxHashMap::<ValuePath, f32>::default();
        for gate in trace.gates(|flow| matches!(trace.kind(flow), Kind::Value { .. })) {
            let similarity =
                |flow: &Flow| *similarities.entry(*flow).or_insert_with(|| self.similarity(&path_of(trace, *flow)));
            let best = gate.withheld.iter().map(similarity).fold(0.0, f32::max);
            for cause in values_of(trace, &deciding(trace, gate.cause)) {
                let known = behind.entry(path_of(trace, cause)).or_default();
                *known = known.max(best);
            }
        }
        let mut found = Vec::new();
        for lead in leads.iter().filter(|lead| lead.path.0.iter().all(|step| key_of(step).is_some())) {
            let score = lead.score + behind.get(&lead.path).copied().unwrap_or_default();
            let choices = keys.get(&lead.path.0).map_or(&[][..], |key| &key.choices);
            let others = match &lead.value {
                Value::Bool(flag) => vec![Value::Bool(!flag)],
                Value::Nil if matches!(last_key(&lead.path), "enabled" | "create") => vec![Value::Bool(true)],
                now => choices.iter().map(|it| Value::from(it.as_str())).filter(|it| it != now).collect(),
            };
            // What is wanted is more often behind a feature that is off than behind one that is on.
            let score = score - f32::from(lead.value == Value::Bool(true));
            found.extend(others.into_iter().map(|value| (score, Write::new(lead.path.clone(), value))));
        }
        for subchart in subcharts.iter().filter(|subchart| !subchart.enabled && object.is_none()) {
            let folder: String = keys_of(&subchart.dependency.0).map(|name| format!("/charts/{name}")).collect();
            let has_kind = templates.iter().any(|template| template.contains(&format!("{folder}/")));
            let mut readings = subchart.conditions.iter().chain(&subchart.tags);
            if let Some(reading) = readings.find(|reading| reading.flag() == Some(false)).filter(|_| has_kind) {
                let score = 3.0 + 2.0 * self.similarity(&subchart.dependency);
                found.push((score, Write::new(reading.path.clone(), Value::Bool(true))));
            }
        }
        found
    }
}

fn key_of(step: &ValueStep) -> Option<&str> {
    if let ValueStep::Key(key) = step { Some(key) } else { None }
}

/// What a template has to write for the first and the last of `steps` to appear.
fn labels(steps: &[Step]) -> Vec<String> {
    let label = |step: &Step| match step {
        Step::Field(name) if name != "value" => Some(format!("{name}:")),
        Step::Item(keys) => keys.get("name").map(|name| format!("name: {name}")),
        _ => None,
    };
    let all: Vec<_> = steps.iter().filter_map(label).collect();
    all.first().into_iter().chain(all.last()).cloned().collect()
}
