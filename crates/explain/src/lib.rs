//! Explains a render from its history and its trace: where each value and each line comes from, which values do
//! nothing, and what caused an error.
//!
//! Render with [`chartroom_chart::UserValues::recording`] and [`chartroom_chart::Options::trace`] for the whole story.
//! Without them the answers are shorter, but still true.

mod errors;
mod excerpt;
mod lines;
mod paths;
mod places;
mod renderer;
mod secrets;
mod typing;
mod usage;
mod values;
mod versions;

use std::cell::{OnceCell, RefCell};

use chartroom_chart::{Chart, Render};
use chartroom_model::Finding;
pub use errors::unreadable;
pub use lines::{AffectedDocument, deciding, values_among};
pub use paths::{entry_at, leaves, path_of, remove_at};
pub use renderer::{Lookup, Renderer, seeded_host, unstructured};
pub use secrets::{Secrets, looks_secret};
pub use usage::Unused;
pub use values::{Edit, EditError, Move, NewValue, OldKey, ValuesEditor, Write, apply_edits};

/// Answers questions about one render.
pub struct Explainer<'a> {
    chart: &'a Chart,
    render: &'a Render,
    show_secrets: bool,
    line_starts: RefCell<places::LineStarts>,
    secrets: OnceCell<Secrets>,
}

impl<'a> Explainer<'a> {
    /// For a `render` of `chart`.
    pub fn new(chart: &'a Chart, render: &'a Render) -> Self {
        Self { chart, render, show_secrets: false, line_starts: RefCell::default(), secrets: OnceCell::new() }
    }

    /// Whether findings may quote Secret data and the values that flow into it.
    pub fn showing_secrets(self, show_secrets: bool) -> Self {
        Self { show_secrets, ..self }
    }

    /// Everything that the user should know, worst first.
    pub fn findings(&self, renderer: &Renderer) -> Vec<Finding> {
        let mut findings = self.errors();
        findings.extend(self.unused(renderer).iter().map(Unused::finding));
        findings.extend(self.misreadings());
        findings.extend(self.version_differences(renderer));
        findings.sort_by_key(|finding| finding.severity);
        findings
    }
}
