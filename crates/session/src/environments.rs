//! Compares what one chart deploys with several sets of values files.

use std::rc::Rc;

use chartroom_chart::Chart;
use chartroom_model::{Environment, EnvironmentTable, Problem, RenderEnv, RenderSpec};
use chartroom_review::RenderedEnvironment;

use crate::failure::Failure;
use crate::job::Job;

/// The fields in which `environments` differ. Each takes its files from those of `spec`, and all of its settings.
pub fn compare_environments(
    chart: &Rc<Chart>,
    spec: &RenderSpec,
    environments: &[Environment],
    env: &RenderEnv,
    show_secrets: bool,
) -> Result<EnvironmentTable, Problem> {
    let within =
        |name: &str, problem: Problem| Problem { message: format!("in {name}: {}", problem.message), ..problem };
    let mut jobs = Vec::new();
    for (name, files) in environments {
        let spec = RenderSpec { values: spec.values.with_files(files), options: spec.options.clone() };
        let job = Job::new(chart.clone(), &spec, env.clone());
        jobs.push((name, job.map_err(|failure| within(name, failure.explain(show_secrets)))?));
    }
    let mut rendered = Vec::new();
    for (name, job) in &jobs {
        let render = job.renderer().traced();
        if let Err(error) = &render.manifest {
            return Err(within(name, job.explain(job.renderer(), &render, error, show_secrets)));
        }
        rendered.push(RenderedEnvironment { name, renderer: job.renderer(), render });
    }
    chartroom_review::compare_environments(&rendered, show_secrets)
        .map_err(|failure| Failure::from(failure).explain(show_secrets))
}
