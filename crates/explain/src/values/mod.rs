//! Where each value comes from.

mod comments;
mod edit;
mod layers;

use std::collections::{BTreeMap, BTreeSet};

use chartroom_chart::{Change, Event, Step, ValuePath};
use chartroom_model::ValueRow;
use chartroom_value::{Entry, Map, Origin, Value};
use comments::Comments;
pub use edit::{Edit, EditError, Move, NewValue, OldKey, ValuesEditor, Write, apply_edits};

use crate::Explainer;
use crate::paths::keys;

/// The events at one path and below it.
#[derive(Default)]
struct Story<'a> {
    events: Vec<&'a Event>,
    children: BTreeMap<String, Story<'a>>,
}

/// What a map passes on to its keys.
#[derive(Default)]
struct Holder {
    user: Map,
    computed: Map,
    /// The maps that lost here or above.
    losers: Vec<Map>,
    /// The null that took the map away.
    null: Option<Origin>,
    /// The path that the map was imported from.
    import: Option<ValuePath>,
}

struct Rows<'a> {
    explainer: &'a Explainer<'a>,
    comments: Comments<'a>,
    rows: Vec<ValueRow>,
}

impl Explainer<'_> {
    /// Every key that the user supplied, that templates see, or that a null deleted, in the order of a tree.
    pub fn values(&self) -> Vec<ValueRow> {
        let mut story = Story::default();
        for event in
            self.render.history.events.iter().filter(|it| it.path.0.iter().all(|it| matches!(it, Step::Key(_))))
        {
            keys(&event.path)
                .fold(&mut story, |story, key| story.children.entry(key.clone()).or_default())
                .events
                .push(event);
        }
        let user = self.render.user_values.clone();
        let computed = self.render.computed_values.clone().unwrap_or_default();
        let mut rows = Rows { explainer: self, comments: Comments::new(&self.render.sources), rows: Vec::new() };
        rows.children(&ValuePath::default(), &Holder { user, computed, ..Holder::default() }, &story);
        rows.rows
    }
}

impl Rows<'_> {
    /// Adds the rows of a map's keys, and tells whether the user changed any.
    fn children(&mut self, path: &ValuePath, holder: &Holder, story: &Story<'_>) -> bool {
        let removed =
            |story: &Story<'_>| story.events.iter().any(|it| matches!(it.change, Change::Deleted(_) | Change::Dropped));
        let mut names: BTreeSet<_> =
            story.children.iter().filter(|(_, it)| removed(it)).map(|(key, _)| key.clone()).collect();
        let deleted_maps = holder.losers.iter().filter(|_| holder.null.is_some());
        [&holder.user, &holder.computed]
            .into_iter()
            .chain(deleted_maps)
            .for_each(|map| names.extend(map.entries().keys().map(ToString::to_string)));
        let empty = Story::default();
        let row =
            |key: String| self.row(&path.join([key.clone()]), &key, holder, story.children.get(&key).unwrap_or(&empty));
        names.into_iter().map(row).fold(false, |any, changed| any | changed)
    }

    fn row(&mut self, path: &ValuePath, key: &str, holder: &Holder, story: &Story<'_>) -> bool {
        let explainer = self.explainer;
        let user = holder.user.entry(key);
        let computed = holder.computed.entry(key);
        let mut losers: Vec<_> = holder.losers.iter().filter_map(|map| map.entry(key)).collect();
        let mut import = holder.import.as_ref().map(|from| from.join([key]));
        let mut null = holder.null;
        let mut writers = Vec::new();
        for Event { origin, change, .. } in &story.events {
            writers.push(*origin);
            match change {
                Change::Beat(loser) => losers.push(loser.clone()),
                Change::Deleted(default) => {
                    losers.push(default.clone());
                    null = Some(*origin);
                }
                Change::Dropped => null = null.or(Some(*origin)),
                Change::Joined(weaker) => writers.push(*weaker),
                Change::Imported(from) => import = import.or_else(|| Some(from.clone())),
                Change::Inherited => {}
            }
        }
        let winner = computed.as_ref().map(|entry| entry.origin);
        let null = null.filter(|_| computed.is_none());
        losers.retain(|loser| Some(loser.origin) != winner.or(null));
        losers.sort_by_cached_key(|loser| explainer.weakness(loser.origin));
        losers.dedup_by_key(|loser| loser.origin);
        writers.extend(winner.into_iter().chain(losers.iter().map(|loser| loser.origin)));

        let layer = |origin, value| explainer.layer(path, origin, import.as_ref(), value);
        let index = self.rows.len();
        self.rows.push(ValueRow {
            path: path.to_string(),
            keys: keys(path).cloned().collect(),
            user: user.as_ref().map(shown),
            computed: computed.as_ref().map(shown),
            origin: winner.and_then(|origin| layer(origin, None)),
            deleted_by: null.and_then(|origin| layer(origin, None)),
            beat: losers.iter().filter_map(|loser| layer(loser.origin, Some(shown(loser)))).collect(),
            changed: false,
            comment: self.comments.of(path, &writers),
        });
        let map_of = |entry: &Entry| entry.value.as_map().cloned();
        let holder = Holder {
            user: user.as_ref().and_then(map_of).unwrap_or_default(),
            computed: computed.as_ref().and_then(map_of).unwrap_or_default(),
            losers: losers.iter().filter_map(map_of).collect(),
            null,
            import,
        };
        let within = self.children(path, &holder, story);
        let is_users = winner.or(null).is_some_and(|origin| explainer.is_users(origin));
        self.rows[index].changed = within || user.is_some() || is_users && holder.computed.is_empty();
        self.rows[index].changed
    }
}

/// A value for a row. A map's keys have rows of their own.
fn shown(entry: &Entry) -> serde_json::Value {
    match &entry.value {
        Value::Map(_) => serde_json::Map::new().into(),
        value => serde_json::to_value(value).unwrap_or_default(),
    }
}
