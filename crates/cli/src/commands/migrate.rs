//! `chartroom migrate`

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Result, ensure};
use chartroom_session::{MigratedValue, Migration, Progress, migrate};
use clap::Args;

use crate::flags::{GlobalFlags, RenderFlags};
use crate::{host, local, report};

/// The exit status when some value is left for the user to decide.
const INCOMPLETE: u8 = 2;

#[derive(Args)]
#[command(mut_arg("arguments", |arg| arg.value_name("[NAME] OLD_CHART NEW_CHART").help(
    "The release's name, if any, the chart that the values were written for, and the one to move them to"
)))]
pub struct Migrate {
    /// Edit the -f files in place, instead of printing the one file
    #[arg(long)]
    write: bool,
    /// The version of OLD_CHART, if that is in a repository or a registry
    #[arg(long, value_name = "CONSTRAINT")]
    old_version: Option<String>,
    #[command(flatten)]
    render: RenderFlags,
}

impl Migrate {
    pub fn run(mut self, global: &GlobalFlags) -> Result<ExitCode> {
        let names: Vec<_> = self.render.values.files().collect();
        ensure!(!names.is_empty(), "name the values file to migrate with -f");
        ensure!(self.write || names.len() == 1, "only one file can be printed; add --write to edit several in place");
        if self.write {
            local::check_editable(names)?;
        }
        let (old_name, old_flags) = self.render.take_old_chart(self.old_version.clone())?;
        let (new, spec) = self.render.read(global)?;
        let old = Rc::new(old_flags.load_beside(&old_name, &new)?);

        let is_watched = io::stderr().is_terminal();
        let show = |Progress { renders, settled, total }| {
            if is_watched {
                let _ = write!(io::stderr(), "\r{settled} of {total} values decided, in {renders} renders");
            }
        };
        let migration = migrate(&old, &new, &spec, &host::offline_env(false)?, &show);
        if is_watched {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
        let migration = migration?;
        match &migration.files[..] {
            [only] if !self.write => report::output(only.content.bytes())?,
            files => local::save_edited(&spec.values.files, files)?,
        }
        let _ = io::stderr().write_all(report::printable(&account(&migration)).as_bytes());
        if let Some(problem) = &migration.problem {
            report::error(&anyhow::Error::from(problem.clone()).context("the new chart still does not render"));
        }
        Ok(ExitCode::from(if migration.is_complete() { 0 } else { INCOMPLETE }))
    }
}

/// A line for each value. Those that need a decision come last, where a terminal still shows them.
fn account(migration: &Migration) -> String {
    let mut values: Vec<_> = migration.values.iter().collect();
    values.sort_by_key(|value| value.outcome);
    let line = |value: &&MigratedValue| {
        let place = value.at.as_ref().map(|at| format!(" ({at})")).unwrap_or_default();
        format!("{:>10}: {}{place}\n", value.outcome.label(), value.message)
    };
    values.iter().map(line).collect::<String>() + &migration.tally() + "\n"
}
