//! User-supplied values that do nothing.
//!
//! The trace proposes the values that nothing used. Each is then taken away and the chart rendered again: only what
//! leaves every byte of the output the same is reported.

mod reasons;
mod suggest;

use chartroom_chart::{Change, History, Options, ValuePath, coalesce, execute, resolve, validate};
use chartroom_model::{At, Finding, FindingKind, Severity};
use chartroom_template::{Kind, Trace};
use chartroom_value::{Entry, Flow, Origin};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::paths::{leaves, path_of, remove_at, shared_part};
use crate::{Explainer, Renderer};

/// Values that this many renders cannot clear are left unreported.
const MAX_REPLAYS: usize = 32;

/// A user-supplied value that has no effect.
#[derive(Clone, Debug)]
pub struct Unused {
    /// The value.
    pub path: ValuePath,
    /// Why, as a clause.
    pub reason: String,
    /// The known key that it is probably meant to be.
    pub suggestion: Option<ValuePath>,
    /// Whether it would be used if some other value or API were different.
    pub switched_off: bool,
    /// Where it is set, and then the places that the reason names.
    pub at: Vec<At>,
}

impl Unused {
    /// Its `unused-value` finding.
    pub fn finding(&self) -> Finding {
        let message = format!("`{}` has no effect: {}", self.path, self.reason);
        let finding = Finding::new(FindingKind::UnusedValue, Severity::Warning, message);
        let suggestion = self.suggestion.as_ref().map(ToString::to_string);
        Finding {
            cause: Some(self.reason.clone()),
            suggestion,
            ..finding.about(&self.path).at(self.at.iter().cloned())
        }
    }
}

/// A value that the trace did not see used.
struct Suspect {
    path: ValuePath,
    entry: Entry,
    /// Its nodes in the trace: one for each chart that sees it.
    flows: Vec<Flow>,
}

impl Explainer<'_> {
    /// The user's values that have no effect. One that only repeats the chart's default is not worth naming.
    pub fn unused(&self, renderer: &Renderer) -> Vec<Unused> {
        let (Some(trace), Ok(_)) = (&self.render.trace, &self.render.manifest) else { return Vec::new() };
        let suspects = self.suspects(trace);
        let (mut cleared, mut replays) = (Vec::new(), MAX_REPLAYS);
        self.clear(&suspects, &mut cleared, &mut replays, renderer);
        self.reasons(trace, &cleared)
    }

    fn suspects(&self, trace: &Trace) -> Vec<Suspect> {
        let history = &self.render.history;
        let readings = history.switches.iter().flat_map(|switch| switch.conditions.iter().chain(&switch.tags));
        let switching: FxHashSet<_> = readings.filter(|it| it.flag().is_some()).map(|reading| &reading.path).collect();
        let (mut defaults, mut deleting) = (FxHashMap::default(), FxHashSet::default());
        for event in &history.events {
            match &event.change {
                Change::Beat(loser) if !self.is_users(loser.origin) => _ = defaults.insert(&event.path, &loser.value),
                Change::Deleted(_) => _ = deleting.insert(event.origin),
                _ => {}
            }
        }
        let mut flows = FxHashMap::<Origin, Vec<Flow>>::default();
        for flow in trace.flows() {
            if let Kind::Value { origin, .. } = trace.kind(flow)
                && self.is_users(*origin)
            {
                flows.entry(*origin).or_default().push(flow);
            }
        }
        let live = trace.live();
        let suspect = |(path, entry): (ValuePath, Entry)| {
            // YAML aliases and `--set-json` give several keys one origin.
            let is_own = |flow: &Flow| shared_part(&path_of(trace, *flow).0) == shared_part(&path.0);
            let flows: Vec<_> = flows.get(&entry.origin).into_iter().flatten().copied().filter(is_own).collect();
            let excused = flows.iter().any(|&flow| live.contains(flow))
                || switching.contains(&path)
                || deleting.contains(&entry.origin)
                || entry.value.as_map().is_some()
                || defaults.get(&path).is_some_and(|default| default.same_data(&entry.value));
            (!excused).then_some(Suspect { path, entry, flows })
        };
        leaves(&self.render.user_values).into_iter().filter_map(suspect).collect()
    }

    /// Adds to `cleared` those of `suspects` that can go, together with it, without changing the output.
    fn clear<'s>(
        &self,
        suspects: &'s [Suspect],
        cleared: &mut Vec<&'s Suspect>,
        replays: &mut usize,
        renderer: &Renderer,
    ) {
        if suspects.is_empty() || *replays == 0 {
            return;
        }
        *replays -= 1;
        if self.renders_alike_without(cleared.iter().copied().chain(suspects), renderer) == Some(true) {
            cleared.extend(suspects);
        } else if suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            self.clear(first, cleared, replays, renderer);
            self.clear(second, cleared, replays, renderer);
        }
    }

    fn renders_alike_without<'s>(
        &self,
        suspects: impl Iterator<Item = &'s Suspect>,
        renderer: &Renderer,
    ) -> Option<bool> {
        let (user, history) = (self.render.user_values.deep_copy(), &mut History::default());
        suspects.for_each(|suspect| remove_at(&user, &suspect.path.0));
        let options = Options { trace: false, ..renderer.options.clone() };
        let resolved = resolve(self.chart, &user, &options, history).ok()?;
        let values = coalesce(&resolved, &user, history).ok()?;
        validate(&resolved, &values, &options).ok()?;
        let again = execute(&resolved, &values, &options, &mut renderer.host());
        let [before, after] =
            [&self.render.outputs, &again.outputs].map(|all| all.iter().map(|it| (&it.template, &it.text)));
        Some(again.error.is_none() && before.eq(after))
    }
}
