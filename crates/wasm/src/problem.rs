//! The core's errors, placed in the texts that the user can edit.

use chartroom_chart::{Error, ErrorKind, Place, Render, SourceKind};
use chartroom_protocol::{Inputs, Location, Problem, Source};
use chartroom_template::Failure;

/// The most places that a chain of includes is shown with.
const MAX_PLACES: usize = 6;

fn placed(error: &Error, source: impl FnOnce(String) -> Source) -> Problem {
    let problem = Problem::new(error);
    let Some(Place { file, line, .. }) = error.place.as_deref() else { return problem };
    let source = source(file.clone());
    let line = u32::try_from(*line).ok().filter(|&line| line > 0 && source != Source::Set);
    problem.at(source, line)
}

/// An error in reading or packing a chart.
pub fn of_chart(error: Error) -> Problem {
    placed(&error, Source::Chart)
}

/// An error in reading the user's values.
pub fn of_values(error: &Error, inputs: &Inputs) -> Problem {
    placed(
        error,
        |name| if inputs.values.iter().any(|file| file.name == name) { Source::Values(name) } else { Source::Set },
    )
}

/// What stopped `render`.
pub fn of_render(error: &Error, render: &Render) -> Problem {
    match &error.kind {
        ErrorKind::Template(cause) => {
            let frames = cause.frames.iter().rev().filter_map(|frame| {
                let file = render.resolved.as_ref()?.file_of(&frame.file)?;
                Some(Location { source: Source::Chart(file), line: Some(frame.line) })
            });
            let mut at: Vec<_> = frames.collect();
            at.dedup();
            at.truncate(MAX_PLACES);
            let needs = if let Failure::Needs(extra) = cause.failure { Some(extra.to_string()) } else { None };
            Problem { message: if at.is_empty() { error.to_string() } else { summary(cause) }, at, needs }
        }
        // A user's file may share its name with a chart's, so the name alone does not tell them apart.
        ErrorKind::Schema(violations) => {
            let mut problem = Problem::new(error.to_string().trim_end());
            let found = violations.iter().filter_map(|violation| render.sources.locate(violation.origin));
            problem.at = found.take(MAX_PLACES).map(|location| value_location(&location)).collect();
            problem.at.dedup();
            if problem.at.is_empty() { of_chart(error.clone()) } else { problem }
        }
        _ => of_chart(error.clone()),
    }
}

/// The cause and its expression. Helm's wording repeats the places, which the page shows as links.
fn summary(error: &chartroom_template::Error) -> String {
    let expression = error.frames.last().map(|frame| &frame.expression).filter(|text| !text.is_empty());
    match (&error.failure, &error.missing, expression) {
        (failure, Some(missing), _) => format!("{missing} has no value: {failure}"),
        (Failure::Message(message), None, Some(expression)) => format!("{message}\nat {expression}"),
        (failure, ..) => failure.to_string(),
    }
}

fn value_location(location: &chartroom_chart::Location<'_>) -> Location {
    let (name, line) = (location.source.name.clone(), u32::try_from(location.line_and_column().0).ok());
    match location.source.kind {
        SourceKind::Chart => Location { source: Source::Chart(name), line },
        SourceKind::File => Location { source: Source::Values(name), line },
        SourceKind::Set(_) => Location { source: Source::Set, line: None },
    }
}
