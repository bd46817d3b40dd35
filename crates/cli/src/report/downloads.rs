//! The progress of downloads, on standard error.

use std::io::{self, IsTerminal, Write};

use chartroom_remote::Progress;

use super::printable;

const CLEAR_LINE: &str = "\r\x1b[K";

/// Prints notes, and on a terminal keeps one line up to date while a file arrives.
pub fn downloads() -> Box<dyn Fn(Progress<'_>) + Send + Sync> {
    let is_terminal = io::stderr().is_terminal();
    Box::new(move |progress| {
        let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
        let text = match progress {
            Progress::Note(line) => format!("{}\n", printable(line)),
            _ if !is_terminal => return,
            Progress::Receiving { name, received, total } => {
                let total = total.map(|total| format!(" of {}", megabytes(total))).unwrap_or_default();
                format!("{CLEAR_LINE}Downloading {name:.40}: {}{total}", megabytes(received))
            }
            Progress::Ended => CLEAR_LINE.into(),
        };
        let _ = io::stderr().write_all(text.as_bytes());
    })
}
