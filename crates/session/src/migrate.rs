//! Moves values to a new version of their chart.

use std::rc::Rc;

use chartroom_chart::Chart;
use chartroom_migrate::{Error, Migration, Progress, Unrenderable};
use chartroom_model::{NamedFile, Problem, ReleaseName, RenderEnv, RenderSpec, Strategy, UpgradeSpec, ValuesSpec};
use chartroom_value::{Value, yaml};

use crate::failure::on_installed_side;
use crate::installed::without_titles;
use crate::job::Job;
use crate::reviewer::Reviewer;

const NO_OLD_CHART: &str = "Migrating needs the installed chart, to see where each value lands now.";

/// The migration of an upgrade's values.
#[derive(Clone, Debug)]
pub struct UpgradeMigration {
    /// The new files, and what became of each value.
    pub migration: Migration,
    /// The files before it, in the same order.
    pub source: Vec<NamedFile>,
    /// Whether those are the installed values, which stand in when the upgrade gives none.
    pub is_from_installed: bool,
    /// Whether the upgrade's strategy passes the installed values on as well, under their old keys.
    pub keeps_old_keys: bool,
}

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

impl Reviewer {
    /// Rewrites the values of an upgrade, which were written for the installed chart, for `chart`.
    pub fn migrate(
        &mut self,
        chart: &Rc<Chart>,
        spec: &UpgradeSpec,
        on_progress: &dyn Fn(Progress),
    ) -> Result<UpgradeMigration, Problem> {
        let (job, old) = self.sides(chart, spec, false)?;
        let old = old.ok_or_else(|| Problem::new(NO_OLD_CHART))?;
        let is_from_installed = job.user.values.is_empty();
        let values = if is_from_installed { self.installed_values(chart, spec)? } else { spec.render.values.clone() };
        let mut render = RenderSpec { values: readable(values)?, options: spec.render.options.clone() };
        let release = &job.options.release;
        render.options.release =
            ReleaseName { name: Some(release.name.clone()), namespace: Some(release.namespace.clone()) };
        Ok(UpgradeMigration {
            migration: migrate(&old, chart, &render, &self.env, on_progress)?,
            is_from_installed: is_from_installed && !render.values.files.is_empty(),
            source: render.values.files,
            keeps_old_keys: matches!(spec.flags.strategy, Strategy::ReuseValues | Strategy::ResetThenReuseValues),
        })
    }

    /// The deployed values as files. Those that the user gave are preferred, since they have comments.
    fn installed_values(&mut self, chart: &Rc<Chart>, spec: &UpgradeSpec) -> Result<ValuesSpec, Problem> {
        let installed = &spec.installed;
        let deployed = self.history(chart, spec, false)?.deployed().map(|record| record.values.user.clone());
        let Some(values) = deployed.filter(|values| !values.is_empty()) else { return Ok(ValuesSpec::default()) };
        if installed.steps.is_empty() && installed.release.is_none() && installed.values.settings.is_empty() {
            return Ok(installed.values.clone());
        }
        let text = yaml::to_yaml(&Value::Map(values)).map_err(Problem::new)?;
        let file = NamedFile { name: "values.yaml".into(), content: text.to_vec().into() };
        Ok(ValuesSpec { files: vec![file], ..ValuesSpec::default() })
    }
}

/// Takes out the title of what `helm get values` printed. Any other file stays as it is, with its byte order mark.
fn readable(mut values: ValuesSpec) -> Result<ValuesSpec, Problem> {
    let untitled = without_titles(&values)?.files;
    for (file, untitled) in values.files.iter_mut().zip(untitled) {
        if file.content.bytes().strip_prefix("\u{feff}".as_bytes()) != Some(untitled.content.bytes()) {
            *file = untitled;
        }
    }
    Ok(values)
}

/// Why `job` does not render.
fn problem_of(job: &Job) -> Option<Problem> {
    let render = job.render();
    let error = render.manifest.as_ref().err()?;
    Some(job.explain(job.renderer(), &render, error, false))
}
