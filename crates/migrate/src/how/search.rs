//! The order in which things are tried, and the proof of each answer.

use std::cell::LazyCell;
use std::collections::VecDeque;

use chartroom_chart::{Manifest, Render, SourceKind, UserValues, ValuePath};
use chartroom_explain::{Renderer, Write, entry_at};
use chartroom_kube_model::{Catalog, Merge, Step};
use chartroom_value::{Map, Value};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use super::changes::count_changes;
use super::field::{distance, follow, put, value_of};
use super::goal::{Fit, Goal, Object};
use super::leads::{Evidence, Lead};
use super::probes::{Marked, Probe, Slot, probes, spellings};
use super::scene::{Changes, Scene, Stage};
use crate::keys::Keys;
use crate::markers::printed;
use crate::paths::{keys_of, last_key, likeness, value_at};

/// How many renders of the object's template the keys that are read as it is may take, and how many those behind
/// switches.
const MAX_RENDERS: usize = 64;
const MAX_RENDERS_FOR_SWITCHES: usize = 48;

/// How many renders the keys behind one switch may take.
const MAX_RENDERS_BEHIND_SWITCH: usize = 8;

/// How many more renders may go into the search for a better answer than the first.
const MAX_RENDERS_AFTER_ANSWER: usize = 24;

/// How many renders of the whole chart there may be.
const MAX_PROOFS: usize = 10;

/// How many of the best keys have renders to themselves, where no other's marker can hide theirs.
const MAX_SINGLES: usize = 10;
const MAX_SINGLES_BEHIND_SWITCH: usize = 3;

/// How many keys share a render.
const BATCH_SIZE: usize = 16;

/// How many switches may stand one behind the other.
const MAX_SWITCHES: usize = 3;

/// A switch that scores less than this has nothing to do with the field.
const MIN_SWITCH_SCORE: f32 = 2.0;

/// An answer with more keys than this is a block that was asked for whole, and is not searched for needless ones.
const MAX_PRUNED: usize = 6;

/// Why values that give the field its value are no answer.
pub enum Obstacle {
    /// The chart refuses them, in these words.
    Refused(Vec<Write>, String),
    /// This key is given by a flag, which wins over every file.
    Flag(ValuePath),
}

/// What speaks against an answer, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    fit: Fit,
    /// Whether a cluster would refuse the object, though it would take the field.
    is_refused: bool,
    /// The fields that differ in the release's objects, and those in its hooks.
    changes: [usize; 2],
    keys: usize,
    /// A global also reaches the subcharts that are switched on later.
    is_global: bool,
}

struct Search<'a> {
    goal: &'a mut Goal,
    stage: Stage<'a>,
    catalog: Catalog<'a>,
    manifest: &'a Manifest,
    /// The object as it is now, or null.
    original: Json,
    /// How many fields an answer changes if it changes nothing else.
    least: usize,
    /// The number of renders at which the present scene is given up.
    deadline: usize,
    proofs: usize,
    tried: FxHashSet<String>,
    best: Option<(Cost, Vec<Write>)>,
    obstacle: Option<Obstacle>,
}

/// The fewest changes to the user's values that meet `goal`. `render` is what the values give as they are.
///
/// The goal learns where its object is, and whether what was typed is a text.
pub fn find_values(renderer: &Renderer, render: &Render, goal: &mut Goal) -> Result<Vec<Write>, Option<Obstacle>> {
    let manifest = render.manifest.as_ref().map_err(|_| None)?;
    let keys = LazyCell::new(|| Keys::new(renderer));
    let object = goal.object_in(&render.outputs, renderer.chart.helm()).ok().flatten();
    let templates = match &object {
        Some(object) => vec![object.template.clone()],
        None => templates_of_kind(&keys, &goal.kind),
    };
    let mut search = Search {
        goal,
        stage: Stage::new(renderer, templates),
        catalog: Catalog::new(renderer.options.capabilities.kube_version.as_str(), []),
        manifest,
        original: Json::Null,
        least: 0,
        deadline: 0,
        proofs: 0,
        tried: FxHashSet::default(),
        best: None,
        obstacle: None,
    };
    if let Some(object) = &object {
        search.settle_on(object);
        search.original = object.json.clone();
    }
    let fit = search.goal.fit(&search.original);
    if fit == Some(Fit::Exact) {
        return Ok(Vec::new());
    }
    let scene = search.first_scene(object.as_ref()).ok_or(None)?;
    search.run(scene, &|| &keys);
    match search.best {
        Some((cost, writes)) if fit.is_none_or(|fit| cost.fit < fit) => Ok(writes),
        _ if fit.is_some() => Ok(Vec::new()),
        _ => Err(search.obstacle),
    }
}

fn templates_of_kind(keys: &Keys, kind: &str) -> Vec<String> {
    let has_kind = |line: &str| line.trim_start().starts_with("kind:") && line.contains(kind);
    let all = keys.templates.iter().filter(|(_, template)| template.text.lines().any(has_kind));
    let names: Vec<_> = all.map(|(name, _)| name.clone()).collect();
    // Any template may call the helper that has the kind.
    if names.iter().any(|name| name.contains("/_")) { Vec::new() } else { names }
}

impl Search<'_> {
    fn settle_on(&mut self, object: &Object) {
        self.goal.home = Some((object.template.clone(), object.position));
        self.goal.settle_type(&object.json, &self.catalog);
        let mut expected = object.json.clone();
        put(&mut expected, &self.goal.field.0, self.goal.value.clone());
        self.least = distance(&object.json, &expected);
    }

    /// The template may depend on what others have set in the values, and then all have to run.
    fn first_scene(&mut self, object: Option<&Object>) -> Option<Scene> {
        let is_faithful = |scene: &Scene| scene.object.as_ref().map(|it| &it.text) == object.map(|it| &it.text);
        self.stage.scene(self.goal, Vec::new()).ok().filter(is_faithful).or_else(|| {
            self.stage.templates.clear();
            self.stage.scene(self.goal, Vec::new()).ok()
        })
    }

    /// The scene behind `switches`. A feature may require the very value that is asked for.
    fn scene_behind(&self, mut switches: Vec<Write>) -> Option<Scene> {
        let required = match self.stage.scene(self.goal, switches.clone()) {
            Ok(scene) => return Some(scene),
            Err(required) => required?,
        };
        (likeness(last_key(&required), self.goal.field.fields().last()?) > 0.0).then_some(())?;
        switches.push(Write::new(required, Value::from(&self.goal.value)));
        self.stage.scene(self.goal, switches).ok()
    }

    /// Tries the keys of `first`, and then those behind switches, the likeliest first.
    fn run<'k>(&mut self, first: Scene, keys: &dyn Fn() -> &'k Keys) {
        let mut waiting = Vec::<(f32, Vec<Write>)>::new();
        let mut seen = FxHashSet::default();
        let mut read = FxHashSet::default();
        let mut end = usize::MAX;
        let mut next = Some(first);
        loop {
            if let Some(scene) = next.take() {
                let is_new_object = self.goal.home.is_none() && scene.object.is_some();
                if let Some(object) = scene.object.as_ref().filter(|_| is_new_object) {
                    self.settle_on(object);
                    self.stage.templates.retain(|template| *template == object.template);
                    // Whatever else was waiting would not have brought the object.
                    waiting.clear();
                    read.clear();
                }
                let evidence = Evidence::new(self.goal, &scene);
                let leads = evidence.leads();
                let is_first = scene.switches.is_empty() || is_new_object;
                // A key that was read before the switch has had its turn, unless the switch puts it in the field.
                let is_fresh = |lead: &&Lead| is_first || lead.is_in_text || !read.contains(&lead.path);
                self.explore(&scene, &leads.iter().filter(is_fresh).collect::<Vec<_>>(), is_first);
                if self.best.as_ref().is_some_and(|(cost, _)| !cost.is_refused) {
                    return;
                }
                let depth = scene.switches.len();
                let mut switches = evidence.switches(&leads, keys(), &self.stage.templates);
                switches.retain(|(score, switch)| {
                    let is_free = scene.switches.iter().all(|other| other.path != switch.path);
                    *score >= MIN_SWITCH_SCORE && is_free && depth < MAX_SWITCHES + usize::from(self.original.is_null())
                });
                for (score, switch) in switches {
                    // A switch that has only now come to be read is the next on the same way.
                    let bonus = if read.contains(&switch.path) { -2.0 * depth as f32 } else { 0.5 * depth as f32 };
                    waiting.push((score + bonus, [&scene.switches[..], &[switch]].concat()));
                }
                if is_first {
                    read.extend(leads.into_iter().map(|lead| lead.path));
                    end = self.stage.renders.get() + MAX_RENDERS_FOR_SWITCHES;
                }
                waiting.sort_by(|one, other| one.0.total_cmp(&other.0));
            }
            let Some((_, mut switches)) = waiting.pop().filter(|_| self.stage.renders.get() < end) else { return };
            switches.sort_by(|one, other| one.path.cmp(&other.path));
            if seen.insert(fingerprint(&switches)) {
                next = self.scene_behind(switches);
            }
        }
    }

    fn is_done(&self) -> bool {
        let is_perfect =
            |cost: &Cost| cost.fit == Fit::Exact && !cost.is_refused && cost.changes[0] + cost.changes[1] <= self.least;
        self.stage.renders.get() >= self.deadline
            || self.proofs >= MAX_PROOFS
            || self.best.as_ref().is_some_and(|(cost, _)| is_perfect(cost))
    }

    fn explore(&mut self, scene: &Scene, leads: &[&Lead], is_first: bool) {
        let Some(object) = &scene.object else { return };
        self.deadline = self.stage.renders.get() + if is_first { MAX_RENDERS } else { MAX_RENDERS_BEHIND_SWITCH };
        if self.goal.fit(&object.json).is_some() && !scene.switches.is_empty() {
            self.prove(scene, scene.writes(&[]), &object.json);
            return;
        }
        let most = if is_first { MAX_SINGLES } else { MAX_SINGLES_BEHIND_SWITCH };
        let is_single = |lead: &&&Lead| lead.is_likely && (!matches!(lead.value, Value::Bool(_)) || self.takes_flag());
        let singles: Vec<_> = leads.iter().filter(is_single).take(most).copied().collect();
        for lead in &singles {
            self.try_alone(scene, lead, &object.json);
        }
        if self.best.is_none() {
            self.try_parts(scene, leads, &object.json);
        }
        let others = leads.iter().filter(|lead| singles.iter().all(|single| single.path != lead.path));
        let mut batches = Vec::<Vec<Probe>>::new();
        for lead in others {
            for (rank, probe) in probes(lead, self.goal, &object.json).into_iter().enumerate() {
                let has_room = |batch: &&mut Vec<Probe>| {
                    batch.len() < BATCH_SIZE && !batch.iter().any(|other| other.clashes_with(&probe))
                };
                match batches.iter_mut().skip(rank).find(has_room) {
                    Some(batch) => batch.push(probe),
                    None => batches.push(vec![probe]),
                }
            }
        }
        self.try_together(scene, batches.into(), &object.json);
    }

    /// Whether a boolean may be what the field shows, or what takes it away.
    fn takes_flag(&self) -> bool {
        matches!(self.goal.value, Json::Bool(_) | Json::Null) || matches!(self.goal.fallback, Some(Json::Bool(_)))
    }

    /// Gives a key the wanted value, and failing that its markers.
    fn try_alone(&mut self, scene: &Scene, lead: &Lead, object: &Json) {
        let wanted = &self.goal.value;
        let values = match &lead.value {
            Value::Bool(flag) => vec![Value::Bool(!flag)],
            Value::Map(_) if !wanted.is_object() && !wanted.is_null() => Vec::new(),
            Value::List(_) if !wanted.is_array() && !wanted.is_null() => Vec::new(),
            _ => spellings(self.goal),
        };
        let variants = values.into_iter().map(|value| vec![(lead.path.clone(), value)]).collect();
        if self.try_changes(scene, variants) {
            return;
        }
        for probe in probes(lead, self.goal, object) {
            self.try_together(scene, [vec![probe]].into(), object);
        }
    }

    /// Marks all the keys in the field's text at once, for a text such as an image, of which several parts may differ.
    fn try_parts(&mut self, scene: &Scene, leads: &[&Lead], object: &Json) {
        let is_part = |lead: &&Lead| {
            lead.is_in_text && (printed(&lead.value).is_some() || lead.value.is_nil() || lead.value == "".into())
        };
        let parts: Vec<_> = leads.iter().copied().filter(is_part).take(MAX_SINGLES).collect();
        if parts.len() < 2 || !value_of(object, &self.goal.field.0).is_string() {
            return;
        }
        // A chart that reads a tag as a version fails on its marker. Then each part in turn gets the wanted tag.
        let tag =
            self.goal.value.as_str().and_then(|text| text.rsplit_once([':', '@'])).map(|(_, tag)| Value::from(tag));
        let pins = parts.iter().filter_map(|part| Some(vec![(part.path.clone(), tag.clone()?)]));
        let is_usual = |part: &&Lead| part.value.is_truthy() || !is_global(&part.path);
        let usual: Vec<_> = parts.iter().copied().filter(is_usual).collect();
        let filled: Vec<_> = parts.iter().copied().filter(|part| part.value.is_truthy()).collect();
        let mut pins = [Changes::new()].into_iter().chain(pins);
        let Some(pin) = pins.find(|pin| self.try_marking(scene, &usual, pin, object)) else { return };
        self.try_marking(scene, &filled, &pin, object);
        // A part that is emptied may take its separator with it, as an image's registry does.
        for part in filled.iter().filter(|part| part.value.as_str().is_some()) {
            self.try_marking(scene, &usual, &[&pin[..], &[(part.path.clone(), "".into())]].concat(), object);
        }
    }

    /// Marks those of `parts` that are not among the `fixed`. Tells whether that renders.
    fn try_marking(&mut self, scene: &Scene, parts: &[&Lead], fixed: &Changes, object: &Json) -> bool {
        if self.best.is_some() || self.is_done() {
            return false;
        }
        let free = parts.iter().filter(|part| fixed.iter().all(|(path, _)| *path != part.path));
        let slots: Vec<_> = free.map(|part| Slot::at(part.path.clone(), part.value.clone())).collect();
        let marked = Marked::new(slots.iter().collect());
        let with_fixed = |changes: &Changes| [&changes[..], fixed].concat();
        let Ok(Some(result)) = self.stage.marked(self.goal, scene, &scene.writes(&with_fixed(&marked.changes))) else {
            return false;
        };
        for variants in marked.solutions(self.goal, object, &result.json) {
            self.try_changes(scene, variants.iter().map(with_fixed).collect());
        }
        true
    }

    /// Renders each batch with its markers. One that breaks the render is split, and waits behind the others.
    fn try_together(&mut self, scene: &Scene, mut batches: VecDeque<Vec<Probe>>, object: &Json) {
        while let Some(mut batch) = batches.pop_front().filter(|_| !self.is_done()) {
            let slots = batch.iter().enumerate().flat_map(|(index, it)| it.slots.iter().map(move |slot| (index, slot)));
            let (owners, slots): (Vec<_>, Vec<_>) = slots.unzip();
            let marked = Marked::new(slots);
            let outcome = self.stage.marked(self.goal, scene, &scene.writes(&marked.changes));
            let text = match &outcome {
                Ok(result) => result.as_ref().map(|it| String::from_utf8_lossy(&it.text)).unwrap_or_default(),
                Err(failure) => failure.into(),
            };
            let shown: FxHashSet<_> = marked.slots_in(&text).into_iter().map(|slot| owners[slot]).collect();
            let holder = follow(object, &self.goal.field.0).0.len().min(self.goal.field.0.len() - 1);
            // A marker may also take away what holds the field, and with it the place where others would land.
            let is_whole = |result: &Object| follow(&result.json, &self.goal.field.0).0.len() >= holder;
            let is_sound = matches!(&outcome, Ok(Some(result)) if is_whole(result));
            let mut lands = false;
            if let Ok(Some(result)) = &outcome {
                for variants in marked.solutions(self.goal, object, &result.json) {
                    lands = true;
                    self.try_changes(scene, variants);
                }
            }
            let is_suspect = |index: usize, probe: &Probe| match &outcome {
                Ok(_) => shown.contains(&index),
                Err(failure) => shown.contains(&index) || shown.is_empty() && probe.is_named_in(failure),
            };
            let suspects: Vec<_> = batch.iter().enumerate().map(|(index, probe)| is_suspect(index, probe)).collect();
            let count = suspects.iter().filter(|it| **it).count();
            let is_divided = 0 < count && count < batch.len();
            if batch.len() == 1 || is_sound && !(lands && is_divided) {
                continue;
            }
            let mut flags = suspects.into_iter();
            let others = match is_divided {
                true => batch.extract_if(.., |_| flags.next() == Some(false)).collect(),
                false => batch.split_off(batch.len() / 2),
            };
            // A key that overrides another hides that one's marker, so the hidden ones get another turn.
            batches.push_back(others);
            if !is_sound && (batch.len() > 1 || !is_divided) {
                batches.push_back(batch);
            }
        }
    }

    /// Renders `variants` in turn until one gives the field just its value. Tells whether any came close.
    fn try_changes(&mut self, scene: &Scene, variants: Vec<Changes>) -> bool {
        let mut fits = false;
        let current = scene.object.as_ref().map(|object| value_of(&object.json, &self.goal.field.0));
        for changes in variants.into_iter().filter(|changes| !changes.is_empty()) {
            let changes: Changes = changes.into_iter().map(|it| replacing(&scene.computed, it)).collect();
            let writes = scene.writes(&changes);
            if self.is_done() || !self.tried.insert(fingerprint(&writes)) {
                break;
            }
            let Ok(Some(result)) = self.stage.object(self.goal, scene, &writes) else { continue };
            let fit = self.goal.fit(&result.json);
            fits |= fit.is_some();
            // A schema may ask for a number in quotes.
            if fit.is_some() && self.prove(scene, writes, &result.json) {
                continue;
            }
            // Another spelling is of no use to a key that does not reach the field.
            if fit == Some(Fit::Exact) || Some(value_of(&result.json, &self.goal.field.0)) == current {
                break;
            }
        }
        fits
    }

    /// `writes` less those that the field does not need, with the object that they give.
    fn pruned(&self, scene: &Scene, mut writes: Vec<Write>, object: &Json) -> (Vec<Write>, Json) {
        let mut object = object.clone();
        for index in (0..writes.len()).rev().filter(|index| *index < MAX_PRUNED) {
            let mut fewer = writes.clone();
            let dropped = fewer.remove(index);
            // The scene's subcharts stay as they are, so its render cannot tell whether their switches are needed.
            let mut readings = scene.subcharts.iter().flat_map(|it| it.conditions.iter().chain(&it.tags));
            if !fewer.is_empty()
                && !readings.any(|reading| reading.path == dropped.path)
                && let Ok(Some(result)) = self.stage.object(self.goal, scene, &fewer)
                && self.goal.fit(&result.json) == self.goal.fit(&object)
                && self.is_refused(&result.json) <= self.is_refused(&object)
            {
                writes = fewer;
                object = result.json;
            }
        }
        (writes, object)
    }

    /// Whether a cluster would refuse `object` for something new that another answer might avoid.
    fn is_refused(&self, object: &Json) -> bool {
        let refusals = self.catalog.validate(object, Merge::ServerSide).refusals;
        if refusals.is_empty() || refusals.iter().any(|refusal| self.goal.is_about(refusal)) {
            return false;
        }
        // Every answer that adds an item by its index leaves out the keys that would name it.
        let (found, _) = follow(&self.original, &self.goal.field.0);
        let adds_item = self.goal.field.0[found.len()..].iter().any(|step| matches!(step, Step::Index(_)));
        !adds_item && refusals.len() > self.catalog.validate(&self.original, Merge::ServerSide).refusals.len()
    }

    /// Renders the whole chart with `writes`, which gave `object`, and keeps them if they are the best so far. Tells
    /// whether the chart refuses them.
    fn prove(&mut self, scene: &Scene, writes: Vec<Write>, object: &Json) -> bool {
        let (writes, object) = self.pruned(scene, writes, object);
        let Some(fit) = self.goal.fit(&object) else { return false };
        let changes = [0, distance(&self.original, &object)];
        let is_hook = !object["metadata"]["annotations"]["helm.sh/hook"].is_null();
        let changes = if is_hook { changes } else { [changes[1], 0] };
        let is_global = writes.iter().any(|write| is_global(&write.path));
        let least = Cost { fit, is_refused: self.is_refused(&object), changes, keys: writes.len(), is_global };
        if self.best.as_ref().is_some_and(|(best, _)| *best <= least) {
            return false;
        }
        let renderer = self.stage.renderer;
        if let Some(write) = writes.iter().find(|write| is_set_by_flag(&renderer.user, &write.path)) {
            self.obstacle.get_or_insert(Obstacle::Flag(write.path.clone()));
            return false;
        }
        self.proofs += 1;
        let user = UserValues { values: self.stage.values_after(&writes), ..UserValues::default() };
        let render = chartroom_chart::render(renderer.chart, user, &renderer.options, &mut renderer.host());
        let manifest = match &render.manifest {
            Ok(manifest) => manifest,
            Err(error) => {
                self.obstacle.get_or_insert(Obstacle::Refused(writes, error.to_string()));
                return true;
            }
        };
        let result = self.goal.object_in(&render.outputs, renderer.chart.helm()).ok().flatten();
        let Some(fit) = result.and_then(|result| self.goal.fit(&result.json)) else { return false };
        let cost = Cost { fit, changes: count_changes(self.manifest, manifest), ..least };
        if self.best.as_ref().is_none_or(|(best, _)| cost < *best) {
            self.best = Some((cost, writes));
            self.deadline = self.deadline.min(self.stage.renders.get() + MAX_RENDERS_AFTER_ANSWER);
        }
        false
    }
}

fn is_global(path: &ValuePath) -> bool {
    keys_of(&path.0).any(|key| key == "global")
}

fn fingerprint(writes: &[Write]) -> String {
    writes.iter().map(|write| format!("{}={}\n", write.path, json!(write.value))).collect()
}

/// A values file's map is merged into the one that is there, so the keys that it is to lack become nulls.
fn replacing(computed: &Map, (path, value): (ValuePath, Value)) -> (ValuePath, Value) {
    fn with_nulls(old: &Value, new: Value) -> Value {
        let (Value::Map(old), Value::Map(new)) = (old, &new) else { return new };
        let merged = new.shallow_copy();
        for (key, entry) in old.snapshot() {
            let value = merged.get(&key).map_or(Value::Nil, |value| with_nulls(&entry.value, value));
            merged.insert(key, value);
        }
        merged.into()
    }
    let old = value_at(computed, &path.0).filter(|_| keys_of(&path.0).count() == path.0.len());
    (path, with_nulls(&old.unwrap_or_default(), value))
}

fn is_set_by_flag(user: &UserValues, path: &ValuePath) -> bool {
    let location = entry_at(&user.values, &path.0).and_then(|entry| user.sources.locate(entry.origin));
    location.is_some_and(|location| matches!(location.source.kind, SourceKind::Set(_)))
}
