//! Renders one side of an upgrade, as often as a question needs.

use chartroom_chart::{Chart, Manifest, Options, Render, UserValues, render};
use chartroom_explain::{Explainer, Replay, Unused};
use chartroom_template::{Host, ObjectQuery, SeededHost, Timestamp};
use chartroom_value::{Map, Value};

use crate::{Chance, Fetch};

/// Far enough for every part of a date to differ.
const DAYS_TO_TWIN: i16 = 400;

pub(crate) struct Stage<'a> {
    pub chart: &'a Chart,
    pub user: UserValues,
    pub options: Options,
    pub chance: Chance,
    pub lookup: Fetch<'a>,
}

impl<'a> Stage<'a> {
    pub fn traced(&self) -> Render {
        let options = Options { trace: true, ..self.options.clone() };
        render(self.chart, self.user.clone(), &options, &mut self.chance.host(self.lookup))
    }

    /// The manifest with other user values.
    pub fn with(&self, user: &Map) -> Option<Manifest> {
        self.untraced(user, &self.options, &self.chance)
    }

    /// The manifest of the same upgrade made at another time, with other randomness and as a later revision.
    pub fn twin(&self, user: &Map) -> Option<Manifest> {
        let mut options = self.options.clone();
        options.release.revision = options.release.revision.saturating_add(options.release.is_upgrade.into());
        self.untraced(user, &options, &self.chance.shifted(DAYS_TO_TWIN))
    }

    fn untraced(&self, user: &Map, options: &Options, chance: &Chance) -> Option<Manifest> {
        let user = UserValues { values: user.clone(), ..UserValues::default() };
        render(self.chart, user, options, &mut chance.host(self.lookup)).manifest.ok()
    }

    /// The user's values that have no effect on the render that `explainer` is about.
    pub fn unused(&self, explainer: &Explainer) -> Vec<Unused> {
        explainer.unused(Replay { options: &self.options, host: &|| Box::new(self.chance.host(self.lookup)) })
    }
}

impl Chance {
    /// A host with this clock and randomness, whose `lookup` asks the given function.
    pub fn host<'a>(&self, lookup: Fetch<'a>) -> impl Host + use<'a> {
        Viewer { seeded: SeededHost::new(self.seed, self.now).in_zone(&self.time_zone), lookup }
    }
}

/// A host that can see a cluster.
struct Viewer<'a> {
    seeded: SeededHost,
    lookup: Fetch<'a>,
}

impl Host for Viewer<'_> {
    fn now(&mut self) -> Timestamp {
        self.seeded.now()
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        self.seeded.fill_random(bytes);
    }

    fn start_draw(&mut self, purpose: &[u8]) {
        self.seeded.start_draw(purpose);
    }

    fn time_zone(&self) -> &str {
        self.seeded.time_zone()
    }

    fn lookup(&mut self, query: &ObjectQuery) -> Result<Map, String> {
        Ok((self.lookup)(query)?.and_then(|object| unstructured(&object).as_map().cloned()).unwrap_or_default())
    }
}

/// Unlike values, Kubernetes objects keep their integers.
pub(crate) fn unstructured(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Array(items) => Value::List(items.iter().map(unstructured).collect()),
        serde_json::Value::Object(fields) => {
            Value::Map(fields.iter().map(|(name, value)| (name.as_str(), unstructured(value))).collect())
        }
        other => other.as_i64().map_or_else(|| other.into(), Value::int64),
    }
}
