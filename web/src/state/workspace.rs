//! The user's work: a chart, values and settings.

use std::rc::Rc;
use std::sync::Arc;

use chartroom_model::{Content, Discussion, Files};
use chartroom_protocol::Source;

use super::discussion::{self, DiscussionAction};
use super::environments::EnvironmentAction;
use super::upgrade::{Upgrade, UpgradeAction};
use crate::form::{Inputs, Served, Settings, UpgradeFlags, ValuesFile};

#[derive(Clone, Default, PartialEq)]
pub struct Workspace {
    pub files: Arc<Files>,
    pub inputs: Inputs,
    /// The path of the chart file in the editor.
    pub shown_file: String,
    /// The name of the values file in the editor.
    pub shown_values: String,
    /// The inputs that an example came with. They make no sense for the next chart, whereas the user's own are kept.
    pub example: Option<Rc<Inputs>>,
    pub upgrade: Upgrade,
    /// Whether the Upgrade view is on show.
    pub reviewing: bool,
    /// The files on disk that this began as, and keeps up with.
    pub followed: Option<Rc<Served>>,
    /// The followed files that changed on disk where they were edited here, until the user chooses a version.
    pub clashes: Vec<Source>,
    pub discussion: Rc<Discussion>,
    /// How many secrets had a stand-in when this was received.
    pub left_out: u32,
    /// Where charts came from, the latest first.
    pub addresses: Vec<String>,
    /// What is half typed in forms, by a key of each form's choosing.
    pub unsent: Vec<(String, String)>,
    /// The values files that a link names and that could not be had, each with the reason.
    pub missing: Vec<(String, String)>,
    /// The texts with Secrets that stayed in another tab, each with its fingerprint.
    pub withheld: Vec<(String, String)>,
}

#[derive(Clone, PartialEq)]
pub enum WorkAction {
    Show(Source),
    Write(Source, Arc<String>),
    /// Gives a file, or a folder by its path and a slash, a name that [`Workspace::check_name`] has accepted.
    Rename(Source, String),
    Delete(Source),
    CreateFile(String),
    AddValues(ValuesFile),
    SwapValues(usize, usize),
    Environments(EnvironmentAction),
    Configure(Settings),
    Review(bool),
    Upgrade(UpgradeAction),
    /// With an id for the review, should it have none.
    Discuss(DiscussionAction, String),
    /// Keeps a form's half-typed text under its key.
    Type(String, String),
    /// Forgets that text, once it has been used.
    Sent(String),
    /// Forgets it at the user's wish.
    Discard(String),
    /// Keeps the page's version of the files that clash with those on disk.
    KeepMine,
    /// Goes on without what is missing or withheld.
    DoWithout,
}

impl WorkAction {
    /// What to tell the user, if the action is a step to undo.
    pub fn loss(&self) -> Option<String> {
        match self {
            Self::Delete(Source::Chart(name) | Source::Values(name)) => Some(format!("Deleted {name}.")),
            Self::Upgrade(UpgradeAction::Clear) => Some("Cleared the installed side and its comments.".into()),
            Self::Upgrade(UpgradeAction::UseChart(None)) => Some("Removed the installed chart.".into()),
            Self::Upgrade(UpgradeAction::TakeBack) => Some("Took back the last revision.".into()),
            Self::Upgrade(UpgradeAction::Run) => Some("Simulated the upgrade.".into()),
            Self::Upgrade(UpgradeAction::RollBack(number)) => Some(format!("Simulated a rollback to {number}.")),
            Self::Upgrade(UpgradeAction::InstallCurrent) => {
                Some("This chart and these values are now the installed side. Change either to see the upgrade.".into())
            }
            Self::Discuss(DiscussionAction::StartAfresh, _) => {
                Some("Started a new review, with no comments or ticks.".into())
            }
            Self::Discuss(DiscussionAction::Reword(_, text), _) if text.is_empty() => Some("Deleted a comment.".into()),
            Self::Discuss(DiscussionAction::Reword(..), _) => Some("Changed a comment.".into()),
            Self::Environments(EnvironmentAction::Define(_)) => Some("Changed the environments.".into()),
            Self::Discard(_) => Some("Discarded what you had typed.".into()),
            _ => None,
        }
    }
}

/// Whether `path` is the file `target`, or is within it if that ends with a slash.
fn is_among(path: &str, target: &str) -> bool {
    path == target || target.ends_with('/') && path.starts_with(target)
}

/// Comments are about one chart, which its name tells from others.
fn chart_name(files: &Files) -> Option<&str> {
    let Content::Text(text) = files.get("Chart.yaml")? else { return None };
    let (_, rest) = text.split_once("\nname:").or(text.split_once("name:"))?;
    Some(rest.split(['\n', ',', '#', '}']).next()?.trim().trim_matches(['"', '\'']))
}

impl Workspace {
    /// This workspace with another chart.
    pub fn with_chart(&self, files: Arc<Files>) -> Self {
        let first = ["values.yaml", "Chart.yaml"].into_iter().find(|path| files.contains_key(*path));
        let shown_file = first.unwrap_or_default().into();
        let mut work = Self { files, shown_file, example: None, followed: None, clashes: Vec::new(), ..self.clone() };
        if let Some(example) = &self.example {
            work.inputs.values.retain(|file| !example.values.contains(file));
            if work.inputs.set == example.set {
                work.inputs.set.clear();
            }
        }
        if self.example.is_some() || chart_name(&work.files) != chart_name(&self.files) {
            work.discussion = Rc::default();
        }
        let is_other_release = self.upgrade.is_declared() && chart_name(&work.files) != chart_name(&self.files);
        if self.upgrade.is_example || is_other_release && !self.files.is_empty() {
            work.upgrade = Upgrade::default();
        }
        work.settle_values();
        work
    }

    /// Takes all that a `helm` command gives. What it cannot say, such as which Helm it is for, stays.
    pub fn take_command(&mut self, mut inputs: Inputs, flags: UpgradeFlags) {
        let own = self.inputs.settings.clone();
        let given = inputs.settings;
        let either = |given: String, own| if given.is_empty() { own } else { given };
        inputs.settings = Settings {
            release_name: given.release_name,
            namespace: given.namespace,
            kube_version: either(given.kube_version, own.kube_version),
            api_versions: either(given.api_versions, own.api_versions),
            skip_schema_validation: given.skip_schema_validation,
            ..own
        };
        self.inputs = inputs;
        self.upgrade.flags = flags;
        self.missing.clear();
        self.settle_values();
    }

    /// What is half typed in the form with this key.
    pub fn unsent(&self, key: &str) -> Option<&str> {
        self.unsent.iter().find(|(own, _)| own == key).map(|(_, text)| &**text)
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
                let mut others = self.files.keys().filter(|path| !is_among(path, own));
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
            WorkAction::Rename(Source::Chart(path), new_path) => self.rename(&path, &new_path),
            WorkAction::Rename(Source::Values(name), new_name) => {
                self.change_values(&name, |file| file.name.clone_from(&new_name));
                self.inputs.rename_in_environments(&name, &new_name);
                self.shown_values = new_name;
            }
            WorkAction::Delete(Source::Chart(path)) => {
                self.files_mut().retain(|other, _| !is_among(other, &path));
                if !self.files.contains_key(&self.shown_file) {
                    let neighbour = self.files.range(path..).next().or(self.files.last_key_value());
                    self.shown_file = neighbour.map(|(path, _)| path.clone()).unwrap_or_default();
                }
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
            WorkAction::Environments(action) => self.apply_to_environments(action),
            WorkAction::Configure(settings) => self.inputs.settings = settings,
            WorkAction::Discuss(action, id) => discussion::apply(Rc::make_mut(&mut self.discussion), action, id),
            WorkAction::Review(reviewing) => self.reviewing = reviewing,
            WorkAction::Upgrade(action) => {
                if action == UpgradeAction::Clear {
                    self.discussion = Rc::default();
                }
                self.upgrade.apply(action, &self.files, &self.inputs);
            }
            WorkAction::Type(key, text) => {
                self.unsent.retain(|(other, _)| *other != key);
                self.unsent.push((key, text));
            }
            WorkAction::Sent(key) | WorkAction::Discard(key) => self.unsent.retain(|(other, _)| *other != key),
            WorkAction::KeepMine => self.clashes.clear(),
            WorkAction::DoWithout => {
                self.missing.clear();
                self.withheld.clear();
            }
        }
        self.settle_values();
        let Self { missing, withheld, inputs, upgrade, .. } = self;
        missing.retain(|(name, _)| !inputs.values.iter().any(|file| file.name == *name));
        withheld.retain(|(name, _)| upgrade.lacking(name).is_some());
    }

    /// Adds values files that were opened. One with the name of an earlier file is its newer version, and takes its
    /// place. Gives the names of those.
    pub fn open_values(&mut self, files: Vec<ValuesFile>) -> Vec<String> {
        let mut replaced = Vec::new();
        let mut added = Vec::new();
        for ValuesFile { name, text } in files {
            if self.values_position(&name).is_some() && !added.contains(&name) && !replaced.contains(&name) {
                self.apply(WorkAction::Write(Source::Values(name.clone()), text));
                self.shown_values.clone_from(&name);
                replaced.push(name);
            } else {
                added.push(name.clone());
                self.apply(WorkAction::AddValues(ValuesFile { name, text }));
            }
        }
        replaced
    }

    fn rename(&mut self, old: &str, new: &str) {
        let renamed = |path: &str| if path == old { new.to_owned() } else { format!("{new}/{}", &path[old.len()..]) };
        let moving: Vec<_> = self.files.keys().filter(|path| is_among(path, old)).cloned().collect();
        let moved: Vec<_> =
            moving.iter().filter_map(|path| Some((renamed(path), self.files_mut().remove(path)?))).collect();
        self.files_mut().extend(moved);
        if is_among(&self.shown_file, old) {
            self.shown_file = renamed(&self.shown_file);
        }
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
    pub(super) fn settle_values(&mut self) {
        match self.inputs.values.last() {
            None => self.add_values(Self::blank_values()),
            Some(last) if self.values_position(&self.shown_values).is_none() => self.shown_values = last.name.clone(),
            Some(_) => {}
        }
        self.inputs.settle_environments();
    }

    pub fn blank_values() -> ValuesFile {
        ValuesFile { name: "my-values.yaml".into(), text: Arc::default() }
    }
}
