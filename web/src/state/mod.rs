//! Everything that the page knows, and the actions that change it.

mod action;
mod cluster;
mod discussion;
mod draft;
mod edit_history;
mod environments;
mod examples;
mod follow;
mod outcome;
mod page;
mod shared;
#[cfg(test)]
mod tests;
mod undo;
mod upgrade;
mod view;
mod workspace;

pub use action::{Action, Notice};
pub use cluster::{ClusterAction, Release};
pub use discussion::DiscussionAction;
pub use draft::Draft;
pub use edit_history::PieceOfWork;
pub use environments::EnvironmentAction;
pub use examples::Example;
pub use follow::source_name;
pub use outcome::OutcomeAction;
pub use page::State;
pub use shared::Arrival;
pub use upgrade::UpgradeAction;
pub use view::{Dialog, Download, Pane, Side, Tab, Task, ViewAction};
pub use workspace::{WorkAction, Workspace};
