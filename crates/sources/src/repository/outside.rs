//! What a review asks of its caller: charts, kustomize builds and other revisions.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use chartroom_chart::choose_version;
use chartroom_template::semver::Version;
use chartroom_value::HelmVersion;

use super::parallel::Memo;
use super::tree::Tree;

/// The programs and the network that a review needs. It asks for nothing twice, and asks from several threads.
pub trait Outside: Send + Sync {
    /// A chart's archive.
    fn chart(&self, chart: &RemoteChart) -> Result<Vec<u8>, String>;

    /// What `kustomize build` prints for `folder`, among `files` alone.
    fn kustomize(&self, files: &BuildFiles, folder: &str) -> Result<Vec<u8>, String>;

    /// What a git revision of this repository is.
    fn revision(&self, name: &str) -> Revision;

    /// The addresses of this repository's remotes.
    fn remotes(&self) -> &[String];

    /// False in a browser, which runs neither git nor kustomize. A remote is then just the name of a folder.
    fn has_programs(&self) -> bool {
        true
    }
}

/// The files of one kustomize build, by their paths.
pub type BuildFiles = BTreeMap<String, Vec<u8>>;

/// A git revision that a release names.
#[derive(Clone)]
pub enum Revision {
    /// A branch, which is taken to be the one under review.
    Branch,
    /// A tag or a commit, with its files.
    Pinned(Arc<Tree>),
    /// A tag or a commit that is not at hand.
    Unknown,
}

impl Revision {
    /// Whether `name` has the form of a commit's id.
    pub fn looks_like_commit(name: &str) -> bool {
        name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Whether `name` has the form of a commit, a tag or a version, and so is not taken for a branch.
    pub fn looks_pinned(name: &str) -> bool {
        let is_version =
            name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit() || "<>=^~*".contains(first));
        Self::looks_like_commit(name) || is_version || name.starts_with("refs/tags/")
    }
}

/// A chart in a chart repository or a registry.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RemoteChart {
    /// A URL, an `oci://` address less the chart's name, `@` and a name from `helm repo add`, or empty if unknown.
    pub repository: String,
    /// The chart's name, or with no repository perhaps its URL.
    pub name: String,
    /// A version or a range, or empty for the highest stable one.
    pub version: String,
    /// The digest that pins it in a registry, or empty.
    pub digest: String,
}

impl RemoteChart {
    pub(crate) fn new(repository: &str, name: &str, version: &str) -> Self {
        let repository = repository.trim_end_matches('/').into();
        Self { repository, name: name.into(), version: version.into(), digest: String::new() }
    }

    /// Which of these archives this is. They go by their files' names, without `.tgz`.
    pub fn among<'a, T>(&self, archives: &'a [(String, T)], helm: HelmVersion) -> Option<&'a T> {
        let name = chartroom_model::file_name(&self.name);
        if let Some(whole) = name.strip_suffix(".tgz") {
            return archives.iter().find(|(stem, _)| stem == whole).map(|(_, archive)| archive);
        }
        let prefix = format!("{name}-");
        let named = archives.iter().filter_map(|(stem, archive)| Some((stem.strip_prefix(&prefix)?, archive)));
        let mut found: Vec<_> =
            named.filter_map(|(text, archive)| Some((Version::parse_as(helm, text).ok()?, text, archive))).collect();
        found.sort_by(|(one, ..), (other, ..)| other.cmp(one));
        let versions: Vec<_> = found.iter().map(|(_, text, _)| *text).collect();
        // A folder has no tags or digests, so it can stand in for the newest chart, and not for a pinned one.
        let wanted = Some(&*self.version).filter(|it| *it != "latest").unwrap_or_default();
        let index =
            choose_version(&versions, wanted, helm).ok()?.filter(|_| self.digest.is_empty() || !wanted.is_empty())?;
        Some(found[index].2)
    }

    /// The chart at `oci://HOST/PATH/NAME[:TAG][@DIGEST]`.
    pub(crate) fn in_registry(address: &str, version: &str) -> Self {
        let (repository, last) = address.trim_end_matches('/').rsplit_once('/').unwrap_or(("", address));
        let (last, digest) = last.split_once('@').unwrap_or((last, ""));
        let (name, tag) = last.split_once(':').unwrap_or((last, version));
        // A tag cannot hold a plus sign, so registries have an underscore for it.
        Self { digest: digest.into(), ..Self::new(repository, name, &tag.replace('_', "+")) }
    }
}

impl fmt::Display for RemoteChart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", chartroom_model::file_name(&self.name), self.version).trim_end())
    }
}

/// What kustomize printed, or why it failed.
type Built = Result<Arc<Vec<u8>>, String>;

/// The outside, with the answers that both sides of a review share.
pub(crate) struct CachedOutside {
    pub outside: Arc<dyn Outside>,
    pub threads: usize,
    builds: Memo<(BuildFiles, String), Built>,
    /// Those of the review before this one, while files are followed.
    earlier_builds: Memo<(BuildFiles, String), Built>,
    revisions: Memo<String, Revision>,
}

impl CachedOutside {
    pub fn new(outside: Arc<dyn Outside>, threads: usize, earlier: Option<&Self>) -> Arc<Self> {
        let earlier_builds = earlier.map(|it| it.builds.keeping(|_, built| built.is_ok())).unwrap_or_default();
        Arc::new(Self { outside, threads, builds: Memo::default(), earlier_builds, revisions: Memo::default() })
    }

    pub fn kustomize(&self, files: &BuildFiles, folder: &str) -> Result<Arc<Vec<u8>>, String> {
        let key = || (files.clone(), folder.to_owned());
        let build = || self.outside.kustomize(files, folder).map(Arc::new);
        self.builds.get(key(), || self.earlier_builds.settled(&key()).unwrap_or_else(build))
    }

    /// The files at a git address and revision, or why they cannot be read. `here` is the side under review.
    pub fn checkout(&self, here: &Arc<Tree>, address: &str, revision: &str) -> Result<Arc<Tree>, String> {
        let wanted = git_identity(address);
        let is_wanted = |own: String| own == wanted || !self.outside.has_programs() && wanted.ends_with(&own);
        if !self.outside.remotes().iter().any(|remote| is_wanted(git_identity(remote))) {
            return Err(format!("`{wanted}` is another repository"));
        }
        if matches!(revision, "" | "HEAD") {
            return Ok(here.clone());
        }
        match self.revisions.get(revision.into(), || self.outside.revision(revision)) {
            Revision::Branch => Ok(here.clone()),
            Revision::Pinned(tree) => Ok(tree),
            Revision::Unknown => Err(format!("the revision `{revision}` is not in this clone")),
        }
    }
}

/// The host and the path of a git address, without its scheme, login, port or `.git`.
fn git_identity(address: &str) -> String {
    let address = address.trim().to_lowercase();
    let (host, path) = match address.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => address.split_once(':').unwrap_or(("", &address)),
    };
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git"))
}
