//! A git repository under review, for `review` and `serve`.

mod git;
mod tools;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use anyhow::Result;
use chartroom_chart::SizeLimits;
use chartroom_model::{ReleaseName, RenderOptions};
use chartroom_remote::{Client, Progress};
use chartroom_session::helm_version;
use chartroom_sources::repository::{Options, Releases};
use clap::Args;

pub use self::git::Repository;
use self::tools::LocalTools;
use crate::{host, report};

#[derive(Args, Clone)]
pub struct RepositoryFlags {
    /// The git revision to compare the repository's files on disk with
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// A folder of NAME-VERSION.tgz to take the repository's charts from before any download
    #[arg(long, value_name = "FOLDER")]
    charts: Vec<PathBuf>,
    /// Download none of the repository's charts
    #[arg(long)]
    offline: bool,
}

/// The files on disk, and what to compare them with.
pub struct Checkout {
    pub repository: Repository,
    pub flags: RepositoryFlags,
    pub options: Options,
    plain_http: bool,
}

impl Checkout {
    /// The repository around `path`, of which only what is declared there is reviewed.
    pub fn new(
        path: &Path,
        flags: &RepositoryFlags,
        render: RenderOptions,
        sizes: SizeLimits,
        plain_http: bool,
    ) -> Result<Self> {
        let (repository, path) = Repository::around(path)?;
        flags.base.iter().try_for_each(|name| repository.commit(name).map(drop))?;
        let options = Options {
            path,
            render: RenderOptions { release: ReleaseName::default(), fallback: ReleaseName::default(), ..render },
            sizes,
            env: host::env()?,
            show_secrets: false,
            describes_unchanged: false,
            threads: thread::available_parallelism().map_or(1, NonZero::get),
        };
        Ok(Self { repository, flags: flags.clone(), options, plain_http })
    }

    /// Reads both sides as they are now.
    pub fn releases(&self, earlier: Option<&Releases>) -> Result<Releases> {
        let RepositoryFlags { base, charts, offline } = &self.flags;
        let base = base.as_deref().map(|name| self.repository.tree(name)).transpose()?;
        let tools = Arc::new(LocalTools::new(self.repository.clone(), charts, self.client(), *offline)?);
        Ok(Releases::find(base, self.repository.working_tree()?, tools, self.options.clone(), earlier))
    }

    /// What is compared with what.
    pub fn title(&self) -> String {
        let folder = self.repository.root.file_name().unwrap_or_default().to_string_lossy();
        let place = format!("{folder}/{}", self.options.path);
        match &self.flags.base {
            Some(base) => format!("{} against {base}", place.trim_end_matches('/')),
            None => format!("{}, with each release as an install", place.trim_end_matches('/')),
        }
    }

    /// A pull request chooses the hosts, so the only credentials are those that Helm keeps for each host.
    fn client(&self) -> Client {
        let show = report::downloads();
        // The lines that `pull` prints for each chart would bury the warnings.
        let progress = Box::new(move |progress: Progress<'_>| match progress {
            Progress::Note(line) if !line.starts_with("Warning") => {}
            other => show(other),
        });
        let helm = helm_version(self.options.render.helm);
        let mut client = Client { helm, sizes: self.options.sizes, progress, ..Client::default() };
        client.access.plain_http = self.plain_http;
        client
    }
}
