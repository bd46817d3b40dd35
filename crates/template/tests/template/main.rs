//! The template engine's tests.

mod extras;
mod format;
mod growth;
mod snippets;
mod support;
