//! The one comment for a pull request.

use chartroom_model::words::count;
use chartroom_model::{Fact, ReleaseAction, ReleaseReview, RepositoryReview, Review, Severity, Topic, Weight};
use serde_json::{Value, json};

/// The releases that a report lists, those that most need a reader first.
pub fn notable(review: &RepositoryReview) -> Vec<&ReleaseReview> {
    let mut releases: Vec<_> = review.releases.iter().filter(|release| release.is_notable()).collect();
    releases.sort_by_cached_key(|it| {
        let severity = it.severity().unwrap_or(Severity::Info);
        (it.action == ReleaseAction::None, severity != Severity::Error, !it.loses_data(), severity)
    });
    releases
}

/// A release's chart, with both versions if they differ.
pub fn chart_change(release: &ReleaseReview) -> String {
    let Some(review) = &release.review else { return String::new() };
    let new = &review.new_chart;
    match review.old_chart.as_ref().filter(|old| old.to_string() != new.to_string()) {
        Some(old) if old.name == new.name => format!("{old} → {}", new.version),
        Some(old) => format!("{old} → {new}"),
        None => new.to_string(),
    }
}

/// The first facts of a release's versions, images and restarts, each topic as one sentence.
fn essentials(review: &Review) -> Vec<Value> {
    let phrase = |fact: &Fact| {
        let sides: Vec<_> = fact.old.iter().chain(&fact.new).map(|side| format!("`{side}`")).collect();
        match sides.len() {
            0 => format!("{} {}", fact.note, fact.name),
            1 => format!("`{}` {} ({})", fact.name, sides[0], fact.note).replace(" ()", ""),
            _ => format!("`{}` {}", fact.name, sides.join(" → ")),
        }
    };
    let line = |topic: &Topic| {
        let (first, rest) = topic.facts.split_at(topic.shown);
        let more = (!rest.is_empty()).then(|| format!("and {} more", rest.len()));
        json!({"title": topic.title, "text": first.iter().map(phrase).chain(more).collect::<Vec<_>>().join("; ")})
    };
    let topics = review.summary.topics.iter();
    topics.filter(|topic| matches!(&*topic.kind, "versions" | "images" | "restarts")).map(line).collect()
}

pub(super) fn context(review: &RepositoryReview) -> Value {
    // What every release assumes is said once.
    let reviews =
        || review.releases.iter().filter(|it| it.action != ReleaseAction::None).filter_map(|it| it.review.as_ref());
    let mut common: Vec<_> = reviews().next().iter().flat_map(|first| &first.assumptions).map(|it| &it.why).collect();
    common.retain(|why| reviews().all(|other| other.assumptions.iter().any(|it| it.why == **why)));
    let entry = |release: &ReleaseReview| {
        let findings: Vec<_> = release.all_findings().filter(|it| it.severity != Severity::Info).collect();
        let number = |severity| findings.iter().filter(|it| it.severity == severity).count();
        let tallies = [Severity::Error, Severity::Warning].into_iter().filter(|&it| number(it) > 0);
        let shown = release.review.as_ref().filter(|_| release.action != ReleaseAction::None);
        let changes = shown.iter().flat_map(|review| review.weighing(Weight::Real));
        let changes = changes
            .map(|it| json!({"action": it.action, "object": it.object, "refused": it.refused, "hunks": it.hunks}));
        let notes = shown.iter().flat_map(|review| {
            let minor = review.findings.iter().filter(|it| it.severity == Severity::Info).map(|it| it.message.clone());
            let crds = review.crds.iter().map(|crd| format!("`{}`: {}", crd.name, crd.summary));
            let hooks = review.hooks.iter().map(|hook| format!("`{}` runs as a {} hook.", hook.object, hook.event));
            let folds = review.folded.iter().map(|fold| fold.summary.clone());
            review
                .assumptions
                .iter()
                .filter(|it| !common.contains(&&it.why))
                .map(|it| it.why.clone())
                .chain(crds)
                .chain(hooks)
                .chain(folds)
                .chain(minor)
        });
        json!({
            "release": {"action": release.action, "source": release.source, "target": release.target, "headline": release.headline},
            "label": format!("{}/{}", release.namespace, release.name),
            "chart": chart_change(release),
            "losesData": release.loses_data(),
            "tally": tallies.map(|it| count(number(it), it.name())).collect::<Vec<_>>().join(", "),
            "findings": findings.iter().filter(|it| !review.findings.contains(it)).collect::<Vec<_>>(),
            "valueChanges": shown.filter(|_| release.action == ReleaseAction::Upgrade).map_or(&[][..], |it| &it.value_changes),
            "essentials": shown.filter(|_| release.action == ReleaseAction::Upgrade).map_or(Vec::new(), essentials),
            "notes": notes.collect::<Vec<_>>(),
            "changes": changes.collect::<Vec<_>>(),
        })
    };
    json!({"verdict": review.verdict, "assumptions": common, "findings": review.findings, "releases": notable(review).into_iter().map(entry).collect::<Vec<_>>()})
}
