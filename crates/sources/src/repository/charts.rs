//! The files of each chart that a release names, with its dependencies. Each is fetched and unpacked once.

use std::sync::Arc;

use chartroom_chart::{File, Ignore, SizeLimits, choose_version, unpack};
use chartroom_model::{Content, Files};
use chartroom_value::HelmVersion;

use super::node::{Node, Spot, Typing};
use super::outside::{CachedOutside, RemoteChart};
use super::parallel::{self, Memo};
use super::release::{ChartSource, Release};
use super::tree::{Tree, child, join};

/// Downloads wait on the network, so there are more of them at once than there are cores.
const DOWNLOADS_AT_ONCE: usize = 8;
const MAX_LOCAL_DEPTH: usize = 8;

type Result<T> = std::result::Result<T, String>;

pub(super) struct Package {
    pub files: Arc<Files>,
    pub name: String,
    pub version: String,
    /// Whether it is a folder whose `values.yaml` is only there to configure its dependencies.
    pub is_wrapper: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    Remote(RemoteChart),
    /// The address of a tree, and a folder.
    Folder(usize, String),
    Unreachable(String),
}

impl Key {
    fn of(source: &ChartSource) -> Self {
        match source {
            ChartSource::Remote(chart) => Self::Remote(chart.clone()),
            ChartSource::Folder(tree, folder) => Self::Folder(Arc::as_ptr(tree).addr(), folder.clone()),
            ChartSource::Unreachable(why) => Self::Unreachable(why.clone()),
        }
    }
}

pub(super) struct Charts {
    shared: Arc<CachedOutside>,
    sizes: SizeLimits,
    archives: Memo<RemoteChart, Result<Content>>,
    packages: Memo<Key, Result<Arc<Package>>>,
}

impl Charts {
    /// What an `earlier` review downloaded is not fetched again.
    pub fn new(shared: Arc<CachedOutside>, sizes: SizeLimits, earlier: Option<&Self>) -> Self {
        let archives = earlier.map(|it| it.archives.keeping(|_, archive| archive.is_ok())).unwrap_or_default();
        let packages = earlier.map(|it| it.packages.keeping(|key, it| matches!(key, Key::Remote(_)) && it.is_ok()));
        Self { shared, sizes, archives, packages: packages.unwrap_or_default() }
    }

    /// Fetches the charts of `releases`, side by side.
    pub fn fetch<'r>(&self, releases: impl Iterator<Item = &'r Release>) {
        let mut sources: Vec<_> = releases.map(|release| &release.chart).collect();
        sources.sort_by_cached_key(|source| Key::of(source));
        sources.dedup_by_key(|source| Key::of(source));
        parallel::map(self.shared.threads.max(DOWNLOADS_AT_ONCE), &sources, |source| drop(self.get(source)));
    }

    pub fn get(&self, source: &ChartSource) -> Result<Arc<Package>> {
        self.packages.get(Key::of(source), || {
            let files = match source {
                ChartSource::Remote(chart) => self
                    .unpacked(self.archive(chart)?.bytes())
                    .map_err(|cause| format!("`{chart}` is no chart: {cause}"))?,
                ChartSource::Folder(tree, folder) => self.folder(tree, folder, 0)?,
                ChartSource::Unreachable(why) => return Err(format!("its chart cannot be read, because {why}")),
            };
            let metadata = document(&files, "Chart.yaml");
            let dependencies = dependencies(&files);
            let is_for_dependency = |key: &str| {
                matches!(key, "global" | "tags")
                    || dependencies.iter().any(|it| it.key("alias").text_or(it.key("name").text()) == key)
            };
            let is_wrapper = matches!(source, ChartSource::Folder(..))
                && !dependencies.is_empty()
                && (!files.keys().any(|path| path.starts_with("templates/"))
                    || document(&files, "values.yaml").entries().all(|(key, _)| is_for_dependency(key)));
            let [name, version] = ["name", "version"].map(|key| metadata.key(key).text().to_owned());
            Ok(Arc::new(Package { files: files.into(), name, version, is_wrapper }))
        })
    }

    fn archive(&self, chart: &RemoteChart) -> Result<Content> {
        let fetch = || self.shared.outside.chart(chart).map(Content::from);
        self.archives.get(chart.clone(), fetch).map_err(|cause| format!("cannot get the chart `{chart}`: {cause}"))
    }

    fn unpacked(&self, archive: &[u8]) -> Result<Files> {
        let files = unpack(archive, self.sizes).map_err(|error| error.to_string())?;
        Ok(files.into_iter().map(|File { path, data }| (path, data.to_vec().into())).collect())
    }

    fn folder(&self, tree: &Tree, folder: &str, depth: usize) -> Result<Files> {
        let read = |path: &str| tree.file(path, &Spot::default()).map_err(|finding| finding.message);
        if tree.is_file(folder) {
            return self.unpacked(&read(folder)?.bytes).map_err(|cause| format!("`{folder}` is no chart: {cause}"));
        }
        if !tree.is_chart(folder) {
            return Err(format!("the repository has no chart at `{folder}`"));
        }
        let rules = read(&child(folder, Ignore::FILE_NAME));
        let ignore =
            Ignore::parse(rules.as_ref().map_or(&[], |file| &file.bytes)).map_err(|error| error.to_string())?;
        let mut files = Files::new();
        for path in tree.under(folder) {
            let within = path[folder.len()..].trim_start_matches('/');
            if !ignore.hides(within) {
                let file = read(path)?;
                self.sizes.check_file(within, file.bytes.len() as u64).map_err(|error| error.to_string())?;
                files.insert(within.into(), file.bytes.clone().into());
            }
        }
        let lock = document(&files, if files.contains_key("Chart.lock") { "Chart.lock" } else { "requirements.lock" });
        for (index, dependency) in dependencies(&files).iter().enumerate() {
            let [name, range, repository] = ["name", "version", "repository"].map(|key| dependency.key(key).text());
            let fits =
                |version: &&str| choose_version(&[version], range, HelmVersion::default()).is_ok_and(|it| it.is_some());
            // A lock file that a version bump has left behind no longer says what will be installed.
            let pins = lock.key("dependencies").items().iter().filter(|it| it.key("name").text() == name);
            let version = pins.map(|it| it.key("version").text()).find(fits).unwrap_or(range);
            let prefix = format!("charts/{name}-");
            let archived = |path: &String| Some(path.strip_prefix(&prefix)?.strip_suffix(".tgz")?.to_owned());
            let archives: Vec<_> = files
                .keys()
                .filter_map(archived)
                .filter(|it| it.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit()))
                .collect();
            if repository.is_empty()
                || files.contains_key(&format!("charts/{name}/Chart.yaml"))
                || archives.iter().any(|it| fits(&it.as_str()))
            {
                continue;
            }
            archives.iter().for_each(|stale| _ = files.remove(&format!("{prefix}{stale}.tgz")));
            if let Some(path) = repository.strip_prefix("file://") {
                let path = join(folder, path).filter(|_| depth < MAX_LOCAL_DEPTH);
                let path = path.ok_or_else(|| {
                    format!("the dependency `{name}` of `{folder}` lies outside the repository, or depends on itself")
                })?;
                files.extend(
                    self.folder(tree, &path, depth + 1)?
                        .into_iter()
                        .map(|(path, it)| (format!("charts/{name}/{path}"), it)),
                );
            } else {
                let chart = RemoteChart::new(&repository.replacen("alias:", "@", 1), name, version);
                let archive = self.archive(&chart)?;
                // Two aliases of one chart share its archive.
                if !files.values().any(|known| *known == archive) {
                    files.insert(format!("charts/{name}.{index}.tgz"), archive);
                }
            }
        }
        Ok(files)
    }
}

/// A file that is missing or broken is null here. Loading the chart says what is wrong with it.
fn document(files: &Files, path: &str) -> Node {
    let documents =
        files.get(path).and_then(|it| Node::parse(it.bytes(), Typing::Kubernetes, &|_| Spot::default()).ok());
    documents.into_iter().flatten().next().unwrap_or_default()
}

fn dependencies(files: &Files) -> Vec<Node> {
    ["Chart.yaml", "requirements.yaml"]
        .iter()
        .flat_map(|path| document(files, path).key("dependencies").items().to_vec())
        .collect()
}
