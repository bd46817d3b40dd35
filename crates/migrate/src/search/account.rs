//! What is left once the search is over, and the words for each value. They quote no value, since it may be secret.

use std::collections::BTreeMap;
use std::rc::Rc;

use chartroom_chart::{Step, ValuePath};
use chartroom_explain::{Move, OldKey, Write};
use chartroom_value::{Origin, Value};

use super::data::can_write;
use super::{Change, Proof, Search, State, UserValue};
use crate::paths::{listed, sorted_set};
use crate::report::Outcome;

/// How many objects a reason names.
const MAX_NAMED: usize = 2;

/// What becomes of one value.
pub struct Decision {
    /// Where the user wrote it.
    pub origin: Origin,
    pub outcome: Outcome,
    /// The rest of a sentence that starts with the value's path.
    pub words: String,
    /// How to change the files. It does nothing for a value that stays as it is.
    pub edit: Move,
    /// The position of the first of the values that move together with it, or else its own.
    pub leader: usize,
    /// Whether its move sets a switch that the user did not have.
    pub sets_switch: bool,
    /// Whether the new chart does not render with it.
    pub is_refused: bool,
}

impl UserValue {
    /// Whether the old chart renders the same without it.
    fn is_idle(&self) -> bool {
        self.places.is_empty() && self.effect.as_ref().is_none_or(|effect| effect.is_empty())
    }
}

impl Search<'_> {
    /// Moves the values that do nothing now, such as those of a feature that is off, along with their block.
    pub(super) fn carry_idle(&mut self) {
        let mut renames = BTreeMap::<&[Step], BTreeMap<&[Step], usize>>::new();
        for setting in &self.settings {
            let State::Changed(change) = &setting.state else { continue };
            let from = &setting.path.0;
            for to in change.writes.iter().map(|write| &write.path.0).filter(|to| *to != from) {
                let common = from.iter().rev().zip(to.iter().rev()).take_while(|(one, other)| one == other).count();
                for cut in (1..=common.max(1)).filter(|cut| *cut < from.len() && *cut <= to.len()) {
                    *renames.entry(&from[..from.len() - cut]).or_default().entry(&to[..to.len() - cut]).or_default() +=
                        1;
                }
            }
        }
        let claimed = self.new.values.deep_copy();
        let mut changes = Vec::new();
        for index in self.open(|it| it.is_idle() && !(self.new.has(it) && self.new.keys.expects(&it.path.0, &it.value)))
        {
            let setting = &self.settings[index];
            let path = &setting.path.0;
            let mut writes = (1..path.len()).rev().filter_map(|length| {
                let (block, _) = renames.get(&path[..length])?.iter().max_by_key(|(_, count)| **count)?;
                Some(Write::new(ValuePath([*block, &path[length..]].concat()), setting.value.clone()))
            });
            let fits =
                |it: &Write| self.new.keys.expects(&it.path.0, &it.value) && can_write(&claimed, it, setting, false);
            if let Some(write) = writes.find(fits) {
                write.apply(&claimed);
                changes.push(Rc::new(Change {
                    settings: vec![index],
                    writes: vec![write],
                    is_idle: true,
                    ..Change::default()
                }));
            }
        }
        self.adopt(&changes);

        let is_default_now = |setting: &UserValue| match &setting.effect {
            _ if setting.is_idle() || setting.lands_elsewhere => false,
            Some(effect) if setting.places.is_empty() => {
                effect.is_in(&self.new.objects) && !self.new.keys.expects(&setting.path.0, &setting.value)
            }
            _ => setting.places.keys().map(Proof::of).all(|Proof { object, field, .. }| {
                let texts = self.new.objects.texts(&object, &field);
                !texts.is_empty() && texts == self.old.objects.texts(&object, &field)
            }),
        };
        let removal = |index| Rc::new(Change { settings: vec![index], is_idle: true, ..Change::default() });
        let removals: Vec<_> = self.open(is_default_now).into_iter().map(removal).collect();
        self.adopt(&removals);
    }

    pub(super) fn decisions(&self) -> Vec<Decision> {
        self.settings.iter().enumerate().map(|(index, setting)| self.decision(index, setting)).collect()
    }

    fn decision(&self, index: usize, setting: &UserValue) -> Decision {
        let mut edit = Move { from: setting.path.clone(), writes: Vec::new(), old_key: OldKey::Stays };

        let is_expected = self.new.has(setting) && self.new.keys.expects(&setting.path.0, &setting.value);
        let (outcome, words) = match &setting.state {
            State::Kept => (Outcome::Kept, "works as before".to_owned()),
            State::Changed(change) if change.writes.is_empty() => {
                edit.old_key = OldKey::BecomesComment("no longer needed".into());
                (Outcome::Unneeded, "is no longer needed: the new chart renders the same without it".into())
            }
            State::Changed(change) => {
                edit.old_key = if change.keeps_old_key { OldKey::Stays } else { OldKey::Goes };
                // Values that are joined share their writes, and the first of them makes those.
                if change.settings.first() == Some(&index) {
                    edit.writes = [&change.writes[..], &change.switches].concat();
                }

                (Outcome::Moved, moved(setting, change))
            }
            State::Open if setting.lands_elsewhere && is_expected => {
                (Outcome::Kept, "is still used, though the new chart puts it in another place".into())
            }
            State::Open if setting.is_idle() && is_expected => (Outcome::Kept, "is a key of the new chart".into()),
            State::Open if setting.is_idle() && self.old.has(setting) => {
                (Outcome::Unneeded, "is not needed: it has no effect in the old chart either".into())
            }
            State::Open => (Outcome::NoHome, format!("has no home: {}", self.reason(setting))),
        };
        let is_refused = setting.is_open() && !self.new.has(setting);
        if is_refused {
            edit.old_key = OldKey::BecomesComment("the new chart does not accept this".into());
        }
        let change = if let State::Changed(change) = &setting.state { Some(change) } else { None };
        let leader = change.map_or(index, |change| change.settings[0]);
        let sets_switch = change.is_some_and(|change| !change.switches.is_empty());
        Decision { origin: setting.origin, outcome, words, edit, leader, sets_switch, is_refused }
    }

    fn reason(&self, setting: &UserValue) -> String {
        if let Some(rival) = &setting.rival {
            return format!("`{rival}` would do, but it has another value");
        }
        let changed = setting.effect.as_ref().map(|effect| effect.touched()).unwrap_or_default();
        let objects = sorted_set(setting.places.keys().map(|place| &place.object).chain(&changed));
        let named =
            listed(objects.iter().take(MAX_NAMED)) + if objects.len() > MAX_NAMED { ", among others" } else { "" };
        let present = setting.places.keys().find(|place| self.new.objects.0.contains_key(&place.object));
        match present {
            _ if objects.is_empty() => "the old chart does not accept it either".into(),
            Some(place) => format!("no key was found that sets `{}` of `{}`", &place.field[1..], place.object),
            None if setting.places.is_empty() && self.new.keys.expects(&setting.path.0, &setting.value) => {
                format!("the new chart has this key, but by itself it no longer has its effect on {named}")
            }
            None if setting.places.is_empty() => format!("no key was found that has its effect on {named}"),
            None => format!("the new chart does not render {named} with these values"),
        }
    }
}

fn moved(setting: &UserValue, change: &Change) -> String {
    let targets = listed(change.writes.iter().map(|write| &write.path));
    let mut words = match (&change.writes[..], &setting.value) {
        ([only], _) if only.path == setting.path && only.value == setting.value => "stays".into(),
        _ if change.keeps_old_key => format!("stays, and is copied to {targets}"),
        ([Write { value: Value::Bool(new), .. }], Value::Bool(old)) if old != new => {
            format!("moves to {targets}, which means the opposite")
        }
        ([only], old) if only.value != *old => format!("moves to {targets}, in another form"),
        ([first, _, ..], old) if first.value != *old => format!("is split into {targets}"),
        _ => format!("moves to {targets}"),
    };
    if !change.switches.is_empty() {
        let switches = change.switches.iter().map(|switch| format!("{}: {}", switch.path, switch.value.is_truthy()));
        words += &format!(", and needs {}", listed(switches));
    }
    if change.is_idle {
        words += " with its block; it has no effect with these values";
    }
    words
}
