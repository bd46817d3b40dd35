//! Explains a render from its history and its trace: where each value and each line comes from, which values do
//! nothing, and what caused an error.
//!
//! Render with [`chartroom_chart::UserValues::recording`] and [`chartroom_chart::Options::trace`] for the whole story.
//! Without them the answers are shorter, but still true.

mod crds;
mod errors;
mod fields;
mod findings;
mod inspector;
mod lines;
mod paths;
mod places;
mod record;
mod renderer;
mod secrets;
mod syntax;
mod typing;
mod usage;
mod validation;
mod values;
mod versions;

use std::cell::{OnceCell, RefCell};

use chartroom_chart::{Chart, Render};
use chartroom_secrets::Mask;
use chartroom_value::Origin;
pub use crds::{Crds, CustomKinds};
pub use errors::unreadable;
pub use fields::{FieldFinder, field_range};
pub use inspector::{Inspector, search_files};
pub use lines::{AffectedDocument, deciding, values_among};
pub use paths::{entry_at, keys, leaves, path_of, remove_at};
pub use record::release_record;
pub use renderer::{Lookup, Renderer, seeded_host, unstructured};
use rustc_hash::FxHashMap;
pub use usage::Unused;
pub use validation::{checked_json, clause, refusal_finding};
pub use values::{Edit, EditError, Move, NewValue, OldKey, ValuesEditor, Write, apply_edits};

/// Answers questions about one render.
pub struct Explainer<'a> {
    chart: &'a Chart,
    render: &'a Render,
    crds: Option<&'a Crds>,
    show_secrets: bool,
    /// Where the lines of each source start, by the source's first origin.
    line_starts: RefCell<FxHashMap<Origin, Vec<usize>>>,
    /// The sources from this origin on are those of the installed side.
    first_installed: Option<Origin>,
    mask: OnceCell<Mask>,
}

impl<'a> Explainer<'a> {
    /// For a `render` of `chart`.
    pub fn new(chart: &'a Chart, render: &'a Render) -> Self {
        Self {
            chart,
            render,
            crds: None,
            show_secrets: false,
            line_starts: RefCell::default(),
            first_installed: None,
            mask: OnceCell::new(),
        }
    }

    /// Whether findings may quote Secret data and the values that flow into it.
    pub fn showing_secrets(self, show_secrets: bool) -> Self {
        Self { show_secrets, ..self }
    }

    /// Says that the sources from `origin` on hold installed values, which an upgrade carries over.
    pub fn with_installed_from(self, origin: Origin) -> Self {
        Self { first_installed: Some(origin), ..self }
    }
}
