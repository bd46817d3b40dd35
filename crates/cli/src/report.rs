//! What goes to standard output and standard error.

use std::io::{self, Write};

use anyhow::{Context, Result};
use chartroom_chart::{Error, ErrorKind, Place};

/// Writes a command's whole output at once. A reader that stops early, as `head` does, is no error.
pub fn output(text: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write the output"),
    }
}

pub fn warnings(warnings: &[String]) {
    for warning in warnings {
        let _ = writeln!(io::stderr(), "Warning: {warning}");
    }
}

/// Prints Helm's wording, and then the true place of the fault, which that often leaves out.
pub fn error(error: &anyhow::Error) {
    let place = error.downcast_ref().and_then(place).map(|place| format!("\n  at {place}")).unwrap_or_default();
    let _ = writeln!(io::stderr(), "Error: {}{place}", format!("{error:#}").trim_end());
}

fn place(error: &Error) -> Option<String> {
    let Place { file, line, column } = error.place.as_deref()?;
    Some(match (&error.kind, line, column) {
        (ErrorKind::Manifest { line, .. }, ..) => format!("line {line} of the output of {file} (--debug prints it)"),
        (_, 0, _) => file.clone(),
        (_, _, 0) => format!("{file}:{line}"),
        _ => format!("{file}:{line}:{column}"),
    })
}
