//! `chartroom diff` with no cluster. Whether its predictions come true is tested in `upgrades`.

mod inputs;
mod masking;
mod reports;
mod results;
mod stories;
mod summary;

use chartroom_model::{Finding, FindingKind, ObjectReview, Review};

use crate::tools::{Folder, Outcome, Tool, repository};

fn run(folder: &Folder, line: &str) -> Outcome {
    Tool::chartroom(4).run(folder, &format!("diff {line}"))
}

/// What a run that must succeed prints.
fn print(folder: &Folder, line: &str) -> String {
    let outcome = run(folder, line);
    assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.stderr);
    outcome.stdout
}

fn review(folder: &Folder, line: &str) -> Review {
    serde_json::from_str(&print(folder, &format!("{line} -o json"))).unwrap()
}

/// A path under `../shared`. A test that uses it is marked as ignored, and `.ci/run` runs it.
fn shared(path: &str) -> String {
    repository().join("../shared").join(path).canonicalize().expect("../shared").display().to_string()
}

fn corpus(chart: &str) -> String {
    shared(&format!("corpus/{chart}/chart.tgz"))
}

fn sorted(review: &Review, kind: FindingKind, part: fn(&Finding) -> Option<&str>) -> Vec<&str> {
    let mut parts: Vec<_> = review.findings.iter().filter(|finding| finding.kind == kind).filter_map(part).collect();
    parts.sort_unstable();
    parts.dedup();
    parts
}

/// The paths that findings of `kind` name.
pub fn paths(review: &Review, kind: FindingKind) -> Vec<&str> {
    sorted(review, kind, |finding| finding.path.as_deref())
}

/// The objects that findings of `kind` name.
pub fn objects(review: &Review, kind: FindingKind) -> Vec<&str> {
    sorted(review, kind, |finding| finding.object.as_deref())
}

pub fn object<'a>(review: &'a Review, label: &str) -> &'a ObjectReview {
    review.objects.iter().find(|object| object.object == label).unwrap_or_else(|| panic!("no {label}"))
}
