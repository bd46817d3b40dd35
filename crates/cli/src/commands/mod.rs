//! The commands, a file to each.

mod template;
mod values;

use anyhow::Result;
use clap::Subcommand;

use crate::flags::GlobalFlags;

#[derive(Subcommand)]
pub enum Command {
    /// Render a chart's manifests, as helm template does
    Template(template::Template),
    /// Print the values that a chart's templates see
    Values(values::Values),
}

impl Command {
    pub fn run(self, global: &GlobalFlags) -> Result<()> {
        match self {
            Self::Template(command) => command.run(global),
            Self::Values(command) => command.run(global),
        }
    }
}
