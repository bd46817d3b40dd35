//! Values that an upgrade loses, stops reading or leaves stale.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use chartroom_chart::{Options, Render, UserValues, ValuePath};
use chartroom_explain::{Explainer, Unused, leaves};
use chartroom_model::{At, Finding, FindingKind, Severity, Strategy};
use chartroom_value::{Map, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use crate::fate::Fate;
use crate::installed::Old;
use crate::mask::{Mask, each_text};
use crate::strategy::STORED;
use crate::values::{Difference, differences, same, value_at};
use crate::words::{names, quote};
use crate::{Failure, Request};
use chartroom_explain::Renderer;

/// A shorter text is in a manifest by chance as often as not.
const MIN_TELLING_BYTES: usize = 6;

pub(crate) struct ValueStory<'a> {
    pub request: &'a Request<'a>,
    pub old: &'a Old,
    /// The installed user values, with origins that `explainer` can place.
    pub earlier: &'a Map,
    pub renderer: &'a Renderer<'a>,
    pub render: &'a Render,
    pub explainer: &'a Explainer<'a>,
}

/// What tells a value that the new chart drops from one that never mattered, or that the user switches off.
struct Evidence {
    new_settings: FxHashSet<At>,
    departures: FxHashMap<String, BTreeSet<String>>,
}

/// For each text that the upgrade takes out of a field, the labels of the objects that had it.
fn departures(fates: &[Fate]) -> FxHashMap<String, BTreeSet<String>> {
    let mut departures = FxHashMap::<_, BTreeSet<_>>::default();
    for (fate, change) in fates.iter().flat_map(|fate| fate.writes().map(move |change| (fate, change))) {
        let mut staying = FxHashSet::default();
        each_text(&json!(change.new), "", &mut |_, text| _ = staying.insert(text));
        each_text(&json!(change.old), "", &mut |_, text| {
            if text.len() >= MIN_TELLING_BYTES && !staying.contains(&text) {
                departures.entry(text).or_default().insert(fate.label());
            }
        });
    }
    departures
}

impl ValueStory<'_> {
    pub fn findings(&self, fates: &[Fate], mask: &Mask) -> Vec<Finding> {
        let Some(computed) = &self.render.computed_values else { return Vec::new() };
        let mut findings = self.lost(computed, mask);
        let unused = self.explainer.unused(self.renderer);
        let evidence = LazyCell::new(|| Evidence { new_settings: self.new_settings(), departures: departures(fates) });
        findings.extend(unused.iter().filter_map(|unused| self.unread(unused, &evidence)));
        let is_read = |it: &Finding| !unused.iter().any(|unused| Some(unused.path.to_string()) == it.path);
        findings.extend(self.retyped().filter(is_read));
        findings.extend(self.stale().iter().map(|stale| self.stale_finding(stale, mask)));
        let is_new = |finding: &Finding| finding.at.first().is_none_or(|at| at.file != STORED);
        findings.extend(self.explainer.misreadings().into_iter().filter(is_new).map(|finding| mask.finding(finding)));
        findings.iter_mut().for_each(|finding| finding.at.retain(|at| at.file != STORED));
        findings
    }

    /// Adds the likely cause of a failure under `--reuse-values`.
    pub fn explain(&self, mut failure: Failure) -> Failure {
        let hidden: Vec<_> = self.stale().into_iter().filter(|it| it.old.is_none()).map(|it| it.path).collect();
        if let Some(first) = hidden.first() {
            let message = format!(
                "--reuse-values hides the new chart's defaults for {}; --reset-then-reuse-values does not",
                names(&hidden)
            );
            failure.findings.push(Finding::new(FindingKind::StaleDefault, Severity::Warning, message).about(first));
        }
        failure.findings.iter_mut().for_each(|finding| finding.at.retain(|at| at.file != STORED));
        failure
    }

    /// Whether the installed value at `path` did something. Without the old chart, only a key that it had can have.
    fn had_effect(&self, path: &ValuePath) -> bool {
        let Some(value) = value_at(self.earlier, path) else { return false };
        let default = value_at(&self.old.values.defaults, path);
        !same(Some(&value), default.as_ref()) && self.old.unused.as_ref().is_none_or(|unused| !unused.contains(path))
    }

    fn earlier_place(&self, path: &ValuePath) -> Option<At> {
        self.explainer.at(chartroom_explain::entry_at(self.earlier, &path.0)?.origin)
    }

    /// The values that the strategy does not carry over.
    fn lost(&self, computed: &Map, mask: &Mask) -> Vec<Finding> {
        let cause = match self.request.strategy {
            Strategy::Default => "new values replace all the installed ones, unless --reset-then-reuse-values is given",
            Strategy::ResetValues => "--reset-values forgets the installed values",
            Strategy::ReuseValues | Strategy::ResetThenReuseValues => return Vec::new(),
        };
        let is_overruled = |path: &ValuePath| {
            let mut prefixes = (1..=path.0.len()).map(|length| ValuePath(path.0[..length].to_vec()));
            prefixes.any(|it| {
                value_at(&self.render.user_values, &it).is_some_and(|value| it == *path || value.as_map().is_none())
            })
        };
        let finding = |(path, entry): (ValuePath, chartroom_value::Entry)| {
            let (before, after) = (value_at(&self.old.computed, &path), value_at(computed, &path));
            let is_empty_map = entry.value.as_map().is_some();
            if is_empty_map || is_overruled(&path) || same(before.as_ref(), after.as_ref()) || !self.had_effect(&path) {
                return None;
            }
            let show = |value: &Value| quote(&mask.value(&path, value));
            let after = after.map_or("be unset".into(), |default| format!("go back to {}", show(&default)));
            let message = format!("`{path}` was {} and will {after}: {cause}", show(&entry.value));
            let finding = Finding::new(FindingKind::DroppedValue, Severity::Warning, message);
            Some(Finding { cause: Some(cause.into()), ..finding.about(&path).at(self.earlier_place(&path)) })
        };
        leaves(self.earlier).into_iter().filter_map(finding).collect()
    }

    /// One that did nothing before and is not touched now is no news, nor is one that the user switches off.
    fn unread(&self, unused: &Unused, evidence: &Evidence) -> Option<Finding> {
        let (path, earlier) = (&unused.path, value_at(self.earlier, &unused.path));
        let is_kept = same(earlier.as_ref(), value_at(&self.render.user_values, path).as_ref());
        let mut holders = BTreeSet::new();
        each_text(&json!(earlier), "", &mut |_, text| {
            holders.extend(evidence.departures.get(&text).into_iter().flatten())
        });
        let is_certain = self.old.unused.is_some() || !holders.is_empty() || self.left_the_defaults(path);
        if !self.had_effect(path) || !is_certain {
            let is_news = !is_kept || !is_certain && !self.old.is_same_chart;
            return is_news.then(|| unused.finding());
        }
        let is_users_doing = unused.at.iter().skip(1).any(|at| evidence.new_settings.contains(at));
        if unused.switched_off && is_users_doing || self.old.is_same_chart {
            return (!is_kept).then(|| unused.finding());
        }
        let (what, cause) = match holders.is_empty() {
            true => ("has an effect".into(), Some(unused.reason.clone())),
            false => (format!("reaches {}", names(holders)), None),
        };
        let message = format!("`{path}` no longer {what}: {}", unused.reason);
        Some(Finding { kind: FindingKind::DroppedValue, message, cause, ..unused.finding() })
    }

    /// Where the values that the user changes are written.
    fn new_settings(&self) -> FxHashSet<At> {
        let changes = differences(self.earlier, &self.render.user_values);
        let entries = changes.iter().filter_map(|it| chartroom_explain::entry_at(&self.render.user_values, &it.path.0));
        entries.filter_map(|entry| self.explainer.at(entry.origin)).collect()
    }

    /// Whether the old chart's defaults had `path`, or a map on the way to it, and the new chart's do not.
    fn left_the_defaults(&self, path: &ValuePath) -> bool {
        let new = self.request.chart.defaults();
        let is_subcharts = self
            .render
            .resolved
            .iter()
            .flat_map(|it| &it.subcharts)
            .any(|it| path.0.starts_with(&ValuePath::default().join([&*it.name]).0));
        let new = if is_subcharts { self.render.resolved.as_ref().map_or(new, |it| it.defaults()) } else { new };
        let mut prefixes = (1..=path.0.len()).map(|length| ValuePath(path.0[..length].to_vec()));
        prefixes.any(|it| value_at(&self.old.values.defaults, &it).is_some() && value_at(&new, &it).is_none())
    }

    /// Lists whose key has become a switch. They are still read, but only as `true`.
    fn retyped(&self) -> impl Iterator<Item = Finding> {
        let defaults = self.request.chart.defaults();
        leaves(&self.render.user_values).into_iter().filter_map(move |(path, entry)| {
            let was_list = value_at(&self.old.values.defaults, &path)?.as_list().is_some();
            let is_switch = matches!(value_at(&defaults, &path)?, Value::Bool(_));
            (was_list && is_switch && entry.value.as_list().is_some() && self.had_effect(&path)).then(|| {
                let message = format!("`{path}` is a list, but the new chart has made it a switch: `true` or `false`");
                let finding = Finding::new(FindingKind::DroppedValue, Severity::Warning, message);
                finding.about(&path).at(self.explainer.at(entry.origin))
            })
        })
    }

    /// How the values under `--reuse-values` (`old`) differ from those with the new chart's defaults (`new`).
    fn stale(&self) -> Vec<Difference> {
        let (Some(_), Some(computed)) = (&self.renderer.options.defaults, &self.render.computed_values) else {
            return Vec::new();
        };
        let user = UserValues { values: self.render.user_values.clone(), ..UserValues::default() };
        let options = Options { defaults: None, ..self.renderer.options.clone() };
        let fresh = Render::of_values(self.request.chart, user, &options).computed_values;
        let mut stale = fresh.map(|fresh| differences(computed, &fresh)).unwrap_or_default();
        let is_nothing = |value: &Option<Value>| value.as_ref().is_none_or(Value::is_nil);
        // Each subchart has a copy of the globals.
        let is_copy =
            |path: &ValuePath| path.0.iter().skip(1).any(|step| *step == chartroom_chart::Step::Key("global".into()));
        stale.retain(|it| !(is_nothing(&it.old) && is_nothing(&it.new) || is_copy(&it.path)));
        stale
    }

    fn stale_finding(&self, Difference { path, old, new }: &Difference, mask: &Mask) -> Finding {
        let show = |value| quote(&mask.value(path, value));
        let is_nulled = value_at(&self.request.values.values, path).is_some_and(|value| value.is_nil());
        let (severity, what, cause) = match (old, new) {
            (Some(old), _) if is_nulled => (
                Severity::Warning,
                format!("stays {}", show(old)),
                "under --reuse-values, null does not remove an installed value",
            ),
            (Some(old), Some(new)) => (
                Severity::Warning,
                format!("stays {}, not {}", show(old), show(new)),
                "--reuse-values keeps the old chart's default",
            ),
            (None, Some(new)) => (
                Severity::Warning,
                format!("is missing, not {}", show(new)),
                "--reuse-values hides the new chart's default",
            ),
            _ => (Severity::Info, "lingers".into(), "--reuse-values keeps a default that the new chart has dropped"),
        };
        let finding = Finding::new(FindingKind::StaleDefault, severity, format!("`{path}` {what}: {cause}"));
        Finding { cause: Some(cause.into()), ..finding.about(path) }
    }
}
