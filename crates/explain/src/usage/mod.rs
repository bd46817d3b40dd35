//! User-supplied values that do nothing.
//!
//! The trace proposes the values that nothing used. Each is then taken away and the chart rendered again: only what
//! leaves every byte of the output the same is reported.

mod findings;
mod reasons;
mod round_trips;
pub(crate) mod suggest;
mod suspects;

use chartroom_chart::{History, Options, ValuePath, coalesce, execute, resolve, validate};
use chartroom_template::Trace;
use chartroom_value::{Map, Value};
pub use findings::Unused;
use suspects::{Suspect, Suspects};

use crate::paths::remove_at;
use crate::{Explainer, Renderer, Write};

/// Values that this many renders cannot clear are left unreported.
const MAX_REPLAYS: usize = 32;

impl Explainer<'_> {
    /// The values that have no effect: the user's, and those that a wrapper chart gives its dependencies. One that only
    /// repeats the chart's default is not worth naming.
    pub fn unused(&self, renderer: &Renderer) -> Vec<Unused> {
        let (Some(trace), Ok(_)) = (&self.render.trace, &self.render.manifest) else { return Vec::new() };
        let suspects = self.suspects(trace);
        self.reasons(trace, &suspects.live, &self.cleared(trace, &suspects, renderer), renderer)
    }

    /// The paths of [`Explainer::unused`], which are much quicker to find than its reasons.
    pub fn unused_paths(&self, renderer: &Renderer) -> Vec<ValuePath> {
        let (Some(trace), Ok(_)) = (&self.render.trace, &self.render.manifest) else { return Vec::new() };
        self.cleared(trace, &self.suspects(trace), renderer).into_iter().map(|it| it.path.clone()).collect()
    }

    fn cleared<'s>(&self, trace: &Trace, suspects: &'s Suspects, renderer: &Renderer) -> Vec<&'s Suspect> {
        let mut cleared = Vec::new();
        self.clear(&Vec::from_iter(&suspects.unread), &mut cleared, &mut { MAX_REPLAYS }, renderer);
        self.clear_round_trips(trace, &suspects.read, &mut cleared, renderer);
        cleared
    }

    /// Those of the user's values that repeat a default which the trace did not see used, as far as they are `wanted`.
    /// Taking them away proves nothing, so the caller needs other evidence.
    pub fn unused_repeats(&self, renderer: &Renderer, wanted: impl Fn(&ValuePath, &Value) -> bool) -> Vec<Unused> {
        let (Some(trace), Ok(_)) = (&self.render.trace, &self.render.manifest) else { return Vec::new() };
        let suspects = self.suspects(trace);
        let repeats = suspects.repeats.iter().filter(|it| !it.is_wrappers && wanted(&it.path, &it.entry.value));
        self.reasons(trace, &suspects.live, &repeats.collect::<Vec<_>>(), renderer)
    }

    /// Adds to `cleared` those of `suspects` that can go, together with it, without changing the output.
    fn clear<'s>(
        &self,
        suspects: &[&'s Suspect],
        cleared: &mut Vec<&'s Suspect>,
        replays: &mut usize,
        renderer: &Renderer,
    ) {
        if suspects.is_empty() || *replays == 0 {
            return;
        }
        *replays -= 1;
        if self.renders_alike_without(cleared.iter().chain(suspects).copied(), renderer) {
            cleared.extend(suspects);
        } else if suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            self.clear(first, cleared, replays, renderer);
            self.clear(second, cleared, replays, renderer);
        }
    }

    fn renders_alike_without<'s>(&self, suspects: impl Iterator<Item = &'s Suspect>, renderer: &Renderer) -> bool {
        let user = self.render.user_values.deep_copy();
        let mut options = renderer.options.clone();
        for suspect in suspects {
            if suspect.is_read && suspect.entry.value == Value::Bool(false) {
                // A `false` that is read does the same as no value, so only its opposite can show that it is not.
                Write::new(suspect.path.clone(), Value::Bool(true)).apply(&user);
            } else if suspect.is_wrappers {
                remove_at(options.defaults.get_or_insert_with(|| self.chart.defaults()), &suspect.path.0);
            } else {
                remove_at(&user, &suspect.path.0);
            }
        }
        self.renders_alike(&user, options, renderer) == Some(true)
    }

    fn renders_alike(&self, user: &Map, options: Options, renderer: &Renderer) -> Option<bool> {
        let history = &mut History::default();
        let options = Options { trace: false, ..options };
        let resolved = resolve(self.chart, user, &options, history).ok()?;
        let values = coalesce(&resolved, user, history).ok()?;
        validate(&resolved, &values, &options).ok()?;
        let again = execute(&resolved, &values, &options, &mut renderer.host());
        let [before, after] =
            [&self.render.outputs, &again.outputs].map(|all| all.iter().map(|it| (&it.template, &it.text)));
        Some(again.error.is_none() && before.eq(after))
    }
}
