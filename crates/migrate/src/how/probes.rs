//! Puts markers where a key can take something, and reads from where they land what it would have to take.

use chartroom_chart::{Step as ValueStep, ValuePath};
use chartroom_kube_model::Step;
use chartroom_kube_model::json::items;
use chartroom_value::{Value, go, yaml};
use serde_json::{Value as Json, json};

use super::field::{each_scalar, follow, put, scalar_text, value_of};
use super::goal::{Goal, decoded, is_secret_data};
use super::leads::Lead;
use super::pattern::{Bindings, bindings};
use super::scene::{Changes, place};
use crate::markers::{Markers, printed};
use crate::paths::last_key;

/// What a new entry is called if the question does not say.
const PLACEHOLDER: &str = "example";

/// One place in the values that gets a marker.
#[derive(Clone)]
pub struct Slot {
    path: ValuePath,
    /// What is there now.
    real: Value,
    /// Whether it is a new entry of the map at `path`, whose key is a marker too.
    is_entry: bool,
    /// If the chart takes a block of YAML as a text: how many steps of the path lead to that, and what it is now.
    in_text: Option<(usize, String)>,
}

/// Slots that are marked together.
#[derive(Clone)]
pub struct Probe {
    /// The key that they are at or in.
    pub key: ValuePath,
    pub slots: Vec<Slot>,
}

impl Slot {
    pub fn at(path: ValuePath, real: Value) -> Self {
        Self { path, real, is_entry: false, in_text: None }
    }

    /// The change that puts `value` here, under `key` if this is a new entry.
    fn change(&self, key: &str, value: Value) -> (ValuePath, Value) {
        let path = self.path.join(self.is_entry.then_some(key));
        let Some((length, text)) = &self.in_text else { return (path, value) };
        let mut block = Value::Nil;
        place(&mut block, &path.0[*length..], value);
        let added = String::from_utf8_lossy(&yaml::to_yaml(&block).unwrap_or_default()).into_owned();
        let text = if text.trim().is_empty() { added } else { format!("{}\n{added}", text.trim_end()) };
        (ValuePath(path.0[..*length].to_vec()), text.into())
    }
}

/// The ways in which the key of `lead` might take what the field of `object` needs, the usual one first.
pub fn probes(lead: &Lead, goal: &Goal, object: &Json) -> Vec<Probe> {
    let Lead { path, value, is_likely, is_in_text, .. } = lead;
    let found = follow(object, &goal.field.0).0.len();
    let is_absent = found < goal.field.0.len();
    let is_list_step = |step: &Step| !matches!(step, Step::Field(_));
    // The item that is asked for by its index may be one that a new item pushes aside.
    let takes_item = goal.value.is_array()
        || goal.field.0[found..].iter().any(is_list_step)
        || *is_likely && goal.field.0.iter().any(is_list_step);
    let item = |index: usize| ValuePath([&path.0[..], &[ValueStep::Index(index)]].concat());
    let own = Slot::at(path.clone(), value.clone());
    let entry = Slot { is_entry: true, ..Slot::at(path.clone(), Value::Nil) };
    let new_items = |index: usize| {
        let names = goal.field.fields().last().into_iter().filter(|name| *name != "name").chain(["name"]);
        let named = names.map(|name| Slot::at(item(index).join([name]), Value::Nil)).collect();
        let shapes = [vec![Slot::at(item(index), Value::Nil)], named];
        shapes.into_iter().take(if takes_item { 1 + usize::from(*is_likely) } else { 0 })
    };
    let mut shapes = Vec::new();
    match value {
        Value::Bool(_) => {}
        // A number that is set either is in the text, or steers loops that a marker would make very long.
        Value::Float(_) | Value::Int(..) if value.is_truthy() && !is_in_text => {}
        Value::Map(map) if map.is_empty() || *is_likely => shapes.push(vec![entry]),
        Value::Map(_) => {}
        Value::List(list) => {
            let scalars = list.items().to_vec().into_iter().enumerate().filter(|(_, it)| printed(it).is_some());
            let scalars: Vec<_> = scalars.map(|(index, real)| Slot::at(item(index), real)).collect();
            shapes.extend((*is_in_text && !scalars.is_empty()).then_some(scalars));
            shapes.extend(new_items(list.len()));
        }
        Value::Nil if *is_likely => shapes.extend([vec![own], vec![entry]].into_iter().chain(new_items(0))),
        Value::Str(text) if *is_likely && is_absent && (text.is_empty() || text.contains(&b'\n')) => {
            let in_text = Some((path.0.len(), text.to_string()));
            shapes.extend(text.is_empty().then(|| vec![own]));
            shapes.push(vec![Slot { in_text: in_text.clone(), ..entry }]);
            shapes.extend(takes_item.then(|| vec![Slot { in_text, ..Slot::at(item(0), Value::Nil) }]));
        }
        _ => shapes.push(vec![own]),
    }
    shapes.into_iter().map(|slots| Probe { key: path.clone(), slots }).collect()
}

impl Probe {
    /// Whether the two cannot share a render.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let replaces = |one: &Self, other: &Self| {
            let is_added = one.slots.iter().all(|slot| slot.is_entry) && one.key != other.key;
            other.key.0.starts_with(&one.key.0) && !is_added
        };
        replaces(self, other) || replaces(other, self)
    }

    /// Whether the words of a failure name its key.
    pub fn is_named_in(&self, failure: &str) -> bool {
        failure.contains(&format!(".{}", last_key(&self.key)))
    }
}

/// The markers of one render. A slot's value is owned by twice its position, and its key by the number after that.
pub struct Marked<'a> {
    slots: Vec<&'a Slot>,
    markers: Markers,
    /// What puts the markers in the values.
    pub changes: Changes,
}

impl<'a> Marked<'a> {
    pub fn new(slots: Vec<&'a Slot>) -> Self {
        let mut markers = Markers::default();
        let mut changes = Changes::new();
        for (position, slot) in slots.iter().enumerate() {
            let real = Some(&slot.real).filter(|real| printed(real).is_some());
            let value = markers.mark(2 * position, real.unwrap_or(&PLACEHOLDER.into()));
            let key = slot.is_entry.then(|| markers.mark(2 * position + 1, &PLACEHOLDER.into()));
            changes.push(slot.change(&key.as_ref().and_then(printed).unwrap_or_default(), value));
        }
        Self { slots, markers, changes }
    }

    /// The positions of the slots whose markers are in `text`.
    pub fn slots_in(&self, text: &str) -> Vec<usize> {
        self.markers.find(text).into_iter().map(|(_, owner, _)| owner / 2).collect()
    }

    /// For each marker that lands on the field in `object`, the changes that may give it the value, the likeliest
    /// first. `before` is the object without markers.
    pub fn solutions(&self, goal: &Goal, before: &Json, object: &Json) -> Vec<Vec<Changes>> {
        let mut found = Vec::new();
        each_scalar(object, &mut Vec::new(), &mut |path, leaf| {
            let mut path = path.to_vec();
            let mut text = scalar_text(leaf).unwrap_or_default();
            if let [Step::Field(data), _] = &path[..]
                && goal.secret_key().is_some()
                && is_secret_data(data)
            {
                text = decoded(&text).filter(|_| data == "data").unwrap_or(text);
                path[0] = goal.field.0[0].clone();
            }
            if !self.markers.find(&text).is_empty()
                && let Some(bound) = self.follow(goal, before, object, &path)
            {
                found.push(self.solve(goal, &path, &text, bound));
            }
        });
        found.retain(|variants| !variants.is_empty());
        found
    }

    /// What the markers in keys and in items' names must be, if `path` and the field lie on one way through `object`.
    fn follow(&self, goal: &Goal, before: &Json, object: &Json, path: &[Step]) -> Option<Bindings> {
        let last_list = goal.field.0.iter().rposition(|step| !matches!(step, Step::Field(_)));
        let mut bound = Bindings::new();
        for (depth, steps) in path.iter().zip(&goal.field.0).enumerate() {
            let item = || value_of(object, &path[..=depth]);
            match steps {
                (Step::Field(own), Step::Field(wanted)) => bound.extend(bindings(&self.markers, own, wanted)?),
                (Step::Field(_), _) | (_, Step::Field(_)) => return None,
                (_, Step::Item(keys)) => {
                    for (own, key) in keys.iter().filter_map(|(name, key)| Some((item().get(name)?, key))) {
                        bound.extend(bindings(&self.markers, &scalar_text(own)?, &key.to_string())?);
                    }
                }
                (Step::Index(own), Step::Index(wanted)) if own != wanted => {
                    // The markers of other keys add items too, so an item may be further down than it would be alone.
                    let siblings = items(value_of(before, &goal.field.0[..depth]));
                    let name = item().get("name");
                    let known = siblings.iter().position(|other| name.is_some() && other.get("name") == name);
                    let may_move = self.slots.len() > 1 && Some(depth) == last_list;
                    known.map_or(may_move && own > wanted, |index| index == *wanted).then_some(())?;
                }
                _ => {}
            }
        }
        Some(bound)
    }

    /// The changes that make the field right, given that `text` is at `path` and the markers on the way are `bound`.
    fn solve(&self, goal: &Goal, path: &[Step], text: &str, bound: Bindings) -> Vec<Changes> {
        let whole = match &self.markers.find(text)[..] {
            [(range, owner, _)] if range.len() == text.len() && owner % 2 == 0 => Some(owner / 2),
            _ => None,
        };
        if path.len() > goal.field.0.len() {
            // The field is a map or a list, and the key's entries or items are within it.
            let slot = whole.map(|position| self.slots[position]).filter(|_| path.len() == goal.field.0.len() + 1);
            let holder = slot.filter(|slot| slot.in_text.is_none()).and_then(|slot| match &slot.path.0[..] {
                all if slot.is_entry && goal.value.is_object() => Some(all),
                [list @ .., ValueStep::Index(_)] if goal.value.is_array() => Some(list),
                _ => None,
            });
            return Vec::from_iter(holder.map(|path| vec![(ValuePath(path.to_vec()), Value::from(&goal.value))]));
        }
        if let Some(position) = whole {
            let mut values = spellings(goal);
            if path.len() < goal.field.0.len() {
                // The item that the marker stands for gets the keys that name it.
                let mut inner =
                    if let Step::Item(keys) = &goal.field.0[path.len() - 1] { json!(keys) } else { json!({}) };
                put(&mut inner, &goal.field.0[path.len()..], goal.value.clone());
                values = vec![Value::from(&inner)];
            }
            return values.into_iter().map(|value| self.changes_for(&bound, Some((position, value)))).collect();
        }
        let texts = wanted_texts(goal).into_iter().filter(|_| path.len() == goal.field.0.len());
        let parts = texts.filter_map(|wanted| bindings(&self.markers, text, &wanted));
        parts.map(|parts| self.changes_for(&[&bound[..], &parts].concat(), None)).collect()
    }

    /// The changes that give the `bound` markers their texts, and one slot a value of any type.
    fn changes_for(&self, bound: &[(usize, String)], whole: Option<(usize, Value)>) -> Changes {
        let text_of = |owner: usize| bound.iter().find(|(own, _)| *own == owner).map(|(_, text)| text.as_str());
        let change = |(position, slot): (usize, &&Slot)| {
            let key = text_of(2 * position + 1);
            let is_number = matches!(slot.real, Value::Float(_) | Value::Int(..));
            let value = match (&whole, text_of(2 * position)) {
                (Some((own, value)), _) if *own == position => value.clone(),
                (_, Some(text)) if printed(&slot.real).as_deref() == Some(text) => return None,
                (_, Some(text)) => as_number(text).filter(|_| is_number).unwrap_or_else(|| text.into()),
                (_, None) => key.map(|_| PLACEHOLDER.into())?,
            };
            Some(slot.change(key.unwrap_or(PLACEHOLDER), value))
        };
        self.slots.iter().enumerate().filter_map(change).collect()
    }
}

/// The number that a template prints as `text`. From a million on there is none, since Helm prints an exponent.
fn as_number(text: &str) -> Option<Value> {
    Some(Value::Float(text.parse().ok()?)).filter(|number| go::display(number) == text)
}

/// The wanted text. For a Secret's data, first what it encodes.
fn wanted_texts(goal: &Goal) -> Vec<String> {
    let text = scalar_text(&goal.value);
    let is_encoded = goal.secret_key().is_some() && goal.field.fields().next() == Some("data");
    let plain = text.as_deref().filter(|_| is_encoded).and_then(decoded);
    plain.into_iter().chain(text).collect()
}

/// The ways to write the wanted value. A template may leave out the quotes that a text needs.
pub fn spellings(goal: &Goal) -> Vec<Value> {
    let mut all: Vec<_> = wanted_texts(goal).into_iter().map(Value::from).collect();
    match &goal.value {
        Json::String(text) if goal.fallback.is_some() || text.contains([':', '#', '*', '\n']) => {
            all.push(goal.value.to_string().into());
        }
        Json::String(_) => {}
        other => all.insert(0, other.into()),
    }
    all
}
