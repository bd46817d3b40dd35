//! `chartroom completion`

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Arguments, report};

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
    pub fn run(&self) -> Result<()> {
        // The generator panics if it cannot write, as when a pipe is closed.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "chartroom", &mut script);
        report::output(&script)
    }
}
