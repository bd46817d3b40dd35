//! `chartroom review`

mod git;
mod machine;

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use chartroom_model::{RenderOptions, RepositoryReview};
use chartroom_remote::{Client, Progress};
use chartroom_review::report::{self as reports, Annotation};
use chartroom_sources::repository::{self, Fixes, Options};
use clap::{Args, ValueEnum};

use self::git::Repository;
use self::machine::Machine;
use crate::flags::{EXIT_ON_CHANGES, FailOn, GlobalFlags, LimitFlags, read_files};
use crate::{host, report};

#[derive(Args)]
pub struct Review {
    /// Review only the releases that are declared in this folder or file of a git repository
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The git revision to compare the files on disk with [default: none, so that every release is an install]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// A folder of NAME-VERSION.tgz to take charts from before any download
    #[arg(long, value_name = "FOLDER")]
    charts: Vec<PathBuf>,
    /// First move the values of each release whose chart changes to the new chart's keys, in the files on disk
    #[arg(long, requires = "base")]
    fix: bool,
    /// Download nothing
    #[arg(long)]
    offline: bool,
    /// Talk to registries without TLS
    #[arg(long)]
    plain_http: bool,
    /// The Kubernetes version of the clusters [default: that of the Helm version]
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<String>,
    /// API versions to add to .Capabilities
    #[arg(short, long, value_name = "GROUP/VERSION", value_delimiter = ',')]
    api_versions: Vec<String>,
    /// Definitions to validate custom resources against, besides each chart's own
    #[arg(long, value_name = "FILE")]
    crds: Vec<String>,
    /// The format to print
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Also write the pull request comment to this file
    #[arg(long, value_name = "FILE")]
    markdown_out: Option<PathBuf>,
    /// Print Secret data, and the values that flow into it
    #[arg(long)]
    show_secrets: bool,
    #[command(flatten)]
    fail_on: FailOn,
    /// Exit with 2 if any release changes
    #[arg(long)]
    detailed_exitcode: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Github,
}

impl Review {
    pub fn run(&self, global: &GlobalFlags) -> Result<ExitCode> {
        let (repository, path) = Repository::around(&self.path)?;
        let base = self.base.as_deref().map(|name| repository.tree(name)).transpose()?;
        let options = Options {
            path,
            render: RenderOptions {
                helm: global.options().helm,
                kube_version: self.kube_version.clone().filter(|text| !text.is_empty()),
                api_versions: self.api_versions.iter().filter(|name| !name.is_empty()).cloned().collect(),
                crds: read_files(&self.crds)?,
                limits: self.limits.spec(),
                ..RenderOptions::default()
            },
            sizes: self.limits.sizes(),
            env: host::env()?,
            show_secrets: self.show_secrets,
            describes_unchanged: self.output == Format::Json,
            threads: thread::available_parallelism().map_or(1, NonZero::get),
        };
        let machine = Arc::new(Machine::new(repository.clone(), &self.charts, self.client(global), self.offline)?);
        if let Some(base) = base.as_ref().filter(|_| self.fix) {
            write(&repository, &repository::fixes(base, &repository.working_tree()?, machine.clone(), &options))?;
        }
        let review = repository::review(base.as_ref(), &repository.working_tree()?, machine, &options);
        self.print(&review)?;
        Ok(match review.has_failed() || self.fail_on.is_met_by(review.all_findings()) {
            true => ExitCode::FAILURE,
            false if self.detailed_exitcode && review.changed => EXIT_ON_CHANGES.into(),
            false => ExitCode::SUCCESS,
        })
    }

    /// A pull request chooses the hosts, so the only credentials are those that Helm keeps for each host.
    fn client(&self, global: &GlobalFlags) -> Client {
        let show = report::downloads();
        // The lines that `pull` prints for each chart would bury the warnings.
        let progress = Box::new(move |progress: Progress<'_>| match progress {
            Progress::Note(line) if !line.starts_with("Warning") => {}
            other => show(other),
        });
        let mut client = Client { helm: global.helm, sizes: self.limits.sizes(), progress, ..Client::default() };
        client.access.plain_http = self.plain_http;
        client
    }

    fn print(&self, review: &RepositoryReview) -> Result<()> {
        if let Some(path) = &self.markdown_out {
            chartroom_remote::save(path, reports::comment(review)?.as_bytes(), chartroom_remote::Destination::Named)?;
        }
        match self.output {
            Format::Text => report::output(report::repository(review).as_bytes()),
            Format::Json => report::json(review),
            Format::Markdown => report::output(reports::comment(review)?.as_bytes()),
            Format::Sarif => report::json(&reports::sarif(&Annotation::of_repository(review))),
            Format::Github => report::output(reports::workflow_commands(&Annotation::of_repository(review)).as_bytes()),
        }
    }
}

/// Writes nothing unless every file is still as it was read.
fn write(repository: &Repository, fixes: &Fixes) -> Result<()> {
    let mut files = Vec::new();
    for (name, edits) in &fixes.edits {
        let path = repository.root.join(name);
        let mut data = fs::read(&path).with_context(|| format!("open {}", path.display()))?;
        let digest = chartroom_share::digest(&data);
        ensure!(
            edits.iter().all(|edit| edit.sha256 == digest),
            "{name} has changed since it was read, so nothing is fixed"
        );
        edits.iter().for_each(|edit| _ = data.splice(edit.start..edit.end, edit.text.bytes()));
        files.push((path, data));
    }
    files
        .iter()
        .try_for_each(|(path, data)| chartroom_remote::save(path, data, chartroom_remote::Destination::Named))?;
    let written = fixes.edits.keys().map(|name| format!("Wrote {name}"));
    let account: String = fixes.account.iter().cloned().chain(written).map(|line| line + "\n").collect();
    _ = io::stderr().write_all(report::printable(&account).as_bytes());
    Ok(())
}
