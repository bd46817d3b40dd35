//! Renders the object's template alone, which is many times quicker than the whole chart.

use std::cell::Cell;

use chartroom_chart::{History, Options, Resolved, Step, Switch, ValuePath, coalesce, execute_only, resolve};
use chartroom_explain::{Renderer, Write, leaves};
use chartroom_template::Trace;
use chartroom_value::{Map, Value};

use super::goal::{Goal, Object};
use crate::paths::value_at;
use crate::renders::{Traced, missing_value};

/// What a render with markers may take. A chart that loops over a marked number would otherwise run for minutes.
const MARKED_STEPS: u64 = 8_000_000;
const MARKED_BYTES: u64 = 128 << 20;

/// A traced render, with the questions that are put to it, takes about as long as this many others.
const SCENE_COST: usize = 3;

/// Renders some templates with changes to the user's values.
pub struct Stage<'a> {
    pub renderer: &'a Renderer<'a>,
    /// The templates that run. With none, all do.
    pub templates: Vec<String>,
    marked_options: Options,
    pub renders: Cell<usize>,
}

/// A traced render of the stage, with some switches set.
pub struct Scene {
    pub switches: Vec<Write>,
    /// The values that the templates were given.
    pub computed: Map,
    pub trace: Trace,
    /// How each subchart came to be on or off.
    pub subcharts: Vec<Switch>,
    pub object: Option<Object>,
    /// The line of its template's output at which the object starts, from 0.
    pub first_line: usize,
    resolved: Resolved,
}

impl<'a> Stage<'a> {
    pub fn new(renderer: &'a Renderer<'a>, templates: Vec<String>) -> Self {
        let mut options = Options { trace: false, ..renderer.options.clone() };
        options.limits.steps = options.limits.steps.min(MARKED_STEPS);
        options.limits.bytes = options.limits.bytes.min(MARKED_BYTES);
        Self { renderer, templates, marked_options: options, renders: Cell::new(0) }
    }

    /// The user's values after `writes`.
    pub fn values_after(&self, writes: &[Write]) -> Map {
        let values = self.renderer.user.values.deep_copy();
        writes.iter().for_each(|write| write.apply(&values));
        values
    }

    fn runs(&self, template: &str) -> bool {
        self.templates.is_empty() || self.templates.iter().any(|own| own == template)
    }

    /// If that fails for lack of a value, the error is its key.
    pub fn scene(&self, goal: &Goal, switches: Vec<Write>) -> Result<Scene, Option<ValuePath>> {
        self.renders.set(self.renders.get() + SCENE_COST);
        let values = self.values_after(&switches);
        let options = Options { trace: true, ..self.renderer.options.clone() };
        let mut history = History::recording();
        let resolved = resolve(self.renderer.chart, &values, &options, &mut history).map_err(|_| None)?;
        let given = coalesce(&resolved, &values, &mut History::default()).map_err(|_| None)?;
        let computed = given.deep_copy();
        let execution = execute_only(&|name| self.runs(name), &resolved, &given, &options, &mut self.renderer.host());
        if execution.error.is_some() {
            return Err(missing_value(&Traced { execution, history, computed }));
        }
        let trace = execution.trace.ok_or(None)?;
        let object = goal.object_in(&execution.outputs, self.renderer.chart.helm()).map_err(|_| None)?;
        let before = object.as_ref().and_then(|object| {
            let output = execution.outputs.iter().find(|output| output.template == object.template)?;
            Some(&output.text[..object.offset])
        });
        let first_line = before.unwrap_or_default().iter().filter(|byte| **byte == b'\n').count();
        Ok(Scene { switches, computed, trace, subcharts: history.switches, object, first_line, resolved })
    }

    /// The object after `writes`, which include the scene's switches, or words that hint at the cause of a failure.
    /// No marker would get past a schema's patterns, so the schema is not checked.
    pub fn object(&self, goal: &Goal, scene: &Scene, writes: &[Write]) -> Result<Option<Object>, String> {
        self.run(goal, scene, writes, &self.renderer.options)
    }

    /// The same for `writes` with markers.
    pub fn marked(&self, goal: &Goal, scene: &Scene, writes: &[Write]) -> Result<Option<Object>, String> {
        self.run(goal, scene, writes, &self.marked_options)
    }

    fn run(&self, goal: &Goal, scene: &Scene, writes: &[Write], options: &Options) -> Result<Option<Object>, String> {
        self.renders.set(self.renders.get() + 1);
        let values = self.values_after(writes);
        let given = coalesce(&scene.resolved, &values, &mut History::default()).map_err(|error| error.to_string())?;
        let host = &mut self.renderer.host();
        let execution = execute_only(&|name| self.runs(name), &scene.resolved, &given, options, host);
        match execution.error {
            Some(error) => Err(error.to_string()),
            None => goal.object_in(&execution.outputs, self.renderer.chart.helm()),
        }
    }
}

/// Values for some paths, which may lead into lists.
pub type Changes = Vec<(ValuePath, Value)>;

impl Scene {
    /// The switches and `changes`, as a values file has them: key by key, and each list whole.
    pub fn writes(&self, changes: &[(ValuePath, Value)]) -> Vec<Write> {
        let mut all = Value::from(Map::new());
        self.switches.iter().for_each(|switch| place(&mut all, &switch.path.0, switch.value.clone()));
        for (path, value) in changes {
            if let Some(length) = path.0.iter().position(|step| matches!(step, Step::Index(_)))
                && all.as_map().is_some_and(|all| value_at(all, &path.0[..length]).is_none())
                && let Some(list) = value_at(&self.computed, &path.0[..length])
            {
                place(&mut all, &path.0[..length], list.deep_copy());
            }
            place(&mut all, &path.0, value.deep_copy());
        }
        let all = all.as_map().map(leaves).unwrap_or_default();
        all.into_iter().map(|(path, entry)| Write::new(path, entry.value)).collect()
    }
}

/// Puts `value` at `path`. An index past the end of a list adds an item.
pub fn place(holder: &mut Value, path: &[Step], value: Value) {
    match path {
        [] => *holder = value,
        [Step::Key(key), rest @ ..] => {
            let map = holder.as_map().filter(|map| !map.is_nil()).cloned().unwrap_or_default();
            let mut inner = map.get(key).unwrap_or_default();
            place(&mut inner, rest, value);
            map.insert(&**key, inner);
            *holder = map.into();
        }
        [Step::Index(index), rest @ ..] => {
            let mut items = holder.as_list().map(|list| list.items().to_vec()).unwrap_or_default();
            let index = items.len().min(*index);
            items.resize(items.len().max(index + 1), Value::Nil);
            place(&mut items[index], rest, value);
            *holder = Value::List(items.into_iter().collect());
        }
    }
}
