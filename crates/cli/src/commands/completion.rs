//! `chartroom completion`

use anyhow::Result;
use clap::{Arg, Args, Command};
use clap_complete::Shell;

use crate::report;

#[derive(Args)]
#[command(after_help = "\
To install it:
  bash        echo 'eval \"$(chartroom completion bash)\"' >> ~/.bashrc
  zsh         chartroom completion zsh > \"${fpath[1]}/_chartroom\"
  fish        chartroom completion fish > ~/.config/fish/completions/chartroom.fish
  powershell  chartroom completion powershell >> $PROFILE")]
pub struct Completion {
    /// The shell that will run the script
    shell: Shell,
}

impl Completion {
    pub fn run(&self, mut command: Command) -> Result<()> {
        command.build();
        // The generator panics if it cannot write, as when a pipe is closed.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut with_bare_switches(command), "chartroom", &mut script);
        report::output(&script)
    }
}

/// A switch may take `=false`, but a shell would offer that for the next word.
fn with_bare_switches(command: Command) -> Command {
    let bare = |arg: Arg| if arg.get_action().takes_values() { arg } else { arg.num_args(0) };
    command.mut_args(bare).mut_subcommands(with_bare_switches)
}
