//! Renders one chart with many sets of values.

use std::cell::RefCell;

use chartroom_chart::{Error, ErrorKind, Execution, History, Options, ValuePath, coalesce, execute, resolve, validate};
use chartroom_explain::{Renderer, Write, deciding, path_of, values_among};
use chartroom_template::{Reach, Trace};
use chartroom_value::{Map, Value};

use crate::markers::Markers;
use crate::objects::{Objects, Reader};
use crate::paths::{is_taken, value_at};

/// How many required values a chart may lack before it is given up on.
const MAX_STAND_INS: usize = 12;

/// The steps and bytes that are enough for most charts, and how much more than enough a marked render may take.
const USUAL_STEPS: u64 = 1_000_000;
const USUAL_BYTES: u64 = 32 << 20;
const HEADROOM: u64 = 4;

/// A traced render, as far as it got.
pub struct Traced {
    pub execution: Execution,
    pub history: History,
    /// The values that the templates were given.
    pub computed: Map,
}

impl Traced {
    pub fn trace(&self) -> Option<&Trace> {
        self.execution.trace.as_ref()
    }
}

pub struct Renders<'a> {
    pub renderer: &'a Renderer<'a>,
    /// Values for the keys that the chart requires, until the user's own have been moved there.
    pub stand_ins: Vec<Write>,
    /// What the schema finds wrong even with no values, such as a required key.
    tolerated: Vec<ValuePath>,
    /// How many times the usual steps and bytes a marked render may take.
    allowance: u64,
    reader: RefCell<Reader>,
    /// Called before each render.
    on_render: &'a dyn Fn(),
}

impl<'a> Renders<'a> {
    /// `old` is what the old chart rendered, if this is the new one.
    pub fn new(renderer: &'a Renderer<'a>, old: Objects, on_render: &'a dyn Fn()) -> Self {
        let mut reader = Reader::default();
        reader.old = old;
        Self {
            renderer,
            stand_ins: Vec::new(),
            tolerated: Vec::new(),
            allowance: HEADROOM,
            reader: reader.into(),
            on_render,
        }
    }

    fn run(&self, values: &Map, trace: bool, checks_schema: bool) -> Result<Traced, Error> {
        self.run_with(values, Options { trace, ..self.renderer.options.clone() }, checks_schema)
    }

    fn run_within(&self, values: &Map, allowance: u64) -> Result<Traced, Error> {
        let mut options = Options { trace: false, ..self.renderer.options.clone() };
        options.limits.steps = options.limits.steps.min(USUAL_STEPS * allowance);
        options.limits.bytes = options.limits.bytes.min(USUAL_BYTES * allowance);
        self.run_with(values, options, false)
    }

    /// Limits marked renders to a few times what `values` take. A number's marker is large, and a chart that loops
    /// over its replicas would otherwise run for minutes.
    pub fn measure(&mut self, values: &Map) {
        let is_enough =
            |allowance: &u64| self.run_within(values, *allowance).is_ok_and(|it| it.execution.error.is_none());
        let enough = [1, 8, 64].into_iter().find(is_enough).unwrap_or(1 << 20);
        self.allowance = HEADROOM * enough;
    }

    fn run_with(&self, values: &Map, options: Options, checks_schema: bool) -> Result<Traced, Error> {
        (self.on_render)();
        let trace = options.trace;
        let mut history = if trace { History::recording() } else { History::default() };
        let values = values.deep_copy();
        self.stand_ins.iter().filter(|it| !is_taken(&values, &it.path.0)).for_each(|it| it.apply(&values));
        let resolved = resolve(self.renderer.chart, &values, &options, &mut history)?;
        let computed = coalesce(&resolved, &values, &mut history)?;
        if checks_schema && let Err(error) = validate(&resolved, &computed, &options) {
            let is_tolerated = |path: &ValuePath| self.tolerated.contains(path);
            if !matches!(&error.kind, ErrorKind::Schema(all) if all.iter().all(|it| is_tolerated(&it.path))) {
                return Err(error);
            }
        }
        let given = if trace { computed.deep_copy() } else { Map::new() };
        let execution = execute(&resolved, &computed, &options, &mut self.renderer.host());
        Ok(Traced { execution, history, computed: given })
    }

    fn read(&self, run: Result<Traced, Error>, markers: &Markers) -> Result<Objects, String> {
        let Execution { outputs, error, .. } = run.map_err(|error| error.to_string())?.execution;
        match error {
            Some(error) => Err(error.to_string()),
            None => self.reader.borrow_mut().read(&outputs, self.renderer.chart.helm(), markers),
        }
    }

    /// The objects that real values give, unless the chart refuses them.
    pub fn objects(&self, values: &Map) -> Option<Objects> {
        self.read(self.run(values, false, true), &Markers::default()).ok()
    }

    /// The objects that marked values give, or words that hint at the cause of a failure. No marker would get past a
    /// schema's patterns, so the schema is not checked.
    pub fn marked(&self, values: &Map, markers: &Markers) -> Result<Objects, String> {
        self.read(self.run_within(values, self.allowance), markers)
    }

    /// What the templates would be given.
    pub fn computed(&self, values: &Map) -> Option<Map> {
        let history = &mut History::default();
        coalesce(&resolve(self.renderer.chart, values, &self.renderer.options, history).ok()?, values, history).ok()
    }

    pub fn traced(&self, values: &Map) -> Option<Traced> {
        self.run(values, true, false).ok()
    }

    /// From now on, overlooks what the schema finds wrong with `values`.
    pub fn tolerate(&mut self, values: &Map) {
        if let Err(Error { kind: ErrorKind::Schema(violations), .. }) = self.run(values, false, true) {
            self.tolerated = violations.into_iter().map(|violation| violation.path).collect();
        }
    }

    /// Adds stand-ins for the empty values that the templates fail on. If that does not help, it adds none.
    pub fn supply_required(&mut self, values: &Map) -> Option<Objects> {
        let before = self.stand_ins.len();
        for _ in 0..MAX_STAND_INS {
            let Some(traced) = self.traced(values) else { break };
            if traced.execution.error.is_none() {
                match self.objects(values) {
                    Some(objects) => return Some(objects),
                    None => break,
                }
            }
            let Some(path) = missing_value(&traced).filter(|path| self.stand_ins.iter().all(|it| it.path != *path))
            else {
                break;
            };
            self.stand_ins.push(Write::new(path, "required".into()));
        }
        self.stand_ins.truncate(before);
        None
    }
}

/// The empty value that a render failed on.
pub fn missing_value(traced: &Traced) -> Option<ValuePath> {
    let trace = traced.trace()?;
    let (operands, guard) = trace.failure()?;
    let mut sources = trace.sources([operands], Reach::Data);
    sources.extend(
        trace
            .sources([guard], Reach::Control)
            .into_iter()
            .take(1)
            .flat_map(|test| trace.inputs(test).first().map(|tested| deciding(trace, *tested)).unwrap_or_default()),
    );
    let is_empty = |path: &ValuePath| match value_at(&traced.computed, &path.0) {
        None | Some(Value::Nil) => true,
        Some(value) => value.as_str().is_some_and(|text| text.is_empty()),
    };
    values_among(trace, &sources).into_iter().map(|(flow, _)| path_of(trace, flow)).find(is_empty)
}
