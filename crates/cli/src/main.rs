//! The `chartroom` command.

mod commands;
mod flags;
mod host;
mod kubeconfig;
mod local;
mod report;
mod serve;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::flags::GlobalFlags;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Renders and explains Helm charts, exactly as Helm would
#[derive(Parser)]
#[command(name = "chartroom", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalFlags,
}

fn main() -> ExitCode {
    let matches = flags::like_helm(Arguments::command()).try_get_matches();
    let outcome = match matches.and_then(|mut matches| Arguments::from_arg_matches_mut(&mut matches)) {
        Ok(Arguments { command, global }) => command.run(&global),
        Err(usage) => {
            let _ = usage.print();
            // Helm exits with 1 where clap would with 2.
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    match outcome {
        Ok(status) => status,
        Err(error) => {
            report::error(&error);
            ExitCode::FAILURE
        }
    }
}
