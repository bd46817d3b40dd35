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
mod secrets;
mod typing;
mod usage;
mod values;
mod versions;

use std::cell::{OnceCell, RefCell};

use chartroom_chart::{Chart, Options, Render};
use chartroom_model::Finding;
use chartroom_template::Host;
pub use errors::unreadable;
pub use lines::AffectedDocument;
pub use paths::{entry_at, leaves, path_of, remove_at};
pub use secrets::{Secrets, looks_secret};
pub use usage::Unused;
pub use values::{EditError, remove_value, set_value};

/// How to render again. A claim about what a value does is tested that way before it is made.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    /// The options of the render that is being explained.
    pub options: &'a Options,
    /// Makes a host that gives the same clock, randomness and lookups as that render's did.
    pub host: &'a dyn Fn() -> Box<dyn Host + 'a>,
}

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
    pub fn findings(&self, replay: Replay<'_>) -> Vec<Finding> {
        let mut findings = self.errors();
        findings.extend(self.unused(replay).iter().map(Unused::finding));
        findings.extend(self.misreadings());
        findings.extend(self.version_differences(replay));
        findings.sort_by_key(|finding| finding.severity);
        findings
    }
}
