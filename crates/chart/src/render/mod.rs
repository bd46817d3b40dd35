//! From a chart and values to manifests.

mod builtins;
mod execute;
mod hook;
mod images;
mod import;
mod manifest;
mod options;
mod resolve;
mod resolved;
mod split;
mod stored;
mod switches;

use chartroom_template::{Host, Trace};
use chartroom_value::Map;
pub use execute::{Execution, Output, execute, execute_only, execute_without};
pub use hook::{Hook, HookEvent};
pub use images::ImageReference;
pub use manifest::{Document, Manifest, Selection, write_document};
pub(crate) use options::satisfies;
pub use options::{Options, Release};
pub use resolve::resolve;
pub use resolved::Resolved;
pub use split::split_documents;

use crate::{Chart, Error, History, Result, Sources, UserValues, coalesce, validate};

/// What a render gave. When a stage fails, the results of the earlier ones are still here.
pub struct Render {
    /// What every origin in these values refers to.
    pub sources: Sources,
    /// Warnings and, if the user's values were recording, every merge.
    pub history: History,
    /// What the user supplied.
    pub user_values: Map,
    /// The enabled charts.
    pub resolved: Option<Resolved>,
    /// What the templates were given, before any of them changed it.
    pub computed_values: Option<Map>,
    /// The text of each template that ran to its end, in the order of their names.
    pub outputs: Vec<Output>,
    /// Present if [`Options::trace`] asked for it and the templates were reached.
    pub trace: Option<Trace>,
    /// The documents, or what stopped the render.
    pub manifest: Result<Manifest>,
}

/// Does what `helm template` does.
pub fn render(chart: &Chart, user: UserValues, options: &Options, host: &mut dyn Host) -> Render {
    let mut render = Render::start(chart, user);
    render.manifest = render.run(chart, options, host);
    render
}

impl Render {
    /// Goes only as far as the computed values, so the manifest is empty unless it holds an error.
    pub fn of_values(chart: &Chart, user: UserValues, options: &Options) -> Self {
        let mut render = Self::start(chart, user);
        render.manifest = render.compute_values(chart, options).map(|_| Manifest::default());
        render
    }

    fn start(chart: &Chart, user: UserValues) -> Self {
        Self {
            sources: chart.sources().followed_by(&user.sources),
            history: user.history,
            user_values: user.values,
            resolved: None,
            computed_values: None,
            outputs: Vec::new(),
            trace: None,
            manifest: Ok(Manifest::default()),
        }
    }

    /// The templates get the values that this returns, since a copy would not share maps where Helm's values do.
    fn compute_values(&mut self, chart: &Chart, options: &Options) -> Result<(Resolved, Map)> {
        let resolved = resolve(chart, &self.user_values, options, &mut self.history)?;
        self.resolved = Some(resolved.clone());
        let values = coalesce(&resolved, &self.user_values, &mut self.history)?;
        self.computed_values = Some(values.deep_copy());
        Ok((resolved, values))
    }

    fn run(&mut self, chart: &Chart, options: &Options, host: &mut dyn Host) -> Result<Manifest> {
        options.check_installable(chart)?;
        let (resolved, values) = &self.compute_values(chart, options)?;
        validate(resolved, values, options).map_err(|error| blame_value(error, &self.sources))?;
        options.check_kube_version(chart)?;
        let Execution { outputs, trace, error } = execute(resolved, values, options, host);
        self.outputs = outputs;
        self.trace = trace;
        let mut manifest = error.map_or_else(|| Manifest::collect(chart, resolved, &self.outputs), Err)?;
        manifest.use_images(&options.images);
        Ok(manifest)
    }
}

/// Points a schema error at the line that set the first value at fault.
fn blame_value(error: Error, sources: &Sources) -> Error {
    let crate::ErrorKind::Schema(violations) = &error.kind else { return error };
    let mut pending: Vec<_> = violations.iter().rev().collect();
    while let Some(violation) = pending.pop().filter(|_| error.place.is_none()) {
        pending.extend(violation.causes.iter().rev());
        if let Some(location) = sources.locate(violation.origin).filter(|_| violation.causes.is_empty()) {
            let (line, column) = location.line_and_column();
            return error.at(&location.source.name, line, column);
        }
    }
    error
}
