//! The rows that the page draws for a repository.

use std::collections::HashMap;

use chartroom_model::words::count;
use chartroom_model::{Finding, ReleaseAction, ReleaseReview, RepositoryReview, Severity};
use chartroom_review::report::chart_change;
use chartroom_share::{ListedRelease, Note, ReleaseList, digest};

use super::charts::Charts;
use super::pairing::Pair;
use super::release::ChartSource;

const KEY_DIGITS: usize = 12;
const MAX_NOTE_CHARACTERS: usize = 600;
/// The words that start the error of a chart that could not be fetched.
const NO_CHART: &str = "cannot get the chart";

/// A key for each pair. Comments are stored under it, so it holds nothing that an ordinary edit changes.
pub(super) fn keys(pairs: &[Pair]) -> Vec<String> {
    let identity = |pair: &Pair| {
        let release = pair.release();
        let is_first_step = matches!(pair, Pair::Uninstall { why: Some(_), .. });
        let tool: &str = release.tool.into();
        format!("{tool}\n{}\n{}\n{}\n{is_first_step}", release.place(), release.namespace, release.name)
    };
    let mut counts = HashMap::<_, usize>::new();
    pairs.iter().for_each(|pair| *counts.entry(identity(pair)).or_default() += 1);
    let mut numbers = HashMap::<_, usize>::new();
    let key = |pair: &Pair| {
        let mut text = identity(pair);
        if counts[&text] > 1 {
            text += pair.release().spot.path();
            text += &numbers.entry(text.clone()).and_modify(|number| *number += 1).or_default().to_string();
        }
        digest(text.as_bytes())[..KEY_DIGITS].to_owned()
    };
    pairs.iter().map(key).collect()
}

fn note(finding: &Finding) -> Note {
    Note {
        severity: finding.severity,
        message: finding.message.chars().take(MAX_NOTE_CHARACTERS).collect(),
        at: finding.place_in_project().map(ToString::to_string).unwrap_or_default(),
    }
}

/// `review` has a release for each of `pairs`, in their order.
pub(super) fn list(
    pairs: &[Pair],
    review: &RepositoryReview,
    charts: &Charts,
    has_base: bool,
    can_download: bool,
) -> ReleaseList {
    let mut notes: Vec<_> = review.findings.iter().map(note).collect();
    let mut releases = Vec::new();
    let mut lacks_charts = false;
    for ((pair, release), key) in pairs.iter().zip(&review.releases).zip(keys(pairs)) {
        let mut row = row(*pair, release, charts, key);
        if !can_download && release.error.as_ref().is_some_and(|error| error.starts_with(NO_CHART)) {
            row.headline = "Its chart, or one that it depends on, is not in the folder.".into();
            row.notes.clear();
            lacks_charts = true;
        }
        releases.push(row);
    }
    if lacks_charts {
        let message = "No chart is downloaded for a dropped folder. Put each `NAME-VERSION.tgz` anywhere in it, or run \
                       `chartroom serve --base HEAD` there.";
        notes.push(Note { severity: Severity::Info, message: message.into(), at: String::new() });
    }
    releases.sort_by_cached_key(|row| {
        let severity = row.notes.first().map_or(Severity::Info, |note| note.severity);
        let urgency = (row.action == ReleaseAction::None, severity != Severity::Error, !row.loses_data, severity);
        (urgency, !row.opens, row.label.clone(), row.target.clone(), row.action != ReleaseAction::Uninstall)
    });
    let verdict = match review.verdict.split_once('.') {
        Some((_, rest)) if !has_base && !releases.is_empty() => format!("{}.{rest}", count(releases.len(), "release")),
        _ => review.verdict.clone(),
    };
    ReleaseList { verdict, notes, releases, ..ReleaseList::default() }
}

fn row(pair: Pair, review: &ReleaseReview, charts: &Charts, key: String) -> ListedRelease {
    let release = pair.release();
    let package = charts.get(&release.chart);
    let chart = match (&package, &release.chart) {
        _ if review.review.is_some() => chart_change(review),
        (Ok(package), _) => format!("{} {}", package.name, package.version),
        (Err(_), ChartSource::Remote(chart)) => chart.to_string(),
        (Err(_), _) => String::new(),
    };
    let is_unexplained = review.error.is_some() && review.severity() == Some(Severity::Info);
    let findings = review.all_findings().filter(|finding| finding.severity != Severity::Info || is_unexplained);
    let mut notes: Vec<_> = findings.map(note).collect();
    notes.sort_by_key(|note| note.severity);
    ListedRelease {
        key,
        label: format!("{}/{}", review.namespace, review.name),
        source: review.source,
        target: review.target.clone(),
        at: review.at.first().map(ToString::to_string).unwrap_or_default(),
        action: review.action,
        chart,
        headline: review.headline.clone(),
        loses_data: review.loses_data(),
        notes,
        opens: package.is_ok() && release.error.is_none() && !matches!(pair, Pair::Unknown { .. }),
    }
}
