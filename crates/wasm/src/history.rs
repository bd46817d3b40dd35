//! A timeline as the page lists it.

use chartroom_chart::ValuePath;
use chartroom_model::{Provenance, Revision};
use chartroom_protocol::{History, RevisionLine, RevisionValue};
use chartroom_review::Timeline;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::explained::brief;

pub fn of(timeline: &Timeline, shown: Option<u32>) -> History {
    let line = |Revision { number, description, chart, strategy, .. }: &Revision| RevisionLine {
        number: *number,
        description: description.clone(),
        chart: chart.clone(),
        strategy: *strategy,
    };
    let revisions = timeline.revisions().map(line).collect();
    let mut history = History { revisions, shown: 0, user: Vec::new(), computed: Vec::new() };
    if let Some(revision) = timeline.revisions().find(|it| Some(it.number) == shown).or(timeline.revisions().last()) {
        let origins = revision.provenance.iter().map(|origin| (&*origin.path, origin)).collect();
        history.shown = revision.number;
        list(&revision.user_values, &ValuePath::default(), &origins, None, &mut history.user);
        list(&revision.computed_values, &ValuePath::default(), &origins, None, &mut history.computed);
    }
    history
}

/// Adds the values within `map`. One with no origin of its own has that of the map that holds it.
fn list(
    map: &Value,
    path: &ValuePath,
    origins: &FxHashMap<&str, &Provenance>,
    inherited: Option<&Provenance>,
    listed: &mut Vec<RevisionValue>,
) {
    for (key, value) in map.as_object().into_iter().flatten() {
        let path = path.join([key]);
        let name = path.to_string();
        let origin = origins.get(&*name).copied().or(inherited);
        if value.as_object().is_some_and(|keys| !keys.is_empty()) {
            // All that a user can supply at a map's own path is `{}`, which brings none of its keys.
            list(value, &path, origins, origin.filter(|origin| !origin.supplied), listed);
        } else {
            let revision = origin.map(|it| it.revision);
            let supplied = origin.is_some_and(|it| it.supplied);
            listed.push(RevisionValue { path: name, value: brief(value), revision, supplied });
        }
    }
}
