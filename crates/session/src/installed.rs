//! Resolves the installed side of a spec: its first revision, its simulated history and its live objects.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use chartroom_chart::{Chart, UserValues};
use chartroom_kube_model::Merge;
use chartroom_model::{
    At, Finding, FindingKind, HistoryStep, InstalledSpec, NamedFile, Problem, ReleaseName, RenderOptions, Severity,
    SourceKind, Strategy, ValuesSpec,
};
use chartroom_release::{NextUpgrade, Release, records};
use chartroom_review::{self as review, Record, Settings, Timeline, input};
use chartroom_secrets::{Mask, Secrets};
use chartroom_value::yaml::Stream;
use serde_json::Value;

use crate::deployer::Rules;
use crate::failure::{Failure, on_installed_side};
use crate::job::user_values;
use crate::plan::{Against, apply_flags};

const PENDING: &str = "The latest revision is pending. Helm refuses an upgrade until it ends or is rolled back.";
const BORROWED: &str = "No installed chart was given, so the new one stands in for it. With the installed chart, keys \
                        that are no longer read and defaults that change are found.";

/// The first revision.
enum Start {
    /// The release was uninstalled, and its history kept.
    Nothing,
    Chart(Rc<Chart>, UserValues),
    Record(Box<Record>, Option<Rc<Chart>>),
    /// A stored manifest, with no chart.
    Manifest(UserValues),
}

/// The release as it stands before the upgrade.
pub(crate) struct Installed {
    pub spec: Arc<InstalledSpec>,
    /// The release's name and namespace, where the user or the installed side gives them.
    pub release: ReleaseName,
    /// The new chart when this was read. It stands in for an installed one that was not given.
    pub next: Rc<Chart>,
    pub rules: Rules,
    charts: Vec<Rc<Chart>>,
    start: Start,
    manifest: Option<String>,
    live: Vec<Value>,
    /// The header of the latest stored revision, if the release's records were given.
    latest: Option<Release>,
    timeline: OnceCell<Result<Timeline, Problem>>,
}

impl Installed {
    /// `charts` are those of `spec`, loaded.
    pub fn read(
        spec: Arc<InstalledSpec>,
        charts: Vec<Rc<Chart>>,
        next: &Rc<Chart>,
        options: &RenderOptions,
        show_secrets: bool,
    ) -> Result<Self, Problem> {
        let live = live_objects(&spec)?;
        let chart = spec.chart.and_then(|index| charts.get(index)).cloned();
        let manifest = spec.manifest.as_ref().filter(|_| spec.release.is_none()).map(stored_manifest).transpose()?;
        let (start, owner, latest) = match &spec.release {
            Some(file) => {
                let mut records = named_records(file, options)?;
                let start = match next_upgrade(&records) {
                    NextUpgrade::From(base) | NextUpgrade::Busy(base) => {
                        Start::Record(Record::from(&records[base]).into(), chart)
                    }
                    NextUpgrade::Install => Start::Nothing,
                    NextUpgrade::NotDeployed => {
                        return Err(Problem::new(format!("{:?} has no deployed releases", records[0].name)));
                    }
                };
                let latest = records.pop();
                let owner = latest.as_ref().map(|latest| release_name(&latest.name, &latest.namespace));
                (start, owner, latest)
            }
            None => {
                let values = installed_values(&spec.values, chart.as_ref().unwrap_or(next), show_secrets)?;
                let start = match chart {
                    None if manifest.is_some() => Start::Manifest(values),
                    // A plan that found no release Secret is an install.
                    None if !spec.dry_run.is_empty() && values.values.is_empty() => Start::Nothing,
                    None if !spec.deployer.is_empty() && values.values.is_empty() => Start::Nothing,
                    chart => Start::Chart(chart.unwrap_or_else(|| next.clone()), values),
                };
                let annotated = input::owner(&live).map(|(name, namespace)| release_name(name, namespace));
                let owner = annotated.or_else(|| labelled_owner(&manifest.as_ref()?.1));
                let owner = owner.filter(|owner| options.release.name.is_none() || options.release.name == owner.name);
                // A list of live Secrets holds the release's records too.
                let name = options.release.or(&owner.clone().unwrap_or_default()).or(&options.fallback).name;
                let latest = name.and_then(|name| records(&live, Some(&name)).ok()?.pop());
                (start, owner, latest)
            }
        };
        Ok(Self {
            release: options.release.or(&owner.unwrap_or_default()).or(&options.fallback),
            next: next.clone(),
            rules: Rules::read(&spec)?,
            charts,
            start,
            manifest: manifest.map(|(text, _)| text),
            live,
            latest: latest.as_ref().map(Release::header),
            timeline: OnceCell::new(),
            spec,
        })
    }

    /// The chart of the last revision that brought one.
    pub fn chart(&self) -> Option<&Rc<Chart>> {
        let upgrade =
            |step: &HistoryStep| if let HistoryStep::Upgrade { chart, .. } = step { Some(*chart) } else { None };
        self.charts.get(self.spec.steps.iter().rev().find_map(upgrade).or(self.spec.chart)?)
    }

    /// Whether the new chart stands in for the installed one.
    pub fn borrows_chart(&self) -> bool {
        matches!(self.start, Start::Chart(..)) && self.spec.chart.is_none()
    }

    /// The latest real revision, unless simulated ones follow it.
    fn latest(&self) -> Option<&Release> {
        self.latest.as_ref().filter(|_| self.spec.steps.is_empty())
    }

    /// What the reader of a review should know of this.
    pub fn assumptions(&self) -> impl Iterator<Item = &'static str> {
        let is_pending = self.latest().is_some_and(|latest| latest.info.status.is_pending());
        is_pending.then_some(PENDING).into_iter().chain(self.borrows_chart().then_some(BORROWED))
    }

    /// What the next upgrade finds. `settings` are for the simulated revisions.
    pub fn against(&self, settings: &Settings) -> Result<Against<'_>, Problem> {
        let manifest = self.manifest.as_deref();
        let installed = match &self.start {
            _ if !self.spec.steps.is_empty() => self.timeline(settings)?.installed(),
            Start::Nothing => review::Installed::Nothing,
            Start::Chart(chart, values) => review::Installed::Chart { chart, values: values.clone(), manifest },
            Start::Manifest(values) => {
                review::Installed::Manifest { manifest: manifest.unwrap_or_default(), values: values.clone() }
            }
            Start::Record(record, chart) => review::Installed::Record { record, chart: chart.as_deref() },
        };
        let live = if self.spec.live_after == self.spec.steps.len() { &*self.live } else { &[] };
        let is_live_complete = !self.spec.dry_run.is_empty() && self.spec.steps.is_empty();
        Ok(Against {
            installed,
            latest: self.latest(),
            live,
            is_live_complete,
            cluster: None,
            verdicts: Default::default(),
        })
    }

    /// The first revision and the simulated ones. They are worked out once, with the first `settings` given.
    pub fn timeline(&self, settings: &Settings) -> Result<&Timeline, Problem> {
        let replay = || {
            let mut timeline = self.begin(settings.clone())?;
            for step in &self.spec.steps {
                let number = timeline.deployed().map_or(1, |record| record.revision.saturating_add(1));
                self.take(step, &mut timeline).map_err(|failure| in_revision(number, failure, settings))?;
            }
            Ok(timeline)
        };
        self.timeline.get_or_init(replay).as_ref().map_err(Problem::clone)
    }

    fn begin(&self, mut settings: Settings) -> Result<Timeline, Problem> {
        settings.options.release.revision = self.latest.as_ref().map_or(1, |latest| latest.version.saturating_add(1));
        let resume = |record, chart| {
            let resumed = Timeline::resume(settings.clone(), record, chart, &self.next);
            resumed.map_err(|failure| Failure::from(failure).explain(settings.show_secrets))
        };
        let (chart, values) = match &self.start {
            Start::Nothing => return Ok(Timeline::new(settings)),
            Start::Record(record, chart) => return resume(Record::clone(record), chart.clone()),
            Start::Manifest(_) => return Err(Problem::new("A history needs the installed chart or a release Secret.")),
            Start::Chart(chart, values) => (chart, values),
        };
        let mut timeline = Timeline::new(settings.clone());
        timeline.settings.options.release.revision = 1;
        timeline.settings.merge = self.live.iter().find_map(Merge::of_live);
        let install = timeline.upgrade(chart.clone(), values.clone(), Strategy::Default);
        let mut record = install.map_err(|failure| in_revision(1, failure.into(), &settings))?.record(chart);
        let Some(manifest) = &self.manifest else { return Ok(timeline) };
        record.manifest.clone_from(manifest);
        resume(record, Some(chart.clone()))
    }

    fn take(&self, step: &HistoryStep, timeline: &mut Timeline) -> Result<(), Failure> {
        match step {
            HistoryStep::RollBack(number) => timeline.roll_back(*number)?,
            HistoryStep::Upgrade { chart, values, flags } => {
                let chart = self.charts.get(*chart).ok_or_else(|| Problem::new("its chart was not saved"))?;
                let values =
                    user_values(UserValues::recording(), &without_titles(values)?, chart.helm(), chart.files())?;
                apply_flags(&mut timeline.settings, *flags, chart.helm())?;
                timeline.upgrade(chart.clone(), values, flags.strategy)?;
            }
        }
        Ok(())
    }
}

fn in_revision(number: u32, failure: Failure, settings: &Settings) -> Problem {
    on_installed_side(&format!("in the installed revision {number}: "), failure.explain(settings.show_secrets))
}

pub(crate) fn next_upgrade(records: &[Release]) -> NextUpgrade {
    NextUpgrade::after(&records.iter().map(|release| release.info.status).collect::<Vec<_>>())
}

fn release_name(name: &str, namespace: &str) -> ReleaseName {
    ReleaseName { name: Some(name.into()), namespace: (!namespace.is_empty()).then(|| namespace.into()) }
}

/// The release that most objects of a stored manifest name in their labels, in the namespace that most of those have.
fn labelled_owner(objects: &[Value]) -> Option<ReleaseName> {
    let mut counts = BTreeMap::<_, usize>::new();
    for metadata in objects.iter().map(|object| &object["metadata"]) {
        let labels = &metadata["labels"];
        if let Some(name) = labels["app.kubernetes.io/instance"].as_str().or(labels["release"].as_str()) {
            *counts.entry((name, metadata["namespace"].as_str().unwrap_or_default())).or_default() += 1;
        }
    }
    // Objects without a namespace say nothing against those that have one.
    let (name, namespace) = counts.into_iter().max_by_key(|((_, namespace), count)| (!namespace.is_empty(), *count))?.0;
    Some(release_name(name, namespace))
}

/// An error at a line of one of the installed side's files.
fn unreadable(file: &NamedFile, source: SourceKind, line: usize, error: impl std::fmt::Display) -> Problem {
    let text = file.content.bytes().lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let mut secrets = Secrets::default();
    secrets.add_unreadable(&text.to_str_lossy(), &error.to_string());
    let message = format!("{}: {}", file.name, Mask::new(secrets).message(&error.to_string()));
    let finding = Finding::new(FindingKind::RenderError, Severity::Error, message);
    on_installed_side("", finding.at([At::line(source, &file.name, line as u32)]).into())
}

fn objects(file: &NamedFile, source: SourceKind) -> Result<Vec<Value>, Problem> {
    input::objects(file.content.bytes()).map_err(|error| unreadable(file, source, line_of(&error), error))
}

fn line_of(error: &input::Error) -> usize {
    match error {
        input::Error::Syntax { line, .. } | input::Error::NotAnObject(line) => *line,
        _ => 1,
    }
}

pub(crate) fn live_objects(spec: &InstalledSpec) -> Result<Vec<Value>, Problem> {
    let files = spec.live.iter().map(|file| objects(file, SourceKind::Live));
    Ok(files.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// The records of the release that `options` name, oldest first. The fallback name only chooses among several.
pub(crate) fn named_records(file: &NamedFile, options: &RenderOptions) -> Result<Vec<Release>, Problem> {
    let secrets = objects(file, SourceKind::Release)?;
    let found = records(&secrets, options.release.name.as_deref());
    let chosen = || records(&secrets, options.release.or(&options.fallback).name.as_deref());
    found.or_else(|error| chosen().or(Err(error))).map_err(|error| unreadable(file, SourceKind::Release, 1, error))
}

/// The text of what `helm get manifest` printed, and its objects.
fn stored_manifest(file: &NamedFile) -> Result<(String, Vec<Value>), Problem> {
    let stream = Stream::new(file.content.bytes());
    let text = str::from_utf8(stream.text()).map_err(|_| Problem::new(format!("{} is not UTF-8", file.name)))?;
    match input::objects(text.as_bytes()) {
        Ok(objects) => Ok((text.into(), objects)),
        // Helm stores whatever a template wrote, so a real manifest may hold documents that are no objects.
        Err(input::Error::NotAnObject(_)) if text.contains("# Source: ") => Ok((text.into(), Vec::new())),
        Err(error) => Err(unreadable(file, SourceKind::Manifest, line_of(&error), error)),
    }
}

/// In a review, a values file on either side may be what `helm get values` printed.
pub(crate) fn without_titles(spec: &ValuesSpec) -> Result<ValuesSpec, Problem> {
    let mut spec = spec.clone();
    for file in &mut spec.files {
        let finding = |error| {
            let finding = Finding::new(FindingKind::RenderError, Severity::Error, format!("{}: {error}", file.name));
            finding.at([At::line(SourceKind::Values, &file.name, line_of(&error) as u32)])
        };
        file.content = input::values(file.content.bytes()).map_err(finding)?.into();
    }
    Ok(spec)
}

fn installed_values(spec: &ValuesSpec, chart: &Chart, show_secrets: bool) -> Result<UserValues, Problem> {
    let merge = || user_values(UserValues::recording(), &without_titles(spec)?, chart.helm(), chart.files());
    merge().map_err(|failure| on_installed_side("on the installed side: ", failure.explain(show_secrets)))
}
