//! A template's error as data. Its `Display` is Helm's wording.

use std::ops::Range;

use bstr::ByteSlice;

use crate::Failure;

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// How many bytes of the line come before it.
    pub byte: u32,
}

impl Position {
    /// The place `offset` bytes into `text`.
    pub fn of(text: &[u8], offset: usize) -> Self {
        let before = &text[..offset.min(text.len())];
        let on_line = &before[memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1)..];
        Self {
            line: memchr::memchr_iter(b'\n', before).count() as u32 + 1,
            column: on_line.chars().count() as u32 + 1,
            byte: on_line.len() as u32,
        }
    }
}

/// One of the templates that were running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The name of its file, or `gotpl` for text given to `tpl`.
    pub file: String,
    /// Whether it is text given to `tpl`, whose lines are not those of any file.
    pub inline: bool,
    /// The name of the file or of the `define`.
    pub template: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The bytes of the expression in the file.
    pub range: Range<usize>,
    /// The expression, on one line.
    pub expression: String,
}

impl Frame {
    pub(crate) fn new(file: Option<&str>, template: &str, source: &[u8], range: Range<usize>) -> Self {
        let Position { line, column, .. } = Position::of(source, range.start);
        let text = String::from_utf8_lossy(source.get(range.clone()).unwrap_or_default());
        let expression = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let inline = file.is_none();
        let file = file.unwrap_or("gotpl").to_owned();
        Self { file, inline, template: template.to_owned(), line, column, range, expression }
    }
}

/// Why a template could not be parsed or run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{wording}")]
pub struct Error {
    /// What went wrong.
    pub failure: Failure,
    /// Where, outermost call first. The middle of a very long chain is left out.
    pub frames: Vec<Frame>,
    /// For a nil pointer, the expression that had no value, such as `.Values.ingress`.
    pub missing: Option<String>,
    pub(crate) wording: String,
}

impl Error {
    /// Whether a budget ran out.
    pub fn is_limit(&self) -> bool {
        matches!(self.failure, Failure::Limit(_))
    }

    /// Whether the chart itself asked for it, with `fail` or `required`.
    pub fn is_raised(&self) -> bool {
        matches!(self.failure, Failure::Raised(_))
    }

    pub(crate) fn new(failure: Failure, frames: Vec<Frame>, wording: String) -> Self {
        Self { failure, frames, missing: None, wording }
    }
}
