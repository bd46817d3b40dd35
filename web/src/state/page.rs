//! The whole state, and its reducer.

use std::mem;
use std::rc::Rc;

use chartroom_model::{Finding, Fix};
use yew::Reducible;

use super::action::{Action, Notice};
use super::cluster::{self, ClusterAction, Release};
use super::discussion::DiscussionAction;
use super::edit_history::{Direction, EditHistory};
use super::follow::Disk;
use super::outcome::Outcome;
use super::upgrade::{Upgrade, UpgradeAction};
use super::view::{Pane, Side, View, ViewAction};
use super::workspace::{WorkAction, Workspace};

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub work: Workspace,
    pub edits: EditHistory,
    pub view: View,
    pub notice: Option<Rc<Notice>>,
    pub outcome: Outcome,
    /// Counts the workspaces opened. Whatever belongs to one of them is keyed by this.
    pub generation: u32,
    /// Why the work will not outlast a reload.
    pub storage_fault: Option<String>,
    pub disk: Disk,
    pub release: Option<Release>,
}

impl State {
    /// The fix of a finding on show. A cluster's plan has none, since the page lacks the chart that is installed there.
    pub fn fix_of(&self, finding: &Finding) -> Option<&Fix> {
        let is_same = |other: &&Finding| {
            other.message == finding.message
                && other.at.first().map(|at| &at.file) == finding.at.first().map(|at| &at.file)
        };
        let is_plan = self.work.reviewing && self.release.is_some();
        self.outcome.fixable.iter().find(is_same).filter(|_| !is_plan)?.fix.as_ref()
    }

    pub(super) fn apply(&mut self, action: Action) {
        match action {
            Action::Start(_) | Action::Resume(..) if self.edits.has_begun() => {}
            Action::Start(work) => self.start(work),
            Action::Resume(id, work) => {
                self.edits.id = id;
                self.start(work);
            }
            Action::Open(work, message) => {
                self.view.tasks.retain(|task| task.side.is_none());
                self.open(None, work, message);
            }
            Action::OpenChart(work, message) => self.open(None, work, message),
            Action::Reopen(id, work, message) => {
                self.view.tasks.retain(|task| task.side.is_none());
                self.open(Some(id), work, message);
            }
            Action::Replace(work, message) => {
                let before = mem::replace(&mut self.work, work);
                self.catch_up();
                self.follow_past(&before.upgrade);
                self.record(before, message);
            }
            Action::Refresh(work) => {
                self.work = work;
                self.edits.note_change();
            }
            Action::Revert(sources) => {
                let before = self.work.clone();
                self.work.revert(&sources);
                self.record(before, "Dropped your edits to the files on disk.".into());
            }
            Action::Undo => self.undo_or_redo(Direction::Back),
            Action::Redo => self.undo_or_redo(Direction::Forward),
            Action::Served(news) => {
                self.disk.update(news);
                self.catch_up();
            }
            Action::MergeComments(other) if other.id == self.work.discussion.id => {
                Rc::make_mut(&mut self.work.discussion).merge(&other);
                self.edits.note_change();
            }
            Action::MergeComments(_) => {}
            Action::Downloaded(address) => {
                self.work.note_address(address);
                self.edits.note_change();
            }
            Action::Saved(fault) => self.storage_fault = fault,
            Action::Notify(notice) => self.notice = notice.map(Rc::new),
            Action::Attempt => _ = self.notice.take_if(|notice| notice.is_error),
            Action::Work(action) => self.edit(action),
            Action::View(action) => {
                if let ViewAction::Jump(location) = &action {
                    self.work.apply(WorkAction::Show(location.source.clone()));
                }
                self.view.apply(action);
            }
            Action::Outcome(action) => self.outcome.apply(action),
            Action::Cluster(action) => self.follow_cluster(action),
        }
    }

    fn edit(&mut self, action: WorkAction) {
        let is_edit = !matches!(action, WorkAction::Show(_) | WorkAction::Review(_));
        let is_install = matches!(action, WorkAction::Upgrade(UpgradeAction::InstallCurrent | UpgradeAction::Clear));
        let turns = is_install || matches!(action, WorkAction::Review(_));
        let step = action.loss().map(|message| (self.work.clone(), message));
        self.view.jump = None;
        self.work.apply(action);
        if is_edit {
            self.notice.take_if(|notice| notice.ends_with_edit);
            self.work.settle_clashes();
            self.edits.note_edit();
        } else {
            self.edits.note_change();
        }
        if let Some((before, message)) = step {
            self.record(before, message);
        }
        if is_install {
            self.view.apply(ViewAction::Overtake(Side::Installed));
        }
        if turns {
            self.turn_to_next_side();
        }
    }

    fn follow_cluster(&mut self, action: ClusterAction) {
        if matches!(action, ClusterAction::Asked(_) | ClusterAction::Confirmed(_) | ClusterAction::Leave) {
            self.apply(Action::Attempt);
        }
        if let ClusterAction::Enter(target, opened) = &action {
            let mut settings = self.work.inputs.settings.clone();
            let is_other = (&settings.release_name, &settings.namespace) != (&target.name, &target.namespace);
            settings.release_name.clone_from(&target.name);
            settings.namespace.clone_from(&target.namespace);
            self.edit(WorkAction::Configure(settings));
            self.edit(WorkAction::Review(true));
            // Comments are about one release.
            let discussion = &self.work.discussion;
            if is_other && (discussion.written().next().is_some() || !discussion.ticks.is_empty()) {
                self.edit(WorkAction::Discuss(DiscussionAction::StartAfresh, String::new()));
            }
            self.view.side = if opened.history.is_empty() { Side::New } else { Side::Installed };
        }
        cluster::apply(&mut self.release, action);
    }

    /// Makes a step to undo of what has happened since `before`.
    fn record(&mut self, before: Workspace, message: String) {
        if before != self.work {
            self.notice = Some(Notice::info(&message).offering("Undo", Action::Undo).into());
            self.edits.record(before, &self.work, message);
        }
    }

    fn start(&mut self, work: Workspace) {
        let before = mem::replace(&mut self.work, work);
        self.show_anew(&before);
    }

    fn open(&mut self, id: Option<String>, work: Workspace, message: String) {
        let before = mem::replace(&mut self.work, work);
        self.notice = (!before.files.is_empty()).then(|| Notice::info(&message).offering("Undo", Action::Undo).into());
        self.show_anew(&before);
        self.edits.open(before, id, &self.work, message);
    }

    fn undo_or_redo(&mut self, direction: Direction) {
        let before = self.work.clone();
        let id = self.edits.id.clone();
        let Some(message) = self.edits.undo_or_redo(direction, &mut self.work) else { return };
        let notice = match direction {
            Direction::Back => Notice::info(format!("Undone: {message}")).offering("Redo", Action::Redo),
            Direction::Forward => Notice::info(message).offering("Undo", Action::Undo),
        };
        self.notice = Some(notice.into());
        if id == self.edits.id {
            self.follow_past(&before.upgrade);
        } else {
            self.view.tasks.retain(|task| task.side.is_none());
            self.show_anew(&before);
        }
    }

    /// Forgets all that was on show about other work.
    fn show_anew(&mut self, before: &Workspace) {
        self.generation += 1;
        self.catch_up();
        self.outcome.clear();
        self.view.jump = None;
        self.view.value = None;
        self.view.line = None;
        self.follow_past(&before.upgrade);
        self.turn_to_next_side();
    }

    /// An example or a file that brings an installed side of its own is no longer about the cluster.
    fn follow_past(&mut self, before: &Upgrade) {
        let brings_past = self.work.upgrade.has_past() && self.work.upgrade.past != before.past;
        self.release.take_if(|release| brings_past && !release.is_applying());
    }

    fn catch_up(&mut self) {
        if let Some(served) = &self.disk.served {
            self.work.catch_up(served);
        }
    }

    /// An upgrade starts with its installed side, and goes on with the new one.
    fn turn_to_next_side(&mut self) {
        self.view.side =
            if self.work.upgrade.has_past() || self.release.is_some() { Side::New } else { Side::Installed };
        if matches!(self.view.pane, Pane::Installed | Pane::Live) {
            self.view.pane = Pane::Output;
        }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        let causes = |state: &Self| {
            (state.work.files.clone(), state.work.inputs.clone(), state.generation, state.outcome.attempt)
        };
        let state = Rc::make_mut(&mut self);
        let before = causes(state);
        state.apply(action);
        if causes(state) != before {
            state.outcome.outdate(!state.work.files.is_empty());
        }
        self
    }
}
