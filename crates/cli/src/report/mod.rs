//! What goes to standard output and standard error.

mod downloads;
mod environments;
mod findings;
mod origins;
mod progress;
pub mod releases;
mod repository;
mod review;

use std::io::{self, Write};

use anyhow::{Context, Result};
use chartroom_model::{FindingKind, Problem};
pub use downloads::downloads;
pub use environments::environments;
pub use findings::{findings, printable, tally};
pub use origins::origins;
pub use progress::progress;
pub use repository::repository;
pub use review::review;
use serde::Serialize;

/// Writes a command's whole output at once. A reader that stops early, as `head` does, is no error.
pub fn output(text: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write the output"),
    }
}

pub fn json(data: &impl Serialize) -> Result<()> {
    output((serde_json::to_string_pretty(data)? + "\n").as_bytes())
}

pub fn warnings(warnings: &[String]) {
    for warning in warnings {
        let _ = writeln!(io::stderr(), "Warning: {}", printable(warning));
    }
}

pub fn fixed(fixes: &[String]) {
    for fix in fixes {
        let _ = writeln!(io::stderr(), "Fixed {}", printable(fix));
    }
}

/// A warning that must stand out in a long log.
pub fn alarm(warning: &str) {
    let _ = writeln!(io::stderr(), "\nWARNING: {}\n", printable(warning));
}

/// Prints Helm's wording, and then the true place of the fault, which that often leaves out.
pub fn error(error: &anyhow::Error) {
    let wording = format!("{error:#}");
    let mut text = format!("Error: {}\n", wording.trim_end());
    let placed = error.downcast_ref::<Problem>().map(|problem| &problem.findings);
    let in_cluster = error.downcast_ref::<chartroom_agent::Error>();
    for finding in placed.or(in_cluster.map(|error| &error.findings)).into_iter().flatten() {
        let is_repeated = finding.kind == FindingKind::RenderError || finding.message == wording;
        if !is_repeated || !wording.contains(&finding.message) {
            text += &format!("\nCause: {}\n", finding.message);
        }
        text += &findings::details(finding);
    }
    if let Some(advice) = in_cluster.and_then(|error| error.advice.as_ref()) {
        text += &format!("\n{advice}\n");
    }
    let _ = io::stderr().write_all(printable(&text).as_bytes());
}
