//! The template engine's tests.

mod format;
mod snippets;
mod support;
