//! Fills a chart's `charts/` folder, as `helm dependency update` and `helm dependency build` do.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use chartroom_chart::{Chart, Dependency, File, Metadata, choose_version, pack, unpack};

use crate::client::OCI_SCHEME;
use crate::config::AddedRepository;
use crate::lock::{Lock, pin};
use crate::repository::Repository;
use crate::save::{Destination, save};
use crate::{Access, Archive, Client, oci};

/// Which versions of its dependencies a chart gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Versions {
    /// The newest that `Chart.yaml` allows, which are then written to the lock file.
    Newest,
    /// Those in the lock file, or the newest if there is none.
    Locked,
}

/// What fetching a chart's dependencies brings.
struct Fetched {
    wanted: Vec<Dependency>,
    /// The archives for `charts/`, by their file names.
    archives: BTreeMap<String, Vec<u8>>,
    /// The lock file, if it changes.
    lock: Option<File>,
}

type ReadFolder<'a> = &'a dyn Fn(&Path) -> Result<Vec<File>>;

impl Client {
    /// Fetches the dependencies of the chart in `folder`, and removes the archives that they replace. Nothing is
    /// written until all have arrived. `read` gives the files of a chart's folder.
    pub fn fetch_dependencies(&self, folder: &Path, versions: Versions, read: ReadFolder<'_>) -> Result<()> {
        let Some(fetched) = self.download_dependencies(folder, versions, read)? else { return Ok(()) };
        self.replace_archives(&folder.join("charts"), &fetched)?;
        fetched.lock.map_or(Ok(()), |lock| save(&folder.join(&lock.path), &lock.data, Destination::Derived))
    }

    /// The files of the chart in `folder`, as they would be once the dependencies that it lacks were fetched. Nothing
    /// in the folder changes.
    pub fn files_with_dependencies(
        &self,
        folder: &Path,
        versions: Versions,
        read: ReadFolder<'_>,
    ) -> Result<Vec<File>> {
        let mut files = read(folder)?;
        if self.lacks_dependencies(folder, read)?
            && let Some(fetched) = self.download_dependencies(folder, versions, read)?
        {
            files.retain(|file| {
                let is_in_charts = file.path.strip_prefix("charts/").is_some_and(|name| !name.contains('/'));
                let is_old_lock = fetched.lock.as_ref().is_some_and(|lock| lock.path == file.path);
                !(is_old_lock || is_in_charts && self.is_replaced(&file.data, &fetched))
            });
            files.extend(fetched.archives.iter().map(|(name, data)| File::new(format!("charts/{name}"), data)));
            files.extend(fetched.lock);
            files.sort_by(|a, b| Path::new(&a.path).cmp(Path::new(&b.path)));
        }
        Ok(files)
    }

    fn download_dependencies(
        &self,
        folder: &Path,
        versions: Versions,
        read: ReadFolder<'_>,
    ) -> Result<Option<Fetched>> {
        ensure!(folder.is_dir(), "only unpacked charts can be updated, and {} is no folder", folder.display());
        let metadata = self.metadata(read(folder)?)?;
        let Some(mut wanted) = metadata.dependencies else { return Ok(None) };
        let added = self.paths.repositories()?;
        wanted.iter_mut().try_for_each(|dependency| expand_alias(dependency, &added))?;

        let lock_path = folder.join(lock_name(&metadata.api_version));
        let old_lock = Lock::read(&lock_path)?;
        let locked = old_lock.as_ref().filter(|_| versions == Versions::Locked);
        if let Some(lock) = locked {
            let stale = "is out of sync with the chart's dependencies. Please update the dependencies";
            ensure!(lock.belongs_to(&wanted)?, "the lock file ({}) {stale}", lock_path.display());
        }

        let registry_access = self.registry_access(&wanted);
        let mut fetcher = Fetcher { client: self, folder, read, added, registry_access, repositories: BTreeMap::new() };
        let mut pins = Vec::new();
        let mut archives = BTreeMap::new();
        for dependency in locked.map_or(&wanted, |lock| &lock.pins) {
            let Dependency { name, repository, .. } = dependency;
            let (version, archive) = fetcher.fetch(dependency).with_context(|| format!("dependency {name:?}"))?;
            pins.push(pin(name, repository, &version));
            archives.extend(archive.map(|archive| (archive.file_name, archive.data)));
        }

        let lock = Lock::new(&wanted, pins)?;
        let is_new = locked.is_none() && old_lock.as_ref().is_none_or(|old| old.digest != lock.digest);
        let lock = if is_new { Some(File::new(lock_name(&metadata.api_version), &lock.text()?)) } else { None };
        Ok(Some(Fetched { wanted, archives, lock }))
    }

    /// Whether `charts/` lacks a version that the chart or its lock file asks for. The archive of a `file://`
    /// dependency always counts as lacking, since its folder may have changed.
    pub fn lacks_dependencies(&self, folder: &Path, read: ReadFolder<'_>) -> Result<bool> {
        let metadata = self.metadata(read(folder)?)?;
        let pins = Lock::read(&folder.join(lock_name(&metadata.api_version)))?.map(|lock| lock.pins);
        let inspect = |path: &Path| read(path).and_then(|files| self.metadata(files)).ok();
        let entries = fs::read_dir(folder.join("charts")).into_iter().flatten().flatten();
        let present: Vec<_> = entries.filter_map(|entry| inspect(&entry.path())).collect();
        let is_present = |wanted: &Dependency| {
            let named = present.iter().filter(|chart| chart.name == wanted.name);
            let versions: Vec<_> = named.map(|chart| &*chart.version).collect();
            !wanted.repository.starts_with("file://")
                && choose_version(&versions, &wanted.version, self.helm).is_ok_and(|found| found.is_some())
        };
        Ok(!metadata.dependencies.iter().chain(&pins).flatten().all(is_present))
    }

    /// With several registries, nothing says which of them the flags' credentials are for.
    fn registry_access(&self, wanted: &[Dependency]) -> Access {
        let hosts = wanted.iter().filter_map(|wanted| wanted.repository.strip_prefix(OCI_SCHEME)?.split('/').next());
        let is_clear = self.access.pass_credentials || hosts.collect::<BTreeSet<_>>().len() == 1;
        if is_clear { self.access.clone() } else { self.access.anonymous() }
    }

    fn replace_archives(&self, charts: &Path, fetched: &Fetched) -> Result<()> {
        let new = &fetched.archives;
        new.iter().try_for_each(|(name, data)| save(&charts.join(name), data, Destination::Derived))?;
        for entry in fs::read_dir(charts).into_iter().flatten() {
            let entry = entry?;
            let path = entry.path();
            if !new.contains_key(&*entry.file_name().to_string_lossy())
                && let Ok(data) = fs::read(&path)
                && self.is_replaced(&data, fetched)
            {
                self.note(&format!("Deleting outdated chart {}", path.display()));
                fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Whether a file of `charts/` gives way. Every chart archive does, unless the user keeps it there by hand.
    fn is_replaced(&self, data: &[u8], fetched: &Fetched) -> bool {
        let is_vendored = |name: &str| fetched.wanted.iter().any(|it| it.repository.is_empty() && it.name == name);
        self.archive_metadata(data).is_ok_and(|chart| !is_vendored(&chart.name))
    }

    fn archive_metadata(&self, archive: &[u8]) -> Result<Metadata> {
        self.metadata(unpack(archive, self.sizes)?)
    }

    fn metadata(&self, files: Vec<File>) -> Result<Metadata> {
        Ok(Chart::load(files, self.helm, self.sizes)?.metadata().clone())
    }
}

fn lock_name(api_version: &str) -> &'static str {
    if api_version == "v1" { "requirements.lock" } else { "Chart.lock" }
}

/// Turns `@name` and `alias:name` into the URL, which is what the lock file holds.
fn expand_alias(dependency: &mut Dependency, added: &[AddedRepository]) -> Result<()> {
    let repository = &dependency.repository;
    if !repository.is_empty() && !repository.contains("://") {
        let alias = repository.strip_prefix('@').or_else(|| repository.strip_prefix("alias:"));
        let found = added.iter().find(|added| Some(&*added.name) == alias).with_context(|| {
            format!("no repository definition for {repository}; give a URL, or the @name of one from 'helm repo add'")
        })?;
        dependency.repository = found.url.clone();
    }
    Ok(())
}

struct Fetcher<'a> {
    client: &'a Client,
    folder: &'a Path,
    read: ReadFolder<'a>,
    added: Vec<AddedRepository>,
    registry_access: Access,
    /// By URL, so that each index is downloaded once.
    repositories: BTreeMap<String, Repository<'a>>,
}

impl Fetcher<'_> {
    /// The version to lock, and the archive unless the chart is a folder in `charts/`.
    fn fetch(&mut self, dependency: &Dependency) -> Result<(String, Option<Archive>)> {
        let Dependency { name, version: wanted, repository, .. } = dependency;
        let client = self.client;
        ensure!(!wanted.is_empty(), "it has no version; \"*\" allows any");
        if repository.is_empty() {
            self.local(&self.folder.join("charts").join(name), wanted)?;
            return Ok((wanted.clone(), None));
        }
        if let Some(path) = repository.strip_prefix("file://") {
            let (Metadata { name, version, .. }, files) = self.local(&self.folder.join(path), wanted)?;
            let archive = Archive { file_name: format!("{name}-{version}.tgz"), data: pack(&name, &files)? };
            return Ok((version, Some(archive)));
        }
        let (version, archive) = if repository.starts_with(OCI_SCHEME) {
            let reference = format!("{}/{name}", repository.trim_end_matches('/'));
            let version = oci::resolve(client, &reference, wanted, &self.registry_access)?;
            let archive = oci::pull(client, &reference, &version, &self.registry_access)?;
            (version, archive)
        } else {
            let repository = self.repository(repository)?;
            let entry = repository.choose(name, wanted)?;
            client.note(&format!("Downloading {name} {}", entry.version));
            let archive = repository.download(&entry)?;
            (entry.version, archive)
        };
        client.archive_metadata(&archive.data).with_context(|| format!("{} is no chart", archive.file_name))?;
        Ok((version, Some(archive)))
    }

    fn local(&self, folder: &Path, wanted: &str) -> Result<(Metadata, Vec<File>)> {
        ensure!(folder.is_dir(), "directory {} not found", folder.display());
        let files = (self.read)(folder)?;
        let metadata = self.client.metadata(files.clone())?;
        let fits = choose_version(&[&metadata.version], wanted, self.client.helm)?.is_some();
        ensure!(fits, "version {} in {} does not satisfy the constraint {wanted}", metadata.version, folder.display());
        Ok((metadata, files))
    }

    fn repository(&mut self, url: &str) -> Result<&Repository<'_>> {
        let flags = self.client.access.anonymous();
        let added = self.added.iter().find(|added| added.is_at(url));
        Ok(match self.repositories.entry(url.into()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let access = added.map(|added| added.over(&flags)).unwrap_or(flags);
                entry.insert(Repository::at(self.client, url, access)?)
            }
        })
    }
}
