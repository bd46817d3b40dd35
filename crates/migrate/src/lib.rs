//! Rewrites a user's values for a new version of a chart, and mends them. Every change is proven by a render.
//!
//! It has no rules for any chart. It renders both versions with markers in place of values, and looks for the keys that
//! put each marker where it was.

mod effect;
mod files;
mod fixes;
pub mod how;
mod keys;
mod markers;
mod objects;
mod paths;
mod probe;
mod renders;
mod report;
mod search;

use std::cell::LazyCell;

use chartroom_explain::{OldKey, Renderer};
use chartroom_model::{NamedFile, Problem};

pub use fixes::{Fixer, ProvenFix};
pub use report::{MigratedValue, Migration, Outcome, Progress};
pub use search::Unrenderable;

/// Why there is no migration.
#[derive(Debug)]
pub enum Error {
    /// A chart does not render even with no values.
    Chart(Unrenderable),
    /// A file cannot be edited.
    File(Problem),
}

/// Moves the values of `new` from the keys of the chart of `old` to those of its own. They were read from `files`.
pub fn migrate(
    old: &Renderer,
    new: &Renderer,
    files: &[NamedFile],
    on_progress: &dyn Fn(Progress),
) -> Result<Migration, Error> {
    let mut decisions = search::decide(old, new, on_progress).map_err(Error::Chart)?;
    let editor = files::Files::new(files, &new.user, new.chart.helm());
    let without_comments = LazyCell::new(|| editor.without_comments());
    for decision in decisions.iter_mut().filter(|decision| decision.is_refused) {
        decision.words += match editor.position(decision.origin) {
            None => ". The new chart does not accept it",
            Some(file) if !without_comments.contains(&file) => {
                ". The new chart does not accept it, so it is commented out"
            }
            Some(_) if decision.outcome == Outcome::NoHome => {
                decision.edit.old_key = OldKey::Stays;
                ". The new chart does not accept it, and JSON has no comment to keep it in, so take it out yourself"
            }
            Some(_) => ". The new chart does not accept it, so it is removed",
        };
    }
    let moves: Vec<_> = decisions.iter().map(|it| it.edit.clone()).collect();
    let files = editor.rearranged(&moves).map_err(Error::File)?;
    let account = |decision: search::Decision| {
        let at = editor.place(decision.origin);
        let is_edited = !decision.edit.writes.is_empty() || decision.edit.old_key != OldKey::Stays;
        let is_flag = at.as_ref().is_none_or(|at| at.source != chartroom_model::SourceKind::Values);
        let advice = if is_edited && is_flag { ". It is not in a file, so make that change yourself" } else { "" };
        MigratedValue {
            message: format!("`{}` {}{advice}", decision.edit.from, decision.words),
            path: decision.edit.from.to_string(),
            to: decision.edit.writes.iter().map(|write| write.path.to_string()).collect(),
            is_open: decision.outcome == Outcome::NoHome || is_edited && is_flag,
            outcome: decision.outcome,
            at,
        }
    };
    Ok(Migration { values: decisions.into_iter().map(account).collect(), files, problem: None })
}
