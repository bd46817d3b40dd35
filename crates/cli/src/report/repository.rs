//! The review of a repository for a terminal.

use chartroom_model::{ReleaseAction, RepositoryReview};
use chartroom_review::report::{chart_change, notable};

use super::findings::{findings, printable};
use super::review::review;

/// Each release that changes or fails, and last a line for each and the verdict, which is what stays on the screen.
pub fn repository(whole: &RepositoryReview) -> String {
    let mut text = findings(&whole.findings);
    let mut rows = Vec::new();
    for release in notable(whole) {
        let label = format!("{}/{}", release.namespace, release.name);
        let tool: &str = release.source.into();
        let places =
            [tool, &release.target].into_iter().map(String::from).chain(release.at.iter().map(ToString::to_string));
        text += &printable(&format!(
            "== {label} ({})\n",
            places.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
        ));
        text += &match &release.review {
            Some(own) if release.action != ReleaseAction::None => review(own, false) + "\n",
            _ => findings(&release.all_findings().cloned().collect::<Vec<_>>()),
        };
        let action: &str = release.action.into();
        let result = format!("{}{}", release.headline, if release.loses_data() { " May lose data." } else { "" });
        rows.push(
            [action.into(), label, release.target.clone(), chart_change(release), result]
                .map(|it| printable(&it).replace('\n', " ")),
        );
    }
    let widths: [usize; 5] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for row in &rows {
        let cells =
            row.iter().zip(widths).filter(|(_, width)| *width > 0).map(|(cell, width)| format!("{cell:width$}"));
        text += cells.collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    format!("{text}{}{}\n", if rows.is_empty() { "" } else { "\n" }, whole.verdict)
}
