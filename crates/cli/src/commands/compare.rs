//! `chartroom compare`

use anyhow::{Context, Result, ensure};
use chartroom_model::Environment;
use chartroom_session::compare_environments;
use clap::{Args, ValueEnum};

use crate::flags::{GlobalFlags, RenderFlags, read_files};
use crate::{host, report};

#[derive(Args)]
pub struct Compare {
    /// An environment and its values files, which apply after those of -f; give two or more
    #[arg(long = "env", value_name = "NAME=FILE,FILE", required = true, value_parser = environment)]
    environments: Vec<Environment>,
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Show Secret data, and the values that flow into it
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    render: RenderFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

fn environment(text: &str) -> Result<Environment> {
    let (name, files) = (text.split_once('=').filter(|(name, _)| !name.is_empty()))
        .context("expected a name and its files, as in prod=common.yaml,prod.yaml, or defaults= for none")?;
    Ok((name.into(), files.split(',').filter(|file| !file.is_empty()).map(String::from).collect()))
}

impl Compare {
    pub fn run(mut self, global: &GlobalFlags) -> Result<()> {
        ensure!(self.environments.len() > 1, "give --env twice or more, once for each environment to compare");
        for (position, (name, _)) in self.environments.iter().enumerate() {
            ensure!(
                self.environments[..position].iter().all(|(other, _)| other != name),
                "two --env are called {name}"
            );
        }
        let (chart, mut spec) = self.render.read(global)?;
        let common: Vec<_> = spec.values.files.iter().map(|file| file.name.clone()).collect();
        for (name, files) in &mut self.environments {
            // Each is read once, since it may be a pipe.
            for file in &*files {
                if spec.values.files.iter().all(|known| known.name != *file) {
                    spec.values
                        .files
                        .extend(read_files(std::slice::from_ref(file)).with_context(|| format!("in {name}"))?);
                }
            }
            files.splice(..0, common.iter().cloned());
        }
        let table = compare_environments(
            &chart,
            &spec,
            &self.environments,
            &host::offline_env(self.show_secrets)?,
            self.show_secrets,
        )?;
        match self.output {
            Format::Json => report::json(&table),
            Format::Text => report::output(report::environments(&table).as_bytes()),
        }
    }
}
