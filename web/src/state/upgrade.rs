//! The user's work on an upgrade. The workspace's chart and values are its new side.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::Files;
use chartroom_protocol::PastText;

use crate::form::{Inputs, Installed, Past, Step, UpgradeFlags, ValuesFile};

/// What the installed values are called when they are typed or pasted.
const PASTED_VALUES: &str = "values.yaml";

#[derive(Clone, Default, PartialEq)]
pub struct Upgrade {
    pub past: Rc<Past>,
    pub flags: UpgradeFlags,
    /// An example's past makes no sense for the next chart, whereas the user's own is kept.
    pub is_example: bool,
}

#[derive(Clone, PartialEq)]
pub enum UpgradeAction {
    /// Starts afresh, with the workspace's chart and values installed.
    InstallCurrent,
    /// Another installed chart, or none.
    UseChart(Option<Arc<Files>>),
    UseValues(Vec<ValuesFile>),
    UseSet(String),
    Choose(UpgradeFlags),
    /// Adds the upgrade under review to the history.
    Run,
    RollBack(u32),
    /// Takes the last revision out of the history.
    TakeBack,
    Clear,
}

/// The texts that are pasted from a cluster, and so may hold Secrets.
pub const FROM_CLUSTER: [PastText; 3] = [PastText::Release, PastText::Manifest, PastText::Live];

/// Where `files` are among the charts of `past`, once they have been added if they are new.
fn index_of(past: &mut Past, files: &Arc<Files>) -> usize {
    past.charts.iter().position(|known| known == files).unwrap_or_else(|| {
        past.charts.push(files.clone());
        past.charts.len() - 1
    })
}

impl Upgrade {
    /// Whether anything is installed, or a shared plan says that nothing is.
    pub fn has_past(&self) -> bool {
        let Installed { chart, values, set, release, manifest } = &self.past.installed;
        let mut texts =
            values.iter().map(|file| &**file.text).chain([set, &**release, &**manifest].map(String::as_str));
        chart.is_some()
            || self.is_declared()
            || !self.past.dry_run.is_empty()
            || texts.any(|text| !text.trim().is_empty())
    }

    /// Whether it is of a repository's release, under the rules of that release's tool.
    pub fn is_declared(&self) -> bool {
        !self.past.deployer.is_empty()
    }

    /// Whether revisions can follow the installed one, which takes its chart's defaults.
    pub fn can_have_history(&self) -> bool {
        let Installed { chart, release, manifest, .. } = &self.past.installed;
        !self.is_declared() && (chart.is_some() || !release.trim().is_empty() || manifest.trim().is_empty())
    }

    /// The installed values files, of which there is always one to type in.
    pub fn values_texts(&self) -> Vec<PastText> {
        let names = self.past.installed.values.iter().map(|file| PastText::Values(file.name.clone()));
        names.chain(self.past.installed.values.is_empty().then(|| PastText::Values(PASTED_VALUES.into()))).collect()
    }

    pub fn text(&self, which: &PastText) -> Option<&Arc<String>> {
        let installed = &self.past.installed;
        match which {
            PastText::Values(name) => installed.values.iter().find(|file| file.name == *name).map(|file| &file.text),
            PastText::Release => Some(&installed.release),
            PastText::Manifest => Some(&installed.manifest),
            PastText::Live => Some(&self.past.live),
        }
    }

    /// The text from a cluster that is called `name`, if it is empty.
    pub fn lacking(&self, name: &str) -> Option<PastText> {
        FROM_CLUSTER.into_iter().find(|which| which.name() == name && self.text(which).is_some_and(|it| it.is_empty()))
    }

    pub fn write(&mut self, which: PastText, text: Arc<String>) {
        self.is_example = false;
        if which == PastText::Live {
            // With these answers, an object that is not among the live ones would count as missing from the cluster.
            Rc::make_mut(&mut self.past).dry_run.clear();
            Rc::make_mut(&mut self.past).live_after = self.past.steps.len();
        }
        self.put(which, text);
    }

    /// Changes a text and nothing else.
    pub(super) fn put(&mut self, which: PastText, text: Arc<String>) {
        let past = Rc::make_mut(&mut self.past);
        match which {
            PastText::Values(name) => match past.installed.values.iter_mut().find(|file| file.name == name) {
                Some(file) => file.text = text,
                None => past.installed.values.push(ValuesFile { name, text }),
            },
            PastText::Release => past.installed.release = text,
            PastText::Manifest => past.installed.manifest = text,
            PastText::Live => past.live = text,
        }
    }

    /// `files` and `inputs` are the workspace's.
    pub fn apply(&mut self, action: UpgradeAction, files: &Arc<Files>, inputs: &Inputs) {
        if let UpgradeAction::Choose(flags) = action {
            self.flags = flags;
            return;
        }
        let values = inputs.values_on();
        let set = inputs.set.clone();
        let past = Rc::make_mut(&mut self.past);
        match action {
            UpgradeAction::InstallCurrent => {
                past.dry_run.clear();
                past.deployer = Arc::default();
                past.installed = Installed { chart: Some(0), values, set, ..Installed::default() };
                past.charts = vec![files.clone()];
                past.steps = Vec::new();
                past.live_after = 0;
                self.is_example = false;
            }
            UpgradeAction::UseChart(chart) => {
                past.installed.chart = chart.as_ref().map(|_| 0);
                past.charts = chart.into_iter().collect();
                past.steps = Vec::new();
                past.live_after = 0;
                self.is_example = false;
            }
            UpgradeAction::UseValues(values) => past.installed.values = values,
            UpgradeAction::UseSet(set) => {
                past.installed.set = set;
                self.is_example = false;
            }
            UpgradeAction::Run => {
                let chart = index_of(past, files);
                past.steps.push(Step::Upgrade { chart, values, set, flags: self.flags });
            }
            UpgradeAction::RollBack(number) => past.steps.push(Step::RollBack(number)),
            UpgradeAction::TakeBack => {
                past.steps.pop();
                let used = past.steps.iter().filter_map(|step| match step {
                    Step::Upgrade { chart, .. } => Some(*chart),
                    Step::RollBack(_) => None,
                });
                past.charts.truncate(used.chain(past.installed.chart).max().map_or(0, |last| last + 1));
            }
            UpgradeAction::Clear => *self = Self::default(),
            UpgradeAction::Choose(_) => {}
        }
    }
}
