//! Moves values to a new version of their chart.

use std::rc::Rc;

use chartroom_chart::Chart;
use chartroom_migrate::{Error, Migration, Progress, Unrenderable};
use chartroom_model::{Problem, RenderEnv, RenderSpec};

use crate::failure::on_installed_side;
use crate::job::Job;

/// Rewrites the files of `spec`, which were written for the chart `old`, for the chart `new`.
///
/// The files come back unmasked, since they are the user's own and are to be saved.
pub fn migrate(
    old: &Rc<Chart>,
    new: &Rc<Chart>,
    spec: &RenderSpec,
    env: &RenderEnv,
    on_progress: &dyn Fn(Progress),
) -> Result<Migration, Problem> {
    let job =
        |chart: &Rc<Chart>, spec| Job::new(chart.clone(), spec, env.clone()).map_err(|failure| failure.explain(false));
    let old_job = job(old, spec)?;
    let new_job = job(new, spec)?;
    let refusal = |job: &Job| problem_of(job).unwrap_or_else(|| Problem::new("the chart does not render"));
    let mut migration =
        match chartroom_migrate::migrate(&old_job.renderer(), &new_job.renderer(), &spec.values.files, on_progress) {
            Ok(migration) => migration,
            Err(Error::Chart(Unrenderable::Old)) => {
                return Err(on_installed_side("the old chart: ", refusal(&old_job)));
            }
            Err(Error::Chart(Unrenderable::New)) => return Err(refusal(&new_job)),
            Err(Error::File(problem)) => return Err(problem),
        };
    let mut migrated = spec.clone();
    migrated.values.files.clone_from(&migration.files);
    migration.problem = problem_of(&job(new, &migrated)?);
    Ok(migration)
}

/// Why `job` does not render.
fn problem_of(job: &Job) -> Option<Problem> {
    let render = job.render();
    let error = render.manifest.as_ref().err()?;
    Some(job.explain(job.renderer(), &render, error, false))
}
