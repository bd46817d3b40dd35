//! Helm's files on this machine, and the ways to log in.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chartroom_value::yaml::typed;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Where Helm keeps its configuration and caches.
#[derive(Clone, Debug)]
pub struct Paths {
    /// `repositories.yaml`, which `helm repo add` writes.
    pub repository_config: PathBuf,
    /// The folder of indexes that `helm repo update` writes.
    pub repository_cache: PathBuf,
    /// The folder of archives by their digest, which Helm 4 uses too.
    pub content_cache: PathBuf,
    /// What `helm registry login` writes.
    pub registry_config: PathBuf,
    /// What `docker login` writes.
    pub docker_config: PathBuf,
}

impl Paths {
    /// The places that Helm would use.
    pub fn from_environment() -> Self {
        let var = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = env::home_dir().unwrap_or_default();
        let (config, cache) = match env::consts::OS {
            "macos" => (home.join("Library/Preferences"), home.join("Library/Caches")),
            "windows" => (var("APPDATA").unwrap_or_default(), var("TEMP").unwrap_or_default()),
            _ => (home.join(".config"), home.join(".cache")),
        };
        let config = var("HELM_CONFIG_HOME").unwrap_or_else(|| var("XDG_CONFIG_HOME").unwrap_or(config).join("helm"));
        let cache = var("HELM_CACHE_HOME").unwrap_or_else(|| var("XDG_CACHE_HOME").unwrap_or(cache).join("helm"));
        Self {
            repository_config: var("HELM_REPOSITORY_CONFIG").unwrap_or_else(|| config.join("repositories.yaml")),
            repository_cache: var("HELM_REPOSITORY_CACHE").unwrap_or_else(|| cache.join("repository")),
            content_cache: var("HELM_CONTENT_CACHE").unwrap_or_else(|| cache.join("content")),
            registry_config: var("HELM_REGISTRY_CONFIG").unwrap_or_else(|| config.join("registry/config.json")),
            docker_config: var("DOCKER_CONFIG").unwrap_or_else(|| home.join(".docker")).join("config.json"),
        }
    }

    pub(crate) fn repositories(&self) -> Result<Vec<AddedRepository>> {
        let file: RepositoryFile = read_yaml(&self.repository_config)?.unwrap_or_default();
        Ok(file.repositories.into_iter().map(AddedRepository::from).collect())
    }
}

/// How to reach a server, and who to be there.
#[derive(Clone, Default)]
pub struct Access {
    /// It counts only together with a password.
    pub username: String,
    /// It counts only together with a name.
    pub password: String,
    /// Send credentials to the other hosts that an index or a registry's challenge names.
    pub pass_credentials: bool,
    /// Talk to registries without TLS.
    pub plain_http: bool,
    /// Certificates.
    pub tls: Tls,
}

impl Access {
    /// For a host that these credentials were not given for.
    pub fn anonymous(&self) -> Self {
        Self { plain_http: self.plain_http, tls: self.tls.clone(), ..Self::default() }
    }

    pub(crate) fn login(&self) -> Option<Login> {
        let Self { username, password, .. } = self;
        (!username.is_empty() && !password.is_empty()).then(|| Login::new(username, password))
    }
}

/// Which servers to trust, and which certificate to show them.
#[derive(Clone, Debug, Default)]
pub struct Tls {
    /// The authorities to trust instead of the system's.
    pub ca_file: Option<PathBuf>,
    /// The client's certificate.
    pub cert_file: Option<PathBuf>,
    /// Its key.
    pub key_file: Option<PathBuf>,
    /// Trust any server.
    pub skip_verify: bool,
}

impl Tls {
    pub(crate) fn names_files(&self) -> bool {
        self.ca_file.is_some() || self.cert_file.is_some() || self.key_file.is_some()
    }
}

/// `name:password`
#[derive(Clone)]
pub(crate) struct Login(pub Vec<u8>);

impl Login {
    pub fn new(name: &str, password: &str) -> Self {
        Self(format!("{name}:{password}").into())
    }

    pub fn header(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(&self.0))
    }
}

/// A repository that the user has added to Helm.
pub(crate) struct AddedRepository {
    pub name: String,
    pub url: String,
    pub access: Access,
}

/// `repositories.yaml`
#[derive(Default, Deserialize)]
#[serde(default)]
struct RepositoryFile {
    repositories: Vec<RepositoryEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RepositoryEntry {
    #[serde(deserialize_with = "typed::text")]
    name: String,
    #[serde(deserialize_with = "typed::text")]
    url: String,
    #[serde(deserialize_with = "typed::text")]
    username: String,
    #[serde(deserialize_with = "typed::text")]
    password: String,
    #[serde(rename = "caFile", deserialize_with = "typed::text")]
    ca_file: String,
    #[serde(rename = "certFile", deserialize_with = "typed::text")]
    cert_file: String,
    #[serde(rename = "keyFile", deserialize_with = "typed::text")]
    key_file: String,
    #[serde(deserialize_with = "typed::flag")]
    insecure_skip_tls_verify: bool,
    #[serde(deserialize_with = "typed::flag")]
    pass_credentials_all: bool,
}

impl From<RepositoryEntry> for AddedRepository {
    fn from(entry: RepositoryEntry) -> Self {
        let path = |text: String| (!text.is_empty()).then(|| PathBuf::from(text));
        let access = Access {
            username: entry.username,
            password: entry.password,
            pass_credentials: entry.pass_credentials_all,
            plain_http: false,
            tls: Tls {
                ca_file: path(entry.ca_file),
                cert_file: path(entry.cert_file),
                key_file: path(entry.key_file),
                skip_verify: entry.insecure_skip_tls_verify,
            },
        };
        Self { name: entry.name, url: entry.url, access }
    }
}

impl AddedRepository {
    pub fn is_at(&self, url: &str) -> bool {
        self.url.trim_end_matches('/') == url.trim_end_matches('/')
    }

    /// As in Helm, what was stored with the repository overrules the flags.
    pub fn over(&self, flags: &Access) -> Access {
        let stored = &self.access;
        let mut access = if stored.login().is_some() { stored } else { flags }.clone();
        access.plain_http = flags.plain_http;
        access.tls = if stored.tls.names_files() { &stored.tls } else { &flags.tls }.clone();
        access.tls.skip_verify = stored.tls.skip_verify || flags.tls.skip_verify;
        access
    }
}

/// A file's contents, unless there is no such file.
pub(crate) fn read_optional(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        data => data.map(Some).with_context(|| format!("open {}", path.display())),
    }
}

/// One of Helm's YAML files, unless there is no such file.
pub(crate) fn read_yaml<T: DeserializeOwned + Default>(path: &Path) -> Result<Option<T>> {
    let Some(text) = read_optional(path)? else { return Ok(None) };
    typed::read(&text).map(Some).map_err(|error| anyhow!("{}:{}: {}", path.display(), error.line, error.message))
}
