//! Findings for the programs that put them on their lines: SARIF 2.1.0, and GitHub's workflow commands.

use std::collections::BTreeSet;
use std::fmt::Write;

use chartroom_model::{At, Finding, RepositoryReview, Severity, Side, SourceKind};
use serde_json::{Value, json};

/// A finding at a line of a file that a code host can show.
pub struct Annotation<'a> {
    finding: &'a Finding,
    message: String,
    at: Option<At>,
}

impl<'a> Annotation<'a> {
    /// `chart` is the folder of the chart, if it has one. `fallback` is the file for a finding with no place.
    pub fn of_chart(finding: &'a Finding, chart: Option<&str>, fallback: Option<&str>) -> Self {
        let in_chart = |file: &str| Some(format!("{}/{file}", chart?.trim_end_matches('/')));
        let placed = |at: &At| match at.source {
            _ if at.side == Side::Installed => None,
            SourceKind::Chart => Some(At { file: in_chart(&at.file)?, ..at.clone() }),
            SourceKind::Set => None,
            _ => Some(at.clone()).filter(|at| at.file != "-" && !at.file.contains("://")),
        };
        let whole_file =
            || Some(At::line(SourceKind::Values, fallback.map(String::from).or_else(|| in_chart("Chart.yaml"))?, 1));
        Self { finding, message: finding.message.clone(), at: finding.at.iter().find_map(placed).or_else(whole_file) }
    }

    /// Each finding of a repository, under the name of its release.
    pub fn of_repository(review: &'a RepositoryReview) -> Vec<Self> {
        let of = |finding: &'a Finding, label: &str| {
            let at = finding.place_in_project().or(finding.at.iter().find(|at| at.source == SourceKind::Project));
            Self { finding, message: format!("{label}{}", finding.message), at: at.cloned() }
        };
        let mut all: Vec<_> = review.findings.iter().map(|finding| of(finding, "")).collect();
        for release in review.releases.iter().filter(|release| release.is_notable()) {
            let target = if release.target.is_empty() { String::new() } else { format!(" in {}", release.target) };
            let label = format!("{}/{}{target}: ", release.namespace, release.name);
            all.extend(release.all_findings().filter(|it| !review.findings.contains(it)).map(|it| of(it, &label)));
        }
        all
    }

    fn path(&self) -> Option<&str> {
        Some(self.at.as_ref()?.file.trim_start_matches("./"))
    }
}

/// A log in SARIF 2.1.0.
pub fn sarif(annotations: &[Annotation]) -> Value {
    let result = |annotation: &Annotation| {
        let level = match annotation.finding.severity {
            Severity::Info => "note",
            other => other.name(),
        };
        // SARIF reads braces as placeholders, and brackets as links.
        let text = annotation.message.replace('{', "{{").replace('}', "}}").replace("](", "\\](");
        let location = |(at, path): (&At, &str)| {
            let mut region = json!({"startLine": at.line.max(1)});
            at.column.into_iter().for_each(|column| region["startColumn"] = column.max(1).into());
            json!({"physicalLocation": {"artifactLocation": {"uri": uri(path)}, "region": region}})
        };
        let locations = Vec::from_iter(annotation.at.as_ref().zip(annotation.path()).map(location));
        json!({"ruleId": annotation.finding.kind.name(), "level": level, "message": {"text": text}, "locations": locations})
    };
    let kinds: BTreeSet<_> = annotations.iter().map(|annotation| annotation.finding.kind.name()).collect();
    let rules: Vec<_> = kinds.into_iter().map(|kind| json!({"id": kind})).collect();
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "chartroom", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": annotations.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn uri(path: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(path, RESERVED).to_string()
}

/// One workflow command to a line, worst first, since GitHub shows only the first few of a step.
pub fn workflow_commands(annotations: &[Annotation]) -> String {
    let data = |text: &str| {
        let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        text.replace(char::is_control, "\u{fffd}")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut sorted: Vec<_> = annotations.iter().collect();
    sorted.sort_by_key(|annotation| annotation.finding.severity);
    let mut text = String::new();
    for annotation in sorted {
        let command = match annotation.finding.severity {
            Severity::Info => "notice",
            other => other.name(),
        };
        let place = annotation.at.as_ref().zip(annotation.path());
        let place = place.map(|(at, path)| format!("file={},line={},", property(path), at.line)).unwrap_or_default();
        _ = writeln!(
            text,
            "::{command} {place}title={}::{}",
            annotation.finding.kind.name(),
            data(&annotation.message)
        );
    }
    text
}
