//! Tells on standard error how an operation in a cluster is going.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;

use chartroom_agent::{Event, Progress};

use super::printable;

/// Warnings and waits are always told, and each write on a terminal or if `is_verbose`.
pub fn progress(is_verbose: bool) -> impl Fn(Event) + Send + Sync {
    let is_verbose = is_verbose || io::stderr().is_terminal();
    let warned = Mutex::new(HashSet::new());
    move |event| {
        let line = match event {
            Event::Warning { message } if warned.lock().is_ok_and(|mut all| all.insert(message.clone())) => {
                format!("Warning: {message}")
            }
            Event::Log { pod, container, text } => {
                format!("Logs for pod {pod}, container {container}:\n{}", text.trim_end())
            }
            Event::Object { object, progress, detail, .. }
                if is_verbose || matches!(progress, Progress::Waiting | Progress::Ready) =>
            {
                // The cause of a failure follows as the error.
                let detail = if detail.is_empty() || progress == Progress::Failed {
                    String::new()
                } else {
                    format!(" ({detail})")
                };
                format!("{:>9}  {object}{detail}", progress.to_string())
            }
            _ => return,
        };
        let _ = writeln!(io::stderr(), "{}", printable(&line));
    }
}
