//! Fixes for values that have no effect: another key, or the switches that are in the way.

use std::collections::BTreeMap;

use chartroom_chart::{Location, Step, ValuePath};
use chartroom_explain::{Move, OldKey, Write, leaves};
use chartroom_model::{Finding, FindingKind};
use chartroom_value::{Entry, Value};

use super::{ProvenFix, Trials};
use crate::effect::Effect;
use crate::keys::Reads;
use crate::paths::{is_taken, listed, value_at};
use crate::report::Outcome;
use crate::search::{Decision, closed_switches, decide};

/// How many switches one fix may set.
const MAX_SWITCHES: usize = 4;

/// Findings with their positions.
type Open<'f> = [(usize, &'f Finding)];

/// The keys of a path as findings print it.
fn parse_path(text: &str) -> ValuePath {
    let mut keys = vec![String::new()];
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter, keys.last_mut()) {
            ('\\', Some(key)) => key.extend(letters.next()),
            (letter, Some(key)) if letter != '.' => key.push(letter),
            _ => keys.push(String::new()),
        }
    }
    ValuePath(keys.into_iter().map(Step::Key).collect())
}

impl Trials<'_> {
    fn decisions(&self) -> Vec<Decision> {
        self.fixer.old.and_then(|old| decide(old, self.fixer.renderer, &|_| {}).ok()).unwrap_or_default()
    }

    /// For a new chart that refuses the values, which no single move can mend.
    pub(super) fn whole_migration(&self, finding: usize) -> Option<ProvenFix> {
        let decisions = if self.objects().is_none() { self.decisions() } else { Vec::new() };
        // Commenting a value out gives up its effect, which is a decision too.
        let is_decision =
            |it: &Decision| it.sets_switch || it.outcome == Outcome::NoHome && it.edit.old_key != OldKey::Stays;
        if decisions.iter().any(is_decision) {
            return None;
        }
        let moves = decisions.into_iter().map(|decision| decision.edit).collect();
        let remedy =
            ProvenFix { moves, ..ProvenFix::new(finding, "Migrate the values to this version of the chart".into()) };
        self.after(&remedy).map(|_| remedy)
    }

    /// Moves the values that the new chart drops to where a migration would put them.
    pub(super) fn migrated(&self, open: &Open) -> Vec<ProvenFix> {
        let dropped: Vec<_> =
            open.iter().filter(|(_, it)| it.kind == FindingKind::DroppedValue && self.value(it).is_some()).collect();
        let decisions = if dropped.is_empty() || self.objects().is_none() { Vec::new() } else { self.decisions() };
        let remedy = |(position, finding): &&(usize, &Finding)| {
            let (path, _) = self.value(finding)?;
            let own = decisions.iter().find(|it| it.edit.from == *path && it.outcome == Outcome::Moved)?;
            let moves: Vec<_> =
                decisions.iter().filter(|it| it.leader == own.leader).map(|it| it.edit.clone()).collect();
            let targets = listed(moves.iter().flat_map(|it| &it.writes).map(|write| &write.path));
            let title = if own.sets_switch { format!("Set {targets}") } else { format!("Move it to {targets}") };
            let remedy = ProvenFix { moves, switches_on: own.sets_switch, ..ProvenFix::new(*position, title) };
            self.after(&remedy).map(|_| remedy)
        };
        dropped.iter().filter_map(remedy).collect()
    }

    /// Moves values to the keys that their findings suggest, where those work. That is too weak a proof for a dropped
    /// value, whose key must put it where it was.
    pub(super) fn respelt(&self, open: &Open) -> Vec<ProvenFix> {
        let remedy = |(position, finding): &(usize, &Finding)| {
            let (path, value) = self.value(finding).filter(|_| finding.kind == FindingKind::UnusedValue)?;
            let meant = parse_path(finding.suggestion.as_ref()?);
            let user = &self.fixer.renderer.user.values;
            let computed = self.renders.computed(user)?;
            let is_below_scalar = (1..meant.0.len()).any(|length| {
                value_at(&computed, &meant.0[..length]).is_some_and(|it| it.as_map().is_none() && it.is_truthy())
            });
            if is_taken(user, &meant.0) || is_below_scalar {
                return None;
            }
            let moves = vec![Move {
                from: path.clone(),
                writes: vec![Write::new(meant.clone(), value.clone())],
                old_key: OldKey::Goes,
            }];
            let remedy = ProvenFix { moves, ..ProvenFix::new(*position, format!("Move it to `{meant}`")) };
            let (values, objects) = self.after(&remedy)?;
            let repeats_default = || {
                value_at(&computed, &meant.0).is_some_and(|it| it.same_data(value))
                    && Reads::new(self.renders.traced(&values).as_ref()).has(&meant)
            };
            (!Effect::between(self.objects()?, &objects).is_empty() || repeats_default()).then_some(remedy)
        };
        open.iter().filter_map(remedy).collect()
    }

    /// Sets all the switches that stand between a value and the output.
    pub(super) fn switched_on(&self, open: &Open) -> Vec<ProvenFix> {
        let is_unused = |finding: &Finding| finding.kind == FindingKind::UnusedValue;
        let waiting = open
            .iter()
            .filter(|(_, it)| is_unused(it))
            .filter_map(|(position, it)| Some((*position, &self.value(it).or_else(|| self.first_of_block(it))?.0)));
        let mut remedies = Vec::new();
        self.open_further(waiting.collect(), &[], &mut remedies);
        remedies
    }

    /// The value that a finding about a whole block points at.
    fn first_of_block(&self, finding: &Finding) -> Option<&(ValuePath, Value)> {
        let at = finding.at.first()?;
        let user = &self.fixer.renderer.user;
        let is_there = |(path, entry): &(ValuePath, Entry)| {
            let is_at = |it: Location| it.source.name == at.file && at.range.iter().any(|at| at.start == it.offset);
            user.sources.locate(entry.origin).is_some_and(is_at)
                && finding.path.iter().any(|block| path.to_string().starts_with(block))
        };
        self.values.get(&leaves(&user.values).into_iter().find(is_there)?.0.to_string())
    }

    fn open_further(&self, waiting: Vec<(usize, &ValuePath)>, opened: &[Write], remedies: &mut Vec<ProvenFix>) {
        if waiting.is_empty() || opened.len() == MAX_SWITCHES {
            return;
        }
        let user = &self.fixer.renderer.user.values;
        let values = user.deep_copy();
        opened.iter().for_each(|switch| switch.apply(&values));
        let paths: Vec<_> = waiting.iter().map(|(_, path)| *path).collect();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (member, switches) in waiting.iter().zip(closed_switches(&self.renders, &values, &paths)) {
            if let Some(switch) = switches.into_iter().find(|(path, _)| opened.iter().all(|it| it.path != *path)) {
                groups.entry(switch).or_default().push(*member);
            }
        }
        for ((path, flag), mut group) in groups {
            let switches = [opened, &[Write::new(path, Value::Bool(flag))]].concat();
            let title =
                format!("Set {}", listed(switches.iter().map(|it| format!("{}: {}", it.path, it.value.is_truthy()))));
            let remedy = |(position, path): &(usize, &ValuePath)| {
                // A switch that the user has set changes where it is written, and a new one goes beside the value.
                let (own, new): (Vec<_>, Vec<_>) =
                    switches.iter().cloned().partition(|it| value_at(user, &it.path.0).is_some());
                let staying = |from: &ValuePath, writes| Move { from: from.clone(), writes, old_key: OldKey::Stays };
                let moves =
                    own.iter().map(|it| staying(&it.path, vec![it.clone()])).chain([staying(path, new)]).collect();
                ProvenFix { moves, switches_on: true, ..ProvenFix::new(*position, title.clone()) }
            };
            if let Some((values, _)) = self.after(&remedy(&group[0])) {
                let reads = Reads::new(self.renders.traced(&values).as_ref());
                remedies.extend(group.extract_if(.., |(_, path)| reads.has(path)).map(|member| remedy(&member)));
                self.open_further(group, &switches, remedies);
            }
        }
    }
}
