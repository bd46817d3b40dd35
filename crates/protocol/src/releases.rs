//! Questions about the releases of a dropped folder or file. Only web/js/releases asks them.

use chartroom_model::{Content, Discussion, Shared};
use serde::Deserialize;

/// A question about one folder or file.
#[derive(Clone, Debug, Deserialize)]
pub struct ReleasesRequest {
    /// Tells that folder or file from others.
    pub id: String,
    /// Its files, by paths that start with the folder's name. Without them, a worker that has not read them `needs` them.
    pub files: Option<Vec<(String, Content)>>,
    /// What to do.
    pub task: ReleasesTask,
}

/// What a [`ReleasesRequest`] asks for.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ReleasesTask {
    /// The list, and the comments that came with it, as JSON.
    List,
    /// The review of the release with this key.
    Open(String),
    /// The text of a file with all releases, and with these comments and ticks.
    File(Vec<Discussion>),
    /// How many changed objects of any one review are ticked off, and how many it has, as JSON.
    Seen(Box<Shared>),
}
