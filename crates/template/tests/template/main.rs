//! The template engine's tests.

mod extras;
mod format;
mod growth;
mod jinja;
mod jinja_trace;
mod snippets;
mod support;
