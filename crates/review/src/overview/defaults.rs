//! The defaults that differ between two charts, and whether each reaches the release.

use std::collections::{BTreeMap, BTreeSet};

use chartroom_chart::{Change, Chart, HookEvent, Render, Step, ValuePath};
use chartroom_explain::{entry_at, keys, leaves, path_of};
use chartroom_model::words::{brief, cut, one_line, quote};
use chartroom_model::{Fact, Side, SourceKind, Strategy};
use chartroom_secrets::Mask;
use chartroom_template::{Kind, Reach, Trace};
use chartroom_value::{Flow, Map, Origin, Value};
use rustc_hash::FxHashSet;
use serde_json::json;

use crate::present;
use crate::request::Installed;
use crate::values::{ValueComparison, value_at};

/// The names that charts give the switch of a feature.
const SWITCHES: [&str; 4] = ["enabled", "enable", "create", "install"];
/// Two long values are shown from this many characters before they part.
const LEAD_CHARACTERS: usize = 16;
const MAX_CHARACTERS: usize = 60;

/// Some of the values that a render read. A list is one value, and so is a global that several charts see.
#[derive(Default)]
pub(crate) struct Reads(FxHashSet<Vec<String>>);

impl Reads {
    /// Those that shape an object or switch a subchart. What only the notes or a test read does not count.
    pub fn of_objects(render: &Render) -> Option<Self> {
        let trace = render.trace.as_ref()?;
        let manifest = render.manifest.as_ref().ok()?;
        let documents = manifest.resources.iter().chain(&manifest.hooks);
        let deployed = documents.filter(|it| it.hook.as_ref().is_none_or(|hook| hook.events != [HookEvent::Test]));
        Some(Self::among(render, trace, trace.sources(deployed.map(|it| trace.output(&it.template)), Reach::Control)))
    }

    /// Also those that were only tested, as is a switch that keeps an object out.
    fn all(render: &Render) -> Option<Self> {
        let trace = render.trace.as_ref()?;
        Some(Self::among(render, trace, trace.live().iter().collect()))
    }

    fn among(render: &Render, trace: &Trace, flows: Vec<Flow>) -> Self {
        let values = flows.into_iter().filter(|&flow| matches!(trace.kind(flow), Kind::Value { .. }));
        let readings = render.history.switches.iter().flat_map(|it| it.conditions.iter().chain(&it.tags));
        let paths = values.map(|flow| path_of(trace, flow)).chain(readings.map(|reading| reading.path.clone()));
        let mut read: FxHashSet<_> = paths.map(|path| Self::key(&path)).collect();
        for event in &render.history.events {
            let Change::Imported(from) = &event.change else { continue };
            let [copy, original] = [&event.path, from].map(Self::key);
            let originals: Vec<_> =
                read.iter().filter_map(|path| Some([&original, path.strip_prefix(&*copy)?].concat())).collect();
            read.extend(originals);
        }
        Self(read)
    }

    fn key(path: &ValuePath) -> Vec<String> {
        let start = keys(path).position(|key| key == "global").unwrap_or(0);
        keys(path).skip(start).cloned().collect()
    }

    fn has(&self, path: &ValuePath) -> bool {
        self.0.contains(&Self::key(path))
    }
}

/// One chart's word on a value.
struct Written {
    /// The path of that chart's values.
    chart: ValuePath,
    value: Value,
    origin: Origin,
}

/// For each value, what the charts say of it: a parent before its subchart, which it overrules.
type Defaults = BTreeMap<ValuePath, Vec<Written>>;

fn defaults_of(charts: impl IntoIterator<Item = (ValuePath, Map)>) -> Defaults {
    let mut defaults = Defaults::new();
    for (chart, values) in charts {
        for (path, entry) in leaves(&values) {
            let written = Written { chart: chart.clone(), value: entry.value, origin: entry.origin };
            defaults.entry(ValuePath([chart.0.clone(), path.0].concat())).or_default().push(written);
        }
    }
    defaults
}

/// A default that differs.
struct Changed<'a> {
    path: &'a ValuePath,
    old: Option<&'a Value>,
    new: Option<&'a Written>,
}

impl Changed<'_> {
    /// The last key and the value, if only one side has it.
    fn lone_entry(&self) -> Option<(String, String)> {
        let value = self.old.xor(self.new.map(|new| &new.value))?;
        Some((keys(self.path).last()?.clone(), json!(value).to_string()))
    }

    /// Whether it is a part of an image's name, which the images tell better.
    fn names_image(&self) -> bool {
        let is_part = |key: &String| ["registry", "repository", "tag", "digest", "sha", "image"].contains(&&**key);
        keys(self.path).last().is_some_and(is_part) && keys(self.path).any(|key| key.to_lowercase().contains("image"))
    }
}

fn is_blank(value: &Value) -> bool {
    !value.is_truthy() && (value.is_nil() || value.as_map().is_some() || value.as_list().is_some())
        || value.as_str().is_some_and(|text| text.is_empty())
}

fn changes<'a>(old: &'a Defaults, new: &'a Defaults) -> Vec<Changed<'a>> {
    let differs = |old: &Value, new: &Value| !(old.same_data(new) || is_blank(old) && is_blank(new));
    let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let change = |path| match [old, new].map(|side| side.get(path).map_or(&[][..], |all| &all[..])) {
        [[], [new, ..]] => new.value.is_truthy().then_some(Changed { path, old: None, new: Some(new) }),
        [[old, ..], []] => old.value.is_truthy().then_some(Changed { path, old: Some(&old.value), new: None }),
        [old, new] => {
            let beneath = new.iter().filter_map(|new| Some((old.iter().find(|old| old.chart == new.chart)?, new)));
            let mut pairs = old.first().zip(new.first()).into_iter().chain(beneath);
            let (old, new) = pairs.find(|(old, new)| differs(&old.value, &new.value))?;
            Some(Changed { path, old: Some(&old.value), new: Some(new) })
        }
    };
    let mut changes: Vec<_> = paths.into_iter().filter_map(change).collect();

    // A default that moves to another block with its key and its value is no change.
    let [gone, added] = [true, false].map(|is_gone| {
        let one_sided = changes.iter().filter(|it| if is_gone { it.new.is_none() } else { it.old.is_none() });
        one_sided.filter_map(Changed::lone_entry).collect::<FxHashSet<_>>()
    });
    changes.retain(|it| it.lone_entry().is_none_or(|entry| !gone.contains(&entry) || !added.contains(&entry)));
    changes
}

/// The defaults of both sides, where they can be compared.
fn sides(values: &ValueComparison) -> Option<[Defaults; 2]> {
    let ValueComparison { request, installed, new, .. } = values;
    if let Some(old) = request.installed.chart() {
        let [mut old, mut new] = [old, request.chart].map(Chart::parts);
        let [old_paths, new_paths] =
            [&old, &new].map(|parts| parts.iter().map(|part| part.path.clone()).collect::<FxHashSet<_>>());
        // A subchart that comes or goes is told of as a whole.
        old.retain(|part| new_paths.contains(&part.path));
        new.retain(|part| old_paths.contains(&part.path));
        return Some([old, new].map(|parts| defaults_of(parts.iter().map(|it| (it.path.clone(), it.defaults())))));
    }
    if !matches!(request.installed, Installed::Record { .. }) {
        return None;
    }
    // A record has the defaults of its enabled charts in one map, and after `--reuse-values` the user's values too.
    let stored = [installed.values.defaults.clone(), new.render.resolved.as_ref()?.defaults()];
    let [mut old, mut new] = stored.map(|defaults| defaults_of([(ValuePath::default(), defaults)]));
    let global = Step::Key("global".into());
    old.retain(|path, written| {
        let is_users = value_at(&installed.values.user, path).is_some_and(|it| it.same_data(&written[0].value));
        !is_users && new.contains_key(path) && !path.0[1..].contains(&global)
    });
    new.retain(|path, _| old.contains_key(path));
    Some([old, new])
}

/// Those that reach the release, those that something overrides, and those that are switched off.
pub(super) fn facts(values: &ValueComparison, mask: &Mask) -> [Vec<Fact>; 3] {
    let is_other_chart = !values.installed.is_same_chart || values.request.installed.chart().is_none();
    is_other_chart.then(|| sorted(values, mask)).flatten().unwrap_or_default()
}

fn sorted(values: &ValueComparison, mask: &Mask) -> Option<[Vec<Fact>; 3]> {
    let [old, new] = sides(values)?;
    let mut changes = changes(&old, &new);
    changes.first()?;
    // A key that comes or goes is often a renamed one, so it says less than a value that changes.
    changes.sort_by_key(|it| (it.new.is_none(), it.old.is_none()));
    let render = &values.new.render;
    let computed = render.computed_values.as_ref()?;
    let shaping = Reads::of_objects(render)?;
    let read = Reads::all(render)?;
    let earlier = values.installed.reads.as_ref();
    let [mut reaching, mut images, mut overridden, mut off] = [const { Vec::new() }; 4];
    for change in &changes {
        let path = change.path;
        let now = entry_at(computed, &path.0);
        let reaching = if change.names_image() { &mut images } else { &mut reaching };
        // A switch that is turned off shapes no object any more, but it did.
        let did_shape = earlier.map_or(now.as_ref().is_none_or(|it| !it.value.is_truthy()), |reads| reads.has(path));
        let matters = shaping.has(path) || read.has(path) && did_shape;
        let Some(default) = change.new else {
            // Where the map that it was in is printed whole, the key is missed there.
            let parent = ValuePath(path.0[..path.0.len() - 1].to_vec());
            if now.is_none() && did_shape && (matters || shaping.has(&parent)) {
                reaching.push(fact(change, mask).noting("no longer a default"));
            }
            continue;
        };
        let is_default = now.as_ref().map_or(is_blank(&default.value), |now| {
            now.value.same_data(&default.value) || now.origin == default.origin && now.origin != Origin::NONE
        });
        if change.old.is_none() {
            if matters && is_default {
                reaching.push(fact(change, mask).noting("a new default"));
            }
        } else if !matters && (now.is_some() || is_default || !did_shape || is_in_disabled_chart(render, path)) {
            off.push(fact(change, mask).noting(why_off(render, computed, path, mask)));
        } else if !is_default {
            let stays = now.as_ref().map(|now| quote(&present::value(mask, path, &now.value)));
            let at = now.and_then(|now| values.explainer.at(now.origin));
            let by = match at {
                Some(at) if (at.side, at.source) == (Side::Installed, SourceKind::Set) => "the installed values".into(),
                Some(at) if at.source == SourceKind::Chart => format!("the chart's {at}"),
                Some(at) => at.to_string(),
                None if values.request.strategy == Strategy::ReuseValues => "--reuse-values".into(),
                None => "other values".into(),
            };
            let note = stays.map_or("but it is unset".into(), |value| format!("but it is {value}, from {by}"));
            overridden.push(fact(change, mask).noting(note));
        } else if value_at(&values.installed.computed, path).is_none_or(|was| !was.same_data(&default.value)) {
            reaching.push(fact(change, mask));
        }
    }
    reaching.append(&mut images);
    Some([reaching, overridden, off])
}

fn is_in_disabled_chart(render: &Render, path: &ValuePath) -> bool {
    render.history.switches.iter().any(|it| !it.enabled && path.0.starts_with(&it.dependency.0))
}

fn why_off(render: &Render, computed: &Map, path: &ValuePath, mask: &Mask) -> String {
    let maps = (1..path.0.len()).map(|length| ValuePath(path.0[..length].to_vec()));
    let mut switches = maps.flat_map(|map| SWITCHES.map(|name| map.join([name])));
    match switches.find(|it| it != path && matches!(value_at(computed, it), Some(Value::Bool(false)))) {
        Some(switch) => format!("`{}` is false", mask.name(&switch.to_string())),
        None if is_in_disabled_chart(render, path) => "its subchart is off".into(),
        None => "no object uses it".into(),
    }
}

fn fact(change: &Changed, mask: &Mask) -> Fact {
    let sides = [change.old, change.new.map(|new| &new.value)];
    let sides = sides.map(|side| side.map(|value| present::value(mask, change.path, value)));
    let [mut old, mut new] = sides.each_ref().map(|side| side.as_ref().map(brief));
    if let [Some(before), Some(after)] = sides.map(|side| side.as_ref().map(one_line)) {
        let shared = before.chars().zip(after.chars()).take_while(|(old, new)| old == new).count();
        if before != after && shared + LEAD_CHARACTERS > MAX_CHARACTERS {
            let rest = |text: String| text.chars().skip(shared - LEAD_CHARACTERS).collect::<String>();
            [old, new] = [before, after].map(|text| Some(format!("…{}", cut(&rest(text), MAX_CHARACTERS))));
        }
    }
    Fact::change(mask.name(&change.path.to_string()), old, new)
}
