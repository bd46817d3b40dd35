//! Keeps users' text as text in each format.

use std::fmt::Write;

use chartroom_model::words::{count, cut};
use chartroom_model::{Hunk, LineChange};

/// A line of a diff is cut here.
const MAX_LINE_CHARACTERS: usize = 400;

/// The format of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For a comment on a pull request.
    Markdown,
    /// One file that needs no other.
    Html,
}

impl Format {
    /// Character references are the one escape that Markdown reads both in its own text and within HTML tags.
    pub(super) fn escape(self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for character in text.chars() {
            match (character, self) {
                ('&', _) => escaped += "&amp;",
                ('<', _) => escaped += "&lt;",
                ('>', _) => escaped += "&gt;",
                ('"' | '\'', Self::Html)
                | ('\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@', Self::Markdown) => {
                    _ = write!(escaped, "&#{};", u32::from(character));
                }
                ('\n', Self::Markdown) => escaped.push(' '),
                _ => escaped.push(visible(character)),
            }
        }
        escaped
    }

    /// Inline code.
    pub(super) fn code(self, text: &str) -> String {
        let is_tame = |character: char| !character.is_control() && !"`|<".contains(character);
        match self {
            _ if text.is_empty() => String::new(),
            Self::Markdown if text.chars().all(is_tame) => format!("`{text}`"),
            _ => format!("<code>{}</code>", self.escape(text)),
        }
    }

    /// A sentence that has names and values between backticks.
    pub(super) fn sentence(self, text: &str) -> String {
        let parts = text.split('`').enumerate();
        parts.map(|(index, part)| if index % 2 == 0 { self.escape(part) } else { self.code(part) }).collect()
    }

    /// A block that holds a unified diff.
    pub(super) fn diff(self, hunks: &[Hunk], max_lines: usize) -> String {
        let mut lines = Vec::new();
        for hunk in hunks {
            lines.push(format!("@@ {}", hunk.heading).trim_end().to_owned());
            lines.extend(hunk.lines.iter().map(|line| {
                let sign = match line.change {
                    LineChange::Same => ' ',
                    LineChange::Removed => '-',
                    LineChange::Added => '+',
                };
                format!("{sign}{}", cut(&line.text, MAX_LINE_CHARACTERS))
            }));
        }
        if lines.len() > max_lines {
            let more = lines.split_off(max_lines).len();
            lines.push(format!("@@ and {}", count(more, "more line")));
        }
        let text: String = lines.join("\n").chars().map(visible).collect();
        match self {
            Self::Html => format!("<pre>{}</pre>", self.escape(&text)),
            Self::Markdown => {
                let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
                let fence = "`".repeat(longest_run.max(2) + 1);
                format!("{fence}diff\n{text}\n{fence}")
            }
        }
    }
}

/// A report may be printed to a terminal, which controls could drive.
fn visible(character: char) -> char {
    if character.is_control() && !matches!(character, '\n' | '\t') { char::REPLACEMENT_CHARACTER } else { character }
}
