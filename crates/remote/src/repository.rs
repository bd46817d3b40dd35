//! Chart repositories, and archives by their URL.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use chartroom_chart::{IndexEntry, choose_version, index_charts, index_entries};
use url::Url;

use crate::cache::Digest;
use crate::client::{OCI_SCHEME, newest};
use crate::config::{AddedRepository, Login, read_optional};
use crate::http::{self, Get, Http, is_same_server, shown};
use crate::{Access, Archive, Client, oci};

const MAX_INDEX_SIZE: u64 = 256 << 20;

pub(crate) struct Repository<'a> {
    client: &'a Client,
    http: Http<'a>,
    url: Url,
    access: Access,
    login: Option<Login>,
    cached_index: Option<PathBuf>,
    index: OnceCell<Vec<u8>>,
}

impl<'a> Repository<'a> {
    pub fn at(client: &'a Client, url: &str, access: Access) -> Result<Self> {
        let (url, written) = http::parse_url(url)?;
        let http = Http::new(client, &access.tls)?;
        let login = access.login().or(written);
        Ok(Self { client, http, url, access, login, cached_index: None, index: OnceCell::new() })
    }

    pub fn added(client: &'a Client, added: &AddedRepository) -> Result<Self> {
        Self::at(client, &added.url, added.over(&client.access))
    }

    /// With the credentials that `helm repo add` stored for this address, if any.
    pub fn by_address(client: &'a Client, url: &str) -> Result<Self> {
        let added = client.paths.repositories()?;
        match added.iter().find(|added| added.is_at(url)) {
            Some(added) => Self::added(client, added),
            None => Self::at(client, url, client.access.anonymous()),
        }
    }

    pub fn with_index(self, index: &[u8]) -> Self {
        Self { index: index.to_vec().into(), ..self }
    }

    /// Goes by the index that `helm repo update` last fetched, if there is one, and so picks the version Helm would.
    pub fn with_cached_index(self, name: &str) -> Self {
        let path = self.client.paths.repository_cache.join(format!("{name}-index.yaml"));
        Self { cached_index: Some(path).filter(|path| path.exists()), ..self }
    }

    pub fn entries(&self, chart: &str) -> Result<Vec<IndexEntry>> {
        self.consult(|index| index_entries(index, chart, self.client.helm))
    }

    pub fn charts(&self) -> Result<Vec<String>> {
        self.consult(index_charts)
    }

    fn consult<T>(&self, read: impl Fn(&[u8]) -> chartroom_chart::Result<T>) -> Result<T> {
        let invalid =
            || format!("looks like {:?} is not a valid chart repository or cannot be reached", shown(&self.url));
        let index = match self.index.get() {
            Some(index) => index,
            None => {
                let index = self.read_index().with_context(invalid)?;
                self.index.get_or_init(|| index)
            }
        };
        read(index).with_context(invalid)
    }

    pub fn read_index(&self) -> Result<Vec<u8>> {
        match self.cached_index.as_deref().map(read_optional).transpose()?.flatten() {
            Some(index) => Ok(index),
            None => self.get(Get { compressed: true, ..Get::new(&self.resolve("index.yaml")?, MAX_INDEX_SIZE) }),
        }
    }

    pub fn choose(&self, chart: &str, wanted: &str) -> Result<IndexEntry> {
        let mut entries = self.entries(chart)?;
        let versions: Vec<_> = entries.iter().map(|entry| &*entry.version).collect();
        if let Some(position) = choose_version(&versions, wanted, self.client.helm)? {
            return Ok(entries.swap_remove(position));
        }
        let version = if wanted.is_empty() { String::new() } else { format!(" version {wanted:?}") };
        let advice = if self.cached_index.is_some() { " (try 'helm repo update')" } else { "" };
        bail!("chart {chart:?}{version} not found in {} repository{advice}{}", shown(&self.url), newest(&versions))
    }

    pub fn download(&self, entry: &IndexEntry) -> Result<Archive> {
        let location =
            entry.urls.first().with_context(|| format!("chart {:?} has no downloadable URLs", entry.name))?;
        if location.starts_with(OCI_SCHEME) {
            let access = if self.access.pass_credentials { self.access.clone() } else { self.access.anonymous() };
            return oci::pull(self.client, location, &entry.version, &access);
        }
        // An index may give the archive's address a login of its own.
        let login = http::parse_url(location).ok().and_then(|(_, login)| login).map(|login| login.header());
        self.archive(&self.resolve(location)?, login.as_deref(), &entry.digest)
    }

    /// `listed` is the digest that the index gives, or empty.
    fn archive(&self, url: &Url, authorization: Option<&str>, listed: &str) -> Result<Archive> {
        let digest = Digest::parse(listed).ok();
        let data = match digest.as_ref().and_then(|digest| self.client.cached(digest)) {
            Some(data) => data,
            None => {
                let accept = "application/gzip,application/octet-stream";
                let data = self.get(Get { accept, authorization, ..Get::new(url, self.client.sizes.chart) })?;
                match Digest::of(&data) {
                    found if Some(&found) == digest.as_ref() => self.client.cache(&found, &data),
                    _ if listed.is_empty() => {}
                    found => self.mismatch(url, listed, &found)?,
                }
                data
            }
        };
        let name = percent_encoding::percent_decode_str(http::last_segment(url)).decode_utf8_lossy();
        let name = name.rsplit(['/', '\\', ':']).next().filter(|name| !matches!(*name, "" | "." | ".."));
        Ok(Archive { file_name: name.unwrap_or("chart.tgz").into(), data })
    }

    /// Helm does not compare the two, and an archive that was published again often leaves its old digest behind.
    fn mismatch(&self, url: &Url, listed: &str, found: &Digest) -> Result<()> {
        let problem = format!("digest mismatch: the index lists {listed:?} for {}, but it has {found}", shown(url));
        ensure!(
            !self.client.requires_digest_match,
            "{problem}. To deploy it all the same, fetch it with `chartroom pull` (a dependency with `chartroom \
             dependency update`), check it, and name the file"
        );
        self.client.note(&format!("Warning: {problem}. Commands that write to a cluster refuse it."));
        Ok(())
    }

    fn get(&self, get: Get<'_>) -> Result<Vec<u8>> {
        let is_trusted = self.access.pass_credentials || is_same_server(&self.url, get.url);
        let authorization = self.login.as_ref().filter(|_| is_trusted).map(Login::header);
        let reply = self.http.send(&Get { authorization: authorization.as_deref().or(get.authorization), ..get })?;
        if reply.is_refusal() && self.login.is_some() && !is_trusted {
            bail!("{}; credentials go to another host only with --pass-credentials", reply.failure());
        }
        Ok(reply.ok()?.body)
    }

    /// A relative URL inherits the repository's query, which may hold a token.
    fn resolve(&self, location: &str) -> Result<Url> {
        if let Ok(absolute) = Url::parse(location) {
            return http::checked(absolute);
        }
        let mut folder = self.url.clone();
        folder.set_path(&format!("{}/", self.url.path().trim_end_matches('/')));
        let mut url = folder.join(location).with_context(|| format!("invalid chart URL format: {location}"))?;
        url.set_query(self.url.query().filter(|_| is_same_server(&self.url, &url)));
        Ok(url)
    }
}

/// An archive within one of the user's repositories is fetched with that repository's credentials.
pub(crate) fn archive_at(client: &Client, location: &str) -> Result<Archive> {
    let (url, _) = http::parse_url(location)?;
    let holds = |added: &&AddedRepository| {
        http::parse_url(&added.url)
            .is_ok_and(|(home, _)| shown(&url).starts_with(&format!("{}/", shown(&home).trim_end_matches('/'))))
    };
    let repository = match client.paths.repositories()?.iter().filter(holds).max_by_key(|added| added.url.len()) {
        Some(added) if !location.contains('@') => Repository::added(client, added)?,
        _ => Repository::at(client, location, client.access.clone())?,
    };
    repository.archive(&url, None, "")
}
