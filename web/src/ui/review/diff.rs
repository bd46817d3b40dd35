//! Line diffs, unified or side by side.

use chartroom_model::{DiffLine, Hunk, LineChange};
use yew::prelude::*;

use crate::ui::controls::use_paged;

const ROWS_PER_PAGE: usize = 400;

/// How changes are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Unified,
    Split,
    Fields,
}

enum Row<'a> {
    Heading(&'a str),
    One(Cell<'a>),
    Two([Option<Cell<'a>>; 2]),
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    /// Counts the lines of all hunks, from 0.
    number: usize,
    line: &'a DiffLine,
    /// The line that it replaces, or that replaces it.
    partner: Option<&'a str>,
}

/// `text` as its start, the part in which it differs from `other`, and its end. Words are kept whole.
fn difference<'a>(text: &'a str, other: &str) -> [&'a str; 3] {
    fn shared(own: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
        own.zip(other).take_while(|(own, other)| own == other).map(|(own, _)| own.len_utf8()).sum()
    }
    let start = text[..shared(text.chars(), other.chars())].trim_end_matches(char::is_alphanumeric);
    let rest = &text[start.len()..];
    let other = &other[start.len()..];
    let end =
        rest[rest.len() - shared(rest.chars().rev(), other.chars().rev())..].trim_start_matches(char::is_alphanumeric);
    [start, &rest[..rest.len() - end.len()], end]
}

fn cell(cell: Option<Cell>, on_comment: Option<&Callback<usize>>) -> Html {
    let Some(Cell { number, line, partner }) = cell else { return html!(<div class="line void" />) };
    let text = match partner.map(|partner| difference(&line.text, partner)) {
        Some([start, differing, end]) if start.contains(char::is_alphanumeric) && !differing.is_empty() => {
            html!(<>{start}<mark>{differing}</mark>{end}</>)
        }
        _ => (&line.text).into(),
    };
    let tag = match line.change {
        LineChange::Same => "div",
        LineChange::Removed => "del",
        LineChange::Added => "ins",
    };
    // A stop for Tab on every line would be hundreds. The Fields form has one for each change.
    let button = on_comment.map(|on_comment| {
        html!(<button class="add-comment" tabindex="-1" aria-label="Comment on this line" onclick={on_comment.reform(move |_| number)} />)
    });
    html!(<@{tag} class="line" data-line={number.to_string()}>{button}{text}</@>)
}

fn rows(hunks: &[Hunk], style: Style) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    let mut first = 0;
    for hunk in hunks {
        let numbered = |line, partner: Option<_>| Cell {
            number: first + hunk.lines.element_offset(line).unwrap_or_default(),
            line,
            partner: partner.filter(|it: &&DiffLine| it.change != LineChange::Same).map(|it| &*it.text),
        };
        let pairs = hunk.side_by_side().into_iter();
        let pairs = pairs.map(|[old, new]| [old.map(|it| numbered(it, new)), new.map(|it| numbered(it, old))]);
        rows.extend((first > 0 || !hunk.heading.is_empty()).then_some(Row::Heading(&hunk.heading)));
        if style == Style::Split {
            rows.extend(pairs.map(Row::Two));
        } else {
            let mut cells: Vec<_> = pairs.flatten().flatten().collect();
            cells.sort_unstable_by_key(|cell| cell.number);
            cells.dedup_by_key(|cell| cell.number);
            rows.extend(cells.into_iter().map(Row::One));
        }
        first += hunk.lines.len();
    }
    rows
}

#[derive(Properties, PartialEq)]
pub struct DiffProps {
    pub hunks: Vec<Hunk>,
    pub style: Style,
    /// What goes beneath lines, by their numbers.
    #[prop_or_default]
    pub threads: Vec<(usize, Html)>,
    #[prop_or_default]
    pub on_comment: Option<Callback<usize>>,
}

#[component]
pub fn Diff(DiffProps { hunks, style, threads, on_comment }: &DiffProps) -> Html {
    let cell = |line| cell(line, on_comment.as_ref());
    let beneath = |cells: &[Option<Cell>]| {
        let own = threads.iter().filter(|(number, _)| cells.iter().flatten().any(|cell| cell.number == *number));
        own.map(|(_, thread)| thread.clone()).collect::<Html>()
    };
    let draw = |row| match row {
        Row::Heading(heading) => html!(<div class="hunk">{heading}</div>),
        Row::One(only) => html!(<>{cell(Some(only))}{beneath(&[Some(only)])}</>),
        Row::Two([old, new]) => html!(<><div class="pair">{cell(old)}{cell(new)}</div>{beneath(&[old, new])}</>),
    };
    let rows = use_paged(rows(hunks, *style).into_iter().map(draw), ROWS_PER_PAGE);
    html!(<div class="diff">{rows}</div>)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_differing_part_is_whole_words() {
        assert_eq!(difference("image: app:1.10-slim", "image: app:1.12-slim"), ["image: app:1.", "10", "-slim"]);
        assert_eq!(difference("é: a", "é: a a"), ["é: ", "a", ""]);
        assert_eq!(difference("a: (hidden)", "a: (hidden)"), ["a: (hidden)", "", ""]);
    }
}
