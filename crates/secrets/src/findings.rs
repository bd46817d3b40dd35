//! Hides secrets in what is said about a render: findings, errors and comments.

use std::ops::Range;

use chartroom_model::{Comment, Excerpt, Finding, MASK, Privacy, Quote, words};

use crate::forms::{Reading, range_of};
use crate::known::Word;
use crate::mask::{Hidden, Mask, joined};
use crate::names::could_be_a_token;
use crate::search::{MIN_WORD_BYTES, stands_alone};

/// Longer lines of an excerpt are cut, around the mark if it is on them.
const MAX_WIDTH: usize = 160;
/// A value that a message cuts short is at most this long.
const MAX_CUT_BYTES: usize = 256;

impl Hidden {
    /// The starts of secrets that `text` has cut short, as Go's YAML errors and our own sentences do.
    fn cut_secrets(&self, text: &str) -> Vec<Range<usize>> {
        let ends = text.match_indices("...").chain(text.match_indices("…")).map(|(end, _)| end);
        let start_of = |end: usize| {
            let starts = end.saturating_sub(MAX_CUT_BYTES)..=end.checked_sub(MIN_WORD_BYTES)?;
            let is_start = |part: &str| self.known.search.secrets().iter().any(|secret| secret.starts_with(part));
            starts.map(|start| start..end).find(|range| text.get(range.clone()).is_some_and(is_start))
        };
        ends.filter_map(start_of).collect()
    }

    /// The secret parts of a line of the user's values, or of what a template wrote.
    fn in_line(&self, line: &str) -> Vec<Range<usize>> {
        let content = line.trim();
        let is_part = |secret: &String| secret.contains('\n') && secret.lines().any(|own| own.trim() == content);
        if !content.is_empty() && self.known.search.secrets().iter().any(is_part) {
            return vec![range_of(content, line)];
        }
        let is_key = |range: &Range<usize>| line[range.end..].starts_with(':');
        let words = self.words_in(line).map(|(range, _)| range).filter(|range| !is_key(range));
        words.chain(self.ranges(line, "", Reading::Config)).collect()
    }
}

/// All of a line of YAML but its indentation and its key. `None` if that leaves nothing that could be secret.
pub fn value_in(line: &str) -> Option<Range<usize>> {
    let content = line.trim_start_matches([' ', '\t', '-']);
    let key = content.split(|it: char| !it.is_alphanumeric() && !"._-/".contains(it)).next()?;
    let after_key = content[key.len()..].strip_prefix(':').filter(|_| !could_be_a_token(key));
    let value = after_key.filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t'])).unwrap_or(content).trim();
    let is_harmless = matches!(value, "true" | "false" | "null" | MASK) || !value.contains(char::is_alphanumeric);
    (!is_harmless).then(|| range_of(value, line))
}

/// A line of YAML of which nothing is known, with only its key left.
pub fn without_value(line: &str) -> String {
    Mask::none().covering(line, value_in(line).into_iter().collect())
}

impl Mask {
    /// One of our own sentences.
    pub fn sentence(&self, text: &str) -> String {
        let Some(hidden) = &self.hidden else { return text.into() };
        let found = hidden.known.search.find(text, Reading::Code).into_iter().map(|(range, _)| range);
        self.covering(text, found.chain(hidden.cut_secrets(text)).collect())
    }

    /// The words of Helm, a chart, the API server or a reviewer, which may quote any value.
    pub fn message(&self, text: &str) -> String {
        let Some(hidden) = &self.hidden else { return text.into() };
        let is_quoted = |range: &Range<usize>| {
            let is_key = text[range.end..].starts_with("\":");
            ['"', '\''].iter().any(|it| text[..range.start].ends_with(*it) && text[range.end..].starts_with(*it))
                && !is_key
        };
        let is_in_path = |range: &Range<usize>| {
            text[..range.start].ends_with(['.', '/']) || text[range.end..].starts_with([':', '/'])
        };
        let is_value = |range: &Range<usize>| text[..range.start].trim_end_matches(' ').ends_with([':', '=']);
        let is_meant = |(range, word): &(Range<usize>, &Word)| {
            is_quoted(range) || !is_in_path(range) && (word.is_sure || !word.is_plain && is_value(range))
        };
        let mut ranges = hidden.ranges(text, "", Reading::Prose);
        ranges.extend(hidden.words_in(text).filter(is_meant).map(|(range, _)| range));
        ranges.extend(hidden.cut_secrets(text));
        self.covering(text, ranges)
    }

    /// A finding as it may be shown. Every finding passes through this, even if nothing is hidden, since the lines of
    /// its excerpts can be cut only once their secrets have been found.
    pub fn finding(&self, mut finding: Finding) -> Finding {
        for quote in std::mem::take(&mut finding.quotes) {
            finding.message = self.without_quote(finding.message, &quote);
        }
        let is_others_words = finding.severity == chartroom_model::Severity::Error;
        for text in finding.cause.iter_mut().chain([&mut finding.message]) {
            *text = if is_others_words { self.message(text) } else { self.sentence(text) };
        }
        let objects = finding.object_ref.iter_mut().chain(&mut finding.related).map(|object| &mut object.name);
        objects.chain(&mut finding.object).chain(&mut finding.path).for_each(|name| *name = self.name(name));
        finding.excerpts.iter_mut().for_each(|excerpt| self.excerpt(excerpt));
        if let Some(fix) = &mut finding.fix {
            fix.title = self.sentence(&fix.title);
            let shows_secret = |hidden: &Hidden, text: &str| text.lines().any(|line| !hidden.in_line(line).is_empty());
            if self.hidden.iter().any(|hidden| fix.edits.iter().any(|edit| shows_secret(hidden, &edit.text))) {
                fix.edits.clear();
            }
        }
        finding
    }

    fn without_quote(&self, message: String, Quote { keys, value, text }: &Quote) -> String {
        let masked = self.value(keys.iter().map(String::as_str), value);
        if masked == *value || text.is_empty() {
            return message;
        }
        let mut result = String::new();
        let mut done = 0;
        for (start, _) in message.match_indices(&**text) {
            let end = start + text.len();
            if stands_alone(message.as_bytes(), &(start..end)) && !message[..start].ends_with('.') {
                result.extend([&message[done..start], &words::brief(&masked)]);
                done = end;
            }
        }
        result + &message[done..]
    }

    fn excerpt(&self, excerpt: &mut Excerpt) {
        let privacy = std::mem::take(&mut excerpt.privacy);
        if self.hidden.is_some() && matches!(privacy, Privacy::Values | Privacy::Unreadable) {
            let marked = excerpt.lines.get((excerpt.line - excerpt.first_line) as usize);
            excerpt.lines = marked.cloned().into_iter().collect();
            excerpt.first_line = excerpt.line;
        }
        for (number, line) in (excerpt.first_line..).zip(&mut excerpt.lines) {
            let ranges = self.hidden.as_ref().map(|hidden| match &privacy {
                Privacy::Chart => hidden.ranges(line, "", Reading::Code),
                Privacy::Output { secret_lines } if !secret_lines.contains(&number) => hidden.in_line(line),
                Privacy::Values => hidden.in_line(line),
                _ => value_in(line).into_iter().chain(hidden.ranges(line, "", Reading::Code)).collect(),
            });
            let ranges = joined(ranges.unwrap_or_default());
            let mut skipped = 0;
            if let Some(column) = excerpt.column.as_mut().filter(|_| number == excerpt.line) {
                // A mark within a secret moves to the start of its mask.
                let mark = line.char_indices().nth(column.saturating_sub(1) as usize).map_or(line.len(), |(at, _)| at);
                let mark = ranges.iter().find(|range| range.contains(&mark)).map_or(mark, |range| range.start);
                let before = ranges.iter().filter(|range| range.end <= mark).cloned().collect();
                let width = self.covering(&line[..mark], before).chars().count();
                skipped = if width >= MAX_WIDTH { width - MAX_WIDTH / 2 } else { 0 };
                *column = (width - skipped) as u32 + 1;
            }
            // A tab is one column wide here, and other controls must not reach a terminal.
            let visible = |character: char| match character {
                '\t' => '→',
                control if control.is_control() => char::REPLACEMENT_CHARACTER,
                other => other,
            };
            *line = self.covering(line, ranges).chars().skip(skipped).take(MAX_WIDTH).map(visible).collect();
        }
    }

    /// A reviewer's comment. `is_on_show` tells whether the masked review has a line.
    ///
    /// The line that a comment quotes may be from a time when secrets were shown, or were others. So unless it is on
    /// show anyway, only its key is kept.
    pub fn comment(&self, comment: &Comment, is_on_show: impl Fn(&str) -> bool) -> Comment {
        let mut comment = Comment { text: self.message(&comment.text), ..comment.clone() };
        let anchor = &mut comment.on;
        anchor.path = self.name(&anchor.path);
        anchor.line = self.text(&anchor.line, Reading::Config);
        if self.hidden.is_some() && !is_on_show(&anchor.line) {
            anchor.line = without_value(&anchor.line);
        }
        comment
    }
}
