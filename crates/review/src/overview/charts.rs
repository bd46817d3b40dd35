//! What the charts say of themselves: their versions, and the changes that they list for Artifact Hub.

use std::collections::BTreeMap;

use chartroom_chart::{Metadata, Part, Resolved, ValuePath};
use chartroom_explain::keys;
use chartroom_model::words::cut;
use chartroom_model::{Fact, Review};
use chartroom_value::{Origin, yaml};
use serde_json::{Value, json};

use crate::object::text;
use crate::sides::InstalledSide;
use crate::values::ValueComparison;

const CHANGES: &str = "artifacthub.io/changes";
/// The kinds of change that Artifact Hub knows, those that most concern an upgrade first.
const KINDS: [&str; 6] = ["security", "removed", "deprecated", "changed", "added", "fixed"];
const MAX_DESCRIPTION_CHARACTERS: usize = 300;

pub(super) struct Charts<'a> {
    new: Vec<Part<'a>>,
    /// The installed subcharts' versions, as far as they are known.
    old: BTreeMap<ValuePath, String>,
    /// Whether a subchart that `old` lacks was not there.
    knows_old: bool,
    resolved: Option<&'a Resolved>,
}

impl<'a> Charts<'a> {
    pub fn new(values: &ValueComparison<'a>) -> Self {
        let chart = values.request.installed.chart();
        let version = |part: &Part| (part.path.clone(), part.metadata().version.clone());
        Self {
            new: values.request.chart.parts(),
            old: match chart {
                Some(chart) => chart.parts().iter().skip(1).map(version).collect(),
                None => labelled_versions(values.installed),
            },
            knows_old: chart.is_some() || values.installed.chart.is_none(),
            resolved: values.new.render.resolved.as_ref(),
        }
    }

    /// The chart, what it installs, and the subcharts that come, go or change.
    pub fn versions(&self, review: &Review) -> Vec<Fact> {
        let old = review.old_chart.as_ref();
        let new = &review.new_chart;
        let mut facts = Vec::new();
        // A stored manifest does not tell the installed app's version.
        let old_app = old.map(|old| &old.app_version);
        if !new.app_version.is_empty() && old_app.is_none_or(|old| !old.is_empty() && *old != new.app_version) {
            facts.push(Fact::change("appVersion", old_app.cloned(), Some(new.app_version.clone())));
        }
        let mut off = Vec::new();
        let mut libraries = Vec::new();
        for part in self.new.iter().skip(1) {
            let earlier = self.old.get(&part.path);
            let version = &part.metadata().version;
            if earlier.map_or(!self.knows_old, |earlier| earlier == version) {
                continue;
            }
            let fact = Fact::change(name_of(&part.path), earlier.cloned(), Some(version.clone()));
            match self.is_enabled(&part.path) {
                false if old.is_none() => {}
                false => off.push(fact.noting("switched off")),
                true if part.metadata().is_library() => libraries.push(fact.noting("a library")),
                true if earlier.is_none() && old.is_some() => facts.push(fact.noting("a new dependency")),
                true => facts.push(fact),
            }
        }
        let gone = self.old.iter().filter(|(path, _)| self.new.iter().all(|part| part.path != **path));
        facts.extend(gone.map(|(path, version)| {
            Fact::change(name_of(path), Some(version.clone()), None).noting("no longer a dependency")
        }));
        facts.extend(libraries.into_iter().chain(off));
        // The title has the chart's own versions, so alone they are no topic.
        let old_version = old.map(|old| &old.version);
        if !facts.is_empty() && old_version.is_none_or(|old| !old.is_empty() && *old != new.version) {
            facts.insert(0, Fact::change(&new.name, old_version.cloned(), Some(new.version.clone())));
        }
        facts
    }

    /// What each chart that has another version says is new in it.
    pub fn changelog(&self, review: &Review) -> Vec<Fact> {
        let mut facts = Vec::new();
        for part in self.new.iter().filter(|part| self.is_enabled(&part.path)) {
            let is_top = part.path.0.is_empty();
            let version = &part.metadata().version;
            let earlier =
                if is_top { review.old_chart.as_ref().map(|it| &it.version) } else { self.old.get(&part.path) };
            if earlier.is_some_and(|earlier| earlier != version && !earlier.is_empty()) {
                let whose = if is_top { String::new() } else { format!(" (`{}` {version})", name_of(&part.path)) };
                let changes = listed_changes(part.metadata()).into_iter();
                facts.extend(changes.map(|(kind, description)| Fact::words(kind, description + &whose)));
            }
        }
        facts
    }

    fn is_enabled(&self, path: &ValuePath) -> bool {
        let Some(top) = self.resolved else { return true };
        keys(path).try_fold(top, |chart, key| chart.subcharts.iter().find(|it| it.name == *key)).is_some()
    }
}

fn name_of(subchart: &ValuePath) -> String {
    keys(subchart).map(String::as_str).collect::<Vec<_>>().join("/")
}

/// A release record has no subcharts, but most label their objects with their name and version.
fn labelled_versions(installed: &InstalledSide) -> BTreeMap<ValuePath, String> {
    let mut versions = BTreeMap::new();
    for object in &installed.objects.resources {
        let folder = object.template.split_once("/templates/").map_or("", |(folder, _)| folder);
        let path = ValuePath::default().join(folder.split("/charts/").skip(1));
        if let Some(name) = keys(&path).last().filter(|_| !versions.contains_key(&path))
            && let Some(version) = object.chart_version(name)
        {
            versions.insert(path, version);
        }
    }
    versions
}

/// The kind and the description of each change. Artifact Hub takes a list of texts, or of maps with those two.
fn listed_changes(metadata: &Metadata) -> Vec<(&'static str, String)> {
    let Some(annotation) = metadata.annotations.as_ref().and_then(|all| all.get(CHANGES)) else { return Vec::new() };
    let items = match yaml::parse_loose(annotation.as_bytes(), Origin::NONE).map(|value| json!(value)) {
        Ok(Value::Array(items)) => items,
        _ => annotation.lines().map(|line| line.trim_start_matches([' ', '-']).into()).collect(),
    };
    let change = |item: &Value| {
        let kind = KINDS.into_iter().find(|kind| text(&item["kind"]).eq_ignore_ascii_case(kind));
        let description = match (item, item.get("description")) {
            (_, Some(description)) => text(description).to_owned(),
            // `- fix: the probe` is a map, though its author meant a text.
            (Value::Object(pairs), None) => pairs.iter().map(|(key, rest)| format!("{key}: {} ", text(rest))).collect(),
            _ => text(item).to_owned(),
        };
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        (kind.unwrap_or("changed"), cut(&description, MAX_DESCRIPTION_CHARACTERS))
    };
    let mut changes: Vec<_> = items.iter().map(change).filter(|(_, description)| !description.is_empty()).collect();
    changes.sort_by_key(|(kind, _)| KINDS.iter().position(|known| known == kind));
    changes
}
