//! What a review can be decided from: the topics of its first screen. They leave here masked.

mod charts;
mod defaults;
mod images;
mod restarts;

use chartroom_model::{Fact, Review, Topic};
use chartroom_secrets::Mask;
pub(crate) use defaults::Reads;

use crate::predict::Predicted;
use crate::values::ValueComparison;

/// The topics that have something to say. Without `predicted`, the new side did not render.
pub(crate) fn topics(
    review: &Review,
    values: &ValueComparison,
    predicted: Option<&Predicted>,
    mask: &Mask,
) -> Vec<Topic> {
    if values.request.settings.deployer.uninstalls {
        return Vec::new();
    }
    let charts = charts::Charts::new(values);
    let images = predicted.map(|predicted| images::facts(values.installed, predicted, mask));
    let [reaching, overridden, off] = predicted.map(|_| defaults::facts(values, mask)).unwrap_or_default();
    let changelog = format!("Changelog of {}", review.new_chart.version);
    let topics = [
        topic("versions", "Versions", 4, charts.versions(review)),
        topic("images", "Images", 4, images.unwrap_or_default()),
        topic("restarts", "Pods that restart", 4, restarts::facts(review)),
        topic("reaching-defaults", "Changed defaults that reach this release", 4, reaching),
        topic("overridden-defaults", "Changed defaults that are overridden", 3, overridden),
        topic("switched-off-defaults", "Changed defaults that are switched off", 0, off),
        topic("changelog", &changelog, 3, charts.changelog(review)),
    ];
    topics.into_iter().filter(|topic| !topic.facts.is_empty()).collect()
}

/// The first screen has `room` for so many facts. One more takes no more of it than "and 1 more" would.
fn topic(kind: &str, title: &str, room: usize, facts: Vec<Fact>) -> Topic {
    let shown = if facts.len() <= room + 1 { facts.len() } else { room };
    Topic { kind: kind.into(), title: title.into(), shown, facts }
}
