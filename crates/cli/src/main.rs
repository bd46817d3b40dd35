//! The `chartroom` command.

mod commands;
mod docs;
mod flags;
mod host;
mod local;
mod report;
mod repository;
mod serve;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use crate::commands::Arguments;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
