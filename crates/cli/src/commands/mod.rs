//! The commands, a file to each.

mod apply;
mod check;
mod completion;
mod dependency;
mod diff;
mod get;
mod history;
mod install;
mod list;
mod plan;
mod pull;
mod rollback;
mod serve;
mod sync;
mod template;
mod uninstall;
mod upgrade;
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
    /// Bring the Helm releases of a skaffold.yaml up to date, upgrading those that changed
    Sync(sync::Sync),
    /// Open the playground on a chart, and follow its files as they are saved
    Serve(serve::Serve),
    /// Review an install or an upgrade against the cluster, with a server dry run
    Plan(plan::Plan),
    /// Carry out exactly what a saved plan holds
    Apply(apply::Apply),
    /// Install a chart, as helm install does
    Install(install::Install),
    /// Upgrade a release, as helm upgrade does, or only if something changed
    Upgrade(upgrade::Upgrade),
    /// Return a release to an earlier revision
    Rollback(rollback::Rollback),
    /// Delete a release's objects and records
    #[command(aliases = ["del", "delete", "un"])]
    Uninstall(uninstall::Uninstall),
    /// Print a release's values, manifest, notes or hooks
    #[command(subcommand)]
    Get(get::Get),
    /// Print a release's revisions
    #[command(alias = "hist")]
    History(history::History),
    /// List releases
    #[command(alias = "ls")]
    List(list::List),
    /// Download a chart from a repository, a registry or a URL
    Pull(pull::Pull),
    /// Fetch a chart's dependencies into its charts/ folder
    #[command(subcommand, aliases = ["dep", "dependencies"])]
    Dependency(dependency::Dependency),
    /// Print the script that completes chartroom's commands and flags in a shell
    Completion(completion::Completion),
}

impl Command {
    pub fn run(self, global: &GlobalFlags) -> Result<ExitCode> {
        match self {
            Self::Template(command) => command.run(global)?,
            Self::Values(command) => command.run(global)?,
            Self::Sync(command) => command.run(global)?,
            Self::Serve(command) => command.run(global)?,
            Self::Pull(command) => command.run(global)?,
            Self::Dependency(command) => command.run(global)?,
            Self::Apply(command) => command.run(global)?,
            Self::Install(command) => command.run(global)?,
            Self::Upgrade(command) => command.run(global)?,
            Self::Rollback(command) => command.run(global)?,
            Self::Uninstall(command) => command.run(global)?,
            Self::Get(command) => command.run(global)?,
            Self::History(command) => command.run(global)?,
            Self::List(command) => command.run(global)?,
            Self::Completion(command) => command.run()?,
            Self::Plan(command) => return command.run(global),
            Self::Check(command) => return command.run(global),
            Self::Diff(command) => return command.run(global),
        }
        Ok(ExitCode::SUCCESS)
    }
}
