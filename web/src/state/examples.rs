//! The gallery, which is built into the page from web/examples.

use std::sync::Arc;

use chartroom_model::Files;
use serde::Deserialize;

use super::{Tab, Upgrade, WorkAction, Workspace};
use crate::bridge;
use crate::form::ValuesFile;

#[derive(PartialEq, Deserialize)]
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
    /// With this, it opens in the Upgrade view.
    pub upgrade: Option<Upgrade>,
}

impl Example {
    pub fn all() -> Vec<Self> {
        bridge::from_js(bridge::examples()).expect("web/examples/gallery.json is well formed")
    }

    /// What the page opens on.
    pub fn first() -> Workspace {
        Self::all()[0].workspace()
    }

    pub fn workspace(&self) -> Workspace {
        let mut work = Workspace {
            files: self.files.clone(),
            shown_file: self.file.clone(),
            is_example: true,
            upgrade: Upgrade { is_example: true, ..self.upgrade.clone().unwrap_or_default() },
            reviewing: self.upgrade.is_some(),
            ..Workspace::default()
        };
        work.apply(WorkAction::AddValues(ValuesFile { text: self.values.clone(), ..Workspace::blank_values() }));
        work.inputs.set.clone_from(&self.set);
        work
    }
}
