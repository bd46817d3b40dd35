//! All that can happen to the page's state, and the notices that offer some of it.

use std::rc::Rc;

use chartroom_model::Discussion;
use chartroom_protocol::Source;

use super::cluster::ClusterAction;
use super::environments::EnvironmentAction;
use super::outcome::OutcomeAction;
use super::upgrade::UpgradeAction;
use super::view::ViewAction;
use super::workspace::{WorkAction, Workspace};
use crate::form::Served;

/// Each one that takes work out of sight is a step to undo, and has the sentence that says so.
#[derive(Clone, PartialEq)]
pub enum Action {
    /// Shows what the page's address leads to, unless the user has already opened something.
    Start(Workspace),
    /// The same for saved work, by its id.
    Resume(String, Workspace),
    /// Begins other work. What was there stays among the saved work, and no download under way may replace it.
    Open(Workspace, String),
    /// The same for work with another chart, which a download for the installed side may still join.
    OpenChart(Workspace, String),
    /// Goes on with saved work, by its id.
    Reopen(String, Workspace, String),
    /// Puts the same work into another state.
    Replace(Workspace, String),
    /// Takes in the saved files of a release that was not edited here, which is no step.
    Refresh(Workspace),
    /// Makes these as they are on disk.
    Revert(Vec<Source>),
    Undo,
    Redo,
    /// The files that `chartroom serve` follows have changed, or cannot be had.
    Served(Result<Rc<Served>, String>),
    /// Another copy of the comments.
    MergeComments(Rc<Discussion>),
    /// A chart came from this address.
    Downloaded(String),
    /// Why the last save will not outlast a reload, if it will not.
    Saved(Option<String>),
    Notify(Option<Notice>),
    /// The user tries something, so the error of the last attempt is over.
    Attempt,
    Work(WorkAction),
    View(ViewAction),
    Outcome(OutcomeAction),
    Cluster(ClusterAction),
}

/// What became of the user's last action. A lasting condition is no notice: it is drawn from the state while it holds.
#[derive(Clone, PartialEq)]
pub struct Notice {
    pub message: String,
    pub is_error: bool,
    /// Whether it is about the work as it is, and so goes with the next edit.
    pub ends_with_edit: bool,
    /// Each button's label, and what it does.
    pub offers: Vec<(&'static str, Action)>,
}

impl Notice {
    pub fn info(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_error: false, ends_with_edit: true, offers: Vec::new() }
    }

    /// It stays until the next attempt, since it may come while the user types.
    pub fn error(message: impl Into<String>) -> Self {
        Self { is_error: true, ends_with_edit: false, ..Self::info(message) }
    }

    pub fn offering(mut self, label: &'static str, action: Action) -> Self {
        self.offers.push((label, action));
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

impl From<EnvironmentAction> for Action {
    fn from(action: EnvironmentAction) -> Self {
        Self::Work(WorkAction::Environments(action))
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

impl From<ClusterAction> for Action {
    fn from(action: ClusterAction) -> Self {
        Self::Cluster(action)
    }
}

impl From<Notice> for Action {
    fn from(notice: Notice) -> Self {
        Self::Notify(Some(notice))
    }
}
