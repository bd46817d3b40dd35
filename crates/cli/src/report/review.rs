//! A review for a terminal.

use std::env;
use std::io::{self, IsTerminal};

use chartroom_model::{
    Action, DiffLine, Fact, FieldChange, Finding, Hunk, LineChange, ObjectReview, Review, Severity, Topic, Weight,
};
use chartroom_review::report::short;

use super::findings::{entries, printable};

/// The width of two columns when they do not go to a terminal.
const DEFAULT_WIDTH: usize = 160;
const MIN_COLUMN: usize = 20;
/// Longer lists of objects or of a CRD's fields end in a count.
const MAX_LISTED: usize = 6;
/// A longer name in the summary does not push the others' values aside.
const MAX_NAME_WIDTH: usize = 44;

/// Each is its code for a terminal.
#[derive(Clone, Copy)]
enum Style {
    Plain = 0,
    Strong = 1,
    Quiet = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

struct Page {
    text: String,
    has_colour: bool,
    /// The width of each side, if diffs have two.
    column: Option<usize>,
}

/// The summary, the findings, the changes, and last the verdict again, which is what stays on the screen. Where the
/// upgrade fails, the findings say why before anything else.
pub fn review(review: &Review, side_by_side: bool) -> String {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_colour = !is_set("NO_COLOR") && (io::stdout().is_terminal() || is_set("CLICOLOR_FORCE"));
    let column = side_by_side.then(|| (width().saturating_sub(9) / 2).max(MIN_COLUMN));
    let mut page = Page { text: String::new(), has_colour, column };
    page.line(Style::Strong, &review.summary.title);
    let summary = &review.summary;
    let fails = summary.severity == Some(Severity::Error);
    page.line(if fails { Style::Red } else { Style::Plain }, &format!("{}.", summary.headline));
    if !summary.caution.is_empty() {
        page.line(if fails { Style::Red } else { Style::Yellow }, &summary.caution);
    }
    let (details, findings): (Vec<_>, Vec<_>) = review.findings.iter().cloned().partition(Finding::is_usual_restart);
    let (causes, findings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|it| fails && it.severity != Severity::Info);
    page.findings(&causes);
    summary.topics.iter().for_each(|topic| page.topic(topic));
    page.findings(&findings);
    page.section("Values", &review.value_changes, |page, change| {
        let [old, new] = [&change.old, &change.new].map(|value| short(value.as_ref()));
        page.line(Style::Plain, &format!("  {}: {old} -> {new}", change.path));
    });
    page.section("Changes", &Vec::from_iter(review.weighing(Weight::Real)), |page, object| page.object(object));
    page.section("Different on every upgrade", &Vec::from_iter(review.weighing(Weight::Unstable)), |page, object| {
        page.object(object)
    });
    page.section("Folded", &review.folded, |page, fold| page.line(Style::Plain, &format!("  {}", fold.summary)));
    page.findings(&details);
    page.section("Hooks that will run", &review.hooks, |page, hook| {
        page.line(Style::Plain, &format!("  {}: {} (weight {})", hook.event, hook.object, hook.weight));
        hook.hunks.iter().for_each(|hunk| page.hunk(hunk));
    });
    page.section("NOTES.txt", &review.notes, Page::hunk);
    page.section("Custom resource definitions", &review.crds, |page, crd| {
        page.line(Style::Plain, &format!("  {}: {}", crd.name, crd.summary));
        page.list(Style::Red, "- ", &crd.removed_fields);
        page.list(Style::Green, "+ ", &crd.added_fields);
    });
    page.section("Not known", &review.assumptions, |page, assumption| {
        page.line(Style::Plain, &format!("  {}", assumption.why));
        page.list(Style::Quiet, "", &assumption.objects);
    });
    page.text.push('\n');
    page.line(Style::Strong, &review.summary.verdict);
    page.text
}

pub(super) fn width() -> usize {
    let of_terminal = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0);
    env::var("COLUMNS").ok().and_then(|it| it.parse().ok()).or_else(of_terminal).map_or(DEFAULT_WIDTH, usize::from)
}

impl Page {
    fn paint(&self, style: Style, text: &str) -> String {
        let text = printable(text).replace('\n', " ");
        match style {
            Style::Plain => text,
            _ if !self.has_colour => text,
            _ => format!("\x1b[{}m{text}\x1b[0m", style as u8),
        }
    }

    fn line(&mut self, style: Style, text: &str) {
        self.text += &self.paint(style, text.trim_end());
        self.text.push('\n');
    }

    fn section<T>(&mut self, title: &str, items: &[T], write: impl Fn(&mut Self, &T)) {
        if !items.is_empty() {
            self.text.push('\n');
            self.line(Style::Strong, title);
            items.iter().for_each(|item| write(self, item));
        }
    }

    fn findings(&mut self, findings: &[Finding]) {
        for entry in entries(findings) {
            let style = match entry.severity {
                Severity::Error => Style::Red,
                Severity::Warning => Style::Yellow,
                Severity::Info => Style::Quiet,
            };
            self.text += &format!("\n{}: {}", self.paint(style, &entry.heading), printable(&entry.text));
        }
    }

    fn topic(&mut self, Topic { title, shown, facts, .. }: &Topic) {
        let (first, rest) = facts.split_at(*shown);
        self.text.push('\n');
        if first.is_empty() {
            self.text += &self.paint(Style::Strong, title);
            return self.line(Style::Plain, &format!(": {}", rest.len()));
        }
        self.line(Style::Strong, title);
        let widths = first.iter().map(|fact| fact.name.chars().count());
        let width = widths.filter(|width| *width <= MAX_NAME_WIDTH).max().unwrap_or_default();
        first.iter().for_each(|fact| self.fact(fact, width));
        if !rest.is_empty() {
            self.line(Style::Quiet, &format!("  and {} more", rest.len()));
        }
    }

    fn fact(&mut self, fact: &Fact, width: usize) {
        let sides = [(Style::Red, &fact.old), (Style::Green, &fact.new)];
        let sides: Vec<_> = sides.iter().filter_map(|(style, side)| Some(self.paint(*style, side.as_ref()?))).collect();
        self.text += &self.paint(Style::Plain, &format!("  {:width$}  ", fact.name));
        self.text += &sides.join(" -> ");
        match &*fact.note {
            note if !fact.is_change() || note.is_empty() => self.hanging(note, width + 4),
            note => self.line(Style::Quiet, &format!("  ({note})")),
        }
    }

    /// Goes on with a line that has `indentation` columns so far, and breaks it between words.
    fn hanging(&mut self, text: &str, indentation: usize) {
        let room = width().saturating_sub(indentation).max(MIN_COLUMN);
        let mut line = String::new();
        for word in text.split_inclusive(' ') {
            if !line.is_empty() && line.chars().count() + word.chars().count() > room {
                self.line(Style::Plain, &std::mem::take(&mut line));
                self.text += &" ".repeat(indentation);
            }
            line += word;
        }
        self.line(Style::Plain, &line);
    }

    fn list(&mut self, style: Style, sign: &str, items: &[String]) {
        items.iter().take(MAX_LISTED).for_each(|item| self.line(style, &format!("    {sign}{item}")));
        if items.len() > MAX_LISTED {
            self.line(Style::Quiet, &format!("    and {} more", items.len() - MAX_LISTED));
        }
    }

    fn object(&mut self, object: &ObjectReview) {
        let (style, action) = match object.action {
            Action::Create => (Style::Green, "create"),
            Action::Delete => (Style::Red, "delete"),
            Action::None if !object.fields.is_empty() => (Style::Yellow, "drift"),
            other => (Style::Yellow, other.name()),
        };
        let outcome = if object.refused { ", which fails" } else { "" };
        self.text += &format!("\n{} ", self.paint(style, &format!("{action} {}{outcome}", object.object)));
        self.line(Style::Quiet, &format!("({})", object.template));
        let is_bare = object.hunks.is_empty() && object.notable_fields().next().is_none();
        if is_bare || object.refused || matches!(object.action, Action::Delete | Action::Keep) {
            self.line(Style::Plain, &format!("  {}", object.why));
        }
        object.hunks.iter().for_each(|hunk| self.hunk(hunk));
        object.notable_fields().for_each(|field| self.field(field));
    }

    fn field(&mut self, field: &FieldChange) {
        let path = if field.path.is_empty() { "the whole object" } else { &field.path };
        self.line(Style::Plain, &format!("  * {path}: {}", field.why));
        let sides = [
            ("old manifest", &field.old),
            ("live", &field.live),
            ("new manifest", &field.new),
            ("result", &field.result),
        ];
        for (side, value) in sides {
            self.text += &self.paint(Style::Quiet, &format!("      {side:14}"));
            self.line(Style::Plain, &short(value.as_ref()));
        }
    }

    fn hunk(&mut self, hunk: &Hunk) {
        self.line(Style::Quiet, &format!("  @@ {}", hunk.heading));
        let Some(column) = self.column else {
            for line in &hunk.lines {
                let (style, sign) = look(line);
                self.line(style, &format!("  {sign} {}", line.text));
            }
            return;
        };
        for row in hunk.side_by_side() {
            let sides = row.map(|line| line.map(|line| (look(line), line.text.chars().collect::<Vec<_>>())));
            let length = sides.iter().flatten().map(|(_, text)| text.len()).max().unwrap_or_default();
            for start in (0..length.max(1)).step_by(column) {
                let [left, right] = [(&sides[0], column + 2), (&sides[1], 0)].map(|(side, width)| {
                    let Some(((style, sign), text)) = side else { return " ".repeat(width) };
                    let part: String = text.iter().skip(start).take(column).collect();
                    self.paint(
                        *style,
                        &format!("{:width$}", format!("{} {part}", if start == 0 { *sign } else { ' ' })),
                    )
                });
                self.text += format!("  {left} | {right}").trim_end();
                self.text.push('\n');
            }
        }
    }
}

fn look(line: &DiffLine) -> (Style, char) {
    match line.change {
        LineChange::Same => (Style::Plain, ' '),
        LineChange::Removed => (Style::Red, '-'),
        LineChange::Added => (Style::Green, '+'),
    }
}
