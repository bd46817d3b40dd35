//! What an upgrade does with the installed values.

use chartroom_chart::{Render, SourceKind, Sources, UserValues, coalesce_stored, coalesce_tables};
use chartroom_model::{SetKind, Strategy};
use chartroom_value::{Entry, HelmVersion, Map, Origin, Value, yaml};

/// What sentences call an earlier `--set` or a record's values. Like any setting, these have no file to open.
const STORED_NAME: &str = "the installed values";
const STORED_KIND: SourceKind = SourceKind::Set(SetKind::Json);

/// The values of a stored revision.
#[derive(Clone, Debug, Default)]
pub struct StoredValues {
    /// What the user supplied: the record's `config`.
    pub user: Map,
    /// The record's `chart.values`.
    pub defaults: Map,
    /// Where the user's values were written, if that is known.
    pub sources: Sources,
}

impl StoredValues {
    pub(crate) fn of(render: &Render) -> Self {
        let defaults = render.resolved.as_ref().map(|chart| chart.defaults()).unwrap_or_default();
        Self { user: render.user_values.clone(), defaults, sources: Sources::default() }
    }

    /// What `helm get values --all` prints.
    pub fn computed(&self, helm: HelmVersion) -> Map {
        coalesce_stored(&self.defaults, &self.user, helm)
    }
}

/// What to render an upgrade with.
pub struct Carried {
    /// The new revision's user-supplied values.
    pub user: UserValues,
    /// For [`chartroom_chart::Options::defaults`].
    pub defaults: Option<Map>,
    /// The installed user values, with origins among the sources of `user`.
    pub(crate) earlier: Map,
    /// The origin at which those sources start.
    pub(crate) first_installed: Origin,
}

/// Combines the `given` values with the `installed` ones as `helm upgrade` does.
pub fn carry(strategy: Strategy, installed: &StoredValues, given: UserValues, helm: HelmVersion) -> Carried {
    let mut user = UserValues { values: given.values.deep_copy(), ..given };
    let given_sources = user.sources.all().len();
    let earlier = adopt(installed, &mut user.sources);
    let first_installed = user.sources.all().get(given_sources).map_or(Origin(u32::MAX), |source| source.base);
    match strategy {
        Strategy::Default if user.values.is_empty() => user.values = earlier.deep_copy(),
        Strategy::Default | Strategy::ResetValues => {}
        Strategy::ReuseValues | Strategy::ResetThenReuseValues => coalesce_tables(&user.values, &earlier, helm),
    }
    let defaults = (strategy == Strategy::ReuseValues).then(|| as_stored(&installed.computed(helm), &|_| Origin::NONE));
    Carried { user, defaults, earlier, first_installed }
}

/// The installed user values, with their sources added to `sources`.
fn adopt(installed: &StoredValues, sources: &mut Sources) -> Map {
    let known = installed.sources.all();
    if known.is_empty() {
        // Findings tell a user's values from a chart's by their origins, so a record's values need some.
        let values = Value::from(as_stored(&installed.user, &|_| Origin::NONE));
        let text = yaml::to_yaml(&values).unwrap_or_default();
        let placed = yaml::parse(&text, sources.add(STORED_KIND, STORED_NAME, text.clone().into()));
        return placed
            .ok()
            .filter(|placed| placed.same_data(&values))
            .unwrap_or(values)
            .as_map()
            .cloned()
            .unwrap_or_default();
    }
    let bases: Vec<_> = known
        .iter()
        .map(|source| match source.kind {
            SourceKind::File => sources.add(SourceKind::File, &source.name, source.text.clone()),
            _ => sources.add(STORED_KIND, STORED_NAME, source.text.clone()),
        })
        .collect();
    as_stored(&installed.user, &|origin| {
        let index = known.partition_point(|source| source.base <= origin).checked_sub(1);
        index.map_or(Origin::NONE, |index| bases[index].at((origin.0 - known[index].base.0) as usize))
    })
}

/// A record is JSON, so every number comes back as a float: a reused `--set n=1000000` prints as `1e+06`.
fn as_stored(values: &Map, place: &dyn Fn(Origin) -> Origin) -> Map {
    fn convert(value: &Value, place: &dyn Fn(Origin) -> Origin) -> Value {
        match value {
            Value::Int(bits, ty) => Value::Float(ty.widen(*bits) as f64),
            Value::List(list) => Value::List(list.items().iter().map(|item| convert(item, place)).collect()),
            Value::Map(map) => as_stored(map, place).into(),
            other => other.clone(),
        }
    }
    let entries = values.entries();
    entries.iter().map(|(key, it)| (key.clone(), Entry::new(convert(&it.value, place), place(it.origin)))).collect()
}
