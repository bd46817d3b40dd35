//! Why a text could not be read, both in Go's words and with the true place of the fault.

use std::fmt;

use bstr::ByteSlice;

use crate::MAX_DEPTH;

/// A bound that a reader will not go past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadLimit {
    /// See [`MAX_DEPTH`].
    Nesting,
    /// Aliases copy too much of a YAML document.
    Aliases,
}

/// A fault in YAML, JSON or TOML. It displays as Go's error, whose line number is often not the fault's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The line of the fault, from 1.
    pub line: u32,
    /// Its column in characters, from 1.
    pub column: u32,
    /// The cause, in a few words.
    pub message: String,
    /// The bound that the text passed, if that is all that is wrong.
    pub limit: Option<ReadLimit>,
    go_text: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.go_text)
    }
}

impl std::error::Error for SyntaxError {}

/// A [`SyntaxError`] that has yet to learn its line and column.
#[derive(Debug)]
pub(crate) struct Fault {
    pub offset: usize,
    pub message: String,
    pub go_text: String,
    pub limit: Option<ReadLimit>,
}

impl Fault {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { offset, go_text: message.clone(), message, limit: None }
    }

    pub fn too_deep(offset: usize) -> Self {
        let message = format!("nested deeper than the limit of {MAX_DEPTH} levels");
        Self { limit: Some(ReadLimit::Nesting), ..Self::new(offset, message) }
    }

    /// Puts `prefix` before Go's text.
    pub fn wrap(mut self, prefix: &str) -> Self {
        self.go_text.insert_str(0, prefix);
        self
    }

    pub fn locate(self, text: &[u8]) -> SyntaxError {
        let before = &text[..self.offset.min(text.len())];
        let line_start = before.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let line = before.find_iter("\n").count() as u32 + 1;
        let column = before[line_start..].chars().filter(|&character| character != '\u{feff}').count() as u32 + 1;
        SyntaxError { line, column, message: self.message, limit: self.limit, go_text: self.go_text }
    }
}
