//! Finds homes for the values that steer a chart and show up nowhere themselves.

use std::rc::Rc;

use chartroom_explain::{Write, remove_at};
use chartroom_value::{Map, Value};

use super::data::{CLOSE_SIMILARITY, can_write};
use super::{Change, Search, State, UserValue};
use crate::effect::Effect;
use crate::keys::{Candidate, Hints, Reads};
use crate::objects::Objects;
use crate::paths::{sorted_set, value_at};

/// How many renders one switch may take in the first pass, and in the second.
const MAX_TRIALS: [usize; 2] = [6, 2];

/// Effects that agree this much are the same, whatever the keys are called.
const SAME_EFFECT: f32 = 0.7;

/// Effects that agree this much are the same if the keys have like names. Two versions seldom render a feature alike.
const SIMILAR_EFFECT: f32 = 0.3;

/// An effect that adds or removes objects is told by those, so less agreement is enough.
const SAME_OBJECTS: f32 = 0.5;

/// How many more values a switch for whole objects may try at keys such as `architecture`, whose names tell nothing.
const MAX_CHOICES: usize = 3;

/// A key with the value that gives the wanted effect, and the render with it.
struct Trial {
    agreement: f32,
    /// The objects that the key bears on.
    touched: Vec<Rc<str>>,
    change: Rc<Change>,
    values: Map,
    objects: Objects,
}

impl Search<'_> {
    pub(super) fn move_switches(&mut self, is_first_pass: bool) {
        let open = self.open(|setting| setting.places.is_empty() || setting.resists_markers);
        let mut reads = None;
        let mut lost = Vec::new();
        for index in open {
            if self.is_still_read(index, &mut reads) {
                self.settle(index, State::Kept);
                continue;
            }
            let effect = self.settings[index].effect.take().unwrap_or_else(|| self.old_effect(&self.settings[index]));
            lost.extend((!effect.is_empty()).then_some((effect.objects.len(), effect.lines.len(), index)));
            self.settings[index].effect = Some(effect);
        }
        // A switch within a feature does less than that of the feature, and shows only once that one is moved.
        lost.sort_by_key(|(objects, lines, _)| std::cmp::Reverse((*objects, *lines)));
        let mut hints = None;
        for (_, _, index) in lost {
            if self.is_still_read(index, &mut reads) {
                self.settle(index, State::Kept);
            } else if let Some(trial) = self.best_trial(
                index,
                MAX_TRIALS[usize::from(!is_first_pass)],
                hints.get_or_insert_with(|| self.new.hints()),
            ) {
                self.commit(&[trial.change], trial.values, trial.objects);
                reads = None;
            }
        }
    }

    /// Whether the new chart takes the value from its old key. `reads` holds what it reads, once that was needed.
    fn is_still_read(&self, index: usize, reads: &mut Option<Reads>) -> bool {
        let setting = &self.settings[index];
        let path = &setting.path.0;
        // An entry that the user has added to a map with defaults is a key of neither chart.
        let known = self.new.keys.known_length(path);
        let is_free_entry = self.old.keys.index(path).is_none() && known >= self.old.keys.known_length(path).max(1);
        let is_expected = self.new.keys.expects(path, &setting.value) || is_free_entry && known < path.len();
        let trace = || Reads::new(self.new.renders.traced(&self.new.values).as_ref());
        is_expected
            && self.new.has(setting)
            && setting.places.is_empty()
            && reads.get_or_insert_with(trace).has(&setting.path)
    }

    /// What the value does under the old chart: compared with its opposite if it has one, and else with the default.
    fn old_effect(&self, setting: &UserValue) -> Effect {
        let is_default = self.old.keys.get(&setting.path.0).is_some_and(|key| key.default.same_data(&setting.value));
        if !self.old.has(setting) || !self.old_reads.has(&setting.path) {
            return Effect::default();
        }
        let values = self.old.values.deep_copy();
        match setting.value {
            Value::Bool(flag) => Write::new(setting.path.clone(), Value::Bool(!flag)).apply(&values),
            _ if is_default => return Effect::default(),
            _ => remove_at(&values, &setting.path.0),
        }
        // If the chart cannot do without the value, all that it renders depends on it.
        let without = self.old.renders.marked(&values, &Default::default()).unwrap_or_default();
        Effect::between(&without, &self.old.objects)
    }

    fn best_trial(&mut self, index: usize, most: usize, hints: &Hints) -> Option<Trial> {
        let setting = &self.settings[index];
        let effect = setting.effect.clone()?;
        // A file that began as a copy of the chart's own has many switches that the user never chose.
        let is_default = self.old.keys.get(&setting.path.0).is_some_and(|key| key.default.same_data(&setting.value));
        let most = if is_default { most / 2 } else { most };
        let fields = effect.lines.iter().map(|(_, object, field, line)| {
            // An argument or a line of a configuration file has its name in its text.
            let first_word = line.trim_start_matches('-').split([' ', ':', '=']).next().unwrap_or_default();
            let is_named = field.ends_with("[]") || line.contains([':', '=']);
            (&**object, if is_named { first_word } else { field.rsplit('.').next().unwrap_or_default() })
        });
        let places: Vec<_> =
            effect.objects.iter().map(|(_, label)| (&**label, "apiVersion")).chain(sorted_set(fields)).collect();
        let candidates = self.ranker.candidates(&setting.path, &setting.value, &places, hints);
        let options = candidates
            .iter()
            .flat_map(|it| self.spellings(setting, it).into_iter().map(|write| (write, it.similarity)));
        let mut options: Vec<_> =
            options.filter(|(write, _)| can_write(&self.new.values, write, setting, true)).collect();
        let others = options.split_off(most.min(options.len()));
        let is_choice = |write: &Write| self.new.keys.get(&write.path.0).is_some_and(|key| !key.choices.is_empty());
        options.extend(
            others.into_iter().filter(|(write, _)| !effect.objects.is_empty() && is_choice(write)).take(MAX_CHOICES),
        );
        let mut trials = Vec::new();
        for (write, similarity) in options {
            let least = match effect.objects.len() {
                _ if similarity >= CLOSE_SIMILARITY => SIMILAR_EFFECT,
                0 => SAME_EFFECT,
                _ => SAME_OBJECTS,
            };
            trials.extend(self.trial(index, &effect, write, similarity).filter(|trial| trial.agreement >= least));
            if trials.last().is_some_and(|trial| trial.agreement >= SAME_EFFECT) {
                break;
            }
        }
        trials.sort_by(|one, other| other.agreement.total_cmp(&one.agreement));
        trials.into_iter().reduce(|best, other| self.together(&best, other).unwrap_or(best))
    }

    /// Both keys, if the old one has become one for each component, so that each has its own part of the effect.
    fn together(&self, best: &Trial, other: Trial) -> Option<Trial> {
        if !best.touched.iter().all(|object| !other.touched.contains(object)) {
            return None;
        }
        let writes = [&best.change.writes[..], &other.change.writes].concat();
        let change = Rc::new(Change { settings: best.change.settings.clone(), writes, ..Change::default() });
        let values = self.values_after(std::slice::from_ref(&change));
        let objects =
            self.new.renders.objects(&values).filter(|objects| self.proofs.iter().all(|it| it.holds(objects)))?;
        let touched = [&best.touched[..], &other.touched].concat();
        Some(Trial { agreement: best.agreement, touched, change, values, objects })
    }

    /// The values to try at a candidate key: the opposite of a switch's default, or each choice of a text.
    fn spellings(&self, setting: &UserValue, Candidate { write, .. }: &Candidate) -> Vec<Write> {
        let key = self.new.keys.get(&write.path.0);
        let with = |value: Value| Write { value, ..write.clone() };
        let current =
            value_at(&self.new.values, &write.path.0).or(key.map(|key| key.default.clone())).unwrap_or_default();
        let choices = key.iter().flat_map(|key| &key.choices).map(|choice| Value::from(choice.as_str()));
        let mut choices: Vec<_> = choices.filter(|choice| *choice != current).map(with).collect();
        match (&current, &setting.value) {
            (Value::Bool(flag), _) => vec![with(Value::Bool(!flag))],
            (Value::Nil, Value::Bool(false)) if !write.appends => vec![write.clone(), with(Value::Bool(true))],
            (Value::Str(_), Value::Bool(_)) if !choices.is_empty() => choices,
            (_, Value::Str(_)) if !choices.is_empty() && choices.iter().all(|choice| choice.value != write.value) => {
                choices.insert(0, write.clone());
                choices
            }
            _ => vec![write.clone()],
        }
    }

    fn trial(&mut self, index: usize, effect: &Effect, write: Write, similarity: f32) -> Option<Trial> {
        let change = |write: Write| Rc::new(Change { settings: vec![index], writes: vec![write], ..Change::default() });
        let forward = change(write.clone());
        let values = self.values_after(std::slice::from_ref(&forward));
        let renders = &mut self.new.renders;
        let objects = renders
            .objects(&values)
            .or_else(|| (similarity >= CLOSE_SIMILARITY).then(|| renders.supply_required(&values))?)?;
        let observed = Effect::between(&self.new.objects, &objects);
        let agreement = effect.agreement(&observed, false);
        let reversed = effect.agreement(&observed, true);
        let touched = observed.touched();
        if agreement > reversed {
            return self.proofs.iter().all(|it| it.holds(&objects)).then_some(Trial {
                agreement,
                touched,
                change: forward,
                values,
                objects,
            });
        }
        // The other value has the wanted effect, so this is the right key and the user's choice is now its default.
        let value = match write.value {
            Value::Bool(flag) => Value::Bool(!flag),
            _ => self.new.keys.get(&write.path.0)?.default.clone(),
        };
        let backward = change(Write { value, ..write });
        let values = self.values_after(std::slice::from_ref(&backward));
        let objects =
            (reversed >= SIMILAR_EFFECT && reversed > agreement).then(|| self.new.renders.objects(&values))??;
        self.proofs.iter().all(|it| it.holds(&objects)).then_some(Trial {
            agreement: reversed,
            touched,
            change: backward,
            values,
            objects,
        })
    }
}
