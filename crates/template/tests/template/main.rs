//! The template engine's tests.

mod format;
mod growth;
mod snippets;
mod support;
