//! Findings for a terminal.

use std::fmt::Write;

use chartroom_model::{Excerpt, Finding, Severity};

/// More findings than this with one cause are told as one.
const MAX_REPEATS: usize = 3;

/// Text from a chart or from values, without the controls that could drive a terminal.
pub fn printable(text: &str) -> String {
    let is_safe = |it: char| !it.is_control() || matches!(it, '\n' | '\t');
    text.chars().map(|it| if is_safe(it) { it } else { char::REPLACEMENT_CHARACTER }).collect()
}

/// A finding, or several with one cause, ready to print.
pub struct Entry {
    pub severity: Severity,
    /// Such as `error[schema]`.
    pub heading: String,
    /// The message, and the lines under it.
    pub text: String,
}

pub fn entries(findings: &[Finding]) -> Vec<Entry> {
    let entry = |finding: &Finding, text| Entry {
        severity: finding.severity,
        heading: format!("{}[{}]", finding.severity.name(), finding.kind.name()),
        text,
    };
    let mut entries = Vec::new();
    for group in Finding::by_cause(findings) {
        match &group[0].cause {
            Some(cause) if group.len() > MAX_REPEATS => {
                let mut text = format!("{} values: {cause}\n", group.len());
                for finding in &group {
                    let place = finding.at.first().map(|at| format!("  ({at})")).unwrap_or_default();
                    _ = writeln!(text, "  {}{place}", finding.path.as_deref().unwrap_or_default());
                }
                entries.push(entry(group[0], text));
            }
            _ => entries.extend(group.iter().map(|it| entry(it, format!("{}\n{}", it.message, details(it))))),
        }
    }
    entries
}

/// Each finding with its places and excerpts.
pub fn findings(findings: &[Finding]) -> String {
    entries(findings).iter().map(|entry| printable(&format!("{}: {}\n", entry.heading, entry.text))).collect()
}

/// The lines under a finding's message.
pub fn details(finding: &Finding) -> String {
    let mut text: String = finding.at.iter().map(|at| format!("  at {at}\n")).collect();
    if let Some(fix) = &finding.fix {
        _ = writeln!(text, "  {}: {}", if fix.switches_on { "fix, if you want it" } else { "fix" }, fix.title);
    }
    finding.excerpts.iter().for_each(|it| write_excerpt(&mut text, it));
    text
}

fn write_excerpt(text: &mut String, excerpt: &Excerpt) {
    let width = (excerpt.first_line as usize + excerpt.lines.len()).to_string().len();
    _ = writeln!(text, "\n  {}:", excerpt.title);
    for (number, line) in (excerpt.first_line..).zip(&excerpt.lines) {
        let marked = number == excerpt.line;
        _ = writeln!(text, "{}", format!("  {} {number:width$} | {line}", if marked { '>' } else { ' ' }).trim_end());
        if let Some(column) = excerpt.column.filter(|_| marked) {
            _ = writeln!(text, "    {:width$} | {:>column$}", "", '^', column = column as usize);
        }
    }
}

/// How many findings there are of each severity.
pub fn tally(findings: &[Finding]) -> String {
    let count = |(severity, noun): (Severity, &str)| match findings.iter().filter(|it| it.severity == severity).count()
    {
        0 => None,
        1 => Some(format!("1 {noun}")),
        count => Some(format!("{count} {noun}s")),
    };
    let nouns = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "note")];
    let counts: Vec<_> = nouns.into_iter().filter_map(count).collect();
    if counts.is_empty() { "No findings".into() } else { counts.join(", ") }
}
