//! The releases of a folder that is in memory, with neither git nor kustomize nor a network.

use std::sync::Arc;

use chartroom_chart::SizeLimits;
use chartroom_model::{Content, RenderEnv, RenderOptions};
use chartroom_value::HelmVersion;

use super::options::Options;
use super::outside::{BuildFiles, Outside, RemoteChart, Revision};
use super::releases::Releases;
use super::tree::{Tree, base_name};

struct Folder {
    name: [String; 1],
    /// Its archives, by their names without `.tgz`.
    archives: Vec<(String, Content)>,
}

impl Outside for Folder {
    fn chart(&self, chart: &RemoteChart) -> Result<Vec<u8>, String> {
        let archive = chart.among(&self.archives, HelmVersion::default());
        archive.map(|archive| archive.bytes().to_vec()).ok_or_else(|| "it is not in the folder".into())
    }

    fn kustomize(&self, _: &BuildFiles, _: &str) -> Result<Vec<u8>, String> {
        Err("a browser cannot run kustomize".into())
    }

    fn revision(&self, name: &str) -> Revision {
        if Revision::looks_pinned(name) { Revision::Unknown } else { Revision::Branch }
    }

    fn remotes(&self) -> &[String] {
        &self.name
    }

    fn has_programs(&self) -> bool {
        false
    }
}

impl Releases {
    /// The releases of the folder `name`, each as an install. Its archives stand in for chart repositories.
    pub fn in_folder(name: &str, files: Vec<(String, Content)>, env: RenderEnv) -> Self {
        let archive = |(path, content): &(String, Content)| {
            Some((base_name(path).strip_suffix(".tgz")?.to_owned(), content.clone()))
        };
        let folder = Folder { name: [name.into()], archives: files.iter().filter_map(archive).collect() };
        let tree = Tree::of(files.into_iter().map(|(path, content)| (path, content.bytes().to_vec())).collect());
        let options = Options {
            path: String::new(),
            render: RenderOptions::default(),
            sizes: SizeLimits::default(),
            env,
            show_secrets: false,
            describes_unchanged: false,
            threads: 1,
        };
        Self::find(None, tree, Arc::new(folder), options, None)
    }
}
