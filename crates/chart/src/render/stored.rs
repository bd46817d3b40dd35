//! The parts of a chart that reach a cluster without being rendered.

use chartroom_value::Value;

use super::builtins;
use crate::{File, Resolved};

impl Resolved {
    /// Its `Chart.yaml` as a release stores it, with only the enabled dependencies.
    pub fn stored_metadata(&self) -> Value {
        builtins::metadata(self)
    }

    /// Everything under its own `templates/`.
    pub fn templates(&self) -> Vec<File> {
        let templates = self.package.templates.iter();
        templates.map(|(path, template)| File { path: path.clone(), data: template.source.clone() }).collect()
    }

    /// What its `.Files` holds.
    pub fn other_files(&self) -> &[File] {
        &self.package.files
    }

    /// The manifests under its `crds/` and those of its subcharts, named like templates.
    pub fn crds(&self) -> Vec<File> {
        let is_manifest = |path: &str| {
            path.rsplit_once('.').is_some_and(|(_, end)| matches!(&*end.to_lowercase(), "yaml" | "yml" | "json"))
        };
        let own = self.other_files().iter().filter(|file| file.path.starts_with("crds/") && is_manifest(&file.path));
        own.map(|File { path, data }| File { path: format!("{}/{path}", self.full_path), data: data.clone() })
            .chain(self.subcharts.iter().flat_map(Self::crds))
            .collect()
    }
}
