//! The flags that say where a chart comes from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chartroom_chart::{Chart, File, SizeLimits, unpack};
use chartroom_remote::{Access, Client, Reference, Tls, Versions};
use chartroom_session::{Failure, load_chart, reload_chart};
use chartroom_value::HelmVersion;
use clap::Args;

use crate::{local, report};

/// For every command that takes a chart.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Remote charts")]
pub struct ChartFlags {
    #[command(flatten)]
    pub source: SourceFlags,
    /// If a chart's folder lacks dependencies, fetch them into charts/ and update Chart.lock
    #[arg(long)]
    pub dependency_update: bool,
}

impl ChartFlags {
    /// Loads the chart that `name` means: a folder, an archive, `repo/name`, a URL or an `oci://` reference.
    pub fn load(&self, name: &str, helm: HelmVersion, sizes: SizeLimits) -> Result<Chart> {
        self.load_with(name, helm, sizes, |files| load_chart(files, helm, sizes))
    }

    /// The same for another version of `other`, with which it shares the parses of the files that are the same.
    pub fn load_beside(&self, name: &str, other: &Chart) -> Result<Chart> {
        self.load_with(name, other.helm(), other.size_limits(), |files| reload_chart(files, other))
    }

    fn load_with(
        &self,
        name: &str,
        helm: HelmVersion,
        sizes: SizeLimits,
        load: impl Fn(Vec<File>) -> Result<Chart, Failure>,
    ) -> Result<Chart> {
        let load = |files| load(files).map_err(|failure| failure.explain(false));
        let chart = load(self.source.files(name, helm, sizes)?)?;
        if !self.dependency_update || chart.missing_dependencies().is_empty() {
            return Ok(chart);
        }
        ensure!(self.source.reference(name).is_local(), "only unpacked charts can be updated");
        self.source.access.fetch_dependencies(Path::new(name.trim()), Versions::Newest, helm, sizes)?;
        Ok(load(local::chart_files(name, sizes)?)?)
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Remote charts")]
pub struct SourceFlags {
    /// The chart repository to look for the chart in
    #[arg(long, value_name = "URL")]
    pub repo: Option<String>,
    /// A version, or a constraint such as ^2.0.0 [default: the newest that is no prerelease]
    #[arg(long, value_name = "CONSTRAINT")]
    pub version: Option<String>,
    /// Without --version, consider prereleases too
    #[arg(long)]
    pub devel: bool,
    #[command(flatten)]
    pub access: AccessFlags,
}

impl SourceFlags {
    pub fn reference<'a>(&'a self, chart: &'a str) -> Reference<'a> {
        let any = if self.devel { ">0.0.0-0" } else { "" };
        let version = self.version.as_deref().filter(|version| !version.is_empty()).unwrap_or(any);
        Reference { chart, repo: self.repo.as_deref().unwrap_or_default(), version }
    }

    pub fn files(&self, name: &str, helm: HelmVersion, sizes: SizeLimits) -> Result<Vec<File>> {
        let reference = self.reference(name);
        if reference.is_local() {
            return local::chart_files(name, sizes);
        }
        let archive = self.access.client(helm, sizes).chart(reference)?;
        unpack(&archive.data, sizes).with_context(|| format!("file '{}'", archive.file_name))
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Remote charts")]
pub struct AccessFlags {
    /// The user at the repository or registry
    #[arg(long, value_name = "NAME")]
    username: Option<String>,
    /// That user's password or token
    #[arg(long)]
    password: Option<String>,
    /// Send the credentials to other hosts that the index or the registry names
    #[arg(long)]
    pass_credentials: bool,
    /// Trust these authorities instead of the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<String>,
    /// A client certificate
    #[arg(long, value_name = "FILE")]
    cert_file: Option<String>,
    /// The client certificate's key
    #[arg(long, value_name = "FILE")]
    key_file: Option<String>,
    /// Do not check the server's certificate
    #[arg(long)]
    insecure_skip_tls_verify: bool,
    /// Talk to registries without TLS
    #[arg(long)]
    pub plain_http: bool,
    /// Helm's list of repositories
    #[arg(long, value_name = "FILE")]
    repository_config: Option<PathBuf>,
    /// Helm's cached indexes
    #[arg(long, value_name = "FOLDER")]
    repository_cache: Option<PathBuf>,
    /// Where downloaded charts are kept
    #[arg(long, value_name = "FOLDER")]
    content_cache: Option<PathBuf>,
    /// Helm's registry logins
    #[arg(long, value_name = "FILE")]
    registry_config: Option<PathBuf>,
    /// Whether the chart may be written to a cluster, and so must match its index's digest.
    #[arg(skip)]
    pub will_deploy: bool,
}

impl AccessFlags {
    pub fn client(&self, helm: HelmVersion, sizes: SizeLimits) -> Client {
        let file = |flag: &Option<String>| flag.as_ref().filter(|path| !path.is_empty()).map(PathBuf::from);
        let access = Access {
            username: self.username.clone().unwrap_or_default(),
            password: self.password.clone().unwrap_or_default(),
            pass_credentials: self.pass_credentials,
            plain_http: self.plain_http,
            tls: Tls {
                ca_file: file(&self.ca_file),
                cert_file: file(&self.cert_file),
                key_file: file(&self.key_file),
                skip_verify: self.insecure_skip_tls_verify,
            },
        };
        let mut client = Client { helm, sizes, access, progress: report::downloads(), ..Client::default() };
        client.requires_digest_match = self.will_deploy;
        for (path, flag) in [
            (&mut client.paths.repository_config, &self.repository_config),
            (&mut client.paths.repository_cache, &self.repository_cache),
            (&mut client.paths.content_cache, &self.content_cache),
            (&mut client.paths.registry_config, &self.registry_config),
        ] {
            if let Some(flag) = flag {
                path.clone_from(flag);
            }
        }
        client
    }

    pub fn fetch_dependencies(
        &self,
        folder: &Path,
        versions: Versions,
        helm: HelmVersion,
        sizes: SizeLimits,
    ) -> Result<()> {
        self.client(helm, sizes).fetch_dependencies(folder, versions, &reader(sizes))
    }

    /// The files of a chart's folder, as they would be with the dependencies that it lacks. Nothing is written there.
    pub fn files_with_dependencies(
        &self,
        folder: &Path,
        versions: Versions,
        helm: HelmVersion,
        sizes: SizeLimits,
    ) -> Result<Vec<File>> {
        self.client(helm, sizes).files_with_dependencies(folder, versions, &reader(sizes))
    }

    /// Fetches the locked versions, unless `charts/` has them.
    pub fn build_dependencies(&self, folder: &Path, helm: HelmVersion, sizes: SizeLimits) -> Result<()> {
        if self.client(helm, sizes).lacks_dependencies(folder, &reader(sizes))? {
            self.fetch_dependencies(folder, Versions::Locked, helm, sizes)?;
        }
        Ok(())
    }
}

fn reader(sizes: SizeLimits) -> impl Fn(&Path) -> Result<Vec<File>> {
    move |path| local::chart_files(&path.to_string_lossy(), sizes)
}
