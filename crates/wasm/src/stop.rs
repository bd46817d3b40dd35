//! Why a render gave no manifest.

use std::rc::Rc;

use chartroom_chart::{Chart, Error, ErrorKind, Render};
use chartroom_protocol::Problem;
use chartroom_template::Failure;

/// The stage that failed, with what it takes to say where.
pub enum Stop {
    /// There is no place to name.
    Plain(Problem),
    /// The chart did not load.
    Chart(Error),
    /// The `--set` field could not be split into flags.
    SetField(String),
    /// The user's values did not load.
    Values(Error),
    /// The render's manifest is this error.
    Render(Error, Rc<Chart>, Box<Render>),
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Plain(problem)
    }
}

/// Helm's words alone. Finding the cause takes the full worker.
impl From<Stop> for Problem {
    fn from(stop: Stop) -> Self {
        let (message, lacking) = match stop {
            Stop::Plain(problem) => return problem,
            Stop::SetField(message) => (message, None),
            Stop::Chart(error) | Stop::Values(error) | Stop::Render(error, ..) => (error.to_string(), lacking(&error)),
        };
        Self { needs: lacking.or(Some("explanations".into())), ..Self::new(message) }
    }
}

fn lacking(error: &Error) -> Option<String> {
    let ErrorKind::Template(cause) = &error.kind else { return None };
    if let Failure::Needs(extra) = cause.failure { Some(extra.to_string()) } else { None }
}
