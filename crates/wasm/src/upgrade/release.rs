//! The release as it stands before the upgrade.

use std::cell::OnceCell;
use std::rc::Rc;

use chartroom_chart::{Chart, Options, UserValues};
use chartroom_kube_model::Merge;
use chartroom_model::Strategy;
use chartroom_protocol::{
    self as protocol, Inputs, MergeChoice, Past, PastText, Problem, Proposal, Step, Surroundings,
};
use chartroom_review::{Failure, Installed, Plan, Record, Request, Settings, Timeline, input, plan};
use serde_json::Value;

use super::texts;
use crate::inputs;

/// The first revision.
enum Start {
    Chart(Rc<Chart>, UserValues),
    Record(Box<Record>, Option<Rc<Chart>>),
    /// With no chart.
    Manifest(UserValues),
}

pub struct Release {
    past: Rc<Past>,
    charts: Vec<Rc<Chart>>,
    /// The new chart when this was read. It stands in for an installed one that was not given.
    next: Rc<Chart>,
    typed: protocol::Settings,
    pub settings: Settings,
    start: Start,
    live: Vec<Value>,
    caveat: Option<&'static str>,
    /// How the latest real revision was applied, even if it failed.
    latest_merge: Option<Merge>,
    timeline: OnceCell<Result<Timeline, Problem>>,
}

fn choose_merge(settings: &mut Settings, choice: MergeChoice) {
    settings.flags.force_conflicts = choice == MergeChoice::ForceConflicts;
    settings.merge = match choice {
        MergeChoice::Auto => None,
        MergeChoice::ClientSide => Some(Merge::ClientSide),
        MergeChoice::ServerSide | MergeChoice::ForceConflicts => Some(Merge::ServerSide),
    };
}

fn problem(Failure { message, findings, .. }: Failure) -> Problem {
    Problem { findings, ..Problem::new(message) }
}

/// A problem of an earlier revision. Its chart and its new values are not those in the editors.
fn in_revision(number: u32, mut problem: Problem) -> Problem {
    for finding in &mut problem.findings {
        finding.at.retain(|at| PastText::named(&at.file).is_some());
    }
    let messages = problem.findings.iter_mut().map(|finding| &mut finding.message).chain([&mut problem.message]);
    messages.for_each(|message| message.insert_str(0, &format!("in the installed revision {number}: ")));
    problem
}

impl Release {
    pub fn read(
        past: Rc<Past>,
        charts: Vec<Rc<Chart>>,
        next: &Rc<Chart>,
        proposal: &Proposal,
        surroundings: &Surroundings,
    ) -> Result<Self, Problem> {
        let (typed, installed) = (proposal.inputs.settings.clone(), &past.installed);
        let mut options = inputs::options(&typed, next.helm(), Options::new(next.helm()))?;
        let live = texts::objects(&PastText::Live, &past.live)?;
        let chart = installed.chart.and_then(|index| charts.get(index)).cloned();
        let own = &mut options.release;
        let (mut caveat, mut latest_merge) = (None, None);
        let start = if installed.release.trim().is_empty() {
            let is_ours = |(name, _): &(&str, &str)| typed.release_name.trim().is_empty() || *name == own.name;
            if let Some((name, namespace)) = input::owner(&live).filter(is_ours) {
                own.name = name.into();
                if typed.namespace.trim().is_empty() {
                    own.namespace = namespace.into();
                }
            }
            texts::check_manifest(&installed.manifest)?;
            let values = texts::installed_values(installed, chart.as_ref().unwrap_or(next), proposal.show_secrets)?;
            match chart {
                None if !installed.manifest.trim().is_empty() => Start::Manifest(values),
                chart => Start::Chart(chart.unwrap_or_else(|| next.clone()), values),
            }
        } else {
            let secrets = texts::objects(&PastText::Release, &installed.release)?;
            let found = input::history(&secrets, None)
                .or_else(|error| input::history(&secrets, Some(&own.name)).or(Err(error)));
            let history = found.map_err(|error| texts::unreadable_text(&PastText::Release, error))?;
            (own.name, own.namespace) = (history.deployed.name.clone(), history.deployed.namespace.clone());
            own.revision = history.latest_revision.saturating_add(1);
            if history.is_pending && past.steps.is_empty() {
                caveat =
                    Some("The latest revision is pending. Helm refuses an upgrade until it ends or is rolled back.");
            }
            latest_merge = Some(history.latest_merge).filter(|_| past.steps.is_empty());
            Start::Record(Record::from(&history.deployed).into(), chart)
        };
        let settings = Settings {
            show_secrets: proposal.show_secrets,
            names_fields: true,
            ..Settings::new(options, surroundings.clone())
        };
        Ok(Self {
            past,
            charts,
            next: next.clone(),
            typed,
            settings,
            start,
            live,
            caveat,
            latest_merge,
            timeline: OnceCell::new(),
        })
    }

    /// Whether reading it again would give the same.
    pub fn suits(&self, proposal: &Proposal, next: &Rc<Chart>) -> bool {
        (&self.typed, self.settings.show_secrets) == (&proposal.inputs.settings, proposal.show_secrets)
            && (!self.borrows_chart() || Rc::ptr_eq(&self.next, next))
    }

    /// What the reader of a review should know of this.
    pub fn caveat(&self) -> Option<&'static str> {
        let borrowed = "No installed chart was given, so the new one stands in for it. With the installed chart, keys \
                        that are no longer read and defaults that change are found.";
        self.caveat.or(self.borrows_chart().then_some(borrowed))
    }

    /// Why a plan failed. A fault of the installed side is in other files than those on show.
    pub fn problem(&self, failure: Failure) -> Problem {
        let has_own_chart = matches!(self.start, Start::Chart(..)) && !self.borrows_chart();
        has_own_chart.then(|| self.timeline().err()).flatten().unwrap_or_else(|| problem(failure))
    }

    fn borrows_chart(&self) -> bool {
        matches!(self.start, Start::Chart(..)) && self.past.installed.chart.is_none()
    }

    fn manifest(&self) -> Option<&str> {
        Some(self.past.installed.manifest.as_str()).filter(|text| !text.trim().is_empty())
    }

    /// Plans an upgrade to `chart` for given values and a strategy.
    pub fn planner<'a>(
        &'a self,
        chart: &'a Chart,
        merge: MergeChoice,
    ) -> Result<impl Fn(UserValues, Strategy) -> Result<Plan, Failure> + 'a, Problem> {
        let installed = match &self.start {
            _ if !self.past.steps.is_empty() => self.timeline()?.installed(),
            Start::Chart(chart, values) => {
                Installed::Chart { chart, values: values.clone(), manifest: self.manifest() }
            }
            Start::Manifest(values) => {
                Installed::Manifest { manifest: &self.past.installed.manifest, values: values.clone() }
            }
            Start::Record(record, chart) => Installed::Record { record, chart: chart.as_deref() },
        };
        let mut settings = self.settings.clone();
        choose_merge(&mut settings, merge);
        settings.merge = settings.merge.or(self.latest_merge);
        // It must not draw the passwords of a simulated revision.
        settings.env.seed.reverse();
        let live = if self.past.live_after == self.past.steps.len() { &*self.live } else { &[] };
        Ok(move |values, strategy| {
            let installed = installed.clone();
            plan(&Request { installed, chart, values, strategy, live, cluster: None, settings: &settings })
        })
    }

    pub fn timeline(&self) -> Result<&Timeline, Problem> {
        self.timeline.get_or_init(|| self.replay()).as_ref().map_err(Problem::clone)
    }

    fn replay(&self) -> Result<Timeline, Problem> {
        let mut timeline = self.begin()?;
        for step in &self.past.steps {
            let number = timeline.deployed().map_or(1, |record| record.revision.saturating_add(1));
            self.take(step, &mut timeline).map_err(|problem| in_revision(number, problem))?;
        }
        Ok(timeline)
    }

    fn begin(&self) -> Result<Timeline, Problem> {
        let resume =
            |record, chart| Timeline::resume(self.settings.clone(), record, chart, &self.next).map_err(problem);
        let (chart, values) = match &self.start {
            Start::Record(record, chart) => return resume(Record::clone(record), chart.clone()),
            Start::Manifest(_) => return Err(Problem::new("A history needs the installed chart or a release Secret.")),
            Start::Chart(chart, values) => (chart, values),
        };
        let mut timeline = Timeline::new(self.settings.clone());
        timeline.settings.merge = self.live.iter().find_map(Merge::of_live);
        let install = timeline.upgrade(chart.clone(), values.clone(), Strategy::Default);
        let mut record = install.map_err(|failure| in_revision(1, problem(failure)))?.record(chart);
        let Some(manifest) = self.manifest() else { return Ok(timeline) };
        record.manifest = manifest.into();
        resume(record, Some(chart.clone()))
    }

    fn take(&self, step: &Step, timeline: &mut Timeline) -> Result<(), Problem> {
        match step {
            Step::RollBack(number) => timeline.roll_back(*number).map_err(problem),
            Step::Upgrade { chart, values, set, flags } => {
                let chart = self.charts.get(*chart).ok_or_else(|| Problem::new("its chart was not saved"))?;
                let inputs = Inputs { values: values.clone(), set: set.clone(), ..Inputs::default() };
                let values = inputs::user_values(UserValues::recording(), &inputs, chart.helm(), chart.files())?;
                choose_merge(&mut timeline.settings, flags.merge);
                timeline.upgrade(chart.clone(), values, flags.strategy).map(drop).map_err(problem)
            }
        }
    }
}
