//! The commands, a file to each.

mod check;
mod dependency;
mod diff;
mod pull;
mod serve;
mod template;
mod values;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use crate::flags::GlobalFlags;

#[derive(Subcommand)]
pub enum Command {
    /// Render a chart's manifests, as helm template does
    Template(template::Template),
    /// Print the values that a chart's templates see
    Values(values::Values),
    /// Report errors at their cause, and values that do nothing or are misread
    Check(check::Check),
    /// Review an upgrade offline: what changes, what that does to the cluster, and why
    Diff(diff::Diff),
    /// Open the playground on a chart, and follow its files as they are saved
    Serve(serve::Serve),
    /// Download a chart from a repository, a registry or a URL
    Pull(pull::Pull),
    /// Fetch a chart's dependencies into its charts/ folder
    #[command(subcommand, aliases = ["dep", "dependencies"])]
    Dependency(dependency::Dependency),
}

impl Command {
    pub fn run(self, global: &GlobalFlags) -> Result<ExitCode> {
        match self {
            Self::Template(command) => command.run(global)?,
            Self::Values(command) => command.run(global)?,
            Self::Serve(command) => command.run(global)?,
            Self::Pull(command) => command.run(global)?,
            Self::Dependency(command) => command.run(global)?,
            Self::Check(command) => return command.run(global),
            Self::Diff(command) => return command.run(global),
        }
        Ok(ExitCode::SUCCESS)
    }
}
