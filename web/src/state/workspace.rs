//! The user's work: a chart, values and settings.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Content, Discussion, Files};
use chartroom_protocol::Source;
use serde::{Deserialize, Serialize};

use super::{TalkAction, Upgrade, UpgradeAction, discussion};
use crate::form::{Inputs, Served, Settings, ValuesFile};

/// Drafts store this, so a new field needs a default, and no field may change its name or meaning.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Workspace {
    pub files: Arc<Files>,
    pub inputs: Inputs,
    /// The path of the chart file in the editor.
    pub shown_file: String,
    /// The name of the values file in the editor.
    pub shown_values: String,
    /// An example's values make no sense for the next chart, whereas the user's own are kept.
    pub is_example: bool,
    pub upgrade: Upgrade,
    /// Whether the Upgrade view is on show.
    pub reviewing: bool,
    /// The files on disk that this began as, and keeps up with.
    pub followed: Option<Rc<Served>>,
    pub discussion: Rc<Discussion>,
    /// How many secrets had a stand-in when this was received.
    pub left_out: u32,
    /// Where charts came from, the latest first.
    pub addresses: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum WorkAction {
    Show(Source),
    Write(Source, Arc<String>),
    /// Gives a file a name that [`Workspace::check_name`] has accepted.
    Rename(Source, String),
    Delete(Source),
    CreateFile(String),
    AddValues(ValuesFile),
    SwapValues(usize, usize),
    Configure(Settings),
    Review(bool),
    Upgrade(UpgradeAction),
    /// With an id for the review, should it have none.
    Talk(TalkAction, String),
}

impl WorkAction {
    /// What to tell the user, if the action discards work.
    pub fn loss(&self) -> Option<String> {
        match self {
            Self::Delete(Source::Chart(name) | Source::Values(name)) => Some(format!("Deleted {name}.")),
            Self::Upgrade(UpgradeAction::Clear) => Some("Cleared the installed side.".into()),
            Self::Upgrade(UpgradeAction::UseChart(None)) => Some("Removed the installed chart.".into()),
            Self::Upgrade(UpgradeAction::TakeBack) => Some("Took back the last revision.".into()),
            Self::Upgrade(UpgradeAction::InstallCurrent) => {
                Some("This chart and these values are now the installed side. Change either to see the upgrade.".into())
            }
            Self::Talk(TalkAction::StartAfresh, _) => Some("Started a new review, with no comments or ticks.".into()),
            _ => None,
        }
    }
}

impl Workspace {
    /// This workspace with another chart.
    pub fn with_chart(&self, files: Arc<Files>) -> Self {
        let first = ["values.yaml", "Chart.yaml"].into_iter().find(|path| files.contains_key(*path));
        let kept = if self.is_example { Self::default() } else { self.clone() };
        let upgrade = if self.upgrade.is_example { Upgrade::default() } else { self.upgrade.clone() };
        let shown_file = first.unwrap_or_default().into();
        let mut work = Self { files, shown_file, upgrade, reviewing: self.reviewing, followed: None, ..kept };
        work.settle_values();
        work
    }

    pub fn values_position(&self, name: &str) -> Option<usize> {
        self.inputs.values.iter().position(|file| file.name == name)
    }

    /// Whether a file of the same sort as `like` can be given `name`.
    pub fn check_name(&self, like: &Source, name: &str) -> Result<(), String> {
        let within = |folder: &str, path: &str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        let clash = match like {
            Source::Chart(_) if name.contains('\\') || name.split('/').any(|part| matches!(part, "" | "." | "..")) => {
                return Err("Give a path within the chart, such as templates/job.yaml.".into());
            }
            Source::Chart(own) => {
                let mut others = self.files.keys().filter(|path| *path != own);
                others.find(|path| *path == name || within(path, name) || within(name, path))
            }
            _ if name.is_empty() => return Err("Give the file a name.".into()),
            Source::Values(own) if own == name => None,
            _ => self.values_position(name).map(|index| &self.inputs.values[index].name),
        };
        clash.map_or(Ok(()), |other| Err(format!("{other} already exists.")))
    }

    pub fn apply(&mut self, action: WorkAction) {
        match action {
            WorkAction::Show(Source::Chart(path)) => self.shown_file = path,
            WorkAction::Show(Source::Values(name)) => self.shown_values = name,
            WorkAction::Write(Source::Chart(path), text) => drop(self.files_mut().insert(path, Content::Text(text))),
            WorkAction::Write(Source::Values(name), text) => self.change_values(&name, |file| file.text = text),
            WorkAction::Write(Source::Set, text) => self.inputs.set = Arc::unwrap_or_clone(text),
            WorkAction::Rename(Source::Chart(path), new_path) => {
                let content = self.files_mut().remove(&path);
                self.files_mut().extend(content.map(|content| (new_path.clone(), content)));
                self.shown_file = new_path;
            }
            WorkAction::Rename(Source::Values(name), new_name) => {
                self.change_values(&name, |file| file.name.clone_from(&new_name));
                self.shown_values = new_name;
            }
            WorkAction::Delete(Source::Chart(path)) => {
                self.files_mut().remove(&path);
                let files = &self.files;
                let neighbour = files.range(path..).next().or(files.last_key_value());
                self.shown_file = neighbour.map(|(path, _)| path.clone()).unwrap_or_default();
            }
            WorkAction::Delete(Source::Values(name)) => self.inputs.values.retain(|file| file.name != name),
            WorkAction::Write(Source::Past(which), text) => self.upgrade.write(which, text),
            WorkAction::Show(_) | WorkAction::Rename(..) | WorkAction::Delete(_) => {}
            WorkAction::CreateFile(path) => {
                self.files_mut().insert(path.clone(), Content::Text(Arc::default()));
                self.shown_file = path;
            }
            WorkAction::AddValues(file) => self.add_values(file),
            WorkAction::SwapValues(one, other) => self.inputs.values.swap(one, other),
            WorkAction::Configure(settings) => self.inputs.settings = settings,
            WorkAction::Talk(action, id) => discussion::apply(Rc::make_mut(&mut self.discussion), action, id),
            WorkAction::Review(reviewing) => self.reviewing = reviewing,
            WorkAction::Upgrade(action) => self.upgrade.apply(action, &self.files, &self.inputs),
        }
        self.settle_values();
    }

    fn files_mut(&mut self) -> &mut Files {
        Arc::make_mut(&mut self.files)
    }

    fn change_values(&mut self, name: &str, change: impl FnOnce(&mut ValuesFile)) {
        if let Some(index) = self.values_position(name) {
            change(&mut self.inputs.values[index]);
        }
    }

    /// Adds a file last, under a free name. A file with content takes the place of a lone empty one.
    fn add_values(&mut self, ValuesFile { name, text }: ValuesFile) {
        if !text.is_empty() && matches!(&self.inputs.values[..], [only] if only.text.is_empty()) {
            self.inputs.values.clear();
        }
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let mut free = name.clone();
        for number in 2.. {
            if self.values_position(&free).is_none() {
                break;
            }
            free = format!("{stem}-{number}{extension}");
        }
        self.shown_values.clone_from(&free);
        self.inputs.values.push(ValuesFile { name: free, text });
    }

    /// Sees to it that there is a values file to type in, and that one is shown.
    fn settle_values(&mut self) {
        match self.inputs.values.last() {
            None => self.add_values(Self::blank_values()),
            Some(last) if self.values_position(&self.shown_values).is_none() => self.shown_values = last.name.clone(),
            Some(_) => {}
        }
    }

    pub fn blank_values() -> ValuesFile {
        ValuesFile { name: "my-values.yaml".into(), text: Arc::default() }
    }
}
