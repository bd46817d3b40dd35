//! Reads what the user pasted, with errors at their lines.

use chartroom_chart::{Chart, UserValues};
use chartroom_explain::unreadable;
use chartroom_model::{At, Finding, FindingKind, Severity, SourceKind};
use chartroom_protocol::{Inputs, Installed, PastText, Problem, ValuesFile};
use chartroom_review::input::{self, Error};
use serde_json::Value;

use crate::inputs;
use crate::stop::Stop;

pub fn unreadable_text(text: &PastText, error: Error) -> Problem {
    let line = match error {
        Error::Syntax { line, .. } | Error::NotAnObject(line) => line as u32,
        _ => 1,
    };
    let at = At::line(SourceKind::Values, text.name(), line);
    Finding::new(FindingKind::RenderError, Severity::Error, format!("in the {}: {error}", text.name())).at([at]).into()
}

pub fn objects(which: &PastText, text: &str) -> Result<Vec<Value>, Problem> {
    input::objects(text.as_bytes()).map_err(|error| unreadable_text(which, error))
}

/// A manifest may hold documents that are no objects, as Helm stores whatever a template wrote.
pub fn check_manifest(text: &str) -> Result<(), Problem> {
    match input::objects(text.as_bytes()) {
        Ok(_) => Ok(()),
        Err(Error::NotAnObject(_)) if text.contains("# Source: ") => Ok(()),
        Err(error) => Err(unreadable_text(&PastText::Manifest, error)),
    }
}

/// The files are named apart from the new side's, which often have the same names.
pub fn installed_values(installed: &Installed, chart: &Chart, show_secrets: bool) -> Result<UserValues, Problem> {
    let read = |file: &ValuesFile| {
        let which = PastText::Values(file.name.clone());
        let text = input::values(file.text.as_bytes()).map_err(|error| unreadable_text(&which, error))?;
        Ok(ValuesFile { name: which.name(), text: String::from_utf8_lossy(&text).into_owned().into() })
    };
    let values = installed.values.iter().map(read).collect::<Result<_, Problem>>()?;
    let inputs = Inputs { values, set: installed.set.clone(), ..Inputs::default() };
    inputs::user_values(UserValues::recording(), &inputs, chart.helm(), chart.files()).map_err(|stop| {
        if let Stop::Values(error) = &stop
            && let Some(file) = error.place.as_ref().and_then(|at| inputs.values.iter().find(|it| it.name == at.file))
        {
            return unreadable(error, SourceKind::Values, Some(file.text.as_bytes()), show_secrets).into();
        }
        Problem::new(format!("in the installed --set: {}", Problem::from(stop).message))
    })
}
