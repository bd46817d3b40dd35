//! Decides what becomes of each value.
//!
//! Markers show where the old chart puts each text and number, and a render without it shows what a switch does. The
//! new chart's likeliest keys are then tried in the same ways. A change is adopted only if a render with the real
//! values has the value in its old places, and still has all that was proven before.

mod account;
mod data;
mod gates;
mod split;
mod switches;

use std::cell::Cell;
use std::rc::Rc;

use chartroom_chart::ValuePath;
use chartroom_explain::{Renderer, Write, leaves, remove_at};
use chartroom_value::{Map, Origin, Value};

pub use self::account::Decision;
pub use self::gates::closed_switches;
use crate::effect::Effect;
use crate::keys::{Hints, Keys, Ranker, Reads};
use crate::markers::can_mark;
use crate::objects::Objects;
use crate::paths::is_taken;
use crate::probe::{FROM_SECRET, Landings, Place, Prober};
use crate::renders::Renders;
use crate::report::Progress;

/// One of the user's values. A list counts as one.
struct UserValue {
    path: ValuePath,
    value: Value,
    origin: Origin,
    /// Where the old chart puts it.
    places: Landings,
    /// What it changes under the old chart, once that has been asked.
    effect: Option<Effect>,
    /// Whether its likeliest keys break on markers, so that it must be judged by its effect.
    resists_markers: bool,
    /// Whether the new chart puts it somewhere from its old key, if not where it was.
    lands_elsewhere: bool,
    /// A key that would have done, but that has another value.
    rival: Option<ValuePath>,
    state: State,
}

enum State {
    Open,
    Kept,
    Changed(Rc<Change>),
}

/// A way to write some of the settings for the new chart.
#[derive(Default)]
struct Change {
    settings: Vec<usize>,
    writes: Vec<Write>,
    /// What must be switched for the writes to have an effect.
    switches: Vec<Write>,
    /// Whether the old keys stay too.
    keeps_old_key: bool,
    /// What the render must then have.
    proofs: Vec<Proof>,
    /// Whether the render must stay as it is.
    is_idle: bool,
}

/// A text that a field must contain.
#[derive(Clone)]
struct Proof {
    object: Rc<str>,
    field: Rc<str>,
    text: Rc<str>,
}

impl Proof {
    fn of(place: &Place) -> Self {
        Self { object: place.object.clone(), field: place.field.clone(), text: place.text.clone() }
    }

    fn holds(&self, objects: &Objects) -> bool {
        let texts = match self.field.strip_suffix(FROM_SECRET) {
            Some(variable) => objects.through_secret(&self.object, variable).unwrap_or_default(),
            None => objects.texts(&self.object, &self.field),
        };
        texts.iter().any(|text| text.contains(&*self.text))
    }
}

/// One chart with the values that it has so far.
struct Side<'a> {
    renders: Renders<'a>,
    keys: &'a Keys,
    values: Map,
    /// What `values` give.
    objects: Objects,
}

struct Search<'a> {
    settings: Vec<UserValue>,
    old: Side<'a>,
    old_reads: Reads,
    new: Side<'a>,
    ranker: Ranker<'a>,
    /// All that has been proven of the new side.
    proofs: Vec<Proof>,
    /// How many changes were adopted.
    changes: usize,
    settled: &'a Cell<usize>,
}

/// Which chart renders with none of the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unrenderable {
    /// The one that the values were written for.
    Old,
    /// The one to move them to.
    New,
}

/// Decides for each of the values of `new`.
pub fn decide(old: &Renderer, new: &Renderer, on_progress: &dyn Fn(Progress)) -> Result<Vec<Decision>, Unrenderable> {
    let mut settings: Vec<_> =
        leaves(&new.user.values).into_iter().map(|(path, it)| UserValue::new(path, it.value, it.origin)).collect();
    settings.sort_by_key(|setting| setting.origin.0);
    let total = settings.len();
    let renders = Cell::new(0);
    let settled = Cell::new(0);
    let on_render = || {
        renders.set(renders.get() + 1);
        on_progress(Progress { renders: renders.get(), settled: settled.get(), total });
    };
    let old_keys = Keys::new(old);
    let new_keys = Keys::new(new);
    let old =
        Side::new(Renders::new(old, Objects::default(), &on_render), &old_keys, &settings).ok_or(Unrenderable::Old)?;
    // The cluster has the custom resources of the old chart, so it serves their APIs if the new one asks.
    let mut new = new.clone();
    new.options
        .capabilities
        .api_versions
        .extend(old.objects.0.values().flat_map(|object| object.document.custom_apis()));
    let new = Side::new(Renders::new(&new, old.objects.clone(), &on_render), &new_keys, &settings)
        .ok_or(Unrenderable::New)?;
    let old_reads = Reads::new(old.renders.traced(&old.values).as_ref());
    let ranker = Ranker::new(&old_keys, &new_keys);
    let mut search =
        Search { settings, old, old_reads, new, ranker, proofs: Vec::new(), changes: 0, settled: &settled };
    search.run();
    Ok(search.decisions())
}

impl UserValue {
    fn new(path: ValuePath, value: Value, origin: Origin) -> Self {
        let places = Landings::new();
        Self {
            path,
            value,
            origin,
            places,
            effect: None,
            resists_markers: false,
            lands_elsewhere: false,
            rival: None,
            state: State::Open,
        }
    }

    fn write(&self) -> Write {
        Write::new(self.path.clone(), self.value.clone())
    }

    fn is_open(&self) -> bool {
        matches!(self.state, State::Open)
    }
}

impl<'a> Side<'a> {
    /// The chart with as many of `settings` as it accepts.
    fn new(mut renders: Renders<'a>, keys: &'a Keys, settings: &[UserValue]) -> Option<Self> {
        let all = Map::new();
        settings.iter().for_each(|setting| setting.write().apply(&all));
        if let Some(objects) = renders.objects(&all) {
            return Some(Self { renders, keys, values: all, objects });
        }
        let values = Map::new();
        renders.tolerate(&values);
        let objects = renders.supply_required(&values)?;
        let mut side = Self { renders, keys, values, objects };
        side.admit(&settings.iter().collect::<Vec<_>>());
        Some(side)
    }

    /// Adds those of `settings` that the chart accepts. The values under one unknown key go or stay together.
    fn admit(&mut self, settings: &[&UserValue]) {
        let keys = self.keys;
        let block = |setting: &UserValue| {
            let path = &setting.path.0;
            let known = keys.known_length(path);
            let is_open = keys.get(&path[..known]).is_some_and(|key| !key.has_children);
            (
                !keys.expects(path, &setting.value),
                path.iter().take(known + usize::from(!is_open)).cloned().collect::<Vec<_>>(),
            )
        };
        let mut settings = settings.to_vec();
        settings.sort_by_cached_key(|setting| block(setting));
        let (known, unknown) = settings.split_at(settings.partition_point(|setting| !block(setting).0));
        for part in [known, unknown] {
            self.admit_groups(&part.chunk_by(|one, other| block(one) == block(other)).collect::<Vec<_>>());
        }
    }

    fn admit_groups(&mut self, groups: &[&[&UserValue]]) {
        if groups.is_empty() {
            return;
        }
        let values = self.values.deep_copy();
        let free = groups.iter().copied().flatten().filter(|setting| !is_taken(&self.values, &setting.path.0));
        free.for_each(|setting| setting.write().apply(&values));
        // A switch that the user has set may call for a value that has yet to be moved.
        let is_switch = matches!(groups, [[only]] if only.value == Value::Bool(true));
        match self.renders.objects(&values).or_else(|| is_switch.then(|| self.renders.supply_required(&values))?) {
            Some(objects) => {
                self.values = values;
                self.objects = objects;
            }
            None if groups.len() > 1 => {
                groups.chunks(groups.len().div_ceil(2)).for_each(|half| self.admit_groups(half))
            }
            None => {}
        }
    }

    fn has(&self, setting: &UserValue) -> bool {
        crate::paths::value_at(&self.values, &setting.path.0).is_some_and(|value| value.same_data(&setting.value))
    }

    fn prober(&self) -> Prober<'_> {
        Prober { renders: &self.renders, keys: self.keys, values: &self.values, objects: &self.objects }
    }

    fn hints(&self) -> Hints<'a> {
        Hints::new(self.keys, self.objects.clone(), self.renders.traced(&self.values))
    }
}

impl Search<'_> {
    fn run(&mut self) {
        self.old.renders.measure(&self.old.values);
        self.new.renders.measure(&self.new.values);
        let marked = self.open(|it| can_mark(&it.value) && self.old.has(it) && self.old_reads.has(&it.path));
        let writes: Vec<_> = marked.iter().map(|index| self.settings[*index].write()).collect();
        let found = self.old.prober().locate(&writes.iter().collect::<Vec<_>>());
        marked.iter().zip(found).for_each(|(index, places)| self.settings[*index].places = places.unwrap_or_default());

        // A switch opens the places of other values, and a value can be what a switch lacked, so there are two passes.
        for is_first in [true, false] {
            let before = self.changes;
            self.move_switches(is_first);
            self.move_data(is_first);
            if self.changes == before && !self.settings.iter().any(|it| it.is_open() && it.resists_markers) {
                break;
            }
        }
        self.carry_idle();
        let left: Vec<_> = self.settings.iter().filter(|it| it.is_open() && !self.new.has(it)).collect();
        self.new.admit(&left);
    }

    /// The indexes of the undecided settings that are `wanted`.
    fn open(&self, wanted: impl Fn(&UserValue) -> bool) -> Vec<usize> {
        (0..self.settings.len())
            .filter(|index| self.settings[*index].is_open() && wanted(&self.settings[*index]))
            .collect()
    }

    fn settle(&mut self, index: usize, state: State) {
        self.settled.set(self.settled.get() + usize::from(self.settings[index].is_open()));
        self.settings[index].state = state;
    }

    /// The new side's values after `changes`.
    fn values_after(&self, changes: &[Rc<Change>]) -> Map {
        let values = self.new.values.deep_copy();
        for change in changes.iter().filter(|change| !change.keeps_old_key) {
            let settings = change.settings.iter().map(|index| &self.settings[*index]);
            settings.filter(|it| self.new.has(it)).for_each(|setting| remove_at(&values, &setting.path.0));
        }
        changes.iter().flat_map(|change| change.writes.iter().chain(&change.switches)).for_each(|it| it.apply(&values));
        values
    }

    /// Adopts those of `changes` that a render proves.
    fn adopt(&mut self, changes: &[Rc<Change>]) {
        if changes.is_empty() {
            return;
        }
        let values = self.values_after(changes);
        let is_proven = |objects: &Objects| {
            let is_idle = changes.iter().all(|change| change.is_idle);
            let mut proofs = self.proofs.iter().chain(changes.iter().flat_map(|change| &change.proofs));
            proofs.all(|proof| proof.holds(objects))
                && self.new.objects.are_all_in(objects)
                && (!is_idle || Effect::between(&self.new.objects, objects).is_empty())
        };
        match self.new.renders.objects(&values).filter(is_proven) {
            Some(objects) => self.commit(changes, values, objects),
            None if changes.len() > 1 => changes.chunks(changes.len().div_ceil(2)).for_each(|half| self.adopt(half)),
            None => {}
        }
    }

    /// Records `changes`, which give `values` and `objects`.
    fn commit(&mut self, changes: &[Rc<Change>], values: Map, objects: Objects) {
        self.new.values = values;
        self.new.objects = objects;
        for change in changes {
            self.changes += 1;
            self.proofs.extend(change.proofs.iter().cloned());
            change.settings.iter().for_each(|index| self.settle(*index, State::Changed(change.clone())));
        }
    }
}
