//! Everything that the page knows, and the actions that change it.

mod cluster;
mod discussion;
mod draft;
mod examples;
mod follow;
mod outcome;
mod shared;
mod upgrade;
mod view;
mod workspace;

use std::rc::Rc;

use chartroom_model::Discussion;
pub use cluster::{ClusterAction, Release};
pub use discussion::TalkAction;
pub use draft::Draft;
pub use examples::Example;
pub use follow::{Disk, source_name};
pub use outcome::{Outcome, OutcomeAction};
pub use shared::Arrival;
pub use upgrade::{Upgrade, UpgradeAction};
pub use view::{Download, Notice, Pane, Side, Tab, View, ViewAction};
pub use workspace::{WorkAction, Workspace};
use yew::Reducible;

use crate::form::Served;

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub work: Workspace,
    pub view: View,
    pub outcome: Outcome,
    /// Counts the workspaces opened. Whatever belongs to one of them is keyed by this.
    pub generation: u32,
    /// Whether `work` is the user's own doing, and so belongs in the draft.
    pub touched: bool,
    pub disk: Disk,
    pub release: Option<Release>,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    /// Shows what the page's address leads to.
    Start(Workspace),
    /// Replaces the workspace at the user's wish, and says so with an offer to undo it.
    Open(Workspace, String),
    Undo(Workspace),
    /// The files that `chartroom serve` follows have changed, or cannot be had.
    Served(Result<Rc<Served>, String>),
    /// Another copy of the comments.
    Heard(Rc<Discussion>),
    /// A chart came from this address.
    Downloaded(String),
    Work(WorkAction),
    View(ViewAction),
    Outcome(OutcomeAction),
    Cluster(ClusterAction),
}

impl State {
    fn apply(&mut self, action: Action) {
        match action {
            Action::Start(work) => self.replace(work, false),
            Action::Open(work, message) => {
                self.view.notice = (!self.work.files.is_empty()).then(|| self.undoable(message));
                self.replace(work, true);
            }
            Action::Undo(work) => {
                self.view.notice = None;
                self.replace(work, true);
            }
            Action::Served(news) => self.hear(news),
            Action::Heard(other) if other.id == self.work.discussion.id => {
                Rc::make_mut(&mut self.work.discussion).merge(&other)
            }
            Action::Heard(_) => {}
            Action::Downloaded(address) => self.work.note_address(address),
            Action::Work(action) => {
                let is_edit = !matches!(action, WorkAction::Show(_) | WorkAction::Review(_));
                let turns = matches!(
                    action,
                    WorkAction::Review(_) | WorkAction::Upgrade(UpgradeAction::InstallCurrent | UpgradeAction::Clear)
                );
                // Taking up an earlier offer, such as Undo, would lose this edit.
                self.view.notice.take_if(|notice| is_edit && notice.offer.is_some());
                if let Some(loss) = action.loss() {
                    self.view.notice = Some(self.undoable(loss));
                }
                self.view.jump = None;
                self.touched |= is_edit;
                self.work.apply(action);
                if turns {
                    self.turn_to_next_side();
                }
            }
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

    fn replace(&mut self, work: Workspace, touched: bool) {
        // An example or a file that brings an installed side of its own is no longer about the cluster.
        let brings_past = work.upgrade.has_past() && work.upgrade.past != self.work.upgrade.past;
        self.release.take_if(|release| brings_past && !release.is_applying());
        self.work = work;
        self.touched = touched;
        self.generation += 1;
        self.catch_up();
        self.outcome.clear();
        (self.view.jump, self.view.value, self.view.line) = (None, None, None);
        self.turn_to_next_side();
    }

    /// An upgrade starts with its installed side, and goes on with the new one.
    fn turn_to_next_side(&mut self) {
        self.view.side =
            if self.work.upgrade.has_past() || self.release.is_some() { Side::New } else { Side::Installed };
        if matches!(self.view.pane, Pane::Installed | Pane::Live) {
            self.view.pane = Pane::Output;
        }
    }

    fn undoable(&self, message: String) -> Notice {
        Notice::info(message).offering("Undo", Action::Undo(self.work.clone()))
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

impl From<WorkAction> for Action {
    fn from(action: WorkAction) -> Self {
        Self::Work(action)
    }
}

impl From<UpgradeAction> for Action {
    fn from(action: UpgradeAction) -> Self {
        Self::Work(WorkAction::Upgrade(action))
    }
}

impl From<ViewAction> for Action {
    fn from(action: ViewAction) -> Self {
        Self::View(action)
    }
}

impl From<OutcomeAction> for Action {
    fn from(action: OutcomeAction) -> Self {
        Self::Outcome(action)
    }
}

impl From<Notice> for Action {
    fn from(notice: Notice) -> Self {
        Self::View(ViewAction::Notify(Some(notice)))
    }
}
