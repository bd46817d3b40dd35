//! Why there is no render or review, and the one way in which that is told.

use chartroom_chart::{Error, ErrorKind};
use chartroom_model::{Finding, Problem, Side, SourceKind};
use chartroom_value::Str;

/// What went wrong. Placing its cause takes code that the lean worker lacks, so that waits for [`Failure::explain`].
pub struct Failure(Box<Cause>);

enum Cause {
    /// There is nothing more to find out.
    Known(Problem),
    /// A chart or values did not load. `text` is that of the file that the error names.
    Unreadable { error: Error, source: SourceKind, text: Option<Str> },
}

impl Failure {
    /// A chart or values that did not load. `text` is that of the file that the error names.
    pub fn unreadable(error: Error, source: SourceKind, text: Option<Str>) -> Self {
        Self(Box::new(Cause::Unreadable { error, source, text }))
    }

    /// Helm's words, with findings that place the cause.
    pub fn explain(self, show_secrets: bool) -> Problem {
        match *self.0 {
            Cause::Known(problem) => problem,
            Cause::Unreadable { error, source, text } => {
                let finding = chartroom_explain::unreadable(&error, source, text.as_deref(), show_secrets);
                let mut problem = Problem::from(finding);
                problem.findings.iter_mut().for_each(name_true_line);
                problem
            }
        }
    }

    /// Helm's words alone, with what the full worker could add.
    pub fn unexplained(self) -> Problem {
        match *self.0 {
            Cause::Known(problem) => problem,
            Cause::Unreadable { error, .. } => unexplained(&error),
        }
    }
}

/// Helm's message often names the line before a fault in YAML. The problem keeps that message, and its finding names
/// the line that it points at, and the slip on it if that is known.
fn name_true_line(finding: &mut Finding) {
    if let Some((at, slip)) = finding.at.first().zip(finding.cause.take()) {
        finding.message = format!("line {} of {} is not valid YAML: {slip}", at.line, at.file);
    }
    let named = finding.message.split_once("yaml: line ").and_then(|(_, rest)| rest.split_once(": "));
    if let Some((at, (_, cause))) = finding.at.first().zip(named).filter(|(at, (line, _))| at.line.to_string() != *line)
    {
        finding.message = format!("line {} of {} is not valid YAML: {cause}", at.line, at.file);
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(Box::new(Cause::Known(problem)))
    }
}

impl From<chartroom_review::Failure> for Failure {
    fn from(failure: chartroom_review::Failure) -> Self {
        Problem { findings: failure.findings, review: failure.review, ..Problem::new(failure.message) }.into()
    }
}

/// An error of the lean worker, with the name of what it would take to get further.
pub(crate) fn unexplained(error: &Error) -> Problem {
    let needs = match &error.kind {
        ErrorKind::Template(fault) if let chartroom_template::Failure::Needs(extra) = fault.failure => {
            extra.to_string()
        }
        _ => "explanations".into(),
    };
    Problem { needs: Some(needs), ..Problem::new(error) }
}

/// Says that `problem` is in what is installed. `whose` starts each of its messages.
pub(crate) fn on_installed_side(whose: &str, mut problem: Problem) -> Problem {
    for finding in &mut problem.findings {
        finding.at.iter_mut().for_each(|at| at.side = Side::Installed);
        finding.message.insert_str(0, whose);
    }
    problem.message.insert_str(0, whose);
    problem
}
