//! The second step of a review: the values that an upgrade changes, loses, stops reading or leaves stale.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Deref;

use chartroom_chart::{Options, Render, SourceKind, UserValues, ValuePath};
use chartroom_explain::{Explainer, Renderer, Unused, entry_at, keys, leaves};
use chartroom_model::words::{names, quote};
use chartroom_model::{At, Finding, FindingKind, ObjectRef, Severity, Strategy};
use chartroom_secrets::{Place, each_leaf};
use chartroom_value::{Entry, Map, Origin, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use crate::change::ObjectChange;
use crate::flags::FlagTrials;
use crate::request::{Installed, Request};
use crate::sides::{InstalledSide, NewSide};
use crate::strategy::StoredValues;

/// Shorter values are not searched for in manifests, since they match by accident.
const MIN_TELLING_BYTES: usize = 6;

/// A value on which two sets of values disagree.
pub(crate) struct Difference {
    pub path: ValuePath,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

/// The leaves that differ, in the order of their paths. A list is one leaf.
pub(crate) fn differences(old: &Map, new: &Map) -> Vec<Difference> {
    fn walk(path: ValuePath, old: Option<Value>, new: Option<Value>, found: &mut Vec<Difference>) {
        if old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.same_data(new)) {
            return;
        }
        let as_map = |side: &Option<Value>| side.as_ref().map_or(Some(Map::new()), |value| value.as_map().cloned());
        match (as_map(&old), as_map(&new)) {
            (Some(old), Some(new)) if !old.is_empty() || !new.is_empty() => {
                let keys: BTreeSet<_> = old.entries().keys().chain(new.entries().keys()).cloned().collect();
                keys.iter().for_each(|key| walk(path.join([key.lossy()]), old.get(key), new.get(key), found));
            }
            _ => found.push(Difference { path, old, new }),
        }
    }
    let mut found = Vec::new();
    walk(ValuePath::default(), Some(old.clone().into()), Some(new.clone().into()), &mut found);
    found
}

pub(crate) fn value_at(values: &Map, path: &ValuePath) -> Option<Value> {
    entry_at(values, &path.0).map(|entry| entry.value)
}

fn same(a: Option<&Value>, b: Option<&Value>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| a.same_data(b))
}

/// The values of both sides. It needs no manifest, so it is there even if the new side does not render.
pub(crate) struct ValueComparison<'a> {
    pub request: &'a Request<'a>,
    pub installed: &'a InstalledSide,
    pub new: &'a NewSide<'a>,
    pub explainer: &'a Explainer<'a>,
    /// How the user-supplied values change.
    pub changes: Vec<Difference>,
}

/// What tells a value that the new chart drops from one that never mattered, or that the user switches off.
struct Evidence<'a> {
    new_settings: FxHashSet<At>,
    departures: Departures<'a>,
}

/// What an upgrade means for a value that the new chart does not use.
enum Verdict {
    /// It is the user's doing, or was so before.
    NoNews,
    Unused,
    /// It had an effect.
    Dropped,
}

/// For each text that the upgrade takes out of a field, the objects that had it.
type Departures<'a> = FxHashMap<String, BTreeSet<&'a ObjectRef>>;

fn texts_in(value: &serde_json::Value) -> FxHashSet<String> {
    let mut texts = FxHashSet::default();
    each_leaf(value, &mut Place::default(), &mut |_, text| _ = texts.insert(text.to_owned()));
    texts
}

fn departures<'a>(objects: &'a [ObjectChange]) -> Departures<'a> {
    let mut departures = Departures::default();
    for (object, change) in objects.iter().flat_map(|object| object.writes().map(move |change| (object, change))) {
        let [old, new] = [&change.old, &change.new].map(|value| value.as_ref().map(texts_in).unwrap_or_default());
        for text in old.difference(&new).filter(|text| text.len() >= MIN_TELLING_BYTES) {
            departures.entry(text.clone()).or_default().insert(object.identity());
        }
    }
    departures
}

/// A finding about the value at `path`, whose message quotes `quoted`.
fn quoting<'v>(finding: Finding, path: &ValuePath, quoted: impl IntoIterator<Item = &'v Value>) -> Finding {
    quoted.into_iter().fold(finding.about(path), |finding, value| finding.quoting(keys(path), json!(value)))
}

impl<'a> ValueComparison<'a> {
    pub fn new(
        request: &'a Request<'a>,
        installed: &'a InstalledSide,
        new: &'a NewSide<'a>,
        explainer: &'a Explainer<'a>,
    ) -> Self {
        Self {
            request,
            installed,
            new,
            explainer,
            changes: differences(&new.installed_values, &new.render.user_values),
        }
    }

    /// Whether the chart and the values are those that are installed.
    pub fn is_repeat(&self) -> bool {
        // A record has its chart's `values.yaml` only as data, and after `--reuse-values` not even that.
        let has_same_defaults = || {
            let helm = self.request.chart.helm();
            let new = StoredValues::of(&self.new.render);
            differences(&self.installed.values.computed(helm), &new.computed(helm)).is_empty()
        };
        let is_record = matches!(self.request.installed, Installed::Record { .. });
        self.installed.is_same_chart && self.changes.is_empty() && (!is_record || has_same_defaults())
    }

    pub fn findings(&self, objects: &[ObjectChange]) -> Vec<Finding> {
        let unused = self.explainer.unused(&self.new.renderer);
        let evidence =
            LazyCell::new(|| Evidence { new_settings: self.new_settings(), departures: departures(objects) });
        let is_read = |it: &Finding| !unused.iter().any(|unused| Some(unused.path.to_string()) == it.path);
        let repeats = self.unused_repeats(&evidence);
        let undone = self.undone(unused.iter().filter(|it| !self.had_effect(&it.path)).chain(&repeats), &evidence);
        let dependency_defaults = LazyCell::new(|| self.installed_dependency_defaults());
        let mut dropped = Vec::new();
        let mut idle = Vec::new();
        for it in unused.iter().chain(repeats.iter().filter(|it| undone.contains(&it.path))) {
            let verdict = match it.is_wrappers {
                true => self.wrapper_verdict(it, &evidence, &dependency_defaults),
                false if undone.contains(&it.path) => Verdict::Dropped,
                false => self.verdict(it, &evidence),
            };
            match verdict {
                Verdict::NoNews => {}
                Verdict::Unused => idle.push(it),
                Verdict::Dropped => dropped.push(self.dropped(it, &evidence)),
            }
        }
        let unread = dropped.into_iter().chain(Unused::findings(idle));
        self.findings_with(unread.chain(self.retyped().filter(is_read)), &self.moved(&unused, &evidence))
    }

    /// The installed values that the user has taken from a key that the new chart lacks, and given to one that it reads.
    fn moved<'e>(&self, unused: &[Unused], evidence: &impl Deref<Target = Evidence<'e>>) -> FxHashSet<String> {
        let Some(computed) = self.new.render.computed_values.as_ref().filter(|_| !self.installed.is_same_chart) else {
            return FxHashSet::default();
        };
        let user = &self.new.render.user_values;
        let is_new = |(path, entry): &(ValuePath, Entry)| {
            !same(value_at(&self.new.installed_values, path).as_ref(), Some(&entry.value))
                && unused.iter().all(|it| it.path != *path)
        };
        let mut spare: Vec<_> =
            leaves(user).into_iter().filter(is_new).map(|(_, it)| (texts_in(&json!(it.value)), true)).collect();
        let mut moved = FxHashSet::default();
        let mut switches = Vec::new();
        for (path, Entry { value, .. }) in leaves(&self.new.installed_values) {
            if value_at(computed, &path).is_some_and(|now| now.kind() == value.kind())
                || same(value_at(user, &path).as_ref(), Some(&value))
            {
                continue;
            }
            if matches!(value, Value::Bool(_)) {
                switches.extend(self.had_effect(&path).then(|| path.to_string()));
                continue;
            }
            let texts = texts_in(&json!(value));
            // An image may have been split into its parts, or joined from them.
            let is_part = |part: &str, whole: &str| {
                part == whole || whole.split([':', '/', '@']).any(|it| part.split('/').next() == Some(it))
            };
            let mut has_heir = false;
            for (new, is_spare) in &mut spare {
                if new.iter().any(|new| texts.iter().any(|old| is_part(old, new) || is_part(new, old))) {
                    *is_spare = false;
                    has_heir = true;
                }
            }
            if has_heir && !texts.iter().any(|text| evidence.departures.contains_key(text)) {
                moved.insert(path.to_string());
            }
        }
        // A switch may be inverted or become a choice, so only their number can be compared.
        if switches.len() <= spare.iter().filter(|(_, is_spare)| *is_spare).count() {
            moved.extend(switches);
        }
        moved
    }

    /// What can be said when the new side does not render. Only its defaults then tell which keys it still reads.
    pub fn findings_without_objects(&self) -> Vec<Finding> {
        let cause = "the installed chart's defaults have it, and the new chart's do not";
        let gone = leaves(&self.new.render.user_values).into_iter().filter_map(|(path, entry)| {
            let message = format!("`{path}` is probably no longer read: {cause}");
            let finding = Finding::new(FindingKind::DroppedValue, Severity::Warning, message);
            (self.had_effect(&path) && self.left_the_defaults(&path)).then(|| Finding {
                cause: Some(cause.into()),
                ..finding.about(&path).at(self.explainer.at(entry.origin))
            })
        });
        let no_evidence = Evidence { new_settings: FxHashSet::default(), departures: Departures::default() };
        self.findings_with(gone.chain(self.retyped()), &self.moved(&[], &&no_evidence))
    }

    fn findings_with(&self, unread: impl Iterator<Item = Finding>, moved: &FxHashSet<String>) -> Vec<Finding> {
        let Some(computed) = &self.new.render.computed_values else { return Vec::new() };
        let mut findings = self.lost(computed);
        findings.extend(unread);
        findings.retain(|it| it.kind != FindingKind::DroppedValue || !it.path.iter().any(|it| moved.contains(it)));
        findings.extend(self.stale().iter().map(|stale| self.stale_finding(stale)));
        findings.extend(self.explainer.misreadings());
        findings
    }

    /// The likely cause of a failed render under `--reuse-values`.
    pub fn likely_cause(&self) -> Option<Finding> {
        let hidden: Vec<_> = self.stale().into_iter().filter(|it| it.old.is_none()).map(|it| it.path).collect();
        let message = format!(
            "--reuse-values hides the new chart's defaults for {}; --reset-then-reuse-values does not",
            names(&hidden)
        );
        Some(Finding::new(FindingKind::StaleDefault, Severity::Warning, message).about(hidden.first()?))
    }

    /// Whether the installed value at `path` did something. Without the old chart, only a key that it had can have.
    fn had_effect(&self, path: &ValuePath) -> bool {
        let Some(value) = value_at(&self.new.installed_values, path) else { return false };
        let default = value_at(&self.installed.values.defaults, path);
        !same(Some(&value), default.as_ref())
            && self.installed.unused.as_ref().is_none_or(|unused| !unused.contains(path))
    }

    fn earlier_place(&self, path: &ValuePath) -> Option<At> {
        self.explainer.at(entry_at(&self.new.installed_values, &path.0)?.origin)
    }

    /// The values that the strategy does not carry over.
    fn lost(&self, computed: &Map) -> Vec<Finding> {
        let cause = match self.request.strategy {
            _ if self.request.settings.deployer.declares_values => return Vec::new(),
            Strategy::Default => "new values replace all the installed ones, unless --reset-then-reuse-values is given",
            Strategy::ResetValues => "--reset-values forgets the installed values",
            Strategy::ReuseValues | Strategy::ResetThenReuseValues => return Vec::new(),
        };
        let is_overruled = |path: &ValuePath| {
            let mut prefixes = (1..=path.0.len()).map(|length| ValuePath(path.0[..length].to_vec()));
            prefixes.any(|it| {
                value_at(&self.new.render.user_values, &it).is_some_and(|value| it == *path || value.as_map().is_none())
            })
        };
        let edited = self.edited_sources();
        let finding = |(path, entry): (ValuePath, Entry)| {
            let source = self.new.render.sources.locate(entry.origin).map(|location| location.source);
            let (severity, cause) = match source.filter(|source| edited.contains(&source.base)) {
                Some(source) if source.kind == SourceKind::File => return None,
                Some(_) => (Severity::Info, "the new values have nearly all the installed ones, but not this"),
                None => (Severity::Warning, cause),
            };
            let before = value_at(&self.installed.computed, &path);
            let after = value_at(computed, &path);
            let is_empty_map = entry.value.as_map().is_some();
            if is_empty_map || is_overruled(&path) || same(before.as_ref(), after.as_ref()) || !self.had_effect(&path) {
                return None;
            }
            let show = |value: &Value| quote(&json!(value));
            let outcome = after.as_ref().map_or("be unset".into(), |default| format!("go back to {}", show(default)));
            let message = format!("`{path}` was {} and will {outcome}: {cause}", show(&entry.value));
            let finding = Finding::new(FindingKind::DroppedValue, severity, message);
            let finding = quoting(finding, &path, [&entry.value].into_iter().chain(&after));
            Some(Finding { cause: Some(cause.into()), ..finding.at(self.earlier_place(&path)) })
        };
        leaves(&self.new.installed_values).into_iter().filter_map(finding).collect()
    }

    /// The bases of the installed sources of which the new values are an edit. What those lack was deleted on purpose.
    fn edited_sources(&self) -> FxHashSet<Origin> {
        let sources = &self.new.render.sources;
        let user = &self.new.render.user_values;
        let mut by_source = FxHashMap::<_, Vec<_>>::default();
        for (path, entry) in leaves(&self.new.installed_values) {
            by_source.entry(sources.locate(entry.origin).map(|it| it.source.base)).or_default().push((path, entry));
        }
        let given: Vec<_> = self.request.values.sources.all().iter().filter(|it| it.kind == SourceKind::File).collect();
        // With another chart, a value may be kept under another key.
        let elsewhere = leaves(user).into_iter().filter(|(_, it)| !matches!(it.value, Value::Bool(_)));
        let elsewhere = elsewhere.filter(|(path, _)| !self.installed.is_same_chart && !self.is_kept(path));
        let elsewhere: FxHashSet<_> = elsewhere.map(|(_, it)| json!(it.value).to_string()).collect();
        let is_edited = |base: Origin, values: &[(ValuePath, Entry)]| {
            let source = sources.locate(base)?.source;
            let kept = values
                .iter()
                .filter(|(path, it)| self.is_kept(path) || elsewhere.contains(&json!(it.value).to_string()))
                .count();
            let is_mostly_kept = 2 * kept > values.len();
            if source.kind == SourceKind::File {
                let name = |name: &str| name.rsplit(['/', '\\']).next().map(str::to_owned);
                let is_given = given.iter().any(|it| name(&it.name) == name(&source.name));
                return Some(is_mostly_kept || is_given && kept > 0);
            }
            // A record does not say which file a value came from, so a forgotten one looks like several deletions.
            let gap = |path: &ValuePath| {
                let mut prefixes = (1..=path.0.len()).map(|length| ValuePath(path.0[..length].to_vec()));
                prefixes.find(|prefix| value_at(user, prefix).is_none())
            };
            let gaps: FxHashSet<_> = values.iter().filter_map(|(path, _)| gap(path)).collect();
            Some(self.installed.values.sources.all().is_empty() && is_mostly_kept && gaps.len() == 1)
        };
        let edited =
            by_source.iter().filter_map(|(base, values)| base.filter(|it| is_edited(*it, values) == Some(true)));
        edited.filter(|_| !given.is_empty()).collect()
    }

    /// The objects that the upgrade takes the installed value at `path` out of.
    fn holders<'e>(&self, path: &ValuePath, evidence: &Evidence<'e>) -> BTreeSet<&'e ObjectRef> {
        let earlier = value_at(&self.new.installed_values, path).or_else(|| value_at(&self.installed.computed, path));
        texts_in(&json!(earlier)).iter().filter_map(|it| evidence.departures.get(it)).flatten().copied().collect()
    }

    fn is_kept(&self, path: &ValuePath) -> bool {
        same(value_at(&self.new.installed_values, path).as_ref(), value_at(&self.new.render.user_values, path).as_ref())
    }

    /// The installed values that equal a default of the new chart which nothing reads, and may have had an effect.
    fn unused_repeats<'e>(&self, evidence: &impl Deref<Target = Evidence<'e>>) -> Vec<Unused> {
        if self.installed.is_same_chart || self.new.installed_values.is_empty() {
            return Vec::new();
        }
        self.explainer.unused_repeats(&self.new.renderer, |path, value| {
            self.is_kept(path) && (matches!(value, Value::Bool(_)) || !self.holders(path, evidence).is_empty())
        })
    }

    /// Those of `unused` that the user keeps, and whose effect the upgrade is seen to undo. That matters for a value
    /// that equals a default of either chart, since the user wrote it to have it whatever the default becomes.
    fn undone<'u, 'e>(
        &self,
        unused: impl Iterator<Item = &'u Unused>,
        evidence: &impl Deref<Target = Evidence<'e>>,
    ) -> FxHashSet<&'u ValuePath> {
        let rebuilt = LazyCell::new(|| match self.request.installed {
            Installed::Record { record, .. } => record.rebuild(self.request.chart.helm()),
            _ => None,
        });
        let trials = LazyCell::new(|| {
            let (chart, defaults) = match self.request.installed {
                Installed::Chart { chart, .. } => (chart, None),
                Installed::Record { record, chart } => {
                    (chart.or_else(|| rebuilt.as_ref())?, Some(record.values.defaults.clone()))
                }
                _ => return None,
            };
            let user = UserValues { values: self.new.installed_values.clone(), ..UserValues::default() };
            let options = Options { defaults, ..self.new.renderer.options.clone() };
            let installed = Renderer::offline(chart, user, options, self.new.renderer.env.clone());
            FlagTrials::new(installed, self.new.render.manifest.as_ref().ok()?)
        });
        let is_undone = |path: &&ValuePath| match value_at(&self.new.installed_values, path) {
            _ if self.installed.is_same_chart || !self.is_kept(path) => false,
            Some(Value::Bool(flag)) => trials.as_ref().is_some_and(|trials| trials.is_undone(path, flag)),
            Some(_) => self.had_effect(path) && !self.holders(path, evidence).is_empty(),
            None => false,
        };
        unused.filter(|it| !it.switched_off && !it.is_wrappers).map(|it| &it.path).filter(is_undone).collect()
    }

    /// It is no news that an unchanged value is still unused, or that the user switches one off.
    fn verdict(&self, unused: &Unused, evidence: &Evidence) -> Verdict {
        let path = &unused.path;
        let is_kept = self.is_kept(path);
        let unused_if = |is_news: bool| if is_news { Verdict::Unused } else { Verdict::NoNews };
        let has_left = value_at(&self.new.installed_values, path).is_some() && !self.holders(path, evidence).is_empty();
        let is_certain = self.installed.unused.is_some() || has_left || self.left_the_defaults(path);
        if !self.had_effect(path) || !is_certain {
            return unused_if(!is_kept || !is_certain && !self.installed.is_same_chart);
        }
        let is_users_doing = unused.at.iter().skip(1).any(|at| evidence.new_settings.contains(at));
        if unused.switched_off && is_users_doing || self.installed.is_same_chart {
            return unused_if(!is_kept);
        }
        Verdict::Dropped
    }

    /// The same for a value in a wrapper chart. `defaults` are those of the installed chart's dependencies.
    fn wrapper_verdict(&self, unused: &Unused, evidence: &Evidence, defaults: &Option<Map>) -> Verdict {
        let path = &unused.path;
        let earlier = value_at(&self.installed.computed, path);
        let now = self.new.render.computed_values.as_ref().and_then(|values| value_at(values, path));
        let is_own = |at: &At| at.source != chartroom_model::SourceKind::Chart || at.file == "values.yaml";
        if self.installed.is_same_chart || unused.switched_off && unused.at.iter().skip(1).any(is_own) {
            return Verdict::NoNews;
        }
        match defaults.as_ref().zip(self.installed.unused.as_ref()) {
            _ if !same(earlier.as_ref(), now.as_ref()) => Verdict::Unused,
            Some((defaults, idle)) if idle.contains(path) || same(value_at(defaults, path).as_ref(), now.as_ref()) => {
                Verdict::NoNews
            }
            None if self.holders(path, evidence).is_empty() => Verdict::Unused,
            _ => Verdict::Dropped,
        }
    }

    /// What the installed chart's dependencies would have without its `values.yaml`, if that chart is at hand.
    fn installed_dependency_defaults(&self) -> Option<Map> {
        let Installed::Chart { chart, .. } = self.request.installed else { return None };
        let options = Options { defaults: Some(Map::new()), ..self.new.renderer.options.clone() };
        Render::of_values(chart, UserValues::default(), &options).computed_values
    }

    fn dropped(&self, unused: &Unused, evidence: &Evidence) -> Finding {
        let holders = self.holders(&unused.path, evidence);
        let (what, cause) = match holders.is_empty() {
            true => ("has an effect".into(), Some(unused.reason.clone())),
            false => (format!("reaches {}", names(&holders)), None),
        };
        let message = format!("`{}` no longer {what}: {}", unused.path, unused.reason);
        let related = holders.into_iter().cloned().collect();
        Finding { kind: FindingKind::DroppedValue, message, cause, related, ..unused.finding() }
    }

    /// Where the values that the user changes are written.
    fn new_settings(&self) -> FxHashSet<At> {
        let entries = self.changes.iter().filter_map(|it| entry_at(&self.new.render.user_values, &it.path.0));
        entries.filter_map(|entry| self.explainer.at(entry.origin)).collect()
    }

    /// Whether the old chart's defaults had `path`, or a map on the way to it, and the new chart's do not.
    fn left_the_defaults(&self, path: &ValuePath) -> bool {
        let new = self.request.chart.defaults();
        let is_subcharts = self
            .new
            .render
            .resolved
            .iter()
            .flat_map(|it| &it.subcharts)
            .any(|it| path.0.starts_with(&ValuePath::default().join([&*it.name]).0));
        let new = if is_subcharts { self.new.render.resolved.as_ref().map_or(new, |it| it.defaults()) } else { new };
        let mut prefixes = (1..=path.0.len()).map(|length| ValuePath(path.0[..length].to_vec()));
        prefixes.any(|it| value_at(&self.installed.values.defaults, &it).is_some() && value_at(&new, &it).is_none())
    }

    /// Lists whose key has become a switch. They are still read, but only as `true`.
    fn retyped(&self) -> impl Iterator<Item = Finding> {
        let defaults = self.request.chart.defaults();
        leaves(&self.new.render.user_values).into_iter().filter_map(move |(path, entry)| {
            let was_list = value_at(&self.installed.values.defaults, &path)?.as_list().is_some();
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
        let (Some(_), Some(computed)) = (&self.new.renderer.options.defaults, &self.new.render.computed_values) else {
            return Vec::new();
        };
        let user = UserValues { values: self.new.render.user_values.clone(), ..UserValues::default() };
        let options = Options { defaults: None, ..self.new.renderer.options.clone() };
        let fresh = Render::of_values(self.request.chart, user, &options).computed_values;
        let mut stale = fresh.map(|fresh| differences(computed, &fresh)).unwrap_or_default();
        let is_nothing = |value: &Option<Value>| value.as_ref().is_none_or(Value::is_nil);
        // Each subchart has a copy of the globals.
        let is_copy =
            |path: &ValuePath| path.0.iter().skip(1).any(|step| *step == chartroom_chart::Step::Key("global".into()));
        stale.retain(|it| !(is_nothing(&it.old) && is_nothing(&it.new) || is_copy(&it.path)));
        stale
    }

    fn stale_finding(&self, Difference { path, old, new }: &Difference) -> Finding {
        let show = |value: &Value| quote(&json!(value));
        let given = |length| entry_at(&self.request.values.values, &path.0[..length]);
        let null = (1..=path.0.len()).filter_map(given).find(|entry| entry.value.is_nil());
        let (severity, what, cause) = match (old, new) {
            (Some(old), _) if null.is_some() => (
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
        let finding = finding.at(null.and_then(|null| self.explainer.at(null.origin)));
        Finding { cause: Some(cause.into()), ..quoting(finding, path, old.iter().chain(new)) }
    }
}
