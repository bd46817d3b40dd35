//! The commands, a file to each.

mod apply;
mod check;
mod compare;
mod completion;
mod dependency;
mod diff;
mod get;
mod history;
mod how;
mod install;
mod list;
mod migrate;
mod plan;
mod pull;
mod review;
mod rollback;
mod serve;
mod sync;
mod template;
mod uninstall;
mod upgrade;
mod values;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::flags::{Deferred, GlobalFlags};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Render a chart's manifests, as helm template does
    Template(Deferred<template::Template>),
    /// Print the values that a chart's templates see
    Values(Deferred<values::Values>),
    /// Report errors at their cause, and values that do nothing or are misread
    Check(Deferred<check::Check>),
    /// Print the fewest values that give a field of an object a value, as a render proves
    How(Deferred<how::How>),
    /// Print the fields in which environments differ, with the lines that decide them
    Compare(Deferred<compare::Compare>),
    /// Review an upgrade offline: what changes, what that does to the cluster, and why
    Diff(Deferred<diff::Diff>),
    /// Rewrite values files for a new version of their chart, as renders of both prove
    Migrate(Deferred<migrate::Migrate>),
    /// Review a change to a repository: each Flux, Argo CD, helmfile and Skaffold release, and each chart
    Review(Deferred<review::Review>),
    /// Bring the Helm releases of a skaffold.yaml up to date, upgrading those that changed
    Sync(Deferred<sync::Sync>),
    /// Open the playground on a chart, and follow its files as they are saved
    Serve(Deferred<serve::Serve>),
    /// Review an install or an upgrade against the cluster, with a server dry run
    Plan(Deferred<plan::Plan>),
    /// Carry out exactly what a saved plan holds
    Apply(Deferred<apply::Apply>),
    /// Install a chart, as helm install does
    Install(Deferred<install::Install>),
    /// Upgrade a release, as helm upgrade does, or only if something changed
    Upgrade(Deferred<upgrade::Upgrade>),
    /// Return a release to an earlier revision
    Rollback(Deferred<rollback::Rollback>),
    /// Delete a release's objects and records
    #[command(aliases = ["del", "delete", "un"])]
    Uninstall(Deferred<uninstall::Uninstall>),
    /// Print a release's values, manifest, notes or hooks
    #[command(subcommand)]
    Get(get::Get),
    /// Print a release's revisions
    #[command(alias = "hist")]
    History(Deferred<history::History>),
    /// List releases
    #[command(alias = "ls")]
    List(Deferred<list::List>),
    /// Download a chart from a repository, a registry or a URL
    Pull(Deferred<pull::Pull>),
    /// Fetch a chart's dependencies into its charts/ folder
    #[command(subcommand, aliases = ["dep", "dependencies"])]
    Dependency(dependency::Dependency),
    /// Print the script that completes chartroom's commands and flags in a shell
    Completion(Deferred<completion::Completion>),
}

impl Command {
    pub fn run(self, global: &GlobalFlags) -> Result<ExitCode> {
        match self {
            Self::Template(Deferred(command)) => command.run(global)?,
            Self::Values(Deferred(command)) => command.run(global)?,
            Self::Compare(Deferred(command)) => command.run(global)?,
            Self::Sync(Deferred(command)) => command.run(global)?,
            Self::Serve(Deferred(command)) => command.run(global)?,
            Self::Pull(Deferred(command)) => command.run(global)?,
            Self::Dependency(command) => command.run(global)?,
            Self::Apply(Deferred(command)) => command.run(global)?,
            Self::Install(Deferred(command)) => command.run(global)?,
            Self::Upgrade(Deferred(command)) => command.run(global)?,
            Self::Rollback(Deferred(command)) => command.run(global)?,
            Self::Uninstall(Deferred(command)) => command.run(global)?,
            Self::Get(command) => command.run(global)?,
            Self::History(Deferred(command)) => command.run(global)?,
            Self::List(Deferred(command)) => command.run(global)?,
            Self::Completion(Deferred(command)) => command.run(Arguments::command())?,
            Self::Plan(Deferred(command)) => return command.run(global),
            Self::How(Deferred(command)) => return command.run(global),
            Self::Check(Deferred(command)) => return command.run(global),
            Self::Migrate(Deferred(command)) => return command.run(global),
            Self::Review(Deferred(command)) => return command.run(global),
            Self::Diff(Deferred(command)) => return command.run(global),
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Renders and explains Helm charts, exactly as Helm would
#[derive(Parser)]
#[command(name = "chartroom", version)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: GlobalFlags,
}
