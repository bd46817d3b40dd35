//! `chartroom values`

use anyhow::{Error, Result, bail};
use chartroom_chart::Render;
use chartroom_explain::Explainer;
use chartroom_model::ValueRow;
use chartroom_session::Job;
use chartroom_value::{Map, json, yaml};
use clap::{Args, ValueEnum};

use crate::flags::{GlobalFlags, RenderFlags};
use crate::report;

#[derive(Args)]
#[command(mut_arg("crds", |arg| arg.hide(true)))]
pub struct Values {
    /// Print only the user-supplied values
    #[arg(long)]
    user: bool,
    /// Say where each value comes from, or those under PATH
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "")]
    explain: Option<String>,
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
    #[command(flatten)]
    render: RenderFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Yaml,
    Json,
}

impl Values {
    /// Runs no template and checks no schema, since values matter most when those fail.
    pub fn run(mut self, global: &GlobalFlags) -> Result<()> {
        // In `values --explain ./chart` the word after the flag is the chart.
        if let Some(path) = self.explain.as_mut().filter(|path| !path.is_empty()) {
            self.render.reclaim_chart(path);
        }
        let job = self.render.job(global, if self.explain.is_some() { Job::new } else { Job::quick })?;
        if self.user && self.explain.is_none() {
            return self.print(job.user.values);
        }
        let render = Render::of_values(&job.chart, job.user.clone(), &job.options);
        report::warnings(&render.history.warnings);
        let explainer = Explainer::new(&job.chart, &render);
        if let Err(error) = &render.manifest {
            bail!(job.explain(job.renderer(), &render, error, false));
        }
        match &self.explain {
            Some(path) => self.explain(explainer.values(), path),
            None => self.print(render.computed_values.clone().unwrap_or_default()),
        }
    }

    fn print(&self, values: Map) -> Result<()> {
        let text = match self.output {
            Format::Yaml => yaml::to_yaml(&values.into()),
            Format::Json => json::to_json(&values.into(), json::Style::Compact),
        };
        let mut text = text.map_err(Error::msg)?;
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        report::output(&text)
    }

    fn explain(&self, mut rows: Vec<ValueRow>, path: &str) -> Result<()> {
        let path = path.strip_prefix(".Values").unwrap_or(path).trim_start_matches('.');
        // A list is one value, so a path into it asks for the list.
        let is_asked = |row: &ValueRow| {
            let within = row.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            path.is_empty() || within || path.strip_prefix(&row.path).is_some_and(|rest| rest.starts_with('['))
        };
        rows.retain(is_asked);
        if rows.is_empty() && !path.is_empty() {
            bail!("there is no value at {path}");
        }
        rows.retain(|row| row.changed || !self.user);
        match self.output {
            Format::Yaml => report::output(report::origins(&rows, !path.is_empty()).as_bytes()),
            Format::Json => report::json(&rows),
        }
    }
}
