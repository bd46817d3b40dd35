//! Chart repositories, and archives by their URL.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use chartroom_chart::{IndexEntry, choose_version, index_charts, index_entries};
use url::Url;

use crate::cache::Digest;
use crate::config::{Known, Login, read_optional};
use crate::http::{self, Get, Http, is_same_server, shown};
use crate::{Access, Archive, Client, OCI_SCHEME, oci};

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
        let (http, login) = (Http::new(client, &access.tls)?, access.login().or(written));
        Ok(Self { client, http, url, access, login, cached_index: None, index: OnceCell::new() })
    }

    pub fn known(client: &'a Client, known: &Known) -> Result<Self> {
        Self::at(client, &known.url, known.over(&client.access))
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

    fn read_index(&self) -> Result<Vec<u8>> {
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
        let digest = Some(&entry.digest).filter(|digest| !digest.is_empty()).map(|digest| Digest::parse(digest));
        self.archive(&self.resolve(location)?, digest.transpose()?)
    }

    fn archive(&self, url: &Url, digest: Option<Digest>) -> Result<Archive> {
        let accept = "application/gzip,application/octet-stream";
        let get = || self.get(Get { accept, ..Get::new(url, self.client.sizes.chart) });
        let data = match digest {
            Some(digest) => self.client.cached(&digest, shown(url), get)?,
            None => get()?,
        };
        let name = percent_encoding::percent_decode_str(http::last_segment(url)).decode_utf8_lossy();
        let name = name.rsplit(['/', '\\', ':']).next().filter(|name| !matches!(*name, "" | "." | ".."));
        Ok(Archive { file_name: name.unwrap_or("chart.tgz").into(), data })
    }

    fn get(&self, get: Get<'_>) -> Result<Vec<u8>> {
        let is_trusted = self.access.pass_credentials || is_same_server(&self.url, get.url);
        let authorization = self.login.as_ref().filter(|_| is_trusted).map(Login::header);
        let reply = self.http.send(&Get { authorization: authorization.as_deref(), ..get })?;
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

/// The end of a message that says that no version fits.
pub(crate) fn newest(versions: &[&str]) -> String {
    match versions {
        [] => String::new(),
        _ => format!("; the newest versions are {}", versions[..versions.len().min(5)].join(", ")),
    }
}

/// An archive within one of the user's repositories is fetched with that repository's credentials.
pub(crate) fn archive_at(client: &Client, location: &str) -> Result<Archive> {
    let (url, _) = http::parse_url(location)?;
    let holds = |known: &&Known| {
        http::parse_url(&known.url)
            .is_ok_and(|(home, _)| shown(&url).starts_with(&format!("{}/", shown(&home).trim_end_matches('/'))))
    };
    let repository = match client.paths.repositories()?.iter().filter(holds).max_by_key(|known| known.url.len()) {
        Some(known) if !location.contains('@') => Repository::known(client, known)?,
        _ => Repository::at(client, location, client.access.clone())?,
    };
    repository.archive(&url, None)
}
