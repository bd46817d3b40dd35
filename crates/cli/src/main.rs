//! The `chartroom` command.

mod commands;
mod docs;
mod flags;
mod host;
mod local;
mod report;
mod repository;
mod serve;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use crate::commands::Arguments;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let status = run();
    // A usual exit first has the allocator hand back its pages one by one, which the kernel does sooner by itself.
    if let (Ok(()), Some(code)) = (io::stdout().flush(), (0..=u8::MAX).find(|&code| status == code.into())) {
        signal_hook::low_level::exit(code.into());
    }
    status
}

fn run() -> ExitCode {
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
