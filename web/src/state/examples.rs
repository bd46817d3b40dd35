//! The gallery, which is built into the page from web/examples.

use std::sync::Arc;

use chartroom_model::Files;
use serde::Deserialize;

use super::draft::StoredUpgrade;
use super::upgrade::Upgrade;
use super::view::Tab;
use super::workspace::{WorkAction, Workspace};
use crate::bridge;
use crate::form::ValuesFile;

#[derive(Deserialize)]
pub struct Example {
    pub title: String,
    pub summary: String,
    /// The tab that makes the example's point.
    #[serde(default)]
    pub tab: Tab,
    /// The file that makes it.
    file: String,
    files: Arc<Files>,
    values: Arc<String>,
    #[serde(default)]
    set: String,
    /// What to try first. An example that has this opens in the Preview, even if it is an upgrade too.
    pub intro: Option<String>,
    /// With this, it opens in the Upgrade view.
    upgrade: Option<StoredUpgrade>,
}

impl Example {
    pub fn all() -> Vec<Self> {
        bridge::from_js(bridge::examples()).expect("web/examples/gallery.json is well formed")
    }

    /// What the page opens on.
    pub fn first() -> Workspace {
        Self::all().swap_remove(0).workspace()
    }

    pub fn is_upgrade(&self) -> bool {
        self.upgrade.is_some() && self.intro.is_none()
    }

    pub fn workspace(self) -> Workspace {
        let mut work = Workspace {
            reviewing: self.is_upgrade(),
            files: self.files,
            shown_file: self.file,
            upgrade: Upgrade { is_example: true, ..self.upgrade.unwrap_or_default().into() },
            ..Workspace::default()
        };
        work.apply(WorkAction::AddValues(ValuesFile { text: self.values, ..Workspace::blank_values() }));
        work.inputs.set = self.set;
        work.example = Some(work.inputs.clone().into());
        work
    }
}
