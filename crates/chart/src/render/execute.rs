//! Runs every template of the enabled charts, in Helm's order.

use std::collections::BTreeMap;
use std::rc::Rc;

use chartroom_template::{Context, Engine, Host, Trace};
use chartroom_value::{Map, MapType, Value};

use super::builtins;
use crate::files::base_name;
use crate::load::LazyTemplate;
use crate::values::table_at;
use crate::{Error, ErrorKind, Options, Resolved};

/// What one template wrote.
#[derive(Clone, Debug)]
pub struct Output {
    /// The template's name, such as `shop/charts/cache/templates/service.yaml`.
    pub template: String,
    /// Its path among the chart's files.
    pub file: String,
    /// The rendered text.
    pub text: Rc<Vec<u8>>,
}

impl Output {
    /// Whether it is text for people. Helm takes any name that ends this way for notes.
    pub fn is_notes(&self) -> bool {
        self.template.ends_with("NOTES.txt")
    }
}

/// What running the templates gave.
pub struct Execution {
    /// The text of each template that ran to its end, in the order of their names.
    pub outputs: Vec<Output>,
    /// Present if [`Options::trace`] asked for it.
    pub trace: Option<Trace>,
    /// What stopped the run.
    pub error: Option<Error>,
}

/// Runs the templates on what [`crate::coalesce`] gave. They may change `values`.
pub fn execute(chart: &Resolved, values: &Map, options: &Options, host: &mut dyn Host) -> Execution {
    execute_without(&[], chart, values, options, host)
}

/// [`execute`], as if the chart lacked the templates with these names. That shows what the others would write.
pub fn execute_without(
    skipped: &[String],
    chart: &Resolved,
    values: &Map,
    options: &Options,
    host: &mut dyn Host,
) -> Execution {
    execute_some(skipped, &|_| true, chart, values, options, host)
}

/// [`execute`] for the templates that `runs` picks by name. They can still include the others.
pub fn execute_only(
    runs: &dyn Fn(&str) -> bool,
    chart: &Resolved,
    values: &Map,
    options: &Options,
    host: &mut dyn Host,
) -> Execution {
    execute_some(&[], runs, chart, values, options, host)
}

fn execute_some(
    skipped: &[String],
    runs: &dyn Fn(&str) -> bool,
    chart: &Resolved,
    values: &Map,
    options: &Options,
    host: &mut dyn Host,
) -> Execution {
    let helm = chart.helm;
    let mut gatherer = Gatherer {
        release: builtins::release(&options.release),
        capabilities: options.capabilities.to_value(helm),
        jobs: BTreeMap::new(),
    };
    gatherer.add(chart, values.clone(), true);
    skipped.iter().for_each(|name| _ = gatherer.jobs.remove(name));
    // Deepest first and then in reverse, so that the top chart's definitions replace its subcharts'.
    let mut jobs: Vec<_> = gatherer.jobs.into_iter().collect();
    jobs.sort_by_cached_key(|(name, _)| name.matches('/').count());
    jobs.reverse();

    let mut engine = Engine::new(Context::new(helm, host, options.limits, options.extras));
    if options.trace {
        engine.trace(values);
    }
    engine.watch(options.watcher.clone());
    let mut outputs = Vec::new();
    let mut run = || {
        jobs.iter().try_for_each(|(name, job)| engine.add(name, job.template.get()))?;
        for (name, job) in jobs.iter().filter(|(name, _)| !is_partial(name) && runs(name)) {
            let base_path = format!("{}/templates", job.chart.full_path);
            let template = Map::from_iter([("Name", Value::from(&**name)), ("BasePath", base_path.into())]);
            job.dot.insert("Template", template.with_type(MapType::Values(helm)));
            let text = Rc::new(engine.render(name, &job.dot)?);
            outputs.push(Output {
                template: name.clone(),
                file: format!("{}{}", job.chart.package.folder, job.file),
                text,
            });
        }
        Ok(())
    };
    let error = run().err().map(|error| locate(error, chart));
    outputs.sort_unstable_by(|a, b| a.template.cmp(&b.template));
    Execution { outputs, trace: engine.finish(), error }
}

/// Places an error at the innermost frame that is in one of the chart's files.
fn locate(error: chartroom_template::Error, chart: &Resolved) -> Error {
    let place = error
        .frames
        .iter()
        .rev()
        .filter(|frame| !frame.inline)
        .find_map(|frame| Some((chart.file_of(&frame.file)?, frame.line, frame.column)));
    let wording = error.to_string();
    let error = Error::new(ErrorKind::Template(Box::new(error)), wording);
    match place {
        Some((file, line, column)) => error.at(&file, line as usize, column as usize),
        None => error,
    }
}

fn is_partial(name: &str) -> bool {
    base_name(name).starts_with('_')
}

struct Job<'a> {
    chart: &'a Resolved,
    file: &'a str,
    template: &'a LazyTemplate,
    /// One for each chart, so that what a template sets on `.` reaches the next.
    dot: Map,
}

struct Gatherer<'a> {
    release: Value,
    capabilities: Value,
    jobs: BTreeMap<String, Job<'a>>,
}

impl<'a> Gatherer<'a> {
    /// Adds the templates of `chart` and its subcharts, and returns its `.`.
    fn add(&mut self, chart: &'a Resolved, values: Map, is_root: bool) -> Map {
        let subcharts = Map::new();
        for subchart in &chart.subcharts {
            let section = table_at(&values, &subchart.name).unwrap_or_default();
            subcharts.insert(&*subchart.name, self.add(subchart, section, false));
        }
        let with_methods = MapType::Values(chart.helm);
        let dot = Map::from_iter([
            ("Chart", builtins::chart(chart, is_root)),
            ("Files", builtins::files(&chart.package.files)),
            ("Release", self.release.clone()),
            ("Capabilities", self.capabilities.clone()),
            ("Values", values.with_type(with_methods).into()),
            ("Subcharts", subcharts.into()),
        ]);
        for (file, template) in &chart.package.templates {
            if is_partial(file) || !chart.metadata().is_library() {
                let job = Job { chart, file, template, dot: dot.clone().with_type(with_methods) };
                self.jobs.insert(format!("{}/{file}", chart.full_path), job);
            }
        }
        dot
    }
}
