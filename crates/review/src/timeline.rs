//! A release's history, simulated: installs, upgrades and rollbacks with no cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use chartroom_chart::{Chart, Options, Render, UserValues, ValuePath};
use chartroom_explain::leaves;
use chartroom_model::{ComparedValue, Comparison, FindingKind, Outcome, Provenance, Revision, Strategy};
use chartroom_secrets::Secrets;
use chartroom_value::{Map, Value};

use crate::cluster::Cluster;
use crate::sides::InstalledSide;
use crate::superseded::{nulls_written_back, write_nulls};
use crate::values::{differences, value_at};
use crate::{Failure, Installed, Plan, Record, Request, Settings, plan, present};

/// The revisions so far. The last is the deployed one.
pub struct Timeline {
    /// For the revisions to come.
    pub settings: Settings,
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    chart: Option<Rc<Chart>>,
    record: Record,
    revision: Revision,
    /// The index of the entry whose defaults it took over, by `--reuse-values` or a rollback.
    base: Option<usize>,
}

impl Entry {
    /// Stores the nulls that the upgrade to revision `writer` leaves among this revision's user values.
    fn take_nulls(&mut self, nulls: &[Vec<String>], writer: u32) {
        // A rollback shares its values with the revision that it copied.
        let user = self.record.values.user.deep_copy();
        for keys in nulls {
            let Some((key, above)) = keys.split_last() else { continue };
            let holder = above.iter().try_fold(user.clone(), |map, key| map.get(key)?.as_map().cloned());
            holder.inspect(|holder| holder.insert(&**key, Value::Nil));
            let path = ValuePath::default().join(keys).to_string();
            self.revision.provenance.retain(|known| known.path != path);
            self.revision.provenance.push(Provenance { path, revision: writer, supplied: true });
        }
        self.record.values.user = user;
        if let Some(shown) = self.revision.user_values.as_object_mut() {
            write_nulls(shown, nulls);
        }
    }
}

impl Timeline {
    /// A release that is yet to be installed.
    pub fn new(settings: Settings) -> Self {
        Self { settings, entries: Vec::new() }
    }

    /// A release whose deployed revision is `record`. `chart` is that revision's, and `next` any chart to come.
    pub fn resume(settings: Settings, record: Record, chart: Option<Rc<Chart>>, next: &Chart) -> Result<Self, Failure> {
        let installed = Installed::Record { record: &record, chart: chart.as_deref() };
        let values = UserValues::default();
        let strategy = Strategy::Default;
        let request =
            Request { installed, chart: next, values, strategy, live: &[], cluster: None, settings: &settings };
        let mut secrets = Secrets::default();
        let old = InstalledSide::load(&request, &Cluster::new(&request), &mut secrets);
        let mask = settings.mask(secrets);
        let old = old.map_err(|failure| failure.masked(&mask))?;
        let number = record.revision;
        let masked = |values: &Map| mask.value([], &serde_json::json!(values));
        let supplied =
            |(path, _): (ValuePath, _)| Provenance { path: path.to_string(), revision: number, supplied: true };
        let revision = Revision {
            number,
            description: "As installed".into(),
            chart: record.chart.clone(),
            strategy: None,
            user_values: masked(&record.values.user),
            computed_values: masked(&old.computed),
            provenance: leaves(&record.values.user).into_iter().map(supplied).collect(),
        };
        Ok(Self { settings, entries: vec![Entry { chart, record, revision, base: None }] })
    }

    /// Oldest first.
    pub fn revisions(&self) -> impl Iterator<Item = &Revision> {
        self.entries.iter().map(|entry| &entry.revision)
    }

    /// What Helm has stored of each revision, oldest first.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.entries.iter().map(|entry| &entry.record)
    }

    /// What Helm has stored of the deployed revision.
    pub fn deployed(&self) -> Option<&Record> {
        self.entries.last().map(|entry| &entry.record)
    }

    /// The installed side of the next upgrade.
    pub fn installed(&self) -> Installed<'_> {
        let last = self.entries.last();
        last.map_or(Installed::Nothing, |entry| Installed::Record {
            record: &entry.record,
            chart: entry.chart.as_deref(),
        })
    }

    /// Reviews the next upgrade without making it.
    pub fn preview(&self, chart: &Chart, values: UserValues, strategy: Strategy) -> Result<Plan, Failure> {
        // Each revision draws its own passwords, a day after the one before.
        let days = i16::try_from(self.entries.len()).unwrap_or(i16::MAX);
        let settings = &Settings { env: self.settings.env.shifted(days), ..self.settings.clone() };
        plan(&Request { installed: self.installed(), chart, values, strategy, live: &[], cluster: None, settings })
    }

    /// Does `helm upgrade --install`. A failure to render leaves no revision.
    pub fn upgrade(&mut self, chart: Rc<Chart>, values: UserValues, strategy: Strategy) -> Result<Plan, Failure> {
        let given = values.values.clone();
        let plan = self.preview(&chart, values, strategy)?;
        let is_upgrade = !self.entries.is_empty();
        let revision = Revision {
            number: plan.review.revision,
            description: if is_upgrade { "Upgrade complete" } else { "Install complete" }.into(),
            chart: plan.review.new_chart.clone(),
            strategy: is_upgrade.then_some(strategy),
            user_values: plan.review.user_values.clone(),
            computed_values: plan.review.computed_values.clone(),
            provenance: self.provenance(&chart, &plan, &given),
        };
        if let Some(installed) = self.entries.last_mut() {
            let nulls = nulls_written_back(strategy, &installed.record.values.user, &given, chart.helm());
            installed.take_nulls(&nulls, revision.number);
        }
        let base = self.entries.len().checked_sub(1).filter(|_| strategy == Strategy::ReuseValues);
        self.entries.push(Entry { record: plan.record(&chart), chart: Some(chart), revision, base });
        Ok(plan)
    }

    /// Does `helm rollback`, which copies a revision without rendering it again.
    pub fn roll_back(&mut self, number: u32) -> Result<(), Failure> {
        let missing = || Failure::new(FindingKind::RenderError, format!("release has no {number} version"));
        let target = self.entries.iter().position(|entry| entry.revision.number == number).ok_or_else(missing)?;
        let mut entry = Entry { base: Some(target), ..self.entries[target].clone() };
        let next = self.deployed().map_or(1, |record| record.revision + 1);
        entry.record.revision = next;
        entry.revision.number = next;
        entry.revision.strategy = None;
        entry.revision.description = format!("Rollback to {number}");
        self.entries.push(entry);
        Ok(())
    }

    /// The next upgrade under each strategy.
    pub fn compare(&self, chart: &Chart, values: &UserValues) -> Comparison {
        Plan::compare(|strategy| self.preview(chart, values.clone(), strategy))
    }

    /// The revision whose chart brought in the deployed default at `path`.
    fn first_with_default(&self, path: &ValuePath) -> Option<u32> {
        let lineage = std::iter::successors(self.entries.last(), |entry| self.entries.get(entry.base?));
        let holders = lineage.take_while(|entry| value_at(&entry.record.values.defaults, path).is_some());
        holders.last().map(|entry| entry.revision.number)
    }

    fn provenance(&self, chart: &Chart, plan: &Plan, given: &Map) -> Vec<Provenance> {
        let number = plan.review.revision;
        let user = &plan.render.user_values;
        let last = self.entries.last().map(|entry| &entry.revision);
        let earlier: BTreeMap<_, _> = last.iter().flat_map(|it| &it.provenance).map(|it| (&it.path, it)).collect();
        let carried = |path: &ValuePath, supplied| match earlier.get(&path.to_string()) {
            Some(known) => (*known).clone(),
            None => Provenance {
                path: path.to_string(),
                revision: self.first_with_default(path).unwrap_or(number),
                supplied,
            },
        };
        let supplied = leaves(user).into_iter().map(|(path, _)| match value_at(given, &path) {
            Some(_) => Provenance { path: path.to_string(), revision: number, supplied: true },
            None => carried(&path, true),
        });
        let mut all: Vec<_> = supplied.collect();
        if plan.review.strategy == Strategy::ReuseValues && last.is_some() {
            let user = UserValues { values: user.clone(), ..UserValues::default() };
            let options = Options { defaults: None, ..self.settings.options.clone() };
            let fresh = Render::of_values(chart, user, &options).computed_values;
            let stale = plan.render.computed_values.iter().zip(&fresh).flat_map(|(own, fresh)| differences(own, fresh));
            all.extend(stale.filter(|it| it.old.is_some()).map(|it| carried(&it.path, false)));
        }
        all
    }
}

impl Plan {
    /// Sets side by side what `plan` gives for each strategy.
    pub fn compare(plan: impl FnMut(Strategy) -> Result<Self, Failure>) -> Comparison {
        let plans = Strategy::ALL.map(plan);
        let computed = plans.each_ref().map(|plan| plan.as_ref().ok()?.render.computed_values.as_ref());
        let succeeded: Vec<_> = computed.iter().flatten().collect();
        let disputed = succeeded.windows(2).flat_map(|pair| differences(pair[0], pair[1]));
        let paths: BTreeSet<_> = disputed.map(|difference| difference.path).collect();
        let row = |path: ValuePath| {
            let cell = |values: &Option<&Map>| {
                let value = value_at((*values)?, &path)?;
                // A value is hidden in every column if any strategy makes a secret of it.
                let masks = plans.iter().flatten().map(|plan| present::value(&plan.mask, &path, &value));
                let plain = serde_json::json!(value);
                Some(masks.into_iter().find(|masked| *masked != plain).unwrap_or(plain).to_string())
            };
            ComparedValue { path: path.to_string(), values: computed.iter().map(cell).collect() }
        };
        let differences = paths.into_iter().map(row).collect();
        let outcome = |(strategy, plan): (_, Result<Self, Failure>)| match plan {
            Ok(Self { mut review, .. }) => {
                review.findings.retain(|it| matches!(it.kind, FindingKind::DroppedValue | FindingKind::StaleDefault));
                let findings = review.findings;
                let value_changes = review.value_changes;
                Outcome { strategy, user_values: Some(review.user_values), value_changes, findings }
            }
            Err(Failure { findings, .. }) => {
                Outcome { strategy, user_values: None, value_changes: Vec::new(), findings }
            }
        };
        Comparison { outcomes: Strategy::ALL.into_iter().zip(plans).map(outcome).collect(), differences }
    }
}
